//! The counting rules for cases, on sources that say in comments what each line holds.
//!
//! `// o 3/4 b 0/1` expects three of four operand cases to be tried, and its one bound not. The
//! other letters are `a` for arms, `x` for exits and `e` for entries. The samples' own tests check
//! that the probes keep the meaning of each expression.

use std::collections::BTreeMap;
use std::path::Path;

use super::files::{MANIFEST, POM, comments, measured, write};
use crate::coverage::{Case, Hits};

const LETTERS: [(&str, char); 5] = [
    ("operand", 'o'),
    ("bound", 'b'),
    ("arm", 'a'),
    ("exit", 'x'),
    ("entry", 'e'),
];

/// What a line with these cases would say in its comment.
fn comment_on(cases: &[&Case], hits: &Hits) -> String {
    let mut words = Vec::new();
    for (kind, letter) in LETTERS {
        let of_kind = || cases.iter().filter(|case| case.kind.name() == kind);
        let tried = of_kind().filter(|case| case.tried.are_hit(hits)).count();
        let total = of_kind().count();
        if total > 0 {
            words.push(format!("{letter} {tried}/{total}"));
        }
    }
    words.join(" ")
}

fn check_each_line(root: &Path) {
    let measurement = measured(root);
    let hits = measurement.hits_of(|_| true);
    let file = &measurement.files[0];

    let mut by_line: BTreeMap<u32, Vec<&Case>> = BTreeMap::new();
    for case in file.cases.iter().flatten() {
        if case.is_present(&hits) {
            by_line.entry(case.place.line).or_default().push(case);
        }
    }
    let expected = comments(file);
    let mut faults = Vec::new();
    for (line, text) in (1..).zip(file.text.lines()) {
        let found = comment_on(by_line.get(&line).map_or(&[], Vec::as_slice), &hits);
        if found != expected.get(&line).map_or("", String::as_str) {
            faults.push(format!("{line}: {} but has {found}", text.trim()));
        }
    }
    for part in &measurement.unmeasured {
        faults.push(format!("{}: {}", part.line, part.reason));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn rust_cases_are_counted_as_defined() {
    for edition in ["2018", "2024"] {
        let project = tempfile::tempdir().unwrap();
        let root = project.path();
        write(root, "Cargo.toml", &MANIFEST.replace("2024", edition));
        write(root, "src/lib.rs", include_str!("samples/cases.rs.txt"));
        check_each_line(root);
    }
}

#[test]
fn java_cases_are_counted_as_defined() {
    let project = tempfile::tempdir().unwrap();
    let root = project.path();
    let source = include_str!("samples/Cases.java.txt");
    let test = include_str!("samples/CasesTest.java.txt");
    write(root, "pom.xml", POM);
    write(root, "src/main/java/Cases.java", source);
    write(root, "src/test/java/CasesTest.java", test);
    check_each_line(root);
}
