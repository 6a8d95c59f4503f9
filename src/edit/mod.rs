//! Edits by byte range, for rules and probes alike. Edits may nest, and every byte of the result
//! remembers where it came from.

mod apply;
mod origins;
mod pieces;

pub(crate) use apply::{Edited, apply};
pub(crate) use origins::{Origins, Replacement, WrittenPiece};
pub(crate) use pieces::{Edit, Piece};
