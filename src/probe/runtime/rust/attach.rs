//! Finding and mapping the running test's file of hits.

use core::ffi::{c_char, c_int, c_long, c_void};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Release};

use crate::{HAS_TRIED, MAP};

const VARIABLE: &[u8] = b"FIRMCOV_HITS\0";
const O_RDONLY: c_int = 0;
const O_RDWR: c_int = 2;
const SEEK_END: c_int = 2;
const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;

extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    fn getpgrp() -> c_int;
    fn snprintf(text: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn read(file: c_int, bytes: *mut c_void, count: usize) -> isize;
    fn lseek(file: c_int, offset: c_long, whence: c_int) -> c_long;
    fn mmap(at: *mut c_void, length: usize, access: c_int, flags: c_int, file: c_int, offset: c_long) -> *mut c_void;
    fn close(file: c_int) -> c_int;
}

/// Runs before `main`, so before a test can change its environment or `errno` matters.
#[used]
#[cfg_attr(target_vendor = "apple", link_section = "__DATA,__mod_init_func")]
#[cfg_attr(not(target_vendor = "apple"), link_section = ".init_array")]
static AT_START: extern "C" fn() = attach;

/// Threads that race here each map the same file, which does no harm.
pub(crate) extern "C" fn attach() {
    if HAS_TRIED.load(Acquire) {
        return;
    }
    // SAFETY: the C functions get NUL-terminated strings, and buffers of the lengths that they are told.
    unsafe {
        let path = getenv(VARIABLE.as_ptr().cast());
        let file = if path.is_null() { open_that_of_the_group() } else { open(path, O_RDWR) };
        if file >= 0 {
            let length = lseek(file, 0, SEEK_END) as usize;
            let cells = mmap(null_mut(), length, PROT_READ_WRITE, MAP_SHARED, file, 0);
            if cells as isize != -1 {
                MAP.cells.store(cells.cast(), Release);
                MAP.slots.store(length, Release);
            }
            close(file);
        }
    }
    HAS_TRIED.store(true, Release);
}

/// A child that a test starts with an empty environment is still in the test's process group, and Linux shows the
/// environment of its leader.
unsafe fn open_that_of_the_group() -> c_int {
    let (mut entry, mut length, mut chunk, mut file) = ([0_u8; 4200], 0, [0_u8; 1024], -1);
    let name = &VARIABLE[..VARIABLE.len() - 1];
    // SAFETY: as above; the last byte of `entry` is never written.
    unsafe {
        snprintf(chunk.as_mut_ptr().cast(), chunk.len(), b"/proc/%d/environ\0".as_ptr().cast(), getpgrp());
        let environment = open(chunk.as_ptr().cast(), O_RDONLY);
        while file < 0 {
            let count = read(environment, chunk.as_mut_ptr().cast(), chunk.len());
            let Some(bytes @ [_, ..]) = chunk.get(..count as usize) else { break };
            for &byte in bytes {
                if length < entry.len() - 1 {
                    entry[length] = byte;
                }
                length = if byte == 0 { 0 } else { length + 1 };
                if byte == 0 && file < 0 && entry.starts_with(name) && entry[name.len()] == b'=' {
                    file = open(entry[name.len() + 1..].as_ptr().cast(), O_RDWR);
                }
            }
        }
        close(environment);
    }
    file
}
