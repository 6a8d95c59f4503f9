//! Suspects a test of being flaky by its vocabulary, before it runs (Pinto and others; Haben and
//! others).
//!
//! A suspicion is never evidence.

mod data;
mod described;
mod evaluation;
mod features;
mod forest;
mod growing;
mod metrics;
mod model;
mod splits;
mod tree;

pub(crate) use data::parse_data;
pub(crate) use described::{DescribedTest, DescribedTests, KnownBy, TestGap};
pub(crate) use evaluation::{Evaluation, Unjudged, Validation, evaluate};
pub(crate) use features::{Feature, describe};
pub(crate) use metrics::Metrics;
pub(crate) use model::{Model, Suspicion, Word};
pub(crate) use splits::SplitName;
