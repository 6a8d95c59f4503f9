//! The arguments that say where a project's history lies.

use std::path::{Path, PathBuf};

use crate::commands::RunSought;
use crate::error::{Error, Result};
use crate::settings::Settings;

/// For a command whose project is named in another way.
#[derive(clap::Args)]
pub(super) struct StoreFlags {
    /// Keep the history in DIR, for CI to cache [default: .firmcov in the project].
    #[arg(long, value_name = "DIR")]
    pub store: Option<PathBuf>,
    /// Evidence of flakiness lapses after this many days [default: 30].
    #[arg(long, value_name = "DAYS", value_parser = clap::value_parser!(u32).range(1..))]
    pub lapse_days: Option<u32>,
}

impl StoreFlags {
    pub fn settings_of(&self, project: &Path) -> Result<Settings> {
        if !project.is_dir() {
            return Err(Error::input(format!(
                "{} is no folder; name the project's folder",
                project.display()
            )));
        }
        let mut settings = Settings::of(project)?;
        self.apply(&mut settings);
        Ok(settings)
    }

    pub fn apply(&self, settings: &mut Settings) {
        settings.store = self.store.clone().or(settings.store.take());
        settings.lapse_days = self.lapse_days.unwrap_or(settings.lapse_days);
    }
}

/// For a command that reads the last run.
#[derive(clap::Args)]
pub(super) struct RunFlags {
    /// Take the last run of the whole project, even if a --diff run or a shard came after it
    #[arg(long)]
    whole: bool,
    #[command(flatten)]
    store: StoreFlags,
}

impl RunFlags {
    pub fn sought(&self) -> RunSought<'_> {
        RunSought {
            store: self.store.store.as_deref(),
            lapse_days: self.store.lapse_days,
            is_whole: self.whole,
        }
    }
}

/// `[PATH] [--store DIR]`.
#[derive(clap::Args)]
pub(super) struct StoreArgs {
    /// The project's folder.
    #[arg(default_value = ".")]
    pub path: PathBuf,
    #[command(flatten)]
    pub flags: StoreFlags,
}
