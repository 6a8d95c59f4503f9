//! Reading what libtest prints.

use std::sync::LazyLock;

use regex::Regex;

use crate::project::runs::Outcome;
use crate::sandbox::last_lines;

const MESSAGE_LINES: usize = 20;

static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"test result: ok\. ([0-9]+) passed; 0 failed; ([0-9]+) ignored")
        .expect("a valid pattern")
});

/// Whether the one test passed or was skipped, by the last `summaries` in the log. Any before those
/// are the test's own words: it may start its own binary.
pub(super) fn summarised_outcome(log: &str, summaries: usize) -> Option<Outcome> {
    let all: Vec<_> = SUMMARY.captures_iter(log).collect();
    let own = &all[all.len().saturating_sub(summaries)..];
    if own.iter().any(|summary| &summary[1] != "0") {
        return Some(Outcome::Passed);
    }
    if own.iter().any(|summary| &summary[2] != "0") {
        return Some(Outcome::Skipped);
    }
    None
}

/// The message of the test's last failure, from the panic on and without the backtrace.
pub(super) fn failure_message(test: &str, log: &str) -> Option<String> {
    let (_, section) = log.rsplit_once(&format!("---- {test} "))?;
    let (_, after_heading) = section.split_once('\n')?;
    let report = after_heading.split("\nfailures:\n").next()?;
    // The report of the next failure is no part of it.
    Some(from_panic_on(report.split("\n---- ").next()?))
}

/// Without the backtrace. Where nothing panicked, the last lines.
pub(super) fn from_panic_on(report: &str) -> String {
    let message = match report.find("panicked at ") {
        Some(start) => &report[start..],
        None => last_lines(report, MESSAGE_LINES),
    };

    let lines: Vec<&str> = message
        .lines()
        .take_while(|line| *line != "stack backtrace:" && !line.starts_with("note: run with"))
        .take(MESSAGE_LINES)
        .collect();
    lines.join("\n")
}

/// The end of what a process printed after it had begun the test.
pub(super) fn last_words<'a>(test: &str, log: &'a str) -> &'a str {
    let said = match log.rsplit_once(&format!("test {test} ")) {
        Some((_, after)) => after,
        None => log,
    };
    last_lines(said.trim_start_matches(['.', ' ']), MESSAGE_LINES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_summary_is_the_tests_own() {
        let passed = "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\n";
        let ignored = "test result: ok. 0 passed; 0 failed; 1 ignored; 0 measured\n";
        let both = [passed, ignored].concat();
        assert_eq!(summarised_outcome(&both, 1), Some(Outcome::Skipped));
        assert_eq!(summarised_outcome(&both, 2), Some(Outcome::Passed));
        assert_eq!(summarised_outcome("running 1 test\n", 1), None);
    }
}
