//! Exit codes.

use crate::error::ErrorKind;

/// How a command ended, as its exit code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Done = 0,
    /// A gate fails, or the command has a finding.
    Finding = 1,
    BadInput = 2,
    ProjectFails = 3,
    Fault = 4,
    Interrupted = 130,
}

impl Exit {
    pub fn finding_if(has_finding: bool) -> Self {
        if has_finding {
            Self::Finding
        } else {
            Self::Done
        }
    }

    pub fn of_error(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Input => Self::BadInput,
            ErrorKind::Project => Self::ProjectFails,
            ErrorKind::Internal => Self::Fault,
            ErrorKind::Interrupted => Self::Interrupted,
        }
    }
}
