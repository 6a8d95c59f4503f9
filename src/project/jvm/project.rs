//! A Maven or Gradle project, as the engine sees it.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::builder::{BuildAnswer, Goal, JvmBuilder};
use super::description::Description;
use super::file_states::FileStates;
use super::ids::without_module;
use super::javac::compiler_errors;
use super::last_build::{LastBuild, remove_outputs};
use super::modules::Module;
use super::places::top_of;
use super::runtime_placement::place_runtime;
use super::{execute, module_list, surroundings};
use crate::digest::digest_of;
use crate::error::{Error, Result};
use crate::language::Language;
use crate::project::runs::{Built, Compiled, Rejection, TestPlan, TestRun};
use crate::project::surroundings::Library;
use crate::project::tool::{BuildOptions, BuildTool, SourceEntry};
use crate::sandbox::Sandbox;

/// These choose the JDK and the build tool, or give them arguments.
const TOOL_VARIABLES: [&str; 5] = [
    "PATH",
    "JAVA_HOME",
    "MAVEN_ARGS",
    "MAVEN_OPTS",
    "GRADLE_OPTS",
];

pub(crate) struct JvmProject<B> {
    builder: B,
    /// A digest of all beside the project's files that decides what a build does.
    settings: String,
    modules: Vec<Module>,
    /// The names of the modules that are measured.
    chosen: BTreeSet<String>,
    sources: Vec<SourceEntry>,
    /// By the root of each sandbox whose tests have been built in this run.
    descriptions: Mutex<BTreeMap<PathBuf, Arc<Description>>>,
    /// Held while tests run. In two sandboxes at once, they could meet at a port or a fixed path.
    testing: Mutex<()>,
}

impl<B: JvmBuilder> JvmProject<B> {
    pub fn open(builder: B, options: &BuildOptions, sandbox: &Sandbox) -> Result<Self> {
        let settings = digest_of_settings(options);
        let modules = module_list::find(&builder, &settings, sandbox)?;
        let chosen = chosen_modules(&modules, &options.packages)?;

        // Two modules may share a folder.
        let mut sources = BTreeMap::new();
        for module in modules.iter().filter(|it| chosen.contains(&it.name)) {
            for path in module.sources(sandbox.snapshot()) {
                let entry = SourceEntry {
                    path: path.clone(),
                    edition: 0,
                    encoding: module.encoding.clone(),
                };
                sources.insert(path, entry);
            }
        }

        Ok(Self {
            builder,
            settings,
            modules,
            chosen,
            sources: sources.into_values().collect(),
            descriptions: Mutex::default(),
            testing: Mutex::default(),
        })
    }

    /// The sandbox's last build, if it is of this run and still serves.
    fn reuse_build(&self, sandbox: &Sandbox) -> Result<Option<Arc<Description>>> {
        let Some(description) = self.descriptions().get(&sandbox.root).cloned() else {
            return Ok(None);
        };
        let last = LastBuild::load(sandbox);
        let inputs = FileStates::read(top_of(sandbox), &last.inputs)?;
        if last.serves(&self.settings, &inputs, false) && last.restore(sandbox, &inputs)? {
            return Ok(Some(description));
        }
        Ok(None)
    }

    fn build(&self, sandbox: &Sandbox, goal: Goal) -> Result<Built<Description>> {
        self.descriptions().remove(&sandbox.root);
        let last = LastBuild::load(sandbox);
        let inputs = FileStates::read(top_of(sandbox), &last.inputs)?;
        LastBuild::save_unfinished(sandbox, last.output_folders.clone())?;

        let answer = match self.build_warm(sandbox, goal, &last, &inputs)? {
            Some(answer) => answer,
            None => self.build_cold(sandbox, goal, &last)?,
        };
        let mut description = answer.description;
        if let Some(log) = answer.failure {
            let output_folders = &last.output_folders | &description.output_folders;
            LastBuild::save_unfinished(sandbox, output_folders)?;
            return Ok(Built::Rejected(Rejection {
                errors: compiler_errors(&log, &sandbox.root),
                log: sandbox.in_users_terms(&self.builder.reason_for_failure(&log)),
                is_of_tests: false,
            }));
        }

        self.warn_of_unknown_sources(sandbox, &mut description)?;
        self.keep_to_chosen_modules(&mut description);
        if goal == Goal::Launch {
            place_runtime(sandbox, &mut description)?;
        }
        LastBuild::save_finished(sandbox, &self.settings, inputs, &description)?;
        Ok(Built::Done(description))
    }

    /// Builds on the last build's output. `None` if that can't be trusted.
    fn build_warm(
        &self,
        sandbox: &Sandbox,
        goal: Goal,
        last: &LastBuild,
        inputs: &FileStates,
    ) -> Result<Option<BuildAnswer>> {
        let allows_edits = self.builder.tracks_edited_sources();
        if !last.serves(&self.settings, inputs, allows_edits) || !last.restore(sandbox, inputs)? {
            return Ok(None);
        }
        let mut answer = self.builder.build(sandbox, goal)?;

        // Some plugins refuse to work on their own earlier output.
        let has_failed_past_the_compiler = match &answer.failure {
            Some(log) => compiler_errors(log, &sandbox.root).is_empty(),
            None => false,
        };
        if has_failed_past_the_compiler || last.has_changed_library() {
            return Ok(None);
        }
        answer.description.compiled.extend(last.compiled.clone());
        Ok(Some(answer))
    }

    fn build_cold(&self, sandbox: &Sandbox, goal: Goal, last: &LastBuild) -> Result<BuildAnswer> {
        let mut output_folders = last.output_folders.clone();
        let mut source_folders = Vec::new();
        for module in &self.modules {
            for folder in module.build_folder.iter().chain(&module.classes_folder) {
                output_folders.insert(sandbox.root.join(folder));
            }
            for folder in &module.source_folders {
                source_folders.push(sandbox.root.join(folder));
            }
        }
        remove_outputs(sandbox, &output_folders, &source_folders)?;
        self.builder.build(sandbox, goal)
    }

    /// The modules may depend on more than [`module_list`] watches, such as a variable.
    fn warn_of_unknown_sources(
        &self,
        sandbox: &Sandbox,
        description: &mut Description,
    ) -> Result<()> {
        for module in &description.modules {
            let is_known = self.modules.iter().any(|known| {
                known.name == module.name
                    && known.source_folders.is_superset(&module.source_folders)
            });
            if !is_known && !module.sources(sandbox.snapshot()).is_empty() {
                module_list::forget(sandbox)?;
                description.warnings.push(format!(
                    "{} has source folders that were not known, and not measured",
                    module.name
                ));
            }
        }
        Ok(())
    }

    fn keep_to_chosen_modules(&self, description: &mut Description) {
        let launches = &mut description.launches;
        launches.retain(|launch| self.chosen.contains(&launch.module));
        for left_out in &description.left_out {
            if self.chosen.contains(&left_out.module) {
                description.warnings.push(left_out.warning());
            }
        }
    }

    fn descriptions(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Arc<Description>>> {
        let descriptions = self.descriptions.lock();
        descriptions.unwrap_or_else(PoisonError::into_inner)
    }
}

impl<B: JvmBuilder> BuildTool for JvmProject<B> {
    fn language(&self) -> Language {
        Language::Java
    }

    fn sources(&self) -> &[SourceEntry] {
        &self.sources
    }

    fn check(&self, sandbox: &Sandbox) -> Result<Built<Compiled>> {
        let built = self.build(sandbox, Goal::Compile)?;
        built.try_map(|description| Ok(compiled(&description)))
    }

    fn test(&self, sandbox: &Sandbox, plan: &TestPlan) -> Result<Built<TestRun>> {
        let description = match self.reuse_build(sandbox)? {
            Some(description) => description,
            None => match self.build(sandbox, Goal::Launch)? {
                Built::Done(description) => Arc::new(description),
                Built::Rejected(rejection) => return Ok(Built::Rejected(rejection)),
            },
        };
        self.descriptions()
            .insert(sandbox.root.clone(), Arc::clone(&description));

        let run = TestRun {
            compiled: compiled(&description),
            warnings: description.warnings.clone(),
            ..TestRun::default()
        };
        let _turn = self.testing.lock().unwrap_or_else(PoisonError::into_inner);
        execute::carry_out(sandbox, &description.launches, plan, run)
    }

    fn libraries(&self, sandbox: &Sandbox) -> Result<Vec<Library>> {
        match self.descriptions().get(&sandbox.root) {
            Some(description) => surroundings::libraries(sandbox, description),
            None => Ok(Vec::new()),
        }
    }

    fn command_for_order(&self, tests: &[String]) -> Option<String> {
        let (module, _) = tests.first()?.split_once(':')?;
        let mut ids = Vec::new();
        for test in tests {
            ids.push(without_module(module, test)?);
        }

        let descriptions = self.descriptions();
        let launch = descriptions
            .values()
            .flat_map(|description| &description.launches)
            .find(|launch| launch.module == module)?;
        self.builder.command_for_order(launch, &ids)
    }
}

fn digest_of_settings(options: &BuildOptions) -> String {
    let variables = TOOL_VARIABLES.map(|name| env::var(name).unwrap_or_default());
    let version = env!("CARGO_PKG_VERSION");
    digest_of(&(version, &options.arguments, &options.packages, variables))
}

/// The names of the modules that `--package` chooses; without it, of all.
fn chosen_modules(modules: &[Module], packages: &[String]) -> Result<BTreeSet<String>> {
    for package in packages {
        if !modules.iter().any(|module| module.is_called(package)) {
            let names = modules.iter().map(|module| module.name.as_str());
            return Err(Error::unknown("module", package, names));
        }
    }
    let mut chosen = BTreeSet::new();
    for module in modules {
        if packages.is_empty() || packages.iter().any(|package| module.is_called(package)) {
            chosen.insert(module.name.clone());
        }
    }
    Ok(chosen)
}

fn compiled(description: &Description) -> Compiled {
    Compiled {
        files: Some(description.compiled.clone()),
        ..Compiled::default()
    }
}
