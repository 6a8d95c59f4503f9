//! What a rewrite must know before it copies, moves or adds Rust code.

use super::Rust;
use super::{closures, macros, temporaries};
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::questions::{Recording, Rewriting};
use crate::syntax::tree::Node;

/// From this edition on, a block's value and a failed `if let` drop their temporaries early.
const EARLY_DROP_EDITION: u16 = 2024;

impl Rewriting for Rust {
    fn uncopyable_declaration(&self, node: Node<'_>, facts: &Facts) -> Option<String> {
        match node.kind() {
            Kind::Function | Kind::Class | Kind::Module | Kind::MacroRules => {
                Some("an item".into())
            }
            Kind::Item if declares_static_or_type(node) => Some("a static or a type".into()),
            Kind::Macro => macros::state_in(node, facts),
            _ => None,
        }
    }

    fn names_closure(&self, expression: Node<'_>) -> bool {
        closures::names_closure(expression)
    }

    fn leaves_temporaries(&self, expression: Node<'_>, facts: &Facts) -> bool {
        temporaries::leaves_temporaries(expression, facts)
    }

    fn drops_after_block(&self, statement: Node<'_>, facts: &Facts) -> bool {
        statement.is_tail()
            && statement.tree.edition < EARLY_DROP_EDITION
            && temporaries::leaves_temporaries(statement, facts)
    }

    fn failed_match_holds_nothing(&self, guard: Node<'_>, moved: Node<'_>, facts: &Facts) -> bool {
        let drops_early =
            guard.tree.edition >= EARLY_DROP_EDITION && moved.next_sibling().is_some();
        drops_early || temporaries::holds_nothing(guard, facts)
    }

    /// The parted form is `let pattern = if .. { ..; value } else { ..; value };`.
    fn can_part(&self, declaration: Node<'_>, value: Node<'_>, _facts: &Facts) -> bool {
        let Some(pattern) = declaration.child(Role::Pattern) else {
            return false;
        };
        if declaration.child(Role::Else).is_some()
            || is_block(value)
            || begins_like_statement(value)
        {
            return false;
        }

        // A block would move all of a place, of which the pattern may only take or borrow a part.
        let is_place = matches!(
            value.without_parens().kind(),
            Kind::Name | Kind::Member | Kind::Index | Kind::Unary
        );
        let takes_all = pattern.name().is_some() && !pattern.mentions("ref");
        (takes_all || !is_place) && !closures::names_closure(value)
    }

    /// A `let` brings its names into scope only after its value, wherever it begins.
    fn name_declared_sooner<'t>(&self, _declaration: Node<'t>) -> Option<&'t str> {
        None
    }

    fn alternatives<'t>(&self, arm: Node<'t>) -> Vec<Node<'t>> {
        arm.children()
            .filter(|child| child.is(Kind::Alternatives))
            .flat_map(Node::children)
            .collect()
    }

    /// An `#[allow]` wouldn't do, since it is an error under `#[forbid]`.
    fn dummy_read(&self, name: &str) -> Option<String> {
        Some(format!(" let _ = &{name};"))
    }

    fn recording(&self, name: &str, negated: bool) -> Recording {
        let not = if negated { "!" } else { "" };
        Recording {
            declaration: format!("let mut {name} = false; "),
            before: format!("({{ {name} = {not}"),
            after: format!("; {not}{name} }})"),
        }
    }
}

fn declares_static_or_type(item: Node<'_>) -> bool {
    let mut is_lifetime = false;
    for word in item.tokens() {
        if matches!(word, "static" | "struct" | "enum" | "union") && !is_lifetime {
            return true;
        }
        is_lifetime = word == "'";
    }
    false
}

fn is_block(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Block | Kind::MarkedBlock | Kind::Const)
}

/// At the start of a statement, `match a { .. } + 1` would end at the brace.
fn begins_like_statement(value: Node<'_>) -> bool {
    value
        .subtree()
        .skip(1)
        .take_while(|node| node.span().start == value.span().start)
        .any(|node| {
            is_block(node) || node.is_loop() || matches!(node.kind(), Kind::If | Kind::Switch)
        })
}
