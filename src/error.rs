//! The one error type. Its kind says whose fault it is, and so decides the exit code.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

/// The result of anything in firmcov that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Whose fault an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Bad usage or bad input, a missing tool or a full disk.
    Input,
    /// The project itself doesn't build, or its tests fail or time out.
    Project,
    /// A fault in firmcov.
    Internal,
    /// The user asked to stop.
    Interrupted,
}

/// What failed, where, and what to try.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Input,
            message: message.into(),
        }
    }

    pub(crate) fn project(message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Project,
            message: message.into(),
        }
    }

    pub(crate) fn internal(message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Internal,
            message: message.into(),
        }
    }

    pub(crate) fn interrupted() -> Self {
        Self {
            kind: ErrorKind::Interrupted,
            message: "interrupted".into(),
        }
    }

    /// Refuses `name`, and points to the nearest of the `valid` ones.
    pub(crate) fn unknown<'a>(
        what: &str,
        name: &str,
        valid: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let valid: Vec<&str> = valid.into_iter().collect();
        let nearest = valid
            .iter()
            .min_by_key(|candidate| strsim::damerau_levenshtein(name, candidate));
        let hint = nearest
            .map(|nearest| format!("; the nearest is `{nearest}`"))
            .unwrap_or_default();
        let choices = if (2..=20).contains(&valid.len()) {
            format!(" (of {})", valid.join(", "))
        } else {
            String::new()
        };
        Self::input(format!("there is no {what} `{name}`{hint}{choices}"))
    }

    /// The same error, said to have arisen in `what`.
    pub(crate) fn within(self, what: &str) -> Self {
        Self {
            message: format!("{what}: {}", self.message),
            ..self
        }
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the action and the path of a failed file operation.
pub(crate) trait IoContext<T> {
    fn on(self, action: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn on(self, action: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| {
            let full = matches!(
                cause.kind(),
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
            );
            let advice = if full {
                "; free some disk space and run again"
            } else {
                ""
            };
            Error::input(format!(
                "cannot {action} {}: {cause}{advice}",
                path.as_ref().display()
            ))
        })
    }
}
