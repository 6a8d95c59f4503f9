//! A gate, whether it holds, and what would mend it.

use serde::Serialize;

use crate::coverage::{CaseId, Criterion, Place};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Gate {
    Min,
    MinFirm,
    MinNet,
    MaxFragility,
    MinCases,
    /// Its value is a count, not a fraction.
    NoNewFindings,
}

impl Gate {
    /// What it puts a limit on.
    pub fn subject(self) -> &'static str {
        match self {
            Self::Min => "coverage",
            Self::MinFirm => "firm coverage",
            Self::MinNet => "coverage minus fragility",
            Self::MaxFragility => "fragility",
            Self::MinCases => "case coverage",
            Self::NoNewFindings => "new findings",
        }
    }

    /// Whether the repair of a flaky test can change what it judges.
    pub fn leaves_out_flaky_tests(self) -> bool {
        matches!(self, Self::MinFirm | Self::MinCases | Self::NoNewFindings)
    }

    pub fn is_maximum(self) -> bool {
        self == Self::MaxFragility
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Verdict {
    pub gate: Gate,
    /// `None` for a gate on cases.
    pub criterion: Option<Criterion>,
    pub limit: f64,
    pub value: Option<f64>,
    /// False also where the value is within the limit, but code that it should judge is unmeasured.
    pub holds: bool,
    /// How far the value is on the wrong side of the limit; else 0.
    pub shortfall: f64,
    pub mend: Option<Mend>,
}

impl Verdict {
    pub fn steps(&self) -> &[Step] {
        self.mend.as_ref().map_or(&[], |mend| &mend.steps)
    }
}

/// What stands between a figure and its limit.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Mend {
    /// The rule whose variant is the weakest; `None` when that is the original.
    pub rule: Option<String>,
    /// How many more elements must be covered there, or cases tried, for a gate on one count.
    pub elements: Option<usize>,
    /// How many are covered there, but not firmly, for a gate on firm coverage.
    pub infirm: usize,
    /// Indices of the findings of that rule, or of the new findings.
    pub findings: Vec<usize>,
    /// The largest gap first.
    pub uncovered: Vec<Gap>,
    /// The weakest rule, and each other whose variant alone would fail the gate.
    #[serde(skip)]
    pub failing_rules: Vec<String>,
    /// The report fills them in, since it alone puts a gap into words.
    pub steps: Vec<Step>,
}

/// One thing that a test could do to mend a gate.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Step {
    /// `None` for an element, which is no case.
    pub id: Option<CaseId>,
    pub path: String,
    pub line: u32,
    pub last_line: u32,
    #[serde(skip)]
    pub place: Place,
    /// An order to a tester, such as "make `bits == 128`".
    pub action: String,
    pub nearest_test: Option<String>,
}

/// The uncovered elements of one file.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Gap {
    pub path: String,
    pub elements: usize,
    pub lines: Vec<u32>,
}
