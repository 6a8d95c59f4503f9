//! The result of a run, and each form that it is written in.

pub(crate) mod audit;
mod cases;
mod cobertura;
mod entries;
pub(crate) mod flaky;
mod html;
mod lcov;
mod listing;
mod markdown;
mod prose;
mod sarif;
mod terminal;
#[cfg(test)]
pub(crate) mod tests;

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::coverage::{ChangedLines, Criterion, Line, Measurement, RunSummary, Unmeasured};
use crate::error::{Error, Result};
use crate::files::write_whole;
use crate::flaky::rank::{Costs, Ranking, rank};
use crate::fragility::{
    Analysis, Finding, Findings, FragilityIndex, Indices, Policy, Verdict, Witnesses, judge_gates,
};
use crate::language::Language;
use entries::{RuleEntry, TestEntry, UnstableElement};
pub(crate) use entries::{SetAside, Sites};
use listing::Listing;

/// Of `report.json`, of all that `--json` prints, and of the summaries in the store.
pub(crate) const FORMAT_VERSION: u32 = 1;

/// All that a report depends on, beside the measurement.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReportSettings {
    pub policy: Policy,
    pub own_indices: Vec<Arc<dyn FragilityIndex>>,
    /// Under `--diff`, the lines to judge.
    pub changed: Option<ChangedLines>,
    /// The index and number of shards, if these are the figures of one.
    pub shard: Option<(u32, u32)>,
    /// The runs before this one, the oldest first.
    pub trend: Vec<RunSummary>,
    /// Pairs of a number of executions and the number of distinct failures that were seen by then.
    pub discovery: Vec<[u64; 2]>,
}

/// How much of a project's coverage is firm, and which cases no test tries.
///
/// It displays as the terminal report, and serialises as `report.json`. Figures are fractions from 0 to 1.
/// A criterion that wasn't chosen, or that has no elements, has none.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    format_version: u32,
    language: Option<Language>,
    digest: String,
    /// Whether only changed lines are judged.
    diff: bool,
    #[serde(flatten)]
    analysis: Analysis,
    rules: Vec<RuleEntry>,
    /// By id.
    tests: Vec<TestEntry>,
    #[serde(flatten)]
    findings: Findings,
    gates: Vec<Verdict>,
    /// `None` without flaky tests.
    repair: Option<Ranking>,
    unstable: Vec<UnstableElement>,
    set_aside: Vec<SetAside>,
    unmeasured: Vec<Unmeasured>,
    stale_ignores: Vec<Line>,
    warnings: Vec<String>,
    /// One for each of the analysis's files.
    #[serde(skip)]
    listings: Vec<Listing>,
    #[serde(skip)]
    shard: Option<(u32, u32)>,
    #[serde(skip)]
    trend: Vec<RunSummary>,
    #[serde(skip)]
    discovery: Vec<[u64; 2]>,
}

impl Report {
    pub(crate) fn new(measurement: &Measurement, settings: &ReportSettings) -> Result<Self> {
        let (policy, changed) = (&settings.policy, settings.changed.as_ref());
        let rules: Vec<&str> = measurement
            .variants
            .iter()
            .map(|variant| variant.name.as_str())
            .collect();
        let indices = Indices::new(policy, &rules, &settings.own_indices)?;
        let criteria = policy.chosen_criteria();
        let scopes = policy.scopes.of(&measurement.tests)?;
        let witnesses = Witnesses::new(measurement, &scopes);
        let analysis = Analysis::new(measurement, &witnesses, &criteria, &indices, changed)?;
        let findings = Findings::new(measurement, &witnesses, &analysis, changed);
        let unmeasured = entries::unmeasured(measurement, changed);
        let all_parsed = unmeasured.iter().all(|code| !code.unparsed);

        let mut tests: Vec<_> = measurement.tests.iter().zip(scopes).collect();
        tests.sort_by_key(|(test, _)| &test.id);
        let mut listings = listing::list(measurement, &witnesses, &criteria, changed);
        listing::name_covering_tests(&mut listings, tests.iter().map(|&(test, _)| test));
        let any_flaky = tests.iter().any(|(test, _)| test.is_flaky());
        let is_judged = |at: &&Line| {
            changed.is_none_or(|changed| changed.touches(&at.path, at.line, at.line + 1))
        };
        Ok(Self {
            format_version: FORMAT_VERSION,
            language: measurement.language,
            digest: measurement.digest.clone(),
            diff: changed.is_some(),
            gates: judge_gates(&policy.gates, &analysis, &findings.untried, all_parsed),
            analysis,
            rules: measurement.variants.iter().map(RuleEntry::of).collect(),
            tests: tests
                .into_iter()
                .map(|(test, scope)| TestEntry::of(test, scope))
                .collect(),
            findings,
            repair: any_flaky.then(|| rank(measurement, Criterion::Statement, &Costs::Equal)),
            unstable: listings
                .iter_mut()
                .flat_map(|listing| std::mem::take(&mut listing.unstable))
                .collect(),
            set_aside: SetAside::all(measurement),
            unmeasured,
            stale_ignores: measurement
                .stale_ignores
                .iter()
                .filter(is_judged)
                .cloned()
                .collect(),
            warnings: measurement
                .warnings
                .iter()
                .cloned()
                .chain(policy.gates.warnings())
                .collect(),
            listings,
            shard: settings.shard,
            trend: settings.trend.clone(),
            discovery: settings.discovery.clone(),
        })
    }

    /// The coverage of the project as it is written.
    pub fn coverage(&self, criterion: Criterion) -> Option<f64> {
        self.analysis.criteria.get(&criterion)?.coverage
    }

    /// The value of the fragility index of that name: `averaged`, `weighted`, `worst` or a [`FragilityIndex`]'s.
    pub fn fragility(&self, criterion: Criterion, index: &str) -> Option<f64> {
        *self
            .analysis
            .criteria
            .get(&criterion)?
            .fragility
            .get(index)?
    }

    /// The lowest coverage among the project and its variants, counting only tests that aren't flaky.
    pub fn firm_coverage(&self, criterion: Criterion) -> Option<f64> {
        self.analysis.criteria.get(&criterion)?.firm
    }

    /// The cases that no test tries, the most useful first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings.untried
    }

    /// Whether every gate holds. True when there is none.
    pub fn gates_hold(&self) -> bool {
        self.gates.iter().all(|verdict| verdict.holds)
    }

    /// Writes `report.json`, `report.html`, `report.md`, `report.sarif`, `lcov.info` and `cobertura.xml` into
    /// `folder`, which is made if need be.
    pub fn write_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        let json = serde_json::to_string_pretty(self)
            .map_err(|cause| Error::internal(cause.to_string()))?;
        write_whole(&folder.join("report.json"), json + "\n")?;
        write_whole(&folder.join("report.html"), html::page(self))?;
        write_whole(&folder.join("report.md"), markdown::comment(self))?;
        write_whole(
            &folder.join("report.sarif"),
            format!("{:#}\n", sarif::log(self)),
        )?;
        write_whole(&folder.join("lcov.info"), lcov::tracefile(&self.listings))?;
        write_whole(
            &folder.join("cobertura.xml"),
            cobertura::document(&self.listings),
        )
    }

    /// The few figures that the store keeps of each run, for the trend.
    pub(crate) fn summary(&self) -> Value {
        let criteria = self.analysis.criteria.iter().map(|(criterion, figures)| {
            let kept = json!({"coverage": figures.coverage, "fragility": figures.fragility, "firm": figures.firm});
            (criterion.to_string(), kept)
        });
        json!({
            "format_version": FORMAT_VERSION,
            "criteria": criteria.collect::<Map<_, _>>(),
            "findings": self.findings.untried.len(),
            "flaky_tests": self.tests.iter().filter(|test| test.flaky).count(),
        })
    }
}
