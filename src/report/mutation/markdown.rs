//! The result of `firmcov mutate` as a comment on a pull request.

use super::MutationReport;
use crate::fragility::{Escape, escapes};
use crate::report::markdown::{
    LONGEST_LIST, as_many_as_fit, bullets, escape, escape_around_code, escape_whole, table,
};
use crate::report::prose::place;
use crate::text::printable;

pub(super) const HEADING: &str = "## Planted faults";

pub(super) fn comment(report: &MutationReport) -> String {
    let mut blocks = vec![HEADING.to_owned(), escape(&report.headline())];
    blocks.extend(report.gate_summary().map(|gate| bullets(&[gate])));
    if report.score.total > 0 {
        let escapes = escapes(&report.mutation);
        let items = as_many_as_fit(escapes.iter().map(|it| item(report, it)), LONGEST_LIST);
        blocks.push(table(&report.table()));
        blocks.push(report.escapes_heading(items.len(), escapes.len()));
        blocks.push(items.join("\n"));
    }
    let remarks = bullets(&report.remarks());
    if !remarks.is_empty() {
        blocks.extend(["### Remarks".to_owned(), remarks]);
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// Each line of code begins with its sign, so none can close the fence.
fn item(report: &MutationReport, found: &Escape<'_>) -> String {
    let mutant = found.first();
    let fault = &mutant.fault;
    let sentence = report.sentence(found);
    // The sentence quotes code between backticks, which can't be told from the user's own.
    let texts = [report.original(fault), report.fate(mutant)];
    let sentence = if texts.iter().any(|text| text.contains('`')) {
        escape_whole(&sentence)
    } else {
        escape_around_code(&sentence)
    };
    let change = report.line_change(fault);
    format!(
        "1. {}: {sentence}\n   ```diff\n   - {}\n   + {}\n   ```",
        escape(&place(&fault.path, fault.place.line)),
        printable(&change.before),
        printable(&change.after)
    )
}
