//! Reads what one test JVM says as it runs, and gives each test its outcome and its hits.

use std::collections::HashMap;

use super::records::{self, fields};
use crate::coverage::Hits;
use crate::project::Outcome;

/// A test as its framework knows it before it runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Case {
    /// Without the module.
    pub id: String,
    /// The framework's own name for it.
    pub key: String,
}

#[derive(Debug)]
pub(super) struct Ran {
    pub case: Case,
    pub outcome: Outcome,
    pub seconds: f64,
    pub hits: Hits,
}

/// Code that serves several tests, such as a class's `@BeforeAll`.
#[derive(Default)]
struct Fixture {
    name: String,
    serves: Vec<Case>,
    hits: Hits,
}

#[derive(Default)]
pub(super) struct Journal {
    ran: Vec<Ran>,
    ran_by_case: HashMap<Case, Vec<usize>>,
    /// Where in `ran` each test that the JVM began stands.
    begun: Vec<usize>,
    fixtures: Vec<Fixture>,
    open_tests: Vec<usize>,
    open_fixtures: Vec<usize>,
    outside: Hits,
    pub is_done: bool,
}

impl Journal {
    /// `None` if the line makes no sense.
    pub fn read(&mut self, line: &str) -> Option<()> {
        let case = |id: &str, key: &str| Case {
            id: id.into(),
            key: key.into(),
        };
        match fields(&records::parse(line))[..] {
            ["hits", steps] => self.credit(&slots(steps)?),
            ["outside", steps] => self.outside |= slots(steps)?,
            ["fixture", name] => self.fixtures.push(Fixture {
                name: name.into(),
                ..Fixture::default()
            }),
            ["serves", fixture, id, key] => {
                self.fixtures
                    .get_mut(fixture.parse::<usize>().ok()?)?
                    .serves
                    .push(case(id, key));
            }
            ["enter", fixture] => self
                .open_fixtures
                .push(fixture.parse().ok().filter(|f| *f < self.fixtures.len())?),
            ["leave", fixture, status, message] => {
                let fixture = fixture
                    .parse()
                    .ok()
                    .filter(|fixture| *fixture < self.fixtures.len())?;
                self.open_fixtures.retain(|open| *open != fixture);
                self.pass_on(fixture, &outcome(status, message));
            }
            ["begin", id, key] => {
                let at = self.add(case(id, key), Outcome::Skipped);
                self.begun.push(at);
                self.open_tests.push(at);
            }
            ["end", begun, status, message, nanoseconds] => {
                let at = *self.begun.get(begun.parse::<usize>().ok()?)?;
                self.open_tests.retain(|open| *open != at);
                self.ran[at].outcome = outcome(status, message);
                self.ran[at].seconds = nanoseconds.parse::<f64>().ok()? / 1e9;
            }
            ["done"] => self.is_done = true,
            _ => return None,
        }
        Some(())
    }

    pub fn ended(&self) -> usize {
        self.ran.len() - self.open_tests.len()
    }

    /// Whether a test or a fixture is running.
    pub fn is_at_work(&self) -> bool {
        !self.open_tests.is_empty() || !self.open_fixtures.is_empty()
    }

    pub fn open_fixture(&self) -> Option<&str> {
        self.open_fixtures
            .last()
            .map(|fixture| self.fixtures[*fixture].name.as_str())
    }

    /// Gives `outcome` to what was running when the JVM ended, and returns the ids of those tests.
    pub fn blame(&mut self, outcome: &Outcome, seconds: f64) -> Vec<String> {
        let mut blamed = std::mem::take(&mut self.open_tests);
        for at in &blamed {
            self.ran[*at].outcome = outcome.clone();
            self.ran[*at].seconds = seconds;
        }
        if let (true, Some(&fixture)) = (blamed.is_empty(), self.open_fixtures.last()) {
            blamed = self.pass_on(fixture, outcome);
        }
        blamed
            .into_iter()
            .map(|at| self.ran[at].case.id.clone())
            .collect()
    }

    /// The executions in the order in which they began, and what ran outside them.
    pub fn finish(mut self) -> (Vec<Ran>, Hits) {
        for fixture in self
            .fixtures
            .iter()
            .filter(|fixture| !fixture.hits.is_empty())
        {
            for at in fixture
                .serves
                .iter()
                .filter_map(|case| self.ran_by_case.get(case))
                .flatten()
            {
                self.ran[*at].hits |= &fixture.hits;
            }
        }
        (self.ran, self.outside)
    }

    fn credit(&mut self, hits: &Hits) {
        match (&self.open_tests[..], self.open_fixtures.last()) {
            ([], Some(fixture)) => self.fixtures[*fixture].hits |= hits,
            ([], None) => self.outside |= hits,
            (tests, _) => tests.iter().for_each(|at| self.ran[*at].hits |= hits),
        }
    }

    fn add(&mut self, case: Case, outcome: Outcome) -> usize {
        self.ran_by_case
            .entry(case.clone())
            .or_default()
            .push(self.ran.len());
        self.ran.push(Ran {
            case,
            outcome,
            seconds: 0.0,
            hits: Hits::new(),
        });
        self.ran.len() - 1
    }

    /// A fixture that fails or is skipped does so for the tests that it kept from running. If it kept none, its
    /// failure is that of the tests before it. Returns the executions that were touched.
    fn pass_on(&mut self, fixture: usize, outcome: &Outcome) -> Vec<usize> {
        if *outcome == Outcome::Passed {
            return Vec::new();
        }
        let serves = self.fixtures[fixture].serves.clone();
        let mut touched = Vec::new();
        for case in &serves {
            if !self.ran_by_case.contains_key(case) {
                touched.push(self.add(case.clone(), outcome.clone()));
            }
        }
        if touched.is_empty() && *outcome != Outcome::Skipped {
            touched.extend(serves.iter().flat_map(|case| &self.ran_by_case[case]));
            for at in &touched {
                if matches!(self.ran[*at].outcome, Outcome::Passed | Outcome::Skipped) {
                    self.ran[*at].outcome = outcome.clone();
                }
            }
        }
        touched
    }
}

fn outcome(status: &str, message: &str) -> Outcome {
    match status {
        "passed" => Outcome::Passed,
        "skipped" => Outcome::Skipped,
        _ => Outcome::Failed(message.into()),
    }
}

/// Each slot is written as its distance from the one before.
fn slots(steps: &str) -> Option<Hits> {
    let (mut hits, mut slot) = (Hits::new(), 0_u32);
    for step in steps.split_ascii_whitespace() {
        slot = slot.checked_add(step.parse().ok()?)?;
        hits.try_push(slot).ok()?;
    }
    Some(hits)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLASS: &str = "fixture|A\nserves|0|A#x|x\nserves|0|A#y|y\nhits|9\nenter|0\nhits|1\n";
    const X: &str = "begin|A#x|x\nhits|2 1\noutside|8\nend|0|passed||5\n";
    const Y: &str = "begin|A#y|y\nend|1|passed||5\n";

    fn journal(parts: &[&str]) -> Journal {
        let mut journal = Journal::default();
        parts
            .concat()
            .lines()
            .for_each(|line| journal.read(&line.replace('|', "\t")).unwrap());
        journal
    }

    fn outcomes(journal: Journal) -> Vec<Outcome> {
        journal
            .finish()
            .0
            .into_iter()
            .map(|ran| ran.outcome)
            .collect()
    }

    #[test]
    fn fixtures_before_and_after_count_for_each_test() {
        let (ran, outside) = journal(&[CLASS, X, Y, "hits|7\nleave|0|passed|"]).finish();
        assert_eq!(ran[0].hits, Hits::from([1, 2, 3, 7]));
        assert_eq!(ran[1].hits, Hits::from([1, 7]));
        assert_eq!(outside, Hits::from([8, 9]));
    }

    #[test]
    fn a_failing_fixture_fails_what_it_kept_from_running_or_else_what_ran() {
        let failed = || Outcome::Failed("no".into());
        assert_eq!(
            outcomes(journal(&[CLASS, X, "leave|0|failed|no"])),
            [Outcome::Passed, failed()]
        );
        assert_eq!(
            outcomes(journal(&[CLASS, X, Y, "leave|0|failed|no"])),
            [failed(), failed()]
        );
    }

    #[test]
    fn a_hang_is_blamed_on_the_running_test_alone() {
        let mut journal = journal(&[CLASS, "begin|A#x|x"]);
        assert_eq!(journal.blame(&Outcome::TimedOut, 5.0), ["A#x"]);
        assert_eq!(outcomes(journal), [Outcome::TimedOut]);
    }
}
