//! A case, in words: the input that would try it, and the fault that passes while no test does.

use super::doubts::reason;
use super::quoted_code::{Chain, compared, setting, stripped};
use crate::coverage::{Case, CaseKind};
use crate::fragility::CaseWording;

pub(super) const WORDING: CaseWording = CaseWording {
    untried: never_tried,
    flakily_tried,
    doubt: reason,
};

/// More operands of one chain than this are spoken of together.
const MOST_NAMED_OPERANDS: usize = 3;

/// What a test does to try a case.
struct Input {
    verb: Verb,
    object: String,
}

enum Verb {
    /// The object is a state, such as "`a` false".
    Have,
    /// The object is an event, such as "`f()` fail".
    Make,
    Call,
}

/// Says that no test tries the case, and what fault would therefore pass.
pub(crate) fn never_tried(case: &Case) -> String {
    if let Some(sentence) = &case.sentence {
        return sentence.filled();
    }
    let gap = format!("no test {}", input(&case.kind).as_done());
    match passing_fault(&case.kind) {
        Some(fault) => format!("{gap}, so {fault}"),
        None => gap,
    }
}

fn flakily_tried(case: &Case) -> String {
    format!("without flaky tests, {}", never_tried(case))
}

/// What a tester must do to try the case, as in "make `bits == 128`".
pub(crate) fn action(case: &Case) -> String {
    if let Some(sentence) = &case.sentence
        && matches!(case.kind, CaseKind::Custom { .. } | CaseKind::Unknown)
    {
        return format!("add a test, since {}", sentence.filled());
    }
    let Input { verb, object } = input(&case.kind);
    match verb {
        Verb::Have | Verb::Make => format!("make {object}"),
        Verb::Call => format!("call {object}"),
    }
}

impl Input {
    /// To follow "no test" or "a test".
    fn as_done(&self) -> String {
        let verb = match self.verb {
            Verb::Have => "has",
            Verb::Make => "makes",
            Verb::Call => "calls",
        };
        format!("{verb} {}", self.object)
    }
}

fn input(kind: &CaseKind) -> Input {
    let verb = match kind {
        CaseKind::Arm { .. } | CaseKind::Exit { .. } | CaseKind::Unknown => Verb::Make,
        CaseKind::Entry { .. } => Verb::Call,
        _ => Verb::Have,
    };
    let object = match kind {
        CaseKind::Operand {
            expression,
            operand,
            value,
        } => operand_in_setting(expression, operand, *value),
        CaseKind::FlagOperand {
            flag,
            operand,
            value,
        } => format!("`{operand}` {value} when `{flag}` is read"),
        CaseKind::Bound {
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
        } => format!("`{test}` {value} at `{expression}`"),
        CaseKind::AtBound { left, right, .. } => equality(left, right),
        CaseKind::RangeEnd { subject, end, .. } => format!("`{subject}` equal to `{end}`"),
        CaseKind::Arm { alternative } if matches!(alternative.as_str(), "default" | "_") => {
            format!("a value fall to `{alternative}`")
        }
        CaseKind::Arm { alternative } => format!("`{alternative}` match"),
        CaseKind::Exit { expression } => format!("`{expression}` fail"),
        CaseKind::Entry {
            function: Some(name),
        } => format!("`{name}`"),
        CaseKind::Entry { function: None } => "this anonymous function".into(),
        CaseKind::Sequence {
            guard,
            value,
            earlier,
            earlier_value,
        } => format!("`{guard}` {value} after `{earlier}` was {earlier_value}"),
        CaseKind::Unknown => "a case here happen".into(),
    };
    Input { verb, object }
}

fn equality(left: &str, right: &str) -> String {
    let compared_things = match (left, right) {
        (call, "0") | ("0", call) => compared(call),
        _ => None,
    };
    match compared_things {
        Some([one, other]) => format!("`{one}` equal to `{other}`"),
        None => format!("`{left} == {right}`"),
    }
}

/// The operand's value, and those that the earlier ones need for it to be evaluated.
fn operand_in_setting(expression: &str, operand: &str, value: bool) -> String {
    let own = format!("`{operand}` {value}");
    let Some(setting) = setting(expression, operand) else {
        return format!("{own} in `{expression}`");
    };
    let mut needs: Vec<String> = setting.chains.iter().flat_map(needs_of).collect();
    match needs.pop() {
        None => own,
        Some(only) if needs.is_empty() => format!("{own} while {only}"),
        Some(last) => format!("{own} while {} and {last}", needs.join(", ")),
    }
}

fn needs_of(chain: &Chain<'_>) -> Vec<String> {
    let Chain {
        connective,
        earlier,
        value,
    } = chain;
    if earlier.len() > MOST_NAMED_OPERANDS {
        let count = earlier.len();
        return vec![format!(
            "the {count} operands of `{connective}` before it are {value}"
        )];
    }
    let need = |other: &&str| {
        let (code, value) = stripped(other, *value);
        format!("`{code}` is {value}")
    };
    earlier.iter().map(need).collect()
}

/// The change to the code that no test would notice.
fn passing_fault(kind: &CaseKind) -> Option<String> {
    match kind {
        CaseKind::Operand {
            expression,
            operand,
            value,
        } => {
            let neutral = setting(expression, operand).and_then(|it| it.neutral_value());
            Some(if neutral == Some(!value) {
                "this check could be dropped".into()
            } else {
                format!("it could be replaced by `{}`", !value)
            })
        }
        CaseKind::AtBound { operator, .. } => {
            let other = match operator.strip_suffix('=') {
                Some(strict) => strict.to_owned(),
                None => format!("{operator}="),
            };
            Some(format!("`{operator}` could be `{other}`"))
        }
        CaseKind::RangeEnd {
            range,
            is_inclusive,
            ..
        } => Some(if *is_inclusive {
            format!("`{range}` could leave it out")
        } else {
            format!("`{range}` could include it")
        }),
        CaseKind::Arm { .. } => Some("this alternative could be dropped".into()),
        CaseKind::Exit { .. } => Some("`?` could be `.unwrap()`".into()),
        CaseKind::Entry { .. } => Some("it could do anything".into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::tests::case_of;

    fn operand(expression: &str, operand: &str, value: bool) -> String {
        never_tried(&case_of(CaseKind::Operand {
            expression: expression.into(),
            operand: operand.into(),
            value,
        }))
    }

    fn bound(left: &str, operator: &str, right: &str) -> Case {
        case_of(CaseKind::AtBound {
            left: left.into(),
            operator: operator.into(),
            right: right.into(),
        })
    }

    #[test]
    fn an_operand_comes_with_what_the_earlier_ones_must_be() {
        let access = "admin || (age >= 18 && !blocked)";
        assert_eq!(
            operand(access, "blocked", true),
            "no test has `blocked` true while `admin` is false and `age >= 18` is true, \
             so this check could be dropped"
        );
        assert_eq!(
            operand(access, "admin", false),
            "no test has `admin` false, so it could be replaced by `true`"
        );
        assert_eq!(
            operand("!(f(a || b, '&') & !c)", "f(a || b, '&')", false),
            "no test has `f(a || b, '&')` false, so this check could be dropped"
        );
    }

    #[test]
    fn a_long_chain_is_summed_up_and_a_repeated_operand_is_not_guessed_at() {
        assert!(
            operand("a || b || c || d || e", "e", true)
                .contains("`e` true while the 4 operands of `||` before it are false")
        );
        assert!(operand("a && b || a && c", "a", true).contains("`a` true in `a && b || a && c`"));
    }

    #[test]
    fn a_bound_names_its_input_and_its_fault() {
        assert_eq!(
            never_tried(&bound("bits", ">", "128")),
            "no test has `bits == 128`, so `>` could be `>=`"
        );
        assert_eq!(
            action(&bound("a.b().compareTo(f(c, d))", "<=", "0")),
            "make `a.b()` equal to `f(c, d)`"
        );
        assert_eq!(
            action(&bound("0", "<", "order.compare(x, y)")),
            "make `x` equal to `y`"
        );
    }

    #[test]
    fn long_code_is_quoted_whole() {
        let long = "x".repeat(300);
        assert!(never_tried(&bound(&long, "<", "n")).contains(&long));
    }
}
