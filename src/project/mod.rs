//! What a build tool knows: which sources are production code, and how to build and test a copy.

mod balance;
mod cargo;
mod forking;
mod gradle;
mod jvm;
mod maven;
mod open;
mod order_trial;
mod runs;
mod shard_times;
mod surroundings;
mod test_sources;
mod tool;
mod trials;

pub(crate) use forking::Forking;
pub(crate) use open::{no_project, open};
pub(crate) use order_trial::shows_failure;
pub(crate) use runs::*;
pub(crate) use shard_times::ShardTimes;
pub(crate) use surroundings::{Library, tools};
pub(crate) use test_sources::TestSources;
pub(crate) use tool::{BuildOptions, BuildTool, SourceEntry};
pub(crate) use trials::{Tester, Testers, Trial, TrialResult};
