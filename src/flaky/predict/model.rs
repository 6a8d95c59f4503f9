//! A trained model: how it learns, what it says of a test, and its stored form.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Test;
use super::features::{self, Feature};
use super::forest::Forest;
use crate::error::{Error, Result};
use crate::files::require_version;

const FORMAT: &str = "firmcov model";
const FORMAT_VERSION: u32 = 1;

/// With fewer tests of either class, there is no model.
const LEAST_OF_A_CLASS: usize = 5;

/// A test with a higher score is a suspect.
const THRESHOLD: f64 = 0.5;

const WORDS_SHOWN: usize = 5;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Model {
    format: String,
    format_version: u32,
    /// Whether it learnt from the words of the code under test too.
    pub code_under_test: bool,
    /// How many tests it learnt from, and how many of them are flaky.
    pub tests: usize,
    pub flaky: usize,
    features: Vec<Feature>,
    forest: Forest,
}

/// What every version of the file begins with.
#[derive(Deserialize)]
struct Header {
    format: String,
    format_version: u32,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Suspicion {
    pub id: String,
    /// From 0 to 1.
    pub score: f64,
    /// Whether the score is above one half.
    pub flaky: bool,
    /// What raised its score most: first words that it has, then words that it lacks.
    pub words: Vec<Word>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Word {
    pub word: String,
    pub present: bool,
    /// How much of the score it added.
    pub weight: f64,
}

impl Model {
    /// The fewest flaky tests that Haben and others hold to be enough.
    pub const ENOUGH_FLAKY: usize = 30;

    /// Learns from those of `tests` that have a label.
    pub fn train<'a>(tests: impl IntoIterator<Item = &'a Test>, seed: u64) -> Result<Self> {
        let labelled: Vec<_> = tests
            .into_iter()
            .filter_map(|test| Some((&test.description, test.flaky?)))
            .collect();
        let flaky = labelled.iter().filter(|(_, flaky)| *flaky).count();
        let others = labelled.len() - flaky;
        if flaky.min(others) < LEAST_OF_A_CLASS {
            let fault = if (flaky == 0) != (others == 0) {
                "one class only"
            } else {
                "too few labels"
            };
            return Err(Error::input(format!(
                "{fault}: {flaky} flaky tests and {others} others to learn from, but a model takes at least \
                 {LEAST_OF_A_CLASS} of each"
            )));
        }
        let features = features::choose(&labelled);
        let examples: Vec<_> = labelled
            .iter()
            .map(|&(test, flaky)| (features::row(&features, test), flaky))
            .collect();
        Ok(Self {
            format: FORMAT.into(),
            format_version: FORMAT_VERSION,
            code_under_test: features
                .iter()
                .any(|feature| matches!(feature, Feature::CoveredWord(_))),
            tests: labelled.len(),
            flaky,
            forest: Forest::grow(&examples, seed)?,
            features,
        })
    }

    pub fn judge(&self, test: &Test) -> Suspicion {
        let row = features::row(&self.features, &test.description);
        let (score, added) = self.forest.judge(&row);
        let mut raising: Vec<usize> = (0..row.len()).filter(|&index| added[index] > 0.0).collect();
        let present = |index: usize| row[index] > 0.0;
        raising.sort_by(|&a, &b| {
            present(b)
                .cmp(&present(a))
                .then(added[b].total_cmp(&added[a]))
        });
        let word = |index: usize| Word {
            word: self.features[index].to_string(),
            present: present(index),
            weight: added[index],
        };
        let words = raising.into_iter().take(WORDS_SHOWN).map(word).collect();
        Suspicion {
            id: test.id.clone(),
            score,
            flaky: score > THRESHOLD,
            words,
        }
    }

    /// The most suspect first.
    pub fn scan(&self, tests: &[Test]) -> Vec<Suspicion> {
        let mut suspicions: Vec<Suspicion> =
            tests.par_iter().map(|test| self.judge(test)).collect();
        suspicions.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.id.cmp(&b.id)));
        suspicions
    }

    /// `name` is that of the file with these bytes.
    pub fn from_bytes(bytes: &[u8], name: &str) -> Result<Self> {
        let refuse = |fault: &str| {
            Error::input(format!(
                "{name} {fault}; make one with `firmcov predict train`"
            ))
        };
        let version =
            version_of(bytes).ok_or_else(|| refuse("is no firmcov model, or is cut short"))?;
        require_version(name, version, FORMAT_VERSION)?;
        let model = serde_json::from_slice(bytes)
            .ok()
            .filter(|model: &Self| model.forest.is_sound(model.features.len()));
        model.ok_or_else(|| refuse("is a damaged model"))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        serde_json::to_vec(self).map_err(|cause| Error::internal(cause.to_string()))
    }

    /// Whether these are the bytes of a model of any version.
    pub fn is_one(bytes: &[u8]) -> bool {
        version_of(bytes).is_some()
    }
}

fn version_of(bytes: &[u8]) -> Option<u32> {
    serde_json::from_slice(bytes)
        .ok()
        .filter(|header: &Header| header.format == FORMAT)
        .map(|header| header.format_version)
}
