//! Finding and mapping the running test's file of hits.
//!
//! A binary may have no C library, so nothing here may panic, or fill or compare a whole array: the
//! compiler would call `memset` or `memcmp` for that.

use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::{Acquire, Release};

use crate::{system, HAS_TRIED, MAP};

/// How an entry of the environment begins that names the file.
const ENTRY: &[u8] = b"FIRMCOV_HITS=";
const LONGEST_PATH: usize = 4096;
const READ_ONLY: i32 = 0;
const READ_WRITE: i32 = 2;

/// Runs before `main`, so before a test can change its environment or `errno` matters.
#[used]
#[cfg_attr(target_vendor = "apple", link_section = "__DATA,__mod_init_func")]
#[cfg_attr(not(target_vendor = "apple"), link_section = ".init_array")]
static AT_START: extern "C" fn() = attach;

/// Threads that race here each map the same file, which does no harm.
pub(crate) extern "C" fn attach() {
    crate::keep_signature();
    if HAS_TRIED.load(Acquire) {
        return;
    }
    // SAFETY: the paths end in NUL, and the file is open while it is used.
    unsafe {
        let file = match system::value_after(ENTRY) {
            Some(path) => system::open(path, READ_WRITE),
            None => open_that_of_the_group(),
        };
        if file >= 0 {
            map(file);
            system::close(file);
        }
    }
    HAS_TRIED.store(true, Release);
}

/// The file has a byte for each slot, and then one that tells firmcov that it was mapped.
unsafe fn map(file: i32) {
    let length = system::length(file);
    if length < 1 {
        return;
    }
    if let Some(cells) = system::map(file, length as usize) {
        let slots = length as usize - 1;
        cells.add(slots).write_volatile(1);
        MAP.cells.store(cells.cast(), Release);
        MAP.slots.store(slots, Release);
    }
}

/// A child that a test starts with an empty environment is still in the test's process group, and
/// Linux shows the environment of its leader.
unsafe fn open_that_of_the_group() -> i32 {
    let environment = open_environment_of(system::process_group());
    if environment < 0 {
        return -1;
    }
    let mut buffer = MaybeUninit::<[u8; LONGEST_PATH]>::uninit();
    let path = buffer.as_mut_ptr().cast::<u8>();
    let is_found = read_path(environment, path);
    system::close(environment);
    if is_found {
        system::open(path, READ_WRITE)
    } else {
        -1
    }
}

unsafe fn open_environment_of(mut process: u32) -> i32 {
    // The number's digits replace the last slashes before the file's name.
    let mut text = *b"/proc////////////environ\0";
    let path = text.as_mut_ptr();
    let mut digit = path.add(15);
    while process > 0 {
        digit.write(b'0' + (process % 10) as u8);
        digit = digit.sub(1);
        process /= 10;
    }
    system::open(path, READ_ONLY)
}

/// Looks through entries that each end in NUL, and copies the value of ours to `path`.
unsafe fn read_path(environment: i32, path: *mut u8) -> bool {
    let mut buffer = MaybeUninit::<[u8; 1024]>::uninit();
    let chunk = buffer.as_mut_ptr().cast::<u8>();
    let mut position = 0;
    let mut is_ours = true;
    loop {
        let count = system::read(environment, chunk, 1024);
        if count <= 0 {
            return false;
        }
        for index in 0..count as usize {
            let byte = chunk.add(index).read();
            if let Some(&expected) = ENTRY.get(position) {
                is_ours &= byte == expected;
            } else if is_ours && position - ENTRY.len() < LONGEST_PATH {
                path.add(position - ENTRY.len()).write(byte);
                if byte == 0 {
                    return true;
                }
            }

            position += 1;
            if byte == 0 {
                position = 0;
                is_ours = true;
            }
        }
    }
}
