//! Sites that observe a boolean expression: the new code is replayed for each step of it.

use std::collections::{BTreeMap, HashSet};

use super::derivation::{Derivation, Record, Underivable};
use super::knowledge::Knowledge;
use super::replay::{Trace, replay};
use super::written_site::WrittenSite;
use crate::ids::NodeId;
use crate::probe::{Chooser, CopiedCode, Observations, Paths, Step};
use crate::rewrite::ObservedExpression;
use crate::syntax::{Kind, Node, Role, Span};

/// What the new code does at each step of the observed expression.
pub(super) struct Replays<'r> {
    site: WrittenSite<'r>,
    expression: Node<'r>,
    paths: Paths,
    /// Before any condition is evaluated.
    start: Trace,
    /// Of the steps that can happen.
    steps: Vec<(Step, Trace)>,
}

impl<'r> Replays<'r> {
    pub fn of(
        site: WrittenSite<'r>,
        observed: &ObservedExpression,
        observations: &Observations,
    ) -> Result<Self, Underivable> {
        let expression = site.versions.original.tree.node(observed.node);
        if !site.replacement.replaced.covers(expression.span()) {
            return Err(site.refuse("it is only a part of the expression that it observes"));
        }
        let paths = observations
            .paths_of(expression)
            .ok_or(site.refuse("there are too many ways through its guard"))?;
        let trace_at = |step: &Step| match Knowledge::at(step, expression, observed, &paths) {
            Some(knowledge) => replay(site, &knowledge)
                .map(Some)
                .map_err(|reason| site.refuse(reason)),
            None => Ok(None),
        };
        let start = trace_at(&Step::default())?.unwrap_or_default();
        let mut steps = Vec::new();
        for step in paths.steps() {
            if let Some(trace) = trace_at(&step)? {
                steps.push((step, trace));
            }
        }
        let replays = Self {
            site,
            expression,
            paths,
            start,
            steps,
        };
        replays.check()?;
        Ok(replays)
    }

    fn ends(&self) -> impl Iterator<Item = &(Step, Trace)> {
        self.steps.iter().filter(|(step, _)| step.outcome.is_some())
    }

    fn check(&self) -> Result<(), Underivable> {
        let site = self.site;
        if !self.start.vectors.is_empty() || self.ends().any(|(_, trace)| trace.is_unfinished) {
            return Err(site.refuse("it evaluates what the original doesn't"));
        }
        let mut reached: HashSet<NodeId> = HashSet::new();
        for (_, trace) in self.ends() {
            reached.extend(&trace.statements);
            reached.extend(trace.vectors.iter().map(|(guard, _)| guard));
        }
        if !site
            .own_elements()
            .iter()
            .all(|element| reached.contains(&element.id))
        {
            return Err(site
                .refuse("nothing that it observes leads to one of its new statements or guards"));
        }
        for source in site.copied_spans_with_elements() {
            self.check_copies_of(source)?;
        }
        self.check_branches_are_kept()
    }

    /// The user's code must run just when it does in the original.
    fn check_copies_of(&self, source: Span) -> Result<(), Underivable> {
        let site = self.site;
        if !site.is_statements(source) {
            return match site.replacement.copies_of(source).count() {
                1 => Ok(()),
                _ => {
                    Err(site
                        .refuse("it copies an operand that has statements or guards of its own"))
                }
            };
        }
        let leading_outcome = self.outcome_that_leads_to(source);
        let mut is_ever_entered = false;
        for (step, trace) in self.ends() {
            let entries = trace
                .entered
                .iter()
                .filter(|piece| piece.copy_of == Some(source))
                .count();
            let is_right = match leading_outcome {
                Some(outcome) => entries == usize::from(step.outcome == Some(outcome)),
                None => entries <= 1,
            };
            if !is_right {
                return Err(site.refuse("it would take another branch than the original"));
            }
            is_ever_entered |= entries > 0;
        }
        if !is_ever_entered {
            return Err(site.refuse("nothing that it observes leads to the code that it copies"));
        }
        Ok(())
    }

    fn branches(&self) -> impl Iterator<Item = Node<'r>> {
        let owner = self
            .expression
            .parent()
            .filter(|_| self.expression.role() == Role::Guard);
        owner
            .into_iter()
            .flat_map(Node::children)
            .filter(|child| is_branch(*child))
    }

    fn outcome_that_leads_to(&self, source: Span) -> Option<bool> {
        let branch = self
            .branches()
            .find(|branch| branch.span().covers(source))?;
        Some(branch.role() != Role::Else)
    }

    fn check_branches_are_kept(&self) -> Result<(), Underivable> {
        let copied = self.site.copied_spans_with_elements();
        for branch in self.branches() {
            let is_kept = copied.iter().any(|&source| branch.span().covers(source));
            let has_elements = self
                .site
                .versions
                .original
                .elements_from(branch.span())
                .next()
                .is_some();
            if has_elements && !is_kept {
                return Err(self.site.refuse("it leaves out a branch of the original"));
            }
        }
        Ok(())
    }

    /// Whether anything is covered by a step before the last, where the next condition may throw.
    pub fn needs_each_step(&self) -> bool {
        let adds_something = |trace: &Trace| {
            !trace.vectors.is_empty() || trace.statements.len() > self.start.statements.len()
        };
        self.steps
            .iter()
            .any(|(step, trace)| step.outcome.is_none() && adds_something(trace))
    }

    /// The user's statements of which the site has several copies, and which would run when.
    pub fn copied_code(&self) -> Result<Vec<CopiedCode>, Underivable> {
        let mut copied = Vec::new();
        for source in self.site.copied_spans_with_elements() {
            let copies: BTreeMap<Span, u32> = self
                .site
                .replacement
                .copies_of(source)
                .map(|piece| piece.output)
                .zip(0..)
                .collect();
            if copies.len() == 1 {
                continue;
            }
            let mut copy_by_state = vec![0; self.paths.states() as usize];
            for (step, trace) in self.ends() {
                if let Some(&copy) = trace
                    .entered
                    .iter()
                    .find_map(|piece| copies.get(&piece.output))
                {
                    copy_by_state[step.state as usize] = copy;
                }
            }
            let first = self.statement_or_branch_at(source.start)?;
            copied.push(CopiedCode {
                span: Span::new(first.span().start, source.end),
                copies: copies.len() as u32,
                chooser: Chooser::Guard {
                    guard: self.expression.id,
                    first: first.id,
                    copy_by_state,
                },
            });
        }
        Ok(copied)
    }

    fn statement_or_branch_at(&self, offset: usize) -> Result<Node<'r>, Underivable> {
        let mut round_it = self.expression.tree.node_at(offset).lineage();
        let found = round_it.find(|node| node.is_listed() || is_branch(*node));
        found
            .filter(|first| first.span().start >= self.expression.span().end)
            .ok_or(
                self.site
                    .refuse("it copies code that runs before its guard"),
            )
    }

    /// Adds the elements that the rule wrote.
    pub fn derive(&self, derivation: &mut Derivation) -> Result<(), Underivable> {
        let site = self.site;
        let context = site.context();
        for &statement in &self.start.statements {
            let original = site
                .versions
                .original_point(site.versions.variant.tree.node(statement));
            let original = original
                .filter(|original| original.span().start == site.site.origin.start)
                .ok_or(site.refuse("it makes a statement of what was none"))?;
            derivation.add_point(
                statement,
                Record::Point {
                    node: original.id,
                    context,
                },
            );
        }
        for (step, trace) in &self.steps {
            let record = Record::State {
                guard: self.expression.id,
                state: step.state,
                context,
            };
            for &statement in &trace.statements[self.start.statements.len()..] {
                derivation.add_point(statement, record);
            }
            for &(guard, end) in &trace.vectors {
                derivation.add_vector(guard, end, record);
            }
        }
        Ok(())
    }
}

fn is_branch(node: Node<'_>) -> bool {
    let has_branches = |owner: Node<'_>| owner.is(Kind::If) || owner.is_loop();
    matches!(node.role(), Role::Then | Role::Else | Role::Body)
        && node.parent().is_some_and(has_branches)
}
