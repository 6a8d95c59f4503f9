//! One file as a recipe rewrites it, step by step, and the way back to the user's own text.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::book::Recipe;
use super::edit::{self, Origins};
use super::ignores::{Ignore, ignores};
use super::preconditions::Proof;
use super::rule::Rule;
use super::sites::{self, FoundSite, Surroundings};
use crate::coverage::Fate;
use crate::error::{Error, Result};
use crate::syntax::{self, Facts, Node, Regions, Span, Tree};

const MOST_ROUNDS: usize = 64;

/// What the compiler and the tests have said of one file's sites.
#[derive(Clone, Default)]
pub(crate) struct Rulings {
    /// With the reason, by rule and origin.
    pub reverted: HashMap<(String, Span), String>,
    pub refuted: HashSet<(Span, Proof)>,
}

/// One file to rewrite.
pub(crate) struct Subject<'s> {
    pub path: &'s str,
    pub tree: &'s Tree,
    pub facts: &'s Facts,
    /// What isn't measured, and so holds no site.
    pub left_out: &'s Regions,
    pub rulings: &'s Rulings,
    /// Whether a compiler will check what preconditions take on trust.
    pub has_compiler: bool,
    /// Whether sites on these lines are wanted.
    pub wants: &'s (dyn Fn(u32, u32) -> bool + Sync),
}

#[derive(Default)]
pub(crate) struct Rewritten {
    /// `None` if nothing changed.
    pub text: Option<String>,
    pub sites: Vec<FoundSite>,
    /// Of each step that changed something.
    pub steps: Vec<Origins>,
}

/// The site that wrote some text, and which of its words that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Author {
    pub site: usize,
    piece: usize,
    offset: usize,
}

impl Rewritten {
    /// The place in the user's file that the byte at `offset` copies or replaces.
    pub fn origin_of(&self, offset: usize) -> usize {
        self.steps
            .iter()
            .rev()
            .fold(offset, |offset, step| step.source_of(offset))
    }

    /// The span of the user's file that `span` is a copy of, if it is one.
    pub fn copied_from(&self, span: Span) -> Option<Span> {
        self.steps
            .iter()
            .rev()
            .try_fold(span, |span, step| step.copied_from(span))
    }

    /// For text that a rule wrote: who did, and whether it is scaffolding.
    pub fn author_of(&self, mut offset: usize) -> Option<(Author, bool)> {
        for step in self.steps.iter().rev() {
            let segment = step.segment_at(offset);
            if let Some((made, site)) = segment.made.zip(segment.site) {
                return Some((
                    Author {
                        site,
                        piece: made.piece,
                        offset: offset - segment.start,
                    },
                    made.scaffolding,
                ));
            }
            offset = step.source_of(offset);
        }
        None
    }

    pub fn is_scaffolding(&self, offset: usize) -> bool {
        self.author_of(offset)
            .is_some_and(|(_, scaffolding)| scaffolding)
    }

    /// Parses the rewritten text.
    pub fn parse(&self, subject: &Subject<'_>) -> Result<Option<Tree>> {
        let Some(text) = &self.text else {
            return Ok(None);
        };
        let parsed = syntax::parse(text.clone(), subject.tree.language, subject.tree.edition);
        parsed.map(Some).map_err(|error| {
            let start = syntax::line_starts(text).get(error.line as usize - 1).copied().unwrap_or(0);
            let (path, line) = (subject.path, subject.tree.line_of(self.origin_of(start)));
            let rule = self.sites.last().map_or("", |site| &site.rule.name);
            let cause = error.message;
            Error::input(format!(
                "{path}:{line}: the rule `{rule}` writes code that doesn't parse ({cause}); mend its `replace`"
            ))
        })
    }
}

/// Applies `recipe` at all of its sites.
pub(crate) fn rewrite(subject: &Subject<'_>, recipe: &Recipe) -> Result<Rewritten> {
    let mut run = Rewriter {
        subject,
        ignores: ignores(subject.tree),
        done: Rewritten::default(),
        tree: None,
    };
    run.follow(recipe)?;
    Ok(run.done)
}

struct Rewriter<'r> {
    subject: &'r Subject<'r>,
    ignores: Vec<Ignore>,
    done: Rewritten,
    /// Of the latest text, once a later step has needed it.
    tree: Option<Tree>,
}

impl Rewriter<'_> {
    fn follow(&mut self, recipe: &Recipe) -> Result<()> {
        match recipe {
            Recipe::Rule(rule) => self.apply(rule),
            Recipe::Sequence(steps) => steps.iter().try_for_each(|step| self.follow(step)),
            Recipe::Fixpoint(steps) => {
                for _ in 0..MOST_ROUNDS {
                    let before = self.done.steps.len();
                    steps.iter().try_for_each(|step| self.follow(step))?;
                    if self.done.steps.len() == before {
                        return Ok(());
                    }
                }
                let last = self
                    .done
                    .sites
                    .iter()
                    .rfind(|site| site.fate == Fate::Rewritten);
                let (rule, line) = last.map_or(("", 1), |site| {
                    (
                        &site.rule.name,
                        self.subject.tree.line_of(site.origin.start),
                    )
                });
                Err(Error::input(format!(
                    "{}:{line}: the fixpoint never ends: `{rule}` still rewrites this after {MOST_ROUNDS} rounds; \
                     use seq(...), or leave out the rule that undoes or feeds it",
                    self.subject.path
                )))
            }
        }
    }

    fn apply(&mut self, rule: &Arc<Rule>) -> Result<()> {
        if self.tree.is_none() {
            self.tree = self.done.parse(self.subject)?;
        }
        let mut sites = std::mem::take(&mut self.done.sites);
        let known = sites.len();
        let tree = self.tree.as_ref().unwrap_or(self.subject.tree);
        let edits = sites::find(rule, tree, self, &mut sites);
        if edits.is_empty() {
            // The last round of a fixpoint meets again what the earlier ones skipped.
            let fresh = sites.split_off(known);
            let met: HashSet<_> = sites
                .iter()
                .map(|site| (site.rule.name.clone(), site.origin))
                .collect();
            sites.extend(
                fresh
                    .into_iter()
                    .filter(|site| !met.contains(&(site.rule.name.clone(), site.origin))),
            );
        } else {
            let (text, origins) = edit::apply(&tree.text, edits);
            self.done.text = Some(text);
            self.done.steps.push(origins);
            self.tree = None;
        }
        self.done.sites = sites;
        Ok(())
    }

    fn origin_of(&self, span: Span) -> Span {
        self.done.copied_from(span).unwrap_or_else(|| {
            let start = self.done.origin_of(span.start);
            let same_start = self
                .subject
                .tree
                .node_at(start)
                .lineage()
                .take_while(|node| node.span().start == start);
            same_start
                .take_while(|node| node.id > 0)
                .last()
                .map_or(Span::new(start, start + 1), Node::span)
        })
    }
}

impl Surroundings for Rewriter<'_> {
    fn facts(&self) -> &Facts {
        self.subject.facts
    }

    fn origin(&self, first: Node<'_>, span: Span) -> Option<Span> {
        let origin = self.origin_of(span);
        let is_counted = first.is_run_time() && !self.done.is_scaffolding(span.start);
        (is_counted && !self.subject.left_out.hold(origin.start)).then_some(origin)
    }

    fn ruling(&self, rule: &str, origin: Span) -> Option<Fate> {
        let ignore = self
            .ignores
            .iter()
            .find(|ignore| ignore.covers(self.subject.tree, origin));
        let reverted = || {
            self.subject
                .rulings
                .reverted
                .get(&(rule.into(), origin))
                .cloned()
                .map(Fate::Reverted)
        };
        ignore
            .map(|ignore| Fate::Ignored(ignore.reason.clone()))
            .or_else(reverted)
    }

    fn is_wanted(&self, spans: &[Span]) -> bool {
        let line = |offset: usize| self.subject.tree.line_of(offset);
        let mut origins = spans.iter().map(|&span| self.origin_of(span));
        origins.any(|origin| (self.subject.wants)(line(origin.start), line(origin.end - 1)))
    }

    fn prove(&self, span: Span, proof: Proof) -> std::result::Result<Span, String> {
        match self
            .done
            .copied_from(span)
            .filter(|_| self.subject.has_compiler)
        {
            None => Err(format!("nothing shows that it compares {}", proof.plural())),
            Some(origin) if self.subject.rulings.refuted.contains(&(origin, proof)) => {
                Err(format!(
                    "the compiler says that it doesn't compare {}",
                    proof.plural()
                ))
            }
            Some(origin) => Ok(origin),
        }
    }
}
