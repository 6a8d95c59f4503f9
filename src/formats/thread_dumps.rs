//! The dump of all threads that a Java time-out may put into its message. Its frames tell what
//! other threads happened to do, and so differ each time.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// As `jstack`, `ThreadInfo` and Hadoop's test tools begin a thread.
static THREAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""[^"\n]*" +(?:#[0-9]+ |\[[0-9]+\] )*(?:daemon |virtual|prio=|[Ii]d=|tid=)"#)
        .expect("the pattern is fixed")
});

/// What `line` says before a dump begins in it.
pub(super) fn before_thread_dump(line: &str) -> &str {
    match THREAD.find(line) {
        Some(thread) => line[..thread.start()].trim_end(),
        None => line,
    }
}

/// The trace with only the failing thread's own frames.
pub(super) fn without_thread_dumps<'a>(trace: &'a str, message: &str) -> Cow<'a, str> {
    if !THREAD.is_match(trace) {
        return Cow::Borrowed(trace);
    }

    let mut kept = String::new();
    let mut is_in_thread = false;
    let mut indent_of_thread = None;
    for line in after_message(trace, message).lines() {
        let indent = indent_of_frame(line);
        if THREAD.is_match(line) {
            is_in_thread = true;
            indent_of_thread = None;
        } else if is_in_thread {
            // A thread's frames end at a blank line, or where others are indented differently.
            indent_of_thread = indent_of_thread.or(indent);
            is_in_thread = !line.trim().is_empty()
                && !line.starts_with("Caused by: ")
                && (indent.is_none() || indent == indent_of_thread);
        }
        if !is_in_thread {
            kept.push_str(line);
            kept.push('\n');
        }
    }
    Cow::Owned(kept)
}

/// A trace repeats the message. Where the report gives all of that, it shows where the dump ends.
fn after_message<'a>(trace: &'a str, message: &str) -> &'a str {
    if THREAD.is_match(message)
        && let Some((_, rest)) = trace.split_once(message.trim())
        && rest.trim_start_matches(['\r', '\n']).starts_with("\tat ")
    {
        return rest;
    }
    trace
}

fn indent_of_frame(line: &str) -> Option<&str> {
    let frame = line.trim_start();
    frame
        .starts_with("at ")
        .then(|| &line[..line.len() - frame.len()])
}
