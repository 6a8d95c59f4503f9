//! From dated jobs and runs of our own to the list of flaky tests, and to a proved repair.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::jobs::{baseline, case, dated, fails, flakes, suite};
use crate::support::{MANIFEST, command, commit, finish, firmcov, folder, write};

fn answer(root: &Path, words: &str) -> Value {
    let arguments = Vec::from_iter(words.split(' ').chain(["--json"]));
    firmcov(root, &arguments).exits(0).json()
}

fn ids(tests: &Value) -> Vec<&str> {
    let tests = tests.as_array().unwrap().iter();
    tests.map(|test| test["id"].as_str().unwrap()).collect()
}

#[test]
fn a_job_keeps_its_date_and_its_branch() {
    let flaked = case("a.T", "t", &flakes("no"));
    let project = folder(&[
        ("old.xml", &dated(400, &flaked)),
        ("week.xml", &dated(7, &flaked)),
        ("undated.xml", &suite(1, &flaked)),
        ("job.xml", &suite(2, &case("a.T", "t", ""))),
    ]);
    let root = project.path();
    commit(root, "now");

    let old = answer(root, "history import old.xml");
    assert_eq!([&old["lapsed_jobs"], &old["jobs_before_commit"]], [1, 1]);
    assert!(ids(&answer(root, "flaky list")["tests"]).is_empty());
    let pull = answer(root, "history import undated.xml --branch=refs/heads/fix");
    assert_eq!(
        [&pull["branch"], &pull["is_baseline"]],
        [&json!("fix"), &json!(false)]
    );
    firmcov(root, &["triage", "--job=job.xml"])
        .exits(2)
        .says("it has jobs of fix");
    let jobs_with =
        |flag| answer(root, &format!("triage --job=job.xml {flag}"))["baseline"]["jobs"].clone();
    assert_eq!(jobs_with("--allow-no-baseline"), 0);
    assert_eq!(jobs_with("--lapse-days=500"), 1);

    // A report from before a repair is no evidence against it, however late it comes.
    answer(root, "flaky clear a.T#t");
    answer(root, "history import week.xml --commit=other");
    assert!(ids(&answer(root, "flaky list")["tests"]).is_empty());
    assert_eq!(jobs_with("--main-branch=fix"), 2);
    firmcov(root, &["history", "import", "week.xml", "--date=soon"])
        .exits(2)
        .says("expected a date");
}

#[test]
fn a_pull_request_is_known_by_the_variables_of_ci() {
    let project = folder(&[("job.xml", &suite(1, &case("a.T", "t", "")))]);
    let root = project.path();
    commit(root, "now");
    let mut git = std::process::Command::new("git");
    finish(git.current_dir(root).args(["checkout", "-q", "--detach"])).exits(0);
    let mut import = command(root);
    import
        .env("CI_MERGE_REQUEST_IID", "7")
        .env("CI_COMMIT_REF_NAME", "main");
    finish(import.args(["history", "import", "job.xml"]))
        .says("refs/merge-requests/7 is no main branch");
}

#[test]
fn the_list_ranks_by_harm_and_suspects_what_flips() {
    let project = folder(&[]);
    let root = project.path();
    for job in 0..14 {
        let when = |jobs: &[i64], inside: String| {
            if jobs.contains(&job) {
                inside
            } else {
                String::new()
            }
        };
        let cases = [
            case(
                "A",
                "often",
                &when(&[1, 3, 5], flakes(&format!("port {job}"))),
            ),
            case(
                "A",
                "costly",
                &(when(&[2], flakes("x")) + &when(&[6], fails("x", 0))),
            ),
            case("A", "flips", &when(&[2, 8], fails("y", 0))),
            case("A", "mended", &when(&[4, 5, 6], fails("z", 0))),
            case(
                "A",
                "broken",
                &(when(&[0], flakes("w")) + &when(&[12, 13], fails("w", 2))),
            ),
        ];
        write(
            root,
            &[(&format!("ci/{job}.xml"), &dated(20 - job, &cases.concat()))],
        );
    }
    answer(root, "history import ci");

    let list = answer(root, "flaky list");
    assert_eq!(ids(&list["tests"]), ["A#costly", "A#often", "A#broken"]);
    assert_eq!(ids(&list["suspects"]), ["A#flips"]);
    let costly = &list["tests"][0];
    assert_eq!(
        [
            &costly["failures"],
            &costly["tries"],
            &costly["jobs_broken"]
        ],
        [2, 15, 1]
    );
    // One try of two seconds, and one job of ten.
    assert_eq!(costly["seconds_lost"], 12.0);
    assert_eq!(list["tests"][1]["last_failure"]["message"], "port 5");
    assert_eq!(list["tests"][2]["broken_for"], 2);

    let quarantine = answer(root, "flaky quarantine surefire");
    assert_eq!(quarantine["tests"], json!(["A#costly", "A#often"]));
    assert_eq!(quarantine["broken"], json!(["A#broken"]));
}

#[test]
fn reruns_by_another_tool_prove_a_repair() {
    let project = folder(&[("ci.xml", &suite(0, &case("a.T", "t", &flakes("no"))))]);
    let root = project.path();
    answer(root, "history import ci.xml");
    let verify = || {
        firmcov(
            root,
            &["flaky", "verify", "a.T#t", "--rate=50", "--reports=again"],
        )
    };
    let rerun = |number: usize, inside: &str| {
        let report = suite(number, &case("a.T", "t", inside));
        write(root, &[(&format!("again/{number}.xml"), &report)]);
    };

    (1..5).for_each(|number| rerun(number, ""));
    fs::copy(root.join("again/1.xml"), root.join("again/copy.xml")).unwrap();
    verify().exits(1).says("passed 4 times, and it takes 5");
    rerun(5, &flakes("still"));
    verify().exits(1).says("still");
    assert_eq!(ids(&answer(root, "flaky list")["tests"]), ["a.T#t"]);
    rerun(5, "");
    verify().exits(0).says("Repaired");
    assert!(ids(&answer(root, "flaky list")["tests"]).is_empty());
}

/// `shaky` fails once for each letter in the file that `FAILURES` names, and uses them up.
const SHAKY: &str = r#"pub fn one() -> u8 { 1 }
#[test] fn steady() { one(); }
#[test] fn shaky() {
    let path = std::env::var("FAILURES").unwrap();
    let left = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, left.get(1..).unwrap_or("")).unwrap();
    assert!(left.is_empty(), "<no> \u{1b}[1m& \0luck");
}
"#;

#[test]
fn a_run_is_a_job_and_quarantines_what_it_has_found() {
    let scratch = folder(&[("p/Cargo.toml", MANIFEST), ("p/src/lib.rs", SHAKY)]);
    let root = &scratch.path().join("p");
    let failures = scratch.path().join("failures");
    let with_failures = |count: usize, words: &str| {
        fs::write(&failures, "x".repeat(count)).unwrap();
        finish(
            command(root)
                .env("FAILURES", &failures)
                .args(words.split(' ')),
        )
    };
    let run = "run --junit=../run.xml";
    let shaky = "sample::sample::shaky";

    // Across two runs, a failure and a pass make only a suspect.
    with_failures(5, run).exits(3);
    assert_eq!(answer(root, "inspect ../run.xml")["failed"], 1);
    with_failures(0, run).exits(0);
    let list = answer(root, "flaky list");
    assert_eq!(
        (ids(&list["tests"]), ids(&list["suspects"])),
        (vec![], vec![shaky])
    );

    with_failures(1, run).exits(0);
    with_failures(9, run).exits(0);
    assert_eq!(answer(root, "inspect ../run.xml")["flaky"], 1);
    assert_eq!(
        answer(root, "history import ../run.xml --commit=c")["known_files"],
        1
    );
    with_failures(9, "run --no-quarantine --branch=fix").exits(3);
    with_failures(20, run).exits(3);
    let triage = firmcov(root, &["triage", "--job=../run.xml", "--json"])
        .exits(1)
        .json();
    assert_eq!(triage["baseline"]["jobs"], 4);
    assert_eq!(triage["clusters"][0]["baseline_failures"], 3);

    let verify = format!("flaky verify {shaky} --rate=70");
    with_failures(1, &verify).exits(1).says("Not repaired");
    with_failures(0, &verify).exits(0).says("passed 3 times");
    assert!(ids(&answer(root, "flaky list")["tests"]).is_empty());

    with_failures(0, "run --junit=src/lib.rs")
        .exits(2)
        .says("didn't write");
}

/// The sample holds a job of `main` and one of `fix`, in each of which `a.T#t` failed and then
/// passed.
#[test]
fn a_store_of_version_3_still_opens() {
    let store = folder(&[]);
    let sample = include_bytes!("../../formats/store-3.sqlite");
    fs::write(store.path().join("history.sqlite"), sample).unwrap();

    let report = answer(store.path(), "history report --store=. --lapse-days=100000");
    assert_eq!([&report["jobs"], &report["jobs_of_other_branches"]], [1, 1]);
    let test = &report["flaky"]["tests"][0];
    assert_eq!([&test["failures"], &test["tries"]], [3, 5]);
    assert_eq!(test["last_failure"]["message"], "port 81 is taken");
}

#[test]
fn the_jobs_of_a_store_of_version_1_are_a_baseline() {
    let store = folder(&[(
        "job.xml",
        &suite(1, &case("sample::suite", "strict", &fails("timed out", 0))),
    )]);
    let sample = include_bytes!("../../formats/store-1.sqlite");
    fs::write(store.path().join("history.sqlite"), sample).unwrap();

    let triage = answer(
        store.path(),
        "triage --job=job.xml --store=. --lapse-days=100000",
    );
    assert_eq!(triage["baseline"]["jobs"], 1);
    assert_eq!(triage["clusters"][0]["baseline_failures"], 1);
}

#[test]
fn the_copies_that_testng_writes_are_no_further_jobs() {
    let report = suite("s", &case("a.T", "t", ""));
    let signed =
        |reporter| format!("<!-- Generated by org.testng.reporters.{reporter} -->{report}");
    let project = folder(&[
        ("out/TEST-a.T.xml", &report),
        (
            "out/junitreports/TEST-a.T.xml",
            &signed("JUnitReportReporter"),
        ),
        ("out/suite/test.xml", &signed("JUnitXMLReporter")),
    ]);
    let root = project.path();
    assert_eq!(answer(root, "history import out --commit=a")["jobs"], 1);
    fs::remove_file(root.join("out/TEST-a.T.xml")).unwrap();
    assert_eq!(answer(root, "history import out --commit=b")["jobs"], 1);
}

#[test]
fn a_pull_request_stays_out_of_the_baseline_whatever_is_checked_out() {
    for has_checkout in [false, true] {
        let project = folder(&[("job.xml", &suite(1, &case("a.T", "t", "")))]);
        if has_checkout {
            commit(project.path(), "now");
        }
        let mut import = command(project.path());
        import.env("GITHUB_REF", "refs/pull/7/merge");
        finish(import.args(["history", "import", "job.xml"]))
            .says("refs/pull/7/merge is no main branch");
    }
}

#[test]
fn reports_prove_no_repair_unless_the_whole_test_has_passed_since() {
    let passes = case("a.T", "t[1]", "") + &case("a.T", "t[2]", "");
    let in_part = case("a.T", "t[1]", "") + &case("a.T", "t[2]", "<skipped/>");
    let project = folder(&[
        ("job.xml", &dated(3, &case("a.T", "t[2]", &flakes("no")))),
        ("old/0.xml", &dated(5, &passes)),
        ("part/0.xml", &dated(1, &in_part)),
        ("fixture/0.xml", &dated(1, &passes)),
        (
            "fixture/1.xml",
            &dated(1, &case("a.T", "", &fails("port", 0))),
        ),
        ("good/0.xml", &dated(1, &passes)),
    ]);
    let root = project.path();
    answer(root, "history import job.xml --commit=one");
    let verify = |reports| {
        firmcov(
            root,
            &[
                "flaky",
                "verify",
                "a.T#t",
                "--rate=99",
                "--reports",
                reports,
            ],
        )
    };
    verify("old").exits(2).says("older than the last failure");
    verify("part").exits(2).says("only in part");
    verify("fixture").exits(1);
    verify("good").exits(0);
}

#[test]
fn the_latest_job_of_a_baseline_does_not_excuse_too_much() {
    let passes = |count| String::from_iter((0..count).map(|it| case("a.T", &format!("t{it}"), "")));
    let failing = |message: &str, retries| passes(20) + &case("a.U", "u", &fails(message, retries));
    let triage = |latest: &str, job: &str| {
        let project = folder(&[("base/99.xml", latest), ("job.xml", job)]);
        baseline(project.path(), 30, |_| passes(20) + &case("a.U", "u", ""));
        firmcov(
            project.path(),
            &["triage", "--baseline=base", "--job=job.xml"],
        )
    };
    // It was cut short too.
    triage(&suite(99, &passes(5)), &suite(100, &passes(5))).exits(1);
    // It is a copy of the job.
    let job = dated(1, &failing("wrong", 1));
    triage(&job, &job).exits(1);
    // It failed once, and now ten tries do.
    triage(
        &suite(99, &failing("slow", 0)),
        &suite(100, &failing("slow", 9)),
    )
    .exits(1);
}
