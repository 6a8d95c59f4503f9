//! A doubt, in words.

use crate::coverage::Doubt;

/// Why the case is left out of case coverage and of the findings.
pub(crate) fn reason(doubt: &Doubt) -> String {
    match doubt {
        Doubt::RuledOut { code, line } => format!("it can't happen, given `{code}` on line {line}"),
        Doubt::NeverBelow { code, least } if least == "0" => {
            format!("it can't happen, since `{code}` is never negative")
        }
        Doubt::NeverBelow { code, least } => {
            format!("it can't happen, since `{code}` is never below {least}")
        }
        Doubt::NeverAbove { code, greatest } => {
            format!("it can't happen, since `{code}` is never above {greatest}")
        }
        Doubt::OtherBuild { code } => format!("it can't happen in this build, given `{code}`"),
        Doubt::NeverFails => "it can't happen, since this never fails".into(),
        Doubt::DeclaredUnreachable { code } => format!("it leads straight to `{code}`"),
        Doubt::InAssertion => "it lies in an assertion that only debugging turns on".into(),
        Doubt::SameAtBound => "both branches do the same at the bound".into(),
        Doubt::LimitOfType => "it guards against overflow at the limit of a type".into(),
        Doubt::Boilerplate { method } => format!("it is a routine part of `{method}`"),
        Doubt::Logging => "it decides only what is logged".into(),
        Doubt::CapacityHint => "it decides only how much memory is reserved".into(),
        Doubt::FormatterError => "it only passes on an error of the formatter's writer".into(),
        Doubt::UtilityConstructor => "this constructor only keeps the class from being made".into(),
        Doubt::ClassLoading => "it runs as the class loads, with no input from a test".into(),
    }
}
