//! What a run leaves for `--reuse` to choose from.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::Store;
use super::encoding::encode;
use super::runs::put_document;
use crate::error::Result;

#[derive(Clone, Copy)]
pub(crate) enum Kept {
    /// Of each test in `firmcov run`.
    Results,
    /// The same in the build of `firmcov mutate`, whose slots are others.
    ResultsAmongFaults,
    /// What tests did with a fault on.
    Trials,
}

impl Kept {
    fn name(self) -> &'static str {
        match self {
            Self::Results => "results of tests, for reuse",
            Self::ResultsAmongFaults => "results of tests among planted faults, for reuse",
            Self::Trials => "trials of planted faults, for reuse",
        }
    }
}

impl Store {
    /// Replaces what was kept of this kind.
    pub fn keep(&self, kind: Kept, value: &impl Serialize) -> Result<()> {
        let content = encode(value)?;
        self.write(|connection| put_document(connection, kind.name(), &content))
    }

    pub fn kept<T: DeserializeOwned>(&self, kind: Kept) -> Result<Option<T>> {
        self.document(kind.name())
    }
}
