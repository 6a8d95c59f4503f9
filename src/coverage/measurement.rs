//! All that a run observed. Every figure, finding and report is a pure function of it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::Range;
use std::str::FromStr;

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::cases::Case;
use super::elements::{Elements, Hits, Place};
use super::ignoring::{IgnoreComment, IgnoredCode};
use super::provenance::Provenance;
use crate::error::Error;
use crate::language::Language;
use crate::packing::in_parts;

/// The elements of a project and of its variants, and what each test hit. All builds share one
/// space of slots, and the same sources, rules and engine always give the same slots.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Measurement {
    /// `None` for coverage that another tool measured.
    pub language: Option<Language>,
    /// Of the production and test sources: equal digests mean the same code.
    pub digest: String,
    #[serde(with = "in_parts")]
    pub files: Vec<MeasuredFile>,
    #[serde(with = "in_parts")]
    pub variants: Vec<Variant>,
    /// Which function each slot belongs to. Empty for imported coverage, for a union of builds,
    /// and in version 1.
    #[serde(with = "in_parts")]
    pub slot_owners: Vec<SlotOwner>,
    #[serde(with = "in_parts")]
    pub tests: Vec<MeasuredTest>,
    /// What ran outside any test, such as static initialisers. It counts as robust.
    pub outside_tests: Hits,
    pub unmeasured: Vec<Unmeasured>,
    /// Production code that this build leaves out, as `cfg` does.
    pub unbuilt: Vec<Unbuilt>,
    /// Java code that is marked `Generated`.
    pub generated: Vec<Unbuilt>,
    /// By path, the lines that hold compiled production code, measured or not.
    pub code_lines: BTreeMap<String, RoaringBitmap>,
    /// The names of the builds whose union this is. Empty for one build.
    pub builds: Vec<String>,
    /// Those that [`Self::set_ignored_code_aside`] has yet to act on.
    pub ignore_comments: Vec<IgnoreComment>,
    pub ignored: Vec<IgnoredCode>,
    /// The `firmcov: ignore` comments that set nothing aside.
    pub stale_ignores: Vec<Line>,
    /// Remarks on the run for the user, such as a process that a test left behind.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MeasuredFile {
    /// Relative to the project, with `/`.
    pub path: String,
    pub text: String,
    pub functions: Vec<Function>,
    pub elements: Elements,
    /// Those of the file as the user wrote it, in source order. `None` where no cases were
    /// recorded: in imported coverage, and in what the first release stored.
    pub cases: Option<Vec<Case>>,
}

impl MeasuredFile {
    /// The index of the innermost function that holds `place`.
    pub fn function_at(&self, place: Place) -> Option<usize> {
        self.functions
            .iter()
            .enumerate()
            .filter(|(_, function)| function.place.holds_start_of(place))
            .max_by_key(|(_, function)| function.place.start)
            .map(|(index, _)| index)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Function {
    /// Qualified within its file, as in `Parser::next` or `Parser.next(int,String)`.
    pub name: String,
    /// All of it, to its closing brace.
    pub place: Place,
}

/// The slots of one function in one build. Slot `first + i` is the function's slot `i`, which means
/// the same in any measurement that has the same key and digest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SlotOwner {
    /// The variant whose own build has these slots; `None` for the original.
    pub variant: Option<String>,
    /// The function's file and name. Unique within a build.
    pub key: String,
    /// Of the function's text, and of what each of its slots records.
    pub digest: String,
    pub first: u32,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Line {
    pub path: String,
    pub line: u32,
}

/// Production code that carries no probe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unmeasured {
    pub path: String,
    pub line: u32,
    /// How many lines it spans.
    pub lines: u32,
    pub reason: String,
    /// The whole file could not be read or parsed, which fails any gate.
    pub unparsed: bool,
}

impl Unmeasured {
    pub fn line_numbers(&self) -> Range<u32> {
        self.line..self.line + self.lines
    }
}

/// Lines of production code that this build doesn't compile, or that are marked as generated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unbuilt {
    pub path: String,
    /// From 1, inclusive.
    pub line: u32,
    pub last_line: u32,
}

/// How a variant's coverage is obtained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Engine {
    /// Derive it from one run of the original, for the rules where that is possible.
    #[default]
    OnePass,
    /// Build and test each variant.
    Rerun,
}

impl Engine {
    const ALL: [Self; 2] = [Self::OnePass, Self::Rerun];

    fn name(self) -> &'static str {
        match self {
            Self::OnePass => "one-pass",
            Self::Rerun => "rerun",
        }
    }
}

impl Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|engine| engine.name() == name);
        found.ok_or_else(|| Error::unknown("engine", name, Self::ALL.map(Self::name)))
    }
}

/// The project as one rule rewrote it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Variant {
    /// The rule, as it was typed.
    pub name: String,
    pub engine: Engine,
    /// By index into [`Measurement::files`]. A file that isn't here counts as in the original.
    pub files: BTreeMap<usize, Elements>,
    pub sites: Vec<Site>,
}

/// A place whose shape a rule matches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Site {
    /// Index into [`Measurement::files`].
    pub file: usize,
    pub place: Place,
    pub fate: Fate,
    /// What a rewritten site became, for people to read.
    pub rewrite: String,
    /// The cases that the rewrite tells apart.
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Fate {
    Rewritten,
    /// A precondition refused it, for this reason.
    Skipped(String),
    /// A `firmcov: ignore` comment set it aside, for this reason. It counts among the skipped.
    Ignored(String),
    /// The compiler rejected the rewrite, or a test changed its outcome.
    Reverted(String),
}

/// What kind of test the build tool takes a test for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scope {
    #[default]
    Unit,
    Integration,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MeasuredTest {
    pub id: String,
    pub scope: Scope,
    /// The hits of each passing execution of the original, each joined with the test's hits on the
    /// variants. Empty for a test that never passed or was skipped.
    pub passes: Vec<Hits>,
    pub failures: u32,
    /// How many of its invocations failed and never passed. A test without parameters has one
    /// invocation.
    pub failing_invocations: u32,
    /// The message of its last failure.
    pub failure: Option<String>,
    /// The mean time of one execution, where known.
    pub seconds: Option<f64>,
    /// Whether the user's list names it as flaky.
    pub is_listed: bool,
    /// Why it counts as flaky, as sentences. Empty for a test that doesn't.
    pub evidence: Vec<String>,
    /// `None` without `--reuse`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
}

impl MeasuredTest {
    pub fn is_flaky(&self) -> bool {
        !self.evidence.is_empty()
    }

    pub fn hits(&self) -> Hits {
        self.passes.iter().fold(Hits::new(), |all, pass| all | pass)
    }
}

impl Measurement {
    /// Makes it that of a later run, which has found nothing changed and no test flaky.
    pub fn reuse_whole(&mut self, warnings: &[String]) {
        self.warnings = warnings.to_vec();
        for test in &mut self.tests {
            test.is_listed = false;
            test.evidence.clear();
            test.provenance = Some(Provenance::Reused);
        }
    }

    /// What the chosen tests hit in any passing execution, with what ran outside tests.
    pub fn hits_of(&self, chosen: impl Fn(&MeasuredTest) -> bool) -> Hits {
        let passes = self
            .tests
            .iter()
            .filter(|test| chosen(test))
            .flat_map(|test| &test.passes);
        passes.fold(self.outside_tests.clone(), |all, pass| all | pass)
    }

    /// What each round of the tests hit. A test with fewer passes repeats its last, so that failing
    /// never looks unstable.
    pub fn hits_by_round(&self) -> Vec<Hits> {
        let rounds = self.tests.iter().map(|test| test.passes.len()).max();
        let mut hits_by_round = vec![self.outside_tests.clone(); rounds.unwrap_or(0)];
        for (round, hits) in hits_by_round.iter_mut().enumerate() {
            for test in &self.tests {
                if let Some(pass) = test.passes.get(round).or(test.passes.last()) {
                    *hits |= pass;
                }
            }
        }
        hits_by_round
    }
}

/// What is left of a run once there is a later one.
#[derive(Clone, Debug)]
pub(crate) struct RunSummary {
    /// Seconds since 1970.
    pub time: i64,
    pub commit: Option<String>,
    /// Its few figures, as the report gave them.
    pub summary: serde_json::Value,
}
