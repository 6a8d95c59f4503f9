//! Which sources the user chose.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::error::{Error, Result};
use crate::settings::Settings;

/// The include and exclude globs.
pub(crate) struct SourceFilter {
    include: GlobSet,
    exclude: GlobSet,
}

impl SourceFilter {
    pub fn new(settings: &Settings) -> Result<Self> {
        let compile = |globs: &[String]| {
            let mut set = GlobSetBuilder::new();
            for glob in globs {
                let glob = glob.trim_start_matches("./").trim_end_matches('/');
                // As in .gitignore: a folder stands for all in it, and a bare name for that name anywhere.
                let anywhere = if glob.contains('/') { "" } else { "**/" };
                for form in [format!("{anywhere}{glob}"), format!("{anywhere}{glob}/**")] {
                    set.add(GlobBuilder::new(&form).literal_separator(true).build()?);
                }
            }
            set.build()
        };
        let refuse =
            |cause: globset::Error| Error::input(format!("in --include or --exclude: {cause}"));
        Ok(Self {
            include: compile(&settings.include).map_err(refuse)?,
            exclude: compile(&settings.exclude).map_err(refuse)?,
        })
    }

    pub fn takes(&self, path: &str) -> bool {
        (self.include.is_empty() || self.include.is_match(path)) && !self.exclude.is_match(path)
    }
}
