//! The lines that `--diff` judges.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The new and changed lines of each source, ascending, by its path in the project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ChangedLines(pub BTreeMap<String, Vec<LineRange>>);

/// From 1, inclusive. Shard files hold it as a pair.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[u32; 2]", into = "[u32; 2]")]
pub(crate) struct LineRange {
    pub first: u32,
    pub last: u32,
}

impl From<[u32; 2]> for LineRange {
    fn from([first, last]: [u32; 2]) -> Self {
        Self { first, last }
    }
}

impl From<LineRange> for [u32; 2] {
    fn from(range: LineRange) -> Self {
        [range.first, range.last]
    }
}

impl ChangedLines {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn touches_file(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    pub fn touches(&self, path: &str, first_line: u32, last_line: u32) -> bool {
        let Some(ranges) = self.0.get(path) else {
            return false;
        };
        let next = ranges.partition_point(|range| range.last < first_line);
        ranges
            .get(next)
            .is_some_and(|range| range.first <= last_line)
    }
}
