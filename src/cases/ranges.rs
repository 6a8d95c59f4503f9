//! The ranges that Rust code asks whether they contain a value.

use crate::syntax::{Kind, Node, Role};

/// The range in `(low..high).contains(&value)`.
pub(super) fn sought_range(call: Node<'_>) -> Option<Node<'_>> {
    asked(call).filter(|receiver| receiver.is(Kind::Range))
}

/// A variable or a constant that is declared with a range as its value.
#[derive(Clone, Copy)]
pub(crate) struct NamedRange<'t> {
    pub name: Node<'t>,
    pub range: Node<'t>,
}

impl<'t> NamedRange<'t> {
    /// In `name.contains(&value)`, where the same file declares the name.
    pub fn asked_by(call: Node<'t>) -> Option<Self> {
        let name = asked(call).filter(|receiver| receiver.is(Kind::Name))?;
        let value = match name.resolve() {
            Some(local) => value_of_local(local)?,
            None => value_of_constant(name)?,
        };
        let range = value.without_parens();
        range.is(Kind::Range).then_some(Self { name, range })
    }

    pub fn end(self, is_upper: bool) -> Option<Node<'t>> {
        self.range
            .child(if is_upper { Role::Right } else { Role::Left })
    }
}

fn asked(call: Node<'_>) -> Option<Node<'_>> {
    if !call.is(Kind::Call) || call.name() != Some("contains") {
        return None;
    }
    call.child(Role::Receiver).map(Node::without_parens)
}

fn value_of_local(binding: Node<'_>) -> Option<Node<'_>> {
    let mut assignments = binding.assignments_among(binding.id..binding.member().past());
    binding
        .initial_value()
        .filter(|_| assignments.next().is_none())
}

/// `None` unless the file has just one constant of that name.
fn value_of_constant(path: Node<'_>) -> Option<Node<'_>> {
    let name = path.text().trim_start_matches("Self::");
    if !name.starts_with(char::is_uppercase) {
        return None;
    }
    let nodes = path.tree.root().subtree();
    let mut items = nodes.filter(|it| it.is(Kind::Item) && it.name() == Some(name));
    let only = items.next().filter(|_| items.next().is_none())?;
    only.child(Role::Value)?.first_child()
}
