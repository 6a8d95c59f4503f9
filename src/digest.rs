//! Short names for long content.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// Sixteen hexadecimal digits that stand for `content`.
pub(crate) fn short_digest(content: &[u8]) -> String {
    hexadecimal(&Sha256::digest(content)[..8])
}

/// By way of JSON, which unlike `Debug` is the same in every build.
///
/// `value` is made of text, numbers and lists. A path, which JSON may fail to hold, doesn't belong.
pub(crate) fn digest_of(value: &impl Serialize) -> String {
    short_digest(&serde_json::to_vec(value).expect("JSON holds any text, number or list"))
}

pub(crate) fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
