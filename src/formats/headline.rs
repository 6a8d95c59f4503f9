//! The line of a failure that says what went wrong.

use std::sync::LazyLock;

use regex::Regex;

use super::thread_dumps::before_thread_dump;

/// What a tool says of any failure.
static GENERIC: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?i)^(?:(?:test|build|collection|setup|test setup|assertion) )?",
        r"(?:fail|failed|failure|error|exception|aborted)?[.:!]?$",
        r"|^multiple failures \([0-9]+ failures?\)$|^exited with (?:error )?code [0-9]+$",
    ))
});

/// An assertion without a message of its own, in Rust, Java or Jest.
static BARE_ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^assertion `left (?:==|!=|matches) right` failed$|^assertion failed: `\(left .. right\)`$",
        r"|^explicit panic$|^(?:Error: )?expect\(",
        r"|^[\w.]*(?:Assertion(?:Failed)?Error|ComparisonFailure|NullPointerException)",
        r"(?::? *$|: [Ee]xpected)",
    ))
});

/// As JUnit 4, JUnit 5, TestNG, pytest-timeout and our own runs put it.
static DEADLINE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?:test|execution|\)) timed out after [0-9]",
        r"|didn't finish within the time-out|^Failed: Timeout|^it ran past the time-out",
    ))
});

/// What `t.Error` and `t.Log` print, a panic, and testify's own line.
static GO_MESSAGE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^\S+\.go:[0-9]+:(?:[0-9]+:)? +\S|^panic: |^Error:\s+\S"));

static COMPLAINT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i)error|fail|assert|fatal|exception|abort|fault"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed")
}

/// `outputs` are what the test printed. They and the trace are searched if the message is generic,
/// and are given only if the trace shows no place.
pub(super) fn headline<'a>(
    message: &'a str,
    trace: &'a str,
    outputs: Option<[&'a str; 2]>,
) -> &'a str {
    let first = lines(message).chain(lines(trace)).next().unwrap_or("");
    if first.starts_with("Traceback (most recent") {
        // Python tells the error after the frames, which alone are indented.
        let mut all = message.lines().chain(trace.lines());
        let last = all.rfind(|line| line.starts_with(char::is_alphabetic));
        return last.unwrap_or(first);
    }
    if !GENERIC.is_match(first) && !is_go_progress(first) {
        return before_thread_dump(first);
    }

    let mut detail = lines(message).find(|line| is_telling(line));
    if let Some(outputs) = outputs {
        let printed = outputs.into_iter().flat_map(lines);
        let mut complaints = printed.filter(|line| is_telling(line) && COMPLAINT.is_match(line));
        detail = detail
            // What a Go test logs comes before what ends it.
            .or_else(|| lines(trace).rfind(|line| GO_MESSAGE.is_match(line)))
            .or_else(|| lines(trace).find(|line| is_telling(line)))
            .or_else(|| complaints.next());
    }
    before_thread_dump(detail.unwrap_or(first))
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn is_go_progress(line: &str) -> bool {
    line.starts_with("=== ") || line.starts_with("--- ")
}

fn is_telling(line: &str) -> bool {
    !GENERIC.is_match(line) && !is_go_progress(line) && !line.starts_with("at ")
}

/// Whether failures of quite different causes have this headline.
pub(super) fn says_nothing(headline: &str) -> bool {
    GENERIC.is_match(headline) || is_go_progress(headline) || BARE_ASSERTION.is_match(headline)
}

pub(super) fn is_assertion(kind: &str) -> bool {
    BARE_ASSERTION.is_match(kind)
}

pub(super) fn is_deadline(headline: &str) -> bool {
    DEADLINE.is_match(headline)
}
