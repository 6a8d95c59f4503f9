//! What the tests try in one revision and not in the other.

use crate::coverage::{Case, Guard, Hits, MeasuredFile, Place, Point, Slots, Vector};
use crate::language::Language;
use crate::syntax::one_line;

/// Something that a test can make happen.
#[derive(Clone, Copy)]
pub(crate) enum Event<'a> {
    Case(&'a Case),
    /// A statement runs. No case leads into a `catch` block, or into the body of a for-each loop.
    Statement(&'a Point),
    /// A guard is evaluated in one way. MC/DC may lack a way though every case is tried.
    Way(&'a Guard, &'a Vector),
}

impl<'a> Event<'a> {
    pub fn slots(self) -> &'a Slots {
        match self {
            Self::Case(case) => &case.tried,
            Self::Statement(point) => &point.slots,
            Self::Way(_, vector) => &vector.slots,
        }
    }

    pub fn place(self) -> Place {
        match self {
            Self::Case(case) => case.place,
            Self::Statement(point) => point.place,
            Self::Way(guard, _) => guard.place,
        }
    }
}

/// An event that a test makes happen in only one of the revisions.
pub(crate) struct Trial<'a> {
    pub file: &'a MeasuredFile,
    pub event: Event<'a>,
    /// `None` for what happens outside any test.
    pub test: Option<&'a str>,
    pub is_in_new_code: bool,
}

/// Puts a trial into words, for a reader who is looking at the file with this path.
pub(super) type Wording = fn(&Trial, &str) -> String;

impl Trial<'_> {
    /// As it is written, on one line.
    pub fn code_at(&self, place: Place) -> String {
        one_line(place.of(&self.file.text), language_of(self.file))
    }
}

pub(super) fn language_of(file: &MeasuredFile) -> Language {
    Language::of_file(&file.path).unwrap_or(Language::Rust)
}

/// What the tests of one revision do in a function that those of the other don't.
#[derive(Default)]
pub(super) struct Gains<'a> {
    pub trials: Vec<Trial<'a>>,
    /// The slots that wouldn't be hit without them.
    pub slots: Hits,
}

impl<'a> Gains<'a> {
    /// In source order. A new case brings statements and ways along, so those are worth a mention
    /// only where there is none.
    pub fn worth_listing(&self) -> Vec<&Trial<'a>> {
        let mut listed: Vec<&Trial> = self.trials.iter().collect();
        let is_case = |trial: &&Trial| matches!(trial.event, Event::Case(_));
        if listed.iter().any(is_case) {
            listed.retain(is_case);
        }
        listed.sort_by_key(|trial| (&trial.file.path, trial.event.place().start));
        listed
    }
}
