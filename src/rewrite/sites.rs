//! One rule over one tree: its sites, what becomes of each, and the edits.

use std::sync::Arc;

use super::edit::Edit;
use super::placement::Placement;
use super::preconditions::{Proof, Trial};
use super::rule::{Form, Rule};
use super::template::TEMPORARY;
use crate::coverage::Fate;
use crate::syntax::{Facts, Kind, Node, Role, Span, Tree};

pub(crate) struct FoundSite {
    pub rule: Arc<Rule>,
    /// Its first node, in the tree that the rule was applied to.
    pub node: usize,
    /// In the user's file.
    pub origin: Span,
    pub fate: Fate,
    pub rewrite: String,
    /// What to say when a guard of the rewrite is never false, or never true; `None` for the default.
    pub never: Option<[Vec<String>; 2]>,
    /// What the compiler must confirm, in the user's file.
    pub proofs: Vec<(Span, Proof)>,
    /// The statements that it copies, and how many copies there are.
    pub copied: Option<(Span, usize)>,
    /// The node of the flag's value that it inlines.
    pub flag_value: Option<usize>,
}

/// What the tree alone doesn't tell. Spans are those of the tree.
pub(super) trait Surroundings {
    fn facts(&self) -> &Facts;
    /// Where a site that begins with `first` lies in the user's file; `None` if no site can be there.
    fn origin(&self, first: Node<'_>, span: Span) -> Option<Span>;
    /// The fate of a site that is set aside or was reverted.
    fn ruling(&self, rule: &str, origin: Span) -> Option<Fate>;
    /// Whether the site is among those asked for. `lines` are further spans that it reads.
    fn is_wanted(&self, spans: &[Span]) -> bool;
    /// The span in the user's file at which the compiler will be asked for `proof`, or why it won't confirm it.
    fn prove(&self, span: Span, proof: Proof) -> Result<Span, String>;
}

/// Adds the rule's sites to `sites`, and gives their edits.
pub(super) fn find(
    rule: &Arc<Rule>,
    tree: &Tree,
    surroundings: &dyn Surroundings,
    sites: &mut Vec<FoundSite>,
) -> Vec<Edit> {
    let forms: Vec<&Form> = rule
        .forms
        .iter()
        .filter(|form| form.language == tree.language)
        .collect();
    let generation = tree.text.matches(TEMPORARY).count();
    let mut placement = Placement::default();
    for node in tree.root().subtree() {
        let Some((form, trial, verdict)) = try_forms(&forms, node, surroundings, generation) else {
            continue;
        };
        let Some(origin) = surroundings.origin(node, trial.span()) else {
            continue;
        };
        let read = trial.flag_value.map(|value| tree.node(value).span());
        if !surroundings.is_wanted(&[trial.span()].into_iter().chain(read).collect::<Vec<_>>()) {
            continue;
        }
        let mut site = FoundSite {
            rule: rule.clone(),
            node: node.id,
            origin,
            fate: Fate::Rewritten,
            rewrite: String::new(),
            never: None,
            proofs: Vec::new(),
            copied: None,
            flag_value: None,
        };
        site.fate = surroundings.ruling(&rule.name, origin).unwrap_or_else(|| {
            let placed = verdict.and_then(|()| placement.place(form, trial, &mut site, sites));
            placed.map_or_else(Fate::Skipped, |()| Fate::Rewritten)
        });
        sites.push(site);
    }
    placement.into_edits()
}

/// The first form that fits at `node`; else the last whose shape matches, with the reason why it doesn't fit.
fn try_forms<'f, 't>(
    forms: &[&'f Form],
    node: Node<'t>,
    surroundings: &'t dyn Surroundings,
    generation: usize,
) -> Option<(&'f Form, Trial<'t>, Result<(), String>)> {
    let mut refused = None;
    for &form in forms {
        let Some((nodes, bindings)) = form.pattern.matches(node, form.chains) else {
            continue;
        };
        let mut trial = Trial::new(nodes, bindings, surroundings, generation);
        if form.shape.iter().any(|call| call.run(&mut trial).is_err()) {
            continue;
        }
        let verdict = is_plain(&trial).and_then(|()| {
            form.preconditions
                .iter()
                .try_for_each(|call| call.run(&mut trial))
        });
        if verdict.is_ok() {
            return Some((form, trial, verdict));
        }
        refused = Some((form, trial, verdict));
    }
    refused
}

/// What holds for the sites of every rule.
fn is_plain(trial: &Trial<'_>) -> Result<(), String> {
    let first = trial.first();
    if trial
        .nodes
        .iter()
        .any(|node| node.attributes().next().is_some())
    {
        return Err("it has attributes".into());
    }
    if first.tree.has_escape_in(first.member().span()) {
        return Err("its method has a Unicode escape outside a literal".into());
    }
    match first.without_semicolon().child(Role::Guard) {
        Some(guard) if trial.facts().is_constant(guard) => Err("its guard is constant".into()),
        _ => Ok(()),
    }
}

/// What a message about the site at `node` quotes.
pub(crate) fn quoted_part(node: Node<'_>) -> Node<'_> {
    let node = node.without_semicolon();
    let part = if node.is(Kind::Arm) {
        node.children().next()
    } else {
        node.child(Role::Guard)
    };
    part.unwrap_or(node).without_parens()
}
