//! Maven and Gradle projects, built by the real tools.

mod forks;
mod gradle_projects;
mod maven_projects;
mod patterns;
mod poms;
mod retries;
mod same_tests;
mod shards;
mod tools;
mod warm_runs;
mod without_tool;

pub use tools::is_wide;
