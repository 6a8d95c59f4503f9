//! Stands in for the crate `test` in a binary with very many tests. To run one of them, libtest
//! would first copy them all, so a suite's time would grow with the square of its size.
//!
//! Only this crate is compiled with libtest's unstable interface.
#![feature(test)]

extern crate test as libtest;

pub use libtest::*;

pub fn test_main_static(tests: &[&TestDescAndFn]) {
    // The compiler sorts the tests by name. If it didn't, the search could only miss.
    if let Some(name) = chosen_name() {
        if let Ok(index) = tests.binary_search_by(|test| test.desc.name.as_slice().cmp(&name)) {
            return libtest::test_main_static(&tests[index..=index]);
        }
    }
    libtest::test_main_static(tests)
}

/// The name after `--exact`, if there is no other filter.
fn chosen_name() -> Option<String> {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let name = arguments.pop()?;
    if arguments.last()? == "--exact" && arguments.iter().all(|it| it.starts_with("--")) {
        return Some(name);
    }
    None
}
