//! Rank statistics, which assume nothing of how values are distributed.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use statrs::statistics::{Data, OrderStatistics, RankTieBreaker, Statistics};

pub(super) fn median(values: Vec<f64>) -> Option<f64> {
    (!values.is_empty()).then(|| Data::new(values).median())
}

fn ranks(values: &[f64]) -> Vec<f64> {
    Data::new(values.to_vec()).ranks(RankTieBreaker::Average)
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Correlation {
    /// Spearman's ρ, from -1 to 1.
    pub rho: f64,
    /// Two-sided, by Student's t.
    pub p: f64,
}

/// `None` for fewer than three pairs, or if one side never varies.
pub(super) fn spearman(x: &[f64], y: &[f64]) -> Option<Correlation> {
    let freedom = x.len() as f64 - 2.0;
    let student = StudentsT::new(0.0, 1.0, freedom).ok()?;
    let (x, y) = (ranks(x), ranks(y));
    let spread = (&x).std_dev() * (&y).std_dev();
    (spread > 0.0).then(|| {
        let rho = ((&x).covariance(&y) / spread).clamp(-1.0, 1.0);
        let t = rho.abs() * (freedom / (1.0 - rho * rho)).sqrt();
        Correlation {
            rho,
            p: 2.0 * student.sf(t),
        }
    })
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Difference {
    /// Mann-Whitney's U of the first sample.
    pub u: f64,
    /// Two-sided, by the normal approximation with corrections for ties and continuity.
    pub p: f64,
    /// Cliff's delta, from -1 to 1: positive if the first sample tends to be larger.
    pub delta: f64,
}

/// `None` if a sample is empty.
///
/// The `mannwhitneyu` of statrs compares every pair of values first, which is too slow for a large project.
pub(super) fn mann_whitney(x: &[f64], y: &[f64]) -> Option<Difference> {
    if x.is_empty() || y.is_empty() {
        return None;
    }
    let ranks = ranks(&[x, y].concat());
    let (first, pairs) = (x.len() as f64, x.len() as f64 * y.len() as f64);
    let u = ranks[..x.len()].iter().sum::<f64>() - first * (first + 1.0) / 2.0;
    // The variance of the ranks themselves allows for ties.
    let deviation = (pairs / ranks.len() as f64 * (&ranks).variance()).sqrt();
    let z = ((u - pairs / 2.0).abs() - 0.5) / deviation;
    let p = if z > 0.0 {
        2.0 * Normal::standard().sf(z)
    } else {
        1.0
    };
    Some(Difference {
        u,
        p,
        delta: 2.0 * u / pairs - 1.0,
    })
}

#[cfg(test)]
mod tests {
    //! The expected values are those of SciPy 1.17.1: `spearmanr`, and `mannwhitneyu` with `method="asymptotic"`.

    use super::*;

    fn reals(values: &[i32]) -> Vec<f64> {
        values.iter().copied().map(f64::from).collect()
    }

    #[track_caller]
    fn assert_close(got: f64, want: f64) {
        assert!(
            (got - want).abs() <= 1e-8 * want.abs(),
            "{got} is not {want}"
        );
    }

    #[test]
    fn spearman_agrees_with_scipy() {
        let check = |x: &[i32], y: &[i32], rho, p| {
            let found = spearman(&reals(x), &reals(y)).unwrap();
            assert_close(found.rho, rho);
            assert_close(found.p, p);
        };
        check(
            &[1, 2, 2, 3, 5, 5, 5, 9],
            &[2, 1, 4, 4, 4, 7, 3, 8],
            0.7295741778686101,
            0.03995549761272628,
        );
        let (x, y) = (
            [0, 0, 0, 1, 1, 4, 0, 2, 7, 0],
            [9, 3, 3, 1, 0, 0, 5, 2, 2, 8],
        );
        check(&x, &y, -0.7693059887909197, 0.00927998385175809);
        check(&[1, 2, 3], &[4, 5, 9], 1.0, 0.0);
    }

    #[test]
    fn mann_whitney_agrees_with_scipy() {
        let check = |x: &[i32], y: &[i32], u, p, delta| {
            let found = mann_whitney(&reals(x), &reals(y)).unwrap();
            assert_close(found.u, u);
            assert_close(found.p, p);
            assert_close(found.delta, delta);
        };
        let (x, y) = (
            [1, 2, 2, 3, 5, 5, 5, 9],
            [2, 4, 4, 5, 7, 7, 8, 9, 9, 12, 15],
        );
        check(&x, &y, 20.5, 0.055359460823317025, -0.5340909090909091);
        let (x, y) = (
            [&[3; 30][..], &[4; 50], &[9; 40]].concat(),
            [&[1; 90][..], &[3; 70], &[4; 10]].concat(),
        );
        check(&x, &y, 18800.0, 2.6246517000214804e-37, 0.8431372549019608);
        check(
            &[19, 22, 16, 29, 24],
            &[20, 11, 17, 12],
            17.0,
            0.11134688653314041,
            0.7,
        );
        check(&[2, 2, 2], &[2, 2], 3.0, 1.0, 0.0);
    }

    #[test]
    fn too_little_data_gives_no_figure() {
        assert!(spearman(&[], &[]).is_none() && spearman(&[1.0, 2.0], &[1.0, 2.0]).is_none());
        assert!(spearman(&[1.0, 2.0, 3.0], &[5.0; 3]).is_none());
        assert!(mann_whitney(&[1.0], &[]).is_none());
        assert!(mann_whitney(&[], &[1.0]).is_none() && median(Vec::new()).is_none());
    }
}
