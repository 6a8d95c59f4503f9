//! One JVM that stays, and runs trial after trial. `runner/Trials.java` is the other side.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use super::ids::with_module;
use super::journal::{Attempt, Journal};
use super::launch::JvmLaunch;
use super::records::Record;
use super::test_jvm::{early_outcome, prepare};
use super::watcher::Watcher;
use crate::error::{IoContext, Result};
use crate::os;
use crate::project::runs::Outcome;
use crate::project::trials::{Trial, TrialResult};
use crate::sandbox::{Process, Sandbox};

/// The recording run has verified the same classes. A JVM that lacks the option goes on without.
const WITHOUT_VERIFYING: [&str; 2] = ["-XX:+IgnoreUnrecognizedVMOptions", "-Xverify:none"];
/// As `F.java` has it.
const NO_FAULT: i64 = -1;
/// A JVM's journal is only ever added to, so it gives way to a new one after this.
const MOST_JOURNAL_BYTES: u64 = 256 << 20;

pub(super) struct TrialJvm {
    /// `None` once it has ended.
    process: Option<Process>,
    watcher: Watcher,
    folder: PathBuf,
    requests: File,
    bell: File,
    module: String,
    /// The ids of the tests that have run in it.
    pub tests: HashSet<String>,
}

impl TrialJvm {
    /// `folder` is for this JVM's files alone.
    pub fn start(
        sandbox: &Sandbox,
        mut launch: JvmLaunch,
        folder: PathBuf,
        slots: u32,
        fault: Option<u32>,
    ) -> Result<Self> {
        launch.tune_for_short_life();
        launch
            .arguments
            .splice(0..0, WITHOUT_VERIFYING.map(String::from));
        let (bell, requests) = (folder.join("bell"), folder.join("requests"));
        let choice = [
            Record::new("bell", [bell.to_string_lossy()]),
            Record::new("requests", [requests.to_string_lossy()]),
            Record::new("class", &launch.classes),
        ];
        let mut command = prepare(sandbox, &launch, &folder, slots, &choice)?;
        command.env("FIRMCOV_FAULT", setting_of(fault));

        Ok(Self {
            requests: File::create(&requests).on("create", &requests)?,
            bell: os::create_named_pipe(&bell).on("create", &bell)?,
            watcher: Watcher::open(folder.join("journal"))?,
            process: Some(Process::spawn(&mut command, &folder.join("log"))?),
            folder,
            module: launch.module,
            tests: HashSet::new(),
        })
    }

    pub fn is_fit(&self) -> bool {
        self.process.is_some() && self.watcher.bytes_read < MOST_JOURNAL_BYTES
    }

    /// Runs the tests with these `ids`, which lack the module, starting from these classes.
    pub fn run(
        &mut self,
        trial: &Trial<'_>,
        classes: &[String],
        ids: &[&str],
    ) -> Result<Vec<TrialResult>> {
        let Some(mut process) = self.process.take() else {
            return Ok(Vec::new());
        };
        self.send(trial, classes, ids)?;
        let ended = self.watcher.wait_for_trial(&mut process, trial.timeout)?;
        let mut journal = std::mem::take(&mut self.watcher.journal);

        let mut results = if journal.is_done {
            self.process = ended.is_none().then_some(process);
            self.results_of_whole_trial(&mut journal, trial, ids)
        } else {
            let outcome = match ended {
                Some(ended) => early_outcome(ended, &self.folder)?,
                None => Outcome::TimedOut,
            };
            self.results_of_early_end(&mut journal, outcome, ids)
        };
        // TestNG also runs what a test depends on.
        results.retain(|it| trial.tests.contains(&it.test.as_str()) || it.outcome.is_failure());
        self.tests.extend(results.iter().map(|it| it.test.clone()));
        Ok(results)
    }

    fn send(&mut self, trial: &Trial<'_>, classes: &[String], ids: &[&str]) -> Result<()> {
        let most_steps = trial.most_steps.min(i64::MAX as u64).to_string();
        let request = [
            Record::new("setting", [setting_of(trial.fault), most_steps]),
            Record::new("class", classes),
            Record::new("only", ids),
        ];
        let lines: String = request.iter().map(Record::to_line).collect();
        let written = self.requests.write_all(lines.as_bytes());
        let rung = written.and_then(|()| self.bell.write_all(b"\n"));
        rung.on("write to", &self.folder)
    }

    /// A fault may leave a factory of tests with none to make.
    fn results_of_whole_trial(
        &self,
        journal: &mut Journal,
        trial: &Trial<'_>,
        ids: &[&str],
    ) -> Vec<TrialResult> {
        let of_fixtures = journal.hits_of_fixtures();
        let mut results = self.results_in(journal);
        for id in ids.iter().filter(|_| trial.fault.is_some()) {
            let mut skipped = self.result_of(id, Outcome::Skipped, journal);
            if results.iter().all(|result| result.test != skipped.test) {
                skipped.hits |= &of_fixtures;
                results.push(skipped);
            }
        }
        results
    }

    fn results_of_early_end(
        &self,
        journal: &mut Journal,
        outcome: Outcome,
        ids: &[&str],
    ) -> Vec<TrialResult> {
        let is_blamed = !journal.blame(&outcome, 0.0).is_empty();
        let mut results = self.results_in(journal);
        // It ended as it looked for the tests, or between two of them.
        if !is_blamed && let Some(id) = ids.first() {
            let test = with_module(&self.module, id);
            results.retain(|result| result.test != test);
            results.push(self.result_of(id, outcome, journal));
        }
        for result in &mut results {
            result.has_lost_hits = true;
        }
        results
    }

    fn results_in(&self, journal: &mut Journal) -> Vec<TrialResult> {
        // Of a test that its framework retries, the last attempt counts.
        let mut last_attempts: BTreeMap<(String, u32), Attempt> = BTreeMap::new();
        for attempt in journal.take_attempts() {
            last_attempts.insert((attempt.test.id.clone(), attempt.invocation), attempt);
        }

        let mut results: BTreeMap<String, TrialResult> = BTreeMap::new();
        for ((id, _), attempt) in last_attempts {
            let blank = |id: &String| self.result_of(id, Outcome::Skipped, journal);
            let result = results.entry(id).or_insert_with_key(blank);
            result.steps = result.steps.max(attempt.steps);
            result.hits |= attempt.hits;
            if !result.outcome.is_failure() && attempt.outcome != Outcome::Skipped {
                result.outcome = attempt.outcome;
            }
        }
        results.into_values().collect()
    }

    fn result_of(&self, id: &str, outcome: Outcome, journal: &Journal) -> TrialResult {
        TrialResult {
            test: with_module(&self.module, id),
            outcome,
            steps: journal.steps_outside,
            hits: journal.outside.clone(),
            initialised: journal.outside.clone(),
            has_lost_hits: false,
        }
    }
}

fn setting_of(fault: Option<u32>) -> String {
    fault.map_or(NO_FAULT, i64::from).to_string()
}
