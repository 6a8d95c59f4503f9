//! What a probed original records beyond its own coverage, so that that of variants can be derived.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::paths::Paths;
use crate::ids::{NodeId, VariantId};
use crate::rewrite::{Proof, Resolution};
use crate::syntax::{Node, Span};

/// For one file.
#[derive(Default)]
pub(crate) struct Observations {
    /// The boolean expressions that are recorded as guards are, whether or not they are guards.
    pub expressions: BTreeSet<NodeId>,
    /// Those of which each step is recorded, and not only the last.
    pub stepwise: HashSet<NodeId>,
    /// The conditions of which more than the truth is recorded.
    pub comparisons: BTreeMap<NodeId, Resolution>,
    pub layers: BTreeMap<VariantId, Layer>,
    /// What the compiler is asked to confirm for the preconditions.
    pub proofs: BTreeMap<Span, Vec<Proof>>,
}

impl Observations {
    pub fn paths_of(&self, expression: Node<'_>) -> Option<Paths> {
        Paths::with_comparisons(expression, |condition| {
            self.comparisons.get(&condition.id).copied()
        })
    }
}

/// What tells apart the copies that one variant makes. An element has slots for each *context*:
/// each copy of it, or each state of the flags that it reads.
#[derive(Default)]
pub(crate) struct Layer {
    pub copied: Vec<CopiedCode>,
    /// For each guard that reads flags, their values.
    pub flags: BTreeMap<NodeId, BTreeSet<NodeId>>,
}

/// Code that a variant has several copies of.
#[derive(PartialEq)]
pub(crate) struct CopiedCode {
    pub span: Span,
    pub copies: u32,
    pub chooser: Chooser,
}

/// What decides which copy would run.
#[derive(PartialEq)]
pub(crate) enum Chooser {
    Guard {
        guard: NodeId,
        /// The branch, or the first of the statements, that is copied.
        first: NodeId,
        copy_by_state: Vec<u32>,
    },
    /// There is a copy for each alternative.
    Arm {
        arm: NodeId,
        alternatives: Vec<NodeId>,
    },
}

/// One context of one variant's layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Context {
    pub variant: VariantId,
    pub number: u32,
}
