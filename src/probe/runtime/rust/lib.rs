//! The runtime of probed Rust code, compiled as the crate `__firmcov` by the project's own compiler.
//!
//! A hit is a byte in a file that the process maps, so it needs no flush: it survives an abort or a kill, and
//! threads and child processes share it. There is no lock and no allocation, and nothing of `std`, which a project
//! may have to do without.
#![no_std]

mod probes;
pub use probes::*;

#[cfg(unix)]
mod attach;

use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize};

/// The mapped file, of which `SLOTS` bytes may be used. `SLOTS` is set after it.
static CELLS: AtomicPtr<AtomicU8> = AtomicPtr::new(null_mut());
static SLOTS: AtomicUsize = AtomicUsize::new(0);
static HAS_TRIED: AtomicBool = AtomicBool::new(false);

/// Records that the running test reached `slot`. Outside a test it does nothing.
// A call into optimised code runs faster, and compiles faster, than a copy in the project's unoptimised code.
#[inline(never)]
pub fn hit(slot: u32) {
    if !mark(slot) && !HAS_TRIED.load(Acquire) {
        attach_and_mark(slot);
    }
}

#[inline(always)]
fn mark(slot: u32) -> bool {
    let is_mapped = (slot as usize) < SLOTS.load(Acquire);
    if is_mapped {
        // SAFETY: the mapping is `SLOTS` long, and is never unmapped.
        let cell = unsafe { &*CELLS.load(Relaxed).add(slot as usize) };
        // Threads that only read don't fight over the cache line.
        if cell.load(Relaxed) == 0 {
            cell.store(1, Relaxed);
        }
    }
    is_mapped
}

/// For a probe in a constructor that runs before ours.
#[cold]
#[inline(never)]
fn attach_and_mark(slot: u32) {
    #[cfg(unix)]
    attach::attach();
    mark(slot);
}
