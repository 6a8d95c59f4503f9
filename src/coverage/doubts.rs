//! Why a case can't happen, or why trying it could show nothing.

use serde::{Deserialize, Serialize};

/// Each `code` is on one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Doubt {
    /// This condition, assignment or declaration comes before it, and contradicts it.
    RuledOut {
        code: String,
        line: u32,
    },
    /// By its type or its form, `code` is at least this number.
    NeverBelow {
        code: String,
        least: String,
    },
    NeverAbove {
        code: String,
        greatest: String,
    },
    /// This `cfg!` keeps the build from it.
    OtherBuild {
        code: String,
    },
    /// A `?` on something that has no error.
    NeverFails,
    /// It leads straight to `code`, by which the author says that it can't happen.
    DeclaredUnreachable {
        code: String,
    },
    /// It lies within Java's `assert` or Rust's `debug_assert!`.
    InAssertion,
    /// At this bound, both branches do the same.
    SameAtBound,
    /// A guard against overflow, at or past the limit of a wide type.
    LimitOfType,
    /// A routine part of `equals`, `hashCode`, `toString` or `Debug`.
    Boilerplate {
        method: String,
    },
    Logging,
    CapacityHint,
    /// A `?` that passes on the error of a formatter's writer.
    FormatterError,
    /// The private constructor of a class that has only static members.
    UtilityConstructor,
    /// It stands in a static initialiser.
    ClassLoading,
}

impl Doubt {
    /// Whether it says that something can't happen, which a run may refute.
    pub fn is_of_impossibility(&self) -> bool {
        matches!(
            self,
            Self::RuledOut { .. }
                | Self::NeverBelow { .. }
                | Self::NeverAbove { .. }
                | Self::OtherBuild { .. }
                | Self::NeverFails
                | Self::DeclaredUnreachable { .. }
                | Self::LimitOfType
        )
    }
}
