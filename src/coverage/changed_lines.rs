//! The lines that `--diff` judges.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The new and changed lines of each source, by its path in the project. Ranges are inclusive and ascending.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ChangedLines(pub BTreeMap<String, Vec<(u32, u32)>>);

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
        let next = ranges.partition_point(|&(_, last)| last < first_line);
        ranges
            .get(next)
            .is_some_and(|&(first, _)| first <= last_line)
    }
}
