//! The times by which `--shard-times` balances shards.
//!
//! The split follows from these and from the list of tests alone, so that the shards of any
//! machines fit together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use super::balance::{balance, planned_time};
use super::runs::{shard_of, shard_unit};
use crate::digest::digest_of;
use crate::error::{Error, Result};
use crate::files::read_text;

const ADVICE: &str = "give --shard-times the report.json of a whole run, or of `firmcov merge`";

#[derive(Deserialize)]
struct TimedReport {
    tests: Vec<TimedTest>,
}

#[derive(Deserialize)]
struct TimedTest {
    id: String,
    seconds: Option<f64>,
}

#[derive(Debug)]
pub(crate) struct ShardTimes {
    /// By [`shard_unit`].
    times: BTreeMap<String, Duration>,
    count: u32,
    /// The shard of each of those units, where none is linked to another.
    shards: BTreeMap<String, u32>,
}

impl ShardTimes {
    /// Reads a `report.json`, for `count` shards.
    pub fn read(file: &Path, count: u32) -> Result<Self> {
        let refusal = |flaw: &str| Error::input(format!("{} {flaw}; {ADVICE}", file.display()));
        if !file.is_file() {
            return Err(refusal("is missing"));
        }
        let report: TimedReport = serde_json::from_str(&read_text(file)?)
            .map_err(|cause| refusal(&format!("lists no tests ({cause})")))?;

        let mut times: BTreeMap<String, Duration> = BTreeMap::new();
        for test in report.tests {
            if let Some(seconds) = test.seconds {
                *times.entry(shard_unit(&test.id).into()).or_default() += planned_time(seconds);
            }
        }
        if times.is_empty() {
            return Err(refusal("has no test with a time"));
        }
        Ok(Self::new(times, count))
    }

    pub(super) fn new(times: BTreeMap<String, Duration>, count: u32) -> Self {
        let shards = balance(&Vec::from_iter(times.values().copied()), count as usize);
        let shards = shards.into_iter().map(|shard| shard as u32);
        Self {
            shards: times.keys().cloned().zip(shards).collect(),
            times,
            count,
        }
    }

    /// Equal for shards that are split alike.
    pub fn digest(&self) -> String {
        digest_of(&self.times)
    }

    /// A test without a time goes by its id.
    pub(super) fn shard_of(&self, test: &str) -> u32 {
        let timed = self.shards.get(shard_unit(test)).copied();
        timed.unwrap_or_else(|| shard_of(test, self.count))
    }

    /// The shard of each set of units that must stay together. `None` for one without any time.
    pub(super) fn shards_of(&self, sets: &[BTreeSet<String>]) -> Vec<Option<u32>> {
        let mut times: Vec<Duration> = Vec::new();
        for units in sets {
            times.push(units.iter().filter_map(|unit| self.times.get(unit)).sum());
        }
        let shards = balance(&times, self.count as usize).into_iter().zip(times);
        let shards = shards.map(|(shard, time)| (!time.is_zero()).then_some(shard as u32));
        shards.collect()
    }
}
