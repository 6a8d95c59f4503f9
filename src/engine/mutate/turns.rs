//! Keeps a test from running beside itself, where it could meet its own files or ports.

use std::sync::{Condvar, Mutex, PoisonError};

use super::suite::Tests;

#[derive(Default)]
pub(super) struct Turns {
    running: Mutex<Tests>,
    ended: Condvar,
}

impl Turns {
    /// Does `work` once no other tester runs any of these tests.
    pub fn run<Answer>(&self, tests: &Tests, work: impl FnOnce() -> Answer) -> Answer {
        let lock = || self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let free = self.ended.wait_while(lock(), |it| !it.is_disjoint(tests));
        *free.unwrap_or_else(PoisonError::into_inner) |= tests;
        let answer = work();
        *lock() -= tests;
        self.ended.notify_all();
        answer
    }
}

/// Neighbouring faults have the same tests, so each tester takes from another part of the list.
pub(super) fn interleaved(items: &[usize], testers: usize) -> Vec<usize> {
    let part = items.len().div_ceil(testers.max(1));
    let mut placed: Vec<(usize, &usize)> = items.iter().enumerate().collect();
    placed.sort_by_key(|(index, _)| index % part);
    placed.into_iter().map(|(_, &item)| item).collect()
}
