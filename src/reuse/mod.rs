//! Decides which tests a change can reach. It touches no file and starts no process.
//!
//! An edit in the body of a probed function reaches the tests that hit the function. Any other edit
//! is followed by name (`impact`), from declaration to declaration, until it arrives at probed
//! functions or at tests. `kept_state` adds the tests that may read what another has left in its
//! JVM. What can't be followed reaches every test. docs/reference/reuse.md says why.

mod choice;
mod code;
mod edits;
mod files;
mod impact;
mod kept_state;
mod results;
mod review;
mod test_sources;
#[cfg(test)]
mod tests;
mod translation;
mod unspelled;

pub(crate) use choice::{Choice, Disturbance, Present, choose};
pub(crate) use code::{ProbedFunction, ProbedStatement};
pub(crate) use files::{Mentions, bears_on_tests, is_configuration, is_template};
pub(crate) use results::{Inputs, Results, StoredInvocation, TestResult};
pub(crate) use review::review;
pub(crate) use translation::Translation;
