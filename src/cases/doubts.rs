//! The kinds of case that often can't happen.

use crate::coverage::{CaseKind, Doubt};
use crate::syntax::{Facts, Kind, Node, tokens};

/// `node` lies where the case does.
pub(crate) fn doubt(kind: &CaseKind, node: Node<'_>, _facts: &Facts) -> Option<Doubt> {
    let asked = match kind {
        CaseKind::Operand {
            expression,
            operand,
            ..
        } if expression == operand => return None,
        CaseKind::Operand { operand, .. } | CaseKind::FlagOperand { operand, .. } => operand,
        CaseKind::Bound { comparison, .. } => comparison,
        CaseKind::Sequence { earlier, .. } => earlier,
        CaseKind::Custom { guard, .. } => guard,
        _ => return None,
    };
    let words: Vec<&str> = tokens(asked, node.tree.language).collect();
    if words
        .iter()
        .any(|&word| matches!(word, "MAX" | "MAX_VALUE"))
    {
        return Some(Doubt::LimitOfType);
    }
    if let [name, "=" | "!", "=", "null"] = words[..]
        && is_parameter_of_private_method(name, node)
    {
        return Some(Doubt::DefensiveNullCheck);
    }
    if let CaseKind::Sequence { guard, earlier, .. } = kind
        && conditions(guard).any(|condition| conditions(earlier).any(|other| other == condition))
    {
        return Some(Doubt::SharedCondition);
    }
    None
}

fn is_parameter_of_private_method(name: &str, node: Node<'_>) -> bool {
    let Some(binding) = node.look_up(name) else {
        return false;
    };
    binding.is_in(Kind::Parameter) && binding.member().has_modifier("private")
}

fn conditions(guard: &str) -> impl Iterator<Item = &str> {
    let parts = guard
        .split(['&', '|'])
        .map(|part| part.trim_matches([' ', '!', '(', ')']));
    parts.filter(|part| !part.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;
    use crate::syntax::parse;

    fn doubt_in(method: &str, kind: &CaseKind) -> Option<Doubt> {
        let tree = parse(format!("class A {{ {method} }}"), Language::Java, 0).unwrap();
        doubt(
            kind,
            tree.node_at(tree.text.find("here").unwrap()),
            &Facts::default(),
        )
    }

    fn operand(operand: &str) -> CaseKind {
        CaseKind::Operand {
            expression: format!("{operand} || b"),
            operand: operand.into(),
            value: true,
        }
    }

    #[test]
    fn a_null_check_is_doubted_only_where_all_callers_are_in_sight() {
        let null = operand("token == null");
        assert_eq!(
            doubt_in("private void f(String token) { here(); }", &null),
            Some(Doubt::DefensiveNullCheck)
        );
        assert_eq!(
            doubt_in("public void f(String token) { here(); }", &null),
            None
        );
        assert_eq!(
            doubt_in("private void f() { String token = next(); here(); }", &null),
            None
        );
    }

    #[test]
    fn the_limit_of_a_type_is_doubted_but_not_a_limit_of_the_programs() {
        assert_eq!(
            doubt_in("int here;", &operand("n >= Long.MAX_VALUE")),
            Some(Doubt::LimitOfType)
        );
        assert_eq!(doubt_in("int here;", &operand("n >= MAX_TRIES")), None);
    }

    #[test]
    fn a_condition_that_is_asked_twice_is_doubted() {
        let after = |guard: &str| CaseKind::Sequence {
            guard: guard.into(),
            value: true,
            earlier: "stop && !has(x)".into(),
            earlier_value: true,
        };
        assert_eq!(
            doubt_in("int here;", &after("has(x)")),
            Some(Doubt::SharedCondition)
        );
        assert_eq!(doubt_in("int here;", &after("has(y)")), None);
    }
}
