//! The cases that a variant tells apart and the original doesn't. Pure functions of two trees and
//! their elements, which serve both engines.

mod collector;
mod detectors;
mod new_guards;

pub(crate) use collector::CountedVersions;
pub(crate) use detectors::cases_by_site;
