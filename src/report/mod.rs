//! The result of a run, and each form that it is written in.

pub(crate) mod audit;
pub(crate) mod cases;
mod cobertura;
mod covering_tests;
pub(crate) mod doubts;
mod entries;
pub(crate) mod flaky;
pub(crate) mod folder;
mod gate_text;
mod html;
mod java_names;
mod lcov;
mod line_hash;
mod line_records;
mod listing;
mod markdown;
mod omissions;
pub(crate) mod pointer;
mod prose;
mod quoted_code;
mod remarks;
mod result;
pub(crate) mod rules;
mod sarif;
mod tables;
mod terminal;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod transform;

pub(crate) use entries::SetAside;
pub use result::Report;
pub(crate) use result::{FORMAT_VERSION, ReportSettings};
