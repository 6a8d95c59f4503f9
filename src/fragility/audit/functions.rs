//! The functions of two revisions, and which is which.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::shape::Parts;
use crate::coverage::{Case, CaseKind, Elements, Guard, MeasuredFile, Measurement, Place, Variant};

/// Stands for what a file has outside any function, such as initialisers.
const OUTSIDE: &str = "(outside functions)";

/// A function, or all of a file's code outside functions.
pub(super) struct Unit<'a> {
    pub file: &'a MeasuredFile,
    pub name: &'a str,
    pub place: Place,
    pub parts: Parts<'a>,
}

impl<'a> Unit<'a> {
    fn new(file: &'a MeasuredFile, name: &'a str, place: Place) -> Self {
        Self {
            file,
            name,
            place,
            parts: Parts::default(),
        }
    }

    /// Such a unit spans its whole file, so a change of its text says nothing of its own code.
    pub fn is_outside_functions(&self) -> bool {
        self.name == OUTSIDE
    }
}

/// The units that have anything to count.
pub(super) fn units(measurement: &Measurement) -> Vec<Unit<'_>> {
    let mut units = Vec::new();
    for (file_index, file) in measurement.files.iter().enumerate() {
        let mut of_file = FileUnits::new(file);
        of_file.add_elements();
        for guard in inlined_guards_in(measurement, file_index) {
            of_file.parts_at(guard.place).inlined.push(guard);
        }
        for case in cases_in(measurement, file_index) {
            of_file.parts_at(case.place).cases.push(case);
        }
        units.append(&mut of_file.units);
    }

    units.retain(|unit| unit.parts.elements != Elements::default());
    for unit in &mut units {
        let statements = &mut unit.parts.elements.statements;
        statements.sort_by_key(|point| (point.place.start, Reverse(point.place.end)));
    }
    units
}

fn inlined_guards_in(measurement: &Measurement, file_index: usize) -> impl Iterator<Item = &Guard> {
    measurement
        .variants
        .iter()
        .filter(|variant| inlines_flags(variant))
        .filter_map(move |variant| variant.files.get(&file_index))
        .flat_map(|elements| &elements.guards)
}

fn inlines_flags(variant: &Variant) -> bool {
    let mut cases = variant.sites.iter().flat_map(|site| &site.cases);
    cases.any(|case| matches!(case.kind, CaseKind::FlagOperand { .. }))
}

fn cases_in(measurement: &Measurement, file_index: usize) -> impl Iterator<Item = &Case> {
    measurement
        .variants
        .iter()
        .flat_map(|variant| &variant.sites)
        .filter(move |site| site.file == file_index)
        .flat_map(|site| &site.cases)
}

struct FileUnits<'a> {
    file: &'a MeasuredFile,
    /// One for each of the file's functions, and then one for the code outside them.
    units: Vec<Unit<'a>>,
}

impl<'a> FileUnits<'a> {
    fn new(file: &'a MeasuredFile) -> Self {
        let mut units = Vec::new();
        for function in &file.functions {
            units.push(Unit::new(file, &function.name, function.place));
        }
        let whole_file = Place {
            start: 0,
            end: file.text.len() as u32,
            line: 1,
            last_line: 1,
        };
        units.push(Unit::new(file, OUTSIDE, whole_file));
        Self { file, units }
    }

    fn parts_at(&mut self, place: Place) -> &mut Parts<'a> {
        let outside = self.file.functions.len();
        let owner = self.file.function_at(place).unwrap_or(outside);
        &mut self.units[owner].parts
    }

    fn add_elements(&mut self) {
        let elements = &self.file.elements;
        for statement in &elements.statements {
            let parts = self.parts_at(statement.place);
            parts.elements.statements.push(statement.clone());
        }
        for guard in &elements.guards {
            let parts = self.parts_at(guard.place);
            parts.elements.guards.push(guard.clone());
        }
        for arm in &elements.arms {
            let parts = self.parts_at(arm.place);
            parts.elements.arms.push(arm.clone());
        }
    }
}

/// How alike two units must be to count as one.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// The same file and the same name.
    Exact,
    /// The function has moved to another file.
    Moved,
    /// Its parameters have changed.
    OtherParameters,
}

/// As much of a unit's path and name as must agree.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    path: &'a str,
    name: &'a str,
}

impl Likeness {
    fn key_of<'a>(self, unit: &Unit<'a>) -> Key<'a> {
        let path = unit.file.path.as_str();
        let name = unit.name;
        match self {
            Self::Exact => Key { path, name },
            Self::Moved if unit.is_outside_functions() => {
                let file_name = path.rsplit('/').next().unwrap_or(path);
                Key {
                    path: file_name,
                    name,
                }
            }
            Self::Moved => Key { path: "", name },
            Self::OtherParameters => {
                let bare_name = name.split('(').next().unwrap_or(name);
                Key {
                    path,
                    name: bare_name,
                }
            }
        }
    }
}

#[derive(Default)]
struct Namesakes<'a> {
    old: Vec<Unit<'a>>,
    new: Vec<Unit<'a>>,
}

/// Takes out the units that both revisions have, as pairs of the old and the new.
pub(super) fn pair<'a>(
    base: &mut Vec<Unit<'a>>,
    head: &mut Vec<Unit<'a>>,
) -> Vec<(Unit<'a>, Unit<'a>)> {
    let mut pairs = Vec::new();
    for likeness in [Likeness::Exact, Likeness::Moved, Likeness::OtherParameters] {
        let mut groups: BTreeMap<Key, Namesakes> = BTreeMap::new();
        for unit in base.drain(..) {
            let group = groups.entry(likeness.key_of(&unit)).or_default();
            group.old.push(unit);
        }
        for unit in head.drain(..) {
            let group = groups.entry(likeness.key_of(&unit)).or_default();
            group.new.push(unit);
        }

        for Namesakes { old, new } in groups.into_values() {
            // Namesakes in one file, as in two `impl` blocks, are paired in their order.
            let is_unambiguous = old.len() == 1 || likeness == Likeness::Exact;
            if old.len() == new.len() && is_unambiguous {
                pairs.extend(old.into_iter().zip(new));
            } else {
                base.extend(old);
                head.extend(new);
            }
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(path: &str) -> MeasuredFile {
        MeasuredFile {
            path: path.into(),
            ..MeasuredFile::default()
        }
    }

    #[test]
    fn a_function_is_followed_to_another_file_and_to_other_parameters() {
        let first = file("A.java");
        let second = file("B.java");
        let place = Place::default();
        let mut base = vec![
            Unit::new(&first, "moved()", place),
            Unit::new(&first, "grown(int)", place),
            Unit::new(&first, "gone()", place),
        ];
        let mut head = vec![
            Unit::new(&second, "moved()", place),
            Unit::new(&first, "grown(int, int)", place),
        ];

        let pairs = pair(&mut base, &mut head);

        let names: Vec<_> = pairs
            .iter()
            .map(|(old, new)| [old.name, new.name])
            .collect();
        assert_eq!(
            names,
            [["moved()", "moved()"], ["grown(int)", "grown(int, int)"]]
        );
        assert_eq!(base[0].name, "gone()");
        assert!(head.is_empty());
    }
}
