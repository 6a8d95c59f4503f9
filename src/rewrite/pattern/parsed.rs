//! A pattern that has been parsed and checked.

use super::holes::{Hole, parse_with_holes};
use super::matcher::Matcher;
use super::rule_code::variable;
use crate::ids::NodeId;
use crate::language::Language;
use crate::rewrite::values::Bindings;
use crate::syntax::{Kind, Node, Tree, tokens};

pub(in crate::rewrite) struct Pattern {
    tree: Tree,
    /// The expression, or the statements in a row, that it consists of.
    roots: Vec<NodeId>,
    pub variables: Vec<String>,
}

impl Pattern {
    pub fn parse(text: &str, language: Language) -> Result<Self, String> {
        let mut variables = Vec::new();
        for word in tokens(text, language).filter(|word| word.starts_with('$')) {
            let Some((name, _)) = variable(word) else {
                return Err(format!(
                    "`{word}` is no variable; write `$NAME` or `$$$NAME`, beginning with a capital"
                ));
            };
            variables.push(name.to_owned());
        }

        let (tree, roots) = parse_with_holes(text, language)?;
        for name in &variables {
            let mut holes = tree.root().subtree().filter_map(Hole::of);
            if !holes.any(|hole| hole.name == name) {
                return Err(format!(
                    "`${name}` stands where no hole can: inside a type, a path or a macro"
                ));
            }
        }
        if roots
            .iter()
            .any(|&root| Hole::run(tree.node(root)).is_some())
        {
            return Err("a run of statements must stand between braces".into());
        }
        Ok(Self {
            tree,
            roots,
            variables,
        })
    }

    /// The nodes that it matches, from `node` on, and what its variables then stand for. With
    /// `chains`, `$A && $B` takes the first operand and all the rest.
    pub fn matches<'t>(
        &self,
        node: Node<'t>,
        chains: bool,
    ) -> Option<(Vec<Node<'t>>, Bindings<'t>)> {
        if !self.can_begin_at(node) {
            return None;
        }

        let mut nodes = vec![node];
        nodes.extend(node.later_siblings().take(self.roots.len() - 1));
        if nodes.len() < self.roots.len() {
            return None;
        }

        let mut matcher = Matcher {
            bindings: Bindings::default(),
            chains,
        };
        for (&root, &node) in self.roots.iter().zip(&nodes) {
            if !matcher.node(self.tree.node(root), node) {
                return None;
            }
        }
        Some((nodes, matcher.bindings))
    }

    /// A quick test, which rules out most nodes.
    fn can_begin_at(&self, node: Node<'_>) -> bool {
        let first = self.tree.node(self.roots[0]);
        let is_row = self.roots.len() > 1;
        if is_row && !node.is_listed() {
            return false;
        }

        // In a row, the pattern's `if` also matches one that has a semicolon after it.
        let compared = if is_row && !first.is(Kind::Statement) {
            node.without_semicolon()
        } else {
            node
        };
        first.kind() == compared.kind() || Hole::of(first).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{first, java, rust};

    #[test]
    fn a_repeated_variable_must_read_the_same() {
        let pattern = Pattern::parse("$X + $X", Language::Rust).unwrap();
        let same = rust("fn f() { (a.b) + a . b }");
        let different = rust("fn f() { a + b }");

        assert!(pattern.matches(first(&same, Kind::Binary), false).is_some());
        assert!(
            pattern
                .matches(first(&different, Kind::Binary), false)
                .is_none()
        );
    }

    #[test]
    fn braces_and_else_may_be_missing_from_the_source() {
        let pattern = Pattern::parse("if ($A) { $$$B } else { $$$C }", Language::Java).unwrap();
        let tree = java("class A { void f() { if (a) g(); } }");

        let (_, bindings) = pattern.matches(first(&tree, Kind::If), false).unwrap();
        assert_eq!(bindings.get("B").text(&tree), "g();");
        assert!(bindings.get("C").nodes().is_empty());
    }
}
