//! Takes a path through a loop, and forgets what repeated code may change.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeMap;

use super::names::number_of;
use super::statements::lone_binding;
use super::values::{Ground, Limits, Sort};
use super::walk::{Path, Walk};
use crate::ids::NodeId;
use crate::syntax::{Kind, Node, Role};

/// A counter is taken not to wrap round if it moves by at most so much, and has so much room.
const GREATEST_STEP: i128 = 16;
const LEAST_ROOM: i128 = 1 << 30;

/// How the assignments of some code change one variable.
struct Change<'t> {
    binding: Node<'t>,
    first: Node<'t>,
    /// `None` unless each is a small step in this one direction.
    direction: Option<Ordering>,
}

impl<'t> Walk<'t> {
    pub(super) fn repeat(&mut self, node: Node<'t>, path: &mut Path) {
        let guard = node.child(Role::Guard);
        let runs_once = |part: &Node<'t>| {
            let is_before_guard = guard.is_some_and(|guard| part.id < guard.id);
            node.is(Kind::For) && (part.is(Kind::Let) || is_before_guard)
        };
        let (setup, repeated): (Vec<_>, Vec<_>) = node.children().partition(runs_once);
        for part in setup {
            self.evaluate(part, path);
        }
        if node.is(Kind::ForEach) {
            return self.for_each(node, path);
        }

        // From here on, `path` is what holds at every point of the loop.
        self.forget_changes(&repeated, path);
        let has = |kind| node.subtree().any(|it| it.is(kind) || it.is(Kind::Macro));
        let mut inside = path.clone();
        let ended = if node.is(Kind::Do) {
            self.part(node, Role::Body, &mut inside);
            if has(Kind::Continue) {
                inside = path.clone();
            }
            self.branch_on(node, Role::Guard, inside).if_false
        } else {
            let mut outcomes = self.branch_on(node, Role::Guard, inside);
            self.part(node, Role::Body, &mut outcomes.if_true);
            outcomes.if_false
        };
        if node.is(Kind::For) {
            for &update in repeated.iter().filter(|it| it.role() == Role::None) {
                self.evaluate(update, &mut path.clone());
            }
        }
        if !has(Kind::Break) {
            *path = ended;
        }
    }

    fn for_each(&mut self, node: Node<'t>, path: &mut Path) {
        let (Some(source), Some(body)) = (node.child(Role::Value), node.child(Role::Body)) else {
            return;
        };
        let range = Some(source.without_parens()).filter(|it| it.is(Kind::Range));
        let mut ends = Vec::new();
        match range {
            Some(range) => ends.extend(range.children().map(|end| (self.evaluate(end, path), end))),
            None => {
                self.evaluate(source, path);
            }
        }
        self.forget_changes(&[body], path);

        let mut inside = path.clone();
        let binding = node.child(Role::Pattern).and_then(lone_binding);
        let has_integers = ends
            .iter()
            .any(|(end, _)| matches!(end.sort, Sort::Integer(_)));
        if let Some(range) = range.filter(|_| has_integers)
            && let Some(binding) = binding.filter(|it| self.variables.is_followed(*it))
        {
            let is_known =
                |it: &Sort| matches!(it, Sort::Integer(limits) if *limits != Limits::UNKNOWN);
            let sort = ends.iter().map(|(end, _)| end.sort).find(is_known);
            let item = self.fresh(sort.unwrap_or(Sort::Integer(Limits::UNKNOWN)));
            self.variables.infer(binding, item.sort);
            inside.hold(binding.id, item.value);
            for (end, written) in ends {
                let allowed: &[_] = match written.role() {
                    Role::Left => &[Greater, Equal],
                    _ if range.holds_its_end() => &[Less, Equal],
                    _ => &[Less],
                };
                let (item, end) = (inside.ranged(item, binding), inside.ranged(end, written));
                inside
                    .known
                    .order(item, allowed, end, Ground::Code(range.id));
            }
        }
        self.evaluate(body, &mut inside);
    }

    /// Leaves what holds however often, and however far, `code` runs.
    pub(super) fn forget_changes(&mut self, code: &[Node<'t>], path: &mut Path) {
        self.forget_heap(path);
        for change in self.changes_in(code).into_values() {
            let old = self.read(change.binding, path);
            let new = self.fresh(old.sort);
            path.hold(change.binding.id, new.value);
            let (Some(direction), Sort::Integer(limits)) = (change.direction, old.sort) else {
                continue;
            };
            let [new, old] = [new, old].map(|it| path.ranged(it, change.binding));
            let room = match direction {
                Greater => limits.greatest.saturating_sub(old.range.high.at),
                // An inferred type may be unsigned.
                _ if limits == Limits::UNKNOWN => 0,
                _ => old.range.low.at.saturating_sub(limits.least),
            };
            if room >= LEAST_ROOM {
                let ground = Ground::Code(change.first.id);
                path.known.order(new, &[direction, Equal], old, ground);
            }
        }
    }

    /// By binding, for the variables that are declared outside `code`.
    fn changes_in(&self, code: &[Node<'t>]) -> BTreeMap<NodeId, Change<'t>> {
        let mut changes = BTreeMap::new();
        let nodes = code.iter().flat_map(|part| part.subtree());
        for assignment in nodes.filter(|it| it.is(Kind::Assign)) {
            let target = assignment.child(Role::Left);
            let Some(binding) = target.and_then(|it| self.variables.followed(it)) else {
                continue;
            };
            if code.iter().any(|part| part.contains(binding)) {
                continue;
            }
            let direction = direction_of(assignment);
            let change = changes.entry(binding.id).or_insert(Change {
                binding,
                first: assignment,
                direction,
            });
            if change.direction != direction {
                change.direction = None;
            }
        }
        changes
    }
}

fn direction_of(assignment: Node<'_>) -> Option<Ordering> {
    let Some((_, operator, step)) = assignment.operation() else {
        let is_increment = assignment.tokens().any(|it| it == "+");
        return Some(if is_increment { Greater } else { Less });
    };
    number_of(step).filter(|it| (0..=GREATEST_STEP).contains(it))?;
    match operator.as_str() {
        "+=" => Some(Greater),
        "-=" => Some(Less),
        _ => None,
    }
}
