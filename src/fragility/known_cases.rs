//! A team's old debt, which the gate on new findings lets pass.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::coverage::CaseId;

/// The cases that an earlier report lists as untried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct KnownCases {
    pub ids: BTreeSet<CaseId>,
    /// The real path of that report. A shard keeps only the ids, as it is merged elsewhere.
    #[serde(skip)]
    pub file: Option<PathBuf>,
}
