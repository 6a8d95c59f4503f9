//! A place in a tree that has one case, or in an operand's two.

use serde::{Deserialize, Serialize};

use crate::ids::NodeId;
use crate::syntax::{Node, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CaseSite {
    /// What the case is about. Each [`Subject`] says which node that is.
    pub node: NodeId,
    pub subject: Subject,
}

impl CaseSite {
    /// No site of `node` sorts before this one.
    pub fn before_all_at(node: NodeId) -> Self {
        let subject = Subject::Operand {
            expression: NodeId::ROOT,
            typing: Typing::Boolean,
        };
        Self { node, subject }
    }

    /// Its node, or for an end of a range that range.
    pub fn about(self, tree: &Tree) -> Node<'_> {
        let node = tree.node(self.node);
        match self.subject {
            Subject::SoughtEnd { .. } | Subject::MatchedEnd { .. } => node.parent().unwrap_or(node),
            _ => node,
        }
    }

    /// The operand or the arm that it is a part of; else its own node.
    pub fn owner(self) -> NodeId {
        match self.subject {
            Subject::SoughtEnd { call } | Subject::NamedEnd { call, .. } => call,
            Subject::MatchedEnd { owner } | Subject::Alternative { owner } => owner,
            _ => self.node,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    /// A condition of the boolean `expression`, without its `!` and parentheses.
    Operand { expression: NodeId, typing: Typing },
    /// A comparison by `<`, `<=`, `>` or `>=`.
    Comparison,
    /// An end of a range that `call` asks whether it contains a value.
    SoughtEnd { call: NodeId },
    /// The same, where the range has a name. The node is that name in `call`.
    NamedEnd { call: NodeId, is_upper: bool },
    /// An end of a range in the pattern of an arm, a `let` or a `matches!`.
    MatchedEnd { owner: NodeId },
    /// One of several alternatives in the pattern of an arm or a `matches!`.
    Alternative { owner: NodeId },
    /// An arm that has no alternatives.
    Arm,
    /// An expression with its `?`.
    Exit,
    /// A function, lambda or closure.
    Entry,
}

/// What the source shows of an operand's type. `!`, `&` and `|` also take integers, and in Rust a
/// user's types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Typing {
    /// With the `!` before it, if any, it is a boolean.
    Boolean,
    /// It is one unless a run shows otherwise.
    Likely,
    /// It is one if a run shows that.
    Unknown,
}
