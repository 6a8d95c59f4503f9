//! A function's statements as text, with the branch that each stands in.

use super::Member;
use super::naming::Naming;
use crate::syntax::{Kind, Node, Role};

pub(crate) struct Statement<'t> {
    pub member: usize,
    /// Among the statements of its member.
    pub index: usize,
    pub node: Node<'t>,
    /// Up to the first statement inside it.
    pub text: String,
    /// Whether it has no statement inside it.
    pub is_leaf: bool,
    /// What it returns or assigns; else all of it.
    pub value: String,
    /// How many branches enclose it.
    pub depth: usize,
    /// The innermost of them.
    pub branch: Option<Branch>,
}

#[derive(PartialEq)]
pub(crate) struct Branch {
    pub head: String,
    pub is_else: bool,
}

pub(super) fn read<'t>(member: Member<'_, 't>, naming: &Naming) -> Vec<Statement<'t>> {
    let points = &member.unit.elements.statements;
    let mut statements = Vec::new();
    for (index, point) in points.iter().enumerate() {
        let next = points.get(index + 1).map(|next| next.place);
        let first_inside = next.filter(|&next| point.place.holds_start_of(next));
        let mut head = point.place;
        head.end = first_inside.map_or(head.end, |inner| inner.start);
        let text = naming.of_code(head.of(&member.unit.file.text));

        let node = member.node_at(point.place);
        let within_function = node.lineage().take_while(|it| !it.is(Kind::Function));
        let in_branchings: Vec<Node> = within_function
            .filter(|it| it.parent().is_some_and(is_branching))
            .collect();
        let branch = in_branchings.first().and_then(|part| {
            Some(Branch {
                head: head_of(part.parent()?, naming)?,
                is_else: part.role() == Role::Else,
            })
        });
        statements.push(Statement {
            member: 0,
            index,
            node,
            text: text.trim_end_matches([';', '{', ' ']).to_owned(),
            is_leaf: first_inside.is_none(),
            value: match first_inside {
                Some(_) => String::new(),
                None => naming.of(value_of(node)),
            },
            depth: in_branchings.len(),
            branch,
        });
    }
    statements
}

fn is_branching(node: Node) -> bool {
    node.is_loop()
        || matches!(
            node.kind(),
            Kind::If | Kind::Arm | Kind::Group | Kind::Catch
        )
}

/// The code of an `if`, a loop, an arm or a `catch`, up to its body.
pub(super) fn head_of(branching: Node, naming: &Naming) -> Option<String> {
    if !is_branching(branching) {
        return None;
    }
    let is_body = |part: &Node| {
        let follows_label = part
            .previous_sibling()
            .is_some_and(|it| it.is(Kind::CaseLabel));
        matches!(part.role(), Role::Then | Role::Body) || follows_label && !part.is(Kind::CaseLabel)
    };
    let start = branching.span().start;
    let end = branching.children().find(is_body)?.span().start;
    Some(naming.of_code(&branching.tree.text[start..end]))
}

fn value_of(statement: Node<'_>) -> Node<'_> {
    let node = statement.without_semicolon();
    let value = match node.kind() {
        Kind::Return | Kind::Yield => node.last_child(),
        Kind::Assign => node.child(Role::Right),
        Kind::Let => (node.child_of_kind(Kind::Declarator).unwrap_or(node)).child(Role::Value),
        _ => None,
    };
    value.unwrap_or(node)
}
