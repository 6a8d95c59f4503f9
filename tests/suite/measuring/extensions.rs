//! A program's own coverage criterion.

use firmcov::{ConditionVector, CoverageCriterion, Criterion, Run};

use crate::support::{MANIFEST, folder};

/// Multiple-condition coverage, under any name.
struct EveryVector(&'static str);

impl CoverageCriterion for EveryVector {
    fn name(&self) -> &str {
        self.0
    }

    fn elements(&self, possible: &[ConditionVector]) -> usize {
        possible.len()
    }

    fn is_covered(
        &self,
        element: usize,
        possible: &[ConditionVector],
        taken: &[ConditionVector],
    ) -> bool {
        taken.contains(&possible[element])
    }
}

/// Each guard is false without its last condition being evaluated.
struct CutShort;

impl CoverageCriterion for CutShort {
    fn name(&self) -> &str {
        "cut-short"
    }

    fn elements(&self, possible: &[ConditionVector]) -> usize {
        usize::from(possible[0].values().len() > 1)
    }

    fn is_covered(&self, _: usize, _: &[ConditionVector], taken: &[ConditionVector]) -> bool {
        taken
            .iter()
            .any(|vector| !vector.outcome() && vector.values() == [Some(false), None])
    }
}

const LIBRARY: &str = "pub fn f(a: bool, b: bool) -> u8 { if a && b { 1 } else { 0 } }
#[test] fn two_of_three_ways() { f(true, true); f(false, true); }";

#[test]
fn a_programs_criterion_gets_every_figure() {
    let project = folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", LIBRARY)]);
    let run = Run::new(project.path()).unwrap().rule("flatten-and");
    let run = run.criterion(EveryVector("vectors")).criterion(CutShort);
    let report = run.report().unwrap();

    assert_eq!(report.coverage_under("vectors"), Some(2.0 / 3.0));
    // Flattened, the two guards have four vectors, of which three are taken.
    assert_eq!(report.firm_coverage_under("vectors"), Some(2.0 / 3.0));
    assert_eq!(report.fragility_under("vectors", "worst"), Some(0.0));
    assert_eq!(report.coverage_under("cut-short"), Some(1.0));
    assert_eq!(report.coverage_under("unknown"), None);
    assert_eq!(report.firm_coverage(Criterion::Decision), Some(0.75));

    let json = serde_json::to_value(&report).unwrap();
    let flattened = &json["files"][0]["criteria"]["vectors"]["variants"]["flatten-and"];
    assert_eq!(flattened["covered"], 3);
    assert_eq!(flattened["total"], 4);
    assert!(report.to_string().contains("cut-short"));
}

#[test]
fn a_name_that_is_taken_is_refused_before_anything_is_built() {
    let project = folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", "fault")]);
    let run = Run::new(project.path()).unwrap();
    let refusal = run.criterion(EveryVector("mcdc")).report().unwrap_err();
    assert!(
        refusal
            .to_string()
            .contains("two criteria are named `mcdc`")
    );
}
