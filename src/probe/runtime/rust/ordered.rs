//! Stands in for the crate `test` in a test binary, to run its tests in a chosen order: libtest
//! sorts them by name.
//!
//! Only this crate is compiled with libtest's unstable interface.
#![feature(test)]

extern crate test as libtest;

use std::env;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::time::Instant;

pub use libtest::*;

/// Runs the tests that the file `$FIRMCOV_ORDER` names, a line each. The file `$FIRMCOV_JOURNAL`
/// gets a line as each ends, with its name, outcome, seconds and hits between tabs.
pub fn test_main_static(tests: &[&TestDescAndFn]) {
    let order = match env::var_os("FIRMCOV_ORDER") {
        Some(path) => fs::read_to_string(path).expect("the order is readable"),
        None => return libtest::test_main_static(tests),
    };
    // A test may start its own binary again.
    env::remove_var("FIRMCOV_ORDER");
    let hits = env::var_os("FIRMCOV_HITS").expect("a file for the hits");
    let journal = env::var_os("FIRMCOV_JOURNAL").expect("a file for the journal");
    let mut journal = File::options().append(true).open(journal).expect("the journal opens");

    let arguments: Vec<String> = env::args().collect();
    let options = test::parse_opts(&arguments).expect("no call for help").expect("valid options");
    let runs_ignored = arguments.iter().any(|it| it == "--ignored" || it == "--include-ignored");

    for name in order.lines() {
        let test = copy_of(name, tests);
        let is_skipped = test.desc.ignore && !runs_ignored;
        let start = Instant::now();
        let outcome = match console::run(&options, test) {
            Ok(true) if is_skipped => "skipped",
            Ok(true) => "passed",
            _ => "failed",
        };
        let seconds = start.elapsed().as_secs_f64();
        let line = format!("{name}\t{outcome}\t{seconds}\t{}\n", take_hits(hits.as_ref()));
        journal.write_all(line.as_bytes()).expect("the journal has room");
    }
}

fn copy_of(name: &str, tests: &[&TestDescAndFn]) -> TestDescAndFn {
    let test = tests.iter().find(|it| it.desc.name.as_slice() == name).expect("the test exists");
    let testfn = match test.testfn {
        StaticTestFn(function) => StaticTestFn(function),
        StaticBenchFn(function) => StaticBenchFn(function),
        _ => unreachable!("the compiler makes only static tests"),
    };
    TestDescAndFn { desc: test.desc.clone(), testfn }
}

/// The slots that were hit, between spaces. They are cleared for the next test.
fn take_hits(path: &Path) -> String {
    let mut cells = Vec::new();
    File::open(path).and_then(|mut file| file.read_to_end(&mut cells)).expect("readable hits");
    // The last byte is no slot.
    cells.pop();

    let mut slots = String::new();
    for (slot, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| **cell != 0) {
        slots += &format!("{slot} ");
        *cell = 0;
    }
    let file = File::options().write(true).open(path);
    file.and_then(|mut file| file.write_all(&cells)).expect("writable hits");
    slots
}

mod console {
    /// Older versions of libtest take a plain `Vec`, and have neither of these names.
    struct TestList;

    enum TestListOrder {
        Unsorted,
    }

    impl TestList {
        fn new<T>(tests: Vec<T>, _: TestListOrder) -> Vec<T> {
            tests
        }
    }

    /// Whether the test passed or was ignored.
    pub fn run(options: &libtest::TestOpts, test: libtest::TestDescAndFn) -> std::io::Result<bool> {
        // Where libtest has those names, they shadow ours.
        use libtest::*;
        run_tests_console(options, TestList::new(vec![test], TestListOrder::Unsorted))
    }
}
