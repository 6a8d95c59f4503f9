//! The few of Cargo's settings that firmcov must know, since it puts its own in their place.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_platform::{Cfg, CfgExpr};
use toml::{Table, Value};

use crate::digest::digest_of;
use crate::error::{Error, IoContext, Result};
use crate::files::{normalized, readable};
use crate::sandbox::Sandbox;

/// Cargo refuses files that include each other, so this only keeps firmcov from following them.
const DEEPEST_INCLUDE: usize = 16;

/// The command line comes first, then the environment, then the files.
pub(super) struct Configuration {
    project: PathBuf,
    /// From `--config`, the strongest first.
    given: Vec<ConfigurationLayer>,
    /// The strongest first.
    files: Vec<ConfigurationLayer>,
    /// Cargo and rustup read these from the user's folders at each build, not from the snapshot.
    live_files: Vec<LiveFile>,
}

struct ConfigurationLayer {
    table: Table,
    /// Where its relative paths begin.
    base: PathBuf,
}

struct LiveFile {
    path: PathBuf,
    content: Option<Vec<u8>>,
}

/// One value, with the folder where it begins if it is a relative path.
struct Setting<'a> {
    value: Value,
    base: &'a Path,
}

/// A program that is given the test binary and its arguments.
pub(super) struct Runner {
    pub program: PathBuf,
    pub arguments: Vec<String>,
}

impl Configuration {
    /// `given` are the values of `--config`: settings, or files of them.
    pub fn read(project: &Path, given: &[&str]) -> Result<Self> {
        let mut configuration = Self {
            project: project.to_owned(),
            given: Vec::new(),
            files: Vec::new(),
            live_files: Vec::new(),
        };
        for text in given.iter().rev() {
            if project.join(text).is_file() {
                let layers = configuration.read_file(&project.join(text), 0)?;
                configuration.given.extend(layers);
            } else if let Ok(table) = text.parse() {
                // Cargo says what is wrong with any other.
                let base = project.to_owned();
                configuration.given.push(ConfigurationLayer { table, base });
            }
        }
        for file in cargo_config2::Walk::new(project) {
            let layers = configuration.read_file(&file, 0)?;
            configuration.files.extend(layers);
        }
        for folder in project.ancestors() {
            configuration.watch(folder.join("rust-toolchain.toml"))?;
            configuration.watch(folder.join("rust-toolchain"))?;
        }
        Ok(configuration)
    }

    /// The file's own layer, and then those of the files that it includes.
    fn read_file(&mut self, path: &Path, depth: usize) -> Result<Vec<ConfigurationLayer>> {
        self.watch(path.to_owned())?;
        let text = fs::read_to_string(path).on("read", path)?;
        let table: Table = text.parse().map_err(|cause| {
            Error::project(format!("Cargo cannot read {}:\n{cause}", path.display()))
        })?;

        let folder = path.parent().unwrap_or(path);
        let mut included = Vec::new();
        if let Some(Value::Array(entries)) = table.get("include") {
            for entry in entries.iter().rev() {
                let named = entry.get("path").unwrap_or(entry).as_str();
                let file = folder.join(named.unwrap_or_default());
                if file.is_file() && depth < DEEPEST_INCLUDE {
                    included.extend(self.read_file(&file, depth + 1)?);
                }
            }
        }

        let base = folder.parent().unwrap_or(folder).to_owned();
        included.insert(0, ConfigurationLayer { table, base });
        Ok(included)
    }

    /// Of all files of settings that Cargo and rustup may read.
    pub fn contents(&self) -> Vec<Option<&[u8]>> {
        let files = self.live_files.iter();
        files.map(|file| file.content.as_deref()).collect()
    }

    fn watch(&mut self, path: PathBuf) -> Result<()> {
        let content = content_of(&path)?;
        self.live_files.push(LiveFile { path, content });
        Ok(())
    }

    /// Of all its files, wherever they lie.
    pub fn digest(&self) -> String {
        let contents = self.live_files.iter().filter_map(|it| it.content.as_ref());
        digest_of(&Vec::from_iter(contents))
    }

    /// A run must not mix the builds of two configurations.
    pub fn require_unchanged(&self) -> Result<()> {
        for file in &self.live_files {
            if content_of(&file.path)? != file.content {
                let path = file.path.display();
                return Err(Error::input(format!(
                    "{path} was changed during the run; run again"
                )));
            }
        }
        Ok(())
    }

    fn setting(&self, key: &[&str]) -> Option<Setting<'_>> {
        if let Some(setting) = self.given.iter().find_map(|layer| layer.setting(key)) {
            return Some(setting);
        }
        if let Ok(text) = env::var(variable_for(key)) {
            return Some(Setting {
                value: Value::String(text),
                base: &self.project,
            });
        }
        self.files.iter().find_map(|layer| layer.setting(key))
    }

    /// What `build.<name>` names, or the variable that overrides it: `rustc-wrapper` has
    /// `RUSTC_WRAPPER`.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        let program = match env::var_os(name.to_uppercase().replace('-', "_")) {
            Some(written) => program_at(&self.project, written),
            None => {
                let setting = self.setting(&["build", name])?;
                program_at(setting.base, setting.value.as_str()?.into())
            }
        };
        // An empty value turns off what a weaker layer has set.
        (!program.as_os_str().is_empty()).then_some(program)
    }

    /// The targets of rustc's that are built where the command line names none.
    pub fn platforms(&self) -> Vec<String> {
        match self.setting(&["build", "target"]).map(|it| it.value) {
            Some(Value::String(platform)) => vec![platform],
            Some(list) => words_of(&list),
            None => Vec::new(),
        }
    }

    pub fn moves_build_folder(&self) -> bool {
        let mut layers = self.given.iter().chain(&self.files);
        layers.any(|layer| layer.setting(&["build", "build-dir"]).is_some())
    }

    /// The runner for the platform by name, or else the one for a `cfg` that holds.
    pub fn runner(&self, platform: &str, cfgs: &[Cfg]) -> Option<Runner> {
        let by_name = self.setting(&["target", platform, "runner"]);
        let setting = by_name.or_else(|| self.runner_by_cfg(cfgs))?;
        let mut words = words_of(&setting.value).into_iter();
        Some(Runner {
            program: program_at(setting.base, words.next()?.into()),
            arguments: words.collect(),
        })
    }

    fn runner_by_cfg(&self, cfgs: &[Cfg]) -> Option<Setting<'_>> {
        for layer in self.given.iter().chain(&self.files) {
            for (key, _) in entries(layer.table.get("target")) {
                if CfgExpr::matches_key(key, cfgs)
                    && let Some(runner) = layer.setting(&["target", key, "runner"])
                {
                    return Some(runner);
                }
            }
        }
        None
    }

    /// No variable overrides a runner from the command line; this argument does. Cargo wants it to
    /// be a list or a string, as the other is.
    pub fn argument_over_given_runner(&self, platform: &str, runner: &str) -> Option<String> {
        let key = ["target", platform, "runner"];
        let given = self.given.iter().find_map(|layer| layer.setting(&key))?;
        let mut value = Value::from(runner);
        if given.value.is_array() {
            value = Value::from(words_of(&value));
        }
        Some(format!("--config=target.{platform:?}.runner={value}"))
    }

    /// The relative paths in the user's files lead to the user's own tree. These arguments lead
    /// them to the copy.
    pub fn arguments_for_paths(&self, sandbox: &Sandbox) -> Vec<String> {
        let mut arguments = Vec::new();
        for layer in self.files.iter().rev() {
            for (name, variable) in entries(layer.table.get("env")) {
                if variable.get("relative").and_then(Value::as_bool) == Some(true)
                    && let Some(copy) = layer.path_in_copy(variable.get("value"), sandbox)
                {
                    arguments.push(format!("--config=env.{name:?}.value={copy}"));
                }
            }
            for (registry, patches) in entries(layer.table.get("patch")) {
                for (name, patch) in entries(Some(patches)) {
                    if let Some(copy) = layer.path_in_copy(patch.get("path"), sandbox) {
                        arguments.push(format!("--config=patch.{registry:?}.{name:?}.path={copy}"));
                    }
                }
            }
        }
        arguments
    }
}

impl ConfigurationLayer {
    fn setting(&self, key: &[&str]) -> Option<Setting<'_>> {
        let mut value = self.table.get(key[0])?;
        for part in &key[1..] {
            value = value.get(part)?;
        }
        Some(Setting {
            value: value.clone(),
            base: &self.base,
        })
    }

    fn path_in_copy(&self, path: Option<&Value>, sandbox: &Sandbox) -> Option<Value> {
        let written = path?.as_str()?;
        let mut copy = sandbox.copy_of(&normalized(&self.base.join(written)))?;
        if written.is_empty() || written.ends_with('/') {
            copy.push("");
        }
        Some(Value::from(&*copy.to_string_lossy()))
    }
}

/// `target.a-b.runner` has `CARGO_TARGET_A_B_RUNNER`.
pub(super) fn variable_for(key: &[&str]) -> String {
    let name = format!("CARGO_{}", key.join("_"));
    name.to_uppercase().replace(['-', '.'], "_")
}

/// A bare name is looked for in `PATH`; any other path begins at `base`.
fn program_at(base: &Path, written: OsString) -> PathBuf {
    let program = PathBuf::from(written);
    if program.components().count() > 1 {
        return normalized(&base.join(program));
    }
    program
}

/// Cargo takes a list, or a string that it splits at spaces.
fn words_of(value: &Value) -> Vec<String> {
    let words: Vec<&str> = match value {
        Value::String(text) => text.split_whitespace().collect(),
        Value::Array(list) => list.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    };
    words.into_iter().map(str::to_owned).collect()
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}

fn content_of(path: &Path) -> Result<Option<Vec<u8>>> {
    if !path.is_file() {
        return Ok(None);
    }
    readable(fs::read(path)).on("read", path)
}
