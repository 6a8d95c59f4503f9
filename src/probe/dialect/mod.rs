//! How each language spells a probe, and where it has room for one.

mod java;
mod java_expressions;
mod rust;
mod spelling;

pub(crate) use java_expressions::learn_void_call;
pub(super) use spelling::{Action, Comparison, Dialect, SplitArm};

use crate::language::Language;
use crate::syntax::Tree;

pub(super) fn dialect_of(tree: &Tree) -> &'static dyn Dialect {
    match tree.language {
        Language::Java => &java::Java,
        // In 2015 a path from the root doesn't lead to other crates.
        Language::Rust if tree.edition == 2015 => &rust::Rust {
            runtime: "__firmcov::",
        },
        Language::Rust => &rust::Rust {
            runtime: "::__firmcov::",
        },
    }
}
