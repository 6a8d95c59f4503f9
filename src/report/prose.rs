//! The tables and sentences that the terminal, Markdown and the page share. All are plain text, not yet escaped.

use super::{Report, SetAside};
use crate::fragility::{Finding, Mend, Verdict};
use crate::text::{clip, counted, line_ranges, percent, some_of};

/// How many names a sentence gives before it says "and 7 more".
const NAMED: usize = 3;
const NAMED_FAILURES: usize = 10;

/// A sentence, and those that spell it out.
#[derive(serde::Serialize)]
pub(super) struct Paragraph {
    pub head: String,
    pub details: Vec<String>,
}

impl From<String> for Paragraph {
    fn from(head: String) -> Self {
        Self {
            head,
            details: Vec::new(),
        }
    }
}

pub(super) fn place(path: &str, line: u32) -> String {
    format!("{path}:{line}")
}

pub(super) fn finding_line(finding: &Finding) -> String {
    format!(
        "{}: {}",
        place(&finding.path, finding.line),
        finding.message
    )
}

impl Report {
    pub(super) fn is_empty_diff(&self) -> bool {
        self.diff
            && self
                .analysis
                .criteria
                .values()
                .all(|figures| figures.count.total == 0)
    }

    pub(super) fn headline(&self) -> String {
        if self.is_empty_diff() {
            return "Nothing to measure: no changed line holds code that is counted.".into();
        }
        let passed = counted(
            self.tests.iter().filter(|test| test.passes > 0).count(),
            "passing test",
        );
        let subject = if self.diff {
            "The changed lines of "
        } else {
            ""
        };
        let part = self.shard.map(|(index, count)| {
            format!(" Shard {index}/{count}: these figures are partial, and `firmcov merge` judges the gates.")
        });
        format!(
            "{subject}{}, under {passed}.{}",
            counted(self.listings.len(), "file"),
            part.unwrap_or_default()
        )
    }

    /// The pair for each criterion, under a row of headings. A program's own indices get a column each.
    pub(super) fn criteria_table(&self) -> Vec<Vec<String>> {
        let is_shown = |index: &&String| {
            **index == self.analysis.index
                || !["averaged", "weighted", "worst"].contains(&index.as_str())
        };
        let names = self
            .analysis
            .criteria
            .values()
            .take(1)
            .flat_map(|figures| figures.fragility.keys());
        let indices: Vec<&String> = names.filter(is_shown).collect();
        let mut head: Vec<String> = ["Criterion", "Covered", "Coverage"]
            .map(String::from)
            .into();
        head.extend(
            indices
                .iter()
                .map(|index| format!("Fragility ({index})"))
                .chain(["Firm coverage".into()]),
        );
        let rows = self.analysis.criteria.iter().map(|(criterion, figures)| {
            let covered = format!("{}/{}", figures.count.covered, figures.count.total);
            let mut row = vec![criterion.to_string(), covered, percent(figures.coverage)];
            row.extend(
                indices
                    .iter()
                    .map(|&index| figures.fragility[index])
                    .chain([figures.firm])
                    .map(percent),
            );
            row
        });
        [head].into_iter().chain(rows).collect()
    }

    pub(super) fn loss_table(&self) -> Vec<Vec<String>> {
        let mut head = vec!["Loss by rule".to_owned()];
        head.extend(
            self.analysis
                .criteria
                .keys()
                .map(ToString::to_string)
                .chain(["Sites".into(), "Engine".into()]),
        );
        let rows = self.rules.iter().map(|rule| {
            let losses = self
                .analysis
                .criteria
                .values()
                .map(|figures| percent(figures.variants[&rule.name].loss));
            let engine = rule.engine.to_string();
            let sites = format!("{}/{}", rule.sites.rewritten, rule.sites.found);
            [rule.name.clone()]
                .into_iter()
                .chain(losses)
                .chain([sites, engine])
                .collect()
        });
        [head].into_iter().chain(rows).collect()
    }

    pub(super) fn findings_heading(&self, shown: usize) -> String {
        match self.findings.untried.len() {
            0 => "No findings: the rewrites expose no case that plain coverage hides.".into(),
            all if all <= shown => format!("{} that no test tries:", counted(all, "case")),
            all => format!("The first {shown} of {all} cases that no test tries:"),
        }
    }

    pub(super) fn gate_paragraph(&self, verdict: &Verdict) -> Paragraph {
        let Verdict {
            gate,
            criterion,
            limit,
            value,
            shortfall,
            ..
        } = verdict;
        let limit = (limit * 1e8).round() / 1e6;
        let figure = value.map_or_else(
            || "has no elements".into(),
            |_| format!("is {}", percent(*value)),
        );
        let state = format!(
            "{} ({criterion}) {figure}, and must be {} {limit}%",
            gate.subject(),
            gate.bound()
        );
        let unparsed = self
            .unmeasured
            .iter()
            .filter(|code| code.unparsed)
            .map(|code| code.path.clone());
        let unparsed = some_of(unparsed, NAMED);
        let mut details = verdict
            .mend
            .as_ref()
            .map(|mend| self.mending(mend))
            .unwrap_or_default();
        if !unparsed.is_empty() {
            details.push(format!(
                "Mend or exclude what can't be parsed, which fails any gate: {unparsed}"
            ));
        }
        let head = match (verdict.holds, &verdict.mend) {
            (true, _) => format!("Gate holds: {state}."),
            (false, None) => format!("Gate fails for want of measuring: {state}."),
            (false, Some(_)) => {
                format!(
                    "Gate fails by {} points: {state}.",
                    percent(Some(*shortfall)).trim_end_matches('%')
                )
            }
        };
        Paragraph { head, details }
    }

    fn mending(&self, mend: &Mend) -> Vec<String> {
        let mut lines = Vec::new();
        let variant = mend
            .rule
            .as_ref()
            .map(|rule| format!("The weakest variant is {rule}."));
        let needed = mend
            .elements
            .map(|elements| format!("It needs {} covered.", counted(elements, "more element")));
        lines.extend(
            variant
                .into_iter()
                .chain(needed)
                .reduce(|variant, needed| format!("{variant} {needed}")),
        );
        if mend.infirm > 0 {
            lines.push(format!(
                "Repair flaky tests and unstable coverage: {} would turn firm.",
                counted(mend.infirm, "element")
            ));
        }
        let findings = mend.findings.iter().map(|&at| &self.findings.untried[at]);
        lines.extend(
            findings
                .take(NAMED)
                .map(|finding| format!("Try {}", finding_line(finding))),
        );
        lines.extend(mend.uncovered.iter().take(NAMED).map(|gap| {
            let noun = if gap.lines.len() == 1 {
                "line"
            } else {
                "lines"
            };
            format!(
                "Cover {}: {} on {noun} {}",
                gap.path,
                counted(gap.elements, "element"),
                line_ranges(&gap.lines, 6)
            )
        }));
        let more = [
            (mend.findings.len(), "finding"),
            (mend.uncovered.len(), "file"),
        ]
        .into_iter();
        let more: Vec<String> = more
            .filter(|it| it.0 > NAMED)
            .map(|(all, noun)| counted(all - NAMED, noun))
            .collect();
        lines.extend(
            (!more.is_empty()).then(|| format!("report.json lists {} more.", more.join(" and "))),
        );
        lines
    }

    /// All that qualifies the figures: flaky and failing tests, and what was left out.
    pub(super) fn remarks(&self) -> Vec<Paragraph> {
        let sentences = [
            self.unstable_remark(),
            self.sites_remark(),
            self.stale_remark(),
            self.unmeasured_remark(),
        ];
        let unparsed = self.unmeasured.iter().filter(|code| code.unparsed);
        let unparsed = unparsed
            .map(|code| format!("{}: {}", place(&code.path, code.line), code.reason))
            .collect();
        let warnings = self
            .warnings
            .iter()
            .map(|warning| format!("Warning: {warning}"));
        let paragraphs = [
            self.flaky_remark(),
            self.failing_remark(),
            listed("file", "can't be parsed", unparsed, NAMED),
        ];
        let sentences = sentences.into_iter().flatten().chain(warnings);
        paragraphs
            .into_iter()
            .flatten()
            .chain(sentences.map(Paragraph::from))
            .collect()
    }

    fn flaky_remark(&self) -> Option<Paragraph> {
        let ranking = self.repair.as_ref()?;
        let entry = |id: &str| self.tests.iter().find(|test| test.id == id);
        let mut details: Vec<String> = (ranking.order.iter().take(NAMED))
            .filter_map(|repair| entry(&repair.test))
            .map(|test| format!("{}: {}", test.id, clip(&test.evidence.join("; "), 100)))
            .collect();
        details.extend(
            (ranking.order.len() > NAMED)
                .then(|| format!("and {} more", ranking.order.len() - NAMED)),
        );
        if let Some(first) = ranking.order.first().filter(|first| first.gain > 0) {
            let gain = counted(first.gain as usize, "statement");
            details.push(format!(
                "Repair {} first: that makes {gain} robust.",
                first.test
            ));
        }
        let cases = match self.findings.flakily_tried.len() {
            0 => String::new(),
            cases => format!(" and {}", counted(cases, "case")),
        };
        let (tests, statements) = (ranking.order.len(), ranking.flakily_covered as usize);
        let head = format!(
            "{}, with {}{cases} that no other test covers:",
            counted(tests, "flaky test"),
            counted(statements, "statement")
        );
        Some(Paragraph { head, details })
    }

    fn failing_remark(&self) -> Option<Paragraph> {
        let failing = self
            .tests
            .iter()
            .filter(|test| test.failing_invocations > 0)
            .map(|test| {
                let part = (test.passes > 0)
                    .then(|| format!(" ({} of its invocations)", test.failing_invocations));
                let failure = test
                    .failure
                    .as_ref()
                    .map(|failure| format!(": {}", clip(failure, 80)));
                format!(
                    "{}{}{}",
                    test.id,
                    part.unwrap_or_default(),
                    failure.unwrap_or_default()
                )
            });
        listed(
            "test",
            "didn't pass in this run, and added no coverage",
            failing.collect(),
            NAMED_FAILURES,
        )
    }

    fn unstable_remark(&self) -> Option<String> {
        let mut places: Vec<String> = self
            .unstable
            .iter()
            .map(|element| place(&element.path, element.line))
            .collect();
        places.sort();
        places.dedup();
        let count = counted(self.unstable.len(), "unstable element");
        (!places.is_empty()).then(|| {
            format!(
                "{count}, covered by some reruns only: {}",
                some_of(places, NAMED)
            )
        })
    }

    fn sites_remark(&self) -> Option<String> {
        let of = |fate: &str| {
            let sites: Vec<&SetAside> = self
                .set_aside
                .iter()
                .filter(|site| site.fate == fate)
                .collect();
            let places = some_of(sites.iter().map(|site| place(&site.path, site.line)), NAMED);
            let named = if fate == SetAside::REVERTED {
                format!(" ({places})")
            } else {
                String::new()
            };
            (!sites.is_empty()).then(|| format!("{} {fate}{named}", sites.len()))
        };
        let parts: Vec<String> = ["skipped", "ignored", SetAside::REVERTED]
            .into_iter()
            .filter_map(of)
            .collect();
        (!parts.is_empty()).then(|| {
            format!(
                "Sites not rewritten: {}; --out writes the reasons.",
                parts.join(", ")
            )
        })
    }

    fn stale_remark(&self) -> Option<String> {
        let places = some_of(
            self.stale_ignores.iter().map(|at| place(&at.path, at.line)),
            NAMED,
        );
        (!places.is_empty())
            .then(|| format!("Stale `firmcov: ignore` comments, which set no site aside: {places}"))
    }

    fn unmeasured_remark(&self) -> Option<String> {
        let parsed = || self.unmeasured.iter().filter(|code| !code.unparsed);
        let mut reasons: Vec<String> = parsed().map(|code| code.reason.clone()).collect();
        reasons.sort();
        reasons.dedup();
        let lines = counted(parsed().map(|code| code.lines as usize).sum(), "line");
        let places = counted(parsed().count(), "place");
        (!reasons.is_empty()).then(|| {
            format!(
                "Unmeasured: {lines} in {places} ({})",
                some_of(reasons, NAMED)
            )
        })
    }
}

fn listed(noun: &str, predicate: &str, mut details: Vec<String>, most: usize) -> Option<Paragraph> {
    let count = details.len();
    if count > most {
        details.splice(most.., [format!("and {} more", count - most)]);
    }
    (count > 0).then(|| Paragraph {
        head: format!("{} {predicate}:", counted(count, noun)),
        details,
    })
}
