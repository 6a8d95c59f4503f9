//! Running Cargo on a sandbox, and reading its messages.

use std::env;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::PoisonError;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, Message};

use super::toolkit::WRAPPER;
use super::{Cargo, seed};
use crate::error::{Error, IoContext, Result};
use crate::files::{relative, remove, write_if_different};
use crate::project::{Built, CompilerError, Rejection};
use crate::sandbox::{Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};

/// Under the target folder, where the wrapper notes how each crate was compiled.
pub(super) const UNITS: &str = "firmcov";
const ERRORS_SHOWN: usize = 10;

impl Cargo {
    /// Where Cargo would put it by default, since tests look for binaries there.
    pub(super) fn target_folder(&self, sandbox: &Sandbox) -> PathBuf {
        self.workspace.root_in(sandbox).join("target")
    }

    /// `cargo <verb>` for the chosen packages of the sandbox, with the user's arguments for the build.
    pub(super) fn command(
        &self,
        verb: &str,
        sandbox: &Sandbox,
        is_ordered: bool,
    ) -> Result<Command> {
        let (mut command, target) = (self.toolchain.command("cargo"), self.target_folder(sandbox));
        command.args([
            verb,
            "--message-format=json",
            "--color=never",
            "--manifest-path",
        ]);
        command
            .arg(sandbox.root.join("Cargo.toml"))
            .args(self.workspace.selection());
        command
            .args(paths_in_configuration(&self.toolchain.project, sandbox))
            .args(&self.arguments.for_build);
        // As variables, these would also reach a Cargo that a test starts on a package of its own.
        command
            .arg("--config=build.build-dir='{workspace-root}/target'")
            .arg("--target-dir")
            .arg(&target);
        command
            .env_remove("CARGO_TARGET_DIR")
            .env_remove("CARGO_BUILD_BUILD_DIR")
            .env("FIRMCOV_TARGET", &target);
        command
            .env(
                "RUSTC_WORKSPACE_WRAPPER",
                self.toolkit()?.wrapper(is_ordered),
            )
            .env_remove("FIRMCOV_HITS");
        // Within a test that another firmcov runs, that one's runtime would stand beside ours.
        if env::var_os("RUSTC_WRAPPER")
            .is_some_and(|wrapper| Path::new(&wrapper).ends_with(WRAPPER))
        {
            command.env_remove("RUSTC_WRAPPER");
        }
        for variable in
            ["DEV", "TEST", "RELEASE"].map(|profile| format!("CARGO_PROFILE_{profile}_DEBUG"))
        {
            command.env(&variable, env::var_os(&variable).unwrap_or("false".into()));
        }
        command.env(
            "FIRMCOV_KEEPS_LINTS",
            if sandbox.keeps_lints { "yes" } else { "" },
        );
        // Incremental state adds a third to a cold build, which only the sandbox that every run builds earns back.
        if !sandbox.is_original {
            command.env("CARGO_INCREMENTAL", "0");
        }
        Ok(command)
    }

    /// Runs a [`Self::command`], and gives all that the build consists of, whether it was compiled now or earlier.
    pub(super) fn build(
        &self,
        sandbox: &Sandbox,
        command: &mut Command,
    ) -> Result<Built<Vec<Artifact>>> {
        let root = self.workspace.root_in(sandbox);
        self.prepare_target_folder(sandbox)?;
        // No sandbox takes from the donor while that is being built.
        let mut donor = sandbox
            .is_original
            .then(|| self.donor.write().unwrap_or_else(PoisonError::into_inner));
        if let Some(donor) = &mut donor {
            **donor = Some(root.clone());
        } else if let Some(donor) = &*self.donor.read().unwrap_or_else(PoisonError::into_inner) {
            seed::take_dependencies(donor, &root, &self.workspace.members)?;
        }
        let (messages, log) = (
            sandbox.scratch.join("cargo.json"),
            sandbox.scratch.join("cargo.log"),
        );
        let ended = Process::spawn_apart(command, &messages, &log)?.wait()?;
        drop(donor);

        let (mut artifacts, mut errors) = (Vec::new(), Vec::new());
        for message in
            Message::parse_stream(BufReader::new(File::open(&messages).on("read", &messages)?))
                .flatten()
        {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.push(artifact),
                Message::CompilerMessage(said)
                    if is_error(&said.message) && !errors.contains(&said.message) =>
                {
                    errors.push(said.message);
                }
                _ => {}
            }
        }
        if ended.succeeded() {
            return Ok(Built::Done(artifacts));
        }
        let log = sandbox.in_users_terms(&explanation(&errors, &read_log(&log)?));
        stop_if_disk_is_full(&root, &log)?;
        match ended.status.code() {
            // Cargo ends with 101 when a build fails.
            Some(1) => Err(Error::input(format!("Cargo refuses its arguments:\n{log}"))),
            None => Err(Error::input(format!(
                "Cargo was ended by {ended}; is there enough memory?"
            ))),
            _ if log.contains("error: linker `") => {
                Err(Error::input(format!("a tool is missing:\n{log}")))
            }
            _ if log.contains("ordered.rs:") => Err(Error::input(format!(
                "this toolchain's libtest can't be made to run tests in a chosen order; Rust 1.95's can:\n{log}"
            ))),
            _ => {
                let errors = errors
                    .iter()
                    .filter_map(|error| located(error, &root, sandbox))
                    .collect();
                Ok(Built::Rejected(Rejection {
                    errors,
                    log,
                    is_of_tests: false,
                }))
            }
        }
    }

    /// Cargo doesn't know of the runtime, so it would keep what was linked with another.
    fn prepare_target_folder(&self, sandbox: &Sandbox) -> Result<()> {
        let (target, toolkit) = (
            self.target_folder(sandbox),
            self.toolkit()?.folder.as_os_str().as_encoded_bytes(),
        );
        let (units, stamp) = (target.join(UNITS), target.join(UNITS).join("toolkit"));
        if !fs::read(&stamp).is_ok_and(|stamped| stamped == toolkit) {
            remove(&target)?;
        }
        fs::create_dir_all(&units).on("create", &units)?;
        write_if_different(&stamp, toolkit)
    }
}

/// Cargo reads the user's own configuration files, whose relative paths lead to the user's own tree. These
/// arguments lead them to the copy.
fn paths_in_configuration(project: &Path, sandbox: &Sandbox) -> Vec<String> {
    let mut arguments = Vec::new();
    for folder in project.ancestors().collect::<Vec<_>>().into_iter().rev() {
        let read = |name| fs::read_to_string(folder.join(".cargo").join(name));
        let text = read("config")
            .or_else(|_| read("config.toml"))
            .unwrap_or_default();
        let configuration = toml::Value::Table(text.parse().unwrap_or_default());
        let mut redirect = |key: String, path: Option<&toml::Value>| {
            let path = path
                .and_then(toml::Value::as_str)
                .map(|path| (path, folder.join(path)));
            let Some((written, path)) = path else { return };
            if let Some(copy) = sandbox.copy_of(&crate::files::normalized(&path)) {
                let copy = if written.is_empty() || written.ends_with('/') {
                    copy.join("")
                } else {
                    copy
                };
                arguments.push(format!(
                    "--config={key}={}",
                    toml::Value::from(&*copy.to_string_lossy())
                ));
            }
        };
        for (name, variable) in entries(configuration.get("env")) {
            if variable.get("relative").and_then(toml::Value::as_bool) == Some(true) {
                redirect(format!("env.{name:?}.value"), variable.get("value"));
            }
        }
        for (registry, patches) in entries(configuration.get("patch")) {
            for (name, patch) in entries(Some(patches)) {
                redirect(
                    format!("patch.{registry:?}.{name:?}.path"),
                    patch.get("path"),
                );
            }
        }
    }
    arguments
}

fn entries(table: Option<&toml::Value>) -> impl Iterator<Item = (&String, &toml::Value)> {
    table.and_then(toml::Value::as_table).into_iter().flatten()
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    matches!(
        diagnostic.level,
        DiagnosticLevel::Error | DiagnosticLevel::Ice
    )
}

/// The compiler's first errors, and Cargo's own words from its first error on.
fn explanation(errors: &[Diagnostic], log: &str) -> String {
    let rendered = errors
        .iter()
        .take(ERRORS_SHOWN)
        .map(|error| error.rendered.as_deref().unwrap_or(&error.message));
    let from_first_error = if log.starts_with("error") {
        log
    } else {
        &log[log.find("\nerror").map_or(0, |at| at + 1)..]
    };
    rendered.chain([last_lines(from_first_error, 60)]).collect()
}

/// Places an error at the outermost use of a macro within the project. rustc's paths start at the workspace's root.
fn located(error: &Diagnostic, root: &Path, sandbox: &Sandbox) -> Option<CompilerError> {
    let primary = error.spans.iter().find(|span| span.is_primary)?;
    let outwards = std::iter::successors(Some(primary), |span| {
        span.expansion.as_ref().map(|expansion| &expansion.span)
    });
    let within = outwards
        .filter_map(|span| Some((relative(&sandbox.root, root.join(&span.file_name))?, span)));
    let (path, span) = within.last()?;
    let code = error
        .code
        .as_ref()
        .map(|code| format!("{}: ", code.code))
        .unwrap_or_default();
    Some(CompilerError {
        path,
        line: span.line_start as u32,
        column: Some(span.column_start as u32),
        message: format!("{code}{}", error.message),
    })
}
