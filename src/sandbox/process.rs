//! A child process with all that it starts. It writes to files, since a pipe stays open while any grandchild lives.

use std::fmt::{self, Display};
use std::fs::File;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::interrupts::{
    GRACE, empty_within, end_groups, release, spawn_watched, stop_if_interrupted,
};
use crate::error::{Error, IoContext, Result};

/// A process that is still there this long after its leader has ended was left behind.
const LINGERING: Duration = Duration::from_millis(100);

/// A running child, the leader of its own process group. Dropping it ends the group.
pub(crate) struct Process {
    group: Pid,
    exit: Receiver<(io::Result<ExitStatus>, Duration)>,
    ended: Option<Ended>,
}

/// How a child ended. It displays as in "exit code 1" or "signal 6 (SIGABRT)".
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ended {
    pub status: ExitStatus,
    /// It was ended by [`Process::kill`] or a time-out.
    pub killed: bool,
    /// It left processes running, which have been ended.
    pub leaked: bool,
    pub seconds: f64,
}

impl Process {
    /// Starts `command` with no input, and with both of its outputs in the file `log`.
    pub fn spawn(command: &mut Command, log: &Path) -> Result<Self> {
        let file = File::create(log).on("create", log)?;
        Self::start(
            command
                .stdout(file.try_clone().on("open", log)?)
                .stderr(file),
        )
    }

    /// Like [`Self::spawn`], with a file for each output.
    pub fn spawn_apart(command: &mut Command, stdout: &Path, stderr: &Path) -> Result<Self> {
        let create = |path| File::create(path).on("create", path);
        Self::start(command.stdout(create(stdout)?).stderr(create(stderr)?))
    }

    fn start(command: &mut Command) -> Result<Self> {
        stop_if_interrupted()?;
        let start = Instant::now();
        // Otherwise even `git status` in a build script may write to the user's repository.
        command.stdin(Stdio::null()).env("GIT_OPTIONAL_LOCKS", "0");
        let mut child = loop {
            match spawn_watched(command) {
                // A child that another thread is starting holds, for a moment, the files that we have just written.
                Err(cause)
                    if cause.kind() == io::ErrorKind::ExecutableFileBusy
                        && start.elapsed() < GRACE =>
                {
                    thread::sleep(Duration::from_millis(2));
                }
                spawned => break spawned.map_err(|cause| not_started(command, &cause))?,
            }
        };
        let (sender, exit) = mpsc::channel();
        let process = Self {
            group: Pid::from_child(&child),
            exit,
            ended: None,
        };
        let waiter = thread::Builder::new()
            .spawn(move || drop(sender.send((child.wait(), start.elapsed()))));
        waiter.map_err(|cause| not_started(command, &cause))?;
        stop_if_interrupted()?;
        Ok(process)
    }

    /// Waits until the child ends, but no longer than `patience`; `None` if it still runs.
    pub fn poll(&mut self, patience: Duration) -> Result<Option<Ended>> {
        if self.ended.is_none() {
            match self.exit.recv_timeout(patience) {
                Ok((Ok(status), took)) => {
                    let leaked = !empty_within(&[self.group], LINGERING);
                    if leaked {
                        end_groups(&[self.group], LINGERING);
                    }
                    release(self.group);
                    self.ended = Some(Ended {
                        status,
                        killed: false,
                        leaked,
                        seconds: took.as_secs_f64(),
                    });
                }
                Err(RecvTimeoutError::Timeout) => {}
                _ => {
                    return Err(Error::internal(format!(
                        "lost track of process {}",
                        self.group.as_raw_pid()
                    )));
                }
            }
        }
        stop_if_interrupted()?;
        Ok(self.ended)
    }

    /// Waits as long as it takes.
    pub fn wait(self) -> Result<Ended> {
        self.wait_at_most(Duration::MAX)
    }

    /// Waits, and kills the child once `timeout` has passed.
    pub fn wait_at_most(mut self, timeout: Duration) -> Result<Ended> {
        self.poll(timeout)?.map_or_else(|| self.kill(), Ok)
    }

    /// Ends the group: by `SIGTERM`, and after a short grace by `SIGKILL`.
    pub fn kill(mut self) -> Result<Ended> {
        if let Some(ended) = self.poll(Duration::ZERO)? {
            return Ok(ended);
        }
        end_groups(&[self.group], GRACE);
        Ok(Ended {
            killed: true,
            leaked: false,
            ..self.wait()?
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.ended.is_none() {
            end_groups(&[self.group], GRACE);
            release(self.group);
        }
    }
}

fn not_started(command: &Command, cause: &io::Error) -> Error {
    let program = Path::new(command.get_program());
    let is_missing = cause.kind() == io::ErrorKind::NotFound && program.components().count() == 1;
    if is_missing && command.get_current_dir().is_none_or(Path::is_dir) {
        Error::input(format!(
            "cannot find the program `{}`: install it, or add its folder to PATH",
            program.display()
        ))
    } else {
        Error::input(format!("cannot start {}: {cause}", program.display()))
    }
}

impl Ended {
    pub fn succeeded(&self) -> bool {
        self.status.success() && !self.killed
    }
}

impl Display for Ended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status.code() {
            Some(code) => write!(f, "exit code {code}"),
            None if self.status.signal().is_some() => {
                f.write_str(&self.status.to_string().replacen(':', "", 1))
            }
            None => self.status.fmt(f),
        }
    }
}
