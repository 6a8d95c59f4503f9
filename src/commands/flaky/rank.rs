//! Ranks the flaky tests of the latest run by what their repair would gain.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;

use super::stored::StoredProject;
use crate::coverage::{Criterion, Measurement, Scope};
use crate::engine::Progress;
use crate::error::{Error, Result};
use crate::files::read_text;
use crate::flaky::rank::{self, Costs, JudgedGates, Ranking};
use crate::fragility::{Verdict, Witnesses};
use crate::report::flaky::rank as words;
use crate::report::{Report, ReportSettings};
use crate::store::{RunContext, StoredRun};

/// Costs stay within these, so that their sums and ratios are finite.
const VALID_COSTS: RangeInclusive<f64> = 1e-9..=1e15;

#[derive(Clone, Copy)]
pub(crate) enum CostSource<'a> {
    Equal,
    Times,
    /// Each line has a test id and then its cost.
    File(&'a Path),
}

/// Without a `criterion`, the order follows the gates that the last run fails.
pub(crate) fn rank(
    project: &StoredProject,
    criterion: Option<Criterion>,
    costs: CostSource,
    progress: &dyn Progress,
) -> Result<Ranking> {
    let costs_in = |measurement: &Measurement| -> Result<Costs> {
        Ok(match costs {
            CostSource::Equal => Costs::Equal,
            CostSource::Times => Costs::Times,
            CostSource::File(file) => Costs::Given(read_costs(file, measurement, progress)?),
        })
    };
    let failed = match criterion {
        Some(_) => None,
        None => FailedRun::last_of(project, progress)?,
    };
    let ranking = if let Some(failed) = failed {
        failed.rank(&costs_in(&failed.run.measurement)?)
    } else {
        let measurement = project.latest_measurement()?;
        let criterion = criterion.unwrap_or(Criterion::Statement);
        rank::rank(&measurement, criterion, &costs_in(&measurement)?)
    };

    if let Some(note) = words::unknown_costs(&ranking) {
        progress.note(&note);
    }
    Ok(ranking)
}

/// A run that fails a gate which leaves out flaky tests, by the evidence as it stands now.
struct FailedRun {
    run: StoredRun,
    verdicts: Vec<Verdict>,
}

impl FailedRun {
    fn last_of(project: &StoredProject, progress: &dyn Progress) -> Result<Option<Self>> {
        let store = project.store()?;
        let Some(run) = store.last_run_if(has_gate_without_flaky_tests)? else {
            return Ok(None);
        };
        let settings = ReportSettings {
            policy: run.context.policy.clone().unwrap_or_default(),
            changed: run.context.changed.clone(),
            ..ReportSettings::default()
        };
        let mut verdicts = match Report::new(&run.measurement, &settings) {
            Ok(report) => report.verdicts().to_vec(),
            Err(cause) => {
                progress.note(&words::gates_not_followed(&cause.to_string()));
                return Ok(None);
            }
        };
        verdicts.retain(|it| it.mend.is_some() && it.gate.leaves_out_flaky_tests());
        Ok((!verdicts.is_empty()).then_some(Self { run, verdicts }))
    }

    fn rank(&self, costs: &Costs) -> Ranking {
        let measurement = &self.run.measurement;
        let scopes: Vec<Scope> = measurement.tests.iter().map(|test| test.scope).collect();
        let gates = JudgedGates {
            verdicts: &self.verdicts,
            witnesses: &Witnesses::new(measurement, &scopes),
            changed: self.run.context.changed.as_ref(),
        };
        rank::rank_for_gates(measurement, gates, costs)
    }
}

/// A shard judges no gate.
fn has_gate_without_flaky_tests(context: &RunContext) -> bool {
    let Some(policy) = context.policy.as_ref().filter(|_| context.shard.is_none()) else {
        return false;
    };
    let gates = &policy.gates;
    let gates_new_findings = gates.no_new_findings.is_some() || policy.known_cases.is_some();
    gates_new_findings || gates.min_cases.is_some() || !gates.min_firm.is_empty()
}

fn read_costs(
    file: &Path,
    measurement: &Measurement,
    progress: &dyn Progress,
) -> Result<BTreeMap<String, f64>> {
    let text = read_text(file)?;
    let known: HashSet<&str> = measurement
        .tests
        .iter()
        .map(|test| test.id.as_str())
        .collect();

    let mut costs = BTreeMap::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let place = format!("{}:{number}", file.display());
        let Some(CostLine { id, cost }) = CostLine::parse(line) else {
            return Err(Error::input(format!(
                "{place}: expected a test id and a cost from 1e-9 to 1e15, as in `a::b 2.5`"
            )));
        };

        if !known.contains(id) {
            progress.note(&words::cost_of_unknown_test(&place, id));
        }
        if costs.insert(id.to_owned(), cost).is_some() {
            return Err(Error::input(format!(
                "{place}: {id:?} has a cost already; keep one of the two"
            )));
        }
    }
    Ok(costs)
}

struct CostLine<'a> {
    id: &'a str,
    cost: f64,
}

impl<'a> CostLine<'a> {
    /// An id may hold spaces and commas, so the line is read from its end.
    fn parse(line: &'a str) -> Option<Self> {
        let (id, cost) = line.rsplit_once(is_separator)?;
        let cost = cost
            .parse()
            .ok()
            .filter(|cost| VALID_COSTS.contains(cost))?;
        Some(Self {
            id: id.trim_end_matches(is_separator),
            cost,
        })
    }
}

fn is_separator(letter: char) -> bool {
    letter == ',' || letter.is_whitespace()
}
