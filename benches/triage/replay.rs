//! Judges each red job of a real history against the jobs before it.
//!
//! The folder holds `ozone.json.xz`, a list of `Run`s made from the JUnit XML in
//! github.com/elek/ozone-build-results, and `breakages.json`, which maps each run that began a true
//! breakage to the job that it broke, or to `null` for all. It takes `xz`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use quick_xml::escape::escape;
use serde::Deserialize;
use tempfile::TempDir;

const BASELINE: usize = 40;
const LEAST_BASELINE: usize = 20;

#[derive(Deserialize)]
struct Run {
    run: String,
    time: String,
    commit: String,
    /// The conclusion of each of its jobs, by name.
    splits: HashMap<String, Option<String>>,
    /// By job. The archive keeps only the classes that failed.
    cases: HashMap<String, Vec<Case>>,
}

/// Its class, its name, and its children.
#[derive(Deserialize)]
struct Case(Option<String>, Option<String>, Vec<Child>);

/// Its element, type, message and trace.
#[derive(Deserialize)]
struct Child(String, Option<String>, String, String);

impl Child {
    fn is_failure(&self) -> bool {
        self.0 == "failure" || self.0 == "error"
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Name<'a> {
    class: &'a str,
    name: &'a str,
}

impl Case {
    fn name(&self) -> Name<'_> {
        Name {
            class: self.0.as_deref().unwrap_or_default(),
            name: self.1.as_deref().unwrap_or_default(),
        }
    }
}

struct Job<'a> {
    run: &'a Run,
    cases: &'a [Case],
    failed: BTreeSet<Name<'a>>,
}

impl Job<'_> {
    /// The `known` tests of classes that it lacks are filled in as passing. Each failure comes
    /// `retries` more times.
    fn xml(&self, known: &BTreeSet<Name>, retries: usize) -> String {
        let open = |it: Name| {
            let (class, name) = (escape(it.class), escape(it.name));
            format!("<testcase classname=\"{class}\" name=\"{name}\">")
        };
        let mut xml = format!("<testsuite timestamp=\"{}\">\n", self.run.time);
        for case in self.cases {
            xml += &open(case.name());
            for child @ Child(element, kind, message, trace) in &case.2 {
                let kind = escape(kind.as_deref().unwrap_or_default());
                let rest = format!(
                    "type=\"{kind}\" message=\"{}\">{}",
                    escape(message),
                    escape(trace)
                );
                xml += &format!("<{element} {rest}</{element}>");
                if child.is_failure() {
                    xml += &format!("<rerunFailure {rest}</rerunFailure>").repeat(retries);
                }
            }
            xml += "</testcase>\n";
        }
        for &name in known {
            if !self.cases.iter().any(|it| it.name().class == name.class) {
                xml += &(open(name) + "</testcase>\n");
            }
        }
        xml + "</testsuite>\n"
    }
}

/// The jobs of one name, the oldest first, with their reports on disk.
struct Split<'a> {
    jobs: Vec<Job<'a>>,
    folder: TempDir,
}

impl<'a> Split<'a> {
    fn of(runs: &'a [Run], name: &str) -> Self {
        let mut jobs = Vec::new();
        for run in runs {
            let cases = run.cases.get(name).map_or(&[][..], Vec::as_slice);
            let failed = cases.iter().filter(|it| it.2.iter().any(Child::is_failure));
            let failed = BTreeSet::from_iter(failed.map(Case::name));
            let conclusion = run.splits.get(name).and_then(Option::as_deref);
            if conclusion == Some("success") || !failed.is_empty() {
                jobs.push(Job { run, cases, failed });
            }
        }

        let names = jobs.iter().flat_map(|job| job.cases).map(Case::name);
        let known =
            BTreeSet::from_iter(names.filter(|it| !it.name.is_empty() && it.name != it.class));
        let folder = tempfile::tempdir().unwrap();
        for (at, job) in jobs.iter().enumerate() {
            fs::write(folder.path().join(format!("{at}.xml")), job.xml(&known, 0)).unwrap();
            if !job.failed.is_empty() {
                let thrice = folder.path().join(format!("{at}-thrice.xml"));
                fs::write(thrice, job.xml(&known, 2)).unwrap();
            }
        }
        Self { jobs, folder }
    }

    /// Whether the report named `job` is a regression. The `rerun` is no part of its baseline.
    fn regresses(&self, baseline: &[usize], job: &str, rerun: Option<usize>) -> bool {
        let folder = tempfile::tempdir_in(&self.folder).unwrap();
        for at in baseline {
            let name = format!("{at}.xml");
            fs::hard_link(self.folder.path().join(&name), folder.path().join(name)).unwrap();
        }
        let firmcov = env::var("FIRMCOV").unwrap_or(env!("CARGO_BIN_EXE_firmcov").into());
        let mut triage = Command::new(firmcov);
        triage.current_dir(&self.folder).arg("triage");
        triage
            .arg(format!("--job={job}.xml"))
            .arg("--baseline")
            .arg(folder.path());
        triage.args(rerun.map(|at| format!("--rerun={at}.xml")));
        let output = triage.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{said}");
        !output.status.success()
    }

    fn within(&self, jobs: Range<usize>) -> Vec<usize> {
        jobs.filter(|&at| at < self.jobs.len()).collect()
    }
}

pub fn replay(folder: &Path) {
    let mut xz = Command::new("xz");
    let unpacked = xz.arg("-dc").arg(folder.join("ozone.json.xz")).output();
    let runs: Vec<Run> = serde_json::from_slice(&unpacked.expect("xz is installed").stdout)
        .expect("the folder holds ozone.json.xz");
    let breakages = fs::read(folder.join("breakages.json")).unwrap();
    let breakages: HashMap<String, Option<String>> = serde_json::from_slice(&breakages).unwrap();

    let mut answers: BTreeMap<&str, Vec<bool>> = BTreeMap::new();
    let mut note = |goal, is_right| answers.entry(goal).or_default().push(is_right);
    for name in BTreeSet::from_iter(runs.iter().flat_map(|run| run.cases.keys())) {
        let split = Split::of(&runs, name);
        let jobs = &split.jobs;
        for (at, job) in jobs.iter().enumerate().skip(LEAST_BASELINE) {
            if job.failed.is_empty() {
                continue;
            }
            let (once, thrice) = (at.to_string(), format!("{at}-thrice"));
            let mut before = split.within(at.saturating_sub(BASELINE)..at);
            let broke = breakages.get(&job.run.run);
            let is_green_rerun = |it: &Job| it.failed.is_empty() && it.run.commit == job.run.commit;

            if broke.is_some_and(|broken| broken.as_ref().is_none_or(|it| it == name)) {
                note(
                    "breakages caught",
                    split.regresses(&before, &once, Some(at + 1)),
                );
                note(
                    "breakages caught without a rerun",
                    split.regresses(&before, &once, None),
                );
                let after = split.within(at + 1..at + 1 + BASELINE);
                note(
                    "breakages caught when they land again",
                    split.regresses(&after, &thrice, None),
                );
            } else if let Some(rerun) = jobs.iter().rposition(is_green_rerun) {
                before.retain(|&other| other != rerun);
                note(
                    "flaky jobs that pass without a rerun",
                    !split.regresses(&before, &once, None),
                );
                note(
                    "flaky jobs that pass after a green rerun",
                    !split.regresses(&before, &once, Some(rerun)),
                );
                let alike = before
                    .iter()
                    .filter(|&&it| job.failed.is_subset(&jobs[it].failed));
                if job.failed.len() == 1 && (1..=2).contains(&alike.count()) {
                    note(
                        "rare flakes caught once they fail three times",
                        split.regresses(&before, &thrice, None),
                    );
                }
            }
        }
    }
    for (goal, answers) in answers {
        let right = answers.iter().filter(|&&is_right| is_right).count();
        println!("{right} of {} {goal}", answers.len());
    }
}
