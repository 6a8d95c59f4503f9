//! Gives a build slots that no other has.

use crate::coverage::{Case, Elements, Hits, Measurement, Presence, Slots};

pub(super) fn first_free(measurement: &mut Measurement) -> u32 {
    let mut highest = measurement.hits_of(|_| true).max();
    for_each_slots(measurement, &mut |slots| {
        highest = highest.max(slots.0.iter().copied().max());
    });
    highest.map_or(0, |slot| slot + 1)
}

pub(super) fn move_up(measurement: &mut Measurement, by: u32) {
    for_each_slots(measurement, &mut |slots| {
        for slot in &mut slots.0 {
            *slot += by;
        }
    });
    let passes = measurement.tests.iter_mut().flat_map(|it| &mut it.passes);
    for hits in passes.chain([&mut measurement.outside_tests]) {
        *hits = hits.iter().map(|slot| slot + by).collect::<Hits>();
    }
}

type Visit<'v> = &'v mut dyn FnMut(&mut Slots);

fn for_each_slots(measurement: &mut Measurement, visit: Visit<'_>) {
    for file in &mut measurement.files {
        visit_elements(&mut file.elements, visit);
        for case in file.cases.iter_mut().flatten() {
            visit_case(case, visit);
        }
    }
    for variant in &mut measurement.variants {
        for elements in variant.files.values_mut() {
            visit_elements(elements, visit);
        }
        for case in variant.sites.iter_mut().flat_map(|site| &mut site.cases) {
            visit_case(case, visit);
        }
    }
}

fn visit_elements(elements: &mut Elements, visit: Visit<'_>) {
    for point in elements.statements.iter_mut().chain(&mut elements.arms) {
        visit(&mut point.slots);
    }
    for vector in elements.guards.iter_mut().flat_map(|it| &mut it.vectors) {
        visit(&mut vector.slots);
    }
}

fn visit_case(case: &mut Case, visit: Visit<'_>) {
    visit(&mut case.tried);
    visit(&mut case.reached);
    for slots in &mut case.plainly {
        visit(slots);
    }
    match &mut case.presence {
        Presence::Certain => {}
        Presence::Unless(slots) | Presence::If(slots) => visit(slots),
    }
}
