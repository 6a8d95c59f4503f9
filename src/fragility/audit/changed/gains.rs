//! What the tests try in one revision of a changed function, and not in the other.

use std::collections::{HashMap, HashSet};

use super::matching::{Fate, View};
use crate::coverage::{Guard, Vector};
use crate::fragility::audit::outline::{Condition, Form, Outline};
use crate::fragility::audit::suites::{Suite, TestSet};
use crate::fragility::audit::trials::{Event, Gains, Trial};

/// Names an event so that a refactoring leaves the name alone.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'v> {
    /// A fact, and whether it is true.
    Value(&'v str, bool),
    Statement(&'v str),
    /// The values of the conditions that a guard evaluates, sorted.
    Way(Vec<(&'v str, bool)>),
}

struct Occurrence<'v, 'a> {
    key: Key<'v>,
    member: usize,
    event: Event<'a>,
    tests: TestSet,
    /// For a case: the position of its condition.
    condition: Option<usize>,
}

impl Occurrence<'_, '_> {
    fn is_in_own_code(&self, fates: &[Fate]) -> bool {
        self.condition.is_some_and(|it| fates[it] == Fate::Own)
    }
}

/// `suites` are that of this revision and that of the other.
pub(super) fn newly_tried<'a>(view: View<'_, 'a, '_>, suites: [&Suite<'a>; 2]) -> Gains<'a> {
    let suite = suites[0];
    gains(view, suites, |occurrence, twin| match twin {
        // The same tests try a case that they didn't if their data or its callers have changed.
        // They also do if it merely stands earlier now, and that tries nothing new.
        Some(twin) => {
            !occurrence.tests.is_subset(&suite.same) || !is_easier_to_reach(occurrence, twin, view)
        }
        None => is_new_without_twin(occurrence, view, suite),
    })
}

/// What the same tests stop trying is the doing of the changed code, not theirs.
pub(super) fn no_longer_tried<'a>(view: View<'_, 'a, '_>, suites: [&Suite<'a>; 2]) -> Gains<'a> {
    gains(view, suites, |occurrence, twin| {
        twin.is_some() && !occurrence.tests.is_subset(&suites[0].same)
    })
}

/// `counts` is asked of each event that happens here and not in the other revision, with its twin
/// there if it has one.
fn gains<'a>(
    view: View<'_, 'a, '_>,
    [suite, other_suite]: [&Suite<'a>; 2],
    counts: impl Fn(&Occurrence, Option<&Occurrence>) -> bool,
) -> Gains<'a> {
    let own = occurrences(view.here, suite);
    let others = occurrences(view.other, other_suite);
    let (own_by_key, others_by_key) = (by_key(&own, view.fates), by_key(&others, view.other_fates));

    let mut gains = Gains::default();
    let mut tried_before = HashSet::new();
    for occurrence in own.iter().filter(|it| !it.tests.is_empty()) {
        let is_in_new_code = occurrence.is_in_own_code(view.fates);
        let is_gained = match others_by_key.get(&occurrence.key) {
            Some(twins) if !is_in_new_code => {
                let twin = untried_twin(occurrence, &own_by_key[&occurrence.key], twins, suite);
                twin.is_some_and(|twin| counts(occurrence, Some(twin)))
            }
            _ => counts(occurrence, None),
        };
        if !is_gained {
            tried_before.extend(occurrence.condition);
            continue;
        }
        let slots = occurrence.event.slots();
        gains.slots.extend(&slots.0);
        gains.trials.push(Trial {
            file: view.here.members[occurrence.member].unit.file,
            event: occurrence.event,
            test: if is_in_new_code {
                suite.old_witness(slots)
            } else {
                suite.witness(slots)
            },
            is_in_new_code,
        });
    }
    if !gains.trials.is_empty() {
        credit_branchings(&mut gains, view.here, &tried_before);
    }
    gains
}

/// Without the cases of code that only one revision has.
fn by_key<'o, 'v, 'a>(
    occurrences: &'o [Occurrence<'v, 'a>],
    fates: &[Fate],
) -> HashMap<&'o Key<'v>, Vec<&'o Occurrence<'v, 'a>>> {
    let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
    for occurrence in occurrences.iter().filter(|it| !it.is_in_own_code(fates)) {
        by_key.entry(&occurrence.key).or_default().push(occurrence);
    }
    by_key
}

/// As many copies as twins are paired in their order. Of copies that were merged or split, it is
/// enough that one was tried.
fn untried_twin<'o, 'v, 'a>(
    occurrence: &Occurrence,
    copies: &[&Occurrence],
    twins: &[&'o Occurrence<'v, 'a>],
    suite: &Suite,
) -> Option<&'o Occurrence<'v, 'a>> {
    let tried_any = (twins.iter()).fold(TestSet::new(), |all, twin| all | &twin.tests);
    if copies.len() != twins.len() {
        return tried_any.is_empty().then_some(twins[0]);
    }
    let is_itself = |copy: &&Occurrence| copy.event.slots() == occurrence.event.slots();
    let twin = twins[copies.iter().position(is_itself)?];
    let may_have_swapped = occurrence.tests.is_subset(&(tried_any & &suite.same));
    (twin.tests.is_empty() && !may_have_swapped).then_some(twin)
}

fn is_new_without_twin(occurrence: &Occurrence, view: View, suite: &Suite) -> bool {
    let only_added_tests_try_it = occurrence.tests.is_disjoint(&suite.in_both);
    let Some(index) = occurrence.condition else {
        return only_added_tests_try_it;
    };
    let form = view.here.conditions[index].form;
    let no_unedited_test_tries_it = occurrence.tests.is_disjoint(&suite.same);
    match (view.fates[index], form) {
        (Fate::Restates, _) | (_, Form::Entry) => only_added_tests_try_it,
        (Fate::Reworded, Form::Operand) if sums_up_tried_conditions(index, view) => {
            only_added_tests_try_it
        }
        (Fate::Same | Fate::Reworded, _) => no_unedited_test_tries_it,
        (Fate::Own, _) => true,
    }
}

/// Whether this operand alone replaces several, of which tests tried one in as many ways as they
/// now try it. An edited test then needs no change to try its cases.
fn sums_up_tried_conditions(index: usize, view: View) -> bool {
    let is_reworded = |&(it, &fate): &(&Condition, &Fate)| it.decides() && fate == Fate::Reworded;
    let later = view.here.conditions.iter().zip(view.fates);
    let earlier = view.other.conditions.iter().zip(view.other_fates);
    let tried = view.here.conditions[index].cases_tried();
    later.filter(is_reworded).count() == 1
        && (earlier.filter(is_reworded)).any(|(it, _)| it.cases_tried() >= tried)
}

/// Whether a condition that could keep tests from `twin` is still there, but no longer in the way.
/// That is so when operands change places, or are computed ahead into flags.
fn is_easier_to_reach(occurrence: &Occurrence, twin: &Occurrence, view: View) -> bool {
    // A helper has other callers, and an order of its own.
    if occurrence.member > 0 || twin.member > 0 {
        return true;
    }
    let [start, twin_start] = [occurrence, twin].map(|it| it.event.place().start as usize);
    let earlier = view.other.conditions.iter().zip(view.other_fates);
    earlier
        .filter(|&(it, &fate)| it.decides() && it.member == 0 && fate != Fate::Own)
        .filter(|(it, _)| it.reach.holds(twin_start))
        .any(|(obstacle, _)| {
            let mut later = view.here.asking(&obstacle.fact);
            !later.any(|it| it.decides() && it.member == 0 && it.reach.holds(start))
        })
}

/// An arm, or a statement with conditions, is earned if all that tests try in it is.
fn credit_branchings(gains: &mut Gains, outline: &Outline, tried_before: &HashSet<usize>) {
    let are_all_new = |conditions: &[usize]| {
        !conditions.is_empty() && !conditions.iter().any(|it| tried_before.contains(it))
    };
    let is_tried = |&index: &usize| outline.conditions[index].cases_tried() > 0;
    for statement in &outline.statements {
        let mut conditions = outline.conditions_in(statement);
        conditions.retain(|index| is_tried(index) && outline.conditions[*index].form != Form::Exit);
        if are_all_new(&conditions) {
            let elements = &outline.members[statement.member].unit.elements;
            gains
                .slots
                .extend(&elements.statements[statement.index].slots.0);
        }
    }
    for (position, member) in outline.members.iter().enumerate() {
        for arm in &member.unit.elements.arms {
            let alternatives = outline.conditions_of(position, arm.place);
            let tried: Vec<usize> = alternatives
                .map(|(index, _)| index)
                .filter(is_tried)
                .collect();
            if are_all_new(&tried) {
                gains.slots.extend(&arm.slots.0);
            }
        }
    }
}

fn occurrences<'v, 'a>(outline: &'v Outline<'a, '_>, suite: &Suite) -> Vec<Occurrence<'v, 'a>> {
    let mut all = Vec::new();
    let mut add = |key, member, event: Event<'a>, condition| {
        all.push(Occurrence {
            key,
            member,
            event,
            tests: suite.tests_that_hit(event.slots()),
            condition,
        });
    };
    for (index, condition) in outline.conditions.iter().enumerate() {
        for (case, value) in condition.cases.into_iter().zip([false, true]) {
            if let Some(case) = case {
                let key = Key::Value(&condition.fact, value);
                add(key, condition.member, Event::Case(case), Some(index));
            }
        }
    }

    // A statement that branches is known by its cases.
    for statement in &outline.statements {
        let conditions = outline.conditions_in(statement);
        if (conditions.iter()).all(|&index| outline.conditions[index].form == Form::Exit) {
            let unit = outline.members[statement.member].unit;
            let event = Event::Statement(&unit.elements.statements[statement.index]);
            add(
                Key::Statement(&statement.text),
                statement.member,
                event,
                None,
            );
        }
    }

    for (position, member) in outline.members.iter().enumerate() {
        let guards = member.unit.elements.guards.iter();
        for guard in guards.filter(|guard| guard.conditions.len() > 1) {
            for vector in &guard.vectors {
                let key = key_of_way(outline, position, guard, vector);
                add(key, position, Event::Way(guard, vector), None);
            }
        }
    }
    all
}

fn key_of_way<'v>(outline: &'v Outline, member: usize, guard: &Guard, way: &Vector) -> Key<'v> {
    let mut values = Vec::new();
    for (_, operand) in outline.conditions_of(member, guard.place) {
        for (case, value) in operand.cases.into_iter().zip([false, true]) {
            let is_on_way = |slot| way.slots.0.contains(slot);
            if case.is_some_and(|case| case.tried.0.iter().any(is_on_way)) {
                values.push((operand.fact.as_str(), value));
            }
        }
    }
    values.sort_unstable();
    Key::Way(values)
}
