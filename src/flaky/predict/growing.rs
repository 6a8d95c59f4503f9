//! Grows one tree of a random forest, after Breiman: on a bootstrap sample, with each branch chosen
//! by Gini impurity among a random few of the features.

use std::collections::VecDeque;

use fastrand::Rng;

use super::tree::{Branch, DecisionNode, DecisionTree, FeatureIndex, NodeIndex};

/// A tree draws on at most this many tests of each class, which bounds its time and its size.
const MOST_OF_A_CLASS: usize = 2000;

/// A branch tries this many times the usual square root of the features. A node stays a leaf if
/// none of them varies in it, and most words are in few tests.
const TRIES: usize = 2;

/// A labelled test.
pub(super) struct TrainingExample {
    /// One for each feature. None is negative.
    pub values: Vec<f32>,
    pub is_flaky: bool,
}

#[derive(Clone, Copy, Default)]
struct ClassCounts {
    flaky: usize,
    others: usize,
}

impl ClassCounts {
    fn of(examples: &[&TrainingExample]) -> Self {
        let flaky = examples.iter().filter(|example| example.is_flaky).count();
        Self {
            flaky,
            others: examples.len() - flaky,
        }
    }

    fn add(&mut self, example: &TrainingExample) {
        if example.is_flaky {
            self.flaky += 1;
        } else {
            self.others += 1;
        }
    }

    fn without(self, part: Self) -> Self {
        Self {
            flaky: self.flaky - part.flaky,
            others: self.others - part.others,
        }
    }

    fn total(self) -> usize {
        self.flaky + self.others
    }

    /// Gini impurity, weighted by the number of examples, but for a constant factor.
    fn impurity(self) -> f64 {
        self.flaky as f64 * self.others as f64 / self.total() as f64
    }
}

/// A way to divide the examples of a node.
struct Cut {
    feature: FeatureIndex,
    at_most: f32,
    /// Of the two sides together.
    impurity: f64,
}

/// `examples` must not be empty.
pub(super) fn grow_tree(examples: &[TrainingExample], seed: u64) -> DecisionTree {
    let mut random = Rng::with_seed(seed);
    let features = examples[0].values.len();
    let tries = features.min(TRIES * features.isqrt());

    // Breadth first, so that nodes are made in the order of their indices.
    let mut nodes = Vec::new();
    let mut waiting = VecDeque::from([bootstrap_sample(examples, &mut random)]);
    while let Some(sample) = waiting.pop_front() {
        let counts = ClassCounts::of(&sample);
        let mut node = DecisionNode {
            score: counts.flaky as f32 / counts.total() as f32,
            branch: None,
        };

        let is_mixed = counts.flaky > 0 && counts.others > 0;
        if is_mixed
            && let Some(cut) = best_cut(&sample, &draw_features(features, tries, &mut random))
        {
            let first_child = nodes.len() + 1 + waiting.len();
            node.branch = Some(Branch {
                feature: cut.feature,
                at_most: cut.at_most,
                then: NodeIndex(first_child),
                otherwise: NodeIndex(first_child + 1),
            });
            let (low, high) = sample
                .iter()
                .partition(|example| example.values[cut.feature.0] <= cut.at_most);
            waiting.push_back(low);
            waiting.push_back(high);
        }
        nodes.push(node);
    }
    DecisionTree { nodes }
}

/// Draws with replacement, as many as there are to draw from.
fn bootstrap_sample<'a>(
    examples: &'a [TrainingExample],
    random: &mut Rng,
) -> Vec<&'a TrainingExample> {
    let mut pool = Vec::new();
    for is_flaky in [true, false] {
        let mut class: Vec<&TrainingExample> = examples
            .iter()
            .filter(|example| example.is_flaky == is_flaky)
            .collect();
        random.shuffle(&mut class);
        class.truncate(MOST_OF_A_CLASS);
        pool.append(&mut class);
    }
    (0..pool.len())
        .map(|_| pool[random.usize(..pool.len())])
        .collect()
}

/// `count` different features, in random order.
fn draw_features(features: usize, count: usize, random: &mut Rng) -> Vec<FeatureIndex> {
    let mut drawn = Vec::new();
    while drawn.len() < count {
        let feature = FeatureIndex(random.usize(..features));
        if !drawn.contains(&feature) {
            drawn.push(feature);
        }
    }
    drawn
}

/// The cut that leaves the least impurity; of equals, the first. `None` if no feature varies.
fn best_cut(sample: &[&TrainingExample], features: &[FeatureIndex]) -> Option<Cut> {
    let all = ClassCounts::of(sample);
    let mut best: Option<Cut> = None;
    for &feature in features {
        // Most values are zero, and only the others need sorting.
        let mut positive = sample.to_vec();
        positive.retain(|example| example.values[feature.0] > 0.0);
        positive.sort_by(|one, other| one.values[feature.0].total_cmp(&other.values[feature.0]));

        let mut low = all.without(ClassCounts::of(&positive));
        let mut previous = 0.0;
        for example in positive {
            let value = example.values[feature.0];
            if value > previous && low.total() > 0 {
                let impurity = low.impurity() + all.without(low).impurity();
                let at_most = f32::midpoint(previous, value);
                // Between neighbouring floats, the midpoint may round up and divide nothing.
                if at_most < value && best.as_ref().is_none_or(|best| impurity < best.impurity) {
                    best = Some(Cut {
                        feature,
                        at_most,
                        impurity,
                    });
                }
            }
            low.add(example);
            previous = value;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first feature is noise, the second never varies, and the third tells the class.
    fn examples() -> Vec<TrainingExample> {
        let mut examples = Vec::new();
        for number in 0..40 {
            let lines = number % 10;
            examples.push(TrainingExample {
                values: vec![(number % 3) as f32, 1.0, lines as f32],
                is_flaky: lines > 6,
            });
        }
        examples
    }

    #[test]
    fn the_best_cut_lies_midway_between_the_classes() {
        let examples = examples();
        let sample: Vec<&TrainingExample> = examples.iter().collect();

        let cut = best_cut(&sample, &[0, 1, 2].map(FeatureIndex)).unwrap();

        assert_eq!(cut.feature, FeatureIndex(2));
        assert_eq!(cut.at_most, 6.5);
        assert_eq!(cut.impurity, 0.0);
        assert!(best_cut(&sample, &[FeatureIndex(1)]).is_none());
    }

    #[test]
    fn a_tree_is_sound_and_its_steps_add_up_to_its_score() {
        for seed in 0..20 {
            let tree = grow_tree(&examples(), seed);
            assert!(tree.is_sound(3));

            let mut sum = tree.nodes[0].score;
            let score = tree.score(&[0.0, 1.0, 9.0], |_, change| sum += change);
            assert!((score - sum).abs() < 1e-6);
        }
    }
}
