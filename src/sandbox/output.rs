//! Carrying one output of a child from its pipe to a file of bounded size.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, IoContext, Result};

/// A log keeps this much of the output's beginning, and as much of its end.
const LOG_PART_BYTES: usize = 4 << 20;
const MOST_DATA_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OutputKind {
    /// For people to read. The middle of a long one is left out.
    Log,
    /// For firmcov to parse. It is whole, or else an error.
    Data,
}

pub(super) struct Output {
    kind: OutputKind,
    /// `None` once all who could write to it have closed it.
    pipe: Option<PipeReader>,
    path: PathBuf,
    file: File,
    written: usize,
    /// The last of what came after the file had its first part.
    tail: VecDeque<u8>,
    left_out: u64,
}

impl Output {
    /// Also gives the end of the pipe that the child writes to.
    pub fn create(path: &Path, kind: OutputKind) -> Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe().on("make a pipe for", path)?;
        let output = Self {
            kind,
            pipe: Some(reader),
            path: path.to_owned(),
            file: File::create(path).on("create", path)?,
            written: 0,
            tail: VecDeque::new(),
            left_out: 0,
        };
        Ok((output, writer))
    }

    pub fn pipe(&self) -> Option<&PipeReader> {
        self.pipe.as_ref()
    }

    /// Takes what the pipe holds. It blocks if that is nothing, so ask first.
    pub fn read_some(&mut self) -> Result<()> {
        let Some(pipe) = &mut self.pipe else {
            return Ok(());
        };
        let mut buffer = [0; 1 << 16];
        match pipe.read(&mut buffer) {
            Ok(0) => self.pipe = None,
            Ok(count) => self.store(&buffer[..count])?,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause).on("read the output for", &self.path),
        }
        Ok(())
    }

    fn store(&mut self, bytes: &[u8]) -> Result<()> {
        let limit = match self.kind {
            OutputKind::Log => LOG_PART_BYTES,
            OutputKind::Data => MOST_DATA_BYTES,
        };
        let (head, rest) = bytes.split_at(bytes.len().min(limit - self.written));
        self.file.write_all(head).on("write", &self.path)?;
        self.written += head.len();

        if self.kind == OutputKind::Data && !rest.is_empty() {
            self.file.set_len(0).on("write", &self.path)?;
            return Err(Error::project(format!(
                "a program wrote more than the limit of {} MiB to {}",
                limit >> 20,
                self.path.display()
            )));
        }

        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(LOG_PART_BYTES);
        self.tail.drain(..excess);
        self.left_out += excess as u64;
        Ok(())
    }

    /// Closes the pipe, and completes the file.
    pub fn finish(&mut self) -> Result<()> {
        self.pipe = None;
        if self.left_out > 0 {
            writeln!(self.file, "\n[firmcov left out {} bytes]", self.left_out)
                .on("write", &self.path)?;
        }
        self.file
            .write_all(self.tail.make_contiguous())
            .on("write", &self.path)
    }
}
