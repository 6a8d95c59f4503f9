//! Finds the tests in a source file, with their text.

mod body;
mod java;
mod marks;
mod rust;

pub(crate) use body::TestBody;
pub(crate) use java::{JavaClass, java_classes};
pub(crate) use marks::Mark;
pub(crate) use rust::rust_tests;
