//! Finds the tests in a source file, with their text.

use super::{Kind, Node, Role, Tree};

/// Of JUnit 4 and 5, TestNG and jqwik.
const JAVA_ANNOTATIONS: [&str; 7] = [
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "TestTemplate",
    "Theory",
    "Property",
];

/// The last part of the attribute's path, so `tokio::test` counts.
pub(super) const RUST_ATTRIBUTES: [&str; 6] = [
    "test",
    "rstest",
    "test_case",
    "test_matrix",
    "quickcheck",
    "proptest",
];

#[derive(Clone, Debug)]
pub(crate) struct TestBody {
    /// In Rust, with the modules around it in its file.
    pub name: String,
    /// From its name to its closing brace. Annotations are left out, as one such as `@Flaky` gives the answer away.
    pub text: String,
    /// From 1, inclusive.
    pub line: u32,
    pub last_line: u32,
}

#[derive(Debug)]
pub(crate) struct JavaClass {
    /// As in `a.b.Outer$Inner`.
    pub binary_name: String,
    pub is_abstract: bool,
    /// The simple names of what it extends and implements.
    pub parents: Vec<String>,
    /// Those that it declares itself.
    pub tests: Vec<TestBody>,
}

fn body(function: Node, prefix: &str) -> Option<TestBody> {
    let (tree, name) = (function.tree, function.child(Role::Name)?);
    let (start, end) = (name.span().start, function.span().end);
    let (line, last_line) = (tree.line_of(start), tree.line_of(end - 1));
    Some(TestBody {
        name: format!("{prefix}{}", name.text()),
        text: tree.text[start..end].into(),
        line,
        last_line,
    })
}

/// The names of the nodes of `kind` around `node`, the outermost first.
fn names_around(node: Node<'_>, kind: Kind) -> Vec<&str> {
    let mut names: Vec<&str> = node
        .lineage()
        .filter(|outer| outer.is(kind))
        .filter_map(Node::name)
        .collect();
    names.reverse();
    names
}

fn is_local(node: Node) -> bool {
    node.lineage()
        .any(|outer| matches!(outer.kind(), Kind::Block | Kind::New))
}

pub(crate) fn rust_tests(tree: &Tree) -> Vec<TestBody> {
    let marks_test = |attribute: Node| {
        let path = attribute
            .tokens()
            .take_while(|token| !matches!(*token, "(" | "]" | "="));
        path.last()
            .is_some_and(|name| RUST_ATTRIBUTES.contains(&name))
    };
    let is_test = |node: &Node| {
        node.is(Kind::Function) && !is_local(*node) && node.attributes().any(marks_test)
    };
    let modules = |test| {
        names_around(test, Kind::Module)
            .iter()
            .map(|name| format!("{name}::"))
            .collect::<String>()
    };
    tree.root()
        .subtree()
        .filter(is_test)
        .filter_map(|test| body(test, &modules(test)))
        .collect()
}

pub(crate) fn java_classes(tree: &Tree) -> Vec<JavaClass> {
    let header = tree
        .root()
        .tokens()
        .take_while(|token| *token != ";")
        .skip_while(|token| *token != "package");
    let package: String = header.skip(1).collect();
    let class = |class: Node| {
        let (name, members) = (
            class.child(Role::Name)?,
            class.child_of_kind(Kind::Members)?,
        );
        let header = |start, end| super::tokens(&tree.text[start..end], tree.language);
        let clauses = outermost(header(name.span().end, members.span().start), '<', '>');
        let clauses: Vec<&str> = clauses
            .into_iter()
            .take_while(|token| *token != "permits")
            .collect();
        let parents = clauses
            .split(|token| matches!(*token, "extends" | "implements" | ","))
            .skip(1);
        let marks_all = modifiers(class).contains(&"Test");
        let methods = members
            .children()
            .filter(|member| member.is(Kind::Function));
        let tests =
            methods.filter(|method| is_java_test(*method, marks_all, clauses.contains(&"extends")));
        let dot = if package.is_empty() { "" } else { "." };
        Some(JavaClass {
            binary_name: format!(
                "{package}{dot}{}",
                names_around(class, Kind::Class).join("$")
            ),
            is_abstract: header(class.span().start, name.span().start)
                .any(|it| matches!(it, "abstract" | "interface")),
            parents: parents
                .filter_map(|name| Some((*name.last()?).to_owned()))
                .collect(),
            tests: tests.filter_map(|method| body(method, "")).collect(),
        })
    };
    tree.root()
        .subtree()
        .filter(|node| node.is(Kind::Class) && !is_local(*node))
        .filter_map(class)
        .collect()
}

/// TestNG's `@Test` on a class marks all its public methods. JUnit 3 goes by their names, in a subclass.
fn is_java_test(method: Node, class_marks_all: bool, in_subclass: bool) -> bool {
    let modifiers = modifiers(method);
    let rules_out = |word: &&str| {
        ["static", "Before", "After", "DataProvider"]
            .iter()
            .any(|it| word.starts_with(it))
    };
    let is_void = method
        .child(Role::Type)
        .is_some_and(|returned| returned.text() == "void");
    let may_be = modifiers.contains(&"public") && is_void && !modifiers.iter().any(rules_out);
    let takes_nothing = method
        .child(Role::Parameters)
        .is_some_and(|parameters| parameters.tokens().count() == 2);
    let is_named_so =
        in_subclass && takes_nothing && method.name().is_some_and(|name| name.starts_with("test"));
    modifiers.iter().any(|word| JAVA_ANNOTATIONS.contains(word))
        || may_be && (class_marks_all || is_named_so)
}

/// Its keywords, and the names of its annotations.
fn modifiers(declaration: Node<'_>) -> Vec<&str> {
    declaration
        .child_of_kind(Kind::Modifiers)
        .map(|modifiers| outermost(modifiers.tokens(), '(', ')'))
        .unwrap_or_default()
}

/// The tokens outside these brackets.
fn outermost<'t>(tokens: impl Iterator<Item = &'t str>, open: char, close: char) -> Vec<&'t str> {
    let mut depth = 0;
    let is_outside = |token: &&str| {
        let run_of = |bracket: char| {
            if token.chars().all(|letter| letter == bracket) {
                token.len()
            } else {
                0
            }
        };
        let before = depth;
        depth = (depth + run_of(open)).saturating_sub(run_of(close));
        before == 0 && depth == 0
    };
    tokens.filter(is_outside).collect()
}
