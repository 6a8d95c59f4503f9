//! The words of the commands about flaky tests. An answer displays as its text for a terminal, and
//! serialises as what `--json` prints.

mod evidence;
mod explain;
pub(crate) mod explain_page;
pub(crate) mod history;
pub(crate) mod history_page;
pub(crate) mod inspect;
pub(crate) mod list;
pub(crate) mod orders;
pub(crate) mod predict;
pub(crate) mod quarantine;
pub(crate) mod rank;
pub(crate) mod retry_lists;
pub(crate) mod triage;
pub(crate) mod triage_markdown;
pub(crate) mod verify;
