//! Starting Maven or Gradle, through the project's wrapper where that works.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use regex::Regex;

use super::builder::{BuildAnswer, Goal};
use super::description::Description;
use super::places::copied_folders;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::files::remove;
use crate::os::is_executable;
use crate::project::tool::build_timed_out;
use crate::sandbox::{Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};

/// For the build's own JVMs, which live for seconds. javac recurses along each chain of calls, in
/// frames that are larger without the optimising compiler, so it gets a deeper stack.
pub(crate) const BUILD_JVM_OPTIONS: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-Xss16m"];

const SHOWN_LINES: usize = 20;

/// Colours, and the frames of stack traces.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)\x1b\[[0-9;]*m|^(\[ERROR\] )?\tat .*\)\n").expect("a valid pattern")
});

pub(crate) struct Tool {
    program: &'static str,
    wrapper: &'static str,
    time_limit: Option<Duration>,
    /// Why the wrapper is passed over, once it has failed.
    wrapper_failure: OnceLock<String>,
}

/// One call of the tool.
struct Call<'a> {
    sandbox: &'a Sandbox,
    goal: Goal,
    configure: &'a dyn Fn(&mut Command),
}

impl Tool {
    pub fn new(program: &'static str, wrapper: &'static str, time_limit: Option<Duration>) -> Self {
        Self {
            program,
            wrapper,
            time_limit,
            wrapper_failure: OnceLock::new(),
        }
    }

    /// As a user of the project at `root` would type it.
    pub fn name_in(&self, root: &Path) -> String {
        if root.join(self.wrapper).is_file() && self.wrapper_failure.get().is_none() {
            format!("./{}", self.wrapper)
        } else {
            self.program.into()
        }
    }

    /// `configure` adds the arguments and the environment.
    pub fn run(
        &self,
        sandbox: &Sandbox,
        goal: Goal,
        configure: &dyn Fn(&mut Command),
    ) -> Result<BuildAnswer> {
        let call = Call {
            sandbox,
            goal,
            configure,
        };
        if self.wrapper_failure.get().is_none()
            && let Some(wrapper) = self.wrapper_of(sandbox)
            && let Some(answer) = self.run_wrapper(&wrapper, &call)?
        {
            return Ok(answer);
        }
        self.run_from_path(&call)
    }

    /// A subproject's wrapper lies in a folder above it.
    fn wrapper_of(&self, sandbox: &Sandbox) -> Option<PathBuf> {
        copied_folders(sandbox)
            .map(|folder| folder.join(self.wrapper))
            .find(|wrapper| wrapper.is_file())
    }

    /// `None` if the wrapper doesn't get as far as starting the tool.
    fn run_wrapper(&self, wrapper: &Path, call: &Call) -> Result<Option<BuildAnswer>> {
        let mut command = Command::new(wrapper);
        if !is_executable(wrapper) {
            command = Command::new("sh");
            command.arg(wrapper);
        }
        let log = match self.start(command, call) {
            Ok(answer) if answer.description.has_started || answer.failure.is_none() => {
                return Ok(Some(answer));
            }
            Ok(answer) => answer.failure.unwrap_or_default(),
            Err(cause) if cause.kind() == ErrorKind::Input => cause.to_string(),
            Err(cause) => return Err(cause),
        };

        let last_unindented_line = log
            .lines()
            .rfind(|line| line.starts_with(|first: char| !first.is_whitespace()));
        self.wrapper_failure.get_or_init(|| {
            format!(
                "{} failed to start ({}), so `{}` from PATH is used",
                self.wrapper,
                last_unindented_line.unwrap_or_default(),
                self.program
            )
        });
        Ok(None)
    }

    fn run_from_path(&self, call: &Call) -> Result<BuildAnswer> {
        let wrapper_failure = self.wrapper_failure.get();
        let mut answer = match self.start(Command::new(self.program), call) {
            Ok(answer) => answer,
            Err(cause) => {
                return Err(match wrapper_failure {
                    Some(why) if cause.kind() == ErrorKind::Input => {
                        Error::input(format!("{why}: {cause}"))
                    }
                    _ => cause,
                });
            }
        };
        if let Some(log) = &answer.failure
            && !answer.description.has_started
        {
            let said = last_lines(log, SHOWN_LINES);
            let program = self.program;
            return Err(Error::input(format!(
                "`{program}` failed to start:\n{said}"
            )));
        }

        answer.description.warnings.extend(wrapper_failure.cloned());
        Ok(answer)
    }

    fn start(&self, mut command: Command, call: &Call) -> Result<BuildAnswer> {
        let sandbox = call.sandbox;
        let folder = sandbox.scratch.join("build");
        remove(&folder)?;
        fs::create_dir_all(&folder).on("create", &folder)?;
        let report_file = folder.join("report");
        let log_file = folder.join("log");

        command
            .current_dir(&sandbox.root)
            .env("FIRMCOV_REPORT", &report_file)
            .env("FIRMCOV_GOAL", call.goal.name());
        read_paths_as_utf_8(&mut command);
        (call.configure)(&mut command);
        let limit = self.time_limit.unwrap_or(Duration::MAX);
        let ended = Process::spawn(&mut command, &log_file)?.wait_at_most(limit)?;

        let mut failure = None;
        if !ended.succeeded() {
            let log = NOISE.replace_all(&read_log(&log_file)?, "").into_owned();
            if ended.killed {
                let said = sandbox.in_users_terms(last_lines(&log, SHOWN_LINES));
                return Err(build_timed_out(limit, &said));
            }
            stop_if_disk_is_full(&folder, &log)?;
            failure = Some(if log.trim().is_empty() {
                format!("the build ended with {ended}")
            } else {
                log
            });
        }
        Ok(BuildAnswer {
            description: Description::read(&report_file, &sandbox.root)?,
            failure,
        })
    }
}

/// Without a locale, a JVM can't open a path that isn't ASCII.
pub(in crate::project) fn read_paths_as_utf_8(command: &mut Command) {
    let has_locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .iter()
        .any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()));
    if !has_locale && env::consts::OS == "linux" {
        command.env("LC_CTYPE", "C.UTF-8");
    }
}
