//! What all steps have in common.

use crate::coverage::Place;
use crate::fragility::{CaseState, Step};

/// `action` is what a test must do; `state` tells why what tests do today doesn't count.
pub(super) fn step(path: &str, place: Place, action: &str, state: CaseState) -> Step {
    let proviso = match state {
        CaseState::Flaky => ", in a test that isn't flaky",
        CaseState::Unstable => ", in every run of the tests",
        _ => "",
    };
    Step {
        id: None,
        path: path.to_owned(),
        line: place.line,
        last_line: place.last_line,
        place,
        action: format!("{action}{proviso}"),
        nearest_test: None,
    }
}
