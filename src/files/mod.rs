//! Reading and writing files, with errors that name them.

mod disk;
mod legacy_text;
mod paths;
mod source_encoding;
mod text;
mod versions;

pub(crate) use disk::{
    entries_of, readable, remove, require_no_detour, write_if_different, write_whole,
};
pub(crate) use paths::{normalized, path_between, relative};
pub(crate) use source_encoding::SourceEncoding;
pub(crate) use text::read_text;
pub(crate) use versions::{fault_in, parse_toml, require_version};
