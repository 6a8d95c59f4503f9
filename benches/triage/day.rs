//! Times the real binary as it imports one day of Robinson and Sexton's CI, and then judges a job
//! against it.
//!
//! It takes GNU time and 600 MB of disk.

use std::fmt::Write;
use std::fs;
use std::process::ExitCode;

use crate::support::time;

const JOBS: usize = 14_000;
const TESTS_A_JOB: usize = 393;
const TESTS: usize = 51_000;
const FAILURE_RATE: f64 = 0.025;

pub fn time_a_day() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(0);
    for job in 0..JOBS {
        let job = folder.path().join(format!("day/{job:05}"));
        fs::create_dir_all(&job).unwrap();
        fs::write(job.join("TEST-all.xml"), report(&mut random)).unwrap();
    }
    fs::write(folder.path().join("job.xml"), report(&mut random)).unwrap();

    let (import, answer) = time(folder.path(), "history import day --commit main");
    assert_eq!(answer["executions"], JOBS * TESTS_A_JOB);
    let executions = &answer["executions"];
    let failures = &answer["failures"];
    println!(
        "import of {executions} executions, {failures} failures: {:.1} s of CPU, {:.0} MiB",
        import.cpu_seconds, import.mib
    );
    let (triage, answer) = time(folder.path(), "triage --job job.xml");
    assert_eq!(answer["baseline"]["executions"], JOBS * TESTS_A_JOB);
    let jobs = &answer["baseline"]["jobs"];
    let clusters = &answer["baseline"]["clusters"];
    println!(
        "triage against {jobs} jobs, {clusters} clusters: {:.2} s of CPU, {:.0} MiB",
        triage.cpu_seconds, triage.mib
    );
    if import.cpu_seconds < 60.0 && import.mib < 1024.0 && triage.cpu_seconds < 1.0 {
        return ExitCode::SUCCESS;
    }
    eprintln!("the goal is an import in under 60 s and 1024 MiB, and a verdict in under 1 s");
    ExitCode::FAILURE
}

/// Each job runs its own choice of tests. The causes of failure have a long tail.
fn report(random: &mut fastrand::Rng) -> String {
    let mut report = String::from("<testsuite>\n");
    for test in random.choose_multiple(0..TESTS, TESTS_A_JOB) {
        write!(
            report,
            r#"<testcase classname="com.acme.Area{}Test" name="scenario{test}" time="1.0">"#,
            test / 20
        )
        .unwrap();
        if random.f64() < FAILURE_RATE {
            let cause = 20_000f64.powf(random.f64()) as u32;
            let port = random.u16(..);
            let message = format!("cannot reach port {port} from /tmp/junit{port}");
            let trace = format!(
                "java.io.IOException: {message}\n\tat com.acme.Part{cause}.call(Part{cause}.java:7)"
            );
            write!(
                report,
                r#"<failure type="java.io.IOException" message="{message}">{trace}</failure>"#
            )
            .unwrap();
        }
        report += "</testcase>\n";
    }
    report + "</testsuite>\n"
}
