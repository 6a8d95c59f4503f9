//! A case, in words.

use crate::coverage::{Case, CaseKind};
use crate::fragility::CaseWording;

pub(super) const WORDING: CaseWording = CaseWording {
    untried: never_tried,
    flakily_tried,
};

const MOST_QUOTED_CHARACTERS: usize = 90;

/// Says that no test tries the case, in terms of the user's own line.
fn never_tried(case: &Case) -> String {
    let sentence = match &case.sentence {
        Some(sentence) => sentence.filled(),
        None => of_kind(&case.kind),
    };
    with_short_quotes(&sentence)
}

fn flakily_tried(case: &Case) -> String {
    format!("without flaky tests, {}", never_tried(case))
}

/// For an audit: tests try the case now, and didn't before.
pub(crate) fn newly_tried(case: &Case) -> String {
    format!("it is no longer so that {}", never_tried(case))
}

fn of_kind(kind: &CaseKind) -> String {
    match kind {
        CaseKind::Operand {
            expression,
            operand: test,
            value,
        }
        | CaseKind::Bound {
            comparison: expression,
            test,
            value,
            ..
        }
        | CaseKind::Custom {
            expression,
            guard: test,
            value,
            ..
        } => {
            format!("`{expression}` is never tried with `{test}` {value}")
        }
        CaseKind::FlagOperand {
            flag,
            operand,
            value,
        } => {
            format!("`{flag}` is never read with `{operand}` {value}")
        }
        CaseKind::AtBound { left, right, .. } => format!("no test has `{left} == {right}`"),
        CaseKind::RangeEnd { subject, end, .. } => format!("no test has `{subject} == {end}`"),
        CaseKind::Exit { expression } => format!("no test makes `{expression}?` return early"),
        CaseKind::Entry { .. } => "no test enters this function".into(),
        CaseKind::Arm { alternative } => format!("this arm is never taken by `{alternative}`"),
        CaseKind::Sequence {
            guard,
            value,
            earlier,
            earlier_value,
        } => {
            format!("`{guard}` is never {value} after `{earlier}` was {earlier_value}")
        }
        CaseKind::Unknown => "a case here is never tried".into(),
    }
}

/// Cuts each piece of code between backticks to a readable length.
fn with_short_quotes(sentence: &str) -> String {
    let mut parts = Vec::new();
    for (index, part) in sentence.split('`').enumerate() {
        let is_code = index % 2 == 1;
        parts.push(match part.char_indices().nth(MOST_QUOTED_CHARACTERS) {
            Some((end, _)) if is_code => format!("{}…", &part[..end]),
            _ => part.to_owned(),
        });
    }
    parts.join("`")
}
