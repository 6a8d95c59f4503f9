//! How the number of a context is made up. It has a digit for each region of copied code round the
//! element, or else for each flag that the element reads.

use super::observations::{Layer, Observations};
use super::regions::CopiedRegions;
use super::slots::anchor_of;
use crate::syntax::{Node, Span};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ContextDigit {
    /// Of the copied code, or of the flag's value.
    span: Span,
    /// How many copies or states there are.
    pub radix: u32,
}

pub(crate) struct ContextDigits<'l> {
    layer: &'l Layer,
    regions: CopiedRegions<'l>,
    observations: &'l Observations,
}

impl<'l> ContextDigits<'l> {
    pub fn of(layer: &'l Layer, observations: &'l Observations) -> Self {
        Self {
            layer,
            regions: CopiedRegions::of(layer),
            observations,
        }
    }

    /// The most significant comes first.
    pub fn at(&self, element: Node<'_>) -> Vec<ContextDigit> {
        let mut digits = Vec::new();
        if let Some(values) = self.layer.flags.get(&element.id) {
            for &value in values {
                let value = element.tree.node(value);
                let paths = self.observations.paths_of(value);
                digits.push(ContextDigit {
                    span: value.span(),
                    radix: paths.map_or(1, |paths| paths.states()),
                });
            }
            return digits;
        }

        let mut next = self.regions.at(anchor_of(element));
        while let Some(region) = next {
            digits.push(ContextDigit {
                span: region.code.span,
                radix: region.code.copies,
            });
            next = self.regions.round(region);
        }
        digits.reverse();
        digits
    }
}
