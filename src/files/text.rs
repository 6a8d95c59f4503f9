//! A file's text, in whichever encoding it was saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::error::{Error, IoContext, Result};

const LIMIT_MIB: u64 = 512;

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let refusal = |flaw: &str| Error::input(format!("cannot read {}: {flaw}", path.display()));
    let limit = LIMIT_MIB << 20;
    let file = File::open(path).on("read", path)?;
    let size = file.metadata().on("read", path)?.len();
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve(size as usize);
        // A pipe tells no size beforehand.
        file.take(limit + 1)
            .read_to_end(&mut bytes)
            .on("read", path)?;
    }
    if size.max(bytes.len() as u64) > limit {
        return Err(refusal(&format!(
            "it is larger than the limit of {LIMIT_MIB} MiB; split it"
        )));
    }
    if bytes.starts_with(b"\x1f\x8b") || bytes.starts_with(b"PK\x03\x04") {
        return Err(refusal("it is compressed; unpack it first"));
    }
    Ok(decode(bytes))
}

/// The bytes are trusted before the declaration, which shells and editors leave as it was when they convert a file.
fn decode(mut bytes: Vec<u8>) -> String {
    let wide = match bytes.as_slice() {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => Some(UTF_16BE),
        _ => None,
    };
    if let Some(encoding) = wide {
        return encoding.decode(&bytes).0.into_owned();
    }
    while bytes.starts_with(b"\xEF\xBB\xBF") {
        bytes.drain(..3);
    }
    String::from_utf8(bytes).unwrap_or_else(|invalid| match declared(invalid.as_bytes()) {
        Some(encoding) => encoding.decode(invalid.as_bytes()).0.into_owned(),
        // Chunk by chunk, so that a stray byte in a test's output doesn't garble the names around it.
        None => (invalid.as_bytes().utf8_chunks())
            .flat_map(|chunk| {
                [
                    chunk.valid().into(),
                    WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0,
                ]
            })
            .collect(),
    })
}

/// The legacy encoding that an XML declaration names.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let (declaration, _) = head.trim_start().strip_prefix("<?xml")?.split_once("?>")?;
    let label = declaration
        .split_once("encoding")?
        .1
        .split(['"', '\''])
        .nth(1)?;
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.output_encoding() != UTF_8)
}
