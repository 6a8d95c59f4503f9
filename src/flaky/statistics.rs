//! The statistics that the analyses share. The rank tests assume nothing of a distribution.

use serde::Serialize;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};
use statrs::statistics::{Data, OrderStatistics, RankTieBreaker, Statistics};

pub(super) fn median(values: Vec<f64>) -> Option<f64> {
    if values.is_empty() {
        return None;
    }
    Some(Data::new(values).median())
}

/// The chance of `count` or more successes in `trials`, if each succeeds at `rate`.
pub(super) fn chance_of_at_least(count: u64, trials: u64, rate: f64) -> f64 {
    if count == 0 {
        return 1.0;
    }
    match Binomial::new(rate.clamp(0.0, 1.0), trials) {
        Ok(binomial) => binomial.sf(count - 1),
        // A rate of 0 out of 0 is no number, and makes nothing unlikely.
        Err(_) => 1.0,
    }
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
    let degrees_of_freedom = x.len() as f64 - 2.0;
    let student = StudentsT::new(0.0, 1.0, degrees_of_freedom).ok()?;

    let x_ranks = ranks(x);
    let y_ranks = ranks(y);
    let spread = x_ranks.iter().std_dev() * y_ranks.iter().std_dev();
    if spread == 0.0 {
        return None;
    }

    let rho = (x_ranks.iter().covariance(y_ranks.iter()) / spread).clamp(-1.0, 1.0);
    let t = rho.abs() * (degrees_of_freedom / (1.0 - rho * rho)).sqrt();
    Some(Correlation {
        rho,
        p: 2.0 * student.sf(t),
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
/// The `mannwhitneyu` of statrs compares every pair of values first, which is too slow for a large
/// project.
pub(super) fn mann_whitney(x: &[f64], y: &[f64]) -> Option<Difference> {
    if x.is_empty() || y.is_empty() {
        return None;
    }
    let x_size = x.len() as f64;
    let pairs = x_size * y.len() as f64;

    let ranks = ranks(&[x, y].concat());
    let x_rank_sum: f64 = ranks[..x.len()].iter().sum();
    let u = x_rank_sum - x_size * (x_size + 1.0) / 2.0;

    // The variance of the ranks themselves allows for ties.
    let deviation = (pairs / ranks.len() as f64 * ranks.iter().variance()).sqrt();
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
    //! The expected values are those of SciPy 1.17.1: `spearmanr`, and `mannwhitneyu` with
    //! `method="asymptotic"`.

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
        let x = [0, 0, 0, 1, 1, 4, 0, 2, 7, 0];
        let y = [9, 3, 3, 1, 0, 0, 5, 2, 2, 8];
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
        let x = [1, 2, 2, 3, 5, 5, 5, 9];
        let y = [2, 4, 4, 5, 7, 7, 8, 9, 9, 12, 15];
        check(&x, &y, 20.5, 0.055359460823317025, -0.5340909090909091);
        let x = [&[3; 30][..], &[4; 50], &[9; 40]].concat();
        let y = [&[1; 90][..], &[3; 70], &[4; 10]].concat();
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
