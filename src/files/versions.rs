//! Files that carry the version of their format.

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// Refuses what a later firmcov wrote.
pub(crate) fn require_version(name: &str, found: impl Into<i64>, known: u32) -> Result<()> {
    let found = found.into();
    if found > known.into() {
        return Err(Error::input(format!(
            "{name} has format version {found}, but this firmcov reads up to {known}; \
             upgrade firmcov"
        )));
    }
    Ok(())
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

    toml::from_str(text).map_err(|cause| {
        let offset = cause.span().unwrap_or_default().start;
        fault_in(name, text, offset, cause.message()).caused_by(cause)
    })
}

/// Names the line of `text` that holds the byte at `offset`.
pub(crate) fn fault_in(name: &str, text: &str, offset: usize, cause: &str) -> Error {
    let lines_before = text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count();
    let mut message = format!("{name}:{}: {}", lines_before + 1, cause.trim());

    let line = text.lines().nth(lines_before).unwrap_or_default();
    if let Some(letter) = line.chars().find(|&letter| is_typographic(letter)) {
        let code = u32::from(letter);
        message += &format!("; the line has U+{code:04X}, which only looks like ASCII");
    }
    Error::input(message)
}

/// What a word processor or a web page puts in place of a space, a quote or a hyphen.
fn is_typographic(letter: char) -> bool {
    matches!(letter, '\u{a0}' | '\u{2000}'..='\u{201f}' | '\u{202f}')
}
