//! What a rule's variables stand for at one site.

use crate::edit::Piece;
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
    /// Code that is just this text.
    pub fn word(text: &str) -> Self {
        Self::Made(vec![Piece::text(text)])
    }

    /// The nodes that preconditions judge in its place.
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
            _ => {
                let first = self.nodes().first()?;
                let last = self.nodes().last()?;
                Some(Span::new(first.span().start, last.span().end))
            }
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

    /// Its tokens, without outer parentheses; `None` if it stands for no source.
    fn source_tokens(&self) -> Option<Vec<&'t str>> {
        if let Self::Node(node) = self {
            return Some(node.without_parens().tokens().collect());
        }
        let tree = self.nodes().first()?.tree;
        Some(tokens(self.span()?.of(&tree.text), tree.language).collect())
    }
}

/// The text of `pieces`, without the edits inside them.
pub(super) fn spelled(pieces: &[Piece], tree: &Tree) -> String {
    let mut spelled = String::new();
    for piece in pieces {
        match piece {
            Piece::Text { text, .. } => spelled.push_str(text),
            Piece::Copy(span) => spelled.push_str(span.of(&tree.text)),
        }
    }
    spelled
}

/// A list that a rule with `repeat` works through. The variable `first` takes each item in turn,
/// and `rest` the one after it.
#[derive(Clone)]
pub(super) struct Chain<'t> {
    pub first: String,
    pub rest: String,
    pub items: Vec<Node<'t>>,
}

#[derive(Clone)]
struct BoundVariable<'t> {
    name: String,
    value: Value<'t>,
}

/// The values of a rule's variables, in the order in which they were bound.
#[derive(Clone, Default)]
pub(super) struct Bindings<'t> {
    variables: Vec<BoundVariable<'t>>,
    pub chain: Option<Chain<'t>>,
}

impl<'t> Bindings<'t> {
    fn find(&self, name: &str) -> Option<&Value<'t>> {
        let variable = self.variables.iter().find(|bound| bound.name == name)?;
        Some(&variable.value)
    }

    /// A variable that isn't bound is absent.
    pub fn get(&self, name: &str) -> &Value<'t> {
        self.find(name).unwrap_or(&Value::Absent)
    }

    pub fn all(&self) -> impl Iterator<Item = &Value<'t>> {
        self.variables.iter().map(|bound| &bound.value)
    }

    /// Tells whether it could: a variable that occurs twice must read the same both times.
    pub fn bind(&mut self, name: &str, value: Value<'t>) -> bool {
        if let Some(earlier) = self.find(name) {
            return earlier.source_tokens() == value.source_tokens();
        }
        self.variables.push(BoundVariable {
            name: name.into(),
            value,
        });
        true
    }

    /// Binds `first` to the first of `items`, and `rest` to all the others.
    pub fn bind_chain(&mut self, first: &str, rest: &str, items: Vec<Node<'t>>) -> bool {
        let head = Value::Node(items[0]);
        let others = Value::Run {
            nodes: items[1..].to_vec(),
            whole: None,
        };
        self.chain = Some(Chain {
            first: first.into(),
            rest: rest.into(),
            items,
        });
        self.bind(first, head) && self.bind(rest, others)
    }
}
