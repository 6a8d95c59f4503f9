//! A project's production sources: found, decoded and parsed, with a key for each function.

mod const_functions;
mod digest;
mod doc_examples;
mod file;
mod filter;
mod functions;
mod loader;
mod places;
mod reach;
mod unbuilt;

pub(crate) use digest::digest_of_project;
pub(crate) use file::Source;
pub(crate) use filter::SourceFilter;
pub(crate) use functions::{function_key, named_functions, owning_function};
pub(crate) use loader::Sources;
pub(crate) use places::{offset_at, place, place_of_head};
pub(crate) use unbuilt::{changed_strangers, unbuilt_parts};
