//! A place that a rule matches, and what became of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::observes::Observed;
use super::preconditions::Proof;
use super::rule::{Rule, Sentences};
use crate::coverage::Fate;
use crate::ids::NodeId;
use crate::syntax::{Kind, Node, Role, Span};

/// Nodes are those of the tree that the rule was applied to.
pub(crate) struct FoundSite {
    pub rule: Arc<Rule>,
    /// Its first node.
    pub node: NodeId,
    /// In the user's file.
    pub origin: Span,
    pub fate: Fate,
    /// Empty unless it was rewritten.
    pub rewrite: SiteRewrite,
}

#[derive(Default)]
pub(crate) struct SiteRewrite {
    /// The new code, for people to read.
    pub excerpt: String,
    /// What the compiler must confirm, in the user's file.
    pub proofs: Vec<(Span, Proof)>,
    /// Where each piece of the edit begins that copies the user's statements, not an operand.
    pub statement_starts: Vec<usize>,
    pub observed: Option<Observed>,
    /// The value of the flag that it inlines.
    pub flag_value: Option<NodeId>,
    /// The kind of inequality that it observes, if any.
    pub bound: Option<BoundKind>,
    pub sentences: Option<Arc<Sentences>>,
    /// The code that each variable of those sentences stands for.
    pub quotes: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BoundKind {
    Inclusive,
    Strict,
}

impl FoundSite {
    pub fn is_rewritten(&self) -> bool {
        self.fate == Fate::Rewritten
    }
}

/// The part of a site that stands for all of it in a finding: its guard or its pattern.
pub(crate) fn quoted_part(site: Node<'_>) -> Node<'_> {
    let site = site.without_semicolon();
    let part = match site.kind() {
        Kind::Arm => site.children().next(),
        _ => site.child(Role::Guard),
    };
    part.unwrap_or(site).without_parens()
}
