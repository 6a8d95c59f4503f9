//! The functions of two revisions, and which is which.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::macros::macro_definitions;
use super::trials::language_of;
use crate::coverage::{Case, Elements, MeasuredFile, Measurement, Place};
use crate::syntax::tokens;

/// Stands for what a file has outside any function, such as initialisers.
const OUTSIDE: &str = "(outside functions)";

/// A function, a `macro_rules!` macro, or all of a file's code outside those.
pub(super) struct Unit<'a> {
    pub file: &'a MeasuredFile,
    pub name: &'a str,
    pub place: Place,
    /// Its statements are in the order of the source, an outer one before those inside it.
    pub elements: Elements,
    pub cases: Vec<&'a Case>,
    /// The reasons of the `firmcov: ignore` comments that set some of it aside.
    pub ignores: Vec<&'a str>,
}

impl<'a> Unit<'a> {
    fn new(file: &'a MeasuredFile, name: &'a str, place: Place) -> Self {
        Self {
            file,
            name,
            place,
            elements: Elements::default(),
            cases: Vec::new(),
            ignores: Vec::new(),
        }
    }

    pub fn is_outside_functions(&self) -> bool {
        self.name == OUTSIDE
    }

    /// As a call names it.
    pub fn bare_name(&self) -> &'a str {
        let qualified = self.name_without_parameters();
        qualified.rsplit([':', '.']).next().unwrap_or(qualified)
    }

    fn name_without_parameters(&self) -> &'a str {
        match self.name.rsplit_once('(') {
            Some((name, _)) if self.name.ends_with(')') => name,
            _ => self.name,
        }
    }

    /// The stretches of the file that are its own code. The unit outside functions spans its whole
    /// file, of which only the counted parts are its own.
    pub fn own_places(&self) -> Vec<Place> {
        if !self.is_outside_functions() {
            return vec![self.place];
        }
        let statements = self.elements.statements.iter().map(|it| it.place);
        let cases = self.cases.iter().map(|it| it.within.unwrap_or(it.place));
        let mut places: Vec<Place> = statements.chain(cases).collect();
        places.sort_by_key(|place| (place.start, Reverse(place.end)));
        places.dedup_by(|later, earlier| later.end <= earlier.end);
        places
    }

    /// The tokens of its code without its own name, so that a renamed function has the same.
    pub fn code(&self) -> Vec<&'a str> {
        let mut words = Vec::new();
        for place in self.own_places() {
            words.extend(tokens(place.of(&self.file.text), language_of(self.file)));
        }
        if let Some(name) = words.iter().position(|&word| word == self.bare_name()) {
            words.remove(name);
        }
        words
    }
}

/// The units that have anything to count.
pub(super) fn units(measurement: &Measurement) -> Vec<Unit<'_>> {
    let mut units: Vec<Unit> = measurement.files.iter().flat_map(units_of).collect();
    units.retain(|unit| unit.elements != Elements::default() || !unit.cases.is_empty());
    for unit in &mut units {
        let own_lines = unit.place.line..=unit.place.last_line;
        for ignored in &measurement.ignored {
            if ignored.path == unit.file.path
                && ignored.statements + ignored.cases > 0
                && own_lines.contains(&ignored.last_line())
            {
                unit.ignores.push(&ignored.reason);
            }
        }
        let statements = &mut unit.elements.statements;
        statements.sort_by_key(|point| (point.place.start, Reverse(point.place.end)));
    }
    units
}

/// One for the code outside functions, and then one for each function and each macro.
fn units_of(file: &MeasuredFile) -> Vec<Unit<'_>> {
    let whole_file = Place {
        start: 0,
        end: file.text.len() as u32,
        line: 1,
        last_line: 1,
    };
    let mut units = vec![Unit::new(file, OUTSIDE, whole_file)];
    for function in &file.functions {
        units.push(Unit::new(file, &function.name, function.place));
    }
    for (name, place) in macro_definitions(&file.text) {
        units.push(Unit::new(file, name, place));
    }
    units[1..].sort_by_key(|unit| unit.place.start);

    let places: Vec<Place> = units.iter().map(|unit| unit.place).collect();
    let owner = |place: Place| {
        let begun = &places[..places.partition_point(|it| it.start <= place.start)];
        let innermost = begun.iter().rposition(|it| it.holds_start_of(place));
        innermost.unwrap_or(0)
    };
    for statement in &file.elements.statements {
        let elements = &mut units[owner(statement.place)].elements;
        elements.statements.push(statement.clone());
    }
    for guard in &file.elements.guards {
        let elements = &mut units[owner(guard.place)].elements;
        elements.guards.push(guard.clone());
    }
    for arm in &file.elements.arms {
        units[owner(arm.place)].elements.arms.push(arm.clone());
    }
    for case in file.cases.iter().flatten() {
        units[owner(case.place)].cases.push(case);
    }
    units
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
    /// Nothing but its name has changed.
    Renamed,
}

impl Likeness {
    const ALL: [Self; 4] = [
        Self::Exact,
        Self::Moved,
        Self::OtherParameters,
        Self::Renamed,
    ];

    /// All that must agree.
    fn key_of<'a>(self, unit: &Unit<'a>) -> Vec<&'a str> {
        let path = unit.file.path.as_str();
        match self {
            Self::Exact => vec![path, unit.name],
            Self::Moved if unit.is_outside_functions() => {
                vec![path.rsplit('/').next().unwrap_or(path), unit.name]
            }
            Self::Moved => vec![unit.name],
            Self::OtherParameters => vec![path, unit.name_without_parameters()],
            Self::Renamed => unit.code(),
        }
    }
}

/// Each number is an index into the units of its revision.
pub(super) struct Pairing {
    /// The base's unit, and the head's.
    pub pairs: Vec<[usize; 2]>,
    /// The base's units that have no pair, and the head's.
    pub unpaired: [Vec<usize>; 2],
}

pub(super) fn pair(base: &[Unit], head: &[Unit]) -> Pairing {
    let mut pairs = Vec::new();
    let mut unpaired = [base, head].map(|units| Vec::from_iter(0..units.len()));
    for likeness in Likeness::ALL {
        let mut groups: BTreeMap<Vec<&str>, [Vec<usize>; 2]> = BTreeMap::new();
        for (side, units) in [base, head].into_iter().enumerate() {
            for index in unpaired[side].drain(..) {
                let group = groups.entry(likeness.key_of(&units[index])).or_default();
                group[side].push(index);
            }
        }

        for [old, new] in groups.into_values() {
            // Namesakes in one file, as in two `impl` blocks, are paired in their order.
            let is_unambiguous = old.len() == 1 || likeness == Likeness::Exact;
            if old.len() == new.len() && is_unambiguous {
                pairs.extend(old.into_iter().zip(new).map(<[usize; 2]>::from));
            } else {
                unpaired[0].extend(old);
                unpaired[1].extend(new);
            }
        }
    }
    for indices in &mut unpaired {
        indices.sort_unstable();
    }
    Pairing { pairs, unpaired }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(path: &str, text: &str) -> MeasuredFile {
        MeasuredFile {
            path: path.into(),
            text: text.into(),
            ..MeasuredFile::default()
        }
    }

    fn unit<'a>(file: &'a MeasuredFile, name: &'a str) -> Unit<'a> {
        let place = Place {
            end: file.text.len() as u32,
            ..Place::default()
        };
        Unit::new(file, name, place)
    }

    #[test]
    fn a_function_is_followed_to_another_file_other_parameters_and_another_name() {
        let first = file("A.java", "");
        let second = file("B.java", "");
        let old = file("C.java", "int old() { return 1; }");
        let new = file("C.java", "int fresh() { return 1; }");
        let base = [
            unit(&first, "gone()"),
            unit(&first, "moved()"),
            unit(&first, "grown(int)"),
            unit(&old, "C.old()"),
        ];
        let head = [
            unit(&second, "moved()"),
            unit(&first, "grown(int, int)"),
            unit(&new, "C.fresh()"),
        ];

        let pairing = pair(&base, &head);

        assert_eq!(pairing.pairs, [[1, 0], [2, 1], [3, 2]]);
        assert_eq!(pairing.unpaired, [vec![0], vec![]]);
    }
}
