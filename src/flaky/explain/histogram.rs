//! Two samples of whole numbers in one set of bins, so that they can be drawn side by side.

use serde::Serialize;

const MOST_BINS: u64 = 16;

/// The bins are made for this share of each sample. A longer tail goes into one more bin, or a
/// single line with a thousand commits would squeeze all others into the first.
const BULK: f64 = 0.99;

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Bin {
    /// Both ends are inclusive.
    pub from: u64,
    pub to: u64,
    pub flaky: usize,
    pub robust: usize,
}

/// Empty if one side is.
pub(super) fn histogram(flaky: &[f64], robust: &[f64]) -> Vec<Bin> {
    let (Some(one), Some(other)) = (Extent::of(flaky), Extent::of(robust)) else {
        return Vec::new();
    };
    let least = one.least.min(other.least);
    let end_of_bulk = one.end_of_bulk.max(other.end_of_bulk);
    let most = one.most.max(other.most);
    let width = round_width((end_of_bulk - least + 1).div_ceil(MOST_BINS));
    let start = least - least % width;

    let mut bins = Vec::new();
    let mut from = start;
    while from <= most {
        let is_tail = from > end_of_bulk;
        let to = if is_tail { most } else { from + width - 1 };
        bins.push(Bin {
            from,
            to,
            flaky: count_within(flaky, from, to),
            robust: count_within(robust, from, to),
        });
        from = to + 1;
    }
    bins
}

struct Extent {
    least: u64,
    end_of_bulk: u64,
    most: u64,
}

impl Extent {
    fn of(values: &[f64]) -> Option<Self> {
        let mut sorted: Vec<u64> = values.iter().map(|&value| value as u64).collect();
        sorted.sort_unstable();
        Some(Self {
            least: *sorted.first()?,
            end_of_bulk: sorted[(sorted.len() as f64 * BULK) as usize],
            most: *sorted.last()?,
        })
    }
}

/// The first of 1, 2, 5, 10, 20 and so on that is wide enough.
fn round_width(least: u64) -> u64 {
    let power = 10_u64.pow(least.ilog10());
    let mut widths = [1, 2, 5].into_iter().map(|factor| factor * power);
    widths.find(|&width| width >= least).unwrap_or(10 * power)
}

fn count_within(values: &[f64], from: u64, to: u64) -> usize {
    let range = from as f64..=to as f64;
    values.iter().filter(|value| range.contains(value)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(flaky: &[f64], robust: &[f64]) -> Vec<(u64, u64, usize, usize)> {
        let bins = histogram(flaky, robust).into_iter();
        bins.map(|bin| (bin.from, bin.to, bin.flaky, bin.robust))
            .collect()
    }

    #[test]
    fn bins_begin_at_round_numbers_and_hold_every_value() {
        let rows = rows(&[103.0, 110.0], &[109.0, 240.0]);
        assert_eq!(rows[..2], [(100, 109, 1, 1), (110, 119, 1, 0)]);
        assert_eq!(rows[14..], [(240, 249, 0, 1)]);
    }

    #[test]
    fn an_outlier_gets_one_bin_for_the_whole_tail() {
        let mut robust = vec![1.0; 200];
        robust.push(1000.0);
        assert_eq!(
            rows(&[2.0], &robust),
            [(1, 1, 0, 200), (2, 2, 1, 0), (3, 1000, 0, 1)]
        );
    }
}
