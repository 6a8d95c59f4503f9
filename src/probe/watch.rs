//! What a probed original records beyond its own coverage, so that the coverage of variants can be derived.

use std::collections::{BTreeMap, HashSet};

use super::paths::Step;
use crate::rewrite::Proof;
use crate::syntax::{Kind, Node, Span};

/// For one file. Guards are named by their node.
#[derive(Default)]
pub(crate) struct Watch {
    /// One a rule.
    pub layers: Vec<Layer>,
    /// Guards of which each step is recorded, since a rule splits them.
    pub split: HashSet<usize>,
    /// Guards whose conditions are bounds.
    pub bounds: HashSet<usize>,
    pub proofs: Vec<(Span, Proof)>,
}

/// What tells the copies of one variant apart. Each element has a slot for each copy that the variant makes of it.
#[derive(Default)]
pub(crate) struct Layer {
    /// In source order.
    pub forks: Vec<Fork>,
    /// For a guard: each of its conditions that is a flag, by index, under the node of the flag's value.
    pub flags: BTreeMap<usize, BTreeMap<usize, Vec<usize>>>,
}

/// Code that a variant has several copies of.
pub(crate) struct Fork {
    /// The branch, or the first of the statements.
    pub first: usize,
    pub end: usize,
    pub copies: usize,
    /// The guard whose evaluation decides which copy would run.
    pub guard: usize,
    pub choice: Choice,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Choice {
    /// The operand of a chain of this operator that ends the evaluation.
    Operand(Kind),
    /// The first bound that the value is at, if any.
    Bound,
    /// The branch that is taken.
    Outcome,
}

impl Fork {
    /// For each step of the guard, the copy that would run after it. Copies are numbered in the order of the text.
    pub(super) fn copy_after(&self, guard: Node<'_>, steps: &[Step]) -> Vec<usize> {
        let operands = if let Choice::Operand(operator) = self.choice {
            guard.operands(operator)
        } else {
            Vec::new()
        };
        let of_operand = |(index, operand): (usize, &Node<'_>)| {
            std::iter::repeat_n(index, operand.conditions().len())
        };
        let operand_of: Vec<usize> = operands.iter().enumerate().flat_map(of_operand).collect();
        let copy = |step: &Step| match self.choice {
            Choice::Operand(Kind::Or) => operand_of[step.evaluated.ilog2() as usize],
            // The innermost `else` comes first.
            Choice::Operand(_) => operands.len() - 1 - operand_of[step.evaluated.ilog2() as usize],
            Choice::Bound => (step.at_bound.trailing_zeros() as usize).min(self.copies - 1),
            Choice::Outcome => usize::from(step.outcome == Some(false)),
        };
        steps.iter().map(copy).collect()
    }
}
