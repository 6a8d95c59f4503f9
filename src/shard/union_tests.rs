//! Builds that add up to their union, and builds that don't.

use serde_json::{Value, json};

use super::*;
use crate::coverage::{ChangedLines, Fate, MeasuredTest, Measurement, Unbuilt};
use crate::error::Result;
use crate::report::tests::{BOTH, NOT_A, flaky, json_of, sample, settings, test, two_ways};

/// A whole run of the build `name`.
fn run(name: &str, measurement: Measurement) -> Shard {
    Shard {
        count: 1,
        build: Some(Build {
            name: name.into(),
            sources: Some("the same".into()),
            rules: String::new(),
        }),
        measurement,
        ..Shard::default()
    }
}

fn half(name: &str, index: u32, test: MeasuredTest) -> Shard {
    Shard {
        index,
        count: 2,
        ..run(name, sample(vec![test]))
    }
}

fn merged(shards: Vec<Shard>) -> Result<Measurement> {
    let root = tempfile::tempdir().unwrap();
    let mut folders = Vec::new();
    for (number, shard) in shards.iter().enumerate() {
        folders.push(root.path().join(number.to_string()));
        write(&folders[number], shard).unwrap();
    }
    Ok(merge(&folders)?.measurement)
}

fn report_of(shards: Vec<Shard>) -> Value {
    json_of(&merged(shards).unwrap(), &settings(""))
}

fn unbuilt(path: &str, line: u32, last_line: u32) -> Unbuilt {
    Unbuilt {
        path: path.into(),
        line,
        last_line,
    }
}

#[test]
fn one_test_that_goes_another_way_in_each_build_is_neither_flaky_nor_unstable() {
    let union = report_of(vec![
        run("mac", sample(vec![test("t", &[NOT_A])])),
        run("linux", sample(vec![test("t", &[BOTH, BOTH])])),
    ]);
    let expected = json_of(&two_ways(), &settings(""));
    assert_eq!(union["criteria"], expected["criteria"]);
    assert_eq!(union["rules"], expected["rules"]);
    assert_eq!(union["tests"].as_array().unwrap().len(), 1);
    assert_eq!(union["builds"], json!(["linux", "mac"]));
}

#[test]
fn a_test_is_flaky_if_any_build_knows_it_to_be() {
    let union = report_of(vec![
        run("a", sample(vec![test("t", &[BOTH])])),
        run("b", sample(vec![flaky(test("t", &[NOT_A]))])),
    ]);
    assert_eq!(union["tests"][0]["flaky"], true);
    assert_eq!(union["criteria"]["decision"]["reliability"]["flaky"], 2);
}

#[test]
fn a_file_that_one_build_leaves_out_has_the_figures_of_the_other() {
    let mut first = two_ways();
    first.unbuilt = vec![
        unbuilt("0.rs", 1, 4),
        unbuilt("a.rs", 5, 8),
        unbuilt("never.rs", 1, 2),
    ];
    let mut second = sample(vec![test("yes", &[BOTH])]);
    second.files[0].path = "0.rs".into();
    second.unbuilt = vec![unbuilt("0.rs", 4, 4), unbuilt("a.rs", 1, 8)];

    let union = report_of(vec![run("a", first), run("b", second)]);
    let decisions = |file: usize| {
        let figures = &union["files"][file]["criteria"]["decision"];
        let flattened = &figures["variants"]["flatten-and"];
        json!([figures["covered"], flattened["covered"], flattened["total"]])
    };
    assert_eq!(decisions(0), json!([1, 2, 4]));
    assert_eq!(decisions(1), json!([2, 3, 4]));
    let left_out = [
        unbuilt("0.rs", 4, 4),
        unbuilt("a.rs", 5, 8),
        unbuilt("never.rs", 1, 2),
    ];
    assert_eq!(union["unbuilt"], json!(left_out));
    assert_eq!(union["unbuilt_files"], json!(["never.rs"]));
}

#[test]
fn each_build_needs_all_of_its_shards() {
    let shards = |count: usize| {
        let mut all = vec![
            half("a", 0, test("yes", &[BOTH])),
            half("b", 1, test("no", &[NOT_A])),
            half("b", 0, test("yes", &[BOTH])),
            half("a", 1, test("no", &[BOTH])),
        ];
        all.truncate(count);
        all
    };
    assert_eq!(report_of(shards(4))["criteria"]["decision"]["covered"], 2);
    let refusal = merged(shards(3)).unwrap_err().to_string();
    assert!(
        refusal.starts_with("in the build `a`, a shard is missing: 1/2"),
        "{refusal}"
    );
}

#[test]
fn runs_that_differ_in_more_than_their_build_are_refused() {
    let refusal = |change: &dyn Fn(&mut Shard)| {
        let mut second = run("b", two_ways());
        change(&mut second);
        let refused = merged(vec![run("a", two_ways()), second]);
        refused.unwrap_err().to_string()
    };
    let revert = |it: &mut Shard| {
        it.measurement.variants[0].sites[0].fate = Fate::Reverted("a test fails".into());
    };
    for (refusal, expected) in [
        (
            refusal(&|it| it.measurement.files[0].text.push(' ')),
            "different sources: a.rs differs",
        ),
        (
            refusal(&|it| it.build.as_mut().unwrap().sources = Some("other".into())),
            "different sources; run all on one commit",
        ),
        (
            refusal(&|it| it.build.as_mut().unwrap().rules = "other".into()),
            "differ in their rules",
        ),
        (
            refusal(&|it| it.changed = Some(ChangedLines::default())),
            "the same --diff",
        ),
        (
            refusal(&|it| it.policy = settings("gates.min.decision = 80").policy),
            "differ in their gates",
        ),
        (
            refusal(&revert),
            "a.rs:1: // firmcov: ignore flatten-and: a test fails",
        ),
    ] {
        assert!(refusal.contains(expected), "{refusal}");
    }
}
