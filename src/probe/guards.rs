//! The probes of a guard: each condition moves the guard's state on, and the state picks the slot.

use super::dialect::{Action, Comparison};
use super::insertions::{Order, under_cfgs};
use super::paths::Paths;
use super::prober::{Prober, Purpose, Row, State, hits};
use crate::cases::Subject;
use crate::edit::Edit;
use crate::rewrite::Resolution;
use crate::syntax::{Condition, Kind, Next, Node, Role, Span, tokens_and_comments};

/// How the probes follow one boolean expression.
struct Tracker {
    paths: Paths,
    /// For each condition, the state before it.
    entries: Vec<State>,
    /// Holds the state, unless each condition alone tells it and nothing else reads it.
    variable: Option<String>,
    /// None for a flag's value, which is recorded where the flag is read.
    rows: Vec<Row>,
    /// Whether the steps before the last are recorded.
    is_stepwise: bool,
}

impl Tracker {
    /// What to do when `condition` has this value, and so leads to `state`.
    fn reach(&self, condition: usize, value: bool, mut state: State) -> Vec<Action> {
        let mut actions = Vec::new();
        if let Some(variable) = &self.variable {
            actions.push(Action::Set {
                variable: variable.clone(),
                value: state.text(),
            });
            if let State::Computed(_) = state {
                state = State::Computed(variable.clone());
            }
        }
        if self.is_stepwise || matches!(self.paths.after(condition, value), Next::Outcome(_)) {
            actions.extend(hits(&self.rows, &state));
        }
        actions
    }

    /// The state after a plain condition.
    fn state_after(&self, condition: usize, value: bool) -> State {
        self.entries[condition].plus(self.paths.offset(condition, value.into()))
    }

    fn on(&self, condition: usize, value: bool) -> Vec<Action> {
        self.reach(condition, value, self.state_after(condition, value))
    }
}

/// Probes a guard, or another boolean expression that is observed. With `is_read_later`, its state
/// stays in a variable.
pub(super) fn probe_guard<'p>(prober: &mut Prober<'p>, guard: Node<'p>, is_read_later: bool) {
    let (paths, rows) = match prober.slots.guards.get(&guard.id) {
        Some(slots) => (Some(slots.paths.clone()), prober.rows(guard, &slots.tables)),
        None => (prober.observations.paths_of(guard), Vec::new()),
    };
    let Some(paths) = paths else { return };
    let is_let_chain = guard.is(Kind::And)
        && guard
            .operands(Kind::And)
            .iter()
            .any(|part| part.is(Kind::LetTest));
    let sole_entries = paths.sole_entries();
    let needs_variable = is_read_later || is_let_chain || sole_entries.contains(&None);
    let variable = needs_variable.then(|| prober.variable(Purpose::State, guard));
    let entry = |sole: Option<u32>| match sole {
        Some(state) => State::Fixed(state),
        None => State::Computed(variable.clone().unwrap_or_default()),
    };
    let tracker = Tracker {
        paths,
        entries: sole_entries.into_iter().map(entry).collect(),
        variable,
        rows,
        is_stepwise: prober.observations.stepwise.contains(&guard.id),
    };

    match guard.kind() {
        Kind::Let => probe_let_else(prober, guard, &tracker),
        Kind::LetTest => probe_branches(prober, guard, &tracker.on(0, true), &tracker.on(0, false)),
        _ => {
            for (index, condition) in guard.conditions().into_iter().enumerate() {
                probe_condition(prober, condition, index, &tracker);
            }
        }
    }
    if is_let_chain && let Some(variable) = tracker.variable {
        probe_branches(
            prober,
            guard,
            &[],
            &hits(&tracker.rows, &State::Computed(variable)),
        );
    }
}

fn probe_let_else(prober: &mut Prober<'_>, statement: Node<'_>, tracker: &Tracker) {
    let matched = under_cfgs(statement, prober.dialect.statements(&tracker.on(0, true)));
    prober.insertions.edit(
        statement,
        Edit::around(statement.span(), "", format!(" {matched}")),
    );
    if let Some(branch) = statement.child(Role::Else) {
        let failed = prober.dialect.statements(&tracker.on(0, false));
        prober.insertions.put_first(branch, Order::Outcome, &failed);
    }
}

fn probe_condition<'p>(
    prober: &mut Prober<'p>,
    condition: Condition<'p>,
    index: usize,
    tracker: &Tracker,
) {
    if let Some(resolution) = tracker.paths.resolution(index) {
        return probe_comparison(prober, condition.node, index, resolution, tracker);
    }
    if condition.node.is(Kind::LetTest) {
        return probe_chained_let(prober, condition.node, index, tracker);
    }
    let (boolean, is_negation) = condition.boolean();
    let if_true = tracker.on(index, !is_negation);
    let if_false = tracker.on(index, is_negation);
    if !if_true.is_empty() || !if_false.is_empty() {
        let edit = prober.dialect.probe_condition(boolean, &if_true, &if_false);
        prober.insertions.edit(boolean, edit);
    }
}

/// The runtime compares the two sides in place of the operator, and tells how they stand.
fn probe_comparison<'p>(
    prober: &mut Prober<'p>,
    test: Node<'p>,
    index: usize,
    resolution: Resolution,
    tracker: &Tracker,
) {
    let Some((left, operator, right)) = test.operation() else {
        return;
    };
    let variable = prober.variable(Purpose::Relation, test);
    let first_offset = tracker.paths.offset(index, 0);
    let stride = tracker.paths.offset(index, 1) - first_offset;
    let first_state = tracker.entries[index].plus(first_offset).text();
    let state = State::Computed(format!("{variable} * {stride} + {first_state}"));

    let outer = prober.dialect.around_condition(
        &tracker.reach(index, true, state.clone()),
        &tracker.reach(index, false, state),
    );
    let inner = prober.dialect.around_sides(&Comparison {
        operator: &operator,
        resolution,
        has_primitive_side: left.is_primitive(prober.facts) || right.is_primitive(prober.facts),
        variable: &variable,
        bound_slot: prober.address_if_probed(test, Subject::Comparison),
        true_results: tracker.paths.true_results(index),
    });
    let open = outer.open + &inner.open;
    let close = inner.close + &outer.close;
    let edit = Edit::as_arguments([left.span(), right.span()], &test.tree.text, open, close);
    prober.insertions.edit(test, edit);
}

/// Nothing can go round a `let`. Its state says false until it has matched, and the `else` records
/// that.
fn probe_chained_let(prober: &mut Prober<'_>, test: Node<'_>, index: usize, tracker: &Tracker) {
    let Some(variable) = tracker.variable.clone() else {
        return;
    };
    let from_false_to_true = tracker.paths.offset(index, 1) - tracker.paths.offset(index, 0);
    let matched = tracker.reach(
        index,
        true,
        State::Computed(variable.clone()).plus(from_false_to_true),
    );
    let failed = Action::Set {
        variable,
        value: tracker.state_after(index, false).text(),
    };

    let before = format!("{} && ", prober.dialect.expression(&[failed], true));
    let after = format!(" && {}", prober.dialect.expression(&matched, true));
    prober
        .insertions
        .edit(test, Edit::around(test.span(), before, after));
}

/// Acts at the start of the branches of an `if` or `while` whose guard has a `let`.
fn probe_branches(
    prober: &mut Prober<'_>,
    guard: Node<'_>,
    if_true: &[Action],
    if_false: &[Action],
) {
    let Some(owner) = guard.parent() else { return };
    let Some(body) = owner.child(Role::Then).or(owner.child(Role::Body)) else {
        return;
    };
    let insertions = &mut prober.insertions;
    insertions.put_first(body, Order::Outcome, &prober.dialect.statements(if_true));

    let failed = prober.dialect.statements(if_false);
    if let Some(branch) = owner.child(Role::Else) {
        insertions.put_first(branch, Order::Outcome, &failed);
    } else if owner.is(Kind::If) {
        insertions.edit(
            owner,
            Edit::around(body.span(), "", format!(" else {{ {failed}}}")),
        );
    } else if let Some(keyword) = while_keyword(owner, guard) {
        // This is what rustc itself makes of a `while`.
        insertions.edit(
            owner,
            Edit::instead_of(keyword, &owner.tree.text, "loop { if"),
        );
        insertions.edit(
            owner,
            Edit::around(body.span(), "", format!(" else {{ {failed}break; }} }}")),
        );
    }
}

fn while_keyword(owner: Node<'_>, guard: Node<'_>) -> Option<Span> {
    let head = Span::new(owner.span().start, guard.span().start);
    let words = tokens_and_comments(head.of(&owner.tree.text), owner.tree.language);
    let keyword = words.filter(|token| token.text == "while").last()?;
    Some(Span::new(
        head.start + keyword.span.start,
        head.start + keyword.span.end,
    ))
}
