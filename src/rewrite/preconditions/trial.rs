//! One form of a rule, tried at one site.

use super::proof::Proof;
use crate::edit::Edit;
use crate::ids::NodeId;
use crate::rewrite::surroundings::Surroundings;
use crate::rewrite::values::{Bindings, Value};
use crate::syntax::{Facts, Node, Span};

/// The values that a precondition binds, or its reason to refuse.
pub(super) type Verdict<'t> = Result<Vec<Value<'t>>, String>;

/// Refuses for this reason, unless the condition holds. It binds nothing.
pub(super) fn require<'t>(holds: bool, reason: &str) -> Verdict<'t> {
    if holds {
        Ok(Vec::new())
    } else {
        Err(reason.into())
    }
}

/// A site, and what the preconditions have asked for so far.
pub(in crate::rewrite) struct Trial<'t> {
    /// The nodes that the pattern matched.
    pub nodes: Vec<Node<'t>>,
    pub bindings: Bindings<'t>,
    /// Edits outside the site.
    pub side_edits: Vec<Edit>,
    pub proofs: Vec<(Span, Proof)>,
    /// The node of the flag's value that the site inlines.
    pub flag_value: Option<NodeId>,
    /// Items that the running precondition has found for the rule's `repeat`.
    pub(super) chain: Option<Vec<Node<'t>>>,
    pub(super) surroundings: &'t dyn Surroundings,
    /// How many temporaries earlier rewrites have left in the file.
    generation: usize,
}

impl<'t> Trial<'t> {
    pub fn new(
        nodes: Vec<Node<'t>>,
        bindings: Bindings<'t>,
        surroundings: &'t dyn Surroundings,
        generation: usize,
    ) -> Self {
        Self {
            nodes,
            bindings,
            side_edits: Vec::new(),
            proofs: Vec::new(),
            flag_value: None,
            chain: None,
            surroundings,
            generation,
        }
    }

    pub fn first(&self) -> Node<'t> {
        self.nodes[0]
    }

    pub fn span(&self) -> Span {
        let last = self.nodes[self.nodes.len() - 1];
        Span::new(self.first().span().start, last.span().end)
    }

    pub fn facts(&self) -> &'t Facts {
        self.surroundings.facts()
    }

    /// The size of the site's function before any rule rewrote it.
    pub fn bytes_as_written(&self) -> usize {
        self.surroundings.original_function(self.first()).len()
    }

    /// Makes the names of the temporaries that belong to `node` unique in its file.
    pub fn suffix(&self, node: Node<'_>) -> String {
        if self.generation == 0 {
            format!("_{}", node.id.0)
        } else {
            format!("_{}_{}", node.id.0, self.generation)
        }
    }
}
