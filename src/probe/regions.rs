//! The copied code of one layer, with how it nests.

use super::observations::{CopiedCode, Layer};

pub(super) struct Region<'o> {
    pub code: &'o CopiedCode,
    /// The innermost region round it, by index.
    outer: Option<usize>,
    /// Its own copies, times those of all regions round it.
    pub contexts: u32,
}

/// In source order.
pub(super) struct CopiedRegions<'o>(Vec<Region<'o>>);

impl<'o> CopiedRegions<'o> {
    pub fn of(layer: &'o Layer) -> Self {
        let mut in_order: Vec<&CopiedCode> = layer.copied.iter().collect();
        in_order.sort_by_key(|code| (code.span.start, std::cmp::Reverse(code.span.end)));
        let mut regions = Self(Vec::new());
        for code in in_order {
            let outer = regions.index_at(code.span.start);
            let outer_contexts = outer.map_or(1, |outer| regions.0[outer].contexts);
            regions.0.push(Region {
                code,
                outer,
                contexts: code.copies * outer_contexts,
            });
        }
        regions
    }

    pub fn all(&self) -> &[Region<'o>] {
        &self.0
    }

    /// The innermost region that holds `offset`.
    pub fn at(&self, offset: usize) -> Option<&Region<'o>> {
        self.index_at(offset).map(|index| &self.0[index])
    }

    pub fn round(&self, inner: &Region<'_>) -> Option<&Region<'o>> {
        inner.outer.map(|index| &self.0[index])
    }

    fn index_at(&self, offset: usize) -> Option<usize> {
        let begun = self
            .0
            .partition_point(|region| region.code.span.start <= offset);
        let mut index = begun.checked_sub(1)?;
        while !self.0[index].code.span.holds(offset) {
            index = self.0[index].outer?;
        }
        Some(index)
    }
}
