//! A decision tree, as a model file holds it.

use serde::{Deserialize, Serialize};

/// The root comes first, and children after their parent.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct DecisionTree {
    pub nodes: Vec<DecisionNode>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct DecisionNode {
    /// The share of flaky tests among those that reached it in training.
    pub score: f32,
    #[serde(rename = "split", default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<Branch>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Branch {
    pub feature: FeatureIndex,
    pub at_most: f32,
    pub then: NodeIndex,
    pub otherwise: NodeIndex,
}

/// A feature's position among those of the model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct FeatureIndex(pub usize);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct NodeIndex(pub usize);

impl DecisionTree {
    /// The score of the leaf that `values` lead to. `on_step` is told of each feature on the way,
    /// and of how much it changed the score.
    pub fn score(&self, values: &[f32], mut on_step: impl FnMut(FeatureIndex, f32)) -> f32 {
        let mut node = &self.nodes[0];
        while let Some(branch) = &node.branch {
            let next = if values[branch.feature.0] <= branch.at_most {
                branch.then
            } else {
                branch.otherwise
            };
            let child = &self.nodes[next.0];
            on_step(branch.feature, child.score - node.score);
            node = child;
        }
        node.score
    }

    /// Whether every walk of a tree that was read from a file ends, and stays within bounds.
    pub fn is_sound(&self, features: usize) -> bool {
        for (index, node) in self.nodes.iter().enumerate() {
            if !(0.0..=1.0).contains(&node.score) {
                return false;
            }
            let Some(branch) = &node.branch else {
                continue;
            };
            let later_nodes = index + 1..self.nodes.len();
            let leads_on =
                later_nodes.contains(&branch.then.0) && later_nodes.contains(&branch.otherwise.0);
            if !leads_on || branch.feature.0 >= features {
                return false;
            }
        }
        !self.nodes.is_empty()
    }
}
