//! The tests that are missing, with the most useful first, and the cases that are doubtful.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::figures::Witnesses;
use super::finding::Finding;
use super::folding::{MissingTest, fold};
use super::nearest::NearestTests;
use super::ranking::{UnrankedFinding, rank};
use super::selection::JudgedPart;
use super::variant_cases::{Account, AccountIndex, accounts_by_file, added_cases};
use super::worth::drawbacks;
use crate::coverage::{Case, CaseKind, ChangedLines, Doubt, Hits, MeasuredFile, Measurement};
use crate::workers::in_parallel;

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    /// One for each missing test.
    pub untried: Vec<Finding>,
    /// Other cases that the same tests would try. The JSON lists them after the others, so that a
    /// script which asks for one kind or one line misses none.
    companions: Vec<Finding>,
    /// The cases that only flaky tests try.
    pub flakily_tried: Vec<Finding>,
    /// In source order.
    pub doubtful: Vec<Finding>,
}

impl Serialize for Findings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let all: Vec<&Finding> = self.untried.iter().chain(&self.companions).collect();
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("findings", &all)?;
        fields.serialize_entry("flakily_tried", &self.flakily_tried)?;
        fields.serialize_entry("doubtful", &self.doubtful)?;
        fields.end()
    }
}

/// How the report words a case that no test tries, one that only flaky tests try, and a doubt.
pub(crate) struct CaseWording {
    pub untried: fn(&Case) -> String,
    pub flakily_tried: fn(&Case) -> String,
    pub doubt: fn(&Doubt) -> String,
}

/// Why a case is listed.
#[derive(Clone, Copy)]
enum Gap<'m> {
    Untried,
    FlakilyTried,
    Doubtful(&'m Doubt),
}

impl Findings {
    pub fn new(
        measurement: &Measurement,
        witnesses: &Witnesses,
        nearest: &NearestTests<'_>,
        changed: Option<&ChangedLines>,
        wording: &CaseWording,
    ) -> Self {
        let accounts = accounts_by_file(measurement);
        let files: Vec<_> = measurement.files.iter().zip(&accounts).collect();
        let finders = in_parallel(&files, |&(file, accounts)| {
            let judged = JudgedPart::of(file, changed)?;
            let mut finder = Finder {
                measurement,
                witnesses,
                wording,
                nearest,
                untried: Vec::new(),
                flakily_tried: Vec::new(),
                companions: Vec::new(),
                doubtful: Vec::new(),
            };
            finder.add_own_cases(file, accounts, &judged);
            for accounts in added_cases(file, accounts, &judged) {
                finder.add_case_of_variants(file, &accounts);
            }
            Some(finder)
        });

        let mut findings = Self::default();
        let mut untried = Vec::new();
        let mut flakily_tried = Vec::new();
        for finder in finders.into_iter().flatten() {
            untried.extend(finder.untried);
            flakily_tried.extend(finder.flakily_tried);
            findings.companions.extend(finder.companions);
            findings.doubtful.extend(finder.doubtful);
        }
        findings.untried = rank(untried);
        findings.flakily_tried = rank(flakily_tried);
        findings
    }
}

/// Gathers the findings of one file.
struct Finder<'m> {
    measurement: &'m Measurement,
    witnesses: &'m Witnesses,
    wording: &'m CaseWording,
    nearest: &'m NearestTests<'m>,
    untried: Vec<UnrankedFinding<'m>>,
    flakily_tried: Vec<UnrankedFinding<'m>>,
    companions: Vec<Finding>,
    doubtful: Vec<Finding>,
}

impl<'m> Finder<'m> {
    fn add_own_cases(
        &mut self,
        file: &'m MeasuredFile,
        accounts: &[Account<'m>],
        judged: &JudgedPart<'_>,
    ) {
        let Witnesses { all, robust, .. } = self.witnesses;
        let mut exposing = accounts.to_vec();
        exposing.retain(|account| !account.case.tried.are_hit(robust));
        let exposing = AccountIndex::new(file, exposing);

        let mut untried = Vec::new();
        for case in file.cases.iter().flatten() {
            if !case.is_present(all) || case.ignored.is_some() || !judged.has_case(case) {
                continue;
            }
            match self.gap_at(&[case]) {
                Some(Gap::Untried) => untried.push(case),
                Some(gap) => {
                    let finding = self.own_finding(file, case, gap, &exposing);
                    self.add(file, &[case], gap, finding);
                }
                None => {}
            }
        }
        for missing in fold(file, untried, all, self.nearest) {
            self.add_missing_test(file, &missing, &exposing);
        }
    }

    fn add_missing_test(
        &mut self,
        file: &'m MeasuredFile,
        missing: &MissingTest<'m>,
        exposing: &AccountIndex<'m>,
    ) {
        let mut finding = self.own_finding(file, missing.case, Gap::Untried, exposing);
        for &case in &missing.companions {
            let mut companion = self.own_finding(file, case, Gap::Untried, exposing);
            companion.same_test_as = Some(finding.id.clone());
            companion.nearest_test = self.nearest.to(case).map(str::to_owned);
            self.companions.push(companion);
        }
        for &case in missing.companions.iter().chain(&missing.followers) {
            finding.folded.push(case.id.clone());
            // A copy elsewhere has a rewrite of its own.
            if case.within == missing.case.within {
                credit(&mut finding, &exposing.about(case));
            }
        }
        self.add(file, &[missing.case], Gap::Untried, finding);
    }

    fn own_finding(
        &self,
        file: &MeasuredFile,
        case: &Case,
        gap: Gap<'_>,
        exposing: &AccountIndex<'_>,
    ) -> Finding {
        let about = exposing.about(case);
        let rule = rule_of(file, case, &about);
        let mut finding = Finding::new(file, case, rule, self.words(case, gap));
        credit(&mut finding, &about);
        finding
    }

    fn add_case_of_variants(&mut self, file: &'m MeasuredFile, accounts: &[Account<'m>]) {
        let cases: Vec<&Case> = accounts.iter().map(|account| account.case).collect();
        if let Some(gap) = self.gap_at(&cases) {
            let Account { rule, case, .. } = accounts[0];
            let mut finding = Finding::new(file, case, rule, self.words(case, gap));
            credit(&mut finding, accounts);
            self.add(file, &cases, gap, finding);
        }
    }

    /// `cases` are the accounts of one case.
    fn gap_at(&self, cases: &[&'m Case]) -> Option<Gap<'m>> {
        let Witnesses { all, robust, .. } = self.witnesses;
        let is_tried = |hits| cases.iter().any(|case| case.tried.are_hit(hits));
        let is_hidden = |hits| cases.iter().any(|case| self.is_hidden(case, hits));
        if is_tried(robust) {
            None
        } else if is_tried(all) {
            is_hidden(robust).then_some(Gap::FlakilyTried)
        } else if let Some(doubt) = &cases[0].doubt {
            Some(Gap::Doubtful(doubt))
        } else {
            is_hidden(all).then_some(Gap::Untried)
        }
    }

    /// Whether plain coverage shows no gap at the case. Where repeats differ, a variant may have
    /// missed it by chance, so each of them must show none.
    fn is_hidden(&self, case: &Case, hits: &Hits) -> bool {
        let shows_no_gap = |hits: &Hits| case.plainly.iter().all(|slots| slots.are_hit(hits));
        shows_no_gap(hits) && self.witnesses.rounds.iter().all(shows_no_gap)
    }

    fn words(&self, case: &Case, gap: Gap<'_>) -> String {
        match gap {
            Gap::Untried | Gap::Doubtful(_) => (self.wording.untried)(case),
            Gap::FlakilyTried => (self.wording.flakily_tried)(case),
        }
    }

    fn add(&mut self, file: &'m MeasuredFile, cases: &[&'m Case], gap: Gap, mut finding: Finding) {
        let case = cases[0];
        finding.nearest_test = self.nearest.to(case).map(str::to_owned);
        let entered = self.nearest.functions_entered_on_way_to(case);
        let drawbacks = drawbacks(file, case, &self.witnesses.all, entered);
        match gap {
            Gap::Doubtful(doubt) => {
                finding.doubt = Some((self.wording.doubt)(doubt));
                self.doubtful.push(finding);
            }
            Gap::Untried => self
                .untried
                .push(UnrankedFinding::new(file, case, drawbacks, finding)),
            Gap::FlakilyTried => {
                let is_tried = |hits| cases.iter().any(|case| case.tried.are_hit(hits));
                for test in self.measurement.tests.iter().filter(|it| it.is_flaky()) {
                    if test.passes.iter().any(is_tried) {
                        finding.tests.push(test.id.clone());
                    }
                }
                self.flakily_tried
                    .push(UnrankedFinding::new(file, case, drawbacks, finding));
            }
        }
    }
}

/// Notes the rules that expose the finding's case, and what the first of them wrote.
fn credit(finding: &mut Finding, accounts: &[Account<'_>]) {
    for account in accounts {
        if finding.rewrite.is_empty() {
            finding.rewrite.clone_from(&account.site.rewrite);
        }
        if !finding.is_of(account.rule) {
            finding.also.push(account.rule.to_owned());
        }
    }
}

/// The built-in rule that exposes a case of the original, or would where it could rewrite it.
fn rule_of(file: &MeasuredFile, case: &Case, about: &[Account<'_>]) -> &'static str {
    let is_of_flag = |it: &Account<'_>| matches!(it.case.kind, CaseKind::FlagOperand { .. });
    match &case.kind {
        CaseKind::Operand { .. } if about.iter().any(is_of_flag) => "inline-flag",
        CaseKind::Operand { expression, .. } => {
            let mut guards = file.elements.guards.iter();
            if !guards.any(|guard| guard.conditions.contains(&case.place)) {
                "expand-boolean"
            } else if is_disjunction(expression) {
                "flatten-or"
            } else {
                "flatten-and"
            }
        }
        CaseKind::AtBound { .. } | CaseKind::RangeEnd { .. } => "extract-boundary",
        CaseKind::Arm { .. } => "split-arm",
        kind => kind.name(),
    }
}

/// Whether the loosest connective of a guard is `||`.
fn is_disjunction(expression: &str) -> bool {
    let depth_at = |(offset, _)| {
        let before: &str = &expression[..offset];
        before.matches('(').count() as isize - before.matches(')').count() as isize
    };
    let least_depth = |connective| expression.match_indices(connective).map(depth_at).min();
    least_depth("||").is_some_and(|or| least_depth("&&").is_none_or(|and| or <= and))
}
