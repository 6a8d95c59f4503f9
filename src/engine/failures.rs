//! Whether a run may go on when tests of the original fail, and whose fault they are.

use std::collections::BTreeSet;

use super::outcomes::Outcomes;
use super::session::Session;
use crate::error::{Error, Result};
use crate::project::Selection;

const MOST_NAMED_FAILURES: usize = 10;

impl Session<'_> {
    /// Gives a warning if it lets failures pass that the user hasn't allowed.
    pub(crate) fn require_passing(&self, outcomes: &Outcomes) -> Result<Option<String>> {
        let (failing, any_passed) = (
            outcomes.failing(None),
            outcomes.to_record().next().is_some(),
        );
        if failing.is_empty() && !any_passed && self.settings.shard.is_none() {
            let remarks: String = outcomes
                .warnings
                .iter()
                .map(|warning| format!("\n{warning}"))
                .collect();
            return Err(Error::input(format!(
                "no test of {} ran, so there is nothing to measure{remarks}",
                self.root.display()
            )));
        }
        if failing.is_empty()
            || self.settings.allow_failures && (any_passed || self.settings.shard.is_some())
        {
            return Ok(None);
        }
        let describe = |(test, message): (&String, &String)| {
            let lines = message
                .lines()
                .filter(|line| !line.trim().is_empty())
                .take(8);
            lines.fold(format!("\n  {test}"), |text, line| {
                format!("{text}\n      {}", line.replace(char::is_control, " "))
            })
        };
        let named: String = failing
            .iter()
            .take(MOST_NAMED_FAILURES)
            .map(describe)
            .collect();
        let count = failing.len();
        if self.fail_only_under_probes(&outcomes.to_retry())? {
            if any_passed && outcomes.fail_outside_measured_code() {
                let names = failing
                    .keys()
                    .take(MOST_NAMED_FAILURES)
                    .cloned()
                    .collect::<Vec<_>>()
                    .join(", ");
                return Ok(Some(format!(
                    "tests that run no measured code and fail only on probed sources, as a check of formatting does, \
                     are left out ({count}): {names}"
                )));
            }
            return Err(Error::internal(format!(
                "tests that pass on the project as it is fail under firmcov's probes ({count}). That is no fault of the \
                 project; --allow-failures measures without them{named}"
            )));
        }
        let advice = if any_passed {
            "mend them, or use --allow-failures to measure without them"
        } else {
            "no test passes"
        };
        Err(Error::project(format!(
            "tests fail ({count}); {advice}{named}"
        )))
    }

    fn fail_only_under_probes(&self, tests: &BTreeSet<String>) -> Result<bool> {
        if tests.is_empty() {
            return Ok(false);
        }
        self.in_original(|sandbox| sandbox.fill(&[]))?;
        let mut plain = Outcomes::default();
        for _ in 0..=1 {
            plain.add(
                self.test_original(Selection::Only(tests.clone()))?,
                false,
                self.settings.timeout,
            );
            if plain.measured().any(|test| test.failures > 0) {
                return Ok(false);
            }
        }
        Ok(plain.to_record().next().is_some())
    }
}
