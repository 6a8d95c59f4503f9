//! Splits a change in coverage into what tests earned, what the shape of the code gave, and what
//! came and went.
//!
//! `functions` pairs the functions of two revisions. A pair with the same code is compared element
//! by element in `unchanged`. For any other, `outline` describes each side in words that outlast a
//! refactoring, and `changed` finds what the two have in common.

mod changed;
mod comparison;
mod functions;
mod ledger;
mod macros;
mod outline;
mod pairs;
mod results;
mod shares;
mod suites;
mod totals;
mod trials;
mod unchanged;

pub(crate) use comparison::audit;
pub(crate) use results::{Apart, Audit, AuditVerdict, Change, FunctionChange, Share};
pub(crate) use suites::Revision;
pub(crate) use trials::{Event, Trial};
