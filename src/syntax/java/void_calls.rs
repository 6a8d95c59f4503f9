//! Which Java calls are known to have no value.

use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::tree::Node;

impl Facts {
    /// Whether the project's declarations, or the compiler, show that `call` is of a `void` method.
    pub fn is_void_call(&self, call: Node<'_>) -> bool {
        let Some(name) = call.name().filter(|_| call.is(Kind::Call)) else {
            return false;
        };
        let is_own_method = call.child(Role::Receiver).is_none_or(|receiver| {
            receiver.text() == "super" || self.own_types.contains(receiver.text())
        });
        let is_declared_void = is_own_method && self.types_named(name).eq(["void"]);
        is_declared_void || self.void_calls.contains(&key_of(call))
    }

    pub fn add_void_call(&mut self, call: Node<'_>) {
        self.void_calls.insert(key_of(call));
    }
}

/// Stands for the method that is called, and is the same in each variant of the file.
fn key_of(call: Node<'_>) -> String {
    let classes = call.ancestors().filter(|outer| outer.is(Kind::Class));
    let classes: Vec<&str> = classes.filter_map(Node::name).collect();
    let receiver = call.child(Role::Receiver).map_or("", Node::text);
    let name = call.name().unwrap_or_default();
    let arguments = call.child(Role::Arguments);
    let count = arguments.map_or(0, |arguments| arguments.children().count());
    format!("{} {receiver} {name} {count}", classes.join(" "))
}
