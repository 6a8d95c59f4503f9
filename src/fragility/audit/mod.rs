//! Splits a change in coverage into what tests earned, what the shape of the code gave, and what
//! came and went.

mod comparison;
mod functions;
mod refactorings;
mod results;
mod shape;
mod shares;
mod tokens;

pub(crate) use comparison::audit;
pub(crate) use results::{Apart, Audit, AuditVerdict, Change, FunctionChange};
