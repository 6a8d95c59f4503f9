//! What stays the same each time a test fails in one way: the kind, the message without its noise, and the place.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::without_controls;

/// A failure as a report states it.
#[derive(Default)]
pub(super) struct Failure {
    pub kind: String,
    pub message: String,
    pub trace: String,
    /// What the test printed, where older versions of nextest leave the panic.
    pub output: String,
}

/// Failures with equal patterns form one cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Symptom {
    pub pattern: String,
    /// This failure's own words.
    pub example: String,
}

const MESSAGE_CHARACTERS: usize = 300;

/// Frames that tell how a failure was raised, and not where.
const LIBRARY_FRAMES: [&str; 14] = [
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    "kotlin.",
    "scala.",
    "junit.",
    "org.junit.",
    "org.opentest4j.",
    "org.testng.",
    "org.assertj.",
    "org.hamcrest.",
    "org.mockito.",
    "com.google.common.truth.",
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed")
}

static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:\x1B|#x1B)\[[0-9;]*m"));
static PANIC: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"panicked at (?:'(?s:(.*?))', )?([^ \n]+?):[0-9]+:[0-9]+:?[ \r]*\n?([^\n]*)")
});
static PYTHON_FRAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?m)^[ \t]*(?:File "([^"\n]+)", line [0-9]+, in ([^ \r\n]+)|([^ \n]+\.py):[0-9]+:(?: in ([^ \r\n]+))?)"#,
    )
});
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(^|[ '"`=(\[<:])(?:[a-z]+://|[A-Za-z]:[\\/]|[A-Za-z0-9_.~-]*[\\/])[^ '"`)\]>,]+"#)
});
static WORD: LazyLock<Regex> =
    LazyLock::new(|| regex(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){4}[0-9a-fA-F]{8}|@?[A-Za-z0-9]+"));
static NUMBERS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"[-+]?#(?:[-+.,:_ TeE]{0,2}#)*(?: ?(?:Z|UTC|GMT|[AP]M|[nuµm]?s|(?:milli)?seconds?|minutes?)(?-u:\b))?",
    )
});

impl Symptom {
    pub(super) fn of(failure: &Failure) -> Self {
        let plain = |text: &str| COLOUR.replace_all(text, "").into_owned();
        let [message, trace, output] =
            [&failure.message, &failure.trace, &failure.output].map(|text| plain(text));
        let panic = [&trace, &output, &message]
            .into_iter()
            .find_map(|text| rust_panic(text));
        let (kind, message, place) = panic.unwrap_or_else(|| {
            let place = java_place(&trace)
                .or_else(|| python_place(&trace))
                .unwrap_or_default();
            (failure.kind.trim(), headline(&message, &trace), place)
        });
        let message = message
            .strip_prefix(kind)
            .map_or(message, |rest| rest.trim_start_matches([':', ' ']));
        let message: String = without_controls(message)
            .chars()
            .take(MESSAGE_CHARACTERS)
            .collect();
        let told = |message: &str| {
            let what = [kind, message.trim()]
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(": ");
            let what = if what.is_empty() { "no message" } else { &what };
            without_controls(&if place.is_empty() {
                what.to_owned()
            } else {
                format!("{what} (at {place})")
            })
        };
        Self {
            pattern: told(&without_noise(&message)),
            example: told(&message),
        }
    }
}

fn headline<'a>(message: &'a str, trace: &'a str) -> &'a str {
    let mut lines = message
        .lines()
        .chain(trace.lines())
        .map(str::trim)
        .filter(|line| !line.is_empty());
    match lines.next() {
        // Python tells the error after the frames, which alone are indented.
        Some(first) if first.starts_with("Traceback (most recent") => trace
            .lines()
            .rfind(|line| line.starts_with(char::is_alphabetic))
            .unwrap_or(first),
        first => first.unwrap_or_default(),
    }
}

/// Places carry no line number: a known failure must stay known when an edit above moves it.
fn rust_panic(text: &str) -> Option<(&str, &str, String)> {
    let found = text
        .contains("panicked at ")
        .then(|| PANIC.captures(text))??;
    let message = found
        .get(1)
        .or(found.get(3))?
        .as_str()
        .lines()
        .next()
        .unwrap_or_default();
    let file = found[2].replace('\\', "/");
    let is_absolute = file.starts_with('/') || file.contains(':');
    // The folders above `src` differ between machines.
    let start = if is_absolute {
        file.rfind("/src/")
            .or(file.rfind('/'))
            .map_or(0, |slash| slash + 1)
    } else {
        0
    };
    Some(("panic", message.trim(), file[start..].to_owned()))
}

/// The first method outside the libraries, under the root cause if that has one.
fn java_place(trace: &str) -> Option<String> {
    let mut causes = trace.rsplit("Caused by: ");
    let method = causes.find_map(|cause| {
        let frames = cause
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix("at ")?.split_once('('));
        // A module or a class loader may stand before the class.
        let mut methods = frames.filter_map(|(method, _)| method.trim_end().rsplit('/').next());
        methods.find(|method| {
            !LIBRARY_FRAMES
                .iter()
                .any(|library| method.starts_with(library))
        })
    })?;
    // The compiler numbers lambdas and anonymous classes anew after any edit.
    let parts = method
        .split('$')
        .map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
    let method = parts.collect::<Vec<_>>().join("$");
    Some(
        match trace
            .rsplit_once("Caused by: ")
            .and_then(|(_, cause)| cause.split([':', '\r', '\n']).next())
        {
            Some(root) => format!("{method}, from {root}"),
            None => method,
        },
    )
}

/// The innermost frame, in Python's own form or in pytest's.
fn python_place(trace: &str) -> Option<String> {
    let frame = trace
        .contains(".py")
        .then(|| PYTHON_FRAME.captures_iter(trace).last())??;
    let file = frame
        .get(1)
        .or(frame.get(3))?
        .as_str()
        .rsplit(['/', '\\'])
        .next()?;
    // pytest's long form quotes the function instead of naming it.
    let quoted = || {
        let lines = trace[..frame.get(0)?.start()]
            .lines()
            .rev()
            .map(str::trim_start);
        lines
            .filter_map(|line| {
                line.trim_start_matches("async ")
                    .strip_prefix("def ")?
                    .split('(')
                    .next()
            })
            .next()
    };
    Some(
        match frame
            .get(2)
            .or(frame.get(4))
            .map(|name| name.as_str())
            .or_else(quoted)
        {
            Some(function) => format!("{file}, {function}"),
            None => file.to_owned(),
        },
    )
}

fn without_noise(message: &str) -> String {
    let message = PATH.replace_all(message, "$1<path>");
    let message = WORD.replace_all(&message, |word: &Captures| word_without_noise(&word[0]));
    NUMBERS
        .replace_all(&message, "#")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

fn word_without_noise(word: &str) -> String {
    const CALENDAR: &str =
        "Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";
    let is_hex = |text: &str| {
        text.bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
    };
    if word.strip_prefix('@').is_some_and(is_hex) {
        return "@#".into();
    }
    let numbers = word
        .split(|c: char| !c.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
        .count();
    let is_token = word.len() >= 6 && is_hex(word) && (numbers > 0 || word.len() >= 8)
        || word.len() >= 8 && numbers > 1;
    let is_date = word.len() == 3 && CALENDAR.split(' ').any(|name| name == word);
    if is_token || is_date || word.strip_prefix("0x").is_some_and(is_hex) {
        return "#".into();
    }
    word.replace(|c: char| c.is_ascii_digit(), "#")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(kind: &str, message: &str, trace: &str) -> String {
        Symptom::of(&Failure {
            kind: kind.into(),
            message: message.into(),
            trace: trace.into(),
            output: String::new(),
        })
        .pattern
    }

    #[test]
    fn what_changes_from_run_to_run_is_set_aside() {
        for (one, other) in [
            ("after 950 ms", "after 1.25 s"),
            ("was <-3>", "was <1,200.5>"),
            ("Item@1f3a9bc at 0x7ffe12", "Item@abcdef at 0xdead"),
            (
                "no /tmp/.tmpAbC/out.dat here",
                r"no C:\Temp\x1\out.dat here",
            ),
            (
                "at 2026-03-11T10:11:07Z",
                "at 2025-12-01T09:00:59.123+01:00",
            ),
            (
                "on Mon Mar 02 10:00:00 UTC 2026",
                "on Fri Dec 25 05:28:28 UTC 2026",
            ),
            (
                "id 123e4567-e89b-12d3-a456-426614174000",
                "id abcdefab-abcd-4def-abcd-abcdefabcdef",
            ),
            ("lost deadbeef", "lost cafebabe"),
            (
                "pool-1-thread-2 lost a9Xk2PqL",
                "pool-12-thread-30 lost 7fc01ab",
            ),
            ("\u{1b}[31mno\u{1b}[0m", "no"),
        ] {
            assert_eq!(pattern("E", one, ""), pattern("E", other, ""));
        }
        assert_ne!(pattern("E", "no facade", ""), pattern("E", "no decade", ""));
        assert_ne!(
            pattern("E", "cannot open the cache", ""),
            pattern("E", "cannot open the ledger", "")
        );
    }

    #[test]
    fn each_language_s_trace_gives_its_place() {
        let java = "X: no\n\tat org.junit.Assert.fail(Assert.java:8)\n\tat app//a.B.lambda$go$3(B.java:12)\n";
        assert_eq!(pattern("X", "", java), "X: no (at a.B.lambda$go$)");
        let caused = format!("{java}Caused by: a.Full: 3\n\tat a.Disk.put(Disk.java:1)\n");
        assert_eq!(
            pattern("X", "no", &caused),
            "X: no (at a.Disk.put, from a.Full)"
        );
        let rust =
            "thread 'a::b' (771) panicked at src/io.rs:15:5:\nport 80 is taken\nnote: run with";
        let old_rust = "thread 'c' panicked at 'port 81 is taken', src/io.rs:19:5\nnote: run with";
        for trace in [rust, old_rust] {
            assert_eq!(
                pattern("test failure", "", trace),
                "panic: port # is taken (at src/io.rs)"
            );
        }
        let pytest = "def test_a():\n>   go()\n\nt/test_a.py:3: \n_ _\n\n    def go():\nE   KeyError: 4\n\nlib/m.py:9: KeyError";
        let python = "Traceback (most recent call last):\n  File \"/ci/7/lib/m.py\", line 9, in go\n    x[4]\nKeyError: 4\n";
        assert_eq!(
            pattern("", "KeyError: 4", pytest),
            "KeyError: # (at m.py, go)"
        );
        assert_eq!(pattern("KeyError", "", python), "KeyError: # (at m.py, go)");
    }
}
