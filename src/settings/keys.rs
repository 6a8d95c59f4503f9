//! The keys of `firmcov.toml`, with their defaults.

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::file::{FILE, SettingsFile, near_misses};
use super::history::HistorySettings;
use super::mutate::MutateSettings;
use super::shard_number::ShardNumber;
use crate::coverage::{Criterion, Engine};
use crate::error::{Error, Result};
use crate::files::{parse_toml, read_text, require_no_detour};
use crate::fragility::{Extensions, Gates, Policy, ScopeGlobs};
use crate::layout::RESULTS_FOLDER;
use crate::project::ShardTimes;
use crate::rewrite::Precondition;
use crate::store::{DEFAULT_LAPSE_DAYS, Store};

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
    /// Further rounds of the original's tests.
    #[serde(rename = "reruns")]
    pub repeats: u32,
    /// A model of `firmcov predict train`: only the tests that it suspects are repeated.
    pub suspects: Option<PathBuf>,
    /// A file with the id of a flaky test on each line.
    pub flaky: Option<PathBuf>,
    pub allow_failures: bool,
    /// Take from the store the results of the tests that no change can reach.
    pub reuse: bool,
    /// The key `jobs`. Where it is given, it also overrides the project's own number of JVMs.
    #[serde(rename = "jobs")]
    pub given_jobs: Option<usize>,
    /// That, or else the number of processors.
    #[serde(skip, default = "processors")]
    pub jobs: usize,
    /// How many JVMs may run Java tests at once, whatever the build allows.
    pub forks: Option<usize>,
    /// In seconds, for one test.
    pub timeout: u64,
    /// In seconds, for one call of the build tool.
    pub build_timeout: u64,
    pub diff: Option<String>,
    pub out: Option<PathBuf>,
    pub store: Option<PathBuf>,
    pub lapse_days: u32,
    pub history: HistorySettings,
    pub mutate: MutateSettings,
    /// Set by `firmcov mutate`.
    #[serde(skip)]
    pub plants_faults: bool,
    criteria: Vec<Criterion>,
    weights: BTreeMap<String, f64>,
    gates: Gates,
    scopes: ScopeGlobs,
    /// The four keys above, together.
    #[serde(skip)]
    pub policy: Policy,
    /// Its index and the number of shards.
    #[serde(skip)]
    pub shard: Option<ShardNumber>,
    /// What `--shard-times` names.
    #[serde(skip)]
    pub shard_times: Option<Arc<ShardTimes>>,
    /// What `merge` is to call this build.
    #[serde(skip)]
    pub build_name: Option<String>,
    #[serde(skip)]
    pub own_preconditions: Vec<Arc<dyn Precondition>>,
    #[serde(skip)]
    pub extensions: Extensions,
    /// Remarks on the file, for the user.
    #[serde(skip)]
    pub warnings: Vec<String>,
    /// Where the file is a workspace's, the way from there to the project, such as `core/`.
    #[serde(skip)]
    member_folder: String,
    /// The globs that flags gave. They are taken from the project, wherever the file lies.
    #[serde(skip)]
    typed_globs: Vec<String>,
}

fn processors() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            given_jobs: None,
            jobs: processors(),
            forks: None,
            timeout: DEFAULT_TIMEOUT_SECONDS,
            build_timeout: DEFAULT_BUILD_TIMEOUT_SECONDS,
            lapse_days: DEFAULT_LAPSE_DAYS,
            history: HistorySettings::default(),
            rules: Vec::new(),
            rule_folders: Vec::new(),
            engine: Engine::default(),
            include: Vec::new(),
            exclude: Vec::new(),
            packages: Vec::new(),
            features: Vec::new(),
            doctests: false,
            arguments: Vec::new(),
            repeats: 0,
            suspects: None,
            flaky: None,
            allow_failures: false,
            reuse: false,
            diff: None,
            out: None,
            store: None,
            mutate: MutateSettings::default(),
            plants_faults: false,
            criteria: Vec::new(),
            weights: BTreeMap::new(),
            gates: Gates::default(),
            scopes: ScopeGlobs::default(),
            policy: Policy::default(),
            shard: None,
            shard_times: None,
            build_name: None,
            own_preconditions: Vec::new(),
            extensions: Extensions::default(),
            warnings: Vec::new(),
            member_folder: String::new(),
            typed_globs: Vec::new(),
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
        let folder = self.store_folder(root);
        require_no_detour(&folder)?;
        Store::open(&folder, self.lapse_days)
    }

    /// `--include` replaces the file's globs, and `--exclude` adds to them.
    pub fn add_typed_globs(&mut self, include: &[String], exclude: &[String]) {
        if !include.is_empty() {
            self.include = include.to_vec();
        }
        self.exclude.extend_from_slice(exclude);
        self.typed_globs
            .extend(include.iter().chain(exclude).cloned());
    }

    /// What to put before a path of the project so that `glob` can be matched against it.
    pub fn folder_seen_from_glob(&self, glob: &str) -> &str {
        if self.typed_globs.iter().any(|typed| typed == glob) {
            ""
        } else {
            &self.member_folder
        }
    }

    /// The settings of the project in the folder `root`: from its own file, or its workspace's.
    pub fn of(root: &Path) -> Result<Self> {
        let mut settings = Self::default();
        let mut has_own_file = false;
        if let Some(file) = SettingsFile::find(root)? {
            settings = Self::read(&file)?;
            has_own_file = file.member_folder.is_empty();
            if !has_own_file {
                settings.fit_to_member(file.member_folder);
            }
        }
        if !has_own_file {
            settings.warnings.extend(near_misses(root)?);
        }
        Ok(settings)
    }

    pub fn out_key_of(root: &Path) -> Option<PathBuf> {
        Self::path_key_of(root, &["out"])
    }

    pub fn earlier_report_of(root: &Path) -> Option<PathBuf> {
        Self::path_key_of(root, &["gates", "no-new-findings"])
    }

    /// The path that `keys` lead to in the project's own file, even where another key is faulty.
    fn path_key_of(root: &Path, keys: &[&str]) -> Option<PathBuf> {
        let text = read_text(&root.join(FILE)).ok()?;
        let (table, _errors) = toml::de::DeTable::parse_recoverable(&text);
        let (last, outer) = keys.split_last()?;
        let mut table = table.get_ref();
        for key in outer {
            table = table.get(*key)?.get_ref().as_table()?;
        }
        Some(root.join(table.get(*last)?.get_ref().as_str()?))
    }

    fn read(file: &SettingsFile) -> Result<Self> {
        let name = file.path().display().to_string();
        let mut settings: Self = parse_toml(&name, &read_text(&file.path())?, FORMAT_VERSION)?;
        settings.jobs = settings.given_jobs.unwrap_or(settings.jobs);
        settings
            .check_limits()
            .map_err(|error| error.within(&name))?;

        let single_paths = [
            &mut settings.suspects,
            &mut settings.flaky,
            &mut settings.out,
            &mut settings.store,
            &mut settings.history.junit,
            &mut settings.gates.no_new_findings,
        ];
        for path in single_paths
            .into_iter()
            .flatten()
            .chain(&mut settings.rule_folders)
        {
            *path = file.folder.join(&*path);
        }

        settings.policy = Policy {
            criteria: settings.criteria.clone(),
            weights: settings.weights.clone(),
            gates: settings.gates.clone(),
            scopes: settings.scopes.clone(),
            known_cases: None,
        };
        Ok(settings)
    }

    fn check_limits(&self) -> Result<()> {
        // The flags have the same range. A longer time would overflow the clock's arithmetic.
        let most = u64::from(u32::MAX);
        for (key, value) in [
            ("jobs", self.jobs as u64),
            ("forks", self.forks.unwrap_or(1) as u64),
            ("timeout", self.timeout),
            ("build-timeout", self.build_timeout),
            ("lapse-days", self.lapse_days.into()),
        ] {
            if !(1..=most).contains(&value) {
                return Err(Error::input(format!(
                    "`{key}` is {value}, and must be at least 1 and at most {most}"
                )));
            }
        }
        Ok(())
    }

    /// Drops the keys of a workspace's file that speak of building the whole, or of its results.
    fn fit_to_member(&mut self, member_folder: String) {
        let keys = [
            ("`packages`", !mem::take(&mut self.packages).is_empty()),
            ("`features`", !mem::take(&mut self.features).is_empty()),
            ("`arguments`", !mem::take(&mut self.arguments).is_empty()),
            ("`out`", self.out.take().is_some()),
            ("`store`", self.store.take().is_some()),
            ("`junit`", self.history.junit.take().is_some()),
            (
                "`no-new-findings`",
                self.policy.gates.no_new_findings.take().is_some(),
            ),
        ];
        let mut dropped = Vec::new();
        for (key, was_set) in keys {
            if was_set {
                dropped.push(key);
            }
        }
        if !dropped.is_empty() {
            self.warnings.push(format!(
                "this member takes its workspace's {FILE}, but without {}",
                dropped.join(", ")
            ));
        }
        self.member_folder = member_folder;
    }
}
