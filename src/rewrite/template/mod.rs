//! A rule's `replace`, and how it is filled in at a site with the brackets that the result needs.

mod filler;
mod parsed;
mod parts;

pub(super) use parsed::Template;
pub(crate) use parts::TEMPORARY;
pub(super) use parts::as_code;
