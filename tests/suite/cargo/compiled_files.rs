//! The files that are counted are those that the compiler compiles as production code.

use std::collections::BTreeSet;

use serde_json::Value;

use super::fixtures::{package, statements};
use crate::support::{commit, firmcov, folder, write};

const LIBRARY: &str = r#"
macro_rules! commands { ($($name:ident),*) => { $(pub mod $name;)* } }
macro_rules! for_tests { ($($item:item)*) => { $(#[cfg(test)] $item)* } }
macro_rules! text_of { ($name:ident) => { include_str!(concat!(stringify!($name), ".rs")) } }
macro_rules! embed { ($name:ident) => { pub const EMBEDDED: &str = text_of!($name); } }

commands!(add, remove);
for_tests! { mod helpers; }
embed!(template);
include!(concat!(env!("CARGO_MANIFEST_DIR"), "/parts/items.in"));
include!(concat!(env!("OUT_DIR"), "/generated.rs"));
#[cfg(windows)]
mod windows;

const TABLE: [u8; 2] = include!("table.rs");
pub fn double(n: u8) -> u8 {
    let squares: &'static [u8] = &include!("squares.rs");
    include!("value.rs") + squares[0] * TABLE[0]
}

#[test]
fn all() {
    assert_eq!(add::sign(helpers::one()) + included() + generated(), 4);
    assert_eq!(double(2), 4);
    assert_eq!(EMBEDDED, "fn main() { let text = 1; }");
}
"#;
const BUILD_SCRIPT: &str = r#"fn main() {
    let file = std::env::var("OUT_DIR").unwrap() + "/generated.rs";
    std::fs::write(file, "pub fn generated() -> i32 { 1 }").unwrap();
}"#;
const SIGN: &str = "pub fn sign(n: i32) -> i32 {\n    if n < 0 { -1 } else { 1 }\n}\n";

fn unbuilt_files(report: &Value) -> BTreeSet<&str> {
    let parts = report["unbuilt"].as_array().unwrap().iter();
    let paths = parts.map(|part| part["path"].as_str().unwrap());
    paths.filter(|path| *path != "src/lib.rs").collect()
}

#[test]
fn what_macros_bring_in_is_counted_unless_it_is_text_or_serves_the_tests() {
    let project = folder(&[
        ("Cargo.toml", &package("sample", 2021, "[workspace]")),
        ("build.rs", BUILD_SCRIPT),
        ("src/lib.rs", LIBRARY),
        ("src/add.rs", SIGN),
        ("src/remove.rs", SIGN),
        ("src/helpers.rs", "pub fn one() -> i32 { 1 }"),
        ("src/template.rs", "fn main() { let text = 1; }"),
        ("src/table.rs", "[1, 2]"),
        ("src/squares.rs", "[0, 1, 4]"),
        ("src/value.rs", "if n > 9 { 0 } else { n * 2 }"),
        ("src/windows.rs", SIGN),
        ("src/forgotten.rs", SIGN),
        ("parts/items.in", "pub fn included() -> i32 { 2 }"),
    ]);
    let root = project.path();
    commit(root, "first");

    let expected = [
        ("parts/items.in", [1, 1]),
        ("src/add.rs", [2, 3]),
        ("src/lib.rs", [2, 2]),
        ("src/remove.rs", [0, 3]),
        ("src/value.rs", [2, 3]),
    ];
    for run in ["cold", "warm"] {
        let report = firmcov(root, &["run", "--json"]).exits(0).json();
        assert_eq!(statements(&report), expected.into(), "{run}");
        let unbuilt = ["src/forgotten.rs", "src/windows.rs"];
        assert_eq!(unbuilt_files(&report), unbuilt.into(), "{run}");
    }

    // Nothing but the compiler, or its earlier answer, knows this file.
    std::fs::remove_file(root.join(".firmcov/sandboxes/original/scratch/survey.json")).unwrap();
    let untested = "pub fn included() -> i32 { 2 }\npub fn more() -> i32 { 3 }";
    write(root, &[("parts/items.in", untested)]);
    firmcov(root, &["run", "--diff=first", "--min=statement=60"]).exits(1);
}
