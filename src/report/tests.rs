//! The figures of one small measurement, worked out from the definitions.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::coverage::*;
use crate::fragility::{FragilityIndex, Policy};

pub(super) const SOURCE: &str = "if a &&\n   b\n{ then() } else { other() }\nlast()\n";
// The slots: four statements, and the three ways through `a && b`.
pub(super) const IF: u32 = 0;
const THEN: u32 = 1;
const OTHER: u32 = 2;
const LAST: u32 = 3;
pub(crate) const BOTH: u32 = 4;
pub(crate) const NOT_A: u32 = 5;
pub(super) const NOT_B: u32 = 6;

pub(super) fn place(code: &str) -> Place {
    let start = SOURCE.find(code).unwrap();
    let line = |offset: usize| SOURCE[..offset].matches('\n').count() as u32 + 1;
    let end = start + code.trim_end().len();
    Place {
        start: start as u32,
        end: end as u32,
        line: line(start),
        last_line: line(end),
    }
}

fn point(code: &str, slots: &[u32]) -> Point {
    Point {
        place: place(code),
        slots: Slots(slots.into()),
    }
}

fn vector(evaluated: u128, values: u128, outcome: bool, slots: &[u32]) -> Vector {
    Vector {
        evaluated,
        values,
        outcome,
        slots: Slots(slots.into()),
    }
}

fn simple_guard(code: &str, yes: &[u32], no: &[u32]) -> Guard {
    let vectors = vec![vector(1, 1, true, yes), vector(1, 0, false, no)];
    Guard {
        place: place(code),
        conditions: vec![place(code)],
        vectors,
    }
}

/// A case that has no place and no slots.
pub(crate) fn case_of(kind: CaseKind) -> Case {
    Case {
        id: CaseId::default(),
        place: Place::default(),
        kind,
        doubt: None,
        drawbacks: 0,
        sentence: None,
        tried: Slots::default(),
        plainly: Vec::new(),
        reached: Slots::default(),
        presence: Presence::Certain,
        ignored: None,
        within: None,
    }
}

/// A test that takes each of `ways` through the guard, one in each round.
pub(crate) fn test(id: &str, ways: &[u32]) -> MeasuredTest {
    let pass = |&way: &u32| Hits::from([IF, way, if way == BOTH { THEN } else { OTHER }, LAST]);
    MeasuredTest {
        id: id.into(),
        passes: ways.iter().map(pass).collect(),
        ..MeasuredTest::default()
    }
}

pub(crate) fn flaky(test: MeasuredTest) -> MeasuredTest {
    MeasuredTest {
        evidence: vec!["It failed once.".into()],
        ..test
    }
}

/// The source above, its variant under `flatten-and`, and a rule without sites.
pub(crate) fn sample(tests: Vec<MeasuredTest>) -> Measurement {
    let vectors = vec![
        vector(3, 3, true, &[BOTH]),
        vector(1, 0, false, &[NOT_A]),
        vector(3, 1, false, &[NOT_B]),
    ];
    let shared = [
        point("if a", &[IF]),
        point("then()", &[THEN]),
        point("last()", &[LAST]),
    ];
    let elements = Elements {
        statements: [&shared[..], &[point("other()", &[OTHER])]].concat(),
        guards: vec![Guard {
            place: place("a &&\n   b"),
            conditions: vec![place("a"), place("b")],
            vectors,
        }],
        arms: Vec::new(),
    };
    let added = [
        point("b", &[BOTH, NOT_B]),
        point("other()", &[NOT_A]),
        point("other()", &[NOT_B]),
    ];
    let flattened = Elements {
        statements: [shared, added].concat(),
        guards: vec![
            simple_guard("a", &[BOTH, NOT_B], &[NOT_A]),
            simple_guard("b", &[BOTH], &[NOT_B]),
        ],
        arms: Vec::new(),
    };
    let plainly = vec![Slots::one(BOTH), Slots([NOT_A, NOT_B].into())];
    let case = Case {
        place: place("b"),
        id: CaseId::default(),
        kind: CaseKind::Operand {
            expression: "a && b".into(),
            operand: "b".into(),
            value: false,
        },
        doubt: None,
        drawbacks: 0,
        reached: Slots::default(),
        presence: crate::coverage::Presence::Certain,
        ignored: None,
        within: None,
        sentence: Some(RuleSentence {
            template: "`b` is never false".into(),
            quotes: BTreeMap::new(),
        }),
        tried: Slots::one(NOT_B),
        plainly,
    };
    let site = Site {
        file: 0,
        place: place("if a &&\n   b\n{ then() } else { other() }"),
        fate: Fate::Rewritten,
        rewrite: String::new(),
        cases: vec![case],
    };
    let files = BTreeMap::from([(0, flattened)]);
    Measurement {
        files: vec![MeasuredFile {
            path: "a.rs".into(),
            text: SOURCE.into(),
            functions: Vec::new(),
            elements,
            cases: None,
        }],
        variants: vec![
            Variant {
                name: "flatten-and".into(),
                files,
                sites: vec![site],
                ..Variant::default()
            },
            Variant {
                name: "idle".into(),
                ..Variant::default()
            },
        ],
        tests,
        ..Measurement::default()
    }
}

pub(crate) fn two_ways() -> Measurement {
    sample(vec![test("yes", &[BOTH]), test("no", &[NOT_A])])
}

pub(crate) fn settings(policy: &str) -> ReportSettings {
    ReportSettings {
        policy: toml::from_str(policy).unwrap(),
        ..ReportSettings::default()
    }
}

pub(crate) fn json_of(measurement: &Measurement, settings: &ReportSettings) -> Value {
    serde_json::to_value(Report::new(measurement, settings).unwrap()).unwrap()
}

#[test]
fn the_indices_follow_the_losses_and_weights() {
    let report = json_of(
        &two_ways(),
        &settings("weights = { flatten-and = 1, idle = 3 }"),
    );
    let decision = &report["criteria"]["decision"];
    assert_eq!(
        decision["fragility"],
        json!({"averaged": 0.125, "weighted": 0.0625, "worst": 0.25})
    );
    assert_eq!(
        (&decision["coverage"], &decision["firm"]),
        (&json!(1.0), &json!(0.75))
    );
    assert_eq!(report["files"][0]["criteria"], report["criteria"]);
    assert_eq!(report["findings"][0]["line"], 2);
}

#[test]
fn a_gap_that_plain_coverage_shows_is_no_finding() {
    assert_eq!(
        json_of(&sample(vec![test("yes", &[BOTH])]), &settings(""))["findings"],
        json!([])
    );
}

#[test]
fn bad_settings_are_refused_by_name() {
    let refusal = |policy: &str| {
        Report::new(&two_ways(), &settings(policy))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal("weights = { flaten-and = 1 }").contains("the nearest is `flatten-and`"));
    assert!(refusal("weights = { idle = -1 }").contains("the weight of `idle`"));
    assert!(refusal("weights = { idle = nan }").contains("the weight of `idle`"));
    assert!(refusal("weights = { idle = 0 }").contains("sum to 0"));
    assert!(refusal("gates.index = 'wurst'").contains("the nearest is `worst`"));
    assert!(refusal("scopes.unit = ['[']").contains("[scopes]"));
    assert!(toml::from_str::<Policy>("gates.min.decision = 101").is_err());
    assert!(toml::from_str::<Policy>("gates.minimum.decision = 1").is_err());
}

#[test]
fn a_program_adds_an_index_and_gates_on_it() {
    struct Scaled(f64);
    impl FragilityIndex for Scaled {
        fn name(&self) -> &str {
            "scaled"
        }
        fn value(&self, losses: &[crate::Loss<'_>]) -> f64 {
            self.0
                * losses
                    .iter()
                    .find(|loss| loss.rule == "flatten-and")
                    .unwrap()
                    .value
        }
    }
    let with = |factor| {
        let gated = settings(
            "criteria = ['decision']\ngates = { index = 'scaled', max-fragility.decision = 30 }",
        );
        Report::new(
            &two_ways(),
            &ReportSettings {
                extensions: crate::fragility::Extensions {
                    indices: vec![Arc::new(Scaled(factor))],
                    criteria: Vec::new(),
                },
                ..gated
            },
        )
    };
    let report = with(2.0).unwrap();
    assert_eq!(
        (
            report.fragility(Criterion::Decision, "scaled"),
            report.gates_hold()
        ),
        (Some(0.5), false)
    );
    assert!(
        with(f64::NAN)
            .unwrap_err()
            .to_string()
            .contains("`scaled` gives NaN")
    );
}

#[test]
fn flaky_tests_count_in_coverage_but_not_in_firm_coverage() {
    let measurement = sample(vec![
        test("yes", &[BOTH]),
        test("no", &[NOT_A]),
        flaky(test("it::rare", &[NOT_B])),
    ]);
    let report = json_of(&measurement, &settings("scopes.integration = ['it::*']"));
    let mcdc = &report["criteria"]["mcdc"];
    assert_eq!(
        mcdc["reliability"],
        json!({"robust": 1, "flaky": 1, "uncovered": 0})
    );
    // The pair for `b` takes a test of each scope.
    assert_eq!(
        (
            &mcdc["scopes"]["unit"]["robust"],
            &mcdc["scopes"]["both"]["flaky"]
        ),
        (&json!(1), &json!(1))
    );
    assert_eq!(
        (&mcdc["coverage"], &mcdc["firm"]),
        (&json!(1.0), &json!(0.5))
    );
    assert_eq!(
        (&report["findings"], &report["flakily_tried"][0]["tests"]),
        (&json!([]), &json!(["it::rare"]))
    );
}

#[test]
fn unstable_elements_and_their_copies_count_as_uncovered() {
    let report = json_of(
        &sample(vec![test("swings", &[BOTH, NOT_A])]),
        &settings("criteria = ['statement']"),
    );
    let statement = &report["criteria"]["statement"];
    let variant = &statement["variants"]["flatten-and"];
    assert_eq!(
        [
            &statement["covered"],
            &statement["unstable"],
            &variant["covered"],
            &variant["unstable"]
        ],
        [4, 2, 5, 2]
    );
    assert_eq!(
        (&variant["loss"], &statement["firm"]),
        (&json!(0.0), &json!(0.5))
    );
    assert_eq!(
        (&report["unstable"][0]["code"], &report["findings"]),
        (&json!("then()"), &json!([]))
    );
}

#[test]
fn a_failing_gate_says_by_how_much_and_what_mends_it() {
    let gates = "[gates]\nmin.decision = 100\nmin-firm.decision = 80\nmin-net.decision = 75\nmax-fragility.statement = 10";
    let report = Report::new(&two_ways(), &settings(gates)).unwrap();
    assert_eq!(
        report
            .gates
            .iter()
            .map(|gate| gate.holds)
            .collect::<Vec<_>>(),
        [true, false, true, false]
    );
    let text = report.to_string();
    for expected in [
        "Gate fails by 5.0 points: firm coverage (decision) is 75.0%, and must be at least 80%.",
        "The weakest variant is flatten-and. It needs 1 more element covered.",
        "a.rs:2: make `b` false while `a` is true",
        "fragility is lowest with no tests",
    ] {
        assert!(text.contains(expected), "{expected:?} is not in\n{text}");
    }
}

#[test]
fn no_elements_pass_a_gate_but_an_unparsed_file_does_not() {
    let mut measurement = two_ways();
    measurement.files[0].elements.guards.clear();
    let holds = |it: &Measurement| {
        Report::new(it, &settings("gates.min.mcdc = 90"))
            .unwrap()
            .gates_hold()
    };
    assert!(holds(&measurement));
    assert_eq!(
        json_of(&measurement, &settings(""))["criteria"]["mcdc"]["fragility"]["worst"],
        Value::Null
    );
    measurement.unmeasured.push(Unmeasured {
        path: "b.rs".into(),
        line: 1,
        lines: 1,
        reason: "?".into(),
        unparsed: true,
    });
    assert!(!holds(&measurement));
}

#[test]
fn a_changed_condition_brings_in_its_whole_guard() {
    let on = |files: &[&str]| {
        let changed = Some(ChangedLines(
            files
                .iter()
                .map(|&path| (path.into(), vec![[1, 1].into()]))
                .collect(),
        ));
        Report::new(
            &two_ways(),
            &ReportSettings {
                changed,
                ..settings("gates.min-firm.decision = 80")
            },
        )
        .unwrap()
    };
    let report = on(&["a.rs"]);
    let figures = |criterion: Criterion| &report.analysis.criteria[&criterion.into()];
    assert_eq!(
        [Criterion::Statement, Criterion::Condition].map(|it| figures(it).count.total),
        [1, 4]
    );
    assert_eq!(
        (
            report.firm_coverage(Criterion::Decision),
            report.findings().len()
        ),
        (Some(0.75), 1)
    );
    assert!(on(&[]).gates_hold() && on(&[]).to_string().starts_with("Nothing to measure"));
}
