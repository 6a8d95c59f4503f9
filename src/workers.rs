//! Threads with room for the deepest tree that a source may have.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::syntax::STACK_BYTES;

/// Does `work` on a thread of its own. A panic there is a fault in firmcov.
pub(crate) fn with_deep_stack<R: Send>(work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
    thread::scope(|scope| {
        let thread = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work);
        let ended = thread
            .map_err(|cause| Error::input(format!("cannot start a thread: {cause}")))?
            .join();
        ended.unwrap_or_else(|_| {
            Err(Error::internal(
                "the panic above is a fault in firmcov; please report it",
            ))
        })
    })
}

/// For work on trees. The results keep the order of `items`.
pub(crate) fn in_parallel<I: Sync, R: Send>(items: &[I], work: impl Fn(&I) -> R + Sync) -> Vec<R> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    match POOL.get_or_init(|| {
        ThreadPoolBuilder::new()
            .stack_size(STACK_BYTES)
            .build()
            .ok()
    }) {
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}

/// For work that mostly waits on child processes: at most `most` items at once, begun in order.
pub(crate) fn side_by_side<Item: Sync, Answer: Send>(
    items: &[Item],
    most: usize,
    work: impl Fn(&Item) -> Result<Answer> + Sync,
) -> Result<Vec<Answer>> {
    try_side_by_side(items, most, |_| Ok(()), |item, ()| work(item))
}

/// As [`side_by_side`], where each worker has a state, such as its files, that `make_state` makes
/// from its number. The answers keep the order of `items`. After an error no further item begins.
pub(crate) fn try_side_by_side<'i, Item: Sync, State, Answer: Send>(
    items: &'i [Item],
    most: usize,
    make_state: impl Fn(usize) -> Result<State> + Sync,
    work: impl Fn(&'i Item, &mut State) -> Result<Answer> + Sync,
) -> Result<Vec<Answer>> {
    let next = AtomicUsize::new(0);
    let answers = Mutex::new(BTreeMap::new());
    let take_turns = |number: usize| -> Result<()> {
        let mut state = make_state(number)?;
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return Ok(());
            };
            let answer = work(item, &mut state)?;
            let mut answers = answers.lock().unwrap_or_else(PoisonError::into_inner);
            answers.insert(index, answer);
        }
    };
    let stop_the_others = |_: &Error| next.store(items.len(), Ordering::Relaxed);

    thread::scope(|scope| {
        let mut workers = Vec::new();
        for number in 0..most.max(1).min(items.len()) {
            let take_turns = &take_turns;
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                take_turns(number).inspect_err(stop_the_others)
            });
            workers.push(worker.map_err(no_thread).inspect_err(stop_the_others)?);
        }
        for worker in workers {
            worker.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(())
    })?;
    let answers = answers.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(answers.into_values().collect())
}

fn no_thread(cause: impl Display) -> Error {
    Error::input(format!(
        "cannot start a thread: {cause}; raise the limits on memory and processes"
    ))
}
