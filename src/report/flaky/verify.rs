//! The answer of `flaky verify`.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::flaky::rate::Rate;
use crate::text::{clip, counted, percent};

pub(crate) const TIMED_OUT: &str = "it ran past the time-out; --timeout sets that";

pub(crate) fn plan(id: &str, needed: u64) -> String {
    let times = counted(needed as usize, "time");
    format!("{id} must pass {times} in a row.")
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ProofVerdict {
    Repaired,
    StillFails,
    TooFewPasses,
}

#[derive(Serialize)]
pub(crate) struct Proof {
    pub id: String,
    pub verdict: ProofVerdict,
    /// Its stored tries.
    pub before: Rate,
    /// The rate to rule out: theirs, or the one that the user gave.
    pub rate: Option<f64>,
    pub confidence: f64,
    /// The passes in a row that rule it out.
    pub needed: u64,
    pub passes: u64,
    pub failure: Option<String>,
}

impl Display for Proof {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { id, needed, .. } = self;
        let passes = counted(self.passes as usize, "time");
        let rate = percent(self.rate);
        match self.verdict {
            ProofVerdict::Repaired => write!(
                f,
                "Repaired: {id} passed {passes} and never failed. That rules out its old rate of \
                 {rate} with a confidence of {}. Forgot the evidence against it.",
                percent(Some(self.confidence))
            ),
            ProofVerdict::StillFails => write!(
                f,
                "Not repaired: {id} passed {passes}, but failed too:\n  {}",
                clip(self.failure.as_deref().unwrap_or_default(), 300)
            ),
            ProofVerdict::TooFewPasses => write!(
                f,
                "Not proved: {id} passed {passes}, and it takes {needed} to rule out its old rate \
                 of {rate}."
            ),
        }
    }
}
