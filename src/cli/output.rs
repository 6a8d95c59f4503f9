//! Where a command's answer and its remarks go.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

use crate::error::{Error, IoContext, Result};

/// The version of every object that `--json` prints.
const FORMAT_VERSION: u32 = 1;

pub(super) struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value` under `--json`, else what `text` makes.
    pub fn answer(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let answer = if self.json { versioned(value)? } else { text() };
        match writeln!(io::stdout().lock(), "{}", answer.trim_end_matches('\n')) {
            // A reader such as `head` may stop early.
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.on("write to", "standard output"),
        }
    }

    /// A remark for people, on standard error.
    pub fn note(&self, text: impl Display) {
        let _ = writeln!(io::stderr().lock(), "{text}");
    }
}

fn versioned(value: &impl Serialize) -> Result<String> {
    let mut object = serde_json::to_value(value).map_err(|cause| Error::internal(cause.to_string()))?;
    if let Some(fields) = object.as_object_mut() {
        fields.entry("format_version").or_insert(FORMAT_VERSION.into());
    }
    Ok(format!("{object:#}"))
}
