//! All code for which rustc makes a coverage region is counted or listed.
//! `benches/reach` asks the same of real crates.

#[path = "../../../benches/reach/gaps.rs"]
mod gaps;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use regex::Regex;

use super::fixtures::package;
use crate::support::{finish, firmcov, folder};
use gaps::{Function, Start, TestCode, gaps, lines_of, listed_lines};

const LIBRARY: &str = include_str!("regions_sample.rs.txt");
const MODULE: &str = "pub fn half(n: u8) -> u8 {\n    n / 2\n}\n";

/// By file, from the intermediate code, which holds the regions that llvm-cov would report.
fn functions_in(root: &Path) -> BTreeMap<String, BTreeSet<Function>> {
    let options = "--edition=2024 --crate-type=lib -Cinstrument-coverage --emit=mir=- src/lib.rs";
    let mut rustc = Command::new("rustc");
    let code = finish(rustc.current_dir(root).args(options.split(' '))).exits(0);

    let region = Regex::new(r"coverage Code .* => (src/.*?):(\d+):(\d+)").unwrap();
    let mut files: BTreeMap<String, BTreeSet<Function>> = BTreeMap::new();
    for function in code.stdout.split("\nfn ") {
        let mut by_file: BTreeMap<String, Function> = BTreeMap::new();
        for found in region.captures_iter(function) {
            let [line, column] = [2, 3].map(|field| found[field].parse().unwrap());
            by_file
                .entry(found[1].into())
                .or_default()
                .insert(Start { line, column });
        }
        for (path, starts) in by_file {
            files.entry(path).or_default().insert(starts);
        }
    }
    files
}

#[test]
fn no_code_with_a_region_is_both_uncounted_and_unlisted() {
    let project = folder(&[
        ("Cargo.toml", &package("sample", 2024, "[workspace]")),
        ("src/lib.rs", LIBRARY),
        ("src/declared.rs", MODULE),
        ("src/included.rs", MODULE),
    ]);
    let root = project.path();
    let report = firmcov(root, &["run", "--json", "--out=out"])
        .exits(0)
        .json();
    let counted = lines_of(&fs::read_to_string(root.join("out/lcov.info")).unwrap(), "");

    let files = functions_in(root);
    assert_eq!(files.len(), 3);
    for (path, functions) in &files {
        let text = fs::read_to_string(root.join(path)).unwrap();
        let mut known = listed_lines(&report, path);
        known.extend(counted[path].keys());
        assert_eq!(gaps(&text, functions, &known), [].into(), "{path}");

        // The comparison does notice a line that goes missing.
        for (index, line) in text.lines().enumerate() {
            if line.ends_with("// counted") {
                let mut others = known.clone();
                assert!(counted[path].contains_key(&(index + 1)), "{line}");
                others.remove(&(index + 1));
                assert!(!gaps(&text, functions, &others).is_empty(), "{line}");
            }
        }
    }

    let tests = TestCode::of(LIBRARY);
    assert!(tests.modules.is_empty() && tests.holds(LIBRARY.lines().count()));
    assert!(!counted["src/lib.rs"].keys().any(|&line| tests.holds(line)));

    // The compiler takes the first branch of `days`, and the test the second.
    let line_of = |code: &str| LIBRARY.lines().position(|it| it.contains(code)).unwrap() + 1;
    let has_run = ["28 //", "31 //"].map(|code| counted["src/lib.rs"][&line_of(code)]);
    assert_eq!(has_run, [false, true]);
    assert!(!counted["src/lib.rs"].contains_key(&line_of("note =")));
}
