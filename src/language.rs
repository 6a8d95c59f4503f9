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
    pub(crate) const ALL: [Self; 2] = [Self::Java, Self::Rust];

    /// The language of a file, by its extension.
    pub(crate) fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_str()? {
            "java" => Some(Self::Java),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    /// As rule files and reports write it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Java => "java",
            Self::Rust => "rust",
        }
    }
}
