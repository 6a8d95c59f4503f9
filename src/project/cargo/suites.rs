//! The tests of a build: listing them, and the command that runs one alone.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::arguments::value_of;
use super::builder::{CargoBuilder, program_in_copy};
use super::compiled::cfgs_of;
use super::configuration::Runner;
use super::doc_binaries::Example;
use super::filterset::BinaryFacts;
use super::launch::CargoLaunch;
use super::nextest::facts_of;
use super::recording::platform_name;
use super::sharing::Sharing;
use super::targets::{is_production, prefix_of};
use super::units::Unit;
use crate::coverage::Scope;
use crate::error::{Error, Result};
use crate::sandbox::{Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};

/// Of libtest's options, those that bear on how one test runs. The others choose tests or shape the
/// output.
const FOR_EACH_TEST: [&str; 5] = [
    "--ignored",
    "--include-ignored",
    "--nocapture",
    "--no-capture",
    "--show-output",
];
/// Beyond a test's own time: listing may start slowly, and rustdoc may compile a test as it runs.
pub(super) const ALLOWANCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Harness {
    Libtest,
    /// With `harness = false` a binary may ignore `--list`, so all of it is one test.
    Custom,
    Rustdoc,
}

/// A test binary, or the doc tests of a library.
pub(super) struct Suite {
    /// `package::target`.
    pub prefix: String,
    pub harness: Harness,
    pub scope: Scope,
    pub sharing: Sharing,
    pub facts: BinaryFacts,
    pub launch: CargoLaunch,
    /// The user's filters and options for the harness.
    pub options: Vec<String>,
}

pub(super) struct ListedTest<'s> {
    pub id: String,
    /// As its harness knows it.
    pub name: String,
    pub suite: &'s Suite,
    pub start: Start,
}

/// How one test is run alone.
pub(super) enum Start {
    /// By its suite's harness, with the arguments that choose it.
    Filtered(Vec<String>),
    Compiled(Example),
}

/// A suite for each test binary among `units`, sorted by name.
pub(super) fn binary_suites(
    builder: &CargoBuilder,
    sandbox: &Sandbox,
    units: &[Unit],
    mut launches: Vec<CargoLaunch>,
) -> Result<Vec<Suite>> {
    let mut suites = Vec::new();
    for unit in units.iter().filter(|unit| unit.artifact.profile.test) {
        let Some(binary) = &unit.artifact.executable else {
            continue;
        };
        let Some(index) = launches.iter().position(|it| it.program == *binary) else {
            return Err(Error::input(format!(
                "Cargo ran `{}` through a runner that firmcov can't find; \
                 name the runner in .cargo/config.toml",
                prefix_of(unit.package, &unit.artifact.target)
            )));
        };
        let mut launch = launches.swap_remove(index);
        launch.runner = runner_of(unit, builder, sandbox)?;
        suites.push(Suite::of_binary(unit, launch, builder, sandbox)?);
    }
    suites.sort_by(|one, other| one.prefix.cmp(&other.prefix));
    Ok(suites)
}

fn runner_of(unit: &Unit, builder: &CargoBuilder, sandbox: &Sandbox) -> Result<Option<Runner>> {
    let target = value_of(unit.arguments(), "--target");
    let platform = platform_name(target.unwrap_or(&builder.toolkit.host));
    let mut cfgs = Vec::new();
    for cfg in cfgs_of(unit, builder, sandbox)? {
        // Cargo chooses the runner without a package's features.
        if !cfg.starts_with("feature=") {
            cfgs.extend(cfg.parse::<cargo_platform::Cfg>().ok());
        }
    }

    let runner = builder.configuration.runner(platform, &cfgs);
    Ok(runner.map(|runner| Runner {
        program: program_in_copy(runner.program, sandbox),
        arguments: runner.arguments,
    }))
}

impl Suite {
    fn of_binary(
        unit: &Unit,
        launch: CargoLaunch,
        builder: &CargoBuilder,
        sandbox: &Sandbox,
    ) -> Result<Self> {
        let workspace = &builder.workspace;
        let target = &unit.artifact.target;
        let harness = if unit.has_harness() {
            Harness::Libtest
        } else {
            Harness::Custom
        };
        let scope = if is_production(target) {
            Scope::Unit
        } else {
            Scope::Integration
        };
        Ok(Self {
            prefix: prefix_of(unit.package, target),
            harness,
            scope,
            sharing: Sharing::in_sources(&unit.files(&workspace.root_in(sandbox))?)?,
            facts: facts_of(unit.package, target, &workspace.members),
            launch,
            options: builder.arguments.for_tests.clone(),
        })
    }

    pub fn of_doc_tests(launch: CargoLaunch, builder: &CargoBuilder) -> Self {
        let package = launch.variable("CARGO_PKG_NAME").unwrap_or_default();
        let library = value_of(&launch.arguments, "--crate-name").unwrap_or_default();
        Self {
            prefix: format!("{package}::doc/{library}"),
            harness: Harness::Rustdoc,
            scope: Scope::Integration,
            sharing: Sharing::FilesOrPorts,
            facts: BinaryFacts::default(),
            launch,
            options: builder.arguments.for_tests.clone(),
        }
    }

    /// How many of its tests the project lets libtest run at once, if it says.
    pub fn most_threads(&self) -> Option<usize> {
        let given = value_of(&self.options, "--test-threads");
        let threads = given.or(self.launch.variable("RUST_TEST_THREADS"))?;
        Some(threads.parse::<u16>().unwrap_or(1).max(1).into())
    }

    fn command(&self, arguments: &[String]) -> Command {
        let mut command = self.launch.command();
        for argument in arguments {
            if self.harness == Harness::Rustdoc {
                command.arg("--test-args");
            }
            command.arg(argument);
        }
        command
    }

    /// The command that runs the tests which `filter` chooses, one at a time.
    pub fn command_for(&self, filter: &[String]) -> Command {
        self.command(&self.arguments_for(filter))
    }

    pub fn arguments_for(&self, filter: &[String]) -> Vec<String> {
        let mut arguments = self.options.clone();
        if self.harness != Harness::Custom {
            arguments.retain(|option| FOR_EACH_TEST.contains(&option.as_str()));
            arguments.extend(["--test-threads=1".into(), "--color=never".into()]);
            arguments.extend_from_slice(filter);
        }
        arguments
    }

    /// The tests of a binary that the user's filters choose. `log` is a file to work with.
    pub fn list(&self, log: &Path) -> Result<Vec<ListedTest<'_>>> {
        if self.harness == Harness::Custom {
            return Ok(vec![self.test("main", "main", Start::Filtered(Vec::new()))]);
        }
        let mut tests = Vec::new();
        for name in self.names(&self.options, log)? {
            let filter = vec!["--exact".into(), name.clone()];
            tests.push(self.test(&name, &name, Start::Filtered(filter)));
        }
        Ok(tests)
    }

    pub fn test(&self, id_in_suite: &str, name: &str, start: Start) -> ListedTest<'_> {
        ListedTest {
            id: format!("{}::{id_in_suite}", self.prefix),
            name: name.to_owned(),
            suite: self,
            start,
        }
    }

    pub fn names(&self, options: &[String], log: &Path) -> Result<Vec<String>> {
        let mut command = self.command(&[options, &["--list".to_owned()]].concat());
        let answer = log.with_extension("list");
        let ended = Process::spawn_apart(&mut command, &answer, log)?.wait_at_most(ALLOWANCE)?;
        let listed = read_log(&answer)?;

        if !ended.succeeded() {
            let said = listed + &read_log(log)?;
            stop_if_disk_is_full(log, "")?;
            let message = format!(
                "cannot list the tests of `{}` ({ended}):\n{}",
                self.prefix,
                last_lines(&said, 30)
            );
            // The options are to blame if it can do without them.
            if !options.is_empty() && self.names(&[], log).is_ok() {
                return Err(Error::input(message));
            }
            return Err(Error::project(message));
        }

        let mut names = Vec::new();
        for line in listed.lines() {
            if let Some((name, "test" | "benchmark")) = line.rsplit_once(": ") {
                names.push(name.to_owned());
            }
        }
        // A runner that drops its arguments runs the tests instead, and they would go unmeasured.
        if names.is_empty() && listed.lines().any(|line| line.starts_with("test result: ")) {
            return Err(Error::input(format!(
                "`{}` ran its tests when it was asked to list them; \
                 the runner must pass on all of its arguments",
                self.prefix
            )));
        }
        Ok(names)
    }
}

/// Splits `items` into those with the same key. The groups come as they first appear.
pub(super) fn grouped<T: Copy, Key: PartialEq>(
    items: &[T],
    key_of: impl Fn(T) -> Key,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for &item in items {
        let key = key_of(item);
        match groups.iter_mut().find(|group| key_of(group[0]) == key) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
