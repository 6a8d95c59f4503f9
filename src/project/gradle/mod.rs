//! Gradle, fitted to probed sources by `init.gradle`.

mod builder;
mod names;

pub(super) use builder::open;
pub(super) use names::module_name;
