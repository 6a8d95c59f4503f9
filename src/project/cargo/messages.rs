//! Reading what Cargo says of a build.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, BuildScript, Message};

use crate::error::{IoContext, Result};
use crate::files::relative;
use crate::project::runs::CompilerError;
use crate::sandbox::{Sandbox, last_lines};

const ERRORS_SHOWN: usize = 10;
const LOG_LINES_SHOWN: usize = 60;

/// Of all that a build consists of, whether it was compiled now or earlier.
#[derive(Default)]
pub(super) struct Messages {
    pub artifacts: Vec<Artifact>,
    pub build_scripts: Vec<BuildScript>,
    errors: Vec<Diagnostic>,
}

impl Messages {
    pub fn read(path: &Path) -> Result<Self> {
        let file = BufReader::new(File::open(path).on("read", path)?);
        let mut messages = Self::default();
        // A procedural macro may print anything between them, even bytes that are no text.
        for message in Message::parse_stream(file).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => messages.artifacts.push(artifact),
                Message::BuildScriptExecuted(script) => messages.build_scripts.push(script),
                Message::CompilerMessage(said) => messages.add_if_error(said.message),
                _ => {}
            }
        }
        Ok(messages)
    }

    /// A library that is built with and without its tests has each error twice.
    fn add_if_error(&mut self, said: Diagnostic) {
        let is_error = matches!(said.level, DiagnosticLevel::Error | DiagnosticLevel::Ice);
        if is_error && !self.errors.contains(&said) {
            self.errors.push(said);
        }
    }

    /// An error that a source brings about has a place in it, whatever its words are.
    pub fn lacks_linker(&self) -> bool {
        self.errors.iter().any(|error| {
            error.spans.is_empty()
                && error.message.starts_with("linker `")
                && error.message.ends_with("` not found")
        })
    }

    /// The compiler's first errors, and Cargo's own words from its first error on.
    pub fn explanation(&self, log: &str) -> String {
        let mut text = String::new();
        for error in self.errors.iter().take(ERRORS_SHOWN) {
            text += error.rendered.as_deref().unwrap_or(&error.message);
        }
        let from_first_error = match log.find("\nerror") {
            Some(line_break) if !log.starts_with("error") => &log[line_break + 1..],
            _ => log,
        };
        text + last_lines(from_first_error, LOG_LINES_SHOWN)
    }

    /// The errors that lie in the project. rustc's paths begin at the workspace's `root`.
    pub fn compiler_errors(&self, root: &Path, sandbox: &Sandbox) -> Vec<CompilerError> {
        self.errors
            .iter()
            .filter_map(|error| located(error, root, sandbox))
            .collect()
    }
}

/// Places an error at the outermost use of a macro within the project.
fn located(error: &Diagnostic, root: &Path, sandbox: &Sandbox) -> Option<CompilerError> {
    let message = match &error.code {
        Some(code) => format!("{}: {}", code.code, error.message),
        None => error.message.clone(),
    };

    let mut places = Vec::new();
    let mut next = error.spans.iter().find(|span| span.is_primary);
    while let Some(span) = next {
        if let Some(path) = relative(&sandbox.root, root.join(&span.file_name)) {
            places.push(CompilerError {
                path,
                line: span.line_start as u32,
                column: Some(span.column_start as u32),
                message: message.clone(),
                in_macros: Vec::new(),
            });
        }
        next = span.expansion.as_ref().map(|expansion| &expansion.span);
    }
    let mut outermost = places.pop()?;
    outermost.in_macros = places;
    Some(outermost)
}
