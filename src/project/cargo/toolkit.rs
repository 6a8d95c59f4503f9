//! The probe runtime and the scripts that Cargo calls, set up for the project's own compiler.

use std::env;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::digest::short_digest;
use crate::error::{Error, IoContext, Result};
use crate::files::write_if_different;
use crate::sandbox::{Process, read_log, stop_if_disk_is_full};

const SOURCES: [(&str, &str); 4] = [
    ("lib.rs", include_str!("../../probe/runtime/rust/lib.rs")),
    (
        "attach.rs",
        include_str!("../../probe/runtime/rust/attach.rs"),
    ),
    (
        "probes.rs",
        include_str!("../../probe/runtime/rust/probes.rs"),
    ),
    (
        "ordered.rs",
        include_str!("../../probe/runtime/rust/ordered.rs"),
    ),
];
pub(super) const WRAPPER: &str = "firmcov-rustc";
/// Cargo keeps apart what it builds through wrappers of different names.
const ORDERED_WRAPPER: &str = "firmcov-rustc-ordered";
const BUILDER: &str = "firmcov-build-crate";
const RECORDER: &str = "firmcov-record";
const SCRIPTS: [(&str, &str); 4] = [
    (WRAPPER, include_str!("scripts/rustc.sh")),
    (ORDERED_WRAPPER, include_str!("scripts/rustc.sh")),
    (BUILDER, include_str!("scripts/build-crate.sh")),
    (RECORDER, include_str!("scripts/record.sh")),
];

/// Starts Rust's programs in the user's own folder, where they find the toolchain and the configuration that they
/// would find for the user, and find them once.
#[derive(Clone)]
pub(super) struct Toolchain {
    pub project: PathBuf,
    /// What the user chose with `+name`.
    pub name: Option<String>,
}

impl Toolchain {
    pub fn command(&self, program: impl Into<OsString>) -> Command {
        let mut command = Command::new(program.into());
        command
            .current_dir(&self.project)
            .envs(self.name.iter().map(|name| ("RUSTUP_TOOLCHAIN", name)));
        command
    }

    /// `rustc` or `rustdoc`, or what the environment puts in its place.
    pub fn program(name: &str) -> OsString {
        let variable = name.to_uppercase();
        env::var_os(&variable)
            .or_else(|| env::var_os(format!("CARGO_BUILD_{variable}")))
            .unwrap_or(name.into())
    }

    /// What rustc prints for these arguments.
    pub fn ask_rustc(&self, arguments: &[&str], scratch: &Path) -> Result<String> {
        let (answer, log) = (scratch.join("rustc.out"), scratch.join("rustc.log"));
        let ended = Process::spawn_apart(
            self.command(Self::program("rustc")).args(arguments),
            &answer,
            &log,
        )?
        .wait()?;
        if !ended.succeeded() {
            let log = read_log(&log)?;
            stop_if_disk_is_full(scratch, &log)?;
            return Err(Error::input(format!(
                "`rustc {}` ends with {ended}:\n{log}",
                arguments.join(" ")
            )));
        }
        read_log(&answer)
    }
}

pub(super) struct Toolkit {
    /// Its name changes with the compiler and with the runtime.
    pub folder: PathBuf,
    pub host: String,
    shell: &'static str,
}

impl Toolkit {
    pub fn install(toolchain: &Toolchain, shared: &Path) -> Result<Self> {
        let version = toolchain.ask_rustc(&["-vV"], shared)?;
        let host = version
            .lines()
            .find_map(|line| line.strip_prefix("host: "))
            .unwrap_or_default()
            .to_owned();
        let texts: Vec<&str> = SOURCES
            .iter()
            .chain(&SCRIPTS)
            .map(|(_, text)| *text)
            .chain([version.as_str()])
            .collect();
        let folder = shared.join(format!("rust-{}", short_digest(texts.concat().as_bytes())));
        fs::create_dir_all(&folder).on("create", &folder)?;
        for (name, text) in SOURCES {
            write_if_different(&folder.join(name), text.as_bytes())?;
        }
        // Dash drops variables such as `CARGO_BIN_EXE_my-tool`. With `-p`, bash reads no start-up file.
        let shells = ["/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"];
        let shell = shells
            .into_iter()
            .find(|shell| Path::new(shell).is_file())
            .unwrap_or("/bin/sh");
        let first_line = if shell == "/bin/sh" {
            "#!/bin/sh".into()
        } else {
            format!("#!{shell} -p")
        };
        for (name, text) in SCRIPTS {
            let path = folder.join(name);
            write_if_different(&path, format!("{first_line}\n{text}").as_bytes())?;
            fs::set_permissions(&path, Permissions::from_mode(0o755)).on("write", &path)?;
        }
        let toolkit = Self {
            folder,
            host,
            shell,
        };
        toolkit.build_runtime(toolchain)?;
        Ok(toolkit)
    }

    /// For the host; the wrapper builds it for any other target that it meets.
    fn build_runtime(&self, toolchain: &Toolchain) -> Result<()> {
        if self.runtime(None).is_file() {
            return Ok(());
        }
        let log = self.folder.join("build.log");
        let mut command = toolchain.command(self.folder.join(BUILDER));
        command
            .arg(Toolchain::program("rustc"))
            .args(["host", "__firmcov", "lib.rs"]);
        if Process::spawn(&mut command, &log)?.wait()?.succeeded() {
            return Ok(());
        }
        let log = read_log(&log)?;
        stop_if_disk_is_full(&self.folder, &log)?;
        Err(Error::internal(format!(
            "the project's rustc cannot compile the probe runtime:\n{log}"
        )))
    }

    pub fn runtime(&self, target: Option<&str>) -> PathBuf {
        let target = target
            .and_then(|target| target.rsplit('/').next())
            .unwrap_or("host");
        self.folder.join(format!("for-{target}/lib__firmcov.rlib"))
    }

    pub fn wrapper(&self, is_ordered: bool) -> PathBuf {
        self.folder
            .join(if is_ordered { ORDERED_WRAPPER } else { WRAPPER })
    }

    pub fn recorder(&self) -> PathBuf {
        self.folder.join(RECORDER)
    }

    /// A runner for Cargo, which splits it at spaces, that calls the recorder at any path `$FIRMCOV_RECORDER`.
    pub fn runner(&self) -> String {
        format!(
            "{} -c exec${{IFS}}\"$FIRMCOV_RECORDER\"${{IFS}}\"$@\" runner",
            self.shell
        )
    }
}
