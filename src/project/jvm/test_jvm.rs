//! One test JVM from start to end, watched for a test that hangs.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::compiling::{runner_classes, runtime, search_path, write_argument_file};
use super::embedded::Runner;
use super::journal::Journal;
use super::launch::JvmLaunch;
use super::records::Record;
use super::tool::read_paths_as_utf_8;
use super::watcher::Watcher;
use crate::error::{IoContext, Result};
use crate::files::remove;
use crate::project::runs::{Outcome, TestPlan};
use crate::sandbox::{Ended, Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};

const SHOWN_LINES: usize = 30;
/// Linux takes no argument longer than 128 KiB.
const LONGEST_ARGUMENT: usize = 100_000;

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
    let mut command = prepare(sandbox, launch, folder, plan.slots, choice)?;
    let process = Process::spawn(&mut command, &folder.join("log"))?;

    let mut watcher = Watcher::open(folder.join("journal"))?;
    let ended = watcher.wait_for(process, plan.timeout, progress)?;
    let seconds = watcher.last_event.elapsed().as_secs_f64();

    let outcome = if watcher.journal.is_done {
        None
    } else {
        Some(early_outcome(ended, folder)?)
    };
    Ok(FinishedJvm {
        journal: watcher.journal,
        early_end: outcome.map(|outcome| EarlyEnd { outcome, seconds }),
        has_leaked: ended.leaked,
    })
}

/// For the test that was running when the JVM with this `folder` ended.
pub(super) fn early_outcome(ended: Ended, folder: &Path) -> Result<Outcome> {
    if ended.killed {
        return Ok(Outcome::TimedOut);
    }
    stop_if_disk_is_full(folder, "")?;
    let said = last_words(&read_log(&folder.join("log"))?);
    let message = format!("the JVM ended with {ended}\n{said}");
    Ok(Outcome::Failed(message.trim_end().into()))
}

/// Writes the files of a JVM, and gives the command that starts it.
pub(super) fn prepare(
    sandbox: &Sandbox,
    launch: &JvmLaunch,
    folder: &Path,
    slots: u32,
    choice: &[Record],
) -> Result<Command> {
    write_files(folder, launch, choice, slots)?;
    command(sandbox, launch, folder)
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
    // It is set where a faulty test has started this firmcov.
    command.env_remove("FIRMCOV_FAULT");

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
