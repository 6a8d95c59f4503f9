//! Building the tests, and learning how Cargo would start them: it starts a recorder instead.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;
use std::process::Command;

use cargo_metadata::Target;

use super::arguments::{remove_option, value_of, values_of};
use super::builder::CargoBuilder;
use super::configuration::variable_for;
use super::hits::HitsFile;
use super::launch::CargoLaunch;
use super::toolkit::{TestOrder, recording_runner};
use super::units::{Unit, read_units};
use crate::error::{IoContext, Result};
use crate::files::remove;
use crate::project::runs::{Built, Selection, TestPlan};
use crate::sandbox::Sandbox;

type Environment = BTreeMap<OsString, OsString>;

/// What was compiled, and what Cargo would then have started.
pub(super) struct RecordedBuild<'w> {
    pub units: Vec<Unit<'w>>,
    pub launches: Vec<CargoLaunch>,
}

/// Builds the test binaries.
pub(super) fn build_tests<'w>(
    builder: &'w CargoBuilder,
    sandbox: &Sandbox,
    plan: &TestPlan,
) -> Result<Built<RecordedBuild<'w>>> {
    let mut command = test_command(builder, sandbox, plan)?;
    if !builder.arguments.targets.is_empty() {
        command.args(&builder.arguments.targets);
    } else if builder.workspace.may_run_examples(sandbox)? {
        // Cargo's default builds the examples too. Its calls of rustdoc match no test binary.
        command.env("RUSTDOC", builder.toolkit.recorder());
    } else {
        command.arg("--tests");
    }

    // A runner for a platform by name overrides any for a `cfg`.
    let runner = recording_runner();
    command.env("FIRMCOV_RECORDER", builder.toolkit.recorder());
    for platform in platforms_of(builder) {
        let configuration = &builder.configuration;
        command.env(variable_for(&["target", &platform, "runner"]), &runner);
        command.args(configuration.argument_over_given_runner(&platform, &runner));
    }

    record(builder, sandbox, &mut command)?.try_map(|mut build| {
        for launch in &mut build.launches {
            if !launch.arguments.is_empty() {
                launch.program = launch.arguments.remove(0).into();
            }
        }
        Ok(build)
    })
}

/// Builds the libraries. The launches are those of rustdoc, which is told of any runner.
pub(super) fn build_doc_tests<'w>(
    builder: &'w CargoBuilder,
    sandbox: &Sandbox,
    plan: &TestPlan,
) -> Result<Built<RecordedBuild<'w>>> {
    let mut command = test_command(builder, sandbox, plan)?;
    command.arg("--doc");
    command.env("RUSTDOC", builder.toolkit.recorder());

    record(builder, sandbox, &mut command)?.try_map(|mut build| {
        for launch in &mut build.launches {
            launch.program = builder.toolchain.rustdoc.clone();
            let arguments = &mut launch.arguments;
            let runtime = builder.toolkit.runtime(value_of(arguments, "--target"));
            remove_option(arguments, "--error-format");
            remove_option(arguments, "--json");
            // rustdoc lints the probed library, though not the tests, by this.
            remove_option(arguments, "--cap-lints");
            arguments.push("--cap-lints=allow".to_owned());
            arguments.push(format!("--extern=__firmcov={}", runtime.display()));
        }
        Ok(build)
    })
}

/// How Cargo's configuration names a target of rustc's, which may be given as a JSON file.
pub(super) fn platform_name(target: &str) -> &str {
    match target.strip_suffix(".json") {
        Some(path) => path.rsplit('/').next().unwrap_or(path),
        None => target,
    }
}

/// The host is always among them, since procedural macros are tested there.
fn platforms_of(builder: &CargoBuilder) -> Vec<String> {
    let mut platforms = vec![builder.toolkit.host.clone()];
    let configured = builder.configuration.platforms();
    let given = values_of(&builder.arguments.for_build, "--target");
    for target in configured.iter().map(String::as_str).chain(given) {
        platforms.push(platform_name(target).to_owned());
    }
    platforms
}

fn test_command(builder: &CargoBuilder, sandbox: &Sandbox, plan: &TestPlan) -> Result<Command> {
    let order = match plan.selection {
        Selection::Orders(_) => TestOrder::Chosen,
        _ => TestOrder::ByName,
    };
    let mut command = builder.command("test", sandbox, order)?;
    command.env("CARGO_BUILD_JOBS", plan.jobs.max(1).to_string());
    if builder
        .workspace
        .chosen_targets()
        .any(Target::is_proc_macro)
    {
        let blank = HitsFile::create(sandbox.scratch.join("blank.hits"), plan.slots)?;
        command.env("FIRMCOV_BLANK_HITS", blank.path);
    }
    Ok(command)
}

fn record<'w>(
    builder: &'w CargoBuilder,
    sandbox: &Sandbox,
    command: &mut Command,
) -> Result<Built<RecordedBuild<'w>>> {
    let path = sandbox.scratch.join("launches");
    remove(&path)?;
    let built = builder.build(sandbox, command.env("FIRMCOV_LAUNCHES", &path));
    let mut launches = CargoLaunch::parse_all(&take_file(&path)?);

    for launch in &mut launches {
        let environment = &mut launch.environment;
        undo_diversions(environment, builder);
        spare_backtraces(environment);
        // A test may run Cargo on a package of its own that depends on a probed crate.
        let wrapper = builder.toolkit.wrapper(TestOrder::ByName);
        environment.insert("RUSTC_WRAPPER".into(), wrapper.into());
    }
    built?.try_map(|artifacts| {
        let units = read_units(&builder.workspace, sandbox, artifacts)?;
        Ok(RecordedBuild { units, launches })
    })
}

/// The file isn't left lying, since an environment may hold secrets.
fn take_file(path: &Path) -> Result<Vec<u8>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let content = fs::read(path).on("read", path);
    remove(path)?;
    content
}

/// Gives back the user's values to the variables that served only the build.
fn undo_diversions(environment: &mut Environment, builder: &CargoBuilder) {
    let toolkit = &builder.toolkit;
    let diversions: [OsString; 3] = [
        toolkit.recorder().into(),
        toolkit.compiler().into(),
        recording_runner().into(),
    ];
    let mut diverted = vec!["FIRMCOV_LAUNCHES".into(), "FIRMCOV_BLANK_HITS".into()];
    for (name, value) in environment.iter() {
        if diversions.contains(value) {
            diverted.push(name.clone());
        }
    }
    for name in diverted {
        match env::var_os(&name) {
            Some(value) => environment.insert(name, value),
            None => environment.remove(&name),
        };
    }

    if let Some(path) = environment.get_mut(OsStr::new("PATH")) {
        let ours = toolkit.compiler_folder();
        if let Ok(users) = env::join_paths(env::split_paths(path).filter(|it| *it != ours)) {
            *path = users;
        }
    }
}

/// With a process for each test, each expected panic would read the symbols anew, for a trace that
/// no report shows. `Backtrace::capture` goes on as the user's shell asks, and what Cargo's
/// configuration sets stays.
fn spare_backtraces(environment: &mut Environment) {
    let name = OsStr::new("RUST_BACKTRACE");
    if let Some(style) = env::var_os(name)
        && environment.get(name) == Some(&style)
    {
        environment.remove(name);
        let for_libraries = environment.entry("RUST_LIB_BACKTRACE".into());
        for_libraries.or_insert(style);
    }
}
