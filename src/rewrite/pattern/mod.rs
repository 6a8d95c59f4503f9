//! A rule's `match`: ordinary code with holes, and how it is laid over a tree.

mod holes;
mod matcher;
mod parsed;
mod rule_code;

pub(super) use holes::parse_with_holes;
pub(super) use parsed::Pattern;
pub(super) use rule_code::{RuleCode, variable};
