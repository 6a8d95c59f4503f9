//! Which parts of a file are judged: all of it, or under `--diff` what a change touches.

use std::borrow::Cow;

use crate::coverage::{Case, CaseKind, ChangedLines, Elements, Guard, MeasuredFile, Place, Point};

pub(crate) struct JudgedPart<'a> {
    path: &'a str,
    changed: Option<&'a ChangedLines>,
    /// The original's guards that have a changed line. A variant may cut one into several, and all
    /// of those count.
    guards: Vec<Place>,
}

impl<'a> JudgedPart<'a> {
    /// `None` for a file that the change doesn't touch.
    pub fn of(file: &'a MeasuredFile, changed: Option<&'a ChangedLines>) -> Option<Self> {
        let mut selection = Self {
            path: &file.path,
            changed,
            guards: Vec::new(),
        };
        if let Some(changed) = changed {
            if !changed.touches_file(&file.path) {
                return None;
            }
            let touched = file
                .elements
                .guards
                .iter()
                .filter(|guard| selection.has_guard(guard));
            selection.guards = touched.map(|guard| guard.place).collect();
        }
        Some(selection)
    }

    fn touches(&self, place: Place) -> bool {
        self.changed
            .is_none_or(|changed| changed.touches(self.path, place.line, place.last_line))
    }

    /// Whether `place` has a changed line, or is part of a guard that has one.
    pub fn has(&self, place: Place) -> bool {
        self.touches(place)
            || self
                .guards
                .iter()
                .any(|guard| guard.start <= place.start && place.end <= guard.end)
    }

    /// A change in the body of a function or closure doesn't bring in its entry.
    pub fn has_case(&self, case: &Case) -> bool {
        let mut place = case.place;
        if matches!(case.kind, CaseKind::Entry { .. }) {
            place.last_line = place.line;
        }
        self.has(place) || case.within.is_some_and(|expression| self.has(expression))
    }

    fn has_guard(&self, guard: &Guard) -> bool {
        self.has(guard.place)
            || guard
                .conditions
                .iter()
                .any(|&condition| self.has(condition))
    }

    pub fn narrow<'e>(&self, elements: &'e Elements) -> Cow<'e, Elements> {
        if self.changed.is_none() {
            return Cow::Borrowed(elements);
        }
        Cow::Owned(Elements {
            statements: self.touched_points(&elements.statements),
            guards: elements
                .guards
                .iter()
                .filter(|guard| self.has_guard(guard))
                .cloned()
                .collect(),
            arms: self.touched_points(&elements.arms),
        })
    }

    fn touched_points(&self, points: &[Point]) -> Vec<Point> {
        points
            .iter()
            .filter(|point| self.touches(point.place))
            .cloned()
            .collect()
    }
}
