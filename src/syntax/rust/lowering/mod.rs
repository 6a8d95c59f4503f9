//! Walks syn's Rust tree, and builds firmcov's from it.
//!
//! A node's range is put together from its children and its outermost tokens, since asking syn for
//! the span of each expression would take time quadratic in the nesting.

mod attribute_code;
mod calls;
mod definitions;
mod expansions;
mod expressions;
mod items;
mod known_calls;
mod shadows;
mod state;
mod statements;
mod visitor;

pub(super) use state::Lowering;
