//! The file that the runtime maps: a byte for each slot.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::coverage::Hits;
use crate::error::{IoContext, Result};
use crate::files::remove;

const PAGE: usize = 4096;
const BLANK: [u8; PAGE] = [0; PAGE];

/// One worker's file, used for test after test.
pub(super) struct HitsFile {
    pub path: PathBuf,
    file: File,
    cells: Vec<u8>,
}

impl HitsFile {
    pub fn create(path: PathBuf, slots: u32) -> Result<Self> {
        // Real zeros, not a hole: on a full disk, filling a hole through a mapping would kill the test.
        let cells = vec![0; slots as usize];
        remove(&path)?;
        fs::write(&path, &cells).on("write", &path)?;
        let file = File::options()
            .read(true)
            .write(true)
            .open(&path)
            .on("open", &path)?;
        Ok(Self { path, file, cells })
    }

    /// What was hit since the last call.
    pub fn take(&mut self) -> Result<Hits> {
        self.file
            .read_exact_at(&mut self.cells, 0)
            .on("read", &self.path)?;
        for (start, page) in used(&self.cells, PAGE) {
            self.file
                .write_all_at(&BLANK[..page.len()], start as u64)
                .on("write", &self.path)?;
        }
        Ok(marked(&self.cells))
    }
}

pub(super) fn marked(cells: &[u8]) -> Hits {
    let mut hits = Hits::new();
    for (page_start, page) in used(cells, PAGE) {
        for (start, run) in used(page, 64) {
            let slots = run.iter().zip((page_start + start) as u32..);
            hits.extend(slots.filter(|(cell, _)| **cell != 0).map(|(_, slot)| slot));
        }
    }
    hits
}

/// The stretches of `length` bytes that hold a hit, each with its start.
fn used(cells: &[u8], length: usize) -> impl Iterator<Item = (usize, &[u8])> {
    (0..)
        .step_by(length)
        .zip(cells.chunks(length))
        .filter(|(_, stretch)| **stretch != BLANK[..stretch.len()])
}
