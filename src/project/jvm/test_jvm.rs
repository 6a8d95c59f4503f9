//! One test JVM from start to end, watched for a test that hangs.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use super::compiling::{runner_classes, runtime, search_path, write_argument_file};
use super::embedded::Runner;
use super::journal::Journal;
use super::launch::JvmLaunch;
use super::records::Record;
use super::tool::read_paths_as_utf_8;
use crate::error::{Error, IoContext, Result};
use crate::files::remove;
use crate::project::runs::{Outcome, TestPlan};
use crate::sandbox::{Ended, Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};

const SHOWN_LINES: usize = 30;
const POLLING_INTERVAL: Duration = Duration::from_millis(50);
/// For starting and for finding the tests, however short the time-out of one test is.
const LEAST_PATIENCE: Duration = Duration::from_secs(120);
/// For shutdown hooks, as Surefire allows.
const EXIT_PATIENCE: Duration = Duration::from_secs(30);
/// Linux takes no argument longer than 128 KiB.
const LONGEST_ARGUMENT: usize = 100_000;
/// A source of arguments may never end, and no test's time-out would notice.
const MOST_INVOCATIONS: usize = 2_000_000;
const LONGEST_JOURNAL_GIB: u64 = 2;

pub(super) struct FinishedJvm {
    pub journal: Journal,
    /// How it ended, if that was before its tests did.
    pub early_end: Option<EarlyEnd>,
    /// It left a process running.
    pub has_leaked: bool,
}

pub(super) struct EarlyEnd {
    /// For the test that was running.
    pub outcome: Outcome,
    /// How long that had run.
    pub seconds: f64,
}

/// `folder` is for this JVM's files alone. `choice` says which tests to run. `progress` is told how
/// many have ended.
pub(super) fn run(
    sandbox: &Sandbox,
    launch: &JvmLaunch,
    folder: &Path,
    plan: &TestPlan,
    choice: &[Record],
    progress: &dyn Fn(usize),
) -> Result<FinishedJvm> {
    write_files(folder, launch, choice, plan.slots)?;
    let log_file = folder.join("log");
    let process = Process::spawn(&mut command(sandbox, launch, folder)?, &log_file)?;

    let mut watcher = Watcher::open(folder.join("journal"))?;
    let ended = watcher.wait_for(process, plan.timeout, progress)?;
    let seconds = watcher.last_event.elapsed().as_secs_f64();

    let outcome = if watcher.journal.is_done {
        None
    } else if ended.killed {
        Some(Outcome::TimedOut)
    } else {
        stop_if_disk_is_full(folder, "")?;
        let said = last_words(&read_log(&log_file)?);
        let message = format!("the JVM ended with {ended}\n{said}");
        Some(Outcome::Failed(message.trim_end().into()))
    };
    Ok(FinishedJvm {
        journal: watcher.journal,
        early_end: outcome.map(|outcome| EarlyEnd { outcome, seconds }),
        has_leaked: ended.leaked,
    })
}

/// The files are new, since a process that an earlier test left may still write to the old.
fn write_files(folder: &Path, launch: &JvmLaunch, choice: &[Record], slots: u32) -> Result<()> {
    remove(folder)?;
    fs::create_dir_all(folder).on("create", folder)?;

    let mut plan = Record::new("driver", [Runner::for_launch(launch).driver]).to_line();
    for record in launch.settings.iter().chain(choice) {
        plan += &record.to_line();
    }
    fs::write(folder.join("plan"), plan).on("write to", folder)?;

    // As `Hits.java` has it: a byte a slot, in whole words, and one word more.
    let hits = vec![0; (slots as usize).next_multiple_of(8) + 8];
    fs::write(folder.join("hits"), hits).on("write to", folder)?;
    fs::write(folder.join("journal"), "").on("write to", folder)
}

fn command(sandbox: &Sandbox, launch: &JvmLaunch, folder: &Path) -> Result<Command> {
    let mut command = Command::new(&launch.java);
    read_paths_as_utf_8(&mut command);
    for (name, value) in &launch.environment {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.env("FIRMCOV_JVM_HITS", folder.join("hits"));

    let working_folder = &launch.working_folder;
    fs::create_dir_all(working_folder).on("create", working_folder)?;
    command.current_dir(working_folder).args(&launch.arguments);

    // From there, every class loader finds the one copy of the runtime.
    let runtime_jar = runtime(sandbox)?.jar;
    command.arg(format!("-Xbootclasspath/a:{}", runtime_jar.display()));
    let mut classpath = launch.classpath.clone();
    classpath.push(runner_classes(sandbox, launch)?);
    for (option, entries) in [("-cp", &classpath), ("-p", &launch.module_path)] {
        let path = search_path(entries)?;
        if path.len() > LONGEST_ARGUMENT {
            command.arg(write_argument_file(folder, option, &path)?);
        } else if !path.is_empty() {
            command.arg(option).arg(path);
        }
    }

    command.arg("__firmcov.runner.Main");
    command.args([folder.join("plan"), folder.join("journal")]);
    Ok(command)
}

/// Reads a JVM's journal while it is written.
struct Watcher {
    file: PathBuf,
    reader: BufReader<File>,
    /// The beginning of a line that isn't whole yet.
    line: Vec<u8>,
    bytes_read: u64,
    journal: Journal,
    last_event: Instant,
}

impl Watcher {
    fn open(file: PathBuf) -> Result<Self> {
        Ok(Self {
            reader: BufReader::new(File::open(&file).on("open", &file)?),
            file,
            line: Vec::new(),
            bytes_read: 0,
            journal: Journal::default(),
            last_event: Instant::now(),
        })
    }

    /// Kills the JVM if it says nothing for too long.
    fn wait_for(
        &mut self,
        mut process: Process,
        test_timeout: Duration,
        progress: &dyn Fn(usize),
    ) -> Result<Ended> {
        loop {
            let ended = process.poll(POLLING_INTERVAL)?;
            self.read_new_lines()?;
            progress(self.journal.ended_count());
            if let Some(ended) = ended {
                return Ok(ended);
            }

            let patience = if self.journal.is_done {
                EXIT_PATIENCE
            } else if self.journal.is_at_work() {
                test_timeout
            } else {
                test_timeout.max(LEAST_PATIENCE)
            };
            if self.last_event.elapsed() > patience {
                let mut ended = process.kill()?;
                ended.killed = true;
                return Ok(ended);
            }
        }
    }

    fn read_new_lines(&mut self) -> Result<()> {
        loop {
            let count = self.reader.read_until(b'\n', &mut self.line);
            self.bytes_read += count.on("read", &self.file)? as u64;
            let Some(line) = self.line.strip_suffix(b"\n") else {
                return Ok(());
            };
            // A shutdown hook that goes on hitting probes gains no time by it.
            if !self.journal.is_done {
                self.last_event = Instant::now();
            }

            let text = String::from_utf8_lossy(line);
            if self.journal.read(&text).is_none() {
                let file = self.file.display();
                return Err(Error::internal(format!("cannot read {text:?} in {file}")));
            }
            self.line.clear();
            self.stop_if_endless()?;
        }
    }

    fn stop_if_endless(&self) -> Result<()> {
        if self.journal.ended_count() <= MOST_INVOCATIONS
            && self.bytes_read <= LONGEST_JOURNAL_GIB << 30
        {
            return Ok(());
        }
        Err(Error::project(format!(
            "the tests of one JVM went past the limit of {MOST_INVOCATIONS} invocations or \
             {LONGEST_JOURNAL_GIB} GiB of results, in {}; leave some out, or use --shard",
            self.journal.open_fixture().unwrap_or("a test")
        )))
    }
}

/// The end of a JVM's output. Of a long stack trace, that is the line that names the error, with
/// its first frames.
fn last_words(log: &str) -> String {
    let lines: Vec<&str> = log.trim_end().lines().collect();
    match lines.iter().rposition(|line| !is_stack_frame(line)) {
        Some(head) if head + 1 < lines.len() => {
            let end = lines.len().min(head + SHOWN_LINES);
            lines[head..end].join("\n")
        }
        _ => last_lines(log, SHOWN_LINES).into(),
    }
}

fn is_stack_frame(line: &str) -> bool {
    line.starts_with("\tat ") || line.starts_with("\t... ")
}
