//! The elements of one criterion, found by the slots that bear on them.

use crate::coverage::{Criterion, Guard, Hits, Measurement, Point};

/// Elements that are judged together: a statement, an arm, or all those of one guard.
enum ElementGroup<'a> {
    Point(&'a Point),
    Guard(&'a Guard),
}

impl ElementGroup<'_> {
    fn slots(&self) -> Vec<u32> {
        match self {
            Self::Point(point) => point.slots.0.to_vec(),
            Self::Guard(guard) => guard
                .vectors
                .iter()
                .flat_map(|vector| &vector.slots.0)
                .copied()
                .collect(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ElementGroupId(u32);

impl ElementGroupId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A slot, and a group that it bears on.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    slot: u32,
    group: ElementGroupId,
}

pub(super) struct ElementIndex<'a> {
    pub criterion: Criterion,
    /// How many elements of each group all tests together cover.
    pub attainable: Vec<u32>,
    groups: Vec<ElementGroup<'a>>,
    /// Sorted.
    links: Vec<Link>,
}

impl<'a> ElementIndex<'a> {
    pub fn new(measurement: &'a Measurement, criterion: Criterion) -> Self {
        let mut groups = Vec::new();
        for file in &measurement.files {
            let elements = &file.elements;
            if criterion == Criterion::Statement {
                groups.extend(elements.statements.iter().map(ElementGroup::Point));
            } else {
                groups.extend(elements.guards.iter().map(ElementGroup::Guard));
            }
            if criterion == Criterion::Decision {
                groups.extend(elements.arms.iter().map(ElementGroup::Point));
            }
        }

        let mut links = Vec::new();
        for (number, group) in (0..).zip(&groups) {
            for slot in group.slots() {
                links.push(Link {
                    slot,
                    group: ElementGroupId(number),
                });
            }
        }
        links.sort_unstable();

        let mut index = Self {
            criterion,
            attainable: Vec::new(),
            groups,
            links,
        };
        index.attainable = index.covered_in_each(&measurement.hits_of(|_| true));
        index
    }

    pub fn covered_in_each(&self, hits: &Hits) -> Vec<u32> {
        (0..self.groups.len() as u32)
            .map(|number| self.covered_in(ElementGroupId(number), hits))
            .collect()
    }

    /// How many of the group's elements `hits` cover.
    pub fn covered_in(&self, group: ElementGroupId, hits: &Hits) -> u32 {
        match self.groups[group.index()] {
            ElementGroup::Point(point) => point.slots.are_hit(hits).into(),
            ElementGroup::Guard(guard) => {
                let mut judged = Vec::new();
                guard.judge(self.criterion, hits, &mut judged);
                judged.iter().filter(|judged| judged.is_covered).count() as u32
            }
        }
    }

    pub fn touched_by(&self, slots: &Hits) -> Vec<ElementGroupId> {
        let mut groups = Vec::new();
        for slot in slots {
            let first = self.links.partition_point(|link| link.slot < slot);
            let links = self.links[first..]
                .iter()
                .take_while(|link| link.slot == slot);
            groups.extend(links.map(|link| link.group));
        }
        groups.sort_unstable();
        groups.dedup();
        groups
    }
}
