//! Planted faults, and what the tests made of each. Plain data.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::cases::CaseId;
use super::changed_lines::ChangedLines;
use super::doubts::Doubt;
use super::elements::Place;
use super::measurement::Unmeasured;
use crate::error::Error;
use crate::language::Language;

/// A kind of fault, as the reports name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Operator {
    Bound,
    Negate,
    Arithmetic,
    Call,
    Value,
}

impl Operator {
    pub const ALL: [Self; 5] = [
        Self::Bound,
        Self::Negate,
        Self::Arithmetic,
        Self::Call,
        Self::Value,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bound => "bound",
            Self::Negate => "negate",
            Self::Arithmetic => "arithmetic",
            Self::Call => "call",
            Self::Value => "value",
        }
    }
}

impl Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Operator {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|it| it.name() == name);
        found.ok_or_else(|| Error::unknown("operator", name, Self::ALL.map(Self::name)))
    }
}

/// One small change to the user's code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fault {
    pub id: CaseId,
    pub path: String,
    pub place: Place,
    /// The innermost named function round it.
    pub function: Option<String>,
    pub operator: Operator,
    /// What stands in for the code at `place`, on one line.
    pub replacement: String,
    /// Why no test could be expected to notice it.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    /// A test that isn't flaky fails, or runs past its budget.
    Killed,
    /// Only flaky tests do.
    FlakilyKilled,
    /// It changes a value in some test, and none fails.
    Survived,
    /// Tests reach it, and it never changes a value.
    Untried,
    /// No test reaches it.
    Uncovered,
}

impl Status {
    pub const ALL: [Self; 5] = [
        Self::Killed,
        Self::FlakilyKilled,
        Self::Survived,
        Self::Untried,
        Self::Uncovered,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Killed => "killed",
            Self::FlakilyKilled => "flakily-killed",
            Self::Survived => "survived",
            Self::Untried => "untried",
            Self::Uncovered => "uncovered",
        }
    }
}

/// How a test showed a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Sign {
    /// It failed, or its process ended.
    Failure,
    /// It ran past its budget of steps.
    Steps,
    Timeout,
}

/// A fault that has a verdict. Tests are indices into [`Mutation::tests`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mutant {
    pub fault: Fault,
    pub status: Status,
    pub killer: Option<Killer>,
    /// For a survivor, the tests in which it changed a value. For one that is untried, those that
    /// reach it.
    pub tests: RoaringBitmap,
    /// Its verdict took no trial, as all that it rests on was in the store.
    pub is_reused: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Killer {
    pub test: u32,
    pub sign: Sign,
}

/// A fault that has no verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct UnjudgedFault {
    pub fault: Fault,
    pub hindrance: Hindrance,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Hindrance {
    /// With the compiler's words.
    Rejected(String),
    /// With the reason of the `firmcov: ignore` comment.
    Ignored(String),
    /// It is a call in a static initialiser that only adds a row to a table.
    TableRow,
    /// It changes a value only while the project is compiled, as in a procedural macro.
    BuildTime,
    /// The tests in which it changes a value fail without it when they are run on their own.
    NoUsableTest,
}

/// All that `firmcov mutate` observed, or one shard of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Mutation {
    pub language: Option<Language>,
    /// The text of each file that has a fault, by its path.
    pub texts: BTreeMap<String, String>,
    /// The ids of the tests that passed.
    pub tests: Vec<String>,
    /// Those of them that are flaky.
    pub flaky: RoaringBitmap,
    /// By file, in source order.
    pub mutants: Vec<Mutant>,
    pub unjudged: Vec<UnjudgedFault>,
    /// Code in which no fault could be planted. Under `--diff`, only what a change touches.
    pub unmeasured: Vec<Unmeasured>,
    /// Under `--diff`, in the sources that can have faults.
    pub changed: Option<ChangedLines>,
    pub warnings: Vec<String>,
}

impl Mutation {
    /// With a verdict or without.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        let judged = self.mutants.iter().map(|mutant| &mutant.fault);
        judged.chain(self.unjudged.iter().map(|unjudged| &unjudged.fault))
    }

    pub fn sort(&mut self) {
        fn key(fault: &Fault) -> (&str, Place, Operator, &str) {
            (&fault.path, fault.place, fault.operator, &fault.replacement)
        }
        self.mutants
            .sort_by(|one, other| key(&one.fault).cmp(&key(&other.fault)));
        self.unjudged
            .sort_by(|one, other| key(&one.fault).cmp(&key(&other.fault)));
    }
}
