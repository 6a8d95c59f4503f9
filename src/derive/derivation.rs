//! For one file of one variant: which records of the original show each element to be covered.

use crate::coverage::Slots;
use crate::ids::{NodeId, VariantId};
use crate::probe::{Context, ElementSlots, SlotMap, Step};

/// Why a variant has to be built and tested after all.
#[derive(Debug)]
pub(crate) struct Underivable {
    /// In the user's file.
    pub offset: usize,
    pub reason: &'static str,
}

/// Something that a probe of the original records, in one context of the variant's layer.
#[derive(Clone, Copy)]
pub(super) enum Record {
    Point {
        node: NodeId,
        context: u32,
    },
    State {
        guard: NodeId,
        state: u32,
        context: u32,
    },
}

impl Record {
    /// The same record in each of the contexts that stand for its own.
    fn in_each(self, contexts_of: &impl Fn(NodeId, u32) -> Vec<u32>) -> Vec<Self> {
        match self {
            Self::Point { node, context } => contexts_of(node, context)
                .into_iter()
                .map(|context| Self::Point { node, context })
                .collect(),
            Self::State {
                guard,
                state,
                context,
            } => contexts_of(guard, context)
                .into_iter()
                .map(|context| Self::State {
                    guard,
                    state,
                    context,
                })
                .collect(),
        }
    }
}

struct DerivedPoint {
    node: NodeId,
    record: Record,
}

struct DerivedVector {
    guard: NodeId,
    end: Step,
    record: Record,
}

/// The nodes of elements are the variant's, and those of records the original's.
#[derive(Default)]
pub(crate) struct Derivation {
    points: Vec<DerivedPoint>,
    vectors: Vec<DerivedVector>,
}

impl Derivation {
    pub(super) fn add_point(&mut self, node: NodeId, record: Record) {
        self.points.push(DerivedPoint { node, record });
    }

    pub(super) fn add_vector(&mut self, guard: NodeId, end: Step, record: Record) {
        self.vectors.push(DerivedVector { guard, end, record });
    }

    /// For another layer. `contexts_of` gives its contexts that stand for one of a node's.
    pub(super) fn with_contexts(&self, contexts_of: impl Fn(NodeId, u32) -> Vec<u32>) -> Self {
        let mut derivation = Self::default();
        for point in &self.points {
            for record in point.record.in_each(&contexts_of) {
                derivation.add_point(point.node, record);
            }
        }
        for vector in &self.vectors {
            for record in vector.record.in_each(&contexts_of) {
                derivation.add_vector(vector.guard, vector.end, record);
            }
        }
        derivation
    }

    /// The slots of the probed `original` that stand for each element of the variant.
    pub fn slots(&self, variant: VariantId, original: &SlotMap) -> ElementSlots {
        let context = |number: u32| Some(Context { variant, number });
        let slots_of = |record: Record| -> Slots {
            match record {
                Record::Point {
                    node,
                    context: number,
                } => original.point(node, context(number)),
                Record::State {
                    guard,
                    state,
                    context: number,
                } => original.state(guard, state, context(number)),
            }
        };
        let mut slots = ElementSlots::default();
        for point in &self.points {
            slots.add_point(point.node, slots_of(point.record));
        }
        for vector in &self.vectors {
            slots.add_vector(vector.guard, &vector.end, slots_of(vector.record));
        }
        slots
    }
}
