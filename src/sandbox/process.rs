//! A child process with all that it starts.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::interrupts::{GRACE, stop_if_interrupted};
use super::output::{Output, OutputKind};
use super::repository::forget_users_repository;
use crate::error::{Error, IoContext, Result};
use crate::os::{self, ProcessGroup};

/// A process that is still there this long after its leader has ended was left behind.
const LINGERING: Duration = Duration::from_millis(100);
/// A child's end mostly shows at once, as its pipes close. Otherwise it is looked for this often.
const GLANCE: Duration = Duration::from_millis(10);
const SHORTEST_PAUSE: Duration = Duration::from_micros(30);
/// Enough to empty any pipe. More would come from a daemon that has left the group.
const MOST_LAST_READS: usize = 32;

/// A running child, the leader of its own process group. Dropping it ends the group.
///
/// Its output is carried to its files while it is polled or waited for, so a child that nobody
/// waits for stops once it has filled its pipe.
pub(crate) struct Process {
    group: ProcessGroup,
    outputs: Vec<Output>,
    started: Instant,
    /// How long to sleep next, once there is no pipe left to wait on.
    pause: Duration,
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
    /// Starts `command` with no input, and with both of its outputs in the file `log`. Of more than
    /// 8 MiB, the log keeps the first and the last 4.
    pub fn spawn(command: &mut Command, log: &Path) -> Result<Self> {
        let (output, writer) = Output::create(log, OutputKind::Log)?;
        command.stdout(writer.try_clone().on("make a pipe for", log)?);
        command.stderr(writer);
        Self::start(command, vec![output])
    }

    /// Like [`Self::spawn`], but standard output goes whole to the file `answer`. More than 256 MiB
    /// there is an error.
    pub fn spawn_apart(command: &mut Command, answer: &Path, log: &Path) -> Result<Self> {
        let (data, data_writer) = Output::create(answer, OutputKind::Data)?;
        let (remarks, remarks_writer) = Output::create(log, OutputKind::Log)?;
        command.stdout(data_writer).stderr(remarks_writer);
        Self::start(command, vec![data, remarks])
    }

    fn start(command: &mut Command, outputs: Vec<Output>) -> Result<Self> {
        stop_if_interrupted()?;
        forget_users_repository(command);
        command.stdin(Stdio::null());

        let started = Instant::now();
        let spawned = spawn_when_not_busy(command);
        // The command holds the pipes open for as long as it names them.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let process = Self {
            group: spawned.map_err(|cause| not_started(command, &cause))?,
            outputs,
            started,
            pause: SHORTEST_PAUSE,
            ended: None,
        };
        stop_if_interrupted()?;
        Ok(process)
    }

    /// Waits until the child ends, but no longer than `patience`; `None` if it still runs.
    pub fn poll(&mut self, patience: Duration) -> Result<Option<Ended>> {
        let start = Instant::now();
        while self.ended.is_none() {
            if let Some(status) = self.leader_status()? {
                self.ended = Some(self.conclude(status)?);
            } else if let Some(left) = patience.checked_sub(start.elapsed()) {
                stop_if_interrupted()?;
                self.carry_output(left.min(GLANCE))?;
            } else {
                break;
            }
        }
        stop_if_interrupted()?;
        Ok(self.ended)
    }

    /// As [`Self::poll`], but it also returns as soon as the child has written something.
    pub fn poll_until_output(&mut self, patience: Duration) -> Result<Option<Ended>> {
        if self.ended.is_none() {
            self.carry_output(patience)?;
        }
        self.poll(Duration::ZERO)
    }

    /// Where the system allows, an allocation past `bytes` fails, and a crash leaves no core file.
    pub fn limit_memory(&self, bytes: u64) {
        self.group.limit_memory(bytes);
    }

    /// Waits as long as it takes.
    pub fn wait(self) -> Result<Ended> {
        self.wait_at_most(Duration::MAX)
    }

    /// Waits, and kills the child once `timeout` has passed.
    pub fn wait_at_most(mut self, timeout: Duration) -> Result<Ended> {
        match self.poll(timeout)? {
            Some(ended) => Ok(ended),
            None => self.kill(),
        }
    }

    /// Asks the group to end, and kills it after a short grace.
    pub fn kill(mut self) -> Result<Ended> {
        if let Some(ended) = self.poll(Duration::ZERO)? {
            return Ok(ended);
        }
        self.end_group(GRACE)?;
        Ok(Ended {
            killed: true,
            leaked: false,
            ..self.wait()?
        })
    }

    fn leader_status(&mut self) -> Result<Option<ExitStatus>> {
        self.group
            .leader_status()
            .map_err(|cause| Error::internal(format!("lost track of a process: {cause}")))
    }

    /// Ends what the leader has left behind, and completes the files.
    fn conclude(&mut self, status: ExitStatus) -> Result<Ended> {
        let seconds = self.started.elapsed().as_secs_f64();
        let leaked = !self.empties_within(LINGERING)?;
        if leaked {
            self.end_group(LINGERING)?;
        }

        for _ in 0..MOST_LAST_READS {
            if !self.carry_output(Duration::ZERO)? {
                break;
            }
        }
        for output in &mut self.outputs {
            output.finish()?;
        }
        Ok(Ended {
            status,
            killed: false,
            leaked,
            seconds,
        })
    }

    fn end_group(&mut self, grace: Duration) -> Result<()> {
        self.group.ask_to_end();
        if !self.empties_within(grace)? {
            self.group.kill();
        }
        Ok(())
    }

    fn empties_within(&mut self, patience: Duration) -> Result<bool> {
        let start = Instant::now();
        while self.leader_status()?.is_none() || !self.group.is_empty() {
            if start.elapsed() >= patience {
                return Ok(false);
            }
            self.carry_output(Duration::from_millis(2))?;
        }
        Ok(true)
    }

    /// Waits for output no longer than `patience`, and tells whether any pipe had news.
    fn carry_output(&mut self, patience: Duration) -> Result<bool> {
        let pipes: Vec<_> = self.outputs.iter().filter_map(Output::pipe).collect();
        if pipes.is_empty() {
            thread::sleep(self.pause.min(patience));
            self.pause = GLANCE.min(self.pause + self.pause / 2);
            return Ok(false);
        }

        let readable = os::wait_until_readable(&pipes, patience)
            .map_err(|cause| Error::internal(format!("cannot wait for a process: {cause}")))?;
        let open = self.outputs.iter_mut().filter(|it| it.pipe().is_some());
        for (output, &is_readable) in open.zip(&readable) {
            if is_readable {
                output.read_some()?;
            }
        }
        Ok(readable.contains(&true))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.ended.is_some() {
            return;
        }
        // Nobody reads the files any more, and to write them may be what failed.
        self.outputs.clear();
        if self.end_group(GRACE).is_err() {
            self.group.kill();
        }
        let _ = self.empties_within(LINGERING);
    }
}

/// A script that was just written can't be started for as long as a child, which another thread is
/// starting, holds it open.
fn spawn_when_not_busy(command: &mut Command) -> io::Result<ProcessGroup> {
    let start = Instant::now();
    loop {
        let spawned = ProcessGroup::spawn(command);
        let is_busy =
            matches!(&spawned, Err(cause) if cause.kind() == io::ErrorKind::ExecutableFileBusy);
        if !is_busy || start.elapsed() >= GRACE {
            return spawned;
        }
        thread::sleep(Duration::from_millis(2));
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
            None => f.write_str(&self.status.to_string().replacen(':', "", 1)),
        }
    }
}
