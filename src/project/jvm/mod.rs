//! What Maven and Gradle share.
//!
//! The build tool builds the copy and says how it would start each test JVM. firmcov starts those
//! itself, with the Java code in `runner/` as the main class. So it can choose and order the tests
//! and go on after one that hangs, and a further round costs no further build.

mod allowance;
mod builder;
mod class_files;
mod compiling;
mod description;
mod embedded;
mod execute;
mod fork;
mod ids;
mod javac;
mod journal;
mod last_build;
mod launch;
mod listing;
mod module_list;
mod modules;
mod outside_inputs;
mod places;
mod project;
mod quick_javac;
mod records;
mod replay;
mod runtime_placement;
mod schedule;
mod shards;
mod spreading;
mod steps;
mod surroundings;
mod test_jvm;
mod tool;
mod trial_jvm;
mod trials;
mod watcher;

pub(super) use builder::{BuildAnswer, Goal, JvmBuilder};
pub(super) use compiling::{cached, compile, runtime};
pub(super) use embedded::{EmbeddedFile, RECORDS, digest_of_files};
pub(super) use ids::class_of;
pub(super) use launch::{Framework, JVM_OPTIONS, JvmLaunch};
pub(super) use modules::Module;
pub(super) use project::JvmProject;
pub(super) use records::Record;
pub(super) use surroundings::tools;
pub(super) use tool::{BUILD_JVM_OPTIONS, Tool, read_paths_as_utf_8};
