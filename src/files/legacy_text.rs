//! The forms of text that firmcov 0.1 read and the Encoding Standard's `decode` doesn't.
//!
//! They are kept so that such files give the same result. Add no further form.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const UTF_8_MARK: &[u8] = b"\xEF\xBB\xBF";

/// `None` for well-formed UTF-8 with at most one byte-order mark, and for UTF-16 with one.
pub(super) fn decode(bytes: &[u8]) -> Option<String> {
    match bytes {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => return None,
        [1..=0x7F, 0, ..] => return Some(UTF_16LE.decode(bytes).0.into_owned()),
        [0, 1..=0x7F, ..] => return Some(UTF_16BE.decode(bytes).0.into_owned()),
        _ => {}
    }

    let mut body = bytes;
    while let Some(rest) = body.strip_prefix(UTF_8_MARK) {
        body = rest;
    }
    if let Ok(text) = str::from_utf8(body) {
        let has_several_marks = bytes.len() - body.len() > UTF_8_MARK.len();
        return has_several_marks.then(|| text.to_owned());
    }
    if let Some(encoding) = declared_in_xml(body) {
        return Some(encoding.decode(body).0.into_owned());
    }

    // Chunk by chunk, so that a stray byte in a test's output doesn't garble the names around it.
    let mut text = String::new();
    for chunk in body.utf8_chunks() {
        text += chunk.valid();
        text += &WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0;
    }
    Some(text)
}

fn declared_in_xml(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let (declaration, _) = head.trim_start().strip_prefix("<?xml")?.split_once("?>")?;
    let (_, value) = declaration.split_once("encoding")?;
    let label = value.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.output_encoding() != UTF_8)
}
