//! Running Cargo on a sandbox.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{OnceLock, PoisonError, RwLock};
use std::time::{Duration, SystemTime};

use cargo_metadata::Artifact;

use super::arguments::{Arguments, values_of};
use super::build_scripts::BuildScript;
use super::configuration::Configuration;
use super::freshness::{BuildHistory, NOTES, prepare_target_folder};
use super::large_suites::large_packages;
use super::lock_file::GeneratedLockFile;
use super::messages::Messages;
use super::seed::take_dependencies;
use super::toolchain::Toolchain;
use super::toolkit::{TestOrder, Toolkit, is_firmcovs_wrapper};
use super::workspace::Workspace;
use crate::error::{Error, IoContext, Result};
use crate::files::{path_between, remove};
use crate::os;
use crate::project::runs::{Built, Rejection};
use crate::project::tool::{BuildOptions, build_timed_out};
use crate::sandbox::{Ended, Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};
use crate::workers::side_by_side;

/// Wrappers that only cache. They serve the dependencies, and never see a probed crate.
const CACHES: [&str; 4] = ["sccache", "cachepot", "buildcache", "kache"];
/// In the folder of notes. The wrapper leaves it if it can't compile the stand-in for libtest.
const LIBTEST_REFUSED: &str = "libtest-refused";

/// All that is the same for each build of a project.
pub(super) struct CargoBuilder {
    pub arguments: Arguments,
    pub configuration: Configuration,
    pub toolchain: Toolchain,
    pub toolkit: Toolkit,
    pub workspace: Workspace,
    large_packages: Vec<String>,
    pub timeout: Duration,
    /// The workspace's root in the sandbox that gives its dependencies to the others, once that has
    /// been built.
    donor: RwLock<Option<PathBuf>>,
}

/// What is done side by side as a project is opened.
enum Preparation {
    ReadWorkspace,
    InstallToolkit,
}

impl CargoBuilder {
    pub fn open(root: &Path, options: &BuildOptions, sandbox: &Sandbox) -> Result<Self> {
        let project = root.canonicalize().on("open", root)?;
        let arguments = Arguments::sort(options)?;
        let given = values_of(&arguments.for_build, "--config");
        let configuration = Configuration::read(&project, &given)?;
        let toolchain = Toolchain::new(project, arguments.toolchain.clone(), &configuration);

        let workspace = OnceLock::new();
        let toolkit = OnceLock::new();
        let preparations = [Preparation::ReadWorkspace, Preparation::InstallToolkit];
        side_by_side(&preparations, preparations.len(), |preparation| {
            match preparation {
                Preparation::ReadWorkspace => {
                    workspace.get_or_init(|| Workspace::read(&toolchain, &arguments, sandbox));
                }
                Preparation::InstallToolkit => {
                    toolkit.get_or_init(|| {
                        Toolkit::install(&toolchain, &sandbox.shared, options.plants_faults)
                    });
                }
            }
            Ok(())
        })?;
        let (Some(workspace), Some(toolkit)) = (workspace.into_inner(), toolkit.into_inner())
        else {
            return Err(Error::internal("the Cargo project wasn't prepared"));
        };

        let workspace = workspace?;
        Ok(Self {
            large_packages: large_packages(&workspace, sandbox)?,
            arguments,
            configuration,
            toolchain,
            toolkit: toolkit?,
            workspace,
            timeout: options.build_timeout.unwrap_or(Duration::MAX),
            donor: RwLock::default(),
        })
    }

    /// `cargo <verb>` for the chosen packages of the sandbox, with the user's arguments.
    pub fn command(&self, verb: &str, sandbox: &Sandbox, order: TestOrder) -> Result<Command> {
        let mut command = self.toolchain.command("cargo");
        command.args([verb, "--message-format=json", "--color=never"]);
        command.arg("--manifest-path");
        command.arg(sandbox.root.join("Cargo.toml"));
        command.args(self.workspace.selection());
        command.args(self.configuration.arguments_for_paths(sandbox));
        command.args(&self.arguments.for_build);

        self.keep_output_in_sandbox(&mut command, sandbox)?;
        self.add_wrappers(&mut command, sandbox, order);
        if self.workspace.may_start_rustc(sandbox)? {
            self.stand_in_for_rustc(&mut command);
        }

        for profile in ["DEV", "TEST", "RELEASE"] {
            let variable = format!("CARGO_PROFILE_{profile}_DEBUG");
            if env::var_os(&variable).is_none() {
                command.env(variable, "false");
            }
        }
        // Incremental state adds a third to a cold build, which only the original earns back.
        if !sandbox.is_original {
            command.env("CARGO_INCREMENTAL", "0");
        }
        Ok(command)
    }

    /// By arguments, since variables would also reach a Cargo that a test starts.
    fn keep_output_in_sandbox(&self, command: &mut Command, sandbox: &Sandbox) -> Result<()> {
        let target = self.workspace.target_folder(sandbox);
        command.arg("--target-dir").arg(&target);
        command.env_remove("CARGO_TARGET_DIR");
        command.env_remove("CARGO_BUILD_BUILD_DIR");
        if !self.configuration.moves_build_folder() {
            return Ok(());
        }

        // Cargo takes braces in this setting for a template, so such a path goes through a link.
        // By two paths to one folder, Cargo would wait for its own lock.
        let mut folder = target.clone();
        if target.to_string_lossy().contains(['{', '}']) {
            let link = sandbox.scratch.join("target");
            remove(&link)?;
            os::make_link(&target.join(NOTES), &link).on("create", &link)?;
            folder = path_between(&self.toolchain.project, &link);
        }
        let folder = toml::Value::from(&*folder.to_string_lossy());
        command.arg(format!("--config=build.build-dir={folder}"));
        Ok(())
    }

    /// The scripts of the toolkit read these variables. An empty one is as good as none.
    fn add_wrappers(&self, command: &mut Command, sandbox: &Sandbox, order: TestOrder) {
        let outer = self.users_wrapper("rustc-wrapper", sandbox);
        let inner = self.users_wrapper("rustc-workspace-wrapper", sandbox);
        if outer.is_some() {
            command.env("RUSTC_WRAPPER", self.toolkit.outer_wrapper());
        } else if self.configuration.program("rustc-wrapper").is_some() {
            // It is that of an outer firmcov, whose runtime would stand beside ours.
            command.env_remove("RUSTC_WRAPPER");
        }

        let may_be_static = self.toolkit.host.ends_with("-linux-gnu");
        command
            .env("RUSTC_WORKSPACE_WRAPPER", self.toolkit.wrapper(order))
            .env("FIRMCOV_USERS_WRAPPER", outer.clone().unwrap_or_default())
            .env("FIRMCOV_MEMBERS_WRAPPER", unless_a_cache(outer))
            .env("FIRMCOV_WORKSPACE_WRAPPER", unless_a_cache(inner))
            .env("FIRMCOV_TARGET", self.workspace.target_folder(sandbox))
            .env("FIRMCOV_COPY", &sandbox.top)
            .env("FIRMCOV_SNAPSHOT", sandbox.snapshot_top())
            .env("FIRMCOV_LARGE_PACKAGES", self.large_packages.join(" "))
            .env("FIRMCOV_MAY_BE_STATIC", yes_or_empty(may_be_static))
            .env("FIRMCOV_KEEPS_LINTS", yes_or_empty(sandbox.keeps_lints))
            .env_remove("FIRMCOV_HITS");
    }

    fn users_wrapper(&self, setting: &str, sandbox: &Sandbox) -> Option<PathBuf> {
        let program = self.configuration.program(setting)?;
        if is_firmcovs_wrapper(&program) {
            return None;
        }
        Some(program_in_copy(program, sandbox))
    }

    /// A build script may start `$RUSTC`, or the one in `PATH`, without any wrapper.
    fn stand_in_for_rustc(&self, command: &mut Command) {
        let mut folders = vec![self.toolkit.compiler_folder()];
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        if let Some(rustc) = self.toolchain.find_rustc() {
            command.env("FIRMCOV_RUSTC", rustc);
            command.env("RUSTC", self.toolkit.compiler());
            // A folder with a colon in its name can't be listed.
            if let Ok(path) = env::join_paths(folders) {
                command.env("PATH", path);
            }
        }
    }

    /// Runs a [`Self::command`], and gives all that the build consists of.
    pub fn build(&self, sandbox: &Sandbox, command: &mut Command) -> Result<Built<Vec<Artifact>>> {
        self.configuration.require_unchanged()?;
        let root = self.workspace.root_in(sandbox);
        let target = self.workspace.target_folder(sandbox);
        prepare_target_folder(&target, &self.tools_in_use())?;
        let build_scripts = BuildScript::all_of(&self.workspace, sandbox)?;
        let history = BuildHistory::before_build(sandbox, &target, &build_scripts)?;

        let began = SystemTime::now();
        let answer = sandbox.scratch.join("cargo.json");
        let log = sandbox.scratch.join("cargo.log");
        let ended = if sandbox.is_original {
            // No sandbox takes from the donor while that is being built.
            let mut donor = self.donor.write().unwrap_or_else(PoisonError::into_inner);
            *donor = Some(root);
            self.run_cargo(sandbox, command, &answer, &log)?
        } else {
            self.take_from_donor(&root)?;
            self.run_cargo(sandbox, command, &answer, &log)?
        };

        let messages = Messages::read(&answer)?;
        remove(&answer)?;
        let noted = history.after_build(sandbox, &target, &messages, began);
        if ended.succeeded() {
            return noted.map(|()| Built::Done(messages.artifacts));
        }
        let rejection = self.rejection(sandbox, ended, &messages, &read_log(&log)?)?;
        noted.map(|()| Built::Rejected(rejection))
    }

    pub fn tools_in_use(&self) -> String {
        let mut tools = self.toolkit.folder.display().to_string();
        for setting in ["rustc-wrapper", "rustc-workspace-wrapper"] {
            let wrapper = unless_a_cache(self.configuration.program(setting));
            tools += &format!("\n{}", wrapper.display());
        }
        tools
    }

    fn take_from_donor(&self, root: &Path) -> Result<()> {
        match &*self.donor.read().unwrap_or_else(PoisonError::into_inner) {
            Some(donor) => take_dependencies(donor, root, &self.workspace.members),
            None => Ok(()),
        }
    }

    fn run_cargo(
        &self,
        sandbox: &Sandbox,
        command: &mut Command,
        answer: &Path,
        log: &Path,
    ) -> Result<Ended> {
        let lock_file = GeneratedLockFile::of(&self.workspace, sandbox);
        if let Some(lock_file) = &lock_file {
            lock_file.put_back()?;
        }
        let ended = Process::spawn_apart(command, answer, log)?.wait_at_most(self.timeout)?;
        if let Some(lock_file) = &lock_file
            && sandbox.is_original
            && ended.succeeded()
        {
            lock_file.keep()?;
        }
        Ok(ended)
    }

    /// Why the build failed. It is an error unless the sources are to blame.
    fn rejection(
        &self,
        sandbox: &Sandbox,
        ended: Ended,
        messages: &Messages,
        log: &str,
    ) -> Result<Rejection> {
        if ended.killed {
            let last_words = sandbox.in_users_terms(last_lines(log, 10));
            return Err(build_timed_out(self.timeout, &last_words));
        }
        let root = self.workspace.root_in(sandbox);
        let log = sandbox.in_users_terms(&messages.explanation(log));
        stop_if_disk_is_full(&root, &log)?;

        // Cargo ends with 101 when a build fails.
        match ended.status.code() {
            Some(1) => return Err(Error::input(format!("Cargo refuses its arguments:\n{log}"))),
            Some(_) => {}
            None => {
                return Err(Error::input(format!(
                    "Cargo was ended by {ended}; is there enough memory?"
                )));
            }
        }
        if messages.lacks_linker() {
            return Err(Error::input(format!("a tool is missing:\n{log}")));
        }
        let notes = self.workspace.target_folder(sandbox).join(NOTES);
        if notes.join(LIBTEST_REFUSED).exists() {
            remove(&notes.join(LIBTEST_REFUSED))?;
            return Err(Error::input(format!(
                "this toolchain's libtest can't be made to run tests in a chosen order; \
                 Rust 1.95's can:\n{log}"
            )));
        }

        Ok(Rejection {
            errors: messages.compiler_errors(&root, sandbox),
            log,
            is_of_tests: false,
        })
    }
}

/// The sandbox's copy of a program that lies in the project; any other as it is.
pub(super) fn program_in_copy(program: PathBuf, sandbox: &Sandbox) -> PathBuf {
    let copy = sandbox.copy_of(&program);
    copy.filter(|copy| copy.is_file()).unwrap_or(program)
}

/// The wrapper, or else an empty path.
fn unless_a_cache(wrapper: Option<PathBuf>) -> PathBuf {
    match wrapper {
        Some(wrapper) if !CACHES.iter().any(|cache| wrapper.ends_with(cache)) => wrapper,
        _ => PathBuf::new(),
    }
}

fn yes_or_empty(is_so: bool) -> &'static str {
    if is_so { "yes" } else { "" }
}
