//! Where control goes in Rust code, and which code the compiler runs itself.

use super::Rust;
use super::macros;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::questions::Flow;
use crate::syntax::tree::Node;

/// The ends of the paths of standard functions that never return.
const EXITING_FUNCTIONS: [&str; 5] = [
    "process::exit",
    "process::abort",
    "unreachable_unchecked",
    "resume_unwind",
    "handle_alloc_error",
];

impl Flow for Rust {
    /// A call is taken to return unless it is known not to.
    fn completes(&self, statement: Node<'_>, facts: &Facts) -> bool {
        match statement.kind() {
            Kind::Return | Kind::Break | Kind::Continue => false,
            // An attribute may disable the statement that would leave.
            Kind::Block => statement
                .statements()
                .all(|inner| inner.has_attributes() || self.completes(inner, facts)),
            Kind::Statement => self.completes(statement.without_semicolon(), facts),
            Kind::If => {
                part_completes(statement, Role::Then, facts)
                    || part_completes(statement, Role::Else, facts)
            }
            Kind::MarkedBlock => {
                let has_label = statement.name().is_some();
                part_completes(statement, Role::Body, facts)
                    || (has_label && may_break(statement, facts))
            }
            Kind::Loop => may_break(statement, facts),
            Kind::Switch => statement
                .children()
                .filter(|child| child.is(Kind::Arm))
                .filter_map(Node::last_child)
                .any(|body| self.completes(body, facts)),
            Kind::Macro => !macros::always_exits(statement, facts),
            Kind::Call => !never_returns(statement, facts),
            _ => true,
        }
    }

    /// rustc takes every `while` to be able to end, whatever its guard.
    fn has_doubtful_loop(&self, _statement: Node<'_>, _facts: &Facts) -> bool {
        false
    }

    fn is_tail(&self, node: Node<'_>) -> bool {
        node.is_listed() && node.next_sibling().is_none() && !node.text().ends_with(';')
    }

    fn is_compile_time(&self, node: Node<'_>) -> bool {
        match node.kind() {
            Kind::Const => true,
            // rustc promotes `&{ 1 + 2 }` to a constant, which lives for ever.
            Kind::Block => node.is_in(Kind::Borrow) && node.subtree().skip(1).all(can_be_promoted),
            _ => false,
        }
    }

    fn is_run_time(&self, node: Node<'_>) -> bool {
        for outer in node.ancestors() {
            if self.is_compile_time(outer) {
                return false;
            }
            if matches!(
                outer.kind(),
                Kind::Function | Kind::Closure | Kind::Rule | Kind::Deferred
            ) {
                return true;
            }
        }
        false
    }
}

/// A part that is missing completes.
fn part_completes(statement: Node<'_>, role: Role, facts: &Facts) -> bool {
    statement
        .child(role)
        .is_none_or(|part| Rust.completes(part, facts))
}

/// Whether a `break` inside this loop or labelled block may be aimed at it.
fn may_break(target: Node<'_>, facts: &Facts) -> bool {
    target.subtree().any(|node| match node.kind() {
        Kind::Break => is_aimed_at(node, target),
        Kind::Macro => macros::may_break(node, facts),
        _ => false,
    })
}

fn is_aimed_at(jump: Node<'_>, target: Node<'_>) -> bool {
    let words: Vec<&str> = jump.tokens().take(3).collect();
    match words[..] {
        [_, "'", label] => target.name().and_then(|name| name.strip_prefix('\'')) == Some(label),
        _ => jump.ancestors().find(|outer| outer.is_loop()) == Some(target),
    }
}

fn never_returns(call: Node<'_>, facts: &Facts) -> bool {
    let path = call.name().unwrap_or_default();
    if EXITING_FUNCTIONS.iter().any(|known| path.ends_with(known)) {
        return true;
    }

    let name = macros::called_name(call);
    let returned: Vec<&str> = facts.types_named(name).collect();
    if returned != ["!"] {
        return false;
    }

    // The project's function never returns, but the call may mean another one of that name.
    let root = path.split("::").next();
    let is_own_path = path == name || matches!(root, Some("crate" | "self" | "super" | "Self"));
    let is_own_receiver = call
        .child(Role::Receiver)
        .is_none_or(|receiver| receiver.text() == "self");
    is_own_path && is_own_receiver && call.look_up(name).is_none()
}

fn can_be_promoted(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Name => node.resolve().is_none(),
        Kind::Literal | Kind::Binary | Kind::Unary | Kind::Paren | Kind::Other => true,
        Kind::Range => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{first, rust};

    fn body_completes(body: &str) -> bool {
        let tree = rust(&format!("fn f() {{ {body} }} fn die() -> ! {{ panic!() }}"));
        Rust.completes(first(&tree, Kind::Block), &Facts::of([&tree]))
    }

    #[test]
    fn only_its_own_break_ends_a_loop() {
        assert!(body_completes("'out: loop { loop { break 'out; } }"));
        assert!(!body_completes("loop { loop { break; } }"));
    }

    #[test]
    fn a_call_exits_only_if_it_surely_means_the_function_that_never_returns() {
        assert!(!body_completes("die();"));
        assert!(body_completes("other::die();"));
        assert!(body_completes("#[cfg(unix)] die();"));
    }
}
