//! The one error type. Its kind says whose fault it is, and so decides the exit code.

use std::fmt::{self, Display};
use std::io;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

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
    /// Shared so that the error can be cloned. It is only ever read, so a panic can't spoil it.
    source: Option<Arc<AssertUnwindSafe<Cause>>>,
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

impl Error {
    fn new(kind: ErrorKind, message: String) -> Self {
        Self {
            kind,
            message,
            source: None,
        }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message.into())
    }

    pub(crate) fn project(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Project, message.into())
    }

    pub(crate) fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message.into())
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted".into())
    }

    /// Keeps `cause` for [`std::error::Error::source`]. The message should still tell of it.
    pub(crate) fn caused_by(mut self, cause: impl Into<Cause>) -> Self {
        self.source = Some(Arc::new(AssertUnwindSafe(cause.into())));
        self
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

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        let AssertUnwindSafe(cause) = self.source.as_deref()?;
        Some(cause.as_ref())
    }
}

/// Names the action and the path of a failed file operation.
pub(crate) trait IoContext<T> {
    fn on(self, action: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn on(self, action: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| {
            let is_full = matches!(
                cause.kind(),
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
            );
            let advice = if is_full {
                "; free some disk space and run again"
            } else {
                ""
            };
            let path = path.as_ref().display();
            Error::input(format!("cannot {action} {path}: {cause}{advice}")).caused_by(cause)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;
    use std::panic::{RefUnwindSafe, UnwindSafe};

    use super::*;

    fn shared<T: Clone + Send + Sync + UnwindSafe + RefUnwindSafe>(value: &T) -> T {
        value.clone()
    }

    #[test]
    fn the_cause_of_a_failed_file_operation_is_its_source() {
        let error = std::fs::read("/no/such/file").on("read", "it").unwrap_err();
        let error = shared(&error.within("a commit"));
        let cause = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
        assert_eq!(cause.kind(), io::ErrorKind::NotFound);
    }
}
