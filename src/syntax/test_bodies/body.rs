//! The text of one test, and where it stands.

use super::marks::Mark;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::tree::Node;

#[derive(Clone, Debug)]
pub(crate) struct TestBody {
    /// In Rust, with the modules round it in its file.
    pub name: String,
    /// From its name to its closing brace. Annotations are left out, as one such as `@Flaky` gives
    /// the answer away.
    pub text: String,
    /// Its annotations or attributes.
    pub marks: Vec<Mark>,
    /// From 1, inclusive.
    pub line: u32,
    pub last_line: u32,
}

impl TestBody {
    /// `modules` lead to the function, from the outermost.
    pub(super) fn of<'t>(function: Node<'t>, mut modules: Vec<&'t str>) -> Option<Self> {
        let tree = function.tree;
        let name = function.child(Role::Name)?;
        let start = name.span().start;
        let end = function.span().end;

        modules.push(name.text());
        Some(Self {
            name: modules.join(tree.syntax().path_separator()),
            text: tree.text[start..end].into(),
            marks: Mark::all_of(function),
            line: tree.line_of(start),
            last_line: tree.line_of(end - 1),
        })
    }
}

/// The names of the nodes of this kind that are or hold `node`, from the outermost.
pub(super) fn names_around(node: Node<'_>, kind: Kind) -> Vec<&str> {
    let around = node.lineage().filter(|outer| outer.is(kind));
    let mut names: Vec<&str> = around.filter_map(Node::name).collect();
    names.reverse();
    names
}

/// Whether it is declared inside code, where no test runner looks.
pub(super) fn is_local(node: Node<'_>) -> bool {
    node.ancestors()
        .any(|outer| matches!(outer.kind(), Kind::Block | Kind::New))
}
