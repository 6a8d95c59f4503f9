//! One function at one revision, described so that its code and its cases can be found again after
//! a refactoring.

mod conditions;
mod described;
mod gains;
mod kept;
mod outline;
mod parts;
mod trial;

pub(super) use conditions::Condition;
pub(super) use described::Shape;
pub(super) use parts::Parts;
