//! A Maven or Gradle project, as the engine sees it.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::builder::{BuildAnswer, Goal, JvmBuilder};
use super::description::Description;
use super::ids::without_module;
use super::javac::compiler_errors;
use super::last_build::{KnownBuild, LastBuild, remove_outputs};
use super::modules::Module;
use super::outside_inputs::OutsideInputs;
use super::places::top_of;
use super::replay::Replay;
use super::runtime_placement::{place_classes, place_runtime};
use super::trials::JvmTesters;
use super::{execute, module_list, surroundings};
use crate::digest::digest_of;
use crate::error::{Error, Result};
use crate::language::Language;
use crate::project::runs::{Built, Compiled, Rejection, TestPlan, TestRun};
use crate::project::surroundings::Library;
use crate::project::tool::{BuildOptions, BuildTool, SourceEntry};
use crate::project::trials::TrialWork;
use crate::sandbox::{FileStates, Sandbox};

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
    build_timeout: Option<Duration>,
    modules: Vec<Module>,
    /// The names of the modules that are measured.
    chosen: BTreeSet<String>,
    sources: Vec<SourceEntry>,
    /// By the root of each sandbox whose tests have been built in this run.
    descriptions: Mutex<BTreeMap<PathBuf, Arc<Description>>>,
    /// Held while tests run. In two sandboxes at once, they could meet at a port or a fixed path.
    testing: Mutex<()>,
}

/// What came of trying to do without the build tool.
enum Shortcut {
    Taken(Box<Description>),
    /// The last build's output is as it was.
    Refused,
    /// The last build's output is of no more use.
    Abandoned,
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
            build_timeout: options.build_timeout,
            modules,
            chosen,
            sources: sources.into_values().collect(),
            descriptions: Mutex::default(),
            testing: Mutex::default(),
        })
    }

    fn build_tests(&self, sandbox: &Sandbox) -> Result<Built<Arc<Description>>> {
        if let Some(description) = self.reuse_build(sandbox)? {
            return Ok(Built::Done(description));
        }
        self.build(sandbox, Goal::Launch)?.try_map(|description| {
            let description = Arc::new(description);
            self.descriptions()
                .insert(sandbox.root.clone(), Arc::clone(&description));
            Ok(description)
        })
    }

    /// The sandbox's last build, if it is of this run and still serves.
    fn reuse_build(&self, sandbox: &Sandbox) -> Result<Option<Arc<Description>>> {
        let Some(description) = self.descriptions().get(&sandbox.root).cloned() else {
            return Ok(None);
        };
        let last = LastBuild::load(sandbox);
        let inputs = FileStates::read(top_of(sandbox), &last.inputs)?;
        let edited = last.edited_sources(&self.settings, &inputs);
        if edited.is_some_and(|edited| edited.is_empty()) && last.restore(sandbox, &inputs)? {
            return Ok(Some(description));
        }
        Ok(None)
    }

    fn build(&self, sandbox: &Sandbox, goal: Goal) -> Result<Built<Description>> {
        self.descriptions().remove(&sandbox.root);
        let last = LastBuild::load(sandbox);
        let inputs = FileStates::read(top_of(sandbox), &last.inputs)?;
        let may_keep_output = match self.build_without_tool(sandbox, &last, &inputs)? {
            Shortcut::Taken(description) => return Ok(Built::Done(*description)),
            Shortcut::Refused => !last.known.as_ref().is_some_and(|known| known.is_replayed),
            Shortcut::Abandoned => false,
        };
        LastBuild::save_unfinished(sandbox, last.output_folders.clone())?;

        let mut warm_answer = None;
        if may_keep_output {
            warm_answer = self.build_warm(sandbox, goal, &last, &inputs)?;
        }
        let answer = match warm_answer {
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
        let mut known = None;
        if goal == Goal::Launch {
            place_runtime(sandbox, &mut description)?;
            let outside_inputs = OutsideInputs::note(top_of(sandbox), &inputs, &description);
            known = outside_inputs.map(|outside_inputs| KnownBuild {
                description: description.clone(),
                outside_inputs,
                is_replayed: false,
            });
        }
        LastBuild::save_finished(sandbox, &self.settings, inputs, &description, known)?;
        Ok(Built::Done(description))
    }

    /// Takes the last build's description if that still holds, and has javac compile any edits.
    fn build_without_tool(
        &self,
        sandbox: &Sandbox,
        last: &LastBuild,
        inputs: &FileStates,
    ) -> Result<Shortcut> {
        let edited = last.edited_sources(&self.settings, inputs);
        let (Some(known), Some(edited)) = (&last.known, edited) else {
            return Ok(Shortcut::Refused);
        };
        if !known.outside_inputs.are_unchanged()
            || last.may_have_copied(&edited)
            || !last.restore(sandbox, inputs)?
        {
            return Ok(Shortcut::Refused);
        }
        let description = &known.description;
        if edited.is_empty() {
            return Ok(Shortcut::Taken(Box::new(description.clone())));
        }
        let Some(replay) = Replay::plan(sandbox, description, &edited, self.build_timeout) else {
            return Ok(Shortcut::Refused);
        };

        LastBuild::save_unfinished(sandbox, last.output_folders.clone())?;
        // Named modules are compiled with the runtime among their classes, and tested without.
        place_classes(sandbox, &description.modules, &[])?;
        if !replay.run()? {
            return Ok(Shortcut::Abandoned);
        }
        place_classes(sandbox, &description.modules, &description.launches)?;

        let known = Some(KnownBuild {
            description: description.clone(),
            outside_inputs: known.outside_inputs.clone(),
            is_replayed: true,
        });
        LastBuild::save_finished(sandbox, &self.settings, inputs.clone(), description, known)?;
        Ok(Shortcut::Taken(Box::new(description.clone())))
    }

    /// Has the tool build on the last build's output. `None` if that can't be trusted.
    fn build_warm(
        &self,
        sandbox: &Sandbox,
        goal: Goal,
        last: &LastBuild,
        inputs: &FileStates,
    ) -> Result<Option<BuildAnswer>> {
        let tracks_edits = self.builder.tracks_edited_sources();
        let edited = last.edited_sources(&self.settings, inputs);
        let serves = edited.is_some_and(|edited| tracks_edits || edited.is_empty());
        if !serves || !last.restore(sandbox, inputs)? {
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
        // Maven shows only the calls of javac that it makes, and it has skipped some.
        answer.description.steps.edits_need_tool |= !tracks_edits;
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
                description.steps.always_needs_tool = true;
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
        self.build_tests(sandbox)?.and_then(|description| {
            let run = TestRun {
                compiled: compiled(&description),
                warnings: description.warnings.clone(),
                ..TestRun::default()
            };
            let _turn = self.testing.lock().unwrap_or_else(PoisonError::into_inner);
            execute::carry_out(sandbox, &description.launches, plan, run)
        })
    }

    fn with_testers(
        &self,
        sandbox: &Sandbox,
        plan: &TestPlan,
        work: TrialWork<'_>,
    ) -> Result<Built<()>> {
        let restore = || match self.build_tests(sandbox)?.rejection() {
            Some(rejection) => Err(rejection.of_later_build()),
            None => Ok(()),
        };
        self.build_tests(sandbox)?.try_map(|description| {
            work(&JvmTesters {
                sandbox,
                launches: &description.launches,
                plan,
                restore: &restore,
            })
        })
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
