//! Threads with room for the deepest tree that a source may have.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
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
pub(crate) fn side_by_side<I: Sync, R: Send + Sync>(
    items: &[I],
    most: usize,
    work: impl Fn(&I) -> R + Sync,
) -> Vec<R> {
    let (results, next): (Vec<OnceLock<R>>, _) = (
        items.iter().map(|_| OnceLock::new()).collect(),
        AtomicUsize::new(0),
    );
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
    thread::scope(|scope| {
        for _ in 0..most.min(items.len()) {
            scope.spawn(|| {
                std::iter::from_fn(take)
                    .for_each(|index| drop(results[index].set(work(&items[index]))))
            });
        }
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
