//! A fault that needs a trial, and what its trials show.

use std::ops::Range;

use super::suite::Tests;
use crate::coverage::{Fault, Killer, Status};
use crate::probe::FaultSlots;

pub(super) struct Task {
    pub fault: Fault,
    pub slots: FaultSlots,
    /// The slots of its file.
    pub file: Range<u32>,
    /// The tests in which it would have changed a value.
    pub changed_in: Tests,
    /// It would have done so outside any test, as in a static initialiser. Any test may then meet
    /// what it leaves behind.
    pub runs_once: bool,
    pub may_omit_static_write: bool,
}

#[derive(Default)]
pub(super) struct Verdict {
    /// `None` if no test could judge it.
    pub status: Option<Status>,
    pub killer: Option<Killer>,
    /// The tests that passed with the fault on.
    pub unnoticed_by: Tests,
    /// The killer, and those that passed, as far as they ran no other functions than they do
    /// without the fault. That result stands for as long as no change reaches the test.
    pub lasting: Tests,
    /// The fault has changed a value in a trial.
    pub has_struck: bool,
    /// It took no trial.
    pub is_reused: bool,
}

impl Verdict {
    pub fn killed_by(self, killer: Killer, is_flaky: bool) -> Self {
        let status = if is_flaky {
            Status::FlakilyKilled
        } else {
            Status::Killed
        };
        Self {
            status: Some(status),
            killer: Some(killer),
            ..self
        }
    }

    /// For when no test is left to run. Tests with random inputs may fail to meet the fault again.
    pub fn unkilled(self) -> Self {
        let status = if self.has_struck {
            Status::Survived
        } else {
            Status::Untried
        };
        Self {
            status: (!self.unnoticed_by.is_empty()).then_some(status),
            ..self
        }
    }
}
