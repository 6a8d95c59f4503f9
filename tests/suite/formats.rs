//! `inspect` on each format, as tools write it and as people save it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Ran, firmcov};

const JUNIT: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="café" tests="99" failures="0">
  <testcase classname="A" name="passes" time="1,207.5"><system-out><![CDATA[<failure/>]]></system-out></testcase>
  <testcase classname="A" name="passes"><failure message="&#27;[31mno &nbsp;"/></testcase>
  <testcase classname="A" name="retried" time="0,25"><flakyFailure><stackTrace>x & y</stackTrace></flakyFailure></testcase>
  <testcase classname="A" name="steady"><error/><rerunError/></testcase>
  <testsuite><testcase name="ignored"><skipped/></testcase></testsuite>
</testsuite></testsuites>
"#;

const JACOCO: &str = r#"<?xml version="1.0"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
<report name="café"><package name="a"><sourcefile name="A.java">
  <line nr="3" mi="0" ci="2" mb="1" cb="3"/>
  <line nr="4" mi="2" ci="0" mb="0" cb="0"/>
</sourcefile></package></report>
"#;

const COBERTURA: &str = r#"<coverage><packages><package><classes><class filename="café.cs">
  <methods><method><lines><line number="3" hits="9" branch="True" condition-coverage="75% (3/4)"/></lines></method></methods>
  <lines><line number="3" hits="9" branch="True" condition-coverage="75% (3/4)"/><line number="4" hits="0"/></lines>
</class></classes></package></packages></coverage>
"#;

const LCOV: &str = "TN:one\nSF:café.c\nDA:3,5000000000,sum\nDA:4,0\nBRDA:3,0,f(a,b),1\nBRDA:3,0,1,-\nend_of_record\n\
                    TN:two\nSF:café.c\nDA:3,1\nBRDA:3,1,0,2\nBRDA:3,1,1,2\nLF:7\nend_of_record\n";

const COVERAGEPY: &str = r#"{"meta": {"format": 3},
 "files": {"café.py": {"executed_lines": [3], "missing_lines": [4], "contexts": {"3": ["t.py::a[x|y]|run"]},
   "executed_branches": [[3, 5], [3, 6], [3, -1]], "missing_branches": [[3, 4]]}}}
"#;

fn samples() -> [(&'static str, Value); 5] {
    let coverage = |format: &str| json!({"format": format, "lines": [1, 2], "branches": [3, 4]});
    [
        (
            JUNIT,
            json!({"format": "junit", "tests": 5, "failed": 2, "skipped": 1, "flaky": 1}),
        ),
        (JACOCO, coverage("jacoco")),
        (COBERTURA, coverage("cobertura")),
        (LCOV, coverage("lcov")),
        (COVERAGEPY, coverage("coveragepy")),
    ]
}

fn inspect(bytes: &[u8]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("the file"), bytes).unwrap();
    firmcov(folder.path(), &["inspect", "the file", "--json"])
}

#[test]
fn each_format_is_read_however_it_was_saved() {
    for (text, expected) in samples() {
        let savings: [Vec<u8>; 7] = [
            text.into(),
            format!("\u{feff}{text}").into(),
            text.replace('\n', "\r\n").into(),
            format!("\n\n{}", text.replace('\n', "\n\n")).into(),
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.chars().map(|latin| latin as u8).collect(),
        ];
        for (saving, bytes) in savings.iter().enumerate() {
            let answer = inspect(bytes).exits(0).json();
            for (key, value) in expected.as_object().unwrap() {
                assert_eq!(&answer[key], value, "{key} in saving {saving} of {text}");
            }
        }
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused_by_name() {
    for (text, _) in samples() {
        for fifths in 1..5 {
            inspect(&text.as_bytes()[..text.len() * fifths / 5])
                .exits(2)
                .says("the file");
        }
    }
}

#[test]
fn a_foreign_file_is_refused_with_what_was_expected() {
    for text in [
        "",
        "hello",
        "<html></html>",
        "<coverage><project/></coverage>",
        "<report/>",
        r#"{"files": {}}"#,
    ] {
        inspect(text.as_bytes())
            .exits(2)
            .says("the file")
            .says("expected");
    }
    inspect(b"SF:a.c\nDA:three,1\nend_of_record\n")
        .exits(2)
        .says("line 2: the line number is `three`");
}
