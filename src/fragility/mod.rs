//! How much coverage survives rewriting and flaky tests. Pure functions of a measurement: no files,
//! no processes.

pub(crate) mod audit;
mod extensions;
mod figures;
mod finding;
mod findings;
mod folding;
mod gates;
mod indices;
mod nearest;
mod policy;
mod ranking;
mod selection;
mod variant_cases;
mod worth;

pub(crate) use extensions::Extensions;
pub(crate) use figures::{Analysis, CaseCount, Figures, Standing, Witnesses};
pub use finding::Finding;
pub(crate) use findings::{CaseWording, Findings};
pub(crate) use gates::{Mend, Verdict, judge_gates};
pub(crate) use indices::Indices;
pub use indices::{FragilityIndex, Loss};
pub(crate) use nearest::NearestTests;
pub(crate) use policy::{Gates, Percent, Policy, ScopeGlobs};
pub(crate) use selection::JudgedPart;
