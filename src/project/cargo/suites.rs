//! The tests of a build: listing them, and the command that runs one alone.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::Cargo;
use super::launch::Launch;
use super::sharing::Sharing;
use super::units::Unit;
use super::workspace::is_production;
use crate::coverage::Scope;
use crate::error::{Error, Result};
use crate::sandbox::{Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};

/// Of libtest's options, those that bear on how one test runs. The others choose tests or shape the output.
const FOR_EACH_TEST: [&str; 5] = [
    "--ignored",
    "--include-ignored",
    "--nocapture",
    "--no-capture",
    "--show-output",
];
/// Beyond a test's own time: listing may start slowly, and a doc test is compiled as it runs.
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
    pub launch: Launch,
    /// The user's filters and options for the harness.
    options: Vec<String>,
}

pub(super) struct Test<'a> {
    pub id: String,
    /// As its harness knows it.
    pub name: String,
    pub suite: &'a Suite,
    /// The arguments for the harness that choose it alone.
    filter: Vec<String>,
}

impl Cargo {
    pub(super) fn suites(
        &self,
        sandbox: &Sandbox,
        units: &[Unit],
        mut launches: Vec<Launch>,
    ) -> Result<Vec<Suite>> {
        let mut suites = Vec::new();
        for unit in units.iter().filter(|unit| unit.artifact.profile.test) {
            let (target, Some(binary)) = (&unit.artifact.target, &unit.artifact.executable) else {
                continue;
            };
            let prefix = self.workspace.prefix_of(&unit.package, target);
            let Some(index) = launches
                .iter()
                .position(|launch| launch.program == binary.as_std_path())
            else {
                let cause =
                    "firmcov starts tests itself, and can't measure those that need a runner";
                return Err(Error::input(format!(
                    "Cargo ran `{prefix}` through a runner: {cause}"
                )));
            };
            suites.push(Suite {
                prefix,
                harness: if unit.has_harness() {
                    Harness::Libtest
                } else {
                    Harness::Custom
                },
                scope: if is_production(target) {
                    Scope::Unit
                } else {
                    Scope::Integration
                },
                sharing: Sharing::in_sources(&unit.files(&self.workspace.root_in(sandbox))?),
                launch: launches.swap_remove(index),
                options: self.arguments.for_tests.clone(),
            });
        }
        suites.sort_by(|one, other| one.prefix.cmp(&other.prefix));
        Ok(suites)
    }

    pub(super) fn doc_suite(&self, launch: Launch) -> Suite {
        let library =
            super::arguments::value_of(&launch.arguments, "--crate-name").unwrap_or_default();
        let prefix = format!(
            "{}::doc/{library}",
            launch.variable("CARGO_PKG_NAME").unwrap_or_default()
        );
        let options = self.arguments.for_tests.clone();
        Suite {
            prefix,
            harness: Harness::Rustdoc,
            scope: Scope::Integration,
            sharing: Sharing::FilesOrPorts,
            launch,
            options,
        }
    }
}

impl Suite {
    fn command(&self, arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Command {
        let mut command = self.launch.command();
        command.args(&self.launch.arguments);
        for argument in arguments {
            command
                .args((self.harness == Harness::Rustdoc).then_some("--test-args"))
                .arg(argument.as_ref());
        }
        command
    }

    /// The command that runs the tests which `filter` chooses, one at a time.
    pub fn command_for(&self, filter: &[String]) -> Command {
        if self.harness == Harness::Custom {
            return self.command(&self.options);
        }
        let options = self
            .options
            .iter()
            .map(String::as_str)
            .filter(|option| FOR_EACH_TEST.contains(option));
        self.command(
            options
                .chain(["--test-threads=1", "--color=never"])
                .chain(filter.iter().map(String::as_str)),
        )
    }

    pub fn list(&self, log: &Path) -> Result<Vec<Test<'_>>> {
        let test = |id: &str, name: &str, filter| Test {
            id: format!("{}::{id}", self.prefix),
            name: name.to_owned(),
            suite: self,
            filter,
        };
        Ok(match self.harness {
            Harness::Custom => vec![test("main", "main", Vec::new())],
            Harness::Libtest => {
                let names = self.names(&self.options, log)?;
                names
                    .iter()
                    .map(|name| test(name, name, vec!["--exact".into(), name.clone()]))
                    .collect()
            }
            Harness::Rustdoc => {
                let all = self.names(&[], log)?;
                let chosen = if self.options.is_empty() {
                    all.clone()
                } else {
                    self.names(&self.options, log)?
                };
                let ids = doc_test_ids(&all)
                    .into_iter()
                    .filter(|(name, _)| chosen.iter().any(|it| it == name));
                ids.map(|(name, id)| test(&id, name, doc_test_filter(name, &all)))
                    .collect()
            }
        })
    }

    fn names(&self, options: &[String], log: &Path) -> Result<Vec<String>> {
        let mut command = self.command(options.iter().map(String::as_str).chain(["--list"]));
        let ended = Process::spawn(&mut command, log)?.wait_at_most(ALLOWANCE)?;
        let said = read_log(log)?;
        if !ended.succeeded() {
            stop_if_disk_is_full(log, &said)?;
            let message = format!(
                "cannot list the tests of `{}` ({ended}):\n{}",
                self.prefix,
                last_lines(&said, 30)
            );
            let is_misused = !options.is_empty() && said.starts_with("error: ");
            return Err(if is_misused {
                Error::input(message)
            } else {
                Error::project(message)
            });
        }
        let names = said.lines().filter_map(|line| {
            line.strip_suffix(": test")
                .or(line.strip_suffix(": benchmark"))
        });
        Ok(names.map(str::to_owned).collect())
    }
}

impl Test<'_> {
    pub fn command(&self) -> Command {
        self.suite.command_for(&self.filter)
    }
}

/// rustdoc's names hold line numbers, as in `src/lib.rs - f (line 3)`, which a rewrite moves. An id counts the
/// examples of one item instead.
fn doc_test_ids(names: &[String]) -> Vec<(&str, String)> {
    let mut by_item: BTreeMap<&str, Vec<(u32, &str)>> = BTreeMap::new();
    for name in names {
        let (item, line) = name.rsplit_once("(line ").unwrap_or((name, ""));
        let line = line
            .split(')')
            .next()
            .and_then(|line| line.parse().ok())
            .unwrap_or(0);
        by_item
            .entry(item.trim_end_matches([' ', '-']))
            .or_default()
            .push((line, name));
    }
    let numbered = by_item.into_iter().flat_map(|(item, mut examples)| {
        examples.sort_unstable();
        examples
            .into_iter()
            .zip(1..)
            .map(move |((_, name), number)| (name, format!("{item} ({number})")))
    });
    numbered.collect()
}

/// rustdoc splits a filter at spaces, so a test is chosen by its line, and others are skipped by words that it lacks.
fn doc_test_filter(name: &str, all: &[String]) -> Vec<String> {
    let line = name
        .split_whitespace()
        .rfind(|word| word.ends_with(')'))
        .unwrap_or(name);
    let rivals = all
        .iter()
        .filter(|other| *other != name && other.contains(line));
    let words =
        rivals.filter_map(|other| other.split_whitespace().find(|word| !name.contains(word)));
    [line.to_owned()]
        .into_iter()
        .chain(words.map(|word| format!("--skip={word}")))
        .collect()
}

/// Each suite's part of a list of tests, the suites as they first appear.
pub(super) fn by_suite<'a, T: Copy>(tests: &[T], suite_of: impl Fn(T) -> &'a str) -> Vec<Vec<T>> {
    let mut shares: Vec<Vec<T>> = Vec::new();
    for &test in tests {
        match shares
            .iter_mut()
            .find(|share| suite_of(share[0]) == suite_of(test))
        {
            Some(share) => share.push(test),
            None => shares.push(vec![test]),
        }
    }
    shares
}
