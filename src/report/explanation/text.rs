//! An explanation, for the terminal.

use std::fmt::{self, Display, Formatter};

use super::answer::{Explanation, Tried};
use super::entries::Entry;
use crate::coverage::Place;
use crate::fragility::CaseState;
use crate::report::prose::NAMED;
use crate::text::{counted, line_range, printable};

const TESTS_SHOWN: usize = 10;

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut blocks = vec![self.heading()];
        blocks.extend(self.entries_by_line());
        blocks.push(self.left_out_lines());
        blocks.push(self.trying_tests());
        let warnings = self.warnings.iter();
        blocks.push(warnings.map(|it| format!("Warning: {it}")).collect());

        for block in blocks.iter().filter(|block| !block.is_empty()) {
            for line in block {
                writeln!(f, "{}", printable(line))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl Explanation {
    fn heading(&self) -> Vec<String> {
        let mut subject = self.path.clone();
        if let Some(lines) = self.lines {
            subject += &format!(":{}", line_range(lines.first, lines.last));
        }
        vec![
            format!("{subject}, in {}.", self.run.title()),
            self.summary(),
        ]
    }

    fn summary(&self) -> String {
        let mut parts = Vec::new();
        for (count, noun) in [
            (self.cases.unwrap_or_default(), "case"),
            (self.statements, "statement"),
            (self.outcomes, "outcome"),
        ] {
            let Tried { tried, total } = count;
            if total > 0 {
                parts.push(format!("{tried} of {}", counted(total, noun)));
            }
        }
        if !parts.is_empty() {
            return format!("Tests try {}.", parts.join(", "));
        }

        let is_blank = self.entries.is_empty() && self.left_out.is_empty();
        match self.nearest_line {
            Some(line) if is_blank => {
                format!("Nothing is counted here. The nearest line that counts is {line}.")
            }
            _ => "Nothing is counted here.".into(),
        }
    }

    /// A block for each line. Of a whole file, only what isn't plainly tried is shown.
    fn entries_by_line(&self) -> Vec<Vec<String>> {
        let mut shown: Vec<&Entry> = self.entries.iter().collect();
        if self.lines.is_none() {
            shown.retain(|entry| entry.state != CaseState::Tried);
            shown = without_uncalled_code(shown);
        }
        shown.retain(|entry| !self.is_told_by_a_case(entry));
        let source: Vec<&str> = self.text.lines().collect();

        let mut blocks = Vec::new();
        for entries in shown.chunk_by(|one, next| one.line == next.line) {
            let number = entries[0].line;
            let code = source.get((number as usize).wrapping_sub(1));
            let code = code.unwrap_or(&"").trim().replace('\t', " ");
            let mut block = vec![format!("{number:>5} | {code}")];
            for entry in entries {
                block.extend(Self::entry_lines(entry));
            }
            blocks.push(block);
        }
        blocks
    }

    /// The outcome of a lone condition or of an arm is a case as well.
    fn is_told_by_a_case(&self, entry: &Entry) -> bool {
        let tells_it = |case: &Entry| match case.kind {
            "operand" => Some(case.place) == entry.lone_condition && case.state == entry.state,
            "arm" => case.place.start == entry.place.start && case.state == entry.state,
            _ => false,
        };
        entry.kind == Entry::OUTCOME && self.entries.iter().any(tells_it)
    }

    fn entry_lines(entry: &Entry) -> Vec<String> {
        let state = match entry.state {
            CaseState::Tried => "tried",
            CaseState::Untried => "untried",
            CaseState::Flaky => "flaky",
            CaseState::Unstable => "unstable",
            CaseState::Doubtful => "doubtful",
            CaseState::Ignored => "ignored",
        };
        let mut lines = vec![format!("{:8}{state:<9} {}", "", entry.message)];

        let detail = match entry.state {
            CaseState::Untried => entry
                .nearest_test
                .as_ref()
                .map(|it| format!("start from {it}")),
            CaseState::Doubtful | CaseState::Ignored => {
                entry.reason.as_ref().map(|it| format!("reason: {it}"))
            }
            _ if entry.test_count == 0 => Some("outside any test".into()),
            CaseState::Tried => Some(format!("by {}", names(entry))),
            CaseState::Flaky => Some(format!("only by flaky tests: {}", names(entry))),
            CaseState::Unstable => Some(format!("only in some rounds, by {}", names(entry))),
        };
        let extent = entry.uncalled_function.map(|function| {
            let lines = line_range(function.line, function.last_line);
            format!("nothing in it ({lines}) is tried")
        });
        lines.extend(extent.or(detail).map(|detail| format!("{:20}{detail}", "")));
        lines
    }

    fn left_out_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for code in &self.left_out {
            let range = line_range(code.line, code.last_line);
            lines.push(format!("{range:>5} is {}: {}", code.kind, code.reason));
        }
        lines
    }

    fn trying_tests(&self) -> Vec<String> {
        if self.lines.is_some() || self.tests.is_empty() {
            return Vec::new();
        }
        let mut lines = vec![format!(
            "The rest is tried by {}, each with the number of things that it tries:",
            counted(self.tests.len(), "test")
        )];
        for test in self.tests.iter().take(TESTS_SHOWN) {
            let remark = if test.flaky { " (flaky)" } else { "" };
            lines.push(format!("{:>5}  {}{remark}", test.tries, test.id));
        }
        if self.tests.len() > TESTS_SHOWN {
            let more = self.tests.len() - TESTS_SHOWN;
            lines.push(format!("{:7}and {more} more, which --json lists", ""));
        }
        lines
    }
}

/// The entry of a function that no test calls stands for all that is in it.
fn without_uncalled_code(mut entries: Vec<&Entry>) -> Vec<&Entry> {
    let mut uncalled: Option<Place> = None;
    entries.retain(|entry| {
        let is_inside = uncalled.is_some_and(|function| function.holds_start_of(entry.place));
        if !is_inside {
            uncalled = entry.uncalled_function;
        }
        !is_inside
    });
    entries
}

fn names(entry: &Entry) -> String {
    let named = entry.tests[..entry.tests.len().min(NAMED)].join(", ");
    match entry.test_count.saturating_sub(NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
