//! The project's own `cargo`, `rustc` and `rustdoc`.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::configuration::Configuration;
use crate::error::{Error, Result};
use crate::os;
use crate::sandbox::{Process, read_log, stop_if_disk_is_full};

pub(super) struct Toolchain {
    pub project: PathBuf,
    /// What the user chose with `+name`.
    pub name: Option<String>,
    pub rustc: PathBuf,
    pub rustdoc: PathBuf,
}

impl Toolchain {
    pub fn new(project: PathBuf, name: Option<String>, configuration: &Configuration) -> Self {
        Self {
            project,
            name,
            rustc: configuration.program("rustc").unwrap_or("rustc".into()),
            rustdoc: configuration.program("rustdoc").unwrap_or("rustdoc".into()),
        }
    }

    /// Starts in the user's own folder, where Rust's programs find the toolchain and the
    /// configuration that they would find for the user, and find them once.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project);
        if let Some(name) = &self.name {
            command.env("RUSTUP_TOOLCHAIN", name);
        }
        command
    }

    /// What rustc prints for these arguments.
    pub fn ask_rustc(&self, arguments: &[&str], scratch: &Path) -> Result<String> {
        let answer = scratch.join("rustc.out");
        let log = scratch.join("rustc.log");
        let mut command = self.command(&self.rustc);
        let ended = Process::spawn_apart(command.args(arguments), &answer, &log)?.wait()?;
        if ended.succeeded() {
            return read_log(&answer);
        }

        let log = read_log(&log)?;
        stop_if_disk_is_full(scratch, &log)?;
        Err(Error::input(format!(
            "`rustc {}` ends with {ended}:\n{log}",
            arguments.join(" ")
        )))
    }

    /// The compiler's whole path, which still holds once `PATH` has been changed.
    pub fn find_rustc(&self) -> Option<PathBuf> {
        let folders = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&folders)
            .map(|folder| self.project.join(folder).join(&self.rustc))
            .find(|program| os::is_executable(program))
    }
}
