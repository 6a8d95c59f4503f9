//! How Cargo would start each test binary, learnt by letting it start the recorder in their place.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Cargo;
use super::arguments::value_of;
use super::hits::HitsFile;
use super::toolkit::Toolchain;
use super::units::Unit;
use crate::error::{IoContext, Result};
use crate::files::remove;
use crate::project::{Built, TestPlan};
use crate::sandbox::Sandbox;

pub(super) struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    folder: PathBuf,
    environment: BTreeMap<OsString, OsString>,
}

impl Launch {
    /// The program with its folder and environment, but no arguments.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command
            .current_dir(&self.folder)
            .env_clear()
            .envs(&self.environment);
        command
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(OsStr::new(name))?.to_str()
    }
}

impl Cargo {
    /// Builds the test binaries, and tells how each is started.
    pub(super) fn build_tests(
        &self,
        sandbox: &Sandbox,
        plan: &TestPlan,
        is_ordered: bool,
    ) -> Result<Built<(Vec<Unit>, Vec<Launch>)>> {
        let toolkit = self.toolkit()?;
        let mut command = self.test_command(sandbox, plan, is_ordered)?;
        if !self.arguments.targets.is_empty() {
            command.args(&self.arguments.targets);
        } else if self.workspace.may_run_examples() {
            // Cargo's default builds the examples too. Its calls of rustdoc are noted, and match no test binary.
            command.env("RUSTDOC", toolkit.recorder());
        } else {
            command.arg("--tests");
        }
        // A runner for the platform by name overrides the user's; the other serves a platform from the configuration.
        let platform = self.arguments.platform.as_deref().unwrap_or(&toolkit.host);
        let runner = format!(
            "CARGO_TARGET_{}_RUNNER",
            platform.to_uppercase().replace(['-', '.'], "_")
        );
        command
            .env(runner, toolkit.runner())
            .env("FIRMCOV_RECORDER", toolkit.recorder());
        command.arg(format!(
            "--config=target.'cfg(all())'.runner='{}'",
            toolkit.runner()
        ));
        self.record(sandbox, &mut command)?
            .try_map(|(artifacts, mut launches)| {
                for launch in launches
                    .iter_mut()
                    .filter(|launch| !launch.arguments.is_empty())
                {
                    launch.program = launch.arguments.remove(0).into();
                }
                Ok((self.units(sandbox, artifacts)?, launches))
            })
    }

    /// Builds the libraries, and tells how rustdoc is started on each.
    pub(super) fn build_doc_tests(
        &self,
        sandbox: &Sandbox,
        plan: &TestPlan,
        is_ordered: bool,
    ) -> Result<Built<(Vec<Unit>, Vec<Launch>)>> {
        let mut command = self.test_command(sandbox, plan, is_ordered)?;
        command
            .arg("--doc")
            .env("RUSTDOC", self.toolkit()?.recorder());
        self.record(sandbox, &mut command)?
            .try_map(|(artifacts, mut launches)| {
                for launch in &mut launches {
                    let runtime = self
                        .toolkit()?
                        .runtime(value_of(&launch.arguments, "--target"));
                    launch.program = Toolchain::program("rustdoc").into();
                    launch.arguments.retain(|it| {
                        !it.starts_with("--error-format=") && !it.starts_with("--json=")
                    });
                    launch
                        .arguments
                        .push(format!("--extern=__firmcov={}", runtime.display()));
                }
                Ok((self.units(sandbox, artifacts)?, launches))
            })
    }

    fn test_command(
        &self,
        sandbox: &Sandbox,
        plan: &TestPlan,
        is_ordered: bool,
    ) -> Result<Command> {
        let mut command = self.command("test", sandbox, is_ordered)?;
        command.env("CARGO_BUILD_JOBS", plan.jobs.max(1).to_string());
        if self
            .workspace
            .chosen()
            .flat_map(|package| &package.targets)
            .any(|target| target.is_proc_macro())
        {
            command.env(
                "FIRMCOV_BLANK_HITS",
                HitsFile::create(sandbox.scratch.join("blank.hits"), plan.slots)?.path,
            );
        }
        Ok(command)
    }

    fn record(
        &self,
        sandbox: &Sandbox,
        command: &mut Command,
    ) -> Result<Built<(Vec<cargo_metadata::Artifact>, Vec<Launch>)>> {
        let path = sandbox.scratch.join("launches");
        remove(&path)?;
        let built = self.build(sandbox, command.env("FIRMCOV_LAUNCHES", &path));
        let recorded = if path.exists() {
            fs::read(&path).on("read", &path)
        } else {
            Ok(Vec::new())
        };
        // An environment may hold secrets.
        remove(&path)?;
        let mut launches = parse(&recorded?);
        let toolkit = self.toolkit()?;
        let diversions = [toolkit.recorder().into_os_string(), toolkit.runner().into()];
        for environment in launches.iter_mut().map(|launch| &mut launch.environment) {
            let is_for_build =
                |name: &OsString| name == "FIRMCOV_LAUNCHES" || name == "FIRMCOV_BLANK_HITS";
            environment.retain(|name, value| !is_for_build(name) && !diversions.contains(value));
            spare_backtraces(environment);
            // A test may run Cargo on a package of its own that depends on a probed crate.
            environment.insert("RUSTC_WRAPPER".into(), toolkit.wrapper(false).into());
        }
        built?.try_map(|artifacts| Ok((artifacts, launches)))
    }
}

/// With a process for each test, each expected panic would read the symbols anew, for a trace that no report shows.
/// `Backtrace::capture` goes on as the user's shell asks, and what Cargo's configuration sets stays.
fn spare_backtraces(environment: &mut BTreeMap<OsString, OsString>) {
    let name = OsStr::new("RUST_BACKTRACE");
    if let Some(style) = env::var_os(name).filter(|style| environment.get(name) == Some(style)) {
        environment
            .entry("RUST_LIB_BACKTRACE".into())
            .or_insert(style);
        environment.remove(name);
    }
}

/// Each record is a folder, a count of arguments, the arguments, the variables and an empty field, ended by NULs.
fn parse(recorded: &[u8]) -> Vec<Launch> {
    let (mut fields, mut launches) = (recorded.split(|byte| *byte == 0), Vec::new());
    let text = |field: &[u8]| String::from_utf8_lossy(field).into_owned();
    while let (Some(folder), Some(count)) = (fields.next(), fields.next()) {
        let arguments = fields
            .by_ref()
            .take(text(count).parse().unwrap_or(0))
            .map(text)
            .collect();
        let variables = fields
            .by_ref()
            .take_while(|field| !field.is_empty())
            .filter_map(|field| {
                let (name, value) = field.split_at(field.iter().position(|byte| *byte == b'=')?);
                Some((
                    OsStr::from_bytes(name).to_owned(),
                    OsStr::from_bytes(&value[1..]).to_owned(),
                ))
            });
        let folder = Path::new(OsStr::from_bytes(folder)).to_owned();
        launches.push(Launch {
            program: PathBuf::new(),
            arguments,
            folder,
            environment: variables.collect(),
        });
    }
    launches
}
