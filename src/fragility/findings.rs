//! The cases that a rewrite shows to be untried, with the most useful first.

use std::collections::BTreeMap;

use serde::Serialize;

use super::figures::{Analysis, Witnesses};
use super::finding::Finding;
use super::ranking::{UnrankedFinding, rank};
use super::selection::JudgedPart;
use crate::coverage::{Case, CaseId, CaseKind, ChangedLines, Fate, Hits, Measurement, Place, Site};

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Findings {
    #[serde(rename = "findings")]
    pub untried: Vec<Finding>,
    /// The cases that only flaky tests try.
    pub flakily_tried: Vec<Finding>,
}

/// How the report words a case that no test tries, and one that only flaky tests try.
pub(crate) struct CaseWording {
    pub untried: fn(&Case) -> String,
    pub flakily_tried: fn(&Case) -> String,
}

/// Tells one case from all others. In this order, cases follow the source.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CaseKey<'a> {
    file: usize,
    place: Place,
    kind: &'a CaseKind,
    id: &'a CaseId,
}

/// One rule's account of a case. Several rules, or several copies of a site, may speak of one case.
struct Account<'a> {
    rule: &'a str,
    site: &'a Site,
    case: &'a Case,
}

impl Findings {
    pub fn new(
        measurement: &Measurement,
        witnesses: &Witnesses,
        analysis: &Analysis,
        changed: Option<&ChangedLines>,
        wording: &CaseWording,
    ) -> Self {
        let mut untried = Vec::new();
        let mut flakily_tried = Vec::new();
        for accounts in accounts_by_case(measurement, changed).into_values() {
            let is_tried = |hits: &Hits| {
                accounts
                    .iter()
                    .any(|account| account.case.tried.are_hit(hits))
            };
            let is_hidden = |hits: &Hits| {
                accounts
                    .iter()
                    .any(|account| is_hidden(account.case, hits, witnesses))
            };
            if !is_tried(&witnesses.all) {
                if is_hidden(&witnesses.all) {
                    untried.push(candidate(measurement, &accounts, wording.untried));
                }
            } else if !is_tried(&witnesses.robust) && is_hidden(&witnesses.robust) {
                let mut candidate = candidate(measurement, &accounts, wording.flakily_tried);
                for test in measurement.tests.iter().filter(|test| test.is_flaky()) {
                    if test.passes.iter().any(is_tried) {
                        candidate.finding.tests.push(test.id.clone());
                    }
                }
                flakily_tried.push(candidate);
            }
        }
        let weakest = analysis.weakest_rule();
        Self {
            untried: rank(untried, weakest),
            flakily_tried: rank(flakily_tried, weakest),
        }
    }
}

/// Whether plain coverage shows no gap at the case. Where repeats differ, a variant may have missed
/// it by chance, so each of them must show none.
fn is_hidden(case: &Case, hits: &Hits, witnesses: &Witnesses) -> bool {
    let shows_no_gap = |hits: &Hits| case.plainly.iter().all(|slots| slots.are_hit(hits));
    shows_no_gap(hits) && witnesses.rounds.iter().all(shows_no_gap)
}

fn accounts_by_case<'a>(
    measurement: &'a Measurement,
    changed: Option<&ChangedLines>,
) -> BTreeMap<CaseKey<'a>, Vec<Account<'a>>> {
    let selections: Vec<_> = measurement
        .files
        .iter()
        .map(|file| JudgedPart::of(file, changed))
        .collect();
    let mut accounts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for variant in &measurement.variants {
        for site in variant
            .sites
            .iter()
            .filter(|site| site.fate == Fate::Rewritten)
        {
            let Some(selection) = &selections[site.file] else {
                continue;
            };
            let is_head_selected = selection.has(Place {
                last_line: site.place.line,
                ..site.place
            });
            for case in site
                .cases
                .iter()
                .filter(|case| is_head_selected || selection.has(case.place))
            {
                let key = CaseKey {
                    file: site.file,
                    place: case.place,
                    kind: &case.kind,
                    id: &case.id,
                };
                accounts.entry(key).or_default().push(Account {
                    rule: &variant.name,
                    site,
                    case,
                });
            }
        }
    }
    accounts
}

fn candidate<'a>(
    measurement: &Measurement,
    accounts: &[Account<'a>],
    words: fn(&Case) -> String,
) -> UnrankedFinding<'a> {
    let Account { rule, site, case } = accounts[0];
    let others = accounts.iter().filter(|account| account.rule != rule);
    let mut also: Vec<String> = others.map(|account| account.rule.to_owned()).collect();
    also.dedup();
    let file = &measurement.files[site.file];
    let finding = Finding {
        id: case.id.clone(),
        kind: case.kind.name(),
        path: file.path.clone(),
        line: case.place.line,
        rule: rule.to_owned(),
        message: words(case),
        last_line: case.place.last_line,
        place: case.place,
        function: file
            .function_at(case.place)
            .map(|index| file.functions[index].name.clone()),
        also,
        rewrite: site.rewrite.clone(),
        tests: Vec::new(),
    };
    UnrankedFinding { case, finding }
}
