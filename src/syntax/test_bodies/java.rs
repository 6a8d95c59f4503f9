//! Finds the classes of a Java file, and the tests that each declares.

use super::body::{TestBody, is_local, names_around};
use super::marks::Mark;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::tokens::tokens;
use crate::syntax::tree::{Node, Tree};

/// Of JUnit 4 and 5, TestNG, jqwik, JUnit Pioneer and rerunner-jupiter.
const TEST_ANNOTATIONS: [&str; 9] = [
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "TestTemplate",
    "Theory",
    "Property",
    "RetryingTest",
    "RepeatedIfExceptionsTest",
];
/// A method with a modifier or annotation that begins like this is no test.
const HELPER_PREFIXES: [&str; 4] = ["static", "Before", "After", "DataProvider"];

#[derive(Debug)]
pub(crate) struct JavaClass {
    /// As in `a.b.Outer$Inner`.
    pub binary_name: String,
    pub is_abstract: bool,
    /// The simple names of what it extends and implements.
    pub parents: Vec<String>,
    /// Its own annotations.
    pub marks: Vec<Mark>,
    /// Those that it declares itself.
    pub tests: Vec<TestBody>,
}

pub(crate) fn java_classes(tree: &Tree) -> Vec<JavaClass> {
    let package = package_of(tree);
    tree.root()
        .subtree()
        .filter(|&node| node.is(Kind::Class) && !is_local(node))
        .filter_map(|class| read_class(class, &package))
        .collect()
}

/// Empty for the unnamed package.
fn package_of(tree: &Tree) -> String {
    let first_statement = tree.root().tokens().take_while(|&token| token != ";");
    first_statement
        .skip_while(|&token| token != "package")
        .skip(1)
        .collect()
}

fn read_class(class: Node<'_>, package: &str) -> Option<JavaClass> {
    let tree = class.tree;
    let name = class.child(Role::Name)?;
    let members = class.child_of_kind(Kind::Members)?;
    let before_name = &tree.text[class.span().start..name.span().start];
    let after_name = &tree.text[name.span().end..members.span().start];

    let mut binary_name = names_around(class, Kind::Class).join("$");
    if !package.is_empty() {
        binary_name = format!("{package}.{binary_name}");
    }

    let clauses = outside_brackets(tokens(after_name, tree.language), "<", ">");
    let supertypes: Vec<&str> = clauses
        .into_iter()
        .take_while(|&token| token != "permits")
        .collect();

    // TestNG's `@Test` on a class marks all its public methods.
    let marks_all = modifiers_of(class).contains(&"Test");
    let is_subclass = supertypes.contains(&"extends");
    let mut tests = Vec::new();
    for method in members
        .children()
        .filter(|member| member.is(Kind::Function))
    {
        let is_implied = marks_all || (is_subclass && has_junit_3_signature(method));
        if has_test_annotation(method) || (is_implied && can_be_test(method)) {
            tests.extend(TestBody::of(method, Vec::new()));
        }
    }

    Some(JavaClass {
        binary_name,
        is_abstract: tokens(before_name, tree.language)
            .any(|word| matches!(word, "abstract" | "interface")),
        parents: simple_names(&supertypes),
        marks: Mark::all_of(class),
        tests,
    })
}

/// The last part of each name in the tokens of `extends a.B implements C, D`.
fn simple_names(supertypes: &[&str]) -> Vec<String> {
    supertypes
        .split(|&token| matches!(token, "extends" | "implements" | ","))
        .skip(1)
        .filter_map(|qualified| qualified.last())
        .map(|&name| name.to_owned())
        .collect()
}

fn has_test_annotation(method: Node<'_>) -> bool {
    modifiers_of(method)
        .iter()
        .any(|word| TEST_ANNOTATIONS.contains(word))
}

fn has_junit_3_signature(method: Node<'_>) -> bool {
    let parameters = method.child(Role::Parameters);
    let takes_nothing = parameters.is_some_and(|list| list.tokens().eq(["(", ")"]));
    takes_nothing && method.name().is_some_and(|name| name.starts_with("test"))
}

/// Whether a method can be a test without an annotation of its own.
fn can_be_test(method: Node<'_>) -> bool {
    let modifiers = modifiers_of(method);
    let is_helper = modifiers.iter().any(|word| {
        HELPER_PREFIXES
            .iter()
            .any(|prefix| word.starts_with(prefix))
    });
    let returned = method.child(Role::Type).map(Node::text);
    modifiers.contains(&"public") && returned == Some("void") && !is_helper
}

/// Its keywords, and the names of its annotations.
fn modifiers_of(declaration: Node<'_>) -> Vec<&str> {
    match declaration.child_of_kind(Kind::Modifiers) {
        Some(modifiers) => outside_brackets(modifiers.tokens(), "(", ")"),
        None => Vec::new(),
    }
}

fn outside_brackets<'t>(
    tokens: impl Iterator<Item = &'t str>,
    open: &str,
    close: &str,
) -> Vec<&'t str> {
    let mut outside = Vec::new();
    let mut depth = 0;
    for token in tokens {
        if token == open {
            depth += 1;
        } else if token == close && depth > 0 {
            depth -= 1;
        } else if depth == 0 {
            outside.push(token);
        }
    }
    outside
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::java;

    #[test]
    fn a_nested_class_has_its_binary_name_parents_and_tests() {
        let classes = java_classes(&java(
            "package a.b; class Outer { class Inner extends c.Base<List<T>> implements D {
                @Test void marked() {} public void testNamed() {} public void helps() {} } }",
        ));

        let inner = &classes[1];
        assert_eq!(inner.binary_name, "a.b.Outer$Inner");
        assert_eq!(inner.parents, ["Base", "D"]);
        let names: Vec<&str> = inner.tests.iter().map(|test| test.name.as_str()).collect();
        assert_eq!(names, ["marked", "testNamed"]);
    }
}
