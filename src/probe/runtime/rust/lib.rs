//! The runtime of probed Rust code, compiled as `__firmcov` by the project's own compiler.
//!
//! A hit is a byte in a file that the process maps, so it needs no flush: it survives an abort or a
//! kill, and threads and child processes share it. There is no lock and no allocation, and nothing
//! of `std`, which a project may have to do without.
#![no_std]
#![cfg_attr(const_probes, feature(const_eval_select, const_mut_refs, core_intrinsics))]

#[macro_use]
mod constant;
mod ranks;

mod cases;
mod faults;
mod numbers;
mod probes;
pub use cases::*;
pub use faults::*;
pub use numbers::*;
pub use probes::*;

/// The compiler notes each variable that it is asked for, which shows that the code was compiled.
pub use core::option_env as mark;

/// A block of this crate's edition, which keeps the temporaries of its value until the end of the
/// statement round it. A block of 2024 would drop them at once.
#[macro_export]
macro_rules! block {
    ($($code:tt)*) => { { $($code)* } };
}

#[cfg(unix)]
mod attach;

#[cfg(unix)]
#[cfg_attr(
    all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64"),
    path = "system_linux.rs"
)]
#[cfg_attr(
    not(all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64")),
    path = "system_libc.rs"
)]
mod system;

use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize};

/// The mapped file. `slots` is set after `cells`, and says how many of them may be used.
#[repr(C)]
struct Map {
    cells: AtomicPtr<AtomicU8>,
    slots: AtomicUsize,
}

static MAP: Map = Map { cells: AtomicPtr::new(null_mut()), slots: AtomicUsize::new(0) };
static HAS_TRIED: AtomicBool = AtomicBool::new(false);

/// firmcov looks for this in a binary that mapped no file, to learn whether it should have.
static SIGNATURE: [u8; 17] = *b"\x01firmcov runtime\x02";

/// Keeps the linker from dropping the signature.
#[inline(always)]
fn keep_signature() {
    // SAFETY: the pointer is that of a static.
    unsafe { SIGNATURE.as_ptr().read_volatile() };
}

probe! {
    /// Records that the running test reached `slot`. Outside a test it does nothing.
    // A call into optimised code runs faster, and compiles faster, than a copy in the project's
    // unoptimised code.
    #[inline(never)]
    pub fn hit(slot: u32) {
        if !mark(slot) && !HAS_TRIED.load(Acquire) {
            attach_and_mark(slot);
        }
    } const {}
}

probe! {
    /// [`hit`] without the call, for loops. It is slower to compile, and relies on an earlier probe
    /// to map the file.
    // Unoptimised code calls a function even for an atomic store, so this is `mark` in assembly.
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64"))]
    #[inline(always)]
    pub fn hit_often(slot: u32) {
        // SAFETY: as in `mark`. On x86-64 each of these loads and stores is atomic, and loads
        // keep their order.
        unsafe {
            core::arch::asm!(
                "cmp {slot}, [{map} + 8]",
                "jae 2f",
                "mov {map}, [{map}]",
                "cmp byte ptr [{map} + {slot}], 0",
                "jne 2f",
                "mov byte ptr [{map} + {slot}], 1",
                "2:",
                slot = in(reg) slot as usize,
                map = inout(reg) &MAP => _,
                options(nostack),
            );
        }
    } const {}
}

#[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64")))]
pub use hit as hit_often;

#[inline(always)]
fn mark(slot: u32) -> bool {
    let is_mapped = (slot as usize) < MAP.slots.load(Acquire);
    if is_mapped {
        // SAFETY: the mapping is `slots` long, and is never unmapped.
        let cell = unsafe { &*MAP.cells.load(Relaxed).add(slot as usize) };
        // Threads that only read don't fight over the cache line.
        if cell.load(Relaxed) == 0 {
            cell.store(1, Relaxed);
        }
    }
    is_mapped
}

#[inline(always)]
fn is_marked(slot: u32) -> bool {
    // SAFETY: as in `mark`.
    (slot as usize) < MAP.slots.load(Acquire)
        && unsafe { &*MAP.cells.load(Relaxed).add(slot as usize) }.load(Relaxed) != 0
}

/// [`is_marked`] for the project's unoptimised code, as [`hit_often`] is [`mark`].
#[cfg(all(target_arch = "x86_64", target_pointer_width = "64"))]
#[inline(always)]
fn is_marked_inline(slot: u32) -> bool {
    let cell: u32;
    // SAFETY: as in `hit_often`.
    unsafe {
        core::arch::asm!(
            "xor {cell:e}, {cell:e}",
            "cmp {slot}, [{map} + 8]",
            "jae 2f",
            "mov {map}, [{map}]",
            "movzx {cell:e}, byte ptr [{map} + {slot}]",
            "2:",
            slot = in(reg) slot as usize,
            map = inout(reg) &MAP => _,
            cell = out(reg) cell,
            options(nostack),
        );
    }
    cell != 0
}

#[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64")))]
use is_marked as is_marked_inline;

/// For a probe in a constructor that runs before ours, or in a binary that runs none.
#[cold]
#[inline(never)]
fn attach_and_mark(slot: u32) {
    keep_signature();
    #[cfg(unix)]
    system::call_from_anywhere(attach::attach);
    mark(slot);
}
