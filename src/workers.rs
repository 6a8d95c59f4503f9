//! The one pool of threads, whose stacks hold the deepest tree that a source may have, and threads
//! for work that waits on child processes.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::os::address_space_limit;

/// Enough for a source at the limits on nesting. Pages that are never touched cost only addresses.
const FULL_STACK_BYTES: u64 = 512 << 20;
const LEAST_STACK_BYTES: u64 = 8 << 20;
/// Under `ulimit -v`, stacks take no more than one part in this many of the addresses.
const PARTS_OF_ADDRESS_SPACE: u64 = 4;
/// Stacks shrink until there is room for so many threads: the command's own, and two of the pool.
const FEWEST_THREADS: u64 = 3;

#[derive(Debug, PartialEq)]
struct Stacks {
    bytes: usize,
    pool_threads: usize,
}

impl Stacks {
    fn within(address_space: Option<u64>, processors: usize) -> Self {
        let room = address_space.unwrap_or(u64::MAX) / PARTS_OF_ADDRESS_SPACE;
        let mut bytes = FULL_STACK_BYTES;
        while bytes * FEWEST_THREADS > room && bytes > LEAST_STACK_BYTES {
            bytes /= 2;
        }
        let pool_threads = (room / bytes).saturating_sub(1).clamp(1, processors as u64);
        Self {
            bytes: bytes as usize,
            pool_threads: pool_threads as usize,
        }
    }
}

static STACKS: LazyLock<Stacks> = LazyLock::new(|| {
    let processors = thread::available_parallelism().map_or(1, usize::from);
    Stacks::within(address_space_limit(), processors)
});

/// Without threads of its own, a process does the work one item at a time.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().num_threads(STACKS.pool_threads);
    builder.stack_size(STACKS.bytes).build().ok()
});

/// By how much the stacks, and so the limits on nesting, are smaller than usual.
pub(crate) fn stack_shrinkage() -> usize {
    FULL_STACK_BYTES as usize / STACKS.bytes
}

/// Does `work` on a thread of its own. A panic there is a fault in firmcov.
pub(crate) fn with_deep_stack<Answer: Send>(
    work: impl FnOnce() -> Result<Answer> + Send,
) -> Result<Answer> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACKS.bytes);
        let thread = builder.spawn_scoped(scope, work).map_err(no_thread)?;
        match thread.join() {
            Ok(answer) => answer,
            Err(_) => Err(Error::internal(
                "the panic above is a fault in firmcov; please report it",
            )),
        }
    })
}

/// For work that keeps a processor busy. The answers keep the order of `items`.
pub(crate) fn in_parallel<'i, Item: Sync, Answer: Send>(
    items: &'i [Item],
    work: impl Fn(&'i Item) -> Answer + Sync,
) -> Vec<Answer> {
    match &*POOL {
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}

/// As [`in_parallel`], for work that can fail. The error is that of the first item that failed.
pub(crate) fn try_in_parallel<'i, Item: Sync, Answer: Send>(
    items: &'i [Item],
    work: impl Fn(&'i Item) -> Result<Answer> + Sync,
) -> Result<Vec<Answer>> {
    in_parallel(items, work).into_iter().collect()
}

/// Does two jobs that each keep a processor busy.
pub(crate) fn both<One: Send, Other: Send>(
    one: impl FnOnce() -> One + Send,
    other: impl FnOnce() -> Other + Send,
) -> (One, Other) {
    match &*POOL {
        Some(pool) => pool.join(one, other),
        None => (one(), other()),
    }
}

/// For a value of millions of parts, so that the end of the process needn't wait for them.
pub(crate) fn drop_in_background(value: impl Send + 'static) {
    if let Some(pool) = &*POOL {
        pool.spawn(move || drop(value));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stacks_and_threads_fit_into_the_address_space() {
        assert_eq!(
            Stacks::within(None, 64),
            Stacks {
                bytes: 512 << 20,
                pool_threads: 64
            }
        );
        assert_eq!(
            Stacks::within(Some(1_000_000 << 10), 64),
            Stacks {
                bytes: 64 << 20,
                pool_threads: 2
            }
        );
        assert_eq!(
            Stacks::within(Some(1 << 20), 64),
            Stacks {
                bytes: 8 << 20,
                pool_threads: 1
            }
        );
    }

    #[test]
    fn answers_keep_their_order_and_an_error_stops_the_rest() {
        assert_eq!(
            side_by_side(&[1, 2, 3, 4], 3, |number| Ok(number * 2)).unwrap(),
            [2, 4, 6, 8]
        );
        let begun = AtomicUsize::new(0);
        let failing = |_: &u8| -> Result<()> {
            begun.fetch_add(1, Ordering::Relaxed);
            Err(Error::input("no"))
        };
        assert!(side_by_side(&[1, 2, 3], 1, failing).is_err());
        assert_eq!(begun.into_inner(), 1);
    }
}
