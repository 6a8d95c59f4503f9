//! What a rule's variables stand for at one site.

use super::edit::Piece;
use crate::syntax::{Kind, Node, Role, Span, Tree, one_line, tokens};

#[derive(Clone)]
pub(super) enum Value<'t> {
    Node(Node<'t>),
    /// Statements or arguments in a row. `whole` is the branch that they make up, if they do.
    Run {
        nodes: Vec<Node<'t>>,
        whole: Option<Node<'t>>,
    },
    /// The `else` of an `if` that has none.
    Absent,
    /// Part of a node, which preconditions judge as they would that node.
    Part(Node<'t>, Span),
    /// Code that a precondition made.
    Made(Vec<Piece>),
}

impl<'t> Value<'t> {
    pub fn word(text: &str) -> Self {
        Self::Made(vec![Piece::text(text)])
    }

    pub fn nodes(&self) -> &[Node<'t>] {
        match self {
            Self::Node(node)
            | Self::Part(node, _)
            | Self::Run {
                whole: Some(node), ..
            } => std::slice::from_ref(node),
            Self::Run { nodes, .. } => nodes,
            Self::Absent | Self::Made(_) => &[],
        }
    }

    /// The one node that it is, without parentheses.
    pub fn node(&self) -> Result<Node<'t>, String> {
        match self.nodes() {
            [node] => Ok(node.without_parens()),
            _ => Err("a variable of the rule stands for no single node".into()),
        }
    }

    /// Its source, without the brackets round a run.
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Part(_, span) => Some(*span),
            Self::Run {
                whole: Some(block), ..
            } if block.is(Kind::Block) || block.role() == Role::Arguments => {
                Some(Span::new(block.span().start + 1, block.span().end - 1))
            }
            _ => Some(Span::new(
                self.nodes().first()?.span().start,
                self.nodes().last()?.span().end,
            )),
        }
    }

    pub fn text(&self, tree: &Tree) -> String {
        match self {
            Self::Made(pieces) => spelled(pieces, tree),
            _ => self.span().unwrap_or_default().of(&tree.text).into(),
        }
    }

    /// On one line, for people.
    pub fn shown(&self, tree: &Tree) -> String {
        match self {
            Self::Node(node) => node.without_parens().one_line(),
            _ => one_line(&self.text(tree), tree.language),
        }
    }

    fn reads_as(&self, other: &Self) -> bool {
        let words = |value: &Self| -> Option<Vec<&'t str>> {
            let tree = value.nodes().first()?.tree;
            let span = if let Self::Node(node) = value {
                node.without_parens().span()
            } else {
                value.span()?
            };
            Some(tokens(span.of(&tree.text), tree.language).collect())
        };
        words(self) == words(other)
    }
}

/// The text of `pieces`, without the edits inside them.
pub(super) fn spelled(pieces: &[Piece], tree: &Tree) -> String {
    let text = |piece: &'_ Piece| match piece {
        Piece::Text { text, .. } => text.clone(),
        Piece::Copy(span) => span.of(&tree.text).to_owned(),
    };
    pieces.iter().map(text).collect()
}

/// A list that a rule with `repeat` works through: `first` takes each item in turn, and `rest` the last.
#[derive(Clone)]
pub(super) struct Chain<'t> {
    pub first: String,
    pub rest: String,
    pub items: Vec<Node<'t>>,
}

#[derive(Clone, Default)]
pub(super) struct Bindings<'t> {
    values: Vec<(String, Value<'t>)>,
    pub chain: Option<Chain<'t>>,
}

impl<'t> Bindings<'t> {
    pub fn get(&self, name: &str) -> &Value<'t> {
        self.values
            .iter()
            .find(|(bound, _)| bound == name)
            .map_or(&Value::Absent, |(_, value)| value)
    }

    pub fn all(&self) -> impl Iterator<Item = &Value<'t>> {
        self.values.iter().map(|(_, value)| value)
    }

    /// A variable that occurs twice must read the same both times.
    pub fn bind(&mut self, name: &str, value: Value<'t>) -> bool {
        if let Some((_, earlier)) = self.values.iter().find(|(bound, _)| bound == name) {
            return earlier.reads_as(&value);
        }
        self.values.push((name.into(), value));
        true
    }

    pub fn bind_chain(&mut self, first: &str, rest: &str, items: Vec<Node<'t>>) -> bool {
        let bound = self.bind(first, Value::Node(items[0]))
            && self.bind(
                rest,
                Value::Run {
                    nodes: items[1..].to_vec(),
                    whole: None,
                },
            );
        self.chain = Some(Chain {
            first: first.into(),
            rest: rest.into(),
            items,
        });
        bound
    }
}
