//! Stands in for the crate `test` in a test binary, to run its tests in a chosen order: libtest sorts them by name.
//!
//! Only this crate is compiled with libtest's unstable interface; the project's own crates need no switch.
#![feature(test)]

extern crate test as libtest;

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::time::Instant;

pub use libtest::*;

/// Runs the tests that the file `$FIRMCOV_ORDER` names, a line each. The file `$FIRMCOV_JOURNAL` gets a line as each
/// ends, with its name, outcome, seconds and hits between tabs.
pub fn test_main_static(tests: &[&TestDescAndFn]) {
    let (Some(order), Some(journal)) = (env::var_os("FIRMCOV_ORDER"), env::var_os("FIRMCOV_JOURNAL")) else {
        return libtest::test_main_static(tests);
    };
    // A test may start its own binary again.
    env::remove_var("FIRMCOV_ORDER");
    let mut journal = File::options().append(true).open(journal).expect("the journal opens");
    let hits = env::var_os("FIRMCOV_HITS").and_then(|path| File::options().read(true).write(true).open(path).ok());
    let arguments: Vec<String> = env::args().collect();
    let options = test::parse_opts(&arguments).expect("no request for help").expect("valid options");
    let runs_ignored = arguments.iter().any(|argument| argument == "--ignored" || argument == "--include-ignored");
    for name in fs::read_to_string(order).expect("the order is readable").lines() {
        let test = tests.iter().find(|test| test.desc.name.as_slice() == name).expect("the test exists");
        let testfn = match test.testfn {
            StaticTestFn(function) => StaticTestFn(function),
            StaticBenchFn(function) => StaticBenchFn(function),
            _ => unreachable!("the compiler makes only static tests"),
        };
        let start = Instant::now();
        let outcome = match console::run(&options, TestDescAndFn { desc: test.desc.clone(), testfn }) {
            Ok(true) if test.desc.ignore && !runs_ignored => "skipped",
            Ok(true) => "passed",
            _ => "failed",
        };
        let seconds = start.elapsed().as_secs_f64();
        let line = format!("{name}\t{outcome}\t{seconds}\t{}\n", hits.as_ref().map(take).unwrap_or_default());
        journal.write_all(line.as_bytes()).expect("the journal has room");
    }
}

/// The slots that were hit, between spaces. They are cleared for the next test.
fn take(hits: &File) -> String {
    let mut cells = vec![0; hits.metadata().map_or(0, |file| file.len() as usize)];
    hits.read_exact_at(&mut cells, 0).expect("the hits are readable");
    let slots = cells.iter().enumerate().filter(|(_, cell)| **cell != 0).map(|(slot, _)| format!("{slot} ")).collect();
    cells.fill(0);
    hits.write_all_at(&cells, 0).expect("the hits are writable");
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
