//! The order for failing gates, against the gates' own verdicts after the repairs.

use super::costs::Costs;
use super::ranking::{Ranking, rank_for_gates};
use super::shortfalls::JudgedGates;
use super::tests::{measurement, steps, test};
use crate::coverage::{Criterion, Measurement, Scope, Variant};
use crate::fragility::{Analysis, Policy, Verdict, Witnesses, judge_gates};

fn witnesses(measurement: &Measurement) -> Witnesses {
    Witnesses::new(measurement, &vec![Scope::Unit; measurement.tests.len()])
}

fn verdict(measurement: &Measurement, criterion: Criterion, percent: f64) -> Verdict {
    let mut policy = Policy::default();
    let limit = percent.try_into().unwrap();
    policy.gates.min_firm.insert(criterion, limit);
    let rules: Vec<&str> = (measurement.variants.iter())
        .map(|variant| variant.name.as_str())
        .collect();
    let indices = policy.indices(&rules, &[]).unwrap();
    let witnesses = witnesses(measurement);
    let analysis = Analysis::new(measurement, &witnesses, &[criterion.into()], &indices, None);
    let verdicts = judge_gates(&policy.gates, &analysis.unwrap(), &[], true);
    verdicts.unwrap().remove(0)
}

fn ranking(measurement: &Measurement, criterion: Criterion, percent: f64) -> Ranking {
    let gates = JudgedGates {
        verdicts: &[verdict(measurement, criterion, percent)],
        witnesses: &witnesses(measurement),
        changed: None,
    };
    rank_for_gates(measurement, gates, &Costs::Equal)
}

#[test]
fn the_test_that_mends_the_gate_comes_before_one_with_more_statements() {
    let tests = vec![test("wide", true, 0..9), test("branch", true, [9, 20, 22])];
    let ranking = ranking(&measurement(tests), Criterion::Decision, 10.0);
    assert_eq!(steps(&ranking), [("branch", 1), ("wide", 9)]);
    assert_eq!(ranking.gates[0].met_after, Some(1));
}

#[test]
fn both_halves_of_a_pair_are_chosen_though_neither_gains_alone() {
    let tests = vec![
        test("a lone half", true, [0, 1, 23]),
        test("false", true, [20]),
        test("true", true, [22]),
    ];
    let ranking = ranking(&measurement(tests), Criterion::Mcdc, 10.0);
    assert_eq!(
        steps(&ranking),
        [("false", 0), ("true", 0), ("a lone half", 2)]
    );
    assert_eq!(ranking.gates[0].after_each, [0.0, 0.1]);
    assert_eq!(ranking.gates[0].met_after, Some(2));
}

/// Two tests that aren't flaky and eight that are, with a variant that counts other slots. Some
/// tests cover less in their second round.
fn made_up(random: &mut fastrand::Rng) -> Measurement {
    let mut tests = Vec::new();
    for number in 0..10 {
        let slots: Vec<u32> = (0..random.usize(..12)).map(|_| random.u32(..45)).collect();
        let mut test = test(&format!("t{number}"), number > 1, slots.clone());
        if random.u8(..4) == 0 {
            test.passes.push(slots.into_iter().skip(1).collect());
        }
        tests.push(test);
    }

    let mut measurement = measurement(tests);
    let elements = &mut measurement.files[0].elements;
    let points = elements.statements.iter_mut().chain(&mut elements.arms);
    for (start, point) in (0..).zip(points) {
        point.place.start = start;
    }
    for (start, guard) in (100..).step_by(2).zip(&mut elements.guards) {
        guard.place.start = start;
        guard.conditions[0].start = start;
        guard.conditions[1].start = start + 1;
    }
    let mut rewritten = elements.clone();
    rewritten.statements.truncate(8);
    rewritten.guards.truncate(3);
    measurement.variants.push(Variant {
        name: "rule".into(),
        files: [(0, rewritten)].into(),
        ..Variant::default()
    });
    measurement
}

#[test]
fn each_promise_is_what_the_gate_says_after_those_repairs() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut mended = 0;
    for criterion in Criterion::ALL.repeat(50) {
        let measurement = made_up(&mut random);
        let percent = f64::from(random.u8(10..80));
        let ranking = ranking(&measurement, criterion, percent);
        let after = |repaired: &[&str]| {
            let mut measurement = measurement.clone();
            for test in &mut measurement.tests {
                if repaired.contains(&test.id.as_str()) {
                    test.evidence.clear();
                }
            }
            verdict(&measurement, criterion, percent)
        };
        let Some(outlook) = ranking.gates.first() else {
            assert!(after(&[]).holds);
            continue;
        };

        let order: Vec<&str> = ranking.order.iter().map(|it| it.test.as_str()).collect();
        assert_eq!(order.len(), 8);
        for (step, &promised) in outlook.after_each.iter().enumerate() {
            assert_eq!(after(&order[..=step]).value, Some(promised));
        }
        assert_eq!(outlook.met_after.is_some(), after(&order).holds);
        if let Some(count) = outlook.met_after {
            mended += 1;
            assert!(after(&order[..count]).holds);
            for spared in 0..count {
                let mut fewer = order[..count].to_vec();
                fewer.remove(spared);
                assert!(!after(&fewer).holds, "{} is needless", order[spared]);
            }
        }
    }
    assert!(mended > 50, "{mended}");
}
