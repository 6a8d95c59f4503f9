//! Tells a regression from flaky noise, by Robinson and Sexton's method: a baseline of jobs, and
//! one retry of the failures. Failures with one symptom form a cluster.

mod baseline;
mod cluster_judge;
mod discovery;
mod failures;
mod job;
mod missing;
mod repeats;
mod unchanged;
mod verdict;

pub(crate) use baseline::{FEWEST_JOBS, Signature};
pub(crate) use discovery::discovery_curve;
pub(crate) use failures::Excuse;
pub(crate) use job::{JudgedJob, triage};
pub(crate) use unchanged::slots_of_edits;
pub(crate) use verdict::{Cluster, ClusterReason, Conclusion, Suspicious, Triage, TriageVerdict};
