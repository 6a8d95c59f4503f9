//! Short names for long content.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// Sixteen hexadecimal digits that stand for `content`.
pub(crate) fn short_digest(content: &[u8]) -> String {
    hexadecimal(&Sha256::digest(content)[..8])
}

/// By way of JSON, which unlike `Debug` is the same in every build.
pub(crate) fn digest_of(value: &impl Serialize) -> String {
    short_digest(&serde_json::to_vec(value).unwrap_or_default())
}

pub(crate) fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
