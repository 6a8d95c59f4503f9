//! The probes of a guard: each condition moves the guard's state on, and the state picks the slot.

use std::collections::BTreeSet;

use super::dialect::Action;
use super::instrument::{Prober, Rank, is_in_loop, under_cfgs};
use super::java;
use super::paths::Paths;
use super::slots::Lanes;
use crate::rewrite::{Edit, Piece};
use crate::syntax::{Condition, Kind, Next, Node, Role, Span, tokens_and_comments};

/// How one guard, or one flag's value, is followed.
struct Trail {
    paths: Paths,
    entries: Vec<Option<u32>>,
    /// The variable that holds the state, unless each condition alone tells it and nothing else reads it.
    state: Option<String>,
    /// Where each lane's row begins. None for a flag's value, which is recorded where the flag is read.
    rows: Vec<(u32, Option<String>)>,
    /// Whether steps before the last are recorded.
    every_step: bool,
    is_in_loop: bool,
}

impl Trail {
    /// The state once `offset` is added at `condition`.
    fn advanced(&self, condition: usize, offset: &str) -> String {
        match (self.entries[condition], offset.parse::<u32>(), &self.state) {
            (Some(entry), Ok(offset), _) => (entry + offset).to_string(),
            (None, _, Some(state)) => format!("{state} + {offset}"),
            (entry, _, _) => format!("{} + {offset}", entry.unwrap_or(0)),
        }
    }

    fn hits(&self, state: &str) -> Vec<Action> {
        let hit = |(base, row): &(u32, Option<String>)| {
            let slot = state.parse::<u32>().map_or_else(
                |_| format!("{base} + {state}"),
                |state| (base + state).to_string(),
            );
            let slot = row
                .as_ref()
                .map_or(slot.clone(), |row| format!("{slot} + {row}"));
            Action::Hit {
                slot,
                is_in_loop: self.is_in_loop,
            }
        };
        self.rows.iter().map(hit).collect()
    }

    /// What to do on reaching the state `value` by this result of a condition.
    fn reach(&self, condition: usize, result: usize, value: String) -> Vec<Action> {
        let is_recorded =
            self.every_step || matches!(self.paths.after(condition, result), Next::Outcome(_));
        let is_fixed = value.parse::<u32>().is_ok();
        let hits = if is_recorded {
            self.hits(self.state.as_ref().filter(|_| !is_fixed).unwrap_or(&value))
        } else {
            Vec::new()
        };
        self.state
            .iter()
            .map(|variable| Action::Set {
                variable: variable.clone(),
                value: value.clone(),
            })
            .chain(hits)
            .collect()
    }

    fn on(&self, condition: usize, result: usize) -> Vec<Action> {
        self.reach(
            condition,
            result,
            self.advanced(condition, &self.paths.offset(condition, result).to_string()),
        )
    }
}

impl<'p> Prober<'p> {
    /// With `is_read_later`, its state stays in a variable.
    pub fn guard(&mut self, guard: Node<'p>, is_read_later: bool) {
        let Some(paths) = Paths::of(guard, self.watch.bounds.contains(&guard.id)) else {
            return;
        };
        let flags = self.flag_context(guard);
        let (lanes, contexts) = self.allot(guard, paths.states(), flags);
        let Lanes {
            lanes: rows,
            states,
        } = &lanes;
        let rows = rows.iter().zip(contexts).map(|(lane, context)| {
            (
                lane.base,
                context.map(|context| format!("{context} * {states}")),
            )
        });
        let entries = paths.sole_entries();
        let is_chain = guard.is(Kind::And)
            && guard
                .operands(Kind::And)
                .iter()
                .any(|operand| operand.is(Kind::LetTest));
        let state = (is_read_later || is_chain || entries.contains(&None))
            .then(|| self.variable('s', guard));
        let trail = Trail {
            paths: paths.clone(),
            entries,
            state,
            rows: rows.collect(),
            every_step: self.watch.split.contains(&guard.id),
            is_in_loop: is_in_loop(guard),
        };
        match guard.kind() {
            Kind::Let => {
                let (matched, failed) = (
                    self.dialect.statements(&trail.on(0, 1)),
                    self.dialect.statements(&trail.on(0, 0)),
                );
                self.edit(
                    guard,
                    Edit::around(guard.span(), "", format!(" {}", under_cfgs(guard, matched))),
                );
                guard
                    .child(Role::Else)
                    .into_iter()
                    .for_each(|branch| self.lead(branch, Rank::Outcome, &failed));
            }
            Kind::LetTest => self.in_branches(guard, &trail.on(0, 1), &trail.on(0, 0)),
            _ => self.conditions(guard, &trail),
        }
        if let Some(state) = trail.state.as_ref().filter(|_| is_chain) {
            self.in_branches(guard, &[], &trail.hits(state));
        }
        self.slots.guards.insert(guard.id, (paths, lanes));
    }

    /// For a guard that reads flags: their layer, the number of states that they can be in together, and which it is.
    fn flag_context(&mut self, guard: Node<'p>) -> Option<(usize, u32, String)> {
        let (layer, flags) = self
            .watch
            .layers
            .iter()
            .enumerate()
            .find_map(|(index, layer)| Some((index, layer.flags.get(&guard.id)?)))?;
        let (mut contexts, mut context) = (1, "0".to_owned());
        for &value in flags.keys() {
            let value = self.tree.node(value);
            let states = Paths::of(value, false)?.states();
            (contexts, context) = (
                contexts * states,
                format!("({context} * {states} + {})", self.variable('s', value)),
            );
        }
        Some((layer, contexts, context))
    }

    pub fn flag_values(&mut self) {
        let flags = self
            .watch
            .layers
            .iter()
            .flat_map(|layer| layer.flags.values());
        for value in flags
            .flat_map(|flags| flags.keys().copied())
            .collect::<BTreeSet<usize>>()
        {
            let value = self.tree.node(value);
            let Some(paths) = Paths::of(value, false) else {
                continue;
            };
            let (entries, state) = (paths.sole_entries(), Some(self.variable('s', value)));
            self.conditions(
                value,
                &Trail {
                    paths,
                    entries,
                    state,
                    rows: Vec::new(),
                    every_step: false,
                    is_in_loop: false,
                },
            );
        }
    }

    fn conditions(&mut self, guard: Node<'p>, trail: &Trail) {
        for (index, condition) in guard.conditions().into_iter().enumerate() {
            let (node, edit) = match condition.node.kind() {
                _ if trail.paths.of_bounds => {
                    (condition.node, self.bound(condition.node, index, trail))
                }
                Kind::LetTest => (
                    condition.node,
                    self.chained_let(condition.node, index, trail),
                ),
                _ => self.condition(condition, &trail.on(index, 1), &trail.on(index, 0)),
            };
            edit.into_iter().for_each(|edit| self.edit(node, edit));
        }
    }

    fn condition(
        &self,
        condition: Condition<'p>,
        if_true: &[Action],
        if_false: &[Action],
    ) -> (Node<'p>, Option<Edit>) {
        let (node, negated) = condition.boolean();
        if if_true.is_empty() && if_false.is_empty() {
            return (node, None);
        }
        let (dialect, runtime) = (self.dialect, self.dialect.runtime);
        let binding = node
            .is(Kind::InstanceOf)
            .then(|| node.child(Role::Left).zip(java::test_alone(node)))
            .flatten();
        if let Some((value, test)) = binding {
            let probe = format!(
                "{runtime}tested() ? {} : {}",
                dialect.expression(if_true, true),
                dialect.expression(if_false, false)
            );
            return (
                node,
                Some(Edit::around(
                    value.span(),
                    format!("{runtime}first({runtime}test("),
                    format!(", {test}), {probe})"),
                )),
            );
        }
        let (open, close) = if negated {
            dialect.around_condition(if_false, if_true)
        } else {
            dialect.around_condition(if_true, if_false)
        };
        // A generic Java method needs a place that asks for a boolean, as the guard did.
        let typed = if node.is(Kind::Call) && !node.is_rust() {
            (format!("{runtime}is("), ")")
        } else {
            Default::default()
        };
        (
            node,
            Some(Edit::around(
                node.span(),
                format!("{open}{}", typed.0),
                format!("{}{close}", typed.1),
            )),
        )
    }

    fn bound(&mut self, test: Node<'p>, index: usize, trail: &Trail) -> Option<Edit> {
        let (left, operator, right) = test.operation()?;
        let result = self.variable('r', test);
        let (at, past) = (trail.paths.offset(index, 1), trail.paths.offset(index, 2));
        let holds = trail.reach(
            index,
            1,
            trail.advanced(index, &format!("{at} + ({result} - 1) * {}", past - at)),
        );
        let (open, close) = self.dialect.around_condition(&holds, &trail.on(index, 0));
        let (begin, end) = self.dialect.around_bound(
            &result,
            if operator == ">=" {
                "at_least"
            } else {
                "at_most"
            },
        );
        let lines = "\n".repeat(
            self.tree.text[left.span().end..right.span().start]
                .matches('\n')
                .count(),
        );
        let [before, between, after] =
            [format!("{open}{begin}"), format!(", {lines}"), end + &close].map(Piece::scaffolding);
        Some(Edit {
            span: test.span(),
            pieces: vec![
                before,
                Piece::Copy(left.span()),
                between,
                Piece::Copy(right.span()),
                after,
            ],
            site: 0,
        })
    }

    /// Nothing can go round a `let`. Its state says false until it has matched, and the `else` records that.
    fn chained_let(&self, test: Node<'p>, index: usize, trail: &Trail) -> Option<Edit> {
        let (state, offset) = (trail.state.clone()?, |result| {
            trail.paths.offset(index, result)
        });
        let failed = Action::Set {
            variable: state.clone(),
            value: trail.advanced(index, &offset(0).to_string()),
        };
        let matched = trail.reach(index, 1, format!("{state} + {}", offset(1) - offset(0)));
        let (before, after) = (
            self.dialect.expression(&[failed], true),
            self.dialect.expression(&matched, true),
        );
        Some(Edit::around(
            test.span(),
            format!("{before} && "),
            format!(" && {after}"),
        ))
    }

    /// Acts at the start of the branches of an `if` or `while` whose guard has a `let`.
    fn in_branches(&mut self, guard: Node<'p>, if_true: &[Action], if_false: &[Action]) {
        let Some(owner) = guard.parent() else { return };
        let Some(body) = owner.child(Role::Then).or(owner.child(Role::Body)) else {
            return;
        };
        let failed = self.dialect.statements(if_false);
        self.lead(body, Rank::Outcome, &self.dialect.statements(if_true));
        if let Some(branch) = owner.child(Role::Else) {
            return self.lead(branch, Rank::Outcome, &failed);
        }
        if owner.is(Kind::If) {
            return self.edit(
                body,
                Edit::around(body.span(), "", format!(" else {{ {failed}}}")),
            );
        }
        // This is what rustc itself makes of a `while`.
        let head = Span::new(owner.span().start, guard.span().start);
        if let Some(word) = tokens_and_comments(head.of(&self.tree.text), self.tree.language)
            .filter(|token| token.text == "while")
            .last()
        {
            let span = Span::new(head.start + word.span.start, head.start + word.span.end);
            self.edit(
                owner,
                Edit {
                    span,
                    pieces: vec![Piece::scaffolding("loop { if")],
                    site: 0,
                },
            );
            self.edit(
                body,
                Edit::around(body.span(), "", format!(" else {{ {failed}break; }} }}")),
            );
        }
    }
}
