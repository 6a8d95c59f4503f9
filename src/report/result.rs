//! The result of a run: its figures, its findings and its verdicts.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::case_entries::{self, CaseEntry};
use super::cases;
use super::covering_tests::name_covering_tests;
use super::earlier::{FORMAT_VERSION, with_known_cases};
use super::entries::{RuleEntry, SetAside, TestEntry, UnstableElement};
use super::listing::{self, Listing};
use super::omissions::{self, IgnoredEntry, LineCount, UnmeasuredEntry};
use super::reuse::ReuseEntry;
use super::run_label::RunLabel;
use super::verdicts::Evidence;
use crate::coverage::{
    CaseId, ChangedLines, Criterion, Line, MeasuredTest, Measurement, RunSummary, Unbuilt,
};
use crate::error::Result;
use crate::flaky::rank::{Costs, JudgedGates, Ranking, rank_for_gates};
use crate::fragility::{
    Analysis, CaseState, Extensions, Figures, Finding, Findings, Gate, KnownCases, NearestTests,
    Policy, Verdict, Witnesses,
};
use crate::git::RepositoryPaths;
use crate::language::Language;
use crate::settings::ShardNumber;
use crate::workers::both;

/// All that a report depends on, beside the measurement.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReportSettings {
    pub policy: Policy,
    pub extensions: Extensions,
    /// Under `--diff`, the lines to judge.
    pub changed: Option<ChangedLines>,
    /// Which shard, if these are the figures of one.
    pub shard: Option<ShardNumber>,
    /// Whether the sources have changed since they were measured. No gate then holds.
    pub is_outdated: bool,
    pub repository: RepositoryPaths,
    pub label: RunLabel,
    /// The runs before this one, the oldest first.
    pub trend: Vec<RunSummary>,
    /// Pairs of a number of executions and the number of distinct failures that were seen by then.
    pub discovery: Vec<[u64; 2]>,
}

/// How much of a project's coverage is firm, and which cases no test tries.
///
/// It displays as the terminal report, and serialises as `report.json`. Figures are fractions from
/// 0 to 1. A criterion that wasn't chosen, or that has no elements, has none.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub(super) format_version: u32,
    pub(super) language: Option<Language>,
    pub(super) digest: String,
    /// Whether only changed lines are judged.
    pub(super) diff: bool,
    #[serde(flatten)]
    pub(super) analysis: Analysis,
    pub(super) rules: Vec<RuleEntry>,
    /// By id.
    pub(super) tests: Vec<TestEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reuse: Option<ReuseEntry>,
    #[serde(flatten)]
    pub(super) findings: Findings,
    /// All that lower case coverage, findings or not. `None` where no cases were recorded.
    pub(super) untried_cases: Option<Vec<CaseEntry>>,
    pub(super) ignored_cases: Vec<CaseEntry>,
    pub(super) latent_ids: BTreeSet<CaseId>,
    pub(super) gates: Vec<Verdict>,
    /// `None` without flaky tests.
    pub(super) repair: Option<Ranking>,
    pub(super) unstable: Vec<UnstableElement>,
    pub(super) set_aside: Vec<SetAside>,
    pub(super) unmeasured: Vec<UnmeasuredEntry>,
    /// Under `--diff`, only the changed lines of it.
    pub(super) unbuilt: Vec<Unbuilt>,
    pub(super) unbuilt_files: BTreeSet<String>,
    pub(super) generated: Vec<Unbuilt>,
    pub(super) lines: Option<LineCount>,
    /// Empty unless this is the union of several.
    pub(super) builds: Vec<String>,
    pub(super) ignored: Vec<IgnoredEntry>,
    pub(super) stale_ignores: Vec<Line>,
    pub(super) warnings: Vec<String>,
    /// One for each of the analysis's files.
    #[serde(skip)]
    pub(super) listings: Vec<Listing>,
    /// Likewise.
    #[serde(skip)]
    pub(super) cases_by_file: Vec<Vec<CaseEntry>>,
    #[serde(skip)]
    pub(super) is_outdated: bool,
    #[serde(skip)]
    pub(super) known_cases: Option<KnownCases>,
    #[serde(skip)]
    pub(super) repository: RepositoryPaths,
    #[serde(skip)]
    pub(super) label: RunLabel,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) shard: Option<ShardNumber>,
    #[serde(skip)]
    pub(super) trend: Vec<RunSummary>,
    #[serde(skip)]
    pub(super) discovery: Vec<[u64; 2]>,
}

impl Report {
    pub(crate) fn new(measurement: &Measurement, settings: &ReportSettings) -> Result<Self> {
        let mut policy = with_known_cases(&settings.policy)?;
        let changed = settings.changed.as_ref();
        let variants = &measurement.variants;
        let rules: Vec<&str> = variants
            .iter()
            .map(|variant| variant.name.as_str())
            .collect();
        let indices = policy.indices(&rules, &settings.extensions.indices)?;
        let criteria = policy.chosen_criteria();
        let all_criteria = settings.extensions.criteria_after(&criteria)?;
        let scopes = policy.scopes.of(&measurement.tests)?;

        let witnesses = Witnesses::new(measurement, &scopes);
        let mut tests: Vec<_> = measurement.tests.iter().zip(scopes).collect();
        tests.sort_by_key(|(test, _)| &test.id);

        // Only some steps go file by file, so the others run beside them.
        let of_cases = || {
            let nearest = NearestTests::new(measurement);
            let entries = || {
                let by_file = case_entries::by_file(measurement, &witnesses, &nearest, changed);
                let untried = case_entries::those(&by_file, CaseState::is_lacking);
                (by_file, untried)
            };
            let findings =
                || Findings::new(measurement, &witnesses, &nearest, changed, &cases::WORDING);
            both(findings, entries)
        };
        let of_elements = || {
            let mut listings = listing::list(measurement, &witnesses, &criteria, changed);
            name_covering_tests(&mut listings, tests.iter().map(|&(test, _)| test));
            let analysis = Analysis::new(measurement, &witnesses, &all_criteria, &indices, changed);
            (listings, analysis)
        };
        let ((findings, entries), (mut listings, analysis)) = both(of_cases, of_elements);
        let (cases_by_file, untried_cases) = entries;
        let analysis = analysis?;

        let unmeasured = omissions::unmeasured(measurement, changed);
        let is_measured =
            !settings.is_outdated && !unmeasured.iter().any(|entry| entry.fails_gates);
        let known_cases = policy.known_cases.clone();
        // A shard judges no gate, but may have to hand on what it knows.
        if settings.shard.is_some() {
            policy.known_cases = None;
        }
        let evidence = Evidence {
            measurement,
            witnesses: &witnesses,
            changed,
            analysis: &analysis,
            findings: &findings,
            untried_cases: &untried_cases,
            is_measured,
        };
        let gates = evidence.verdicts(&policy)?;

        let mut unstable = Vec::new();
        for listing in &mut listings {
            unstable.append(&mut listing.unstable);
        }
        let any_flaky = measurement.tests.iter().any(MeasuredTest::is_flaky);
        let judged = JudgedGates {
            verdicts: &gates,
            witnesses: &witnesses,
            changed,
        };
        let repair = any_flaky.then(|| rank_for_gates(measurement, judged, &Costs::Equal));

        let mut warnings = measurement.warnings.clone();
        warnings.extend(policy.gates.warnings());
        // A shard has only some of the tests, and an empty diff none.
        if settings.shard.is_none() && !tests.is_empty() {
            warnings.extend(policy.scopes.unmatched(&measurement.tests)?);
        }

        Ok(Self {
            format_version: FORMAT_VERSION,
            language: measurement.language,
            digest: measurement.digest.clone(),
            diff: changed.is_some(),
            untried_cases: analysis.cases.is_some().then_some(untried_cases),
            ignored_cases: case_entries::those(&cases_by_file, |it| it == CaseState::Ignored),
            latent_ids: case_entries::latent_ids(measurement, &witnesses),
            analysis,
            rules: variants.iter().map(RuleEntry::of).collect(),
            tests: tests
                .into_iter()
                .map(|(test, scope)| TestEntry::of(test, scope))
                .collect(),
            reuse: ReuseEntry::of(&measurement.tests),
            findings,
            gates,
            repair,
            unstable,
            set_aside: SetAside::all(measurement),
            unmeasured,
            unbuilt: omissions::changed_parts(&measurement.unbuilt, changed),
            unbuilt_files: omissions::unbuilt_files(measurement, changed),
            generated: omissions::changed_parts(&measurement.generated, changed),
            lines: omissions::line_count(measurement, changed),
            builds: measurement.builds.clone(),
            ignored: omissions::ignored(measurement, changed),
            stale_ignores: omissions::stale_ignores(measurement, changed),
            warnings,
            listings,
            cases_by_file,
            is_outdated: settings.is_outdated,
            known_cases,
            repository: settings.repository.clone(),
            label: settings.label.clone(),
            shard: settings.shard,
            trend: settings.trend.clone(),
            discovery: settings.discovery.clone(),
        })
    }

    /// The coverage of the project as it is written.
    pub fn coverage(&self, criterion: Criterion) -> Option<f64> {
        self.coverage_under(criterion.name())
    }

    /// The value of the fragility index of that name: `averaged`, `weighted`, `worst` or a
    /// [`FragilityIndex`](crate::FragilityIndex)'s.
    pub fn fragility(&self, criterion: Criterion, index: &str) -> Option<f64> {
        self.fragility_under(criterion.name(), index)
    }

    /// The lowest coverage among the project and its variants, counting only tests that aren't
    /// flaky.
    pub fn firm_coverage(&self, criterion: Criterion) -> Option<f64> {
        self.firm_coverage_under(criterion.name())
    }

    /// As [`Self::coverage`], for the criterion of that name, which may be a
    /// [`CoverageCriterion`](crate::CoverageCriterion)'s.
    pub fn coverage_under(&self, criterion: &str) -> Option<f64> {
        self.figures_under(criterion)?.coverage
    }

    /// As [`Self::fragility`], for the criterion of that name.
    pub fn fragility_under(&self, criterion: &str, index: &str) -> Option<f64> {
        *self.figures_under(criterion)?.fragility.get(index)?
    }

    /// As [`Self::firm_coverage`], for the criterion of that name.
    pub fn firm_coverage_under(&self, criterion: &str) -> Option<f64> {
        self.figures_under(criterion)?.firm
    }

    fn figures_under(&self, name: &str) -> Option<&Figures> {
        let mut criteria = self.analysis.criteria.iter();
        let (_, figures) = criteria.find(|(criterion, _)| criterion.name() == name)?;
        Some(figures)
    }

    /// The share of cases that tests which aren't flaky try, without doubtful and ignored ones.
    /// Imported coverage has none.
    pub fn case_coverage(&self) -> Option<f64> {
        self.analysis.cases.as_ref()?.coverage
    }

    /// The cases that no test tries, the most useful first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings.untried
    }

    /// Those of [`Self::findings`] that the report given to
    /// [`Run::no_new_findings`](crate::Run::no_new_findings) doesn't have. That gate also fails on
    /// new code that no test runs, which has no finding.
    pub fn new_findings(&self) -> Vec<&Finding> {
        let gates = self
            .gates
            .iter()
            .filter(|it| it.gate == Gate::NoNewFindings);
        let mends = gates.filter_map(|verdict| verdict.mend.as_ref());
        let indices = mends.flat_map(|mend| &mend.findings);
        indices.map(|&at| &self.findings.untried[at]).collect()
    }

    /// Whether every gate holds. True when there is none.
    pub fn gates_hold(&self) -> bool {
        self.gates.iter().all(|verdict| verdict.holds)
    }

    pub(crate) fn verdicts(&self) -> &[Verdict] {
        &self.gates
    }

    /// The few figures that the store keeps of each run, for the trend.
    pub(crate) fn summary(&self) -> Value {
        let mut criteria = Map::new();
        for (criterion, figures) in &self.analysis.criteria {
            let kept = json!({
                "coverage": figures.coverage,
                "fragility": figures.fragility,
                "firm": figures.firm,
            });
            criteria.insert(criterion.to_string(), kept);
        }
        json!({
            "format_version": FORMAT_VERSION,
            "criteria": criteria,
            "cases": self.case_coverage(),
            "findings": self.findings.untried.len(),
            "flaky_tests": self.tests.iter().filter(|test| test.flaky).count(),
        })
    }
}
