//! Runs the build tool's own command for an order, to see whether a test really fails in it.
//!
//! The command is only a request. A POM's `runOrder`, a class's own orderer or another toolchain's
//! shuffle may overrule it, and then the test passes.

use std::env;
use std::process::Command;
use std::time::Duration;

use super::jvm::read_paths_as_utf_8;
use crate::error::Result;
use crate::language::Language;
use crate::sandbox::{Process, Sandbox, read_log};

/// No process may stay behind.
const WITHOUT_DAEMONS: &str = "-Dorg.gradle.daemon=false \
     -Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process";

/// Whether the last test of `order` fails when a shell runs `command` on the user's own sources.
/// An unclear outcome, such as a build error or a failure under a display name, counts as no.
pub(crate) fn shows_failure(
    command: &str,
    order: &[String],
    language: Language,
    sandbox: &Sandbox,
    time_limit: Duration,
) -> Result<bool> {
    sandbox.fill(&[])?;
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(&sandbox.root);
    match language {
        Language::Rust => {
            let target = sandbox.scratch.join("target");
            shell.env("CARGO_TARGET_DIR", &target);
            shell.env("CARGO_BUILD_BUILD_DIR", &target);
            shell.env("CARGO_PROFILE_DEV_DEBUG", "false");
        }
        Language::Java => {
            let users_options = env::var("GRADLE_OPTS").unwrap_or_default();
            shell.env("GRADLE_OPTS", format!("{users_options} {WITHOUT_DAEMONS}"));
            read_paths_as_utf_8(&mut shell);
        }
    }

    let log = sandbox.scratch.join("command.log");
    let ended = Process::spawn(&mut shell, &log)?.wait_at_most(time_limit)?;
    if ended.succeeded() || ended.killed {
        return Ok(false);
    }
    let log = read_log(&log)?;
    let Some((test, before)) = order.split_last() else {
        return Ok(false);
    };
    Ok(match language {
        Language::Rust => libtest_blames(&log, test),
        Language::Java => jvm_tool_blames(&log, test, before),
    })
}

/// libtest ends with the names of the failed tests, one on each line.
fn libtest_blames(log: &str, test: &str) -> bool {
    let name = test.splitn(3, "::").last().unwrap_or(test);
    let Some((_, names)) = log.rsplit_once("\nfailures:\n") else {
        return false;
    };
    names.lines().any(|line| line.trim() == name)
}

/// Surefire and Gradle each give a failed test a line. Not every version names the class in it, so
/// that is asked for only where a test before has the same method name.
fn jvm_tool_blames(log: &str, test: &str, before: &[String]) -> bool {
    let Some((class, method)) = test.split_once('#') else {
        return false;
    };
    let simple_class = class.rsplit([':', '.', '$']).next().unwrap_or(class);
    let same_method = format!("#{method}");
    let has_namesake = before.iter().any(|other| other.ends_with(&same_method));

    log.lines().any(|line| {
        let is_of_failure = line.contains("<<< FAILURE!")
            || line.contains("<<< ERROR!")
            || (line.contains(" > ") && line.trim_end().ends_with(" FAILED"));
        let is_of_one_test = !line.contains("Tests run: ");
        is_of_failure
            && is_of_one_test
            && has_word(line, method)
            && (!has_namesake || has_word(line, simple_class))
    })
}

fn has_word(line: &str, word: &str) -> bool {
    let mut words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.any(|found| found == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tests_own_failure_counts_in_java() {
        let test = "m:a.BoxTest#fills";
        let namesake = ["m:a.BagTest#fills".to_owned()];
        for line in [
            "[ERROR] a.BoxTest.fills -- Time elapsed: 0.01 s <<< FAILURE!",
            "fills(a.BoxTest)  Time elapsed: 0.01 sec  <<< ERROR!",
            "BoxTest > fills() FAILED",
        ] {
            assert!(jvm_tool_blames(line, test, &namesake), "{line}");
            assert!(!jvm_tool_blames(line, "m:a.BoxTest#fill", &[]), "{line}");
        }

        let without_class = "[ERROR] fills  Time elapsed: 0.01 s  <<< FAILURE!";
        assert!(jvm_tool_blames(without_class, test, &[]));
        assert!(!jvm_tool_blames(without_class, test, &namesake));
        assert!(!jvm_tool_blames("> Task :fills FAILED", test, &[]));
    }

    #[test]
    fn only_the_tests_own_failure_counts_in_rust() {
        let log =
            "test a::b ... ok\nfailures:\n---- a::c stdout ----\na::b\n\nfailures:\n    a::c\n";
        assert!(libtest_blames(log, "package::target::a::c"));
        assert!(!libtest_blames(log, "package::target::a::b"));
    }
}
