//! The probe runtime and the scripts that Cargo calls, set up for the project's own compiler.

use std::fs;
use std::path::{Path, PathBuf};

use super::toolchain::Toolchain;
use crate::digest::digest_of;
use crate::error::{Error, IoContext, Result};
use crate::files::{entries_of, write_if_different};
use crate::os;
use crate::sandbox::{Process, note_use, prune, read_log, stop_if_disk_is_full};

macro_rules! runtime_file {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!("../../probe/runtime/rust/", $name)),
        )
    };
}

const SOURCES: [(&str, &str); 10] = [
    runtime_file!("lib.rs"),
    runtime_file!("attach.rs"),
    runtime_file!("cases.rs"),
    runtime_file!("constant.rs"),
    runtime_file!("probes.rs"),
    runtime_file!("ranks.rs"),
    runtime_file!("system_libc.rs"),
    runtime_file!("system_linux.rs"),
    runtime_file!("ordered.rs"),
    runtime_file!("single.rs"),
];

/// These are left empty unless faults are planted. They take time to compile, and they can panic,
/// which would keep a binary without a C library from linking.
const FAULT_SOURCES: [(&str, &str); 2] = [runtime_file!("faults.rs"), runtime_file!("numbers.rs")];

const WRAPPER: &str = "firmcov-rustc";
/// Cargo keeps apart what it builds through wrappers of different names.
const ORDERED_WRAPPER: &str = "firmcov-rustc-ordered";
const OUTER_WRAPPER: &str = "firmcov-outer";
const COMPILER: &str = "bin/rustc";
const NOTING_COMPILER: &str = "noting/rustc";
const BUILDER: &str = "firmcov-build-crate";
const RECORDER: &str = "firmcov-record";
const EXAMPLE_KEEPER: &str = "firmcov-keep-example";
const SCRIPTS: [(&str, &str); 8] = [
    (WRAPPER, include_str!("scripts/rustc.sh")),
    (ORDERED_WRAPPER, include_str!("scripts/rustc.sh")),
    (COMPILER, include_str!("scripts/rustc.sh")),
    (NOTING_COMPILER, include_str!("scripts/note.sh")),
    (OUTER_WRAPPER, include_str!("scripts/outer.sh")),
    (BUILDER, include_str!("scripts/build-crate.sh")),
    (RECORDER, include_str!("scripts/record.sh")),
    (EXAMPLE_KEEPER, include_str!("scripts/keep-example.sh")),
];

/// Beside a runtime whose probes are plain functions. It holds what the compiler said.
const CONST_PROBES_REFUSED: &str = "const-probes-refused";

const FOLDER_PREFIX: &str = "rust-";
/// A project may be measured on a few toolchains in turn.
const MOST_TOOLKITS: usize = 3;

/// In which order a build's test binaries can run their tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TestOrder {
    ByName,
    Chosen,
}

pub(super) struct Toolkit {
    /// Its name changes with the compiler and with the runtime.
    pub folder: PathBuf,
    /// The platform that the compiler runs on, such as `x86_64-unknown-linux-gnu`.
    pub host: String,
    /// The 95 of Rust 1.95.
    pub minor_version: u32,
}

impl Toolkit {
    pub fn install(toolchain: &Toolchain, shared: &Path, plants_faults: bool) -> Result<Self> {
        let version = toolchain.ask_rustc(&["-vV"], shared)?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        let release = version
            .lines()
            .find_map(|line| line.strip_prefix("release: "));
        let minor_version = release.and_then(|release| release.split('.').nth(1)?.parse().ok());
        let for_faults =
            FAULT_SOURCES.map(|(name, text)| (name, if plants_faults { text } else { "" }));
        let sources = [&SOURCES[..], &for_faults].concat();
        let digest = digest_of(&(&sources, SCRIPTS, &version));
        let toolkit = Self {
            folder: shared.join(format!("{FOLDER_PREFIX}{digest}")),
            host: host.unwrap_or_default().to_owned(),
            minor_version: minor_version.unwrap_or(0),
        };

        toolkit.write_files(&sources)?;
        toolkit.build_runtime(toolchain)?;
        note_use(&toolkit.folder)?;
        prune(toolkits_in(shared)?, MOST_TOOLKITS)?;
        Ok(toolkit)
    }

    fn write_files(&self, sources: &[(&str, &str)]) -> Result<()> {
        for folder in [self.compiler_folder(), self.folder.join("noting")] {
            fs::create_dir_all(&folder).on("create", &folder)?;
        }
        for (name, text) in sources {
            write_if_different(&self.folder.join(name), text.as_bytes())?;
        }
        for (name, text) in SCRIPTS {
            let path = self.folder.join(name);
            os::write_script(&path, text).on("write", &path)?;
        }
        Ok(())
    }

    /// For the host; the wrapper builds it for any other platform that it meets.
    fn build_runtime(&self, toolchain: &Toolchain) -> Result<()> {
        if self.runtime(None).is_file() {
            return Ok(());
        }
        let log = self.folder.join("build.log");
        let mut command = toolchain.command(self.folder.join(BUILDER));
        command.arg(&toolchain.rustc);
        command.args(["host", "__firmcov", "lib.rs"]);
        if Process::spawn(&mut command, &log)?.wait()?.succeeded() {
            return Ok(());
        }

        let log = read_log(&log)?;
        stop_if_disk_is_full(&self.folder, &log)?;
        Err(Error::internal(format!(
            "the project's rustc cannot compile the probe runtime:\n{log}"
        )))
    }

    /// `platform` is the value of rustc's `--target`.
    pub fn runtime(&self, platform: Option<&str>) -> PathBuf {
        let name = platform.and_then(|path| path.rsplit('/').next());
        let folder = format!("for-{}", name.unwrap_or("host"));
        self.folder.join(folder).join("lib__firmcov.rlib")
    }

    /// The compiler's first error, if it refused the probes that a `const fn` may call.
    pub fn refusal_of_const_probes(&self) -> Option<String> {
        let note = self.runtime(None).with_file_name(CONST_PROBES_REFUSED);
        let said = read_log(&note).ok().filter(|_| note.is_file())?;
        let error = said.lines().find(|line| line.starts_with("error"));
        Some(error.unwrap_or(said.trim()).to_owned())
    }

    pub fn wrapper(&self, order: TestOrder) -> PathBuf {
        match order {
            TestOrder::ByName => self.folder.join(WRAPPER),
            TestOrder::Chosen => self.folder.join(ORDERED_WRAPPER),
        }
    }

    pub fn outer_wrapper(&self) -> PathBuf {
        self.folder.join(OUTER_WRAPPER)
    }

    /// A `rustc` that can compile the probed sources.
    pub fn compiler(&self) -> PathBuf {
        self.folder.join(COMPILER)
    }

    pub fn compiler_folder(&self) -> PathBuf {
        self.folder.join("bin")
    }

    pub fn example_keeper(&self) -> PathBuf {
        self.folder.join(EXAMPLE_KEEPER)
    }

    pub fn recorder(&self) -> PathBuf {
        self.folder.join(RECORDER)
    }
}

/// A runner that calls the recorder at any path `$FIRMCOV_RECORDER`. Cargo splits it at spaces.
pub(super) fn recording_runner() -> String {
    let script = r#"exec${IFS}"$FIRMCOV_RECORDER"${IFS}"$@""#;
    format!("{} -c {script} runner", os::script_shell())
}

/// Within a test that another firmcov runs, the environment names that one's wrappers.
pub(super) fn is_firmcovs_wrapper(program: &Path) -> bool {
    [WRAPPER, ORDERED_WRAPPER, OUTER_WRAPPER]
        .iter()
        .any(|name| program.ends_with(name))
}

fn toolkits_in(shared: &Path) -> Result<Vec<PathBuf>> {
    let mut toolkits = Vec::new();
    for name in entries_of(shared)?.keys() {
        if name.to_string_lossy().starts_with(FOLDER_PREFIX) {
            toolkits.push(shared.join(name));
        }
    }
    Ok(toolkits)
}
