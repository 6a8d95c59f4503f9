//! Shares out work of known length evenly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

/// What starting and reporting the quickest test takes. So quick tests are spread evenly too.
const LEAST_TIME: Duration = Duration::from_millis(5);
/// Keeps sums far from overflowing, whatever a file claims.
const MOST_SECONDS: f64 = 1e7;

/// The time to plan for a test that was recorded at `seconds`.
pub(super) fn planned_time(seconds: f64) -> Duration {
    let recorded = Duration::try_from_secs_f64(seconds.min(MOST_SECONDS));
    recorded.unwrap_or_default().max(LEAST_TIME)
}

/// The worker, from 0, of each piece of work. The longest piece goes first, each to the worker
/// that has least so far. Among equals the first wins, so equal times give equal answers.
pub(super) fn balance(times: &[Duration], workers: usize) -> Vec<usize> {
    let mut longest_first: Vec<usize> = (0..times.len()).collect();
    longest_first.sort_by_key(|&piece| Reverse(times[piece]));

    let workers = 0..workers.max(1).min(times.len());
    let mut loads: BinaryHeap<_> = workers.map(|it| Reverse((Duration::ZERO, it))).collect();
    let mut answer = vec![0; times.len()];
    for piece in longest_first {
        if let Some(Reverse((load, worker))) = loads.pop() {
            answer[piece] = worker;
            loads.push(Reverse((load + times[piece], worker)));
        }
    }
    answer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_goes_first_to_the_least_loaded() {
        let times = [1.0, 5.0, 2.0, 2.0].map(planned_time);
        assert_eq!(balance(&times, 2), [1, 0, 1, 1]);
        assert_eq!(balance(&times, usize::MAX), [3, 0, 1, 2]);
        assert_eq!(balance(&[0.0, -1.0].map(planned_time), 2), [0, 1]);
    }
}
