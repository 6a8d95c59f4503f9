//! The ranking on small made-up measurements, and against judging everything anew at each step.

use super::costs::Costs;
use super::ranking::{Ranking, Repair, rank};
use crate::coverage::{
    Criterion, Elements, Guard, MeasuredFile, MeasuredTest, Measurement, Place, Point, Slots,
    Vector,
};

pub(super) fn test(id: &str, flaky: bool, slots: impl IntoIterator<Item = u32>) -> MeasuredTest {
    let evidence = if flaky {
        vec!["It is on the list.".into()]
    } else {
        Vec::new()
    };
    MeasuredTest {
        id: id.into(),
        passes: vec![slots.into_iter().collect()],
        evidence,
        ..Default::default()
    }
}

/// Slots 0 to 19 are statements, 20 to 34 the vectors of five guards `a && b`, and 35 to 39 arms.
pub(super) fn measurement(tests: Vec<MeasuredTest>) -> Measurement {
    let point = |slot| Point {
        place: Place::default(),
        slots: Slots::one(slot),
    };
    let guard = |first: u32| {
        let vector = |(slot, (evaluated, values))| Vector {
            evaluated,
            values,
            outcome: values == 3,
            slots: Slots::one(slot),
        };
        let vectors = (first..)
            .zip([(1, 0), (3, 1), (3, 3)])
            .map(vector)
            .collect();
        Guard {
            place: Place::default(),
            conditions: vec![Place::default(); 2],
            vectors,
        }
    };
    let elements = Elements {
        statements: (0..20).map(point).collect(),
        guards: (20..35).step_by(3).map(guard).collect(),
        arms: (35..40).map(point).collect(),
    };
    Measurement {
        files: vec![MeasuredFile {
            elements,
            ..Default::default()
        }],
        tests,
        ..Default::default()
    }
}

pub(super) fn steps(ranking: &Ranking) -> Vec<(&str, u64)> {
    ranking
        .order
        .iter()
        .map(|repair| (repair.test.as_str(), repair.gain))
        .collect()
}

fn overlapping() -> Measurement {
    measurement(vec![
        test("robust", false, 10..20),
        test("t1", true, [1, 2, 3, 4]),
        test("t2", true, [2, 4, 5, 10, 11]),
        test("t3", true, [6, 7]),
        test("wide", true, 10..20),
    ])
}

#[test]
fn a_repair_changes_the_rank_of_the_tests_that_overlap_it() {
    let ranking = rank(&overlapping(), Criterion::Statement, &Costs::Equal);
    assert_eq!(
        steps(&ranking),
        [("t1", 4), ("t3", 2), ("t2", 1), ("wide", 0)]
    );
    assert_eq!(ranking.flakily_covered, 7);
    // With four equal steps, the area is (y1 + y2 + y3 + 7 / 2) / 7 / 4.
    let sums = [
        4.0 + 6.0 + 7.0,
        4.0 + 5.0 + 7.0,
        0.0 + 4.0 + 6.0,
        0.0 + 3.0 + 5.0,
    ];
    for (strategy, sum) in ranking.strategies.iter().zip(sums) {
        assert!(
            (strategy.aucec - (sum + 3.5) / 28.0).abs() < 1e-12,
            "{strategy:?}"
        );
    }
    let random = &ranking.strategies[4];
    assert!(
        (0.41..0.7).contains(&random.aucec) && random.curve.last() == Some(&[1.0, 1.0]),
        "{random:?}"
    );
}

#[test]
fn a_dear_test_waits_and_an_unknown_cost_is_the_median() {
    let costs = Costs::Given([("t1".into(), 10.0), ("t2".into(), 1.0), ("t3".into(), 2.0)].into());
    let ranking = rank(&overlapping(), Criterion::Statement, &costs);
    assert_eq!(
        steps(&ranking),
        [("t2", 3), ("t3", 2), ("t1", 2), ("wide", 0)]
    );
    assert_eq!(
        (ranking.order[3].cost, ranking.without_cost),
        (2.0, vec!["wide".into()])
    );
    assert_eq!(ranking.strategies[0].curve[1], [1.0 / 15.0, 3.0 / 7.0]);
}

#[test]
fn half_of_a_pair_comes_before_a_test_that_adds_nothing() {
    let tests = vec![
        test("a", true, [0]),
        test("false", true, [20]),
        test("true", true, [22]),
    ];
    let ranking = rank(&measurement(tests), Criterion::Mcdc, &Costs::Equal);
    assert_eq!(steps(&ranking), [("false", 0), ("true", 1), ("a", 0)]);
}

#[test]
fn there_is_no_curve_without_flakily_covered_elements() {
    let tests = vec![test("robust", false, [1]), test("flaky", true, [1])];
    let ranking = rank(&measurement(tests), Criterion::Statement, &Costs::Times);
    assert_eq!(
        (steps(&ranking), ranking.strategies.len()),
        (vec![("flaky", 0)], 0)
    );
}

#[test]
fn each_step_is_the_best_that_judging_everything_finds() {
    let mut random = fastrand::Rng::with_seed(1);
    for criterion in Criterion::ALL.repeat(25) {
        let mut slots = || {
            (0..random.usize(..10))
                .map(|_| random.u32(..45))
                .collect::<Vec<_>>()
        };
        let measurement = measurement(
            (0..12)
                .map(|n| test(&format!("t{n}"), n > 1, slots()))
                .collect(),
        );
        let cost = |id: &str| f64::from(id.as_bytes()[1] % 3 + 1);
        let costs = Costs::Given(
            measurement
                .tests
                .iter()
                .map(|test| (test.id.clone(), cost(&test.id)))
                .collect(),
        );
        let ranking = rank(&measurement, criterion, &costs);
        let covered = |done: &[Repair], next: &str| {
            let repaired = |id: &str| id == next || done.iter().any(|repair| repair.test == id);
            let hits = measurement.hits_of(|test| !test.is_flaky() || repaired(&test.id));
            measurement.files[0]
                .elements
                .judge(&criterion.into(), &hits)
                .iter()
                .filter(|judged| judged.is_covered)
                .count() as u64
        };
        assert_eq!(ranking.order.len(), 10);
        assert_eq!(
            ranking.flakily_covered,
            covered(&ranking.order, "") - covered(&[], "")
        );
        for (step, repair) in ranking.order.iter().enumerate() {
            let (done, left) = ranking.order.split_at(step);
            let gain = |id: &str| covered(done, id) - covered(done, "");
            assert_eq!(repair.gain, gain(&repair.test));
            assert!(
                left.iter()
                    .all(|other| gain(&other.test) as f64 / other.cost
                        <= repair.gain as f64 / repair.cost)
            );
        }
    }
}
