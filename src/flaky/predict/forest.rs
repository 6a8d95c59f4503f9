//! A random forest that gives scores and says where they come from.

use serde::{Deserialize, Serialize};

use super::growing::{TrainingExample, grow_tree};
use super::tree::DecisionTree;
use crate::workers::in_parallel;

const TREES: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Forest {
    trees: Vec<DecisionTree>,
}

pub(super) struct Score {
    /// From 0 to 1: the mean over the trees.
    pub total: f64,
    /// How much each feature added on the way through the trees.
    pub by_feature: Vec<f64>,
}

impl Forest {
    /// `examples` hold both classes.
    pub fn grow(examples: &[TrainingExample], seed: u64) -> Self {
        // Each tree has a seed of its own, so the forest doesn't depend on the order of threads.
        let mut random = fastrand::Rng::with_seed(seed);
        let seeds: Vec<u64> = (0..TREES).map(|_| random.u64(..)).collect();
        Self {
            trees: in_parallel(&seeds, |&seed| grow_tree(examples, seed)),
        }
    }

    /// `values` has one for each feature.
    pub fn score(&self, values: &[f32]) -> Score {
        let trees = self.trees.len() as f64;
        let mut sum = 0.0;
        let mut by_feature = vec![0.0; values.len()];
        for tree in &self.trees {
            let score = tree.score(values, |feature, change| {
                by_feature[feature.0] += f64::from(change) / trees;
            });
            sum += f64::from(score);
        }
        Score {
            total: sum / trees,
            by_feature,
        }
    }

    /// Whether a forest that was read from a file can be walked.
    pub fn is_sound(&self, features: usize) -> bool {
        !self.trees.is_empty() && self.trees.iter().all(|tree| tree.is_sound(features))
    }
}
