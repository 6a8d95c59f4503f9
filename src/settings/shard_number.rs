//! Which shard of a run this machine takes.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::error::Error;

/// `--shard INDEX/COUNT`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShardNumber {
    /// From 0.
    pub index: u32,
    pub count: u32,
}

impl ShardNumber {
    pub const WHOLE_RUN: Self = Self { index: 0, count: 1 };
}

impl FromStr for ShardNumber {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if let Some((index, count)) = text.split_once('/')
            && let (Ok(index), Ok(count)) = (index.parse(), count.parse())
            && index < count
        {
            return Ok(Self { index, count });
        }
        Err(Error::input(
            "expected K/N with K from 0 to N - 1, such as 0/4",
        ))
    }
}

impl Display for ShardNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl serde::Serialize for ShardNumber {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
