//! Takes out of a failure's message what changes from run to run: paths, numbers, dates and ids.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const DAYS_AND_MONTHS: &str =
    "Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";

/// A URL or a path, after the character that stands before it.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(^|[ '"`=(\[<:])(?:[a-z]+://|[A-Za-z]:[\\/]|[A-Za-z0-9_.~-]*[\\/])[^ '"`)\]>,]+"#)
});

/// A UUID, or a run of letters and digits.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| regex(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){4}[0-9a-fA-F]{8}|@?[A-Za-z0-9]+"));

/// What is left of a number, a date or a duration once its digits are `#`.
static NUMBERS: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"[-+]?#(?:[-+.,:_ TeE]{0,2}#)*",
        r"(?: ?(?:Z|UTC|GMT|[AP]M|[nuµm]?s|(?:milli)?seconds?|minutes?)(?-u:\b))?",
    ))
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed")
}

/// `no /tmp/x1 after 950 ms` becomes `no <path> after #`.
pub(super) fn without_noise(message: &str) -> String {
    let message = PATH.replace_all(message, "$1<path>");
    let message = WORD.replace_all(&message, |word: &Captures| word_without_noise(&word[0]));
    let message = NUMBERS.replace_all(&message, "#");
    message.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn word_without_noise(word: &str) -> String {
    // Java's identity hash, as in `Item@1f3a9bc`.
    if word.strip_prefix('@').is_some_and(is_hexadecimal) {
        return "@#".into();
    }
    let is_address = word.strip_prefix("0x").is_some_and(is_hexadecimal);
    let is_in_date = word.len() == 3 && DAYS_AND_MONTHS.split(' ').any(|name| name == word);
    if is_address || is_in_date || is_generated_id(word) {
        return "#".into();
    }
    word.replace(|letter: char| letter.is_ascii_digit(), "#")
}

/// `7fc01ab`, `deadbeef` and `a9Xk2PqL` are. `facade` is not.
fn is_generated_id(word: &str) -> bool {
    let runs_of_digits = word
        .split(|letter: char| !letter.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
        .count();
    match word.len() {
        ..6 => false,
        6..8 => is_hexadecimal(word) && runs_of_digits > 0,
        _ => is_hexadecimal(word) || runs_of_digits > 1,
    }
}

/// A hyphen counts too, for a UUID.
fn is_hexadecimal(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}
