//! The functions of two revisions, and which is which.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::shape::Parts;
use crate::coverage::{MeasuredFile, Measurement, Place};

/// The rule whose variant shows the conditions behind a flag.
pub(crate) const FLAG_RULE: &str = "inline-flag";

/// Stands for what a file has outside any function, such as initialisers.
const OUTSIDE: &str = "(outside functions)";

pub(super) struct Unit<'a> {
    pub file: &'a MeasuredFile,
    pub name: &'a str,
    pub place: Place,
    pub parts: Parts<'a>,
}

impl Unit<'_> {
    /// It spans its whole file, so a change of its text says nothing of its own code.
    pub fn is_outside_functions(&self) -> bool {
        self.name == OUTSIDE
    }
}

/// Those that have anything to count.
pub(super) fn units(measurement: &Measurement) -> Vec<Unit<'_>> {
    let mut all = Vec::new();
    for (at, file) in measurement.files.iter().enumerate() {
        let whole = Place {
            start: 0,
            end: file.text.len() as u32,
            line: 1,
            last_line: 1,
        };
        let named = file
            .functions
            .iter()
            .map(|it| (it.name.as_str(), it.place))
            .chain([(OUTSIDE, whole)]);
        let mut units: Vec<Unit> = named
            .map(|(name, place)| Unit {
                file,
                name,
                place,
                parts: Parts::default(),
            })
            .collect();
        let owner = |place: Place| file.function_at(place).unwrap_or(file.functions.len());
        let elements = &file.elements;
        elements.statements.iter().for_each(|it| {
            units[owner(it.place)]
                .parts
                .elements
                .statements
                .push(it.clone())
        });
        elements.guards.iter().for_each(|it| {
            units[owner(it.place)]
                .parts
                .elements
                .guards
                .push(it.clone())
        });
        elements
            .arms
            .iter()
            .for_each(|it| units[owner(it.place)].parts.elements.arms.push(it.clone()));
        for variant in &measurement.variants {
            let inlined = variant.files.get(&at).filter(|_| variant.name == FLAG_RULE);
            inlined
                .iter()
                .flat_map(|it| &it.guards)
                .for_each(|it| units[owner(it.place)].parts.inlined.push(it));
            let cases = variant
                .sites
                .iter()
                .filter(|site| site.file == at)
                .flat_map(|site| &site.cases);
            cases.for_each(|it| units[owner(it.place)].parts.cases.push(it));
        }
        for unit in &mut units {
            unit.parts
                .elements
                .statements
                .sort_by_key(|it| (it.place.start, Reverse(it.place.end)));
        }
        all.extend(
            units
                .into_iter()
                .filter(|unit| unit.parts.elements != Default::default()),
        );
    }
    all
}

/// As much of a function's path and name as must agree.
type Key<'a> = (&'a str, &'a str);

/// Takes out the pairs: by file and name, then by a name that only moved, then by the place among overloads.
pub(super) fn pair<'a>(
    base: &mut Vec<Unit<'a>>,
    head: &mut Vec<Unit<'a>>,
) -> Vec<(Unit<'a>, Unit<'a>)> {
    let keys: [fn(&Unit<'a>) -> Key<'a>; 3] = [
        |unit| (&unit.file.path, unit.name),
        |unit| {
            (
                if unit.is_outside_functions() {
                    unit.file.path.rsplit('/').next().unwrap_or("")
                } else {
                    ""
                },
                unit.name,
            )
        },
        |unit| (&unit.file.path, unit.name.split('(').next().unwrap_or("")),
    ];
    let mut pairs = Vec::new();
    for (round, key) in keys.into_iter().enumerate() {
        let mut groups: BTreeMap<Key, [Vec<Unit>; 2]> = BTreeMap::new();
        for (side, units) in [&mut *base, &mut *head].into_iter().enumerate() {
            units
                .drain(..)
                .for_each(|unit| groups.entry(key(&unit)).or_default()[side].push(unit));
        }
        for [old, new] in groups.into_values() {
            // Namesakes in one file, as in two `impl` blocks, go by their order.
            if old.len() == new.len() && (round == 0 || old.len() == 1) {
                pairs.extend(old.into_iter().zip(new));
            } else {
                base.extend(old);
                head.extend(new);
            }
        }
    }
    pairs
}
