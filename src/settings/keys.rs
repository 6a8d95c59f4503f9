//! What a team fixes in `firmcov.toml`, and flags override.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use crate::coverage::{Criterion, Engine};
use crate::error::{Error, Result};
use crate::files::{parse_toml, read_text};
use crate::fragility::{FragilityIndex, Gates, Policy, Scopes};
use crate::layout::RESULTS_FOLDER;
use crate::rewrite::Precondition;
use crate::store::{DEFAULT_LAPSE_DAYS, Store};

const FILE: &str = "firmcov.toml";
const FORMAT_VERSION: u32 = 1;
const DEFAULT_TIMEOUT_SECONDS: u64 = 300;
const DEFAULT_BUILD_TIMEOUT_SECONDS: u64 = 3600;

/// Each field is the key of the same name in the file, but for those that the file can't hold.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Settings {
    #[serde(alias = "format_version")]
    format_version: u32,
    /// As typed; empty for the default rules and the user's own.
    pub rules: Vec<String>,
    pub rule_folders: Vec<PathBuf>,
    pub engine: Engine,
    /// Globs over paths. Empty for all sources.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub packages: Vec<String>,
    pub features: Vec<String>,
    pub doctests: bool,
    /// For the build tool.
    pub arguments: Vec<String>,
    pub reruns: u32,
    /// A model of `firmcov predict train`: only the tests that it suspects are rerun.
    pub suspects: Option<PathBuf>,
    /// A file with the id of a flaky test on each line.
    pub flaky: Option<PathBuf>,
    pub allow_failures: bool,
    pub jobs: usize,
    /// In seconds, for one test.
    pub timeout: u64,
    /// In seconds, for one call of the build tool.
    pub build_timeout: u64,
    pub diff: Option<String>,
    pub out: Option<PathBuf>,
    pub store: Option<PathBuf>,
    pub lapse_days: u32,
    criteria: Vec<Criterion>,
    weights: BTreeMap<String, f64>,
    gates: Gates,
    scopes: Scopes,
    /// The four keys above, together.
    #[serde(skip)]
    pub policy: Policy,
    /// Its index and the number of shards.
    #[serde(skip)]
    pub shard: Option<(u32, u32)>,
    #[serde(skip)]
    pub own_preconditions: Vec<Arc<dyn Precondition>>,
    #[serde(skip)]
    pub own_indices: Vec<Arc<dyn FragilityIndex>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            timeout: DEFAULT_TIMEOUT_SECONDS,
            build_timeout: DEFAULT_BUILD_TIMEOUT_SECONDS,
            lapse_days: DEFAULT_LAPSE_DAYS,
            rules: Vec::new(),
            rule_folders: Vec::new(),
            engine: Engine::default(),
            include: Vec::new(),
            exclude: Vec::new(),
            packages: Vec::new(),
            features: Vec::new(),
            doctests: false,
            arguments: Vec::new(),
            reruns: 0,
            suspects: None,
            flaky: None,
            allow_failures: false,
            diff: None,
            out: None,
            store: None,
            criteria: Vec::new(),
            weights: BTreeMap::new(),
            gates: Gates::default(),
            scopes: Scopes::default(),
            policy: Policy::default(),
            shard: None,
            own_preconditions: Vec::new(),
            own_indices: Vec::new(),
        }
    }
}

impl Settings {
    /// The folder of the store of the project at `root`.
    pub fn store_folder(&self, root: &Path) -> PathBuf {
        self.store
            .clone()
            .unwrap_or_else(|| root.join(RESULTS_FOLDER))
    }

    pub fn open_store(&self, root: &Path) -> Result<Store> {
        Store::open(&self.store_folder(root), self.lapse_days)
    }

    /// The settings of the project in the folder `root`. Paths in its file are taken from there.
    pub fn of(root: &Path) -> Result<Self> {
        let file = root.join(FILE);
        if !file.is_file() {
            return Ok(Self::default());
        }
        let mut settings: Self = parse_toml(
            &file.display().to_string(),
            &read_text(&file)?,
            FORMAT_VERSION,
        )?;
        if settings.jobs == 0 || settings.timeout == 0 || settings.lapse_days == 0 {
            return Err(Error::input(format!(
                "{}: `jobs`, `timeout` and `lapse-days` must be at least 1",
                file.display()
            )));
        }
        let Self {
            rule_folders,
            suspects,
            flaky,
            out,
            store,
            ..
        } = &mut settings;
        let paths = rule_folders
            .iter_mut()
            .chain(suspects)
            .chain(flaky)
            .chain(out)
            .chain(store);
        paths.for_each(|path| *path = root.join(&*path));
        let Self {
            criteria,
            weights,
            gates,
            scopes,
            ..
        } = settings.clone();
        Ok(Self {
            policy: Policy {
                criteria,
                weights,
                gates,
                scopes,
            },
            ..settings
        })
    }
}
