//! Which declaration a name refers to.
//!
//! A *binding* is the node of a name where it is declared.

use std::collections::HashMap;
use std::ops::Range;

use super::kinds::{Kind, Role};
use super::span::Span;
use super::tables::VariableNodes;
use super::tokens::tokens;
use super::tree::{Node, Tree};
use crate::ids::NodeId;

impl<'t> Node<'t> {
    /// The binding that this name refers to, where the file shows it beyond doubt.
    pub fn resolve(self) -> Option<Self> {
        if !self.is(Kind::Name) {
            return None;
        }
        self.look_up(self.text())
    }

    /// The binding that `name` would refer to here.
    pub fn look_up(self, name: &str) -> Option<Self> {
        let variables = variables_named(self.tree, name)?;
        let member = self.member();

        for &id in ids_within(&variables.locals, member.id.next()..self.id)
            .iter()
            .rev()
        {
            let local = self.tree.node(id);
            if scope_of(local).holds(self.span().start) {
                return Some(local);
            }
        }

        let members = member.parent().filter(|parent| parent.is(Kind::Members))?;
        let class = members.parent()?;
        for &id in ids_within(&variables.fields, class.id..class.past()) {
            let field = self.tree.node(id);
            let owner = field
                .lineage()
                .find(|outer| matches!(outer.kind(), Kind::Class | Kind::Members));
            if owner == Some(members) || owner == Some(class) {
                return Some(field);
            }
        }

        // An inherited field may hide the outer name.
        if inherits(class) {
            return None;
        }
        class.look_up(name)
    }

    /// For a binding: the assignments to it among the nodes with these ids, in source order.
    pub fn assignments_among(self, ids: Range<NodeId>) -> impl DoubleEndedIterator<Item = Self> {
        let candidates = match variables_named(self.tree, self.text()) {
            Some(variables) => ids_within(&variables.assignments, ids),
            None => &[],
        };
        candidates
            .iter()
            .map(move |&id| self.tree.node(id))
            .filter(move |&assignment| target_of(assignment).and_then(Self::resolve) == Some(self))
    }

    /// For a binding: the `let`, parameter, field, loop, arm or test that declares it.
    pub fn declaration(self) -> Self {
        use Kind::{Alternatives, Binding, Declarator, Other, Pattern};

        self.lineage()
            .find(|node| {
                !matches!(
                    node.kind(),
                    Binding | Pattern | Alternatives | Declarator | Other
                )
            })
            .unwrap_or(self)
    }

    /// For a binding: whether it is a field, or a record's component. The parameters of a Rust
    /// method lie as deep in their `impl` and count too, so no name resolves to them.
    pub fn is_field(self) -> bool {
        let declaration = self.declaration();
        match declaration.kind() {
            Kind::Field => true,
            Kind::Parameter => declaration
                .parent()
                .is_some_and(|list| list.is_in(Kind::Class)),
            _ => false,
        }
    }

    /// For a binding: the type that is written for it alone.
    pub fn declared_type(self) -> Option<&'t str> {
        self.syntax().declared_type(self)
    }

    /// For a binding: the value that its declaration gives it.
    pub fn initial_value(self) -> Option<Self> {
        self.syntax().initial_value(self)
    }
}

fn variables_named<'t>(tree: &'t Tree, name: &str) -> Option<&'t VariableNodes> {
    let index = tree.tables.variables.get_or_init(|| index_variables(tree));
    index.get(name)
}

fn index_variables(tree: &Tree) -> HashMap<String, VariableNodes> {
    let mut index: HashMap<String, VariableNodes> = HashMap::new();
    for binding in tree.root().subtree().filter(|node| node.is(Kind::Binding)) {
        let variables = index.entry(binding.text().to_owned()).or_default();
        if binding.is_field() {
            variables.fields.push(binding.id);
        } else {
            variables.locals.push(binding.id);
        }
    }

    for assignment in tree.root().subtree().filter(|node| node.is(Kind::Assign)) {
        if let Some(target) = target_of(assignment)
            && let Some(variables) = index.get_mut(target.text())
        {
            variables.assignments.push(assignment.id);
        }
    }
    index
}

fn target_of(assignment: Node<'_>) -> Option<Node<'_>> {
    assignment.child(Role::Left).map(Node::without_parens)
}

/// The part of the `sorted` ids that lies in `range`.
fn ids_within(sorted: &[NodeId], range: Range<NodeId>) -> &[NodeId] {
    let from_start = &sorted[sorted.partition_point(|&id| id < range.start)..];
    &from_start[..from_start.partition_point(|&id| id < range.end)]
}

/// Whether the owner of some members has a supertype, as an anonymous class always does.
fn inherits(class: Node<'_>) -> bool {
    if !class.is(Kind::Class) {
        return true;
    }
    let header_end = match class.child_of_kind(Kind::Members) {
        Some(members) => members.span().start,
        None => class.span().end,
    };
    let header = &class.tree.text[class.span().start..header_end];
    tokens(header, class.tree.language).any(|word| matches!(word, "extends" | "implements"))
}

/// Where a local can be named. For a Java pattern this errs on the wide side.
fn scope_of(binding: Node<'_>) -> Span {
    let declaration = binding.declaration();
    let start = binding.syntax().scope_start(binding);
    let mut ancestors = declaration.ancestors();

    let ends_with = match declaration.kind() {
        Kind::ForEach => {
            return declaration
                .child(Role::Body)
                .map_or(Span::at(start), Node::span);
        }
        Kind::Closure | Kind::Arm | Kind::Macro => {
            return Span::new(binding.span().end, declaration.span().end);
        }
        Kind::Let => ancestors.find(|outer| !outer.is(Kind::Group)),
        Kind::Parameter => ancestors.find(|outer| !outer.is(Kind::Other)),
        Kind::LetTest => ancestors
            .find(|outer| matches!(outer.kind(), Kind::If | Kind::While | Kind::Arm))
            .and_then(|owner| owner.child(Role::Then).or(owner.child(Role::Body))),
        _ => {
            ancestors.find(|outer| matches!(outer.kind(), Kind::Block | Kind::Switch | Kind::Field))
        }
    };
    Span::new(start, ends_with.unwrap_or(binding).span().end)
}

#[cfg(test)]
mod tests {
    use crate::syntax::testing::{java, last_with_text, rust};

    #[test]
    fn a_rust_local_is_not_in_scope_in_its_own_value() {
        let tree = rust("fn f(x: u8) { let x: u16 = g(x); }");
        let binding = last_with_text(&tree, "x").resolve().unwrap();
        assert_eq!(binding.declared_type(), Some("u8"));
    }

    #[test]
    fn a_java_class_with_a_supertype_hides_outer_names() {
        let plain = java("class A { int x; class B { int f() { return x; } } }");
        assert!(last_with_text(&plain, "x").resolve().unwrap().is_field());

        let heir = java("class A { int x; class B extends C { int f() { return x; } } }");
        assert!(last_with_text(&heir, "x").resolve().is_none());
    }
}
