//! `triage` on a small suite with a failure of each signature.

use std::fs;
use std::ops::Range;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{firmcov, folder, write};

const TESTS: usize = 200;

type Failures = Vec<(usize, String)>;

fn hit(tests: Range<usize>, cause: &str) -> Failures {
    tests.map(|test| (test, cause.to_owned())).collect()
}

/// Words, as numbers would be set aside.
fn one_off(number: usize) -> String {
    format!(
        "oddity {}",
        number
            .to_string()
            .bytes()
            .map(|digit| char::from(digit + 55))
            .collect::<String>()
    )
}

fn background(job: usize) -> Failures {
    let outage = if job % 10 == 3 {
        hit(100 + job..130 + job, "no network")
    } else {
        Vec::new()
    };
    let rest = [
        (0, "broken".into()),
        (10 + job % 6, "local".into()),
        (20 + job, "broad".into()),
        (60 + job, one_off(job)),
    ];
    [outage, rest.into()].concat()
}

fn report(failures: &Failures, salt: usize) -> String {
    let case = |test: usize| {
        let failure = failures.iter().rfind(|(failed, _)| *failed == test).map(|(_, cause)| {
            let noise = salt * 977 + test;
            format!("<failure type='E' message='{cause} after {noise} ms in /tmp/t{noise}'>at a.B.c(B.java:{salt})</failure>")
        });
        format!(
            "<testcase classname='a.T' name='t{test}'>{}</testcase>",
            failure.unwrap_or_default()
        )
    };
    format!(
        "<testsuite>{}</testsuite>",
        (0..TESTS).map(case).collect::<String>()
    )
}

fn with_baseline(jobs: usize) -> TempDir {
    let project = folder(&[]);
    (0..jobs).for_each(|job| {
        write(
            project.path(),
            &[(
                &format!("base/{job:02}/a.xml"),
                &report(&background(job), job),
            )],
        )
    });
    project
}

fn judge(root: &Path, first: Failures, second: Failures, baseline: &[&str]) -> Value {
    let job = report(&[background(35), first].concat(), 50);
    write(
        root,
        &[
            ("job.xml", &job),
            (
                "rerun.xml",
                &report(&[hit(0..1, "broken"), second].concat(), 51),
            ),
        ],
    );
    let ran = firmcov(
        root,
        &[
            &["triage", "--job=job.xml", "--rerun=rerun.xml", "--json"],
            baseline,
        ]
        .concat(),
    );
    let answer = ran.json();
    ran.exits(i32::from(answer["verdict"] == "regression"));
    answer
}

#[test]
fn each_kind_of_regression_is_caught_and_explained() {
    let project = with_baseline(30);
    for (first, repeats, why) in [
        (
            hit(150..151, "fresh"),
            true,
            "It is new, and a.T#t150 failed this way again",
        ),
        (
            hit(0..1, "fresh"),
            true,
            "It is new, and a.T#t0 failed this way again",
        ),
        (hit(150..151, "broken"), true, "It is new to a.T#t150"),
        (hit(150..156, "fresh"), false, "It is new and hit 6 tests"),
        (
            hit(150..156, "local"),
            false,
            "It has spread to 6 new tests",
        ),
        (
            hit(150..162, "broad"),
            false,
            "It has worsened: it hit 13 tests, where 1.0 is usual",
        ),
        (
            (150..160).map(|test| (test, one_off(test))).collect(),
            false,
            "11 clusters are new",
        ),
    ] {
        let second = if repeats { first.clone() } else { Vec::new() };
        let answer = judge(project.path(), first, second, &["--baseline=base"]);
        assert_eq!(answer["verdict"], "regression");
        assert!(
            answer["why"].as_str().unwrap().contains(why),
            "{why}: {answer:#}"
        );
    }
}

#[test]
fn known_noise_passes_against_a_folder_and_against_imported_history() {
    let project = with_baseline(30);
    let outage = hit(110..200, "no network");
    let answer = judge(
        project.path(),
        outage.clone(),
        outage.clone(),
        &["--baseline=base"],
    );
    assert_eq!(answer["verdict"], "pass");
    for (cause, signature) in [
        ("no network", "system"),
        ("local", "decreasing"),
        ("broad", "constant"),
    ] {
        let mut clusters = answer["clusters"].as_array().unwrap().iter();
        let cluster = clusters
            .find(|cluster| cluster["pattern"].as_str().unwrap().contains(cause))
            .unwrap();
        assert_eq!(cluster["signature"], signature);
    }
    firmcov(
        project.path(),
        &["history", "import", "base", "job.xml", "rerun.xml"],
    )
    .exits(0);
    assert_eq!(judge(project.path(), outage.clone(), outage, &[]), answer);
}

#[test]
fn a_cluster_is_of_the_system_from_two_thirds_in_bursts() {
    let signature_with = |scattered: usize| {
        let project = with_baseline(30);
        let failures = (0..scattered)
            .map(|job| hit(170 + job..171 + job, "outage"))
            .chain([hit(180..190, "outage")]);
        for (job, failures) in failures.enumerate() {
            write(
                project.path(),
                &[(
                    &format!("base/more-{job}/a.xml"),
                    &report(&failures, 60 + job),
                )],
            );
        }
        let answer = judge(
            project.path(),
            hit(170..171, "outage"),
            Vec::new(),
            &["--baseline=base"],
        );
        let mut clusters = answer["clusters"].as_array().unwrap().iter();
        clusters
            .find(|cluster| cluster["pattern"].as_str().unwrap().contains("outage"))
            .unwrap()["signature"]
            .clone()
    };
    assert_eq!([5, 6].map(signature_with), ["system", "constant"]);
}

#[test]
fn a_small_or_missing_baseline_and_an_empty_job_are_said_to_be_so() {
    let project = with_baseline(2);
    let root = project.path();
    assert_eq!(
        judge(
            root,
            hit(150..160, "fresh"),
            Vec::new(),
            &["--baseline=base"]
        )["verdict"],
        "pass"
    );
    firmcov(root, &["triage", "--baseline=base", "--job=job.xml"])
        .says("too small")
        .says("weren't rerun");
    firmcov(root, &["triage", "--job=job.xml"])
        .exits(2)
        .says("there is no baseline");
    write(root, &[("empty.xml", "<testsuite/>")]);
    firmcov(root, &["triage", "--baseline=base", "--job=empty.xml"])
        .exits(2)
        .says("no test ran in empty.xml");
}

#[test]
fn retries_within_a_report_serve_as_the_rerun_and_failures_are_listed_for_one() {
    let job = "<testsuite><testcase classname='a.T' name='m(int)[2]'><failure message='x'/><rerunFailure message='x'/></testcase>
        <testcase classname='a.T' name='n[0]'><failure/></testcase><testcase classname='a.U' name='a name'><error/></testcase>
        <testcase classname='a.T' name='retried'><flakyFailure message='y'/></testcase></testsuite>";
    let project = with_baseline(10);
    write(project.path(), &[("job.xml", job)]);
    let arguments = [
        "triage",
        "--baseline=base",
        "--job=job.xml",
        "--surefire-list=s",
        "--nextest-list=n",
    ];
    firmcov(project.path(), &arguments)
        .exits(1)
        .says("It is new, and a.T#m(int)[2] failed this way again");
    let list = |name| fs::read_to_string(project.path().join(name)).unwrap();
    assert_eq!(list("s"), "a.T#m+n+n[*],a.U");
    assert!(
        list("n").starts_with(
            r"(binary_id(=a.T) & test(=m(int\)[2])) | (binary_id(=a.T) & test(=n[0]))"
        )
    );
}

#[test]
fn a_list_to_retry_replaces_no_source_and_no_report() {
    let report = r#"<testsuite><testcase name="t"/></testsuite>"#;
    let files = [
        ("baseline/one.xml", report),
        ("job.xml", report),
        ("A.java", ""),
    ];
    let scratch = folder(&files);

    for (path, text) in files {
        let arguments = [
            "triage",
            "--baseline=baseline",
            "--job=job.xml",
            "--surefire-list",
            path,
        ];
        firmcov(scratch.path(), &arguments)
            .exits(2)
            .says("name another file");
        assert_eq!(fs::read_to_string(scratch.path().join(path)).unwrap(), text);
    }
}
