//! One rule over one tree: finds its sites, and decides what becomes of each.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::observes::{Observed, observe};
use super::placement::Placement;
use super::preconditions::Trial;
use super::rule::{Form, Rule};
use super::site::{BoundKind, FoundSite, SiteRewrite, quoted_part};
use super::surroundings::Surroundings;
use super::template::TEMPORARY;
use super::values::{Value, spelled};
use crate::coverage::{Fate, RuleSentence};
use crate::edit::{Edit, Piece};
use crate::ids::SiteId;
use crate::syntax::{Node, Role, Span, Tree};

const MOST_EXCERPT_BYTES: usize = 1_500;

/// A form whose shape matches at some node.
struct Match<'f, 't> {
    form: &'f Form,
    trial: Trial<'t>,
    /// Why a precondition refuses the site, if one does.
    refusal: Option<String>,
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
        let Some(found) = best_match(&forms, node, surroundings, generation) else {
            continue;
        };
        let Some(origin) = surroundings.origin(node, found.trial.span()) else {
            continue;
        };
        let mut spans = vec![found.trial.span()];
        let flag_value = found.trial.flag_value.map(|value| tree.node(value).span());
        spans.extend(flag_value);
        if !surroundings.is_wanted(&spans) {
            continue;
        }

        let mut site = FoundSite {
            rule: Arc::clone(rule),
            node: node.id,
            origin,
            fate: Fate::Rewritten,
            rewrite: SiteRewrite::default(),
        };
        match surroundings.ruling(&rule.name, origin, flag_value) {
            Some(fate) => site.fate = fate,
            None => match rewrite_site(found, SiteId(sites.len()), &mut placement) {
                Ok(rewrite) => site.rewrite = rewrite,
                Err(reason) => site.fate = Fate::Skipped(reason),
            },
        }
        sites.push(site);
    }
    placement.into_edits()
}

/// The first form that fits at `node`, or else the last whose shape matches.
fn best_match<'f, 't>(
    forms: &[&'f Form],
    node: Node<'t>,
    surroundings: &'t dyn Surroundings,
    generation: usize,
) -> Option<Match<'f, 't>> {
    let mut refused = None;
    for &form in forms {
        let Some((nodes, bindings)) = form.pattern.matches(node, form.takes_chains) else {
            continue;
        };
        let mut trial = Trial::new(nodes, bindings, surroundings, generation);
        if form.shape.iter().any(|call| call.run(&mut trial).is_err()) {
            continue;
        }
        let refusal = check_preconditions(form, &mut trial).err();
        let found = Match {
            form,
            trial,
            refusal,
        };
        if found.refusal.is_none() {
            return Some(found);
        }
        refused = Some(found);
    }
    refused
}

/// Those of every rule, and then the form's own.
fn check_preconditions(form: &Form, trial: &mut Trial<'_>) -> Result<(), String> {
    let first = trial.first();
    if first.is_in_macro() {
        return Err("it is inside a macro".into());
    }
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
    if first.is_value_of_arm() {
        return Err("it is the value of a `switch`".into());
    }
    let guard = first.without_semicolon().child(Role::Guard);
    if guard.is_some_and(|guard| trial.facts().is_constant(guard)) {
        return Err("its guard is constant".into());
    }
    form.preconditions
        .iter()
        .try_for_each(|call| call.run(trial))
}

/// Places the site's edit, or gives the reason why the site is skipped.
fn rewrite_site(
    found: Match<'_, '_>,
    site: SiteId,
    placement: &mut Placement,
) -> Result<SiteRewrite, String> {
    let Match {
        form,
        trial,
        refusal,
    } = found;
    if let Some(reason) = refusal {
        return Err(reason);
    }
    let first = trial.first();
    let pieces = form
        .template
        .fill(first, &trial.bindings, &trial.suffix(first))?;
    let observed = observe(&form.observes, first, &trial.bindings);
    let rewrite = SiteRewrite {
        excerpt: excerpt(&pieces, first.tree),
        proofs: trial.proofs.clone(),
        statement_starts: statement_starts(&trial, &pieces, observed.as_ref()),
        flag_value: trial.flag_value,
        bound: observed
            .as_ref()
            .and_then(|observed| bound_kind(observed, first.tree)),
        observed,
        sentences: form.sentences.clone(),
        quotes: quotes(form, &trial),
    };
    placement.place(site, trial, pieces)?;
    Ok(rewrite)
}

fn excerpt(pieces: &[Piece], tree: &Tree) -> String {
    let mut text = spelled(pieces, tree);
    if text.len() > MOST_EXCERPT_BYTES {
        text.truncate(text.floor_char_boundary(MOST_EXCERPT_BYTES));
        text.push('…');
    }
    text
}

fn statement_starts(
    trial: &Trial<'_>,
    pieces: &[Piece],
    observed: Option<&Observed>,
) -> Vec<usize> {
    let is_statements = |value: &&Value<'_>| match (value, value.nodes().first(), observed) {
        (Value::Part(..), _, _) => true,
        // The value of a Rust block stands as a statement, and may yet be what the rule observes.
        (_, Some(node), Some(Observed::Expression(expression))) if node.id == expression.node => {
            false
        }
        (_, Some(node), _) => {
            node.is_listed() || matches!(node.role(), Role::Then | Role::Else | Role::Body)
        }
        (_, None, _) => false,
    };
    let statements: Vec<Span> = trial
        .bindings
        .all()
        .filter(is_statements)
        .filter_map(Value::span)
        .collect();
    let mut starts = Vec::new();
    for copied in pieces.iter().filter_map(Piece::copied) {
        if statements
            .iter()
            .any(|&statements| copied.covers(statements))
        {
            starts.push(copied.start);
        }
    }
    starts
}

fn bound_kind(observed: &Observed, tree: &Tree) -> Option<BoundKind> {
    let Observed::Expression(expression) = observed else {
        return None;
    };
    let (_, operator, _) = tree
        .node(expression.comparisons.first()?.node)
        .operation()?;
    match operator.as_str() {
        "<=" | ">=" => Some(BoundKind::Inclusive),
        "<" | ">" => Some(BoundKind::Strict),
        _ => None,
    }
}

fn quotes(form: &Form, trial: &Trial<'_>) -> BTreeMap<String, String> {
    let first = trial.first();
    let mut quotes = BTreeMap::new();
    let Some(sentences) = &form.sentences else {
        return quotes;
    };
    for sentence in sentences.never_true.iter().chain(&sentences.never_false) {
        for name in RuleSentence::variables_in(sentence) {
            let code = match name {
                RuleSentence::NEW_GUARD => continue,
                RuleSentence::SITE => quoted_part(first).one_line(),
                _ => trial.bindings.get(name).shown(first.tree),
            };
            quotes.insert(name.to_owned(), code);
        }
    }
    quotes
}
