//! What a team fixes in `firmcov.toml`, and flags override.

mod file;
mod history;
mod keys;
mod mutate;
mod shard_number;
mod workspace;

pub(crate) use keys::Settings;
pub(crate) use shard_number::ShardNumber;
