//! One test JVM from start to end, watched for a test that hangs.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use super::journal::Journal;
use super::launch::{Launch, search_path};
use super::records::{self, Record, record};
use super::{support, tool};
use crate::error::{Error, IoContext, Result};
use crate::files::remove;
use crate::project::{Outcome, TestPlan};
use crate::sandbox::{Ended, Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};

const SHOWN_LINES: usize = 30;
const POLL: Duration = Duration::from_millis(50);
/// For starting and for finding the tests, however short the time-out of one test is.
const LEAST_PATIENCE: Duration = Duration::from_secs(120);
/// For shutdown hooks, as Surefire allows.
const EXIT_PATIENCE: Duration = Duration::from_secs(30);
/// Linux takes no argument longer than 128 KiB.
const LONGEST_ARGUMENT: usize = 100_000;

pub(super) struct Finished {
    pub journal: Journal,
    /// If the JVM ended before its tests did: what to say of the running test, and how long that had run.
    pub cut_short: Option<(Outcome, f64)>,
    pub leaked: bool,
}

/// `choice` says which tests to run. `progress` is told how many have ended.
pub(super) fn run(
    sandbox: &Sandbox,
    launch: &Launch,
    plan: &TestPlan,
    choice: &[Record],
    progress: &dyn Fn(usize),
) -> Result<Finished> {
    let folder = sandbox.scratch.join("tests");
    // New files, since a process that an earlier test left behind may still write to the old.
    remove(&folder)?;
    fs::create_dir_all(&folder).on("create", &folder)?;
    let put =
        |name: &str, content: &[u8]| fs::write(folder.join(name), content).on("write to", &folder);
    let basics = [
        record("module", [&launch.module]),
        record("framework", [launch.framework.driver()]),
    ];
    put(
        "plan",
        records::text(basics.iter().chain(&launch.settings).chain(choice)).as_bytes(),
    )?;
    put(
        "hits",
        &vec![0; (plan.slots as usize).next_multiple_of(8) + 8],
    )?;
    put("journal", b"")?;

    let log = folder.join("log");
    let process = Process::spawn(&mut command(sandbox, launch, &folder)?, &log)?;
    let (journal, ended, silence) =
        watch(process, &folder.join("journal"), plan.timeout, progress)?;
    let outcome = if journal.is_done {
        None
    } else if ended.killed {
        Some(Outcome::TimedOut)
    } else {
        let log = read_log(&log)?;
        stop_if_disk_is_full(&folder, "")?;
        Some(Outcome::Failed(
            format!("the JVM ended with {ended}\n{}", last_words(&log))
                .trim_end()
                .into(),
        ))
    };
    Ok(Finished {
        journal,
        cut_short: outcome.map(|outcome| (outcome, silence.as_secs_f64())),
        leaked: ended.leaked,
    })
}

/// The end of a JVM's output. Of a long stack trace, that is the line that names the error and its first frames.
fn last_words(log: &str) -> String {
    let is_frame = |line: &&str| line.starts_with("\tat ") || line.starts_with("\t... ");
    let lines: Vec<&str> = log.trim_end().lines().collect();
    match lines
        .iter()
        .rposition(|line| !is_frame(line))
        .filter(|&head| head + 1 < lines.len())
    {
        Some(head) => lines[head..]
            .iter()
            .take(SHOWN_LINES)
            .copied()
            .collect::<Vec<_>>()
            .join("\n"),
        None => last_lines(log, SHOWN_LINES).into(),
    }
}

fn command(sandbox: &Sandbox, launch: &Launch, folder: &Path) -> Result<Command> {
    let mut command = Command::new(&launch.java);
    tool::read_paths_as_utf_8(&mut command);
    for (name, value) in &launch.environment {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    fs::create_dir_all(&launch.folder).on("create", &launch.folder)?;
    command
        .current_dir(&launch.folder)
        .env("FIRMCOV_JVM_HITS", folder.join("hits"))
        .args(&launch.arguments);
    // From there, every class loader finds the one copy of the runtime.
    command.arg(format!(
        "-Xbootclasspath/a:{}",
        support::runtime(sandbox)?.jar.display()
    ));
    let classpath: Vec<PathBuf> = launch
        .classpath
        .iter()
        .cloned()
        .chain([support::runner(sandbox, launch)?])
        .collect();
    for (option, entries) in [("-cp", &classpath), ("-p", &launch.module_path)] {
        let path = search_path(entries);
        if path.len() > LONGEST_ARGUMENT {
            let file = folder.join(option);
            let quoted = path
                .to_string_lossy()
                .replace('\\', "\\\\")
                .replace('"', "\\\"");
            fs::write(&file, format!("{option} \"{quoted}\"")).on("write", &file)?;
            command.arg(format!("@{}", file.display()));
        } else if !path.is_empty() {
            command.arg(option).arg(path);
        }
    }
    command
        .arg("__firmcov.runner.Main")
        .args([folder.join("plan"), folder.join("journal")]);
    Ok(command)
}

/// Also returns for how long the JVM had said nothing when it ended.
fn watch(
    mut process: Process,
    file: &Path,
    timeout: Duration,
    progress: &dyn Fn(usize),
) -> Result<(Journal, Ended, Duration)> {
    let mut reader = BufReader::new(File::open(file).on("open", file)?);
    let (mut journal, mut line, mut heard) = (Journal::default(), Vec::new(), Instant::now());
    loop {
        let ended = process.poll(POLL)?;
        // A line that isn't whole yet stays in `line`.
        while reader.read_until(b'\n', &mut line).on("read", file)? > 0 && line.ends_with(b"\n") {
            let text = String::from_utf8_lossy(&line[..line.len() - 1]);
            journal.read(&text).ok_or_else(|| {
                Error::internal(format!("cannot read {text:?} in {}", file.display()))
            })?;
            line.clear();
            heard = Instant::now();
        }
        progress(journal.ended());
        let patience = match (journal.is_done, journal.is_at_work()) {
            (true, _) => EXIT_PATIENCE,
            (_, true) => timeout,
            _ => timeout.max(LEAST_PATIENCE),
        };
        let silence = heard.elapsed();
        match ended {
            Some(ended) => return Ok((journal, ended, silence)),
            None if silence > patience => {
                return Ok((
                    journal,
                    Ended {
                        killed: true,
                        ..process.kill()?
                    },
                    silence,
                ));
            }
            None => {}
        }
    }
}
