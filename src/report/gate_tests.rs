//! Case coverage, its gates, and the steps that mend a gate, on the measurement of `tests.rs`.

use serde_json::{Value, json};

use super::tests::*;
use super::{Report, ReportSettings, markdown, sarif};
use crate::coverage::*;

/// The four cases of `a && b`, and the entry of a function that spans the whole source.
fn with_cases(mut measurement: Measurement) -> Measurement {
    let operand = |code: &str, value: bool, slots: &[u32]| Case {
        id: CaseId::of(&[code, &value.to_string()]),
        place: place(code),
        tried: Slots(slots.into()),
        plainly: vec![Slots::one(BOTH), Slots([NOT_A, NOT_B].into())],
        reached: Slots::one(IF),
        ..case_of(CaseKind::Operand {
            expression: "a && b".into(),
            operand: code.into(),
            value,
        })
    };
    let entry = Case {
        id: CaseId::of(&["entry"]),
        place: place(SOURCE),
        tried: Slots::one(IF),
        plainly: vec![Slots::one(IF)],
        ..case_of(CaseKind::Entry { function: None })
    };
    measurement.files[0].cases = Some(vec![
        entry,
        operand("a", true, &[BOTH, NOT_B]),
        operand("a", false, &[NOT_A]),
        operand("b", true, &[BOTH]),
        operand("b", false, &[NOT_B]),
    ]);
    measurement
}

fn with_tests(tests: Vec<MeasuredTest>) -> Measurement {
    with_cases(sample(tests))
}

fn b_false(measurement: &mut Measurement) -> &mut Case {
    &mut measurement.files[0].cases.as_mut().unwrap()[4]
}

fn on_line(line: u32, policy: &str) -> ReportSettings {
    let lines = vec![[line, line].into()];
    ReportSettings {
        changed: Some(ChangedLines([("a.rs".into(), lines)].into())),
        ..settings(policy)
    }
}

/// The steps of the first gate.
fn steps(measurement: &Measurement, settings: &ReportSettings) -> Vec<String> {
    let report = Report::new(measurement, settings).unwrap();
    let steps = report.gates[0].steps().iter();
    steps
        .map(|it| format!("{}: {}", it.line, it.action))
        .collect()
}

const B_FALSE: &str = "2: make `b` false while `a` is true";

#[test]
fn cases_are_counted_by_kind_and_gated() {
    let measurement = with_cases(two_ways());
    let report = json_of(&measurement, &settings("gates.min-cases = 80"));
    let cases = json!({
        "tried": 4, "total": 5, "coverage": 0.8,
        "flaky": 0, "unstable": 0, "doubtful": 0, "ignored": 0,
        "kinds": {"entry": {"tried": 1, "total": 1}, "operand": {"tried": 3, "total": 4}},
    });
    assert_eq!(report["cases"], cases);
    assert_eq!(report["files"][0]["cases"], cases);
    assert_eq!(report["gates"][0]["holds"], true);

    let stricter = settings("gates.min-cases = 80.01");
    assert_eq!(steps(&measurement, &stricter), [B_FALSE]);
    let report = Report::new(&measurement, &stricter).unwrap();
    assert_eq!(report.case_coverage(), Some(0.8));
    for form in [report.to_string(), markdown::comment(&report)] {
        assert!(form.contains("80.0%, 4 of 5 cases"), "{form}");
        assert!(form.contains("It needs 1 more case tried."), "{form}");
        assert!(form.contains(B_FALSE), "{form}");
    }
}

#[test]
fn a_flaky_test_or_a_lucky_rerun_tries_no_case() {
    let gate = settings("gates.min-cases = 100");
    let rare_tests = [
        (
            flaky(test("rare", &[NOT_B])),
            "flaky",
            "a test that isn't flaky",
        ),
        (
            test("rare", &[BOTH, NOT_B]),
            "unstable",
            "every run of the tests",
        ),
    ];
    for (rare, count, proviso) in rare_tests {
        let measurement = with_tests(vec![test("yes", &[BOTH]), test("no", &[NOT_A]), rare]);
        let cases = &json_of(&measurement, &gate)["cases"];
        assert_eq!([&cases["tried"], &cases["total"], &cases[count]], [4, 5, 1]);
        assert_eq!(
            steps(&measurement, &gate),
            [format!("{B_FALSE}, in {proviso}")]
        );
    }
}

#[test]
fn doubtful_ignored_and_absent_cases_leave_the_total() {
    let counts = |change: fn(&mut Case)| {
        let mut measurement = with_cases(two_ways());
        change(b_false(&mut measurement));
        let cases = json_of(&measurement, &settings(""))["cases"].take();
        ["tried", "total", "doubtful", "ignored"].map(|count| cases[count].clone())
    };
    assert_eq!(
        counts(|it| it.doubt = Some(Doubt::LimitOfType)),
        [4, 4, 1, 0]
    );
    assert_eq!(counts(|it| it.ignored = Some("why".into())), [4, 4, 0, 1]);
    assert_eq!(
        counts(|it| it.presence = Presence::Unless(Slots::one(IF))),
        [4, 4, 0, 0]
    );

    let mut measurement = with_cases(two_ways());
    b_false(&mut measurement).doubt = Some(Doubt::LimitOfType);
    let report = Report::new(&measurement, &settings("")).unwrap();
    assert!(report.to_string().contains("Not counted: 1 doubtful"));
    let list = report.list_of_doubts();
    assert!(list.contains("a.rs:2: no test has `b` false"), "{list}");
    assert!(
        list.contains(&super::doubts::reason(&Doubt::LimitOfType)),
        "{list}"
    );
}

#[test]
fn a_gate_on_cases_never_passes_for_want_of_measuring() {
    let gate = settings("gates.min-cases = 0");
    let refusal = Report::new(&two_ways(), &gate).unwrap_err().to_string();
    assert!(refusal.contains("--min-cases needs cases"), "{refusal}");
    assert_eq!(json_of(&two_ways(), &settings(""))["cases"], Value::Null);

    let mut measurement = with_cases(two_ways());
    measurement.unmeasured.push(Unmeasured {
        path: "a.rs".into(),
        line: 4,
        lines: 1,
        reason: "no room".into(),
        unparsed: false,
    });
    let holds = |line| {
        let gate = on_line(line, "gates.min-cases = 0");
        Report::new(&measurement, &gate).unwrap().gates_hold()
    };
    assert!(holds(2) && !holds(4));

    let report = Report::new(&measurement, &on_line(4, "gates.min-cases = 0")).unwrap();
    let mark = &sarif::log(&report)["runs"][0]["results"][0];
    assert_eq!(mark["ruleId"], "unmeasured-code");
}

#[test]
fn a_changed_operand_brings_in_its_guard_and_a_changed_body_nothing() {
    let measurement = with_cases(two_ways());
    let total = |line| json_of(&measurement, &on_line(line, ""))["cases"]["total"].take();
    assert_eq!([total(1), total(2), total(3)], [5, 4, 0]);
}

#[test]
fn each_criterion_says_what_a_test_must_do() {
    let only_no = sample(vec![test("no", &[NOT_A])]);
    let expected: [(&str, &[&str]); 4] = [
        ("statement", &["3: run `then()`"]),
        ("decision", &["1: make `a && b` true"]),
        (
            "condition",
            &[
                "1: make `a` true in `a && b`",
                "2: make `b` true in `a && b`",
                "2: make `b` false in `a && b`",
            ],
        ),
        (
            "mcdc",
            &[
                "1: make `a` alone turn `a && b` true and false",
                "2: make `b` alone turn `a && b` true and false",
            ],
        ),
    ];
    for (criterion, actions) in expected {
        let gate = settings(&format!("gates.min.{criterion} = 100"));
        assert_eq!(steps(&only_no, &gate), actions);
    }
    assert_eq!(
        steps(&sample(Vec::new()), &settings("gates.min.statement = 1")),
        ["1: run `if a` and the next 3 statements"]
    );
}

#[test]
fn a_loss_is_told_by_the_case_that_causes_it() {
    for gate in ["min-firm.decision = 100", "max-fragility.decision = 0"] {
        let gate = settings(&format!("gates.{gate}"));
        assert_eq!(steps(&two_ways(), &gate), [B_FALSE]);
    }
    let mut without_cases = two_ways();
    without_cases.variants[0].sites[0].cases.clear();
    assert_eq!(
        steps(&without_cases, &settings("gates.min-firm.statement = 100")),
        ["3: run `other()` on each way to it that flatten-and tells apart"]
    );
}

#[test]
fn sarif_marks_each_step_of_a_change_once() {
    let measurement = with_tests(vec![test("no", &[NOT_A])]);
    let results = |settings: &ReportSettings| {
        let report = Report::new(&measurement, settings).unwrap();
        sarif::log(&report)["runs"][0]["results"].take()
    };
    let gates = "gates = { min-cases = 100, min.decision = 100, min-firm.decision = 100 }";
    assert_eq!(results(&settings(gates)), json!([]));

    let results = results(&on_line(2, gates));
    let mut marks = Vec::new();
    for result in results.as_array().unwrap() {
        assert_eq!(result["ruleId"], "mends-gate");
        let region = &result["locations"][0]["physicalLocation"]["region"];
        let text = result["message"]["text"].as_str().unwrap();
        marks.push(format!(
            "{}:{} {text}",
            region["startLine"], region["startColumn"]
        ));
    }
    for mark in [
        "1:4 To mend the gate, make `a && b` true",
        "2:4 To mend the gate, make `b` true while `a` is true",
        "2:4 To mend the gate, make `b` false while `a` is true",
    ] {
        let mark = format!("{mark}; start from no");
        assert_eq!(
            marks.iter().filter(|it| **it == mark).count(),
            1,
            "{marks:#?}"
        );
    }
}

#[test]
fn old_debt_passes_though_it_turns_into_a_finding() {
    let folder = tempfile::tempdir().unwrap();
    let untested = Report::new(&with_tests(Vec::new()), &settings("")).unwrap();
    untested.write_to(folder.path()).unwrap();
    assert!(untested.findings().is_empty());

    let mut gate = settings("");
    gate.policy.gates.no_new_findings = Some(folder.path().into());
    let report = Report::new(&with_cases(two_ways()), &gate).unwrap();
    assert_eq!(report.findings().len(), 1);
    assert!(report.gates_hold() && report.new_findings().is_empty());

    // It has replaced the earlier report, so what was mended is no longer let off.
    report.write_to(folder.path()).unwrap();
    let lost_a_test = with_tests(vec![test("yes", &[BOTH])]);
    assert_eq!(steps(&lost_a_test, &gate), ["1: make `a` false"]);
}

#[test]
fn a_case_that_only_a_new_test_brings_to_light_is_old_debt() {
    let with_latent_case = |tests| {
        let mut measurement = with_tests(tests);
        b_false(&mut measurement).presence = Presence::If(Slots::one(BOTH));
        measurement
    };
    let folder = tempfile::tempdir().unwrap();
    let before = with_latent_case(vec![test("no", &[NOT_A])]);
    let earlier = Report::new(&before, &settings("")).unwrap();
    earlier.write_to(folder.path()).unwrap();

    let mut gate = settings("");
    gate.policy.gates.no_new_findings = Some(folder.path().into());
    let after = with_latent_case(vec![test("no", &[NOT_A]), test("yes", &[BOTH])]);
    let report = Report::new(&after, &gate).unwrap();
    assert_eq!(report.findings().len(), 1);
    assert!(report.gates_hold());
}
