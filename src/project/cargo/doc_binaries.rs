//! Compiling a library's doc tests all at once, so that each can then be run as any other test is.
//!
//! rustdoc is told to start a script in place of each test. The script keeps the binary, and notes
//! that in rustdoc's output, after the test's name.

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::arguments::value_of;
use super::builder::CargoBuilder;
use super::doc_tests::{line_filter, line_of};
use super::hits::HitsFile;
use super::libtest_output::failure_message;
use super::suites::Suite;
use crate::coverage::Hits;
use crate::error::{IoContext, Result};
use crate::files::remove;
use crate::project::runs::{Outcome, TestPlan};
use crate::project::tool::build_timed_out;
use crate::sandbox::{Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};
use crate::workers::side_by_side;

/// From Rust 1.89 on, rustdoc takes `--test-runtool`.
const FIRST_MINOR_VERSION: u32 = 89;
/// Tells a binary of merged tests which one to run.
pub(super) const NUMBER_VARIABLE: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";

/// As in `test src/lib.rs - f (line 3) - should panic ... [kept 4711 2] FAILED`.
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"^test (?<name>.*\(line \d+\))(?: - [a-z ]+)? \.\.\. ",
        r"(?:\[kept (?<file>\w+)(?: (?<number>\d+))?\] )?(?<verdict>ok|FAILED|ignored)\b"
    ))
    .expect("a valid pattern")
});

/// One doc test after its compilation.
pub(super) struct Example {
    /// As rustdoc knows it.
    pub name: String,
    pub state: ExampleState,
    /// What procedural macros hit while it was compiled, with the others of its call of rustdoc.
    pub hits: Arc<Hits>,
}

#[derive(Debug, PartialEq)]
pub(super) enum ExampleState {
    Runnable(DocBinary),
    /// It is ignored, doesn't compile, or is only to be compiled.
    Judged(Outcome),
}

#[derive(Debug, PartialEq)]
pub(super) struct DocBinary {
    pub path: PathBuf,
    /// Its number in a binary of merged tests.
    pub number: Option<String>,
    pub should_panic: bool,
}

/// Holds the binaries until it is dropped.
pub(super) struct DocCompiler<'a> {
    builder: &'a CargoBuilder,
    plan: &'a TestPlan<'a>,
    folder: PathBuf,
}

impl Drop for DocCompiler<'_> {
    fn drop(&mut self) {
        // Binaries that stay cost only room.
        let _ = remove(&self.folder);
    }
}

impl<'a> DocCompiler<'a> {
    pub fn new(builder: &'a CargoBuilder, sandbox: &Sandbox, plan: &'a TestPlan) -> Self {
        Self {
            builder,
            plan,
            folder: sandbox.scratch.join("doc-tests"),
        }
    }

    /// Not where the tests need a runner of the user's.
    pub fn serves(&self, suite: &Suite) -> bool {
        let mut arguments = suite.launch.arguments.iter();
        let has_runner = arguments.any(|it| it.starts_with("--") && it.contains("runtool"));
        self.builder.toolkit.minor_version >= FIRST_MINOR_VERSION && !has_runner
    }

    /// `None` here and below if rustdoc's output can't be read.
    pub fn compile_all(&self, suite: &Suite) -> Result<Option<Vec<Example>>> {
        self.compile(suite, &[], 0)
    }

    /// Compiles at least these, in several calls of rustdoc side by side.
    pub fn compile_some(&self, suite: &Suite, names: &[&str]) -> Result<Option<Vec<Example>>> {
        // The filter for line 3 also matches line 13, so the last digit decides the call.
        let calls = self.plan.jobs.max(1);
        let call_of = |name: &str| line_of(name).unwrap_or(0) as usize % 10 % calls;
        let mut filters: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for name in names {
            let of_call = filters.entry(call_of(name)).or_default();
            of_call.push(line_filter(name).to_owned());
        }

        let filters = Vec::from_iter(filters);
        let answers = side_by_side(&filters, calls, |(call, filters)| {
            self.compile(suite, filters, *call)
        })?;
        let mut all = Vec::new();
        for ((call, _), examples) in filters.iter().zip(answers) {
            let Some(examples) = examples else {
                return Ok(None);
            };
            all.extend(examples.into_iter().filter(|it| call_of(&it.name) == *call));
        }
        Ok(Some(all))
    }

    fn compile(
        &self,
        suite: &Suite,
        filters: &[String],
        call: usize,
    ) -> Result<Option<Vec<Example>>> {
        fs::create_dir_all(&self.folder).on("create", &self.folder)?;
        let stem = self.folder.join(format!("call-{call}"));
        let (answer, log) = (stem.with_extension("out"), stem.with_extension("log"));
        let mut hits = HitsFile::create(stem.with_extension("hits"), self.plan.slots)?;

        let mut command = suite.launch.command_with_output_as_descriptor_9();
        command.arg("--test-runtool");
        command.arg(self.builder.toolkit.example_keeper());
        // Output that isn't captured would come between a test's name and its result.
        let mut options = suite.arguments_for(filters);
        options.retain(|option| !matches!(option.as_str(), "--nocapture" | "--no-capture"));
        command.env_remove("RUST_TEST_NOCAPTURE");
        command.arg(format!("--test-args={}", options.join(" ")));
        // The standard library's debug information is nine tenths of each binary.
        if env::var_os("CARGO_PROFILE_TEST_DEBUG").is_none() {
            command.arg("-Cstrip=debuginfo");
        }
        command.env("FIRMCOV_KEPT", &self.folder);
        command.env("FIRMCOV_HITS", &hits.path);
        // A firmcov within a doc test would else take each of its own for a merged one.
        command.env_remove(NUMBER_VARIABLE);

        let timeout = self.builder.timeout;
        let ended = Process::spawn_apart(&mut command, &answer, &log)?.wait_at_most(timeout)?;
        let output = read_log(&answer)?;
        if ended.killed {
            return Err(build_timed_out(timeout, last_lines(&output, 10)));
        }
        if !ended.succeeded() {
            stop_if_disk_is_full(&self.folder, &output)?;
        }

        let Some(results) = read_results(&output, &self.folder) else {
            return Ok(None);
        };
        let hits = Arc::new(hits.take()?.hits);
        let examples = results.into_iter().map(|(name, state)| Example {
            name,
            state,
            hits: Arc::clone(&hits),
        });
        Ok(Some(examples.collect()))
    }
}

/// From edition 2024 on, rustdoc compiles most of a library's tests as one, even to list them.
pub(super) fn merges_tests(suite: &Suite) -> bool {
    let edition = value_of(&suite.launch.arguments, "--edition");
    edition.is_some_and(|edition| edition >= "2024")
}

/// Each test's name and state, if there are as many as rustdoc announced.
fn read_results(output: &str, folder: &Path) -> Option<Vec<(String, ExampleState)>> {
    let mut announced = None;
    let mut results = Vec::new();
    for line in output.lines() {
        if let Some(rest) = line.strip_prefix("running ")
            && let Some(Ok(count)) = rest.split(' ').next().map(str::parse::<usize>)
        {
            *announced.get_or_insert(0) += count;
        }
        let Some(result) = RESULT.captures(line) else {
            continue;
        };
        let name = result["name"].to_owned();
        let state = match (result.name("file"), &result["verdict"]) {
            // The script succeeds, which fails only a test that should panic.
            (Some(file), verdict) => ExampleState::Runnable(DocBinary {
                path: folder.join(file.as_str()),
                number: result.name("number").map(|it| it.as_str().to_owned()),
                should_panic: verdict == "FAILED",
            }),
            (None, "ok") => ExampleState::Judged(Outcome::Passed),
            (None, "ignored") => ExampleState::Judged(Outcome::Skipped),
            (None, _) => {
                let message = failure_message(&name, output);
                ExampleState::Judged(Outcome::Failed(message.unwrap_or_default()))
            }
        };
        results.push((name, state));
    }
    (announced? == results.len()).then_some(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_read_only_if_none_is_missing() {
        let output = "running 2 tests
test a.rs - f (line 3) - should panic ... [kept 47 1] FAILED
test a.rs - (line 9) - compile fail ... ok
";
        let binary = DocBinary {
            path: "kept/47".into(),
            number: Some("1".into()),
            should_panic: true,
        };
        let expected = [
            ("a.rs - f (line 3)".into(), ExampleState::Runnable(binary)),
            (
                "a.rs - (line 9)".into(),
                ExampleState::Judged(Outcome::Passed),
            ),
        ];
        assert_eq!(read_results(output, Path::new("kept")).unwrap(), expected);

        let short = output.replace("running 2", "running 3");
        assert_eq!(read_results(&short, Path::new("kept")), None);
        assert_eq!(read_results("error: no", Path::new("kept")), None);
    }
}
