//! Shards that add up, and shards that don't.

use std::fs;

use super::file::Stored;
use super::*;
use crate::coverage::{Fate, Measurement};
use crate::error::Result;
use crate::report::tests::{BOTH, NOT_A, flaky, json_of, sample, settings, test, two_ways};
use crate::store::encode;

/// Writes the shards, as the parts of a run in two, and merges them.
fn merge_both(shards: Vec<Shard>) -> Result<Measurement> {
    let root = tempfile::tempdir().unwrap();
    let mut folders = Vec::new();
    for (number, shard) in shards.into_iter().enumerate() {
        folders.push(root.path().join(number.to_string()));
        write(&folders[number], &Shard { count: 2, ..shard }).unwrap();
    }
    Ok(merge(&folders)?.measurement)
}

/// Of shards as the first release wrote them, each given by its index and its setup.
fn merged(shards: &[(u32, &str, &Measurement)]) -> Result<Measurement> {
    let shards = shards.iter().map(|&(index, setup, measurement)| Shard {
        index,
        setup: setup.into(),
        measurement: measurement.clone(),
        ..Shard::default()
    });
    merge_both(shards.collect())
}

/// A shard that ran `tests`, and saw the classes `units` in the build.
fn part(index: u32, units: &[&str], tests: &[&str]) -> Shard {
    Shard {
        index,
        units: Some(units.iter().map(|&unit| unit.into()).collect()),
        measurement: sample(tests.iter().map(|id| test(id, &[BOTH])).collect()),
        ..Shard::default()
    }
}

#[test]
fn shards_that_list_no_tests_prove_nothing_and_say_so() {
    let whole = merge_both(vec![part(0, &[], &["a"]), part(1, &[], &["b"])]).unwrap();
    assert!(whole.warnings[0].contains("a lost test would go unnoticed"));
}

#[test]
fn every_test_must_have_run_in_exactly_one_shard() {
    let units = ["a.A", "a.B"];
    let with_second = |second| {
        merge_both(vec![
            part(0, &units, &["one:a.A#t", "one:a.A$In#t"]),
            second,
        ])
    };
    assert_eq!(
        with_second(part(1, &units, &["two:a.B#t"]))
            .unwrap()
            .tests
            .len(),
        3
    );

    let released = Shard {
        units: None,
        ..part(1, &units, &["two:a.B#t"])
    };
    for (second, expected) in [
        (
            part(1, &units, &[]),
            "no shard ran or skipped these tests of the build: a.B;",
        ),
        (
            part(1, &units, &["two:a.B#t", "two:a.A#t"]),
            "more than one shard ran these tests: a.A;",
        ),
        (part(1, &["a.A"], &[]), "only one has a.B"),
        (released, "split the tests differently"),
    ] {
        let refusal = with_second(second).unwrap_err().to_string();
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn merging_unites_flaky_tests_before_it_computes() {
    let first = sample(vec![test("yes", &[BOTH]), flaky(test("no", &[]))]);
    let whole = merged(&[
        (1, "", &sample(vec![test("no", &[NOT_A])])),
        (0, "", &first),
    ])
    .unwrap();
    let expected = sample(vec![test("yes", &[BOTH]), flaky(test("no", &[NOT_A]))]);
    assert_eq!(
        json_of(&whole, &settings("")),
        json_of(&expected, &settings(""))
    );
}

#[test]
fn a_shard_that_only_another_version_can_read_names_that_version() {
    let folder = tempfile::tempdir().unwrap();
    let shard = serde_json::json!({"policy": {"novel": true}});
    fs::write(
        folder.path().join(FILE),
        encode(&Stored {
            version: "99.0.0".into(),
            shard,
        })
        .unwrap(),
    )
    .unwrap();
    assert!(
        merge(&[folder.path().into()])
            .err()
            .unwrap()
            .to_string()
            .contains("is from firmcov 99.0.0")
    );
}

#[test]
fn shards_with_other_gates_are_not_of_one_run() {
    let gated = Shard {
        policy: settings("gates.min.decision = 80").policy,
        ..part(1, &[], &[])
    };
    let refusal = merge_both(vec![part(0, &[], &[]), gated]).unwrap_err();
    assert!(refusal.to_string().contains("rules or configuration"));
}

#[test]
fn shards_that_are_not_one_whole_run_are_refused() {
    let usual = two_ways();
    let empty = sample(Vec::new());
    let refusal = |index, setup, other| {
        merged(&[(0, "", &usual), (index, setup, other)])
            .unwrap_err()
            .to_string()
    };
    let other_sources = Measurement {
        digest: "other".into(),
        ..two_ways()
    };
    let mut reverted = two_ways();
    let mut other_build = two_ways();
    reverted.variants[0].sites[0].fate = Fate::Reverted("a test fails".into());
    other_build.files[0].elements.statements.pop();
    assert!(
        merged(&[(0, "", &usual)])
            .unwrap_err()
            .to_string()
            .contains("missing: 1/2")
    );
    assert!(
        merged(&[(0, "", &empty), (1, "", &empty)])
            .unwrap_err()
            .to_string()
            .contains("no shard ran a test")
    );
    assert!(refusal(0, "", &usual).contains("0/2 is given twice"));
    assert!(refusal(1, "other", &usual).contains("rules or configuration"));
    assert!(refusal(1, "", &other_sources).contains("different sources"));
    assert!(refusal(1, "", &other_build).contains("count different code"));
    assert!(
        refusal(1, "", &reverted).ends_with("a.rs:1: // firmcov: ignore flatten-and: a test fails")
    );
}
