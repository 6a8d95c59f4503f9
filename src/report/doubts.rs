//! A doubt, in words.

use crate::coverage::Doubt;

/// Why the case is left out of case coverage and of the findings.
pub(crate) fn reason(doubt: &Doubt) -> String {
    match doubt {
        Doubt::LimitOfType => "it lies at the limit of a type".into(),
        Doubt::DefensiveNullCheck => "a private method checks what its callers pass".into(),
        Doubt::SharedCondition => "both guards test the same condition".into(),
    }
}
