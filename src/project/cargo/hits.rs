//! The file that the runtime maps: a byte for each slot, and a last one that it sets at once.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use crate::coverage::Hits;
use crate::error::{IoContext, Result};
use crate::files::remove;

const PAGE: usize = 4096;
const CACHE_LINE: usize = 64;
const STEPS_AT: usize = 8;
const BLANK: [u8; PAGE] = [0; PAGE];

/// One worker's file, used for test after test.
pub(super) struct HitsFile {
    pub path: PathBuf,
    file: File,
    cells: Vec<u8>,
}

/// What one process, with its children, left in the file.
pub(super) struct Recorded {
    pub hits: Hits,
    /// If not, then no hit could have been recorded.
    pub was_mapped: bool,
}

impl HitsFile {
    pub fn create(path: PathBuf, slots: u32) -> Result<Self> {
        // Real zeros: on a full disk, to fill a hole through a mapping would kill the test.
        let cells = vec![0; slots as usize + 1];
        remove(&path)?;
        fs::write(&path, &cells).on("write", &path)?;
        let opened = File::options().read(true).write(true).open(&path);
        let file = opened.on("open", &path)?;
        Ok(Self { path, file, cells })
    }

    /// For the next process of a build with planted faults. `faults.rs` of the runtime reads these
    /// two words, and counts in a third.
    pub fn switch_on(&mut self, fault: Option<u32>, most_steps: u64) -> Result<()> {
        let setting = fault.unwrap_or(u32::MAX);
        let budget = u32::try_from(most_steps).unwrap_or(u32::MAX);
        let words = [setting, budget].map(u32::to_ne_bytes).concat();
        let written = self
            .file
            .rewind()
            .and_then(|()| self.file.write_all(&words));
        written.on("write", &self.path)
    }

    /// In such a build, those of the process whose hits were taken last.
    pub fn steps_taken(&self) -> u64 {
        let word = self.cells.get(STEPS_AT..).and_then(<[u8]>::first_chunk);
        word.map_or(0, |&word| u32::from_ne_bytes(word).into())
    }

    /// What was recorded since the last call.
    pub fn take(&mut self) -> Result<Recorded> {
        self.file.rewind().on("read", &self.path)?;
        let read = self.file.read_exact(&mut self.cells);
        read.on("read", &self.path)?;

        for (start, page) in stretches_with_hits(&self.cells, PAGE) {
            self.file
                .seek(SeekFrom::Start(start as u64))
                .and_then(|_| self.file.write_all(&BLANK[..page.len()]))
                .on("write", &self.path)?;
        }
        Ok(Recorded {
            hits: hits_in(&self.cells),
            was_mapped: self.cells.last() != Some(&0),
        })
    }
}

/// The hits in the whole content of such a file.
pub(super) fn hits_in(content: &[u8]) -> Hits {
    let cells = &content[..content.len().saturating_sub(1)];
    let mut hits = Hits::new();
    for (page_start, page) in stretches_with_hits(cells, PAGE) {
        for (line_start, line) in stretches_with_hits(page, CACHE_LINE) {
            for (offset, &cell) in line.iter().enumerate() {
                if cell != 0 {
                    hits.insert((page_start + line_start + offset) as u32);
                }
            }
        }
    }
    hits
}

/// The stretches of `length` bytes that aren't blank, each with its start.
fn stretches_with_hits(cells: &[u8], length: usize) -> impl Iterator<Item = (usize, &[u8])> {
    let starts = (0..).step_by(length);
    starts
        .zip(cells.chunks(length))
        .filter(|(_, stretch)| **stretch != BLANK[..stretch.len()])
}

/// Whether the binary has the runtime's signature. One that uses no probed code lacks it.
pub(super) fn holds_runtime(binary: &Path) -> Result<bool> {
    let signature = Regex::new(r"\x01firmcov runtime\x02").expect("a valid pattern");
    Ok(signature.is_match(&fs::read(binary).on("read", binary)?))
}
