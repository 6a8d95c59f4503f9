//! How often a test fails, and what that leads one to expect of further tries.

use serde::Serialize;

/// Tries of one test. A few of them leave the true rate in doubt, so each chance is averaged over
/// the rates that they allow (the beta-binomial law, from Jeffreys' prior).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Rate {
    pub failures: u64,
    pub tries: u64,
}

impl Rate {
    pub fn add(&mut self, failures: u64, passes: u64) {
        self.failures += failures;
        self.tries += failures + passes;
    }

    /// `None` without a try.
    pub fn fraction(self) -> Option<f64> {
        (self.tries > 0).then(|| self.failures as f64 / self.tries as f64)
    }

    /// That the next `count` tries all fail.
    pub fn chance_of_failing(self, count: u64) -> f64 {
        chance_of_run(self.failures, self.tries, count)
    }

    /// The fewest passes in a row whose chance is at most `chance`; `None` past `most`.
    pub fn passes_to_rule_out(self, chance: f64, most: u64) -> Option<u64> {
        let passes = self.tries - self.failures;
        let mut of_all = 1.0;
        for done in 0..most {
            of_all *= chance_of_next(passes + done, self.tries + done);
            if of_all <= chance {
                return Some(done + 1);
            }
        }
        None
    }
}

/// Of an outcome that `seen` of `tries` have had.
fn chance_of_next(seen: u64, tries: u64) -> f64 {
    (seen as f64 + 0.5) / (tries as f64 + 1.0)
}

fn chance_of_run(seen: u64, tries: u64, count: u64) -> f64 {
    (0..count)
        .map(|done| chance_of_next(seen + done, tries + done))
        .product()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_further_try_counts_the_ones_before_it() {
        let rare = Rate {
            failures: 1,
            tries: 40,
        };
        assert!((rare.chance_of_failing(2) - 1.5 / 41.0 * 2.5 / 42.0).abs() < 1e-12);

        let even = Rate {
            failures: 1,
            tries: 2,
        };
        // Passing three times has the chance 1.5/3 * 2.5/4 * 3.5/5 = 0.21875.
        assert_eq!(even.passes_to_rule_out(0.22, 100), Some(3));
        assert_eq!(even.passes_to_rule_out(0.21, 100), Some(4));
        assert_eq!(rare.passes_to_rule_out(0.05, 100), None);
    }
}
