//! What javac does to a file before it reads tokens (JLS 3.3 to 3.5), and the grammar doesn't.

use std::borrow::Cow;

use crate::syntax::words::is_word_part;

/// Ctrl-Z, which may end a file.
const END_OF_FILE: char = '\u{1a}';

/// A Unicode escape, such as `\u0041`.
pub(super) struct Escape {
    pub offset: usize,
    pub length: usize,
    pub value: u32,
}

impl Escape {
    /// The escape that begins at `offset`, if one does.
    fn at(text: &str, offset: usize) -> Option<Self> {
        let rest = &text[offset..];
        let digits = rest.strip_prefix("\\u")?.trim_start_matches('u');
        Some(Self {
            offset,
            length: rest.len() - digits.len() + 4,
            value: u32::from_str_radix(digits.get(..4)?, 16).ok()?,
        })
    }

    /// The punctuation or white space that it stands for, if it does.
    fn mark(&self) -> Option<char> {
        char::from_u32(self.value).filter(|&c| c.is_ascii() && !is_word_part(c) && c != '\0')
    }
}

/// A text that the grammar reads as javac reads the original. Every offset is the same in both.
pub(super) struct Readable<'t> {
    pub text: Cow<'t, str>,
    pub escapes: Vec<Escape>,
}

impl<'t> Readable<'t> {
    pub fn of(original: &'t str) -> Self {
        let mut text = Cow::Borrowed(original);
        let mut escapes = Vec::new();
        if original.contains("\\u") {
            text = Cow::Owned(without_escapes(original, &mut escapes));
        }

        // The grammar ends a comment only at a line feed. That CR LF now makes two line ends does
        // no harm, since lines are counted in the original.
        if text.contains('\r') {
            text = Cow::Owned(text.replace('\r', "\n"));
        }

        if let Some(code) = text.trim_end().strip_suffix(END_OF_FILE) {
            text = Cow::Owned(code.to_owned());
        }
        Self { text, escapes }
    }
}

fn without_escapes(text: &str, escapes: &mut Vec<Escape>) -> String {
    let mut readable = String::with_capacity(text.len());
    while let Some(distance) = text[readable.len()..].find('\\') {
        let backslash = readable.len() + distance;
        readable.push_str(&text[readable.len()..backslash]);

        match Escape::at(text, backslash) {
            Some(escape) if escape.mark().is_some() => push_marks(text, &mut readable, escapes),
            // It may be part of a name, and `_u0041` is a name too.
            Some(escape) => {
                escapes.push(escape);
                readable.push('_');
            }
            // The second of two backslashes begins no escape.
            None if text[backslash..].starts_with("\\\\") => readable.push_str("\\\\"),
            None => readable.push('\\'),
        }
    }
    readable.push_str(&text[readable.len()..]);
    readable
}

/// Decodes the escaped marks that come next in `text`, and pads them to their former width.
fn push_marks(text: &str, readable: &mut String, escapes: &mut Vec<Escape>) {
    let mut marks = String::new();
    let mut width = 0;
    while let Some(escape) = Escape::at(text, readable.len() + width)
        && let Some(mark) = escape.mark()
    {
        marks.push(mark);
        width += escape.length;
        escapes.push(escape);
    }

    // The padding must not part an operator's characters, or a backslash from what it escapes.
    let padding = " ".repeat(width - marks.len());
    if readable.ends_with(|c| "&|=<>+-*/!:\\".contains(c)) {
        readable.push_str(&marks);
        readable.push_str(&padding);
    } else {
        readable.push_str(&padding);
        readable.push_str(&marks);
    }
}

/// The length of the `//` comment that `text` begins with. An escaped line end is its last part.
pub(super) fn line_comment_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut offset = 0;
    while offset < bytes.len() {
        match bytes[offset..] {
            [b'\n' | b'\r', ..] => return offset,
            [b'\\', b'\\', ..] => offset += 1,
            [b'\\', ..] => {
                if let Some(escape) = Escape::at(text, offset)
                    && matches!(escape.mark(), Some('\n' | '\r'))
                {
                    return offset + escape.length;
                }
            }
            _ => {}
        }
        offset += 1;
    }
    text.len()
}
