//! The languages whose sources firmcov reads.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// A language that firmcov rewrites and measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Language {
    /// Java, up to version 25.
    Java,
    /// Rust, in every edition.
    Rust,
}

impl Language {
    pub(crate) fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_str()? {
            "java" => Some(Self::Java),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Java => "java",
            Self::Rust => "rust",
        }
    }
}
