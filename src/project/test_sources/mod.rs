//! The source of each test of a project, found without building it.

mod collector;
mod java;
mod lookup;
mod rust;

pub(crate) use lookup::TestSources;
