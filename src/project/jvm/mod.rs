//! What Maven and Gradle share.
//!
//! The build tool builds the copy and says how it would start each test JVM. firmcov starts those itself, with its
//! runner as the main class. So it can choose and order the tests and go on after one that hangs, and a further
//! round costs no further build.

mod description;
mod javac;
mod journal;
mod launch;
mod records;
mod rounds;
pub(super) mod support;
mod test_jvm;
mod tool;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use regex::Regex;

use super::{BuildOptions, BuildTool, Built, Compiled, Rejection, SourceEntry, TestPlan, TestRun};
use crate::digest::short_digest;
use crate::error::{Error, IoContext, Result};
use crate::files::{relative, remove, write_if_different};
use crate::language::Language;
use crate::layout::walk_inputs;
use crate::sandbox::Sandbox;
pub(super) use description::{Description, Module};
pub(super) use launch::{Framework, Launch};
pub(super) use records::record;
pub(super) use rounds::class_of;
pub(super) use tool::{Answer, BUILD_JVM, Tool};

/// Each JVM takes options from this variable.
pub(super) const JVM_OPTIONS: &str = "JAVA_TOOL_OPTIONS";

static MODULE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)//[^\n]*|/\*.*?\*/|\bmodule\s+([\w.$]+)\s*(?://[^\n]*\s*|/\*.*?\*/\s*)*\{")
        .expect("a valid pattern")
});

/// How far a build goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// Only name the modules.
    Describe,
    /// Compile the production code.
    Compile,
    /// Compile the tests too, and say how to start them.
    Launch,
}

impl Goal {
    fn name(self) -> &'static str {
        match self {
            Self::Describe => "describe",
            Self::Compile => "compile",
            Self::Launch => "launch",
        }
    }
}

/// What Maven and Gradle each do in their own way.
pub(super) trait Builder: Send + Sync {
    /// The modules, if the build files are so plain that the tool needn't be asked.
    fn plain_modules(&self, _root: &Path) -> Option<Vec<Module>> {
        None
    }

    /// Whether a change to this file, relative to the project, may change the modules.
    fn is_build_file(&self, path: &str) -> bool;

    fn build(&self, sandbox: &Sandbox, goal: Goal) -> Result<Answer>;

    /// The part of a failed build's output that says why.
    fn reason(&self, log: &str) -> String;

    /// `launch` is that of the tests' module, and `ids` lack the module.
    fn command_for_order(&self, launch: &Launch, ids: &[&str]) -> Option<String>;
}

pub(super) struct JvmProject<B> {
    builder: B,
    /// All of the build's, and the names of those that the user chose.
    modules: Vec<Module>,
    chosen: BTreeSet<String>,
    sources: Vec<SourceEntry>,
    /// The last build of each sandbox, with the state of its files then.
    builds: Mutex<BTreeMap<PathBuf, (String, Arc<Description>)>>,
}

impl<B: Builder> JvmProject<B> {
    pub fn open(
        builder: B,
        root: &Path,
        options: &BuildOptions,
        sandbox: &Sandbox,
    ) -> Result<Self> {
        let modules = match builder.plain_modules(root) {
            Some(modules) => modules,
            None => described_modules(&builder, options, sandbox)?,
        };
        let names = || modules.iter().map(|module| module.name.as_str());
        let mut chosen: BTreeSet<String> = options.packages.iter().cloned().collect();
        if let Some(unknown) = chosen
            .iter()
            .find(|package| !names().any(|name| name == *package))
        {
            return Err(Error::unknown("module", unknown, names()));
        }
        if chosen.is_empty() {
            chosen.extend(names().map(String::from));
        }
        let mut encodings = BTreeMap::new();
        for module in modules
            .iter()
            .filter(|module| chosen.contains(&module.name))
        {
            encodings.extend(
                module
                    .sources(root)
                    .into_iter()
                    .map(|path| (path, module.encoding.clone())),
            );
        }
        let sources = encodings.into_iter().map(|(path, encoding)| SourceEntry {
            path,
            edition: 0,
            encoding,
        });
        Ok(Self {
            builder,
            sources: sources.collect(),
            modules,
            chosen,
            builds: Mutex::default(),
        })
    }

    fn build(&self, sandbox: &Sandbox, goal: Goal) -> Result<Built<Description>> {
        self.builds().remove(&sandbox.root);
        let Answer {
            mut description,
            failure,
        } = self.builder.build(sandbox, goal)?;
        if let Some(log) = failure {
            let errors = javac::compiler_errors(&log, &sandbox.root);
            let log = sandbox.in_users_terms(&self.builder.reason(&log));
            return Ok(Built::Rejected(Rejection {
                errors,
                log,
                is_of_tests: false,
            }));
        }
        let is_known = |module: &&Module| {
            let same = |known: &Module| {
                known.name == module.name && known.roots.is_superset(&module.roots)
            };
            module.sources(&sandbox.root).is_empty() || self.modules.iter().any(same)
        };
        if let Some(module) = description.modules.iter().find(|module| !is_known(module)) {
            remove(&modules_file(sandbox))?;
            description.warnings.push(format!(
                "{} has source folders that were not known, and not measured",
                module.name
            ));
        }
        description
            .launches
            .retain(|launch| self.chosen.contains(&launch.module));
        Ok(Built::Done(description))
    }

    fn builds(&self) -> std::sync::MutexGuard<'_, BTreeMap<PathBuf, (String, Arc<Description>)>> {
        self.builds.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<B: Builder> BuildTool for JvmProject<B> {
    fn language(&self) -> Language {
        Language::Java
    }

    fn sources(&self) -> &[SourceEntry] {
        &self.sources
    }

    fn check(&self, sandbox: &Sandbox) -> Result<Built<Compiled>> {
        self.build(sandbox, Goal::Compile)?
            .try_map(|description| Ok(compiled(&description)))
    }

    fn test(&self, sandbox: &Sandbox, plan: &TestPlan) -> Result<Built<TestRun>> {
        let last = self.builds().get(&sandbox.root).cloned();
        let description = match last.filter(|(state, _)| *state == state_of(&sandbox.root)) {
            Some((_, description)) => description,
            None => match self.build(sandbox, Goal::Launch)? {
                Built::Rejected(rejection) => return Ok(Built::Rejected(rejection)),
                Built::Done(mut description) => {
                    place_runtime(sandbox, &mut description)?;
                    let description = Arc::new(description);
                    self.builds().insert(
                        sandbox.root.clone(),
                        (state_of(&sandbox.root), Arc::clone(&description)),
                    );
                    description
                }
            },
        };
        let run = TestRun {
            compiled: compiled(&description),
            warnings: description.warnings.clone(),
            ..TestRun::default()
        };
        rounds::carry_out(sandbox, &description.launches, plan, run)
    }

    fn command_for_order(&self, tests: &[String]) -> Option<String> {
        let (module, _) = tests.first()?.split_once(':')?;
        let ids: Option<Vec<&str>> = tests
            .iter()
            .map(|test| test.strip_prefix(module)?.strip_prefix(':'))
            .collect();
        let builds = self.builds();
        let launch = builds
            .values()
            .flat_map(|(_, description)| &description.launches)
            .find(|launch| launch.module == module)?;
        self.builder.command_for_order(launch, &ids?)
    }
}

fn compiled(description: &Description) -> Compiled {
    Compiled {
        files: Some(description.compiled.clone()),
        ..Compiled::default()
    }
}

fn modules_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.shared.join("modules.json")
}

/// Asks the tool, unless it has answered for the same build files and arguments.
fn described_modules(
    builder: &impl Builder,
    options: &BuildOptions,
    sandbox: &Sandbox,
) -> Result<Vec<Module>> {
    let mut inputs = format!("{} {:?}", env!("CARGO_PKG_VERSION"), options.arguments).into_bytes();
    for file in files_of(&sandbox.root) {
        if let Some(path) =
            relative(&sandbox.root, file.path()).filter(|path| builder.is_build_file(path))
        {
            inputs.extend([path.into_bytes(), fs::read(file.path()).unwrap_or_default()].concat());
        }
    }
    let key = short_digest(&inputs);
    let known = fs::read(modules_file(sandbox))
        .ok()
        .and_then(|text| serde_json::from_slice(&text).ok());
    if let Some((_, modules)) = known.filter(|(known, _): &(String, Vec<Module>)| *known == key) {
        return Ok(modules);
    }
    let Answer {
        description,
        failure,
    } = builder.build(sandbox, Goal::Describe)?;
    if let Some(log) = failure {
        let reason = sandbox.in_users_terms(&builder.reason(&log));
        return Err(Error::project(format!(
            "the project's build files can't be loaded:\n{reason}"
        )));
    }
    write_if_different(
        &modules_file(sandbox),
        &serde_json::to_vec(&(key, &description.modules)).unwrap_or_default(),
    )?;
    Ok(description.modules)
}

/// All but build output.
fn files_of(root: &Path) -> impl Iterator<Item = walkdir::DirEntry> {
    walk_inputs(root)
        .flatten()
        .filter(|entry| !entry.file_type().is_dir())
}

/// Differs once any file of the copy has been written.
fn state_of(root: &Path) -> String {
    let stamp = |file: walkdir::DirEntry| {
        format!(
            "{:?}{:?}",
            file.path(),
            file.metadata()
                .ok()
                .map(|file| (file.len(), file.modified().ok()))
        )
    };
    short_digest(files_of(root).map(stamp).collect::<String>().as_bytes())
}

/// A copy of the runtime among the production classes serves a child JVM that is given only those. But no two
/// named modules may hold one package, so they go without, and read the runtime of the test JVM.
fn place_runtime(sandbox: &Sandbox, description: &mut Description) -> Result<()> {
    let runtime = support::runtime(sandbox)?;
    let package = runtime.classes.join("__firmcov");
    let is_modular = description
        .launches
        .iter()
        .any(|launch| !launch.module_path.is_empty());
    let outputs = description
        .modules
        .iter()
        .filter_map(|module| Some(sandbox.root.join(module.output.as_ref()?)));
    for output in outputs.filter(|output| output.is_dir()) {
        let copy = output.join("__firmcov");
        if is_modular && output.join("module-info.class").is_file() {
            remove(&copy)?;
            continue;
        }
        fs::create_dir_all(&copy).on("create", &copy)?;
        for class in fs::read_dir(&package).on("read", &package)?.flatten() {
            write_if_different(
                &copy.join(class.file_name()),
                &fs::read(class.path()).on("read", class.path())?,
            )?;
        }
    }
    let descriptors = description
        .compiled
        .iter()
        .filter(|path| path.ends_with("module-info.java"));
    let name_in = |path: &String| {
        let text = String::from_utf8_lossy(&fs::read(sandbox.root.join(path)).ok()?).into_owned();
        MODULE_NAME
            .captures_iter(&text)
            .find_map(|found| Some(found.get(1)?.as_str().to_owned()))
    };
    let reads: Vec<String> = descriptors
        .filter_map(name_in)
        .map(|name| format!("--add-reads={name}=ALL-UNNAMED"))
        .collect();
    // Through the environment, so that the child JVMs of these modules find the runtime as well.
    let options = format!(
        "\"-Xbootclasspath/a:{}\" {}",
        runtime.jar.display(),
        reads.join(" ")
    );
    for launch in description
        .launches
        .iter_mut()
        .filter(|launch| !launch.module_path.is_empty())
    {
        let own = launch
            .environment
            .entry(JVM_OPTIONS.into())
            .or_insert_with(|| env::var(JVM_OPTIONS).ok());
        *own = Some(format!("{} {options}", own.as_deref().unwrap_or_default()));
    }
    Ok(())
}
