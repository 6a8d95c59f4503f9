//! A random forest that gives scores and says where they come from.
//!
//! smartcore grows it, as a regression on 0 and 1: that splits as Gini impurity does, and leaves the share of flaky
//! tests at each node. (Its classifier gives no score, and overlooks splits between runs of equal values.) The trees
//! are copied into a form of our own, which can be traced and keeps model files independent of smartcore's versions.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smartcore::ensemble::random_forest_regressor::{
    RandomForestRegressor, RandomForestRegressorParameters,
};
use smartcore::linalg::basic::matrix::DenseMatrix;

use crate::error::{Error, Result};

/// The 100 trees grow in batches, which share the sorting of their examples and run in parallel.
const BATCHES: usize = 10;
const TREES_IN_BATCH: usize = 10;

/// A batch draws on at most this many tests of each class, which bounds its time and memory.
const MOST_OF_A_CLASS: usize = 2000;

/// How many times the usual square root of the features a split tries. smartcore gives up on a node if none of
/// them varies in it, and most words are in few tests.
const TRIES: usize = 2;

/// The values of the features of one test, and whether it is flaky.
pub(super) type Example = (Vec<f32>, bool);

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Forest(Vec<Tree>);

/// The root comes first, and children after their parent.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
struct Tree(Vec<Node>);

#[derive(Debug, Serialize, Deserialize)]
struct Node {
    /// The share of flaky tests among those that reached it in training.
    score: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    split: Option<Split>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Split {
    feature: usize,
    at_most: f32,
    then: usize,
    otherwise: usize,
}

impl Forest {
    /// `examples` hold both classes.
    pub fn grow(examples: &[Example], seed: u64) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(seed);
        let seeds: Vec<u64> = (0..BATCHES).map(|_| random.u64(..)).collect();
        let batches: Result<Vec<Vec<Tree>>> = seeds
            .into_par_iter()
            .map(|seed| grow_batch(examples, seed))
            .collect();
        Ok(Self(batches?.into_iter().flatten().collect()))
    }

    /// The score of a test, from 0 to 1, and how much of it each feature added on the way through the trees.
    pub fn judge(&self, row: &[f32]) -> (f64, Vec<f64>) {
        let (mut score, mut added) = (0.0, vec![0.0; row.len()]);
        let trees = self.0.len() as f64;
        for tree in &self.0 {
            let mut node = &tree.0[0];
            for next in tree.path(row).skip(1).map(|index| &tree.0[index]) {
                if let Some(split) = &node.split {
                    added[split.feature] += f64::from(next.score - node.score) / trees;
                }
                node = next;
            }
            score += f64::from(node.score);
        }
        (score / trees, added)
    }

    /// Whether a forest that was read from a file can be walked.
    pub fn is_sound(&self, features: usize) -> bool {
        let is_sound = |Tree(nodes): &Tree| {
            let leads_on = |index: usize, split: &Split| {
                split.feature < features
                    && [split.then, split.otherwise]
                        .iter()
                        .all(|child| (index + 1..nodes.len()).contains(child))
            };
            !nodes.is_empty()
                && nodes.iter().enumerate().all(|(index, node)| {
                    (0.0..=1.0).contains(&node.score)
                        && node
                            .split
                            .as_ref()
                            .is_none_or(|split| leads_on(index, split))
                })
        };
        !self.0.is_empty() && self.0.iter().all(is_sound)
    }
}

fn grow_batch(examples: &[Example], seed: u64) -> Result<Vec<Tree>> {
    let examples = draw(examples, seed);
    let features = examples[0].0.len();
    let columns =
        (0..features).flat_map(|feature| examples.iter().map(move |(row, _)| row[feature]));
    let matrix =
        DenseMatrix::new(examples.len(), features, columns.collect(), true).map_err(fault)?;
    let classes: Vec<f32> = examples
        .iter()
        .map(|(_, flaky)| f32::from(*flaky))
        .collect();
    let parameters = RandomForestRegressorParameters::default()
        .with_n_trees(TREES_IN_BATCH)
        .with_m(features.min(TRIES * features.isqrt()))
        .with_seed(seed);
    let forest = RandomForestRegressor::fit(&matrix, &classes, parameters).map_err(fault)?;
    let mut forest = serde_json::to_value(forest).map_err(fault)?;
    let trees: Vec<GrownTree> =
        serde_json::from_value(forest["forest_regressor"]["trees"].take()).map_err(fault)?;
    Ok(trees.iter().map(Tree::copy_of).collect())
}

fn fault(cause: impl std::fmt::Display) -> Error {
    Error::internal(format!("cannot grow the forest: {cause}"))
}

/// A tree as smartcore serialises it.
#[derive(Deserialize)]
struct GrownTree {
    nodes: Vec<GrownNode>,
}

#[derive(Deserialize)]
struct GrownNode {
    output: f32,
    split_feature: usize,
    split_value: Option<f32>,
    true_child: Option<usize>,
    false_child: Option<usize>,
}

impl Tree {
    /// Leaves out what grew below a node of one class.
    fn copy_of(grown: &GrownTree) -> Self {
        let (mut kept, mut nodes) = (vec![0], Vec::new());
        while let Some(node) = kept.get(nodes.len()).map(|&index| &grown.nodes[index]) {
            let mut split = None;
            if let (Some(at_most), Some(then), Some(otherwise)) =
                (node.split_value, node.true_child, node.false_child)
                && node.output > 0.0
                && node.output < 1.0
            {
                split = Some(Split {
                    feature: node.split_feature,
                    at_most,
                    then: kept.len(),
                    otherwise: kept.len() + 1,
                });
                kept.extend([then, otherwise]);
            }
            nodes.push(Node {
                score: node.output,
                split,
            });
        }
        Self(nodes)
    }

    /// The nodes that a test passes, from the root.
    fn path(&self, row: &[f32]) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(0), |&index: &usize| {
            let split = self.0[index].split.as_ref()?;
            Some(if row[split.feature] <= split.at_most {
                split.then
            } else {
                split.otherwise
            })
        })
    }
}

fn draw(examples: &[Example], seed: u64) -> Vec<&Example> {
    let mut drawn: Vec<&Example> = examples.iter().collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut drawn);
    let mut counts = [0; 2];
    drawn.retain(|(_, flaky)| {
        counts[usize::from(*flaky)] += 1;
        counts[usize::from(*flaky)] <= MOST_OF_A_CLASS
    });
    drawn
}
