//! Whether control can run off the end of a Java statement (JLS 14.22).

use super::Java;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::questions::Flow;
use crate::syntax::tree::Node;

/// How many final variables that name one another are followed.
const MOST_ALIASES: usize = 8;

impl Flow for Java {
    fn completes(&self, statement: Node<'_>, _facts: &Facts) -> bool {
        completes(statement)
    }

    fn has_doubtful_loop(&self, statement: Node<'_>, facts: &Facts) -> bool {
        statement
            .subtree()
            .filter(|node| node.is_loop())
            .filter_map(|the_loop| the_loop.child(Role::Guard))
            .any(|guard| facts.is_constant(guard) && truth_of(guard).is_none())
    }

    fn is_tail(&self, _node: Node<'_>) -> bool {
        false
    }

    fn is_compile_time(&self, _node: Node<'_>) -> bool {
        false
    }

    fn is_run_time(&self, _node: Node<'_>) -> bool {
        true
    }
}

fn completes(statement: Node<'_>) -> bool {
    match statement.kind() {
        Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Yield => false,
        // javac refuses statements that can't be reached, so the last one decides.
        Kind::Block | Kind::Group => statement.statements().last().is_none_or(completes),
        Kind::Statement => completes(statement.without_semicolon()),
        Kind::If => part_completes(statement, Role::Then) || part_completes(statement, Role::Else),
        Kind::Synchronized => part_completes(statement, Role::Body),
        Kind::Labelled => statement.last_child().is_none_or(completes) || has_break(statement),
        Kind::While | Kind::For => !is_endless(statement) || has_break(statement),
        Kind::Do => {
            let reaches_guard = part_completes(statement, Role::Body) || has_continue(statement);
            (reaches_guard && !is_endless(statement)) || has_break(statement)
        }
        Kind::Try => try_completes(statement),
        Kind::Switch => switch_completes(statement),
        _ => true,
    }
}

/// A part that is missing completes.
fn part_completes(statement: Node<'_>, role: Role) -> bool {
    statement.child(role).is_none_or(completes)
}

fn try_completes(statement: Node<'_>) -> bool {
    let mut handlers = statement
        .children()
        .filter(|child| child.is(Kind::Catch))
        .filter_map(|catch| catch.child(Role::Body));
    let finally = statement
        .child_of_kind(Kind::Finally)
        .and_then(|finally| finally.child_of_kind(Kind::Block));

    (part_completes(statement, Role::Body) || handlers.any(completes))
        && finally.is_none_or(completes)
}

fn switch_completes(switch: Node<'_>) -> bool {
    let is_exhaustive = switch
        .children()
        .flat_map(Node::children)
        .any(|node| node.is(Kind::CaseLabel) && makes_exhaustive(node));
    if !is_exhaustive || has_break(switch) {
        return true;
    }

    if let Some(group) = switch.last_child().filter(|last| last.is(Kind::Group)) {
        return completes(group);
    }
    switch
        .children()
        .filter(|child| child.is(Kind::Arm))
        .filter_map(Node::last_child)
        .any(completes)
}

/// javac requires a switch with such a label to cover every value.
fn makes_exhaustive(label: Node<'_>) -> bool {
    label
        .tokens()
        .any(|word| matches!(word, "default" | "null"))
        || label.child_of_kind(Kind::Pattern).is_some()
}

fn is_endless(the_loop: Node<'_>) -> bool {
    the_loop
        .child(Role::Guard)
        .is_none_or(|guard| truth_of(guard) == Some(true))
}

/// The value of `true`, of `false`, or of a final variable of this file that is given one of them.
fn truth_of(expression: Node<'_>) -> Option<bool> {
    let mut value = expression.without_parens();
    for _ in 0..=MOST_ALIASES {
        if let Ok(truth) = value.text().parse() {
            return Some(truth);
        }
        let binding = value.resolve()?;
        if !binding.declaration().has_modifier("final") {
            return None;
        }
        value = binding.initial_value()?.without_parens();
    }
    None
}

/// Whether a `break` inside `target` is aimed at it.
fn has_break(target: Node<'_>) -> bool {
    has_jump(target, Kind::Break, own_label(target))
}

/// Whether a `continue` inside the loop is aimed at it.
fn has_continue(the_loop: Node<'_>) -> bool {
    has_jump(
        the_loop,
        Kind::Continue,
        the_loop.parent().and_then(own_label),
    )
}

fn has_jump(target: Node<'_>, kind: Kind, label: Option<&str>) -> bool {
    let mut jumps = target.subtree().filter(|node| node.is(kind));
    jumps.any(|jump| match jump.child_of_kind(Kind::Word) {
        Some(named) => Some(named.text()) == label,
        None => innermost_target(jump) == Some(target),
    })
}

fn own_label(statement: Node<'_>) -> Option<&str> {
    if !statement.is(Kind::Labelled) {
        return None;
    }
    statement.child_of_kind(Kind::Word).map(Node::text)
}

/// Where a jump without a label is aimed.
fn innermost_target(jump: Node<'_>) -> Option<Node<'_>> {
    jump.ancestors()
        .find(|outer| outer.is_loop() || (outer.is(Kind::Switch) && jump.is(Kind::Break)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{first, java};

    fn body_completes(body: &str) -> bool {
        let tree = java(&format!("class A {{ void f() {{ {body} }} }}"));
        completes(first(&tree, Kind::Block))
    }

    #[test]
    fn only_its_own_break_ends_an_endless_loop() {
        assert!(body_completes("while (true) { break; }"));
        assert!(body_completes(
            "out: while (true) { for (;;) { break out; } }"
        ));
        assert!(!body_completes(
            "while (true) { switch (x) { default: break; } }"
        ));
    }

    #[test]
    fn a_finally_that_leaves_overrides_the_rest() {
        assert!(body_completes("try { return; } catch (E e) { }"));
        assert!(!body_completes("try { g(); } finally { return; }"));
    }
}
