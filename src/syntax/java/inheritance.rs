//! The classes through which a Java name may come: by inheritance, or by a static import.

use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::tree::Node;

/// The simple names of what a class, or the `new` of an anonymous one, extends and implements.
pub(super) fn supertypes_of(class: Node<'_>) -> Vec<String> {
    let mut types: Vec<Node<'_>> = class.child(Role::Type).into_iter().collect();
    for clause in class.children().filter(|part| part.is(Kind::Other)) {
        if matches!(clause.tokens().next(), Some("extends" | "implements")) {
            types.extend(clause.subtree().filter(|part| part.is(Kind::Type)));
        }
    }
    let simple_name = |written: Node<'_>| {
        let before_arguments = written.tokens().take_while(|&token| token != "<");
        before_arguments.last().map(String::from)
    };
    types.into_iter().filter_map(simple_name).collect()
}

/// The simple names of the classes from which the file of `name` may import it.
pub(super) fn static_importers(name: Node<'_>) -> Vec<String> {
    let header = name
        .tree
        .root()
        .children()
        .take_while(|node| node.is(Kind::Other));
    let mut classes = Vec::new();
    for declaration in header.filter(|node| node.text().contains("static")) {
        let words: Vec<&str> = declaration.tokens().collect();
        match words[..] {
            // A name that is imported alone hides those that come with a `*`.
            ["import", "static", .., class, ".", last, ";"] if last == name.text() => {
                return vec![class.into()];
            }
            ["import", "static", .., class, ".", "*", ";"] => classes.push(class.into()),
            _ => {}
        }
    }
    classes
}

impl Facts {
    /// Whether the field `name` that one of these classes declares or inherits is a constant. `None`
    /// if the project shows no such field.
    pub(super) fn is_constant_field(&self, mut classes: Vec<String>, name: &str) -> Option<bool> {
        let mut next = 0;
        while let Some(class) = classes.get(next) {
            if let Some(&is_constant) = self.constants.get(&format!("{class}.{name}")) {
                return Some(is_constant);
            }
            // Classes of one name in several packages can make a cycle.
            for supertype in self.supertypes.get(class).into_iter().flatten() {
                if !classes.contains(supertype) {
                    classes.push(supertype.clone());
                }
            }
            next += 1;
        }
        None
    }
}
