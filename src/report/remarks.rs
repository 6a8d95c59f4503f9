//! All that qualifies the figures: flaky and failing tests, and what was left out.

use std::collections::BTreeSet;

use super::entries::SetAside;
use super::flaky::rank::advice_for_gates;
use super::omissions::IgnoredEntry;
use super::prose::{NAMED, Paragraph, place};
use super::result::Report;
use super::reuse::ReuseEntry;
use crate::coverage::{IgnoredKind, Unbuilt};
use crate::text::{clip, counted, line_range, some_of};

/// For what the user must see by name, such as a failing test.
const NAMED_IN_FULL: usize = 10;
/// A reviewer should see each ignore comment of a change, as far as a comment has room.
const CHANGED_IGNORES_NAMED: usize = 40;

impl Report {
    pub(super) fn remarks(&self) -> Vec<Paragraph> {
        let remarks = [
            self.builds_remark(),
            self.reuse.as_ref().map(ReuseEntry::paragraph),
            self.flaky_remark(),
            self.failing_remark(),
            self.unparsed_remark(),
            self.unbuilt_remark(),
            self.unbuilt_files_remark(),
            self.generated_remark(),
            self.ignored_remark(),
            self.unstable_remark(),
            self.sites_remark(),
            self.stale_remark(),
            self.unmeasured_remark(),
        ];
        remarks
            .into_iter()
            .flatten()
            .chain(self.warning_paragraphs())
            .collect()
    }

    pub(super) fn warning_paragraphs(&self) -> impl Iterator<Item = Paragraph> {
        self.warnings
            .iter()
            .map(|warning| format!("Warning: {warning}").into())
    }

    fn flaky_remark(&self) -> Option<Paragraph> {
        let ranking = self.repair.as_ref()?;
        let mut details = Vec::new();
        for repair in ranking.order.iter().take(NAMED) {
            if let Some(test) = self.tests.iter().find(|test| test.id == repair.test) {
                details.push(format!(
                    "{}: {}",
                    test.id,
                    clip(&test.evidence.join("; "), 100)
                ));
            }
        }
        if ranking.order.len() > NAMED {
            details.push(format!("and {} more", ranking.order.len() - NAMED));
        }
        details.extend(self.repair_advice());

        let tests = counted(ranking.order.len(), "flaky test");
        let mut covered = counted(ranking.flakily_covered as usize, "statement");
        if !self.findings.flakily_tried.is_empty() {
            covered += &format!(
                " and {}",
                counted(self.findings.flakily_tried.len(), "case")
            );
        }
        let head = format!("{tests}, with {covered} that no other test covers:");
        Some(Paragraph { head, details })
    }

    fn repair_advice(&self) -> Vec<String> {
        let Some(ranking) = &self.repair else {
            return Vec::new();
        };
        let mut advice = advice_for_gates(ranking);
        let first = ranking.order.first().filter(|first| first.gain > 0);
        if let Some(first) = first.filter(|_| advice.is_empty()) {
            let gain = counted(first.gain as usize, "statement");
            advice.push(format!(
                "Repair {} first: that makes {gain} robust.",
                first.test
            ));
            if self.gates.iter().any(|verdict| verdict.mend.is_some()) {
                advice.push("No repair mends a failing gate that counts flaky tests too.".into());
            }
        }
        if ranking.for_gates > 0 {
            advice.push("After a repair, `firmcov flaky verify ID` proves it; `firmcov flaky clear ID` only \
                 forgets the evidence.".into());
        }
        advice
    }

    fn failing_remark(&self) -> Option<Paragraph> {
        let mut details = Vec::new();
        for test in self
            .tests
            .iter()
            .filter(|test| test.failing_invocations > 0)
        {
            let mut line = test.id.clone();
            if test.passes > 0 {
                line += &format!(" ({} of its invocations)", test.failing_invocations);
            }
            if let Some(failure) = &test.failure {
                line += &format!(": {}", clip(failure, 80));
            }
            details.push(line);
        }
        let tests = counted(details.len(), "test");
        let head = format!("{tests} didn't pass in this run, and added no coverage:");
        list(head, details, NAMED_IN_FULL)
    }

    fn unparsed_remark(&self) -> Option<Paragraph> {
        let mut details = Vec::new();
        for code in self.unmeasured.iter().map(|entry| &entry.code) {
            if code.unparsed {
                details.push(format!("{}: {}", place(&code.path, code.line), code.reason));
            }
        }
        let head = format!("{} can't be parsed:", counted(details.len(), "file"));
        list(head, details, NAMED)
    }

    /// Only under `--diff`: most projects have some code for another platform or feature.
    pub(super) fn unbuilt_remark(&self) -> Option<Paragraph> {
        if !self.diff {
            return None;
        }
        let details = self.unbuilt.iter().map(lines_of).collect();
        let head = "Changed code that this build leaves out, so that no gate judges it:";
        list(head.into(), details, NAMED_IN_FULL)
    }

    fn unbuilt_files_remark(&self) -> Option<Paragraph> {
        if self.diff || self.unbuilt_files.is_empty() {
            return None;
        }
        let files = counted(self.unbuilt_files.len(), "source file");
        let paths = some_of(self.unbuilt_files.iter().cloned(), NAMED);
        Some(format!("Not compiled, and so not counted: {files} ({paths})").into())
    }

    fn builds_remark(&self) -> Option<Paragraph> {
        let head = format!("The union of {}:", counted(self.builds.len(), "build"));
        list(head, self.builds.clone(), NAMED_IN_FULL)
    }

    pub(super) fn generated_remark(&self) -> Option<Paragraph> {
        if self.generated.is_empty() {
            return None;
        }
        let lines = self.generated.iter().map(|it| it.last_line - it.line + 1);
        let lines = counted(lines.sum::<u32>() as usize, "line");
        let places = counted(self.generated.len(), "place");
        let most = if self.diff { NAMED_IN_FULL } else { NAMED };
        let named = some_of(self.generated.iter().map(lines_of), most);
        Some(format!("Left out as `Generated`: {lines} in {places} ({named})").into())
    }

    pub(super) fn ignored_remark(&self) -> Option<Paragraph> {
        let comments = counted(self.ignored.len(), "`firmcov: ignore` comment");
        let details = self.ignored.iter().map(ignored_line).collect();
        if self.diff {
            let head = format!("Set aside in this change, by {comments}:");
            return list(head, details, CHANGED_IGNORES_NAMED);
        }
        list(format!("Set aside by {comments}:"), details, NAMED_IN_FULL)
    }

    fn unstable_remark(&self) -> Option<Paragraph> {
        if self.unstable.is_empty() {
            return None;
        }
        let places: BTreeSet<String> = self
            .unstable
            .iter()
            .map(|it| place(&it.path, it.line))
            .collect();
        let places = some_of(places, NAMED);
        let elements = counted(self.unstable.len(), "unstable element");
        Some(format!("{elements}, covered by some reruns only: {places}").into())
    }

    fn sites_remark(&self) -> Option<Paragraph> {
        if self.set_aside.is_empty() {
            return None;
        }
        let mut parts = Vec::new();
        for fate in ["skipped", "ignored", SetAside::REVERTED] {
            let sites = self.set_aside.iter().filter(|site| site.fate == fate);
            let places: Vec<String> = sites.map(|site| place(&site.path, site.line)).collect();
            match places.len() {
                0 => {}
                count if fate == SetAside::REVERTED => {
                    parts.push(format!("{count} {fate} ({})", some_of(places, NAMED)));
                }
                count => parts.push(format!("{count} {fate}")),
            }
        }
        let parts = parts.join(", ");
        Some(format!("Sites not rewritten: {parts}; --out writes the reasons.").into())
    }

    fn stale_remark(&self) -> Option<Paragraph> {
        if self.stale_ignores.is_empty() {
            return None;
        }
        let places = some_of(
            self.stale_ignores.iter().map(|it| place(&it.path, it.line)),
            NAMED,
        );
        Some(format!("Stale `firmcov: ignore` comments, which set nothing aside: {places}").into())
    }

    fn unmeasured_remark(&self) -> Option<Paragraph> {
        let all = self.unmeasured.iter().map(|entry| &entry.code);
        let parsed: Vec<_> = all.filter(|code| !code.unparsed).collect();
        if parsed.is_empty() {
            return None;
        }
        let places = counted(parsed.len(), "place");
        let reasons: BTreeSet<String> = parsed.iter().map(|code| code.reason.clone()).collect();
        let reasons = some_of(reasons, NAMED);
        Some(format!("Unmeasured code in {places} ({reasons})").into())
    }
}

fn lines_of(code: &Unbuilt) -> String {
    format!("{}:{}", code.path, line_range(code.line, code.last_line))
}

fn ignored_line(entry: &IgnoredEntry) -> String {
    let mut extent = entry.kind.name().to_owned();
    if entry.kind != IgnoredKind::Rewrite {
        let statements = counted(entry.statements, "statement");
        extent += &format!(": {statements}, {}", counted(entry.cases, "case"));
    }
    let reason = clip(&entry.reason, 200);
    format!("{}: {reason} ({extent})", place(&entry.path, entry.line))
}

/// `None` without details.
fn list(head: String, mut details: Vec<String>, most: usize) -> Option<Paragraph> {
    let count = details.len();
    if count > most {
        details.truncate(most);
        details.push(format!("and {} more", count - most));
    }
    (count > 0).then_some(Paragraph { head, details })
}
