//! How long tests are expected to take.

use std::collections::HashSet;
use std::time::Duration;

use super::Entry;
use crate::project::balance::planned_time;
use crate::project::forking::Forking;
use crate::project::jvm::ids::{outermost_class_of, with_module, without_module};
use crate::project::jvm::launch::JvmLaunch;
use crate::project::runs::{Selection, TestPlan};

/// The processor time that a JVM takes to start and to find its tests.
pub(super) const JVM_START: Duration = Duration::from_secs(1);
/// No test's time includes it.
const CONTEXT_START: Duration = Duration::from_secs(5);
/// Without any recorded time, all tests of a launch are taken to last so long.
const GUESSED_TOTAL: Duration = Duration::from_secs(30);
/// Quicker tests can't make up for listing them and for a second JVM.
const LEAST_WORTH_SPREADING: Duration = Duration::from_secs(4);

/// Gives each entry its time. Returns whether any was recorded.
pub(super) fn estimate(entries: &mut [Entry], launch: &JvmLaunch, forking: &Forking) -> bool {
    let recorded_time = |entry: &Entry| {
        let test = with_module(&launch.module, entry.id);
        forking
            .recorded_seconds
            .get(&test)
            .copied()
            .map(planned_time)
    };
    let recorded: Vec<Duration> = entries.iter().filter_map(recorded_time).collect();
    let usual = match recorded.len() {
        0 => GUESSED_TOTAL / entries.len().max(1) as u32,
        count => recorded.iter().sum::<Duration>() / count as u32,
    };

    let mut classes = HashSet::new();
    let mut contexts = HashSet::new();
    for entry in entries {
        entry.time = recorded_time(entry).unwrap_or(usual);
        let is_new_jvm = launch.isolates_classes && classes.insert(outermost_class_of(entry.id));
        if is_new_jvm {
            entry.time += JVM_START;
        }
        let context = &entry.listings[0].context;
        if !context.is_empty() && (contexts.insert(context) || is_new_jvm) {
            entry.time += CONTEXT_START;
        }
    }
    !recorded.is_empty()
}

/// Whether the tests that `plan` wants of these classes are known to be too quick for more JVMs.
pub(in crate::project::jvm) fn are_quick(
    launch: &JvmLaunch,
    classes: &[String],
    plan: &TestPlan,
) -> bool {
    let recorded = &plan.forking.recorded_seconds;
    let is_of_module = |test: &&String| without_module(&launch.module, test).is_some();
    let mut wanted: Vec<&String> = recorded.keys().filter(is_of_module).collect();
    if let Selection::Only(tests) = &plan.selection {
        wanted = tests.iter().filter(is_of_module).collect();
        if wanted.len() == 1 {
            return true;
        }
    } else if wanted.is_empty() {
        return false;
    } else {
        wanted.retain(|test| !plan.reused.tests.contains(*test));
    }

    let mut total = JVM_START * launch.classes_by_jvm(classes).len() as u32;
    for test in wanted {
        match recorded.get(test) {
            Some(&seconds) => total += planned_time(seconds),
            None => return false,
        }
    }
    total < LEAST_WORTH_SPREADING && !launch.has_library("spring-test")
}
