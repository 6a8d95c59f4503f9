//! What the source shows of an operand: its type, and whether it is pure.

use super::facts::Facts;
use super::kinds::{Kind, Role};
use super::tree::Node;

/// A type as the source spells it. What the name means depends on where it stands.
#[derive(Clone, Copy)]
pub(super) struct WrittenType<'t> {
    pub name: &'t str,
    pub place: Node<'t>,
}

impl<'t> Node<'t> {
    /// The type that this name is declared with, or that this expression is cast to.
    pub(super) fn written_type(self) -> Option<WrittenType<'t>> {
        let node = self.without_parens();
        if node.is(Kind::Cast) {
            let name = node.child(Role::Type)?.text();
            return Some(WrittenType { name, place: node });
        }
        node.resolve()?.type_of_binding()
    }

    /// The text of that type.
    pub fn type_as_written(self) -> Option<&'t str> {
        self.written_type().map(|written| written.name)
    }

    pub(super) fn type_of_binding(self) -> Option<WrittenType<'t>> {
        let name = self.declared_type()?;
        Some(WrittenType { name, place: self })
    }

    /// Whether evaluating this expression twice is harmless.
    pub fn is_pure(self, facts: &Facts) -> bool {
        let syntax = self.syntax();
        let mut parts = self.children().filter(|part| !part.is(Kind::Type));
        match self.kind() {
            Kind::Literal => true,
            Kind::Name | Kind::Member => syntax.is_pure_read(self, facts),
            Kind::Paren | Kind::And | Kind::Or | Kind::Cast => {
                parts.all(|part| part.is_pure(facts))
            }
            Kind::Binary if syntax.is_null_test(self) => parts.all(|part| part.is_pure(facts)),
            // On other types an operator may run the user's code.
            Kind::Binary | Kind::Not | Kind::Unary => {
                parts.all(|part| part.is_pure(facts) && part.is_primitive(facts))
            }
            _ => false,
        }
    }

    /// Whether the source shows beyond doubt that this expression has a primitive type.
    pub fn is_primitive(self, facts: &Facts) -> bool {
        let text = self.text();
        match self.kind() {
            Kind::Literal => !text.ends_with('"') && text != "null" && !text.ends_with("class"),
            Kind::Unary if text.starts_with('*') => false,
            Kind::And | Kind::Or => true,
            Kind::Paren | Kind::Unary | Kind::Not | Kind::Binary => {
                self.children().all(|part| part.is_primitive(facts))
            }
            _ => self.written_type().is_some_and(|written| {
                self.syntax()
                    .is_primitive_type(written.name, written.place, facts)
            }),
        }
    }
}
