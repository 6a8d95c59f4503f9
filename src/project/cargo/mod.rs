//! Cargo: building a copy with the probe runtime, and running each test in a process of its own.
//!
//! `builder` runs Cargo with the wrapper from `toolkit`, which links the runtime. `recording` lets
//! Cargo start a recorder in place of each test binary, to learn how it would be started. `suites`
//! lists the tests, and `execute` runs them as `scheduler` allows.

mod arguments;
mod build_scripts;
mod builder;
mod compilation;
mod compiled;
mod configuration;
mod doc_binaries;
mod doc_tests;
mod execute;
mod filterset;
mod freshness;
mod hits;
mod large_suites;
mod launch;
mod libtest_output;
mod lock_file;
mod messages;
mod nextest;
mod orders;
mod recording;
mod replay;
mod scheduler;
mod seed;
mod sharing;
mod suites;
mod surroundings;
mod survey;
mod targets;
mod test_roots;
mod tool;
mod toolchain;
mod toolkit;
mod trials;
mod units;
mod workspace;

pub(super) use surroundings::tools;
pub(super) use test_roots::test_roots;
pub(super) use tool::Cargo;

#[cfg(test)]
mod tests;
