//! Source text without its layout and comments, so that code can be recognised after it has moved.

mod predicates;
mod stream;
mod words;

pub(super) use predicates::{Predicate, SplitBound, operands, split_bounds};
pub(super) use stream::Tokens;
pub(super) use words::{readable, split};
