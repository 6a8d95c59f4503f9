//! Maven, fitted to probed sources by the Java code in `extension/`, which works in memory.

mod arguments;
mod builder;
mod compiled;
mod extension;
mod plain;
mod properties;
mod surefire;

pub(super) use builder::open;
pub(super) use plain::module_name;
