//! What firmcov puts on Maven's command line.

use crate::project::jvm::{Framework, JvmLaunch, class_of};

/// Each of these runs the `test` phase on its way.
const PHASES_FROM_TEST: [&str; 9] = [
    "test",
    "prepare-package",
    "package",
    "pre-integration-test",
    "integration-test",
    "post-integration-test",
    "verify",
    "install",
    "deploy",
];
/// Options whose value, in the next argument, may be called as a phase is.
const OPTIONS_WITH_NAMES: [&str; 8] = [
    "-P",
    "--activate-profiles",
    "-pl",
    "--projects",
    "-rf",
    "--resume-from",
    "-f",
    "--file",
];

/// Whether the user's arguments lead through `test`. Named once more, it would run twice.
pub(super) fn reach_test_phase(arguments: &[String]) -> bool {
    let mut previous = "";
    for argument in arguments {
        if PHASES_FROM_TEST.contains(&argument.as_str()) && !OPTIONS_WITH_NAMES.contains(&previous)
        {
            return true;
        }
        previous = argument;
    }
    false
}

/// The arguments that run `ids` in their order, if there are any. Surefire can order classes by
/// name, either way, and JUnit Jupiter can order methods by name.
pub(super) fn for_order(launch: &JvmLaunch, ids: &[&str]) -> Option<Vec<String>> {
    let mut arguments = vec![
        "test".into(),
        "-am".into(),
        "-pl".into(),
        format!(":{}", launch.module),
        format!("-Dtest={}", ids.join(",")),
        "-Dsurefire.failIfNoSpecifiedTests=false".into(),
    ];

    // Tests that race would fail only now and then.
    if ids.len() > 1 && launch.runs_tests_at_once() {
        return None;
    }
    if ids.len() > 1 && launch.framework == Framework::Platform {
        arguments.push("-Djunit.jupiter.execution.parallel.enabled=false".into());
    }

    let ids_by_class: Vec<&[&str]> = ids.chunk_by(|a, b| class_of(a) == class_of(b)).collect();
    let classes: Vec<&str> = ids_by_class.iter().map(|ids| class_of(ids[0])).collect();
    if classes.len() > 1 {
        let run_order = run_order_of(launch, &classes)?;
        arguments.push(format!("-Dsurefire.runOrder={run_order}"));
    }

    if classes.len() < ids.len() {
        let is_by_name = ids_by_class.iter().all(|ids| ids.is_sorted());
        if launch.framework != Framework::Platform || !is_by_name {
            return None;
        }
        let orderer = "org.junit.jupiter.api.MethodOrderer$MethodName";
        arguments.push(format!(
            "-Djunit.jupiter.testmethod.order.default={orderer}"
        ));
    }
    Some(arguments)
}

fn run_order_of(launch: &JvmLaunch, classes: &[&str]) -> Option<&'static str> {
    let is_junit = matches!(launch.framework, Framework::Platform | Framework::JUnit);
    if !is_junit || classes.iter().any(|class| class.contains('$')) {
        None
    } else if classes.is_sorted_by(|a, b| a < b) {
        Some("alphabetical")
    } else if classes.is_sorted_by(|a, b| a > b) {
        Some("reversealphabetical")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_not_taken_for_a_phase() {
        let arguments = ["-P", "integration-test", "verify"].map(String::from);
        assert!(reach_test_phase(&arguments));
        assert!(!reach_test_phase(&arguments[..2]));
    }
}
