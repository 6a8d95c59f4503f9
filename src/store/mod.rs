//! What firmcov remembers of a project, in one SQLite file: runs, test outcomes, and the evidence
//! of flakiness.
//!
//! Each change is one transaction, so a kill leaves the file whole, and several processes may share
//! it.

mod database;
mod encoding;
mod evidence;
mod flakes;
mod history;
mod import;
mod invocations;
mod kept;
mod orders;
mod outcomes;
mod own_runs;
mod runs;
mod symptoms;
mod times;

pub(crate) use database::{DEFAULT_LAPSE_DAYS, Store};
pub(crate) use encoding::{decode, encode, encode_measured};
pub(crate) use evidence::{Evidence, LISTED_BY_USER};
pub(crate) use flakes::{Flake, SeenIn};
pub(crate) use history::{JobChoice, StoredHistory};
pub(crate) use import::{Commit, ImportContext, Imported};
pub(crate) use kept::Kept;
pub(crate) use orders::OrderEvidence;
pub(crate) use outcomes::TestOutcome;
pub(crate) use own_runs::OwnJob;
pub(crate) use runs::{Basis, Recall, RunContext, StoredRun};
