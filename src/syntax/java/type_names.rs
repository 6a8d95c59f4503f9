//! Whether a name such as `Integer` or `String` means the class of `java.lang`.

use crate::syntax::facts::Facts;
use crate::syntax::kinds::Kind;
use crate::syntax::tree::Node;

/// Whether no class of the project, type parameter or import can have taken `name` at `place`.
/// An import with `*` can't: javac would call the name ambiguous.
pub(super) fn is_from_java_lang(name: &str, place: Node<'_>, facts: &Facts) -> bool {
    !facts.own_types.contains(name) && !is_type_parameter(name, place) && !is_imported(name, place)
}

fn is_type_parameter(name: &str, place: Node<'_>) -> bool {
    place
        .ancestors()
        .filter(|outer| matches!(outer.kind(), Kind::Class | Kind::Function))
        .flat_map(Node::children)
        .filter(|part| part.is(Kind::Type) && part.text().starts_with('<'))
        .any(|parameters| declares(parameters, name))
}

/// Whether a list such as `<K, V extends List<K>>` declares `name`, and doesn't only use it.
fn declares(parameters: Node<'_>, name: &str) -> bool {
    let mut depth = 0;
    let mut in_bound = false;
    for token in parameters.tokens() {
        match token {
            "<" | "(" => depth += 1,
            ">" | ")" => depth -= 1,
            _ if depth > 1 => {}
            "extends" => in_bound = true,
            "," => in_bound = false,
            _ if token == name && !in_bound => return true,
            _ => {}
        }
    }
    false
}

fn is_imported(name: &str, place: Node<'_>) -> bool {
    let header = place
        .tree
        .root()
        .children()
        .take_while(|node| node.is(Kind::Other));
    for declaration in header.filter(|node| node.mentions(name)) {
        let words: Vec<&str> = declaration.tokens().collect();
        match words[..] {
            ["import", "java", ".", "lang", ".", _, ";"] => {}
            ["import", .., last, ";"] if last == name => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{java, last_with_text};

    fn is_standard_integer(text: &str) -> bool {
        let tree = java(text);
        is_from_java_lang("Integer", last_with_text(&tree, "x"), &Facts::of([&tree]))
    }

    #[test]
    fn a_type_parameter_class_or_import_takes_the_name() {
        for text in [
            "class A { <T, Integer extends Double> void f(Integer x) {} }",
            "class A<Integer> { class B { Integer x; } }",
            "class A { Integer x; static class Integer {} }",
            "package p; import q.Integer; class A { Integer x; }",
        ] {
            assert!(!is_standard_integer(text), "{text}");
        }
    }

    #[test]
    fn a_mere_use_leaves_the_name_alone() {
        for text in [
            "class A<T extends Integer, U extends Map<T, Integer>> { Integer x; }",
            "class A { <Integer> void g() {} void f(Integer x) {} }",
            "import java.lang.Integer; import q.*; class A { Integer x; }",
        ] {
            assert!(is_standard_integer(text), "{text}");
        }
    }
}
