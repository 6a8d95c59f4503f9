//! Doc tests are compiled together, and still judged and recorded one by one.

use std::collections::BTreeMap;

use super::fixtures::{package, statements};
use crate::support::{firmcov, folder};

const LIBRARY: &str = r#"#![deny(warnings)]
/// ```
/// assert!(std::path::Path::new("Cargo.toml").exists());
/// sample::passes();
/// ```
/// ```no_run
/// sample::passes(); panic!();
/// ```
/// ```ignore
/// not Rust
/// ```
/// ```compile_fail
/// sample::passes(1);
/// ```
pub fn passes() { let _ = std::process::id() > 1 && cfg!(unix); }

/// ```should_panic
/// sample::panics();
/// ```
pub fn panics() { panic!() }

/// ```
/// sample::fails(); panic!("why");
/// ```
/// ```should_panic
/// sample::fails();
/// ```
pub fn fails() { let _ = 2; }
"#;

#[test]
fn each_kind_of_doc_test_has_its_own_outcome_and_hits_whether_merged_or_not() {
    for edition in [2021, 2024] {
        let manifest = package("sample", edition, "[workspace]");
        let project = folder(&[("Cargo.toml", &manifest), ("src/lib.rs", LIBRARY)]);
        let root = project.path();
        firmcov(root, &["run"])
            .exits(2)
            .says("doc tests are left out: 6 in the sources");

        let options = ["run", "--json", "--doctests", "--allow-failures"];
        let report = firmcov(root, &options).exits(0).json();
        let mut passed = BTreeMap::new();
        for test in report["tests"].as_array().unwrap() {
            let (_, name) = test["id"].as_str().unwrap().split_once(" - ").unwrap();
            passed.insert(name, (test["passes"] != 0, test["failures"] != 0));
        }
        passed.retain(|_, has_run| *has_run != (false, false));
        let expected = [
            ("fails (1)", (false, true)),
            ("fails (2)", (false, true)),
            ("panics (1)", (true, false)),
            ("passes (1)", (true, false)),
            ("passes (2)", (true, false)),
            ("passes (4)", (true, false)),
        ];
        assert_eq!(passed, expected.into(), "{edition}");
        // What only the failing tests ran isn't covered.
        assert_eq!(statements(&report)["src/lib.rs"], [2, 3], "{edition}");
    }
}
