//! The answer of `history report`, and its page: one file, with no script.

mod answer;
mod charts;
mod sections;

pub(crate) use answer::HistoryReport;
pub(crate) use sections::{OPENING, page};
