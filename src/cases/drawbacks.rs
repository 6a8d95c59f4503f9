//! Signs in the source that a case is hard to try, or that trying it would show little. They only
//! lower its finding's rank: none is sure enough to make it doubtful.

use super::doubts::{binding_of, branch_after, unwrapped};
use crate::coverage::CaseKind;
use crate::language::Language;
use crate::syntax::{Facts, Kind, Node, NumberKind, Role, is_among};

/// Of a larger operand, only the start is read.
const MOST_NODES: usize = 200;
const MOST_NODES_OF_FUNCTION: usize = 1_000;
const MOST_ANCESTORS: usize = 60;
/// Past this, a test needs a large input to come to a bound.
const GREATEST_HANDY_NUMBER: i128 = 300;

const ROUTINE_METHODS: &str = "clone close drop equals finalize fmt hash hashCode main toString";
/// Words in the names of what a test can hardly control, and of what only affects speed.
const REMOTE_WORDS: &str = "alloc buf buffer cache cached capacity clock conn connection debug \
    elapsed env lock log logger metadata os pool socket stderr stdin stdout system terminal thread \
    timeout tty";
/// Calls that fail on a plain bad input.
const CHECKING_CALLS: &str = "checked_add checked_mul checked_sub find first from_str from_utf8 get \
    last next parse split_once strip_prefix strip_suffix to_str try_from try_into";

/// Zero where a caller of a public function can plainly supply the input. `node` is what the case is
/// about.
pub(crate) fn drawbacks(kind: &CaseKind, node: Node<'_>, facts: &Facts) -> u8 {
    let subject = subject_of(kind, node);
    let sum = of_function(node.member())
        + of_depth(node)
        + of_inputs(subject, facts)
        + of_words(subject)
        + of_kind(kind, node, facts);
    u8::try_from(sum).unwrap_or(u8::MAX)
}

/// The code whose value a test must control.
fn subject_of<'t>(kind: &CaseKind, node: Node<'t>) -> Node<'t> {
    if !matches!(kind, CaseKind::Arm { .. } | CaseKind::RangeEnd { .. }) {
        return node;
    }
    let matched = node.ancestors().find_map(|outer| match outer.kind() {
        Kind::Switch | Kind::Macro | Kind::LetTest | Kind::Let => outer.child(Role::Value),
        Kind::Call => outer.arguments().next(),
        _ => None,
    });
    matched.unwrap_or(node)
}

fn of_function(function: Node<'_>) -> u32 {
    let is_deprecated = function.has_modifier("Deprecated");
    let is_routine =
        function.has_name_among(ROUTINE_METHODS) && function.implemented_trait() != Some("Display");
    let hidden = match function.tree.language {
        Language::Java if function.has_modifier("private") => 14,
        Language::Java if !function.has_modifier("public") => 10,
        Language::Java => {
            let mut classes = function.ancestors().filter(|it| it.is(Kind::Class));
            if classes.all(|it| it.has_modifier("public")) {
                0
            } else {
                8
            }
        }
        Language::Rust if function.implemented_trait().is_some() => 6,
        Language::Rust => {
            // The keywords before `fn` belong to no node.
            let name = function.child(Role::Name).unwrap_or(function);
            let before = &function.tree.text[..name.span().start];
            let head = before
                .rsplit(['\n', ';', '{', '}'])
                .next()
                .unwrap_or_default();
            match (head.contains("pub "), head.contains("pub(")) {
                (true, _) => 0,
                (_, true) => 8,
                _ => 12,
            }
        }
    };
    // Such a doc test may try the case, and runs only under `--doctests`.
    let has_example = function.attributes().any(|it| it.text().contains("```"));
    hidden + points(is_routine, 40) + points(is_deprecated, 20) + points(has_example, 8)
}

/// Each check on the way to a case may be what rules it out.
fn of_depth(node: Node<'_>) -> u32 {
    let round_it = node.ancestors().take_while(|it| !it.is(Kind::Function));
    let cost = |outer: Node<'_>| match outer.kind() {
        Kind::Catch | Kind::Finally | Kind::Synchronized => 20,
        // Mostly an invariant, unless it is of what a caller passes.
        Kind::Macro if outer.called_name().starts_with("assert") => 14,
        Kind::If | Kind::Ternary | Kind::Switch | Kind::Closure => 2,
        _ if outer.is_loop() => 3,
        _ => 0,
    };
    round_it.take(MOST_ANCESTORS).map(cost).sum()
}

/// How far the least direct of its variables is from what a caller passes.
fn of_inputs(subject: Node<'_>, facts: &Facts) -> u32 {
    let names = subject.subtree().take(MOST_NODES).filter(|it| {
        let is_callee = it.role() == Role::Name;
        it.is(Kind::Name) && !is_callee && !facts.is_constant(*it)
    });
    names.filter_map(distance_of).max().unwrap_or(STATE)
}

/// The distance of what earlier calls have left in an object.
const STATE: u32 = 12;

/// `None` for the name of a type.
fn distance_of(name: Node<'_>) -> Option<u32> {
    let Some(binding) = binding_of(name) else {
        return (!name.text().starts_with(char::is_uppercase)).then_some(STATE);
    };
    let function = name.member();
    let declaration = binding.declaration();
    if !function.contains(binding) {
        return Some(STATE);
    }
    let assigns_it = |it: Node<'_>| {
        it.is(Kind::Assign) && it.child(Role::Left).map(Node::text) == Some(name.text())
    };
    let is_assigned = function
        .subtree()
        .take(MOST_NODES_OF_FUNCTION)
        .any(assigns_it);
    if declaration.is(Kind::Parameter) && !declaration.is_in(Kind::Closure) {
        return Some(points(is_assigned, 10));
    }
    let source = binding.initial_value().or(declaration.child(Role::Value));
    let is_parameter =
        |it: Node<'_>| binding_of(it).is_some_and(|it| it.declaration().is(Kind::Parameter));
    let is_direct = source.is_some_and(|it| it.subtree().take(MOST_NODES).any(is_parameter));
    Some(match (is_assigned, is_direct) {
        (true, _) => 18,
        (false, true) => 4,
        (false, false) => 10,
    })
}

fn of_words(subject: Node<'_>) -> u32 {
    let is_remote = |name: &str| words_of(name).iter().any(|it| is_among(it, REMOTE_WORDS));
    let names = subject.subtree().take(MOST_NODES);
    let mut names = names.filter(|it| matches!(it.kind(), Kind::Name | Kind::Word));
    let in_function = subject.member().name().is_some_and(is_remote);
    points(names.any(|it| is_remote(it.text())), 20) + points(in_function, 15)
}

/// The words of `bufLength` or of `BUF_LENGTH`, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_small = false;
    for character in name.chars() {
        if !character.is_alphabetic() || after_small && character.is_uppercase() {
            spaced.push(' ');
        }
        if character.is_alphabetic() {
            spaced.extend(character.to_lowercase());
        }
        after_small = character.is_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn of_kind(kind: &CaseKind, node: Node<'_>, facts: &Facts) -> u32 {
    match kind {
        CaseKind::Operand { value, .. } => of_operand(node, *value),
        CaseKind::AtBound { .. } => of_bound(node, facts),
        CaseKind::Exit { .. } => {
            let mut calls = node
                .subtree()
                .take(MOST_NODES)
                .filter(|it| it.is(Kind::Call));
            let is_check = calls.any(|it| is_among(it.called_name(), CHECKING_CALLS));
            if is_check { 8 } else { 30 }
        }
        CaseKind::Arm { .. } => points(!is_literal(node), 6) + points(does_nothing(node), 10),
        CaseKind::RangeEnd { end, .. } => points(is_open_end(end, node), 40),
        _ => 40,
    }
}

/// In a pattern, `i32::MIN..=-1` only spells `..=-1`.
fn is_open_end(end: &str, range: Node<'_>) -> bool {
    let is_sought = range.ancestors().take(2).any(|it| it.is(Kind::Call));
    !is_sought && (end.ends_with("::MIN") || end.ends_with("::MAX"))
}

fn does_nothing(alternative: Node<'_>) -> bool {
    let arm = alternative.lineage().find(|it| it.is(Kind::Arm));
    let body = arm.and_then(|it| it.child(Role::Body));
    body.is_some_and(|it| matches!(it.text(), "{}" | "()"))
}

fn is_literal(alternative: Node<'_>) -> bool {
    alternative
        .subtree()
        .last()
        .is_some_and(|it| it.is(Kind::Literal))
}

/// A test for null is mostly defensive, unless it is of what a caller passes.
fn of_operand(operand: Node<'_>, value: bool) -> u32 {
    let is_null_test = operand.is_comparison() && operand.children().any(|it| it.text() == "null");
    if !is_null_test {
        return points(operand.is(Kind::InstanceOf), 8);
    }
    let is_passed = |it: Node<'_>| it.is(Kind::Name) && distance_of(it) == Some(0);
    let is_refused = branch_after(operand, value).is_some_and(|it| unwrapped(it).is(Kind::Throw));
    if is_refused {
        return 4;
    }
    let is_public = operand.member().has_modifier("public");
    if is_public && operand.children().any(is_passed) {
        6
    } else {
        24
    }
}

fn of_bound(comparison: Node<'_>, facts: &Facts) -> u32 {
    let is_float = |it: Node<'_>| it.syntax().likely_number(it, facts) > Some(NumberKind::Integer);
    let is_large = |it: Node<'_>| {
        let declared = binding_of(it).and_then(Node::initial_value).unwrap_or(it);
        let is_code = declared.text().starts_with("0x") || declared.text().starts_with('\'');
        !is_code
            && declared
                .integer_value()
                .is_some_and(|it| it > GREATEST_HANDY_NUMBER)
    };
    points(comparison.children().any(is_float), 26)
        + points(comparison.children().any(is_large), 12)
}

fn points(applies: bool, points: u32) -> u32 {
    if applies { points } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::{find_case_sites, kinds_at};
    use crate::syntax::testing::rust;

    /// Of each bound, in source order.
    fn of_bounds(source: &str) -> Vec<u8> {
        let tree = rust(source);
        let facts = Facts::of([&tree]);
        let mut all = Vec::new();
        for site in find_case_sites(&tree, &facts, &|_| false) {
            let kinds = kinds_at(site, &tree);
            let bounds = kinds.iter().filter(|kind| kind.name() == "bound");
            all.extend(bounds.map(|kind| drawbacks(kind, site.about(&tree), &facts)));
        }
        all
    }

    #[test]
    fn the_open_end_of_a_pattern_ranks_below_its_other_end() {
        let ends = of_bounds("pub fn f(n: i32) -> bool { matches!(n, i32::MIN..=-1) }");
        assert!(ends[0] > ends[1], "{ends:?}");
    }

    #[test]
    fn a_function_with_a_doc_test_ranks_lower() {
        let function = "pub fn f(n: u8) -> bool { n < 9 }";
        let with_example = format!("/// ```\n/// f(9);\n/// ```\n{function}");
        assert!(of_bounds(&with_example) > of_bounds(function));
    }
}
