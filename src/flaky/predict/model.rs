//! A trained model: how it learns, what it says of a test, and its stored form.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::described::{DescribedTest, KnownBy};
use super::features::{self, Feature, Labelled};
use super::forest::Forest;
use super::growing::TrainingExample;
use crate::error::{Error, Result};
use crate::files::require_version;
use crate::workers::in_parallel;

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
    /// How many tests it learnt from.
    pub tests: usize,
    /// How many of them are flaky.
    pub flaky: usize,
    /// Their ids, by project. A scan without the labels would else take them for new suspects.
    #[serde(default)]
    flaky_ids: BTreeMap<String, BTreeSet<String>>,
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
    /// `None` unless it is known to be flaky already.
    pub known: Option<KnownBy>,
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

    /// Learns from those of `tests` that have a label. It fails only if those are too few.
    pub fn train<'a>(
        tests: impl IntoIterator<Item = &'a DescribedTest>,
        seed: u64,
    ) -> Result<Self> {
        let mut labelled = Vec::new();
        let mut flaky_ids: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for test in tests {
            if test.is_flaky() {
                let of_project = flaky_ids.entry(test.project.clone()).or_default();
                of_project.insert(test.id.clone());
            }
            if let Some(is_flaky) = test.flaky {
                labelled.push(Labelled {
                    description: &test.description,
                    is_flaky,
                });
            }
        }
        let flaky = labelled.iter().filter(|test| test.is_flaky).count();
        require_both_classes(flaky, labelled.len() - flaky)?;

        let features = features::choose(&labelled);
        let mut examples = Vec::new();
        for test in &labelled {
            examples.push(TrainingExample {
                values: features::values(&features, test.description),
                is_flaky: test.is_flaky,
            });
        }

        Ok(Self {
            format: FORMAT.into(),
            format_version: FORMAT_VERSION,
            code_under_test: features
                .iter()
                .any(|feature| matches!(feature, Feature::CoveredWord(_))),
            tests: labelled.len(),
            flaky,
            flaky_ids,
            features,
            forest: Forest::grow(&examples, seed),
        })
    }

    pub fn judge(&self, test: &DescribedTest) -> Suspicion {
        let values = features::values(&self.features, &test.description);
        let score = self.forest.score(&values);

        let mut words = Vec::new();
        for (index, &weight) in score.by_feature.iter().enumerate() {
            if weight > 0.0 {
                words.push(Word {
                    word: self.features[index].to_string(),
                    present: values[index] > 0.0,
                    weight,
                });
            }
        }
        words.sort_by(|one, other| {
            let present_first = other.present.cmp(&one.present);
            present_first.then(other.weight.total_cmp(&one.weight))
        });
        words.truncate(WORDS_SHOWN);

        let of_project = self.flaky_ids.get(&test.project);
        let was_learnt_as_flaky = of_project.is_some_and(|ids| ids.contains(&test.id));
        Suspicion {
            id: test.id.clone(),
            score: score.total,
            flaky: score.total > THRESHOLD,
            known: test.known.or(was_learnt_as_flaky.then_some(KnownBy::Model)),
            words,
        }
    }

    /// The most suspect first.
    pub fn scan(&self, tests: &[DescribedTest]) -> Vec<Suspicion> {
        let mut suspicions = in_parallel(tests, |test| self.judge(test));
        suspicions.sort_by(|one, other| {
            other
                .score
                .total_cmp(&one.score)
                .then(one.id.cmp(&other.id))
        });
        suspicions
    }

    /// `name` is that of the file with these bytes.
    pub fn from_bytes(bytes: &[u8], name: &str) -> Result<Self> {
        let Some(version) = version_of(bytes) else {
            return Err(unusable(name, "is no firmcov model, or is cut short"));
        };
        require_version(name, version, FORMAT_VERSION)?;

        match serde_json::from_slice::<Self>(bytes) {
            Ok(model) if model.forest.is_sound(model.features.len()) => Ok(model),
            _ => Err(unusable(name, "is a damaged model")),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        serde_json::to_vec(self).map_err(|cause| Error::internal(cause.to_string()))
    }

    /// Whether these are the bytes of a model of any version.
    pub fn is_one(bytes: &[u8]) -> bool {
        version_of(bytes).is_some()
    }
}

fn require_both_classes(flaky: usize, others: usize) -> Result<()> {
    if flaky >= LEAST_OF_A_CLASS && others >= LEAST_OF_A_CLASS {
        return Ok(());
    }
    let has_one_class = flaky.min(others) == 0 && flaky.max(others) > 0;
    let fault = if has_one_class {
        "one class only"
    } else {
        "too few labels"
    };
    Err(Error::input(format!(
        "{fault}: {flaky} flaky tests and {others} others to learn from, but a model takes at \
         least {LEAST_OF_A_CLASS} of each"
    )))
}

fn version_of(bytes: &[u8]) -> Option<u32> {
    let header: Header = serde_json::from_slice(bytes).ok()?;
    (header.format == FORMAT).then_some(header.format_version)
}

fn unusable(name: &str, fault: &str) -> Error {
    Error::input(format!(
        "{name} {fault}; make one with `firmcov predict train`"
    ))
}
