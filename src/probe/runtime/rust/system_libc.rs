//! What the runtime asks of the operating system, through the C library.

use core::ffi::{c_char, c_int, c_long};
use core::ptr::null_mut;

const SEEK_END: c_int = 2;
const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;

mod c {
    use core::ffi::{c_char, c_int, c_long, c_void};

    extern "C" {
        pub fn getenv(name: *const c_char) -> *const c_char;
        pub fn getpgrp() -> c_int;
        pub fn open(path: *const c_char, flags: c_int, ...) -> c_int;
        pub fn read(file: c_int, bytes: *mut c_void, count: usize) -> isize;
        pub fn lseek(file: c_int, offset: c_long, whence: c_int) -> c_long;
        pub fn close(file: c_int) -> c_int;
        pub fn mmap(
            at: *mut c_void,
            length: usize,
            access: c_int,
            flags: c_int,
            file: c_int,
            offset: c_long,
        ) -> *mut c_void;
    }
}

/// The value of a variable. `entry` is its name, of fewer than 32 bytes, and `=`.
pub unsafe fn value_after(entry: &[u8]) -> Option<*const u8> {
    let mut name = [0 as c_char; 32];
    for (letter, &byte) in name.iter_mut().zip(entry) {
        if byte != b'=' {
            *letter = byte as c_char;
        }
    }
    let value = c::getenv(name.as_ptr());
    if value.is_null() {
        return None;
    }
    Some(value.cast())
}

pub unsafe fn process_group() -> u32 {
    c::getpgrp() as u32
}

pub unsafe fn open(path: *const u8, flags: i32) -> i32 {
    c::open(path.cast(), flags)
}

pub unsafe fn read(file: i32, bytes: *mut u8, count: usize) -> isize {
    c::read(file, bytes.cast(), count)
}

pub unsafe fn length(file: i32) -> isize {
    c::lseek(file, 0, SEEK_END) as isize
}

pub unsafe fn map(file: i32, length: usize) -> Option<*mut u8> {
    let start: c_long = 0;
    let address = c::mmap(null_mut(), length, PROT_READ_WRITE, MAP_SHARED, file, start);
    if address as isize == -1 {
        return None;
    }
    Some(address.cast())
}

pub unsafe fn close(file: i32) {
    c::close(file);
}

pub fn call_from_anywhere(function: extern "C" fn()) {
    function();
}
