//! Starting Maven or Gradle, through the project's wrapper where that works.

use std::env;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use super::Goal;
use super::description::Description;
use crate::error::{Error, IoContext, Result};
use crate::files::remove;
use crate::sandbox::{Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};

/// Colours, and the frames of stack traces.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)\x1b\[[0-9;]*m|^(\[ERROR\] )?\tat .*\)\n").expect("a valid pattern")
});

pub(crate) struct Tool {
    program: &'static str,
    wrapper: &'static str,
    /// Why the wrapper is passed over, once it has failed.
    fallback: OnceLock<String>,
}

pub(crate) struct Answer {
    pub description: Description,
    /// The tool's output, if it failed.
    pub failure: Option<String>,
}

impl Tool {
    pub fn new(program: &'static str, wrapper: &'static str) -> Self {
        Self {
            program,
            wrapper,
            fallback: OnceLock::new(),
        }
    }

    /// As a user of the project at `root` would type it.
    pub fn name_in(&self, root: &Path) -> String {
        let is_wrapped = root.join(self.wrapper).is_file() && self.fallback.get().is_none();
        if is_wrapped {
            format!("./{}", self.wrapper)
        } else {
            self.program.into()
        }
    }

    /// `fit` adds the arguments.
    pub fn run(&self, sandbox: &Sandbox, goal: Goal, fit: &dyn Fn(&mut Command)) -> Result<Answer> {
        if let Some(wrapper) = self
            .wrapper_of(sandbox)
            .filter(|_| self.fallback.get().is_none())
        {
            let is_executable =
                fs::metadata(&wrapper).is_ok_and(|file| file.permissions().mode() & 0o100 != 0);
            let mut command = Command::new(if is_executable {
                &wrapper
            } else {
                Path::new("sh")
            });
            command.args((!is_executable).then_some(&wrapper));
            let said = match start(command, sandbox, goal, fit) {
                Ok(Answer {
                    description: Description { started: false, .. },
                    failure: Some(log),
                }) => log,
                Err(cause) if cause.kind() == crate::ErrorKind::Input => cause.to_string(),
                answer => return answer,
            };
            let is_cause =
                |line: &&str| !line.trim().is_empty() && !line.starts_with(char::is_whitespace);
            let cause = said.lines().rfind(is_cause).unwrap_or_default();
            let (wrapper, program) = (self.wrapper, self.program);
            self.fallback.get_or_init(|| {
                format!("{wrapper} failed to start ({cause}), so `{program}` from PATH is used")
            });
        }
        let why = self.fallback.get();
        let mut answer =
            start(Command::new(self.program), sandbox, goal, fit).map_err(|cause| match why {
                Some(why) if cause.kind() == crate::ErrorKind::Input => {
                    Error::input(format!("{why}: {cause}"))
                }
                _ => cause,
            })?;
        if let (false, Some(log)) = (answer.description.started, &answer.failure) {
            return Err(Error::input(format!(
                "`{}` failed to start:\n{}",
                self.program,
                last_lines(log, 20)
            )));
        }
        answer.description.warnings.extend(why.cloned());
        Ok(answer)
    }

    /// A subproject's lies in a folder above it.
    fn wrapper_of(&self, sandbox: &Sandbox) -> Option<PathBuf> {
        let copied = sandbox
            .root
            .ancestors()
            .take_while(|folder| !sandbox.scratch.starts_with(folder));
        copied
            .map(|folder| folder.join(self.wrapper))
            .find(|wrapper| wrapper.is_file())
    }
}

fn start(
    mut command: Command,
    sandbox: &Sandbox,
    goal: Goal,
    fit: &dyn Fn(&mut Command),
) -> Result<Answer> {
    let folder = sandbox.scratch.join("build");
    remove(&folder)?;
    fs::create_dir_all(&folder).on("create", &folder)?;
    let (description, log) = (folder.join("report"), folder.join("log"));
    command
        .current_dir(&sandbox.root)
        .env("FIRMCOV_REPORT", &description)
        .env("FIRMCOV_GOAL", goal.name());
    read_paths_as_utf_8(&mut command);
    fit(&mut command);
    let failure = match Process::spawn(&mut command, &log)?.wait()? {
        ended if ended.succeeded() => None,
        ended => {
            let log = NOISE.replace_all(&read_log(&log)?, "").into_owned();
            stop_if_disk_is_full(&folder, &log)?;
            Some(if log.trim().is_empty() {
                format!("the build ended with {ended}")
            } else {
                log
            })
        }
    };
    Ok(Answer {
        description: Description::read(&description, &sandbox.root)?,
        failure,
    })
}

/// Without a locale, a JVM can't open a path that isn't ASCII.
pub(super) fn read_paths_as_utf_8(command: &mut Command) {
    let has_locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .iter()
        .any(|name| env::var_os(name).is_some_and(|v| !v.is_empty()));
    if !has_locale && cfg!(target_os = "linux") {
        command.env("LC_CTYPE", "C.UTF-8");
    }
}

/// For the build's own JVMs, which live for seconds. javac recurses along each chain of calls, in frames that are
/// larger without the optimising compiler, so it gets a deeper stack.
pub(crate) const BUILD_JVM: &str = "-XX:TieredStopAtLevel=1 -Xss16m";
