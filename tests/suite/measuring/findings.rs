//! What a finding says, which cases it stands for, and where it ranks.

use serde_json::Value;

use crate::support::{MANIFEST, firmcov, folder};

const KEYS: &str = "fn fits(buffer_size: usize) -> bool {
    buffer_size < 4096
}

pub fn is_strong(bits: u32) -> bool {
    fits(1) && !fits(9000) && bits > 128
}

pub fn has_sign(text: &[u8], at: usize) -> bool {
    let plus = at < text.len() && text[at] == b'+';
    let minus = at < text.len() && text[at] == b'-';
    plus | minus
}

pub fn capped(n: u32, most: u32) -> u32 {
    if n == 0 { return 1; }
    if n > 0 && n > most { most } else { n }
}
";
const OTHER_TESTS: &str = "#[test] fn weak() { sample::keys::is_strong(1); }";
const OWN_TESTS: &str = "use sample::keys::*;
#[test] fn strong() { is_strong(256); capped(0, 5); capped(1, 5); capped(9, 5); }
#[test] fn signs() { has_sign(b\"+\", 0); has_sign(b\"-\", 0); }
";

fn lines(list: &Value, field: &str) -> Vec<String> {
    let line = |it: &Value| format!("{}: {}", it["line"], it[field].as_str().unwrap());
    list.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_missing_test_is_one_finding_and_the_plainest_comes_first() {
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", "pub mod keys;"),
        ("src/keys.rs", KEYS),
        ("tests/all.rs", OTHER_TESTS),
        ("tests/keys.rs", OWN_TESTS),
    ]);
    let report = firmcov(project.path(), &["run", "--json"]).exits(0).json();
    let findings = report["findings"].as_array().unwrap();
    let (own, folded): (Vec<&Value>, Vec<&Value>) = findings
        .iter()
        .partition(|it| it.get("same_test_as").is_none());

    let messages = lines(&report["findings"], "message");
    assert_eq!(
        messages[..2],
        [
            "6: no test has `bits == 128`, so `>` could be `>=`",
            "10: no test has `at == text.len()`, so `<` could be `<=`"
        ]
    );
    // The other test enters fewer functions, but this one is named after the file.
    assert_eq!(own[0]["nearest_test"], "sample::keys::strong");
    assert!(own[2..].iter().any(|it| it["line"] == 2));

    // That one input also makes the check false, on both lines.
    assert!(folded.iter().all(|it| it["same_test_as"] == own[1]["id"]));
    let folded_lines: Vec<&Value> = folded.iter().map(|it| &it["line"]).collect();
    assert_eq!(folded_lines, [10, 11, 11]);

    assert_eq!(
        lines(&report["doubtful"], "doubt"),
        [
            "17: it can't happen, given `n == 0` on line 16",
            "17: it can't happen, given `n == 0` on line 16",
            "17: both branches do the same at the bound"
        ]
    );
}
