//! The union of two measurements of the same sources, built in different ways.
//!
//! Each build keeps slots of its own. An element or case that both compile is known by its place,
//! and gets the slots of both.

mod code;
mod omissions;
mod slots;
mod tests_run;

use std::mem;

pub(super) use tests_run::add_outcomes;

use crate::coverage::Measurement;

pub(super) fn add_build(whole: &mut Measurement, mut build: Measurement) {
    let first_free = slots::first_free(whole);
    slots::move_up(&mut build, first_free);
    // A function now has slots in each build, which one range can't tell.
    whole.slot_owners.clear();

    whole.outside_tests |= &build.outside_tests;
    tests_run::add_tests(&mut whole.tests, mem::take(&mut build.tests));
    add_new(&mut whole.warnings, mem::take(&mut build.warnings));
    omissions::add_omissions(whole, &mut build);
    code::add_code(whole, build.files, build.variants);
}

pub(super) fn add_new<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}
