//! Compares a function whose code is the same in both revisions, element by element.

use super::functions::Unit;
use super::suites::Suite;
use super::trials::{Event, Gains, Trial};

/// Equal code has other elements where `cfg`, a constant or an ignore comment has changed.
pub(super) fn have_same_elements(one: &Unit, other: &Unit) -> bool {
    let sizes = |unit: &Unit| {
        let elements = &unit.elements;
        let ways: Vec<usize> = elements.guards.iter().map(|it| it.vectors.len()).collect();
        let points = [elements.statements.len(), elements.arms.len()];
        (ways, points, unit.cases.len())
    };
    sizes(one) == sizes(other)
}

/// What `suite` does in `unit` that `other_suite` doesn't do in `other`.
pub(super) fn gains<'a>(
    unit: &'a Unit<'a>,
    suite: &Suite<'a>,
    other: &Unit,
    other_suite: &Suite,
) -> Gains<'a> {
    let mut gains = Gains::default();
    for (event, twin) in events(unit).zip(events(other)) {
        if !event.slots().are_hit(&suite.hits) || twin.slots().are_hit(&other_suite.hits) {
            continue;
        }
        gains.slots.extend(&event.slots().0);
        gains.trials.push(Trial {
            file: unit.file,
            event,
            test: suite.witness(event.slots()),
            is_in_new_code: false,
        });
    }
    for (arm, twin) in unit.elements.arms.iter().zip(&other.elements.arms) {
        if !twin.slots.are_hit(&other_suite.hits) {
            gains.slots.extend(&arm.slots.0);
        }
    }
    gains
}

fn events<'a>(unit: &'a Unit<'a>) -> impl Iterator<Item = Event<'a>> {
    let cases = unit.cases.iter().map(|&case| Event::Case(case));
    let statements = unit.elements.statements.iter().map(Event::Statement);
    let ways = (unit.elements.guards.iter())
        .flat_map(|guard| guard.vectors.iter().map(move |way| Event::Way(guard, way)));
    cases.chain(statements).chain(ways)
}
