//! What the runtime asks of Linux on x86-64. It needs no C library, so that a freestanding binary
//! still links.

use core::arch::asm;

const READ: usize = 0;
const OPEN: usize = 2;
const CLOSE: usize = 3;
const LSEEK: usize = 8;
const MMAP: usize = 9;
const GETPGRP: usize = 111;

const SEEK_END: usize = 2;
const PROT_READ_WRITE: usize = 3;
const MAP_SHARED: usize = 1;

/// A negative answer is an error.
#[inline(always)]
unsafe fn system_call(number: usize, arguments: [usize; 5]) -> isize {
    let answer;
    asm!(
        "syscall",
        inlateout("rax") number as isize => answer,
        in("rdi") arguments[0],
        in("rsi") arguments[1],
        in("rdx") arguments[2],
        in("r10") arguments[3],
        in("r8") arguments[4],
        in("r9") 0_usize,
        lateout("rcx") _,
        lateout("r11") _,
        options(nostack),
    );
    answer
}

/// The value of a variable. `entry` is its name and `=`.
pub unsafe fn value_after(entry: &[u8]) -> Option<*const u8> {
    // A weak symbol has the address 0 where no library defines it.
    let environ: *const *const *const u8;
    asm!(
        ".weak environ",
        "mov {}, [rip + environ@GOTPCREL]",
        out(reg) environ,
        options(nostack),
    );
    if environ.is_null() || environ.read().is_null() {
        return None;
    }

    let mut entries = environ.read();
    while !entries.read().is_null() {
        let text = entries.read();
        let mut matched = 0;
        while entry.get(matched) == Some(&text.add(matched).read()) {
            matched += 1;
        }
        if matched == entry.len() {
            return Some(text.add(matched));
        }
        entries = entries.add(1);
    }
    None
}

pub unsafe fn process_group() -> u32 {
    system_call(GETPGRP, [0; 5]) as u32
}

pub unsafe fn open(path: *const u8, flags: i32) -> i32 {
    system_call(OPEN, [path as usize, flags as usize, 0, 0, 0]) as i32
}

pub unsafe fn read(file: i32, bytes: *mut u8, count: usize) -> isize {
    system_call(READ, [file as usize, bytes as usize, count, 0, 0])
}

pub unsafe fn length(file: i32) -> isize {
    system_call(LSEEK, [file as usize, 0, SEEK_END, 0, 0])
}

pub unsafe fn map(file: i32, length: usize) -> Option<*mut u8> {
    let address = system_call(MMAP, [0, length, PROT_READ_WRITE, MAP_SHARED, file as usize]);
    if address < 0 {
        return None;
    }
    Some(address as *mut u8)
}

pub unsafe fn close(file: i32) {
    system_call(CLOSE, [file as usize, 0, 0, 0, 0]);
}

/// Under a `_start` that is written in Rust, the stack isn't aligned as optimised code expects.
pub fn call_from_anywhere(function: extern "C" fn()) {
    // SAFETY: the callee preserves `r12`, from which the stack pointer is restored.
    unsafe {
        asm!(
            "mov r12, rsp",
            "and rsp, -16",
            "call rax",
            "mov rsp, r12",
            in("rax") function,
            out("r12") _,
            clobber_abi("C"),
        );
    }
}
