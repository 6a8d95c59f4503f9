//! The Java code that is marked as generated, and so isn't counted.

use crate::language::Language;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::Kind;
use crate::syntax::span::Regions;
use crate::syntax::tree::{Node, Tree};

const MARK: &str = "Generated";

/// The marked classes, methods and constructors, with all that is inside them.
pub(crate) fn generated_code(tree: &Tree, facts: &Facts) -> Regions {
    if tree.language != Language::Java || !tree.text.contains(MARK) {
        return Regions::default();
    }
    let is_marked = |node: &Node<'_>| {
        matches!(node.kind(), Kind::Class | Kind::Function)
            && annotations(*node).iter().any(|name| is_mark(name, facts))
    };
    Regions::new(tree.root().subtree().filter(is_marked).map(Node::span))
}

/// JaCoCo takes each annotation in a class file whose simple name contains the word. Generators
/// also write `javax.annotation.Generated`, which is in no class file.
fn is_mark(annotation: &str, facts: &Facts) -> bool {
    annotation == MARK
        || annotation.contains(MARK) && !facts.source_annotations.contains(annotation)
}

/// Whether `class` declares an annotation that the compiler discards.
pub(super) fn has_source_retention(class: Node<'_>) -> bool {
    annotations(class).contains(&"Retention") && class.has_modifier("SOURCE")
}

/// The simple names of a declaration's annotations, without those in their arguments.
fn annotations(declaration: Node<'_>) -> Vec<&str> {
    let modifiers = declaration.child_of_kind(Kind::Modifiers);
    let mut names = Vec::new();
    let mut depth = 0;
    let mut previous = "";
    for token in modifiers.into_iter().flat_map(Node::tokens) {
        match (previous, token) {
            (_, "(") => depth += 1,
            (_, ")") => depth -= 1,
            ("@", _) if depth == 0 => names.push(token),
            (".", _) if depth == 0 => {
                names.pop();
                names.push(token);
            }
            _ => {}
        }
        previous = token;
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::java;

    #[test]
    fn only_the_simple_name_of_an_annotation_marks_code() {
        let tree = java(
            r#"@Retention(RetentionPolicy.SOURCE) @interface GeneratedDocs {}
            class A {
                @javax.annotation.Generated("x") A() {}
                @Override public @GeneratedByUs void marked() {}
                @lombok.Generated class Inner { void all() {} }
                @GeneratedDocs void discarded() {}
                @Generated.Not void qualifier() {}
                @Note(value = "Generated", of = @Generated) void argument() {}
                void parameter(@Generated int a) {}
                @Generated int field = 1;
            }"#,
        );
        let generated = generated_code(&tree, &Facts::of([&tree]));
        let lines = generated.spans().map(|span| tree.line_of(span.start));
        assert_eq!(lines.collect::<Vec<_>>(), [3, 4, 5]);
    }
}
