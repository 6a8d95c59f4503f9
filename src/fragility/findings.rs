//! The cases that a rewrite shows to be untried, with the most useful first.

use std::collections::BTreeMap;

use serde::Serialize;

use super::ranking::{is_doubtful, rank};
use super::{Analysis, Selection, Witnesses};
use crate::coverage::{Case, ChangedLines, Fate, Hits, MeasuredFile, Measurement, Place, Site};

/// A case that no test tries, though plain coverage shows no gap there.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The file, relative to the project and with `/`.
    pub path: String,
    /// The line in the original source, from 1.
    pub line: u32,
    /// The rule whose rewrite exposed it.
    pub rule: String,
    /// The case, in terms of the original source.
    pub message: String,
    pub(crate) last_line: u32,
    #[serde(skip)]
    pub(crate) place: Place,
    pub(crate) function: Option<String>,
    /// The other rules that expose the same case.
    pub(crate) also: Vec<String>,
    /// What the rule made of the site.
    pub(crate) rewrite: String,
    /// The flaky tests that do try it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) tests: Vec<String>,
    /// Whether it is of a kind that often can't happen.
    #[serde(skip)]
    pub(super) is_doubtful: bool,
}

impl Finding {
    pub(crate) fn is_of(&self, rule: &str) -> bool {
        self.rule == rule || self.also.iter().any(|other| other == rule)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Findings {
    #[serde(rename = "findings")]
    pub untried: Vec<Finding>,
    /// The cases that only flaky tests try.
    pub flakily_tried: Vec<Finding>,
}

/// One rule's account of a case. Several rules, or several copies of a site, may speak of the same case.
struct Sighting<'a> {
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
    ) -> Self {
        let mut findings = Self::default();
        for ((file, ..), sightings) in sightings(measurement, changed) {
            let tried = |hits: &Hits| sightings.iter().any(|it| it.case.tried.are_hit(hits));
            // Where reruns differ, a variant may have missed the case by chance.
            let hidden = |hits: &Hits| {
                let plain =
                    |case: &Case, hits| case.plainly.iter().all(|slots| slots.are_hit(hits));
                sightings.iter().any(|it| {
                    plain(it.case, hits) && witnesses.reruns.iter().all(|run| plain(it.case, run))
                })
            };
            let file = &measurement.files[file];
            if !tried(&witnesses.all) {
                findings
                    .untried
                    .extend(hidden(&witnesses.all).then(|| describe(file, &sightings)));
            } else if !tried(&witnesses.robust) && hidden(&witnesses.robust) {
                let trying = measurement
                    .tests
                    .iter()
                    .filter(|test| test.is_flaky() && test.passes.iter().any(tried));
                let mut finding = describe(file, &sightings);
                finding.message = format!("without flaky tests, {}", finding.message);
                finding.tests = trying.map(|test| test.id.clone()).collect();
                findings.flakily_tried.push(finding);
            }
        }
        let weakest = analysis.weakest_rule();
        Self {
            untried: rank(findings.untried, weakest),
            flakily_tried: rank(findings.flakily_tried, weakest),
        }
    }
}

/// The cases of the rewritten sites, by file, place and message.
fn sightings<'a>(
    measurement: &'a Measurement,
    changed: Option<&ChangedLines>,
) -> BTreeMap<(usize, Place, &'a str), Vec<Sighting<'a>>> {
    let selections: Vec<_> = measurement
        .files
        .iter()
        .map(|file| Selection::of(file, changed))
        .collect();
    let mut sightings: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for variant in &measurement.variants {
        for site in variant
            .sites
            .iter()
            .filter(|site| site.fate == Fate::Rewritten)
        {
            let Some(selection) = &selections[site.file] else {
                continue;
            };
            let head_is_selected = selection.has(Place {
                last_line: site.place.line,
                ..site.place
            });
            for case in site
                .cases
                .iter()
                .filter(|case| head_is_selected || selection.has(case.place))
            {
                let sighting = Sighting {
                    rule: &variant.name,
                    site,
                    case,
                };
                sightings
                    .entry((site.file, case.place, case.message.as_str()))
                    .or_default()
                    .push(sighting);
            }
        }
    }
    sightings
}

fn describe(file: &MeasuredFile, sightings: &[Sighting]) -> Finding {
    let Sighting { rule, site, case } = sightings[0];
    let mut also: Vec<String> = sightings
        .iter()
        .filter(|it| it.rule != rule)
        .map(|it| it.rule.to_owned())
        .collect();
    also.dedup();
    let function = file.function_at(case.place).map(|at| &file.functions[at]);
    let code = function.map(|it| it.place.of(&file.text));
    Finding {
        is_doubtful: is_doubtful(&case.message, code.unwrap_or_default()),
        path: file.path.clone(),
        line: case.place.line,
        rule: rule.to_owned(),
        message: case.message.clone(),
        last_line: case.place.last_line,
        place: case.place,
        function: function.map(|it| it.name.clone()),
        also,
        rewrite: site.rewrite.clone(),
        tests: Vec::new(),
    }
}
