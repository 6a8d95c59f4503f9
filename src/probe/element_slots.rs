//! The slots that show each element of one tree to be covered, whichever engine found them.

use std::collections::HashMap;

use super::paths::Step;
use super::slots::SlotMap;
use crate::coverage::Slots;
use crate::ids::NodeId;

#[derive(Default)]
pub(crate) struct ElementSlots {
    /// Of statements and arms.
    points: HashMap<NodeId, Slots>,
    vectors: HashMap<VectorKey, Slots>,
}

#[derive(PartialEq, Eq, Hash)]
struct VectorKey {
    guard: NodeId,
    evaluated: u128,
    values: u128,
}

impl VectorKey {
    fn new(guard: NodeId, end: &Step) -> Self {
        Self {
            guard,
            evaluated: end.evaluated,
            values: end.values,
        }
    }
}

impl ElementSlots {
    /// For the very tree that carries the probes.
    pub fn of_probed(map: &SlotMap) -> Self {
        let mut slots = Self::default();
        for &point in map.points.keys() {
            slots.add_point(point, map.point(point, None));
        }
        for &guard in map.guards.keys() {
            for step in map
                .steps(guard)
                .iter()
                .filter(|step| step.outcome.is_some())
            {
                slots.add_vector(guard, step, map.state(guard, step.state, None));
            }
        }
        slots
    }

    pub fn add_point(&mut self, node: NodeId, slots: Slots) {
        self.points.entry(node).or_default().0.extend(slots.0);
    }

    pub fn add_vector(&mut self, guard: NodeId, end: &Step, slots: Slots) {
        self.vectors
            .entry(VectorKey::new(guard, end))
            .or_default()
            .0
            .extend(slots.0);
    }

    pub fn point(&self, node: NodeId) -> Slots {
        self.points.get(&node).cloned().unwrap_or_default()
    }

    pub fn vector(&self, guard: NodeId, end: &Step) -> Slots {
        self.vectors
            .get(&VectorKey::new(guard, end))
            .cloned()
            .unwrap_or_default()
    }
}
