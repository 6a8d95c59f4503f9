//! Why a case can't happen, or why trying it could show nothing.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Doubt {
    /// It speaks of the greatest value of a type.
    LimitOfType,
    /// A private method checks its parameter for null, which its callers mostly have done.
    DefensiveNullCheck,
    /// Two guards in a row share a condition.
    SharedCondition,
}
