//! Sites that give each alternative of an arm an arm of its own.

use super::derivation::Underivable;
use super::written_site::WrittenSite;
use crate::ids::NodeId;
use crate::probe::{Chooser, CopiedCode};
use crate::syntax::{Kind, Node, Role, Span};

/// The arm's guard and body, of which copy `i` runs when alternative `i` matches.
pub(super) fn copied_code(
    site: WrittenSite<'_>,
    arm: NodeId,
    alternatives: &[NodeId],
) -> Result<CopiedCode, Underivable> {
    let tree = site.versions.original.tree;
    let nodes: Vec<Node<'_>> = alternatives.iter().map(|&id| tree.node(id)).collect();
    let body = body_of_each_arm(site, &nodes)
        .ok_or(site.refuse("it doesn't write one arm for each alternative"))?;
    if let Some(reason) = why_unobservable(tree.node(arm), &nodes) {
        return Err(site.refuse(reason));
    }
    Ok(CopiedCode {
        span: body,
        copies: nodes.len() as u32,
        chooser: Chooser::Arm {
            arm,
            alternatives: alternatives.to_vec(),
        },
    })
}

/// What the new arms copy, if each is just the next alternative and that.
fn body_of_each_arm(site: WrittenSite<'_>, alternatives: &[Node<'_>]) -> Option<Span> {
    let copied: Vec<Span> = site
        .replacement
        .pieces
        .iter()
        .filter_map(|piece| piece.copy_of)
        .collect();
    let body = *copied.get(1).filter(|&&body| site.is_statements(body))?;
    let expected = alternatives
        .iter()
        .flat_map(|alternative| [alternative.without_parens().span(), body]);
    let own = site.own_elements();
    let only_arms = own
        .iter()
        .all(|element| matches!(element.kind(), Kind::Arm | Kind::Group));
    (expected.eq(copied.iter().copied()) && only_arms && own.len() <= alternatives.len())
        .then_some(body)
}

fn why_unobservable(arm: Node<'_>, alternatives: &[Node<'_>]) -> Option<&'static str> {
    let tokens: Vec<&str> = alternatives
        .iter()
        .flat_map(|alternative| alternative.tokens())
        .collect();
    if tokens.iter().any(|token| token.contains(['\n', '\r'])) {
        return Some("an alternative can't be written on one line");
    }
    if let Some(guard) = arm.child(Role::Guard) {
        if guard.subtree().any(|part| part.is(Kind::LetTest)) {
            return Some("an `if let` guard of a match arm has no room for a probe");
        }
        if tokens.contains(&"|") {
            return Some("its guard may be tried several times for one alternative");
        }
    }
    // A label's pattern or guard runs between the selector and the body.
    let labels = arm
        .parent()?
        .children()
        .flat_map(Node::children)
        .filter(|part| part.is(Kind::CaseLabel));
    let mut in_labels = labels.flat_map(Node::children);
    in_labels
        .any(|part| part.is(Kind::Pattern) || part.role() == Role::Guard)
        .then_some("its switch has patterns")
}
