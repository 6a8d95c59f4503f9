//! Large values as bytes: a line that names the format and its version, then gzipped MessagePack.
//!
//! Fields go by name, so one with a default may be added within a version. A new version here takes
//! a migration too, so that an older firmcov refuses the whole store and overwrites nothing.
//! Bitmaps keep roaring's own layout, and elements and places are lists of their fields.
//!
//! The same types read both versions. Version 1 has no owners of slots, holds a case as the
//! sentence that was shown for it, and has no list in parts.

use flate2::Compression;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::files::require_version;
use crate::packing::{pack, unpack};

const MAGIC: &str = "firmcov data ";
const VERSION: u32 = 2;

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    encode_with(value, Compression::fast())
}

/// For a measurement, or a value that holds one. Its long lists compress themselves, and a second
/// pass over them would keep one core busy for nothing.
pub(crate) fn encode_measured(value: &impl Serialize) -> Result<Vec<u8>> {
    encode_with(value, Compression::none())
}

fn encode_with(value: &impl Serialize, compression: Compression) -> Result<Vec<u8>> {
    let header = format!("{MAGIC}{VERSION}\n").into_bytes();
    pack(header, value, compression)
        .map_err(|cause| Error::internal(format!("cannot encode data: {cause}")))
}

/// The inverse of both ways to encode. `origin` names the bytes in an error.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8], origin: &str) -> Result<T> {
    let (version, body) = split_header(bytes)
        .ok_or_else(|| Error::input(format!("{origin} isn't firmcov's data")))?;
    require_version(origin, version, VERSION)?;
    unpack(body).map_err(|cause| {
        Error::input(format!(
            "{origin} is damaged or cut short ({cause}); remove that file, and make it again"
        ))
    })
}

fn split_header(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let rest = bytes.strip_prefix(MAGIC.as_bytes())?;
    let end = rest.iter().position(|&byte| byte == b'\n')?;
    Some((
        str::from_utf8(&rest[..end]).ok()?.parse().ok()?,
        &rest[end + 1..],
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coverage::{Hits, Slots, Vector};

    #[test]
    fn bitmaps_and_wide_vectors_survive() {
        let vectors = [3, u128::from(u64::MAX), 1 << 64, u128::MAX].map(|evaluated| Vector {
            evaluated,
            values: evaluated / 2,
            outcome: true,
            slots: Slots::one(7),
        });
        let value = (vectors, (0..200_000).step_by(3).collect::<Hits>());
        assert_eq!(
            decode::<([Vector; 4], Hits)>(&encode(&value).unwrap(), "x").unwrap(),
            value
        );
    }

    #[test]
    fn cut_foreign_and_newer_bytes_are_refused_by_name() {
        let whole = encode(&"some text").unwrap();
        let refusal = |bytes: &[u8]| {
            decode::<String>(bytes, "shard.bin")
                .unwrap_err()
                .to_string()
        };
        assert!(refusal(&whole[..whole.len() - 1]).starts_with("shard.bin is damaged"));
        assert!(refusal(b"<html>").starts_with("shard.bin isn't"));
        assert!(refusal(b"firmcov data 3\n").contains("upgrade firmcov"));
    }
}
