//! What a condition asks, in a normal form in which its usual spellings are equal.

use super::naming::Naming;
use crate::syntax::{Kind, Node, Role, tokens};

const OK: &str = "Ok ( _ )";
const LENGTH: &str = " . len ( )";

/// `x > 0`, `1 <= x` and `!(x < 1)` are one fact.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fact {
    pub text: String,
    /// Whether the code is true when the fact is false.
    pub is_negated: bool,
    /// The value that it examines, where code could pass that on without a case: all of a plain
    /// boolean, or what a pattern is tried on.
    pub subject: Option<String>,
}

impl Fact {
    pub fn of_operand(operand: Node, naming: &Naming) -> Self {
        let node = operand.without_parens();
        let known = match node.kind() {
            Kind::Not => node
                .child(Role::Value)
                .map(|inner| Self::of_operand(inner, naming).negated()),
            Kind::Name => value_of_flag(node, naming).map(|value| Self::of_operand(value, naming)),
            Kind::Binary => Self::of_comparison(node, naming),
            Kind::Call => Self::of_call(node, naming),
            Kind::Macro | Kind::LetTest | Kind::Let => Self::of_pattern_test(node, naming),
            _ => None,
        };
        known.unwrap_or_else(|| Self::of_boolean(naming.of(node)))
    }

    /// The two sides of `comparison` are equal.
    pub fn of_bound(comparison: Node, naming: &Naming) -> Option<Self> {
        let (left, _, right) = comparison.operation()?;
        let [left, right] = compared_things([left, right], naming);
        Some(Self::equality(left, right))
    }

    pub fn of_exit(expression: Node, naming: &Naming) -> Self {
        Self::matching(naming.of(expression), OK.into()).negated()
    }

    /// `None` for a pattern that matches anything.
    pub fn of_pattern(subject: String, pattern: &str, naming: &Naming) -> Option<Self> {
        let pattern = without_bindings(pattern, naming);
        Some(match pattern.as_str() {
            "_" => return None,
            "Some ( _ )" => Self::matching(subject, "None".into()).negated(),
            "Err ( _ )" => Self::matching(subject, OK.into()).negated(),
            _ => Self::matching(subject, pattern),
        })
    }

    pub fn equality(one: String, other: String) -> Self {
        match (one.as_str(), other.as_str()) {
            (_, "true") => return Self::of_boolean(one),
            (_, "false") => return Self::of_boolean(one).negated(),
            ("true" | "false", _) => return Self::equality(other, one),
            _ => {}
        }
        let mut sides = [one, other].map(|side| usual_spelling(&side));
        sides.sort();
        Self::named(sides.join(" == "))
    }

    pub fn named(text: String) -> Self {
        Self {
            text,
            is_negated: false,
            subject: None,
        }
    }

    fn of_boolean(text: String) -> Self {
        Self {
            subject: Some(text.clone()),
            ..Self::named(text)
        }
    }

    fn matching(subject: String, pattern: String) -> Self {
        Self {
            subject: Some(subject.clone()),
            ..Self::equality(subject, pattern)
        }
    }

    fn negated(self) -> Self {
        Self {
            is_negated: !self.is_negated,
            ..self
        }
    }

    fn of_comparison(comparison: Node, naming: &Naming) -> Option<Self> {
        let (left, operator, right) = comparison.operation()?;
        let [left, right] = compared_things([left, right], naming);
        Some(match operator.as_str() {
            "==" => Self::equality(left, right),
            "!=" => Self::equality(left, right).negated(),
            "<" => Self::less(&left, &right),
            ">" => Self::less(&right, &left),
            ">=" => Self::less(&left, &right).negated(),
            "<=" => Self::less(&right, &left).negated(),
            _ => return None,
        })
    }

    /// An integer always stands on the right.
    fn less(lesser: &str, greater: &str) -> Self {
        let [lesser, greater] = [lesser, greater].map(usual_spelling);
        match (integer(&lesser), integer(&greater)) {
            (Some(number), None) => {
                Self::less(&greater, &number.saturating_add(1).to_string()).negated()
            }
            (None, Some(1)) if lesser.ends_with(LENGTH) => Self::equality(lesser, "0".into()),
            _ => Self::named(format!("{lesser} < {greater}")),
        }
    }

    fn of_call(call: Node, naming: &Naming) -> Option<Self> {
        let receiver = naming.of(call.child(Role::Receiver)?);
        let arguments = arguments_of(call, naming);
        let fact = match (call.name()?, arguments.as_slice()) {
            ("is_none", []) => return Some(Self::matching(receiver, "None".into())),
            ("is_some", []) => return Some(Self::matching(receiver, "None".into()).negated()),
            ("is_ok", []) => return Some(Self::matching(receiver, OK.into())),
            ("is_err", []) => return Some(Self::matching(receiver, OK.into()).negated()),
            ("is_empty" | "isEmpty", []) => Self::equality(receiver + LENGTH, "0".into()),
            ("equals" | "eq", [other]) => Self::equality(receiver, other.clone()),
            ("equals", [one, other]) => Self::equality(one.clone(), other.clone()),
            ("isNull", [value]) => Self::equality(value.clone(), "null".into()),
            ("nonNull", [value]) => Self::equality(value.clone(), "null".into()).negated(),
            _ => return None,
        };
        Some(Self {
            subject: Some(naming.of(call)),
            ..fact
        })
    }

    /// A `matches!` with a guard asks more than its pattern.
    fn of_pattern_test(test: Node, naming: &Naming) -> Option<Self> {
        if test.child(Role::Then).is_some() {
            return None;
        }
        let subject = naming.of(test.child(Role::Value)?);
        Self::of_pattern(subject, test.child(Role::Pattern)?.text(), naming)
    }
}

/// The value of a variable that is fixed before it is read here.
fn value_of_flag<'t>(read: Node, naming: &Naming<'t>) -> Option<Node<'t>> {
    let value = *naming.values_of(read.text()).first()?;
    let is_earlier = value.span().end <= read.span().start;
    (naming.is_fixed(read.text()) && is_earlier).then_some(value)
}

/// `a.compareTo(b) < 0` compares `a` with `b`, and so does `compare(a, b) < 0`.
fn compared_things([left, right]: [Node; 2], naming: &Naming) -> [String; 2] {
    let call = left.without_parens();
    if call.is(Kind::Call) && right.text() == "0" {
        let receiver = call.child(Role::Receiver).map(|it| naming.of(it));
        match (call.name(), receiver, arguments_of(call, naming).as_slice()) {
            (Some("compareTo"), Some(one), [other]) => return [one, other.clone()],
            (Some("compare"), _, [one, other]) => return [one.clone(), other.clone()],
            _ => {}
        }
    }
    [naming.of(left), naming.of(right)]
}

fn arguments_of(call: Node, naming: &Naming) -> Vec<String> {
    let list = call.child(Role::Arguments).into_iter();
    let arguments = list.flat_map(Node::children);
    arguments.map(|argument| naming.of(argument)).collect()
}

/// One spelling for a length, for an integer, and for a constant with or without its type's name.
fn usual_spelling(side: &str) -> String {
    if let Some(number) = integer(side) {
        return number.to_string();
    }
    for length in [" . size ( )", " . length ( )", " . length"] {
        if let Some(owner) = side.strip_suffix(length) {
            return format!("{owner}{LENGTH}");
        }
    }
    let is_of_path = |word: &str| word.starts_with(char::is_uppercase) || matches!(word, "." | ":");
    match side.rsplit_once(' ') {
        Some((_, last)) if side.split(' ').all(is_of_path) => last.into(),
        _ => side.into(),
    }
}

fn integer(spelling: &str) -> Option<i128> {
    spelling.replace([' ', '_'], "").parse().ok()
}

/// Java's `default` counts as a binding, since it matches anything too.
fn without_bindings(pattern: &str, naming: &Naming) -> String {
    let mut words: Vec<&str> = tokens(pattern, naming.language()).collect();
    words.retain(|word| !matches!(*word, "&" | "ref" | "mut"));
    for index in 0..words.len() {
        let is_path = matches!(words.get(index + 1), Some(&(":" | "(" | ".")));
        let is_literal =
            words[index].contains(['\'', '"']) || matches!(words[index], "true" | "false" | "null");
        if words[index].starts_with(char::is_lowercase) && !is_path && !is_literal {
            words[index] = "_";
        }
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Tree;
    use crate::syntax::testing::{java, rust};

    /// The text and the sign of each guard's fact.
    fn facts(tree: &Tree) -> Vec<(String, bool)> {
        let nodes: Vec<Node> = tree.root().subtree().collect();
        let naming = Naming::new(&nodes, tree.language);
        let guards = nodes.iter().filter(|node| node.role() == Role::Guard);
        let facts = guards.map(|&guard| Fact::of_operand(guard, &naming));
        facts.map(|fact| (fact.text, fact.is_negated)).collect()
    }

    fn in_rust(guards: &[&str]) -> Vec<(String, bool)> {
        let ifs: String = guards.iter().map(|it| format!("if {it} {{}} ")).collect();
        facts(&rust(&format!("fn f() {{ let flag = x > 0; {ifs} }}")))
    }

    fn in_java(guards: &[&str]) -> Vec<(String, bool)> {
        let ifs: String = guards.iter().map(|it| format!("if ({it}) {{}} ")).collect();
        facts(&java(&format!("class A {{ void f() {{ {ifs} }} }}")))
    }

    #[test]
    fn spellings_of_one_condition_are_one_fact() {
        for spellings in [
            in_rust(&["x > 0", "0 < x", "x >= 1", "!(x <= 0)", "!(*x < 1)", "flag"]),
            in_rust(&[
                "v.is_some()",
                "let Some(it) = &v",
                "!matches!(v, None)",
                "v != None",
            ]),
            in_rust(&["!s.is_empty()", "s.len() > 0", "0 != s.len()"]),
            in_rust(&["k == Kind::A", "matches!(k, A)"]),
            in_java(&["a.compareTo(b) >= 0", "b <= a", "!(Long.compare(a, b) < 0)"]),
            in_java(&["this.s.isEmpty()", "s.size() < 1", "s.length() == 0"]),
            in_java(&["!done", "done == false", "true != done"]),
        ] {
            assert!(spellings.len() > 1);
            assert!(
                spellings.iter().all(|it| *it == spellings[0]),
                "{spellings:?}"
            );
        }
    }

    #[test]
    fn other_conditions_are_other_facts() {
        let mut facts = in_rust(&["x > 0", "x >= 0", "x <= 0", "x == 0", "x > y", "y > x"]);
        facts.sort();
        facts.dedup();
        assert_eq!(facts.len(), 6);
    }
}
