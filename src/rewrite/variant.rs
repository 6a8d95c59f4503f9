//! Applies a recipe to one file, rule by rule.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::book::Recipe;
use super::ignores::{Ignore, ignores};
use super::preconditions::Proof;
use super::rewritten::Rewritten;
use super::rule::Rule;
use super::site::FoundSite;
use super::sites;
use super::surroundings::Surroundings;
use crate::coverage::Fate;
use crate::edit;
use crate::error::{Error, Result};
use crate::syntax::{Facts, Kind, Node, Regions, Span, Tree};

const MOST_ROUNDS: usize = 64;

/// Names a site of one file, however often the file is rewritten.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SiteKey {
    rule: String,
    pub origin: Span,
}

impl SiteKey {
    pub fn of(site: &FoundSite) -> Self {
        Self {
            rule: site.rule.name.clone(),
            origin: site.origin,
        }
    }
}

/// What the compiler and the tests have said of one file's sites.
#[derive(Clone, Default)]
pub(crate) struct Rulings {
    /// With the reason.
    pub reverted: HashMap<SiteKey, String>,
    pub refuted: HashSet<(Span, Proof)>,
}

/// One file to rewrite.
#[derive(Clone, Copy)]
pub(crate) struct FileToRewrite<'s> {
    pub path: &'s str,
    pub tree: &'s Tree,
    pub facts: &'s Facts,
    /// What isn't measured, and so holds no site.
    pub left_out: &'s Regions,
    pub rulings: &'s Rulings,
    /// Whether a compiler will check what preconditions take on trust.
    pub has_compiler: bool,
    /// Whether a site in this part of the user's file is wanted.
    pub wants: &'s (dyn Fn(Span) -> bool + Sync),
}

/// Applies `recipe` at all of its sites.
pub(crate) fn rewrite(subject: &FileToRewrite<'_>, recipe: &Recipe) -> Result<Rewritten> {
    let mut rewriter = Rewriter {
        subject,
        ignores: ignores(subject.tree),
        done: Rewritten::default(),
        tree: None,
    };
    rewriter.follow(recipe)?;
    Ok(rewriter.done)
}

/// Parses what `original`, at `path`, was rewritten to. `None` if nothing changed.
pub(crate) fn parse_rewritten(
    path: &str,
    original: &Tree,
    rewritten: &Rewritten,
) -> Result<Option<Tree>> {
    let Some(text) = &rewritten.text else {
        return Ok(None);
    };
    let error = match original.parse_again(text.clone()) {
        Ok(tree) => return Ok(Some(tree)),
        Err(error) => error,
    };
    let line_starts = original.syntax().line_starts(text);
    let start = line_starts
        .get(error.line as usize - 1)
        .copied()
        .unwrap_or(0);
    let line = original.line_of(rewritten.origin_of(start));
    let rule = rewritten.sites.last().map_or("", |site| &site.rule.name);
    Err(Error::input(format!(
        "{path}:{line}: the rule `{rule}` writes code that doesn't parse ({}); mend its `replace`",
        error.message
    )))
}

struct Rewriter<'r> {
    subject: &'r FileToRewrite<'r>,
    ignores: Vec<Ignore>,
    done: Rewritten,
    /// Of the latest text, once a later step has needed it.
    tree: Option<Tree>,
}

impl Rewriter<'_> {
    fn follow(&mut self, recipe: &Recipe) -> Result<()> {
        match recipe {
            Recipe::Rule(rule) => self.apply(rule),
            Recipe::Sequence(steps) => self.follow_each(steps),
            Recipe::Fixpoint(steps) => self.follow_until_unchanged(steps),
        }
    }

    fn follow_each(&mut self, steps: &[Recipe]) -> Result<()> {
        steps.iter().try_for_each(|step| self.follow(step))
    }

    fn follow_until_unchanged(&mut self, steps: &[Recipe]) -> Result<()> {
        for _ in 0..MOST_ROUNDS {
            let changes_before = self.done.steps.len();
            self.follow_each(steps)?;
            if self.done.steps.len() == changes_before {
                return Ok(());
            }
        }
        let last = self.done.rewritten_sites().last();
        let rule = last.map_or("", |site| &site.rule.name);
        let line = last.map_or(1, |site| self.subject.tree.line_of(site.origin.start));
        Err(Error::input(format!(
            "{}:{line}: the fixpoint never ends: `{rule}` still rewrites this after {MOST_ROUNDS} \
             rounds; use seq(...), or leave out the rule that undoes or feeds it",
            self.subject.path
        )))
    }

    fn apply(&mut self, rule: &Arc<Rule>) -> Result<()> {
        if self.tree.is_none() {
            self.tree = parse_rewritten(self.subject.path, self.subject.tree, &self.done)?;
        }
        let mut sites = std::mem::take(&mut self.done.sites);
        let earlier = sites.len();
        let tree = self.tree.as_ref().unwrap_or(self.subject.tree);
        let edits = sites::find(rule, tree, self, &mut sites);
        if edits.is_empty() {
            // The last round of a fixpoint meets again what the earlier ones skipped.
            let mut fresh = sites.split_off(earlier);
            let known: HashSet<SiteKey> = sites.iter().map(SiteKey::of).collect();
            fresh.retain(|site| !known.contains(&SiteKey::of(site)));
            sites.extend(fresh);
        } else {
            let edited = edit::apply(&tree.text, edits);
            self.done.text = Some(edited.text);
            self.done.steps.push(edited.origins);
            self.tree = None;
        }
        self.done.sites = sites;
        Ok(())
    }

    /// What `span` copies; or else the largest node of the user's that begins where it comes from.
    fn origin_of(&self, span: Span) -> Span {
        if let Some(copied) = self.done.copied_from(span) {
            return copied;
        }
        let start = self.done.origin_of(span.start);
        let begins_there = |node: &Node<'_>| node.span().start == start && node.parent().is_some();
        let largest = self
            .subject
            .tree
            .node_at(start)
            .lineage()
            .take_while(begins_there)
            .last();
        largest.map_or(Span::new(start, start + 1), Node::span)
    }
}

impl Surroundings for Rewriter<'_> {
    fn facts(&self) -> &Facts {
        self.subject.facts
    }

    fn origin(&self, first: Node<'_>, span: Span) -> Option<Span> {
        let origin = self.origin_of(span);
        // A block of temporaries stands for the user's statement that it ends with.
        let takes_in_scaffolding = first
            .later_siblings()
            .take_while(|later| span.covers(later.span()))
            .any(|later| !later.is(Kind::Block) && self.done.is_scaffolding(later.span().start));
        let is_scaffolding = self.done.is_scaffolding(span.start) || takes_in_scaffolding;
        let is_counted = first.is_run_time() && !is_scaffolding;
        (is_counted && !self.subject.left_out.hold(origin.start)).then_some(origin)
    }

    fn original_function(&self, node: Node<'_>) -> Span {
        let start = self.done.origin_of(node.span().start);
        self.subject.tree.node_at(start).member().span()
    }

    fn ruling(&self, rule: &str, origin: Span, flag_value: Option<Span>) -> Option<Fate> {
        let tree = self.subject.tree;
        let sets_it_aside = |ignore: &&Ignore| {
            ignore.covers(tree, origin)
                || flag_value.is_some_and(|value| ignore.touches(tree, self.origin_of(value)))
        };
        if let Some(ignore) = self.ignores.iter().find(sets_it_aside) {
            return Some(Fate::Ignored(ignore.reason.clone()));
        }
        let key = SiteKey {
            rule: rule.into(),
            origin,
        };
        self.subject
            .rulings
            .reverted
            .get(&key)
            .cloned()
            .map(Fate::Reverted)
    }

    fn is_wanted(&self, spans: &[Span]) -> bool {
        let mut origins = spans.iter().map(|&span| self.origin_of(span));
        origins.any(self.subject.wants)
    }

    fn prove(&self, span: Span, proof: Proof) -> std::result::Result<Span, String> {
        let origin = self
            .done
            .copied_from(span)
            .filter(|_| self.subject.has_compiler);
        let Some(origin) = origin else {
            return Err(format!("nothing shows that it compares {}", proof.plural()));
        };
        if self.subject.rulings.refuted.contains(&(origin, proof)) {
            return Err(format!(
                "the compiler says that it doesn't compare {}",
                proof.plural()
            ));
        }
        Ok(origin)
    }
}
