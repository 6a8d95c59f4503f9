//! How well predictions agree with the labels.

use serde::Serialize;

use crate::flaky::statistics::mann_whitney;

/// What a model said of a labelled test.
#[derive(Clone, Copy)]
pub(super) struct Prediction {
    pub is_flaky: bool,
    pub is_suspected: bool,
    pub score: f64,
}

/// A figure that would divide by zero is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Metrics {
    /// How many tests were judged.
    pub tests: usize,
    /// How many of them are flaky.
    pub flaky: usize,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
    /// The Matthews correlation: 0 for a guess, and so for a model that always says the same.
    pub mcc: Option<f64>,
    /// The chance that a flaky test scores above another test.
    pub auc: Option<f64>,
}

impl Metrics {
    pub(super) fn of(predictions: &[Prediction]) -> Self {
        let mut flaky_scores = Vec::new();
        let mut other_scores = Vec::new();
        let mut found = 0.0;
        let mut false_alarms = 0.0;
        for prediction in predictions {
            if prediction.is_flaky {
                flaky_scores.push(prediction.score);
                found += f64::from(prediction.is_suspected);
            } else {
                other_scores.push(prediction.score);
                false_alarms += f64::from(prediction.is_suspected);
            }
        }
        let missed = flaky_scores.len() as f64 - found;
        let cleared = other_scores.len() as f64 - false_alarms;

        let margins = (found + false_alarms)
            * (found + missed)
            * (cleared + false_alarms)
            * (cleared + missed);
        let mcc = ratio(found * cleared - false_alarms * missed, margins.sqrt()).unwrap_or(0.0);
        let has_both_classes = !flaky_scores.is_empty() && !other_scores.is_empty();
        let difference = mann_whitney(&flaky_scores, &other_scores);

        Self {
            tests: predictions.len(),
            flaky: flaky_scores.len(),
            precision: ratio(found, found + false_alarms),
            recall: ratio(found, found + missed),
            f1: ratio(2.0 * found, 2.0 * found + false_alarms + missed),
            mcc: has_both_classes.then_some(mcc),
            auc: difference.map(|difference| (difference.delta + 1.0) / 2.0),
        }
    }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn predicted(is_flaky: bool, score: f64) -> Prediction {
        Prediction {
            is_flaky,
            is_suspected: score > 0.5,
            score,
        }
    }

    #[track_caller]
    fn assert_close(got: Option<f64>, want: f64) {
        assert!((got.unwrap() - want).abs() < 1e-12, "{got:?} is not {want}");
    }

    #[test]
    fn metrics_are_those_of_the_confusion_matrix() {
        let flaky = [0.9, 0.6, 0.2, 0.1].map(|score| predicted(true, score));
        let others = [0.6, 0.0, 0.0].map(|score| predicted(false, score));

        let metrics = Metrics::of(&[&flaky[..], &others].concat());

        assert_close(metrics.precision, 2.0 / 3.0);
        assert_close(metrics.recall, 0.5);
        assert_close(metrics.f1, 4.0 / 7.0);
        assert_close(metrics.mcc, 2.0 / 12.0);
        assert_close(metrics.auc, 9.5 / 12.0);
    }

    #[test]
    fn one_class_gives_no_figure() {
        let metrics = Metrics::of(&[predicted(false, 0.0); 2]);
        assert_eq!(
            [metrics.precision, metrics.recall, metrics.mcc, metrics.auc],
            [None; 4]
        );
    }
}
