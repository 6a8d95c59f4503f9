//! Judges each gate, and works out how far one that fails is from its limit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::figures::{CaseCount, Count};
use super::verdict::{Gap, Gate, Mend, Step, Verdict};
use super::{Analysis, Figures, Finding, Gates, Percent};
use crate::coverage::{CaseId, Criterion};
use crate::error::{Error, Result};

/// Figures are quotients of counts, so one that equals its limit may miss it by a rounding error.
const ROUNDING: f64 = 1e-9;

/// Unless `is_measured`, no gate holds.
pub(crate) fn judge_gates(
    gates: &Gates,
    analysis: &Analysis,
    findings: &[Finding],
    is_measured: bool,
) -> Result<Vec<Verdict>> {
    let tables = [
        (Gate::Min, &gates.min),
        (Gate::MinFirm, &gates.min_firm),
        (Gate::MinNet, &gates.min_net),
        (Gate::MaxFragility, &gates.max_fragility),
    ];
    let mut verdicts = Vec::new();
    for (gate, limits) in tables {
        for (&criterion, limit) in limits {
            let limit = limit.fraction();
            let value = gated_value(gate, criterion, analysis);
            let shortfall = value.and_then(|value| shortfall(gate, value, limit));
            verdicts.push(Verdict {
                gate,
                criterion: Some(criterion),
                limit,
                value,
                holds: is_measured && shortfall.is_none(),
                shortfall: shortfall.unwrap_or(0.0),
                mend: shortfall.map(|_| mend(gate, criterion, limit, analysis, findings)),
            });
        }
    }
    if let Some(limit) = gates.min_cases {
        verdicts.push(judge_min_cases(limit, analysis, is_measured)?);
    }
    Ok(verdicts)
}

fn judge_min_cases(limit: Percent, analysis: &Analysis, is_measured: bool) -> Result<Verdict> {
    let cases = recorded_cases(analysis, "--min-cases")?;
    let gate = Gate::MinCases;
    let limit = limit.fraction();
    let shortfall = cases.coverage.and_then(|it| shortfall(gate, it, limit));
    Ok(Verdict {
        gate,
        criterion: None,
        limit,
        value: cases.coverage,
        holds: is_measured && shortfall.is_none(),
        shortfall: shortfall.unwrap_or(0.0),
        mend: shortfall.map(|_| Mend {
            elements: Some(needed(limit, cases.total).saturating_sub(cases.tried)),
            infirm: cases.flaky + cases.unstable,
            ..Mend::default()
        }),
    })
}

/// `new` has a step for each finding or untried case that the earlier report doesn't have.
pub(crate) fn judge_new_findings(
    new: Vec<Step>,
    analysis: &Analysis,
    findings: &[Finding],
    is_measured: bool,
) -> Result<Verdict> {
    recorded_cases(analysis, "--no-new-findings")?;
    let ids: HashSet<&CaseId> = new.iter().filter_map(|step| step.id.as_ref()).collect();
    let new_findings = (0..findings.len())
        .filter(|&at| ids.contains(&findings[at].id))
        .collect();
    let count = new.len();
    Ok(Verdict {
        gate: Gate::NoNewFindings,
        criterion: None,
        limit: 0.0,
        value: Some(count as f64),
        holds: is_measured && count == 0,
        shortfall: count as f64,
        mend: (count > 0).then(|| Mend {
            findings: new_findings,
            steps: new,
            ..Mend::default()
        }),
    })
}

fn recorded_cases<'a>(analysis: &'a Analysis, flag: &str) -> Result<&'a CaseCount> {
    analysis.cases.as_ref().ok_or_else(|| {
        Error::input(format!(
            "{flag} needs cases, and this measurement has none: it was imported, or an earlier \
             release took it; measure again with `firmcov run`"
        ))
    })
}

/// How many of `total` it takes to reach the share `limit`.
pub(crate) fn needed(limit: f64, total: usize) -> usize {
    (limit * total as f64 - ROUNDING).ceil() as usize
}

fn gated_value(gate: Gate, criterion: Criterion, analysis: &Analysis) -> Option<f64> {
    let figures = &analysis.criteria[&criterion.into()];
    match gate {
        Gate::Min => figures.coverage,
        Gate::MinFirm => figures.firm,
        Gate::MinNet => Some(figures.coverage? - analysis.fragility(figures)?),
        Gate::MaxFragility => analysis.fragility(figures),
        Gate::MinCases | Gate::NoNewFindings => None,
    }
}

/// How far `value` is on the wrong side of `limit`, if it is.
fn shortfall(gate: Gate, value: f64, limit: f64) -> Option<f64> {
    let past = if gate.is_maximum() {
        value - limit
    } else {
        limit - value
    };
    (past > ROUNDING).then_some(past)
}

fn mend(
    gate: Gate,
    criterion: Criterion,
    limit: f64,
    analysis: &Analysis,
    findings: &[Finding],
) -> Mend {
    let figures = &analysis.criteria[&criterion.into()];
    let rule = weakest_rule(gate, figures);
    let count = count_on(figures, rule);
    let needed = needed(limit, count.total);

    let mut uncovered = Vec::new();
    for file in &analysis.files {
        let figures = &file.criteria[&criterion.into()];
        // What is uncovered in the original as well is no part of a loss.
        let known: &[u32] = if gate == Gate::MaxFragility {
            &figures.count.uncovered_lines
        } else {
            &[]
        };
        uncovered.extend(gap(
            &file.path,
            &count_on(figures, rule).uncovered_lines,
            known,
        ));
    }
    uncovered.sort_by_key(|gap| Reverse(gap.elements));

    Mend {
        rule: rule.map(str::to_owned),
        elements: match gate {
            Gate::Min => Some(needed.saturating_sub(count.covered)),
            Gate::MinFirm => Some(needed.saturating_sub(count.firmly_covered)),
            _ => None,
        },
        infirm: if gate == Gate::MinFirm {
            count.covered - count.firmly_covered
        } else {
            0
        },
        findings: (0..findings.len())
            .filter(|&at| rule.is_some_and(|rule| findings[at].is_of(rule)))
            .collect(),
        uncovered,
        failing_rules: failing_rules(gate, limit, figures, rule),
        steps: Vec::new(),
    }
}

fn failing_rules(gate: Gate, limit: f64, figures: &Figures, weakest: Option<&str>) -> Vec<String> {
    let mut rules = Vec::new();
    for (rule, variant) in &figures.variants {
        let value = match gate {
            Gate::MinFirm => variant.count.firm_share(),
            Gate::MinNet => figures
                .coverage
                .zip(variant.loss)
                .map(|(all, lost)| all - lost),
            Gate::MaxFragility => variant.loss,
            _ => None,
        };
        let fails = value.is_some_and(|value| shortfall(gate, value, limit).is_some());
        if fails || weakest == Some(rule) {
            rules.push(rule.clone());
        }
    }
    rules
}

fn count_on<'a>(figures: &'a Figures, rule: Option<&str>) -> &'a Count {
    rule.map_or(&figures.count, |rule| &figures.variants[rule].count)
}

fn weakest_rule(gate: Gate, figures: &Figures) -> Option<&str> {
    let mut weakest = None;
    let mut largest_loss = 0.0;
    for (rule, variant) in &figures.variants {
        let loss = match gate {
            Gate::MinFirm => firm_loss(&figures.count, &variant.count),
            Gate::MinNet | Gate::MaxFragility => variant.loss,
            _ => None,
        };
        if let Some(loss) = loss
            && loss > 0.0
            && loss >= largest_loss
        {
            weakest = Some(rule.as_str());
            largest_loss = loss;
        }
    }
    weakest
}

fn firm_loss(original: &Count, variant: &Count) -> Option<f64> {
    Some(original.firm_share()? - variant.firm_share()?)
}

/// The elements on `lines`, less as many on each line as are `known`.
fn gap(path: &str, lines: &[u32], known: &[u32]) -> Option<Gap> {
    let mut by_line: BTreeMap<u32, usize> = BTreeMap::new();
    for &line in lines {
        *by_line.entry(line).or_default() += 1;
    }
    for &line in known {
        by_line
            .entry(line)
            .and_modify(|count| *count = count.saturating_sub(1));
    }
    by_line.retain(|_, count| *count > 0);
    let elements = by_line.values().sum();
    (elements > 0).then(|| Gap {
        path: path.to_owned(),
        elements,
        lines: by_line.into_keys().collect(),
    })
}
