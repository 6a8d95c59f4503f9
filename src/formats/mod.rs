//! Readers of other tools' files: JUnit XML, and the coverage of JaCoCo, Cobertura, LCOV and
//! coverage.py.

mod coveragepy;
mod detect;
mod fields;
mod history;
mod identity;
mod invocations;
mod junit;
mod lcov;
mod line_coverage;
mod measure;
mod noise;
mod outcomes;
mod reports;
mod symptom;
mod traces;
mod xml;
mod xml_coverage;

pub(crate) use detect::{Content, Format, read};
pub(crate) use history::{Job, JobHistory, SymptomId};
pub(crate) use identity::{OurTests, imported_id};
pub(crate) use invocations::{InvocationId, InvocationIds, InvocationSet, without_invocation};
pub(crate) use junit::{ReportedOutcome, ReportedTest};
pub(crate) use line_coverage::Covered;
pub use line_coverage::{CoveragePoint, LineCoverage};
pub(crate) use measure::{CoverageGap, measurement_of};
pub(crate) use outcomes::add_outcomes;
pub(crate) use reports::{ReportDigest, ReportFiles, TestReport, is_xml, no_reports};
pub(crate) use symptom::Symptom;
