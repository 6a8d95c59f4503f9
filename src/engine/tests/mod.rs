//! Tests that need to see more of a measurement than a report shows.

mod cases;
mod counting;
mod files;
mod probed_source;
