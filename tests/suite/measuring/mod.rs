//! What is counted, the rules and the two engines.

mod counting;
mod generated;
mod programs;
mod rules;
mod traps;
