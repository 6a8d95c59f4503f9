//! Where a command's answer and its remarks go.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

use crate::error::{Error, IoContext, Result};
use crate::report::FORMAT_VERSION;
use crate::text::printable_lines;

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub json: bool,
    is_json_on_one_line: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            is_json_on_one_line: false,
        }
    }

    /// For a command that gives one answer after another.
    pub fn with_json_on_one_line(mut self) -> Self {
        self.is_json_on_one_line = true;
        self
    }

    /// Prints `value` under `--json`, else what `text` makes for people.
    pub fn answer(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.answer_verbatim(value, || printable_lines(&text()))
    }

    /// For a text that a program reads, such as a patch.
    pub fn answer_verbatim(
        &self,
        value: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> Result<()> {
        let answer = if !self.json {
            text()
        } else if self.is_json_on_one_line {
            versioned(value)?.to_string()
        } else {
            format!("{:#}", versioned(value)?)
        };
        match writeln!(io::stdout().lock(), "{}", answer.trim_end_matches('\n')) {
            // A reader such as `head` may stop early.
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.on("write to", "standard output"),
        }
    }

    /// A remark for people, on standard error.
    pub fn note(&self, text: impl Display) {
        let _ = writeln!(
            io::stderr().lock(),
            "{}",
            printable_lines(&text.to_string())
        );
    }

    pub fn warn_of(&self, warnings: &[String]) {
        for warning in warnings {
            self.note(format_args!("warning: {warning}"));
        }
    }
}

fn versioned(value: &impl Serialize) -> Result<serde_json::Value> {
    let mut object =
        serde_json::to_value(value).map_err(|cause| Error::internal(cause.to_string()))?;
    if let Some(fields) = object.as_object_mut() {
        fields
            .entry("format_version")
            .or_insert(FORMAT_VERSION.into());
    }
    Ok(object)
}
