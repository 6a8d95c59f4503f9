//! Tests that must not meet don't, in one sandbox or in several.

use super::fixtures::statements;
use crate::support::{MANIFEST, command, finish, folder};

/// It has sites for several rules, and no sign that would make firmcov run its tests one at a time.
const LIBRARY: &str = r#"pub fn f(a: u32, b: bool) -> u32 {
    if a >= 3 && b { return 1; }
    if a == 9 || b { return 2; }
    0
}"#;
const TESTS: &str = r#"use std::{env, fs, path::Path, thread, time::Duration};
fn hold(resource: &str) {
    sample::f(3, true);
    let place = Path::new(&env::var("OUTSIDE").unwrap()).join(resource);
    if fs::create_dir(&place).is_err() {
        fs::write(place.with_extension("collision"), "").unwrap();
        return;
    }
    thread::sleep(Duration::from_millis(300));
    fs::remove_dir(&place).unwrap();
}
#[test] fn disk_a() { hold("disk") }
#[test] fn disk_b() { hold("disk") }
#[test] fn heavy() { hold("memory") }
#[test] fn light() { hold("memory") }
#[test] fn port() { hold("port") }"#;
const NEXTEST: &str = r#"
[test-groups]
disk = { max-threads = 1 }

[[profile.default.overrides]]
filter = "binary_id(sample::all) & test(/^disk_/)"
test-group = "disk"

[[profile.ci.overrides]]
filter = "test(=heavy)"
threads-required = "num-test-threads"
"#;

#[test]
fn no_test_meets_itself_or_one_that_nextest_keeps_it_from() {
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        (".config/nextest.toml", NEXTEST),
        ("src/lib.rs", LIBRARY),
        ("tests/all.rs", TESTS),
    ]);
    let outside = folder(&[]);
    let mut run = command(project.path());
    run.args(["run", "--json", "--engine=rerun", "--jobs=6"]);
    let report = finish(run.env("OUTSIDE", outside.path())).exits(0).json();

    assert_eq!(statements(&report)["src/lib.rs"], [2, 5]);
    let collisions: Vec<_> = outside.path().read_dir().unwrap().collect();
    assert!(collisions.is_empty(), "{collisions:?}");
}
