//! Which slots record which element.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::paths::{Paths, Step};
use crate::coverage::Slots;

/// A row of slots for each context of one layer.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    /// `None` for an element that no variant copies.
    pub layer: Option<usize>,
    pub base: u32,
    pub contexts: u32,
}

/// The slots of one element. Each lane alone tells all that the original did there.
#[derive(Clone)]
pub(super) struct Lanes {
    pub lanes: SmallVec<[Lane; 1]>,
    /// The length of a row: 1, or a guard's number of states.
    pub states: u32,
}

impl Lanes {
    /// The slots that record `state`: in one context of a layer, or else in any.
    fn slots(&self, state: u32, within: Option<(usize, u32)>) -> Slots {
        let slot = |lane: &Lane, context: u32| lane.base + context * self.states + state;
        let own = within.and_then(|(layer, context)| {
            Some((
                self.lanes.iter().find(|lane| lane.layer == Some(layer))?,
                context,
            ))
        });
        match (own, self.lanes.iter().min_by_key(|lane| lane.contexts)) {
            (Some((lane, context)), _) => Slots::one(slot(lane, context)),
            (None, Some(lane)) => Slots(
                (0..lane.contexts)
                    .map(|context| slot(lane, context))
                    .collect(),
            ),
            (None, None) => Slots::default(),
        }
    }
}

/// The slots of one file, by node.
#[derive(Default)]
pub(crate) struct SlotMap {
    pub(super) points: HashMap<usize, Lanes>,
    pub(super) guards: HashMap<usize, (Paths, Lanes)>,
}

impl SlotMap {
    /// Of a statement or an arm. `within` is a layer and one of its contexts.
    pub fn point(&self, node: usize, within: Option<(usize, u32)>) -> Slots {
        self.points
            .get(&node)
            .map(|lanes| lanes.slots(0, within))
            .unwrap_or_default()
    }

    pub fn steps(&self, guard: usize, within: Option<(usize, u32)>) -> Vec<(Step, Slots)> {
        let Some((paths, lanes)) = self.guards.get(&guard) else {
            return Vec::new();
        };
        paths
            .steps()
            .into_iter()
            .map(|step| (step, lanes.slots(step.state, within)))
            .collect()
    }

    /// What shows each element of the file itself.
    pub fn sightings(&self) -> Sightings {
        let points = self
            .points
            .keys()
            .map(|&node| (node, self.point(node, None)))
            .collect();
        let mut sightings = Sightings {
            points,
            ..Sightings::default()
        };
        for &guard in self.guards.keys() {
            self.steps(guard, None)
                .iter()
                .for_each(|(step, slots)| sightings.add_vector(guard, step, slots));
        }
        sightings
    }
}

/// The slots that show each element of one tree to be covered, however they were obtained.
#[derive(Default)]
pub(crate) struct Sightings {
    pub points: HashMap<usize, Slots>,
    vectors: HashMap<(usize, u128, u128), Slots>,
}

impl Sightings {
    pub fn add_vector(&mut self, guard: usize, step: &Step, slots: &Slots) {
        if step.outcome.is_some() {
            self.vectors
                .entry((guard, step.evaluated, step.values))
                .or_default()
                .0
                .extend_from_slice(&slots.0);
        }
    }

    pub fn vector(&self, guard: usize, step: &Step) -> Slots {
        self.vectors
            .get(&(guard, step.evaluated, step.values))
            .cloned()
            .unwrap_or_default()
    }

    /// Moves every slot up, to lie past those of other builds.
    pub fn shift(&mut self, by: u32) {
        self.points
            .values_mut()
            .chain(self.vectors.values_mut())
            .flat_map(|slots| &mut slots.0)
            .for_each(|slot| *slot += by);
    }
}
