//! What the search for sites must know beyond the tree.

use super::preconditions::Proof;
use crate::coverage::Fate;
use crate::syntax::{Facts, Node, Span};

/// Spans are those of the tree that is searched, which an earlier rule may have rewritten.
pub(super) trait Surroundings {
    fn facts(&self) -> &Facts;

    /// Where a site that begins with `first` lies in the user's file; `None` if no site can be
    /// there.
    fn origin(&self, first: Node<'_>, span: Span) -> Option<Span>;

    /// Where the function that holds `node` lies in the user's file.
    fn original_function(&self, node: Node<'_>) -> Span;

    /// The fate of a site that is set aside or was reverted. `flag_value` is what it would inline.
    fn ruling(&self, rule: &str, origin: Span, flag_value: Option<Span>) -> Option<Fate>;

    /// Whether a site that rewrites or reads these spans is among those asked for.
    fn is_wanted(&self, spans: &[Span]) -> bool;

    /// The span in the user's file at which the compiler will be asked for `proof`, or why it won't
    /// confirm it.
    fn prove(&self, span: Span, proof: Proof) -> Result<Span, String>;
}
