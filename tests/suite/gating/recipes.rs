//! The recipes that are scripts pass on a failed gate. A stand-in plays the scheduler.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use crate::support::{MANIFEST, command, commit, finish, folder, write};

/// Runs each task of the array in turn, and exits as the last that fails.
const SBATCH: &str = r#"#!/bin/bash
while [[ $1 == --* ]]; do [[ $1 == --array=* ]] && last=${1##*-}; shift; done
status=0
for task in $(seq 0 "$last"); do SLURM_ARRAY_TASK_ID=$task bash "$@" || status=$?; done
exit $status
"#;

/// Says that the Job named in FAILING has failed with CODE, and that any other is complete.
const KUBECTL: &str = r#"#!/bin/bash
case "$1 $2" in
    "apply -f") grep -q 'image: the-image' ;;
    "get job") if [ "$3" = "$FAILING" ]; then echo FailureTarget Failed; else echo Complete; fi ;;
    "get pods") echo "0 137 $CODE" ;;
esac
"#;

/// The recipe, with firmcov and `stand_in` first on its PATH.
fn recipe(name: &str, scratch: &Path, stand_in: (&str, &str)) -> Command {
    let tools = scratch.join("tools");
    write(&tools, &[stand_in]);
    fs::set_permissions(tools.join(stand_in.0), fs::Permissions::from_mode(0o755)).unwrap();
    symlink(command(scratch).get_program(), tools.join("firmcov")).unwrap();

    let mut bash = Command::new("bash");
    bash.arg(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("docs/recipes")
            .join(name),
    );
    let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
    bash.current_dir(scratch).env("PATH", path);
    bash
}

#[test]
fn slurm_passes_on_a_failed_gate_and_a_failed_shard() {
    let library =
        "pub fn f() -> u8 {\n    1\n}\npub fn g() -> u8 {\n    2\n}\n#[test]\nfn t() { f(); }\n";
    let scratch = folder(&[
        ("r/sub/Cargo.toml", MANIFEST),
        ("r/sub/src/lib.rs", library),
    ]);
    let root = scratch.path();
    commit(&root.join("r"), "base");
    let mut slurm = recipe("slurm.sh", root, ("sbatch", SBATCH));
    slurm.args(["r/sub", "results", "2", "--min=statement=100"]);

    finish(&mut slurm).exits(1).says("Gate fails");
    let coverage = fs::read_to_string(root.join("results/report/cobertura.xml")).unwrap();
    assert!(
        coverage.contains(r#"filename="sub/src/lib.rs""#),
        "{coverage}"
    );

    let triage = fs::read_to_string(root.join("results/report/triage.md")).unwrap();
    assert!(triage.starts_with("## Test triage: pass"), "{triage}");

    write(
        root,
        &[("r/sub/src/lib.rs", &library.replace("f(); }", "panic!() }"))],
    );
    finish(slurm.arg("--allow-failures"))
        .says("Regression: panic")
        .says("Baseline  jobs 1");

    finish(slurm.arg("--rule=unknown"))
        .exits(2)
        .says("A shard failed");
    assert!(!root.join("results/report/report.md").exists());
}

#[test]
fn kubernetes_exits_as_the_job_that_fails() {
    let scratch = folder(&[]);
    let mut kubernetes = recipe("kubernetes.sh", scratch.path(), ("kubectl", KUBECTL));
    kubernetes
        .args(["the-image", "one"])
        .env("POLL_SECONDS", "0");
    for (failing, code) in [
        ("none", 0),
        ("firmcov-merge-one", 1),
        ("firmcov-shards-one", 3),
    ] {
        finish(
            kubernetes
                .env("FAILING", failing)
                .env("CODE", code.to_string()),
        )
        .exits(code);
    }
}
