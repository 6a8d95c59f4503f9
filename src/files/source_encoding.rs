//! A source's bytes as text, and edited text as bytes again.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, mem};

/// Gives back the very bytes that were read.
#[derive(Clone, Copy)]
pub(crate) enum SourceEncoding {
    Known(&'static Encoding),
    /// Each byte is one character. Any encoding that extends ASCII survives that, so a file that
    /// its compiler reads in an encoding which the build doesn't name stays as it is.
    Bytes,
}

impl SourceEncoding {
    /// `declared` is the build's name for the encoding. A byte-order mark stays part of the text.
    pub fn decode(bytes: &[u8], declared: Option<&str>) -> (String, Self) {
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        // Java's own name for Windows' Japanese.
        let declared = declared.map(|label| label.replace("MS932", "windows-31j"));
        let declared = declared.and_then(|label| Encoding::for_label(label.as_bytes()));
        for encoding in marked.into_iter().chain(declared).chain([UTF_8]) {
            let text = encoding.decode_without_bom_handling(bytes).0;
            if Self::Known(encoding).encode(&text) == bytes {
                return (text.into_owned(), Self::Known(encoding));
            }
        }
        (mem::decode_latin1(bytes).into_owned(), Self::Bytes)
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            // The library reads UTF-16, but doesn't write it.
            Self::Known(encoding) if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Self::Known(encoding) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Self::Known(encoding) => encoding.encode(text).0.into_owned(),
            Self::Bytes => text
                .chars()
                .map(|letter| u8::try_from(letter).unwrap_or(b'?'))
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_source_gives_its_own_bytes_back() {
        let samples: [(&[u8], Option<&str>, &str); 5] = [
            (b"\xEF\xBB\xBFa\xC3\xA9", None, "\u{feff}aé"),
            (b"\xFF\xFEa\0", None, "\u{feff}a"),
            (b"\x83\x5C", Some("MS932"), "ソ"),
            (b"a\xE9", Some("UTF-8"), "aé"),
            (b"a\xE9", None, "aé"),
        ];
        for (bytes, declared, expected) in samples {
            let (text, encoding) = SourceEncoding::decode(bytes, declared);
            assert_eq!(text, expected);
            assert_eq!(encoding.encode(&text), bytes);
        }
    }
}
