//! The forms of probe that sources call, each built on [`crate::hit`].
