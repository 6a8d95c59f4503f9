//! Follows a test JVM through its journal, and notices a test that hangs.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::journal::Journal;
use crate::error::{Error, IoContext, Result};
use crate::sandbox::{Ended, Process};

const POLLING_INTERVAL: Duration = Duration::from_millis(50);
/// For starting and for finding the tests, however short the time-out of one test is.
const LEAST_PATIENCE: Duration = Duration::from_secs(120);
/// For shutdown hooks, as Surefire allows.
const EXIT_PATIENCE: Duration = Duration::from_secs(30);
/// A source of arguments may never end, and no test's time-out would notice.
const MOST_INVOCATIONS: usize = 2_000_000;
const LONGEST_JOURNAL_GIB: u64 = 2;

/// Reads a JVM's journal while it is written.
pub(super) struct Watcher {
    file: PathBuf,
    reader: BufReader<File>,
    /// The beginning of a line that isn't whole yet.
    line: Vec<u8>,
    pub bytes_read: u64,
    pub journal: Journal,
    pub last_event: Instant,
}

impl Watcher {
    pub fn open(file: PathBuf) -> Result<Self> {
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
    pub fn wait_for(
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

            if self.is_overdue(test_timeout) {
                let mut ended = process.kill()?;
                ended.killed = true;
                return Ok(ended);
            }
        }
    }

    /// Waits until the journal is done, the JVM has ended, or a test is overdue.
    pub fn wait_for_trial(
        &mut self,
        process: &mut Process,
        test_timeout: Duration,
    ) -> Result<Option<Ended>> {
        self.last_event = Instant::now();
        loop {
            let ended = process.poll_until_output(POLLING_INTERVAL)?;
            self.read_new_lines()?;
            if ended.is_some() || self.journal.is_done || self.is_overdue(test_timeout) {
                return Ok(ended);
            }
        }
    }

    fn is_overdue(&self, test_timeout: Duration) -> bool {
        let patience = if self.journal.is_done {
            EXIT_PATIENCE
        } else if self.journal.is_at_work() {
            test_timeout
        } else {
            test_timeout.max(LEAST_PATIENCE)
        };
        self.last_event.elapsed() > patience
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
