//! What earlier commands left in a project's store.

use std::path::PathBuf;

use crate::coverage::Measurement;
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::store::Store;

/// A project, with the settings that say where its store lies.
pub(crate) struct StoredProject {
    pub root: PathBuf,
    pub settings: Settings,
}

impl StoredProject {
    /// It makes no store where there is none.
    pub(super) fn store_if_any(&self) -> Result<Option<Store>> {
        let folder = self.settings.store_folder(&self.root);
        Store::open_existing(&folder, self.settings.lapse_days)
    }

    pub(super) fn store(&self) -> Result<Store> {
        self.store_if_any()?.ok_or_else(|| self.nothing_measured())
    }

    /// With the evidence of flakiness as it stands now.
    pub(super) fn latest_measurement(&self) -> Result<Measurement> {
        self.store()?
            .latest()?
            .ok_or_else(|| self.nothing_measured())
    }

    fn nothing_measured(&self) -> Error {
        Error::input(format!(
            "no run of {} is stored; first use `firmcov run`, or `firmcov history import` for \
             another language, with the same --store if any",
            self.root.display()
        ))
    }
}
