//! The text of a report or of settings.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::UTF_8;

use super::legacy_text;
use crate::error::{Error, IoContext, Result};

const LIMIT_MIB: u64 = 512;
const LIMIT_BYTES: u64 = LIMIT_MIB << 20;
const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

/// Reads UTF-8, or the UTF-16 that a byte-order mark announces.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = read_within_limit(path)?;
    if bytes.starts_with(GZIP_SIGNATURE) || bytes.starts_with(ZIP_SIGNATURE) {
        return Err(refusal(path, "it is compressed; unpack it first"));
    }
    if let Some(text) = legacy_text::decode(&bytes) {
        return Ok(text);
    }
    let (text, _encoding, _has_errors) = UTF_8.decode(&bytes);
    Ok(text.into_owned())
}

fn read_within_limit(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).on("read", path)?;
    let size = file.metadata().on("read", path)?.len();
    if size <= LIMIT_BYTES {
        // A pipe tells no size beforehand.
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(LIMIT_BYTES + 1)
            .read_to_end(&mut bytes)
            .on("read", path)?;
        if bytes.len() as u64 <= LIMIT_BYTES {
            return Ok(bytes);
        }
    }
    let flaw = format!("it is larger than the limit of {LIMIT_MIB} MiB; split it");
    Err(refusal(path, &flaw))
}

fn refusal(path: &Path, flaw: &str) -> Error {
    Error::input(format!("cannot read {}: {flaw}", path.display()))
}
