//! Which cases are doubtful: those that can't happen, and those that could show nothing.
//!
//! A doubtful case leaves case coverage, so a doubt must rest on what the code does. A pattern that
//! goes by a name also checks the shape of the code, or a real gap could be renamed away. Whatever
//! is only likely belongs in `drawbacks`, which lowers a finding's rank and no figure.

mod asserted;
mod boilerplate;
mod clamps;
mod effects;
mod exits;
mod flow;
mod inert;
mod limits;
mod of_faults;
#[cfg(test)]
mod samples;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

pub(super) use effects::{branch_after, unwrapped};
pub(super) use flow::binding_of;
use flow::{Claim, Proofs, prove};

use crate::coverage::{CaseKind, Doubt};
use crate::ids::NodeId;
use crate::syntax::{Facts, Kind, Node};

/// What is known beyond the file.
#[derive(Clone, Copy)]
pub(crate) struct Context<'c> {
    pub facts: &'c Facts,
    /// The `cfg` options of each build that compiled it. Empty where they aren't known.
    pub builds: &'c [&'c BTreeSet<String>],
}

/// For the cases of one file.
pub(crate) struct Doubter<'t> {
    context: Context<'t>,
    /// By function.
    proofs: HashMap<NodeId, Proofs>,
}

impl<'t> Doubter<'t> {
    pub fn new(context: Context<'t>) -> Self {
        Self {
            context,
            proofs: HashMap::new(),
        }
    }

    /// `node` is what the case is about: an operand, a comparison, a range, an alternative, an arm,
    /// a `?` or a function. For a case of a variant it is the guard.
    pub fn doubt(&mut self, kind: &CaseKind, node: Node<'t>) -> Option<Doubt> {
        self.by_proof(kind, node)
            .or_else(|| by_pattern(kind, node, self.context.facts))
    }

    fn proofs_round(&mut self, node: Node<'t>) -> &Proofs {
        let function = node.member();
        let proofs = self.proofs.entry(function.id);
        proofs.or_insert_with(|| prove(function, self.context))
    }

    fn by_proof(&mut self, kind: &CaseKind, node: Node<'t>) -> Option<Doubt> {
        let proofs = self.proofs_round(node);
        let own = claim_of(kind, node).and_then(|(node, claim)| proofs.against(node, claim));
        own.or_else(|| proofs.against_reaching(node))
    }
}

/// What must hold of which node, for the case to be tried.
fn claim_of<'t>(kind: &CaseKind, node: Node<'t>) -> Option<(Node<'t>, Claim)> {
    let claim = match *kind {
        CaseKind::Operand { value, .. } => Claim::Is(value),
        CaseKind::AtBound { .. } => Claim::Compares(Ordering::Equal),
        CaseKind::Arm { .. } if node.is(Kind::Arm) => Claim::Is(true),
        CaseKind::Sequence {
            value,
            earlier_value: earlier,
            ..
        } => Claim::Follows { earlier, value },
        CaseKind::Bound {
            ref test,
            value: true,
            ..
        } => return node.subtree().find_map(|it| side_of_bound(test, it)),
        _ => return None,
    };
    Some((node, claim))
}

/// A rule's `test` may compare the same two sides as `comparison`, with another operator.
fn side_of_bound<'t>(test: &str, comparison: Node<'t>) -> Option<(Node<'t>, Claim)> {
    let (left, _, right) = comparison.operation()?;
    let between = test.strip_prefix(&left.one_line())?;
    let ordering = match between.strip_suffix(&right.one_line())?.trim() {
        "<" => Ordering::Less,
        "==" => Ordering::Equal,
        ">" => Ordering::Greater,
        _ => return None,
    };
    Some((comparison, Claim::Compares(ordering)))
}

fn by_pattern(kind: &CaseKind, node: Node<'_>, facts: &Facts) -> Option<Doubt> {
    let own = match kind {
        CaseKind::AtBound { .. } => clamps::doubt(node).or_else(|| limits::at_bound(node)),
        CaseKind::Operand { value, .. } => limits::overflows(node, *value),
        CaseKind::Exit { .. } => exits::doubt(node, facts),
        _ => None,
    };
    own.or_else(|| asserted::doubt(kind, node, facts))
        .or_else(|| inert::doubt(kind, node, facts))
        .or_else(|| boilerplate::doubt(kind, node))
}
