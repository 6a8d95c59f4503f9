//! What one step of an observed expression tells of its conditions.

use crate::probe::{Paths, Relation, Step};
use crate::rewrite::{ObservedExpression, Resolution};
use crate::syntax::{Node, Span};

/// One side of an observed comparison, plus a small number.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Operand {
    /// The comparison, by its index among the conditions.
    condition: usize,
    is_left: bool,
    pub shift: i8,
}

struct KnownCondition {
    span: Span,
    value: Option<bool>,
    /// Where the site observes the two sides: their spans, and how finely.
    sides: Option<(Span, Span, Resolution)>,
    relation: Option<Relation>,
}

/// What is asked for wasn't evaluated by this step.
pub(super) struct NotYetKnown;

pub(super) struct Knowledge {
    conditions: Vec<KnownCondition>,
}

impl Knowledge {
    /// `None` for a step that can't happen.
    pub fn at(
        step: &Step,
        expression: Node<'_>,
        observed: &ObservedExpression,
        paths: &Paths,
    ) -> Option<Self> {
        let nodes: Vec<Node<'_>> = expression
            .conditions()
            .iter()
            .map(|condition| condition.node)
            .collect();
        let relations = paths.relations(step.state);
        let mut conditions = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let comparisons = observed
                .comparisons
                .iter()
                .filter(|comparison| comparison.node == node.id);
            let resolution = comparisons.map(|comparison| comparison.resolution).max();
            let sides = node
                .operation()
                .zip(resolution)
                .map(|((left, _, right), resolution)| {
                    (
                        left.without_parens().span(),
                        right.without_parens().span(),
                        resolution,
                    )
                });
            conditions.push(KnownCondition {
                span: node.span(),
                value: step.value(index),
                sides,
                relation: relations[index],
            });
        }
        let mut knowledge = Self { conditions };
        if observed.is_ordered_range {
            knowledge.complete_range(*nodes.get(1)?)?;
        }
        Some(knowledge)
    }

    /// A value that is at the first bound of a range, or outside it, is well within the second.
    fn complete_range(&mut self, second_bound: Node<'_>) -> Option<()> {
        let first = &self.conditions[0];
        if first.value != Some(false) && first.relation != Some(Relation::Equal) {
            return Some(());
        }
        let (_, operator, _) = second_bound.operation()?;
        let within = if operator == ">=" {
            Relation::Above
        } else {
            Relation::Below
        };
        let second = &mut self.conditions[1];
        let relation = *second.relation.get_or_insert(within);
        second.value = Some(true);
        relation
            .satisfies(operator.trim_end_matches('='), 0)?
            .then_some(())
    }

    /// The value of the condition that begins at `offset`; `None` if none does.
    pub fn condition_at(&self, offset: usize) -> Option<Result<bool, NotYetKnown>> {
        let condition = self
            .conditions
            .iter()
            .find(|condition| condition.span.start == offset)?;
        Some(condition.value.ok_or(NotYetKnown))
    }

    /// Whether `span` takes in one or more whole conditions.
    pub fn has_conditions_in(&self, span: Span) -> bool {
        self.conditions
            .iter()
            .any(|condition| span.covers(condition.span))
    }

    /// The side of an observed comparison that `span` is; `None` if it is none.
    pub fn operand(&self, span: Span) -> Option<Result<Operand, NotYetKnown>> {
        for (index, condition) in self.conditions.iter().enumerate() {
            let Some((left, right, _)) = condition.sides else {
                continue;
            };
            if span == left || span == right {
                let operand = Operand {
                    condition: index,
                    is_left: span == left,
                    shift: 0,
                };
                return Some(condition.relation.map(|_| operand).ok_or(NotYetKnown));
            }
        }
        None
    }

    /// `None` unless the two are the sides of one comparison, and what was recorded decides it.
    pub fn compare(&self, left: Operand, operator: &str, right: Operand) -> Option<bool> {
        if left.condition != right.condition || left.is_left == right.is_left {
            return None;
        }
        let condition = &self.conditions[left.condition];
        let (_, _, resolution) = condition.sides?;
        let shift = left.shift - right.shift;
        let largest_shift = match resolution {
            Resolution::Order => 0,
            Resolution::Difference => 1,
        };
        if shift.abs() > largest_shift {
            return None;
        }
        let relation = if left.is_left {
            condition.relation?
        } else {
            condition.relation?.reversed()
        };
        relation.satisfies(operator, shift)
    }
}
