//! The table `[mutate]` of `firmcov.toml`.

use serde::{Deserialize, Serialize};

use crate::coverage::Operator;
use crate::fragility::Percent;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct MutateSettings {
    /// Empty for all.
    pub operators: Vec<Operator>,
    /// The gate.
    pub min_killed: Option<Percent>,
}
