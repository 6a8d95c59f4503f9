//! Files that carry the version of their format.

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// Refuses what a later firmcov wrote.
pub(crate) fn require_version(name: &str, found: impl Into<i64>, known: u32) -> Result<()> {
    match found.into() {
        found if found > known.into() => Err(Error::input(format!(
            "{name} has format version {found}, but this firmcov reads up to {known}; upgrade firmcov"
        ))),
        _ => Ok(()),
    }
}

/// The version is judged first, since a later format has keys that would be called unknown.
pub(crate) fn parse_toml<T: DeserializeOwned>(
    name: &str,
    text: &str,
    known_version: u32,
) -> Result<T> {
    let table: toml::Table = toml::from_str(text).unwrap_or_default();
    let version = table
        .get("format-version")
        .or(table.get("format_version"))
        .and_then(toml::Value::as_integer);
    require_version(name, version.unwrap_or(1), known_version)?;
    toml::from_str(text).map_err(|error| {
        fault_in(
            name,
            text,
            error.span().unwrap_or_default().start,
            error.message(),
        )
    })
}

/// Names the line of `text` that holds the byte at `offset`.
pub(crate) fn fault_in(name: &str, text: &str, offset: usize, cause: &str) -> Error {
    let line = text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
        + 1;
    // What a word processor or a web page puts in place of a space, a quote or a hyphen.
    let is_typographic =
        |letter: &char| matches!(letter, '\u{a0}' | '\u{2000}'..='\u{201f}' | '\u{202f}');
    let lookalike = text
        .lines()
        .nth(line - 1)
        .and_then(|line| line.chars().find(is_typographic));
    let hint = lookalike.map(|letter| {
        format!(
            "; the line has U+{:04X}, which only looks like ASCII",
            letter as u32
        )
    });
    Error::input(format!(
        "{name}:{line}: {}{}",
        cause.trim(),
        hint.unwrap_or_default()
    ))
}
