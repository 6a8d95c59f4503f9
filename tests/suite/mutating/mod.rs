//! `firmcov mutate`: the fate of each fault, and the ways in which a team runs it.

mod fates;
mod marks;
mod workflow;
