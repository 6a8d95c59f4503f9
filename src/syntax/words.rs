//! Questions about words in plain text.

/// Whether `character` can be part of a name, a keyword, a number or a rule's variable.
pub(crate) fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Whether `word` is one of the space-separated `words`.
pub(crate) fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

/// Whether `name` stands in `text` as a whole word, even inside a string or a comment.
pub(super) fn mentions(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(start, _)| {
        let before = &text[..start];
        let after = &text[start + name.len()..];
        !before.ends_with(continues_name) && !after.starts_with(continues_name)
    })
}

/// A `$` doesn't count, since the format string `{:width$}` names `width`.
fn continues_name(character: char) -> bool {
    is_word_part(character) && character != '$'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_word_is_a_mention() {
        assert!(mentions(r#"print!("{:width$}")"#, "width"));
        assert!(!mentions("max_width + widths", "width"));
    }
}
