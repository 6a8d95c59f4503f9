//! `one-pass` serves a rule for what it declares, whatever its name.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{MANIFEST, POM, firmcov, folder, write};

const SAMPLE: &str = include_str!("../../../corpora/probed/sample.rs");
const SPLIT_INEQUALITY: &str = include_str!("../../../corpora/rules/split-inequality.toml");

/// Its test leaves a mark in a file outside the project each time that it runs.
fn project(marks: &Path) -> tempfile::TempDir {
    let library = format!(
        "{SAMPLE}
        fn log(_: &str) {{}}
        pub fn differ(x: i32, y: i32) -> u8 {{ if x != y {{ 1 }} else {{ 0 }} }}
        #[test] fn all() {{
            fee(true, true, true); fee(false, true, true); retry(1, 3); retry(5, 3);
            kind(b'a', b\"aaz\"); kind(0, b\"\"); differ(1, 1); differ(1, 2);
            let mut marks = std::fs::OpenOptions::new().append(true).open({marks:?}).unwrap();
            std::io::Write::write_all(&mut marks, b\"x\").unwrap();
        }}"
    );
    folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", &library)])
}

fn messages(report: &Value, rule: &str) -> Vec<Value> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["rule"] == rule)
        .map(|finding| finding["message"].clone())
        .collect()
}

#[test]
fn all_rules_and_a_users_take_one_run_of_the_tests() {
    let marks = tempfile::NamedTempFile::new().unwrap();
    let project = project(marks.path());
    let root = project.path();
    write(root, &[("mine/own.toml", SPLIT_INEQUALITY)]);

    let arguments = ["run", "--json", "--rules=mine", "--rule=all"];
    let report = firmcov(root, &arguments).exits(0).json();

    assert_eq!(fs::read_to_string(marks.path()).unwrap(), "x");
    let rules = report["rules"].as_array().unwrap();
    assert_eq!(rules.len(), 10);
    for rule in rules {
        assert_eq!(rule["engine"], "one-pass", "{rule}");
    }
    assert_eq!(
        messages(&report, "split-inequality"),
        ["`x != y` is never tried with `x > y`"]
    );
}

#[test]
fn a_built_in_rule_under_another_name_counts_and_finds_the_same() {
    let marks = tempfile::NamedTempFile::new().unwrap();
    let project = project(marks.path());
    let root = project.path();
    let mut names = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("transforms")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let renamed = fs::read_to_string(&path).unwrap().replacen(
            &format!("name = \"{name}\""),
            &format!("name = \"my{}\"", names.len()),
            1,
        );
        write(root, &[(&format!("mine/{name}.toml"), &renamed)]);
        names.push(name);
    }
    assert_eq!(names.len(), 9);

    let run = |rules: &[String]| {
        let mut arguments = vec!["run".to_owned(), "--json".into(), "--rules=mine".into()];
        arguments.extend(rules.iter().map(|rule| format!("--rule={rule}")));
        firmcov(root, &arguments).exits(0).json()
    };
    let own_names: Vec<String> = (0..names.len()).map(|index| format!("my{index}")).collect();
    let built_in = run(&names);
    let own = run(&own_names);

    assert_eq!(fs::read_to_string(marks.path()).unwrap(), "xx");
    assert!(built_in["findings"].as_array().unwrap().len() > 3);
    // A finding's `rule` may differ: a case of the original goes by the rule for its kind.
    let ids = |report: &Value| -> BTreeSet<String> {
        let findings = report["findings"].as_array().unwrap().iter();
        findings.map(|it| it["id"].to_string()).collect()
    };
    assert_eq!(ids(&built_in), ids(&own));
    for (name, own_name) in names.iter().zip(&own_names) {
        for criterion in ["statement", "decision", "condition", "mcdc"] {
            assert_eq!(
                built_in["criteria"][criterion]["variants"][name],
                own["criteria"][criterion]["variants"][own_name],
            );
        }
    }
}

#[test]
fn a_rule_whose_probes_do_not_compile_is_built_and_the_run_says_so() {
    let library = "pub fn step(a: bool, b: bool) {
            if a || b { apply(|n| n + 1); }
        }
        fn apply(function: fn(u8) -> u8) { function(1); }
        #[test] fn first() { step(true, false); }";
    let project = folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", library)]);
    let report = firmcov(project.path(), &["run", "--json", "--rule=flatten-or"])
        .exits(0)
        .says("src/lib.rs:2: the variant flatten-or is built and tested")
        .json();
    assert_eq!(report["rules"][0]["engine"], "rerun");
    assert_eq!(report["unmeasured"], serde_json::json!([]));
}

#[test]
fn a_java_box_beside_a_primitive_is_observed() {
    let class = "class A { static int f(Integer x) { if (x != 0) return 1; return 0; } }";
    let suite = "class ATest { @org.junit.jupiter.api.Test void t() { A.f(0); A.f(3); } }";
    let project = folder(&[
        ("pom.xml", POM),
        ("src/main/java/A.java", class),
        ("src/test/java/ATest.java", suite),
        ("mine/own.toml", SPLIT_INEQUALITY),
    ]);
    let arguments = ["run", "--json", "--rules=mine", "--rule=split-inequality"];
    let report = firmcov(project.path(), &arguments).exits(0).json();
    assert_eq!(report["rules"][0]["engine"], "one-pass");
    assert_eq!(
        messages(&report, "split-inequality"),
        ["`x != 0` is never tried with `x < 0`"]
    );
}

#[test]
fn an_error_of_its_own_probes_costs_no_other_rule_a_site() {
    let library = "pub struct Step(fn(i32) -> i32);
        impl Step { fn of(&self, n: i32) -> i32 { self.0(n) } }
        pub fn f(kind: u8, n: i32) -> u8 {
            match kind {
                1 | 2 => { if [Step(|x| x + 1).of(n)][0] > 2 { 1 } else { 2 } }
                _ => 0,
            }
        }
        #[test] fn first() { f(1, 5); }";
    let project = folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", library)]);
    let arguments = ["run", "--json", "--rule=strict-bound", "--rule=split-arm"];
    let report = firmcov(project.path(), &arguments).exits(0).json();
    assert_eq!(report["rules"][0]["sites"]["rewritten"], 1);
}
