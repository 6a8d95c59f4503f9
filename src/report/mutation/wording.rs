//! The sentences that the terminal, Markdown, SARIF and the page share. None is escaped yet.

use std::collections::BTreeMap;

use super::MutationReport;
use crate::coverage::{Fault, Hindrance, Mutant, Operator, Sign, Status};
use crate::fragility::Escape;
use crate::language::Language;
use crate::report::prose::{NAMED, Paragraph, place};
use crate::syntax::one_line;
use crate::text::{clip, counted, percent, some_of};

/// Their ids are long.
const NAMED_TESTS: usize = 2;
/// Of each side of a change.
const LONGEST_CODE: usize = 100;
/// Of what stands before it on its line, and after it.
const LONGEST_CONTEXT: usize = 40;

/// A line of the user's, and the same with a fault in it.
pub(super) struct LineChange {
    pub before: String,
    pub after: String,
}

impl MutationReport {
    fn quote(&self, code: &str) -> String {
        one_line(code, self.mutation.language.unwrap_or(Language::Rust))
    }

    pub(super) fn original(&self, fault: &Fault) -> String {
        self.quote(fault.place.of(self.text_of(fault)))
    }

    /// As in "`a < b` becomes `a <= b`".
    pub(super) fn change(&self, fault: &Fault) -> String {
        let original = clip(&self.original(fault), LONGEST_CODE);
        let replacement = clip(&fault.replacement, LONGEST_CODE);
        match fault.operator {
            Operator::Call => format!("`{original}` is left out"),
            Operator::Value => format!("`{replacement}` is returned in place of `{original}`"),
            _ => format!("`{original}` becomes `{replacement}`"),
        }
    }

    pub(super) fn line_change(&self, fault: &Fault) -> LineChange {
        let text = self.text_of(fault);
        let earlier = text.get(..fault.place.start as usize).unwrap_or_default();
        let later = text.get(fault.place.end as usize..).unwrap_or_default();
        let start = earlier.rsplit(['\n', '\r']).next().unwrap_or_default();
        let start = start.trim_start();
        let end = later.split(['\n', '\r']).next().unwrap_or_default();

        let start = match start.char_indices().rev().nth(LONGEST_CONTEXT) {
            Some((offset, _)) => format!("…{}", &start[offset..]),
            None => start.into(),
        };
        let end = match end.char_indices().nth(LONGEST_CONTEXT) {
            Some((offset, _)) => format!("{}…", &end[..offset]),
            None => end.into(),
        };
        let line_with = |code: &str| {
            let line = format!("{start}{}{end}", clip(code, LONGEST_CODE));
            line.trim_end().to_owned()
        };
        let after = line_with(&fault.replacement);
        LineChange {
            before: line_with(&self.original(fault)),
            // Of a line that only makes a call, nothing is left.
            after: if after == ";" { String::new() } else { after },
        }
    }

    pub(super) fn test_id(&self, index: u32) -> &str {
        &self.mutation.tests[index as usize]
    }

    fn tests_of(&self, mutant: &Mutant) -> String {
        let ids = mutant
            .tests
            .iter()
            .map(|test| self.test_id(test).to_owned());
        some_of(ids, NAMED_TESTS)
    }

    /// What became of it, and in which tests.
    pub(super) fn fate(&self, mutant: &Mutant) -> String {
        let tests = self.tests_of(mutant);
        let Some(killer) = mutant.killer else {
            return match mutant.status {
                Status::Uncovered => "no test reaches it".into(),
                Status::Untried if tests.is_empty() => "it never changes a value".into(),
                Status::Untried => format!("it never changes a value in {tests}"),
                _ if tests.is_empty() => "it runs outside the tests, and none notices".into(),
                _ => format!("it changes a value, unnoticed, in {tests}"),
            };
        };
        let test = self.test_id(killer.test);
        let sign = match killer.sign {
            Sign::Failure => "fails",
            Sign::Steps => "runs past its budget of steps",
            Sign::Timeout => "times out",
        };
        match mutant.status {
            Status::FlakilyKilled => format!("only a flaky test notices: {test} {sign}"),
            _ => format!("{test} {sign}"),
        }
    }

    pub(super) fn sentence(&self, escape: &Escape<'_>) -> String {
        let first = escape.first();
        let Escape::Unchecked(mutants) = escape else {
            return format!("{}; {}", self.change(&first.fault), self.fate(first));
        };
        format!(
            "tests run `{}` and never check it: none of {} is noticed, such as that {}; {}",
            first.fault.function.as_deref().unwrap_or_default(),
            counted(mutants.len(), "fault"),
            self.change(&first.fault),
            self.fate(first)
        )
    }

    pub(super) fn headline(&self) -> String {
        let lines = if self.mutation.changed.is_some() {
            " on the changed lines"
        } else {
            ""
        };
        let mut headline = match self.score.total {
            0 => format!("There is no fault{lines} for tests to notice."),
            total => format!(
                "Tests notice {} of {}{lines} ({}).",
                self.score.killed,
                counted(total, "planted fault"),
                percent(self.score.share)
            ),
        };
        if let Some(shard) = self.shard {
            headline += &format!(
                " Shard {shard}: these figures are partial, and `firmcov merge` judges the gate."
            );
        }
        headline
    }

    /// The faults that aren't doubtful, by operator and status, under a row of headings.
    pub(super) fn table(&self) -> Vec<Vec<String>> {
        let row = |name: &str, is_in_row: &dyn Fn(Operator) -> bool| {
            let mut row = vec![name.to_owned()];
            for status in Status::ALL {
                let mutants = self.mutation.mutants.iter();
                let counted = mutants.filter(|it| it.status == status && it.fault.doubt.is_none());
                let count = counted.filter(|it| is_in_row(it.fault.operator)).count();
                row.push(count.to_string());
            }
            row
        };
        let headings = ["Fault"].into_iter().chain(Status::ALL.map(Status::name));
        let mut rows = vec![headings.map(String::from).collect()];
        rows.extend(Operator::ALL.map(|operator| row(operator.name(), &|it| it == operator)));
        rows.push(row("all", &|_| true));
        rows
    }

    pub(super) fn escapes_heading(&self, shown: usize, all: usize) -> String {
        match all {
            0 => "Each fault in covered code is noticed, or is doubtful.".into(),
            _ if shown >= all => "Covered code that no reliable test checks:".into(),
            _ => format!("The first {shown} of {all} places that are covered and not checked:"),
        }
    }

    pub(super) fn gate_summary(&self) -> Option<Paragraph> {
        let gate = self.gate.as_ref()?;
        let verdict = if gate.holds() { "holds" } else { "fails" };
        let mut details = Vec::new();
        if gate.missing > 0 {
            let missing = counted(gate.missing, "more fault");
            details.push(format!("Tests must notice {missing}."));
        }
        if !gate.unmeasured.is_empty() {
            let places = gate.unmeasured.iter().map(|it| place(&it.path, it.line));
            details.push(format!(
                "No fault can be planted in {}; rewrite or exclude that code.",
                some_of(places, NAMED)
            ));
        }
        Some(Paragraph {
            head: format!(
                "The gate --min-killed {} {verdict}.",
                percent(Some(gate.limit))
            ),
            details,
        })
    }

    /// What the score leaves out, and the warnings.
    pub(super) fn remarks(&self) -> Vec<Paragraph> {
        let mutants = &self.mutation.mutants;
        let mut remarks = Vec::new();
        let doubtful = mutants.iter().filter(|it| it.fault.doubt.is_some()).count();
        if doubtful > 0 {
            let doubtful = counted(doubtful, "doubtful fault");
            remarks.push(format!(
                "The score leaves out {doubtful}; --doubts lists them."
            ));
        }

        let mut places: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for unjudged in &self.mutation.unjudged {
            let at = place(&unjudged.fault.path, unjudged.fault.place.line);
            let reason = reason_for(&unjudged.hindrance);
            places.entry(reason).or_default().push(at);
        }
        for (reason, mut places) in places {
            let faults = counted(places.len(), "fault");
            places.dedup();
            let places = some_of(places, NAMED);
            remarks.push(format!("No verdict on {faults}, as {reason}: {places}."));
        }

        let unmeasured = &self.mutation.unmeasured;
        if !unmeasured.is_empty() {
            let lines: u32 = unmeasured.iter().map(|code| code.lines).sum();
            let places = unmeasured.iter().map(|it| place(&it.path, it.line));
            remarks.push(format!(
                "No fault can be planted in {}: {}.",
                counted(lines as usize, "unmeasured line"),
                some_of(places, NAMED)
            ));
        }
        let reused = mutants.iter().filter(|it| it.is_reused).count();
        if reused > 0 {
            let verdicts = counted(reused, "verdict");
            remarks.push(format!("Taken from the store: {verdicts}."));
        }
        let warnings = self.mutation.warnings.iter();
        remarks.extend(warnings.map(|warning| format!("Warning: {warning}")));
        remarks.into_iter().map(Paragraph::from).collect()
    }
}

pub(super) fn reason_for(hindrance: &Hindrance) -> &'static str {
    match hindrance {
        Hindrance::Rejected(_) => "the compiler rejects it",
        Hindrance::Ignored(_) => "a `firmcov: ignore` comment sets it aside",
        Hindrance::TableRow => "it would only drop a row of a static table",
        Hindrance::BuildTime => "its code runs only while the project is compiled",
        Hindrance::NoUsableTest => "its tests fail on their own even without it",
    }
}

/// With the compiler's words, or the comment's.
pub(super) fn full_reason_for(hindrance: &Hindrance) -> String {
    match hindrance {
        Hindrance::Rejected(detail) | Hindrance::Ignored(detail) => {
            format!("{}: {detail}", reason_for(hindrance))
        }
        _ => reason_for(hindrance).into(),
    }
}
