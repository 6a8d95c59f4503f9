//! The names of the temporaries that rules add.

use std::sync::LazyLock;

use regex::Regex;

use super::template::TEMPORARY;

static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"\b{TEMPORARY}(\w+?)(?:_[0-9]+)+\b")).expect("a valid pattern")
});

/// `code` with each temporary under the plain name that its rule gives it.
pub(crate) fn without_temporaries(code: &str) -> String {
    NUMBERED.replace_all(code, "$1").into_owned()
}
