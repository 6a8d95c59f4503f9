//! What a team fixes in `firmcov.toml`, and flags override.

mod file;
mod keys;
mod workspace;

pub(crate) use keys::Settings;
