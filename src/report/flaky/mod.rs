//! The answers of the commands about flaky tests, in words.
