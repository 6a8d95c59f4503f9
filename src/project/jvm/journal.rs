//! Reads what one test JVM says as it runs, and gives each test its outcome and its hits.
//! `runner/Journal.java` writes it.

use std::collections::{HashMap, HashSet};
use std::mem;

use super::listing::{self, TestGroup};
use super::records::Record;
use crate::coverage::Hits;
use crate::project::runs::Outcome;

/// A test as its framework knows it before it runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct FoundTest {
    /// Without the module.
    pub id: String,
    /// The framework's own name for it, which tells apart the tests that share an id.
    pub key: String,
}

/// One execution of a test.
#[derive(Debug)]
pub(super) struct Attempt {
    pub test: FoundTest,
    /// Which of the invocations of its id it is, from 0. A retry has that of what it retries.
    pub invocation: u32,
    pub outcome: Outcome,
    pub seconds: f64,
    pub hits: Hits,
    /// The static initialisers that ran while it or one of its fixtures did.
    pub initialised: Hits,
    /// They are counted only in a trial of a planted fault.
    pub steps: u64,
}

/// Code that serves several tests, such as a class's `@BeforeAll`.
#[derive(Default)]
struct Fixture {
    name: String,
    served: Vec<FoundTest>,
    hits: Hits,
    initialised: Hits,
}

/// An attempt that has failed, and that the framework means to retry.
struct AwaitedRetry {
    attempt: usize,
    message: String,
}

/// One go of the framework at the tests. Surefire's retries of those that failed are further goes.
///
/// Attempts and fixtures are known by their index.
#[derive(Default)]
struct Go {
    attempts: Vec<Attempt>,
    attempts_by_test: HashMap<FoundTest, Vec<usize>>,
    /// By id.
    invocation_counts: HashMap<String, u32>,
    awaited_retries: HashMap<FoundTest, AwaitedRetry>,
    /// The attempts that the JVM itself began, by the number that it gave them.
    begun: Vec<usize>,
    fixtures: Vec<Fixture>,
    open_attempts: Vec<usize>,
    open_fixtures: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Journal {
    /// Those of the goes that have ended.
    attempts: Vec<Attempt>,
    go: Go,
    /// What ran outside any test.
    pub outside: Hits,
    /// The most steps that a fixture took, or other code outside a test.
    pub steps_outside: u64,
    /// The answer of a JVM that lists its tests, and runs none.
    pub listing: Option<Vec<TestGroup>>,
    /// Classes that look like test classes.
    pub expected_classes: Vec<String>,
    pub warnings: Vec<String>,
    /// The last test has ended, and only shutdown hooks may still run.
    pub is_done: bool,
}

impl Journal {
    /// `None` if the line makes no sense.
    pub fn read(&mut self, line: &str) -> Option<()> {
        let record = Record::parse(line);
        match record.fields()[..] {
            ["hits", steps] => self.credit(&parse_hits(steps)?),
            ["outside", steps] => self.note_initialisers(&parse_hits(steps)?),
            ["steps", count] => self.note_steps(count.parse().ok()?),
            ["listing"] => self.listing = Some(Vec::new()),
            ["group" | "member" | "constraints" | "reads" | "writes", ..] => {
                listing::read(self.listing.as_mut()?, &record.fields())?;
            }
            ["expected", class] => self.expected_classes.push(class.into()),
            ["warning", text] => self.warnings.push(text.into()),
            ["retries"] => self.end_go(),
            ["done"] => self.is_done = true,
            ref fields => self.go.read(fields)?,
        }
        Some(())
    }

    /// How many attempts have ended.
    pub fn ended_count(&self) -> usize {
        self.attempts.len() + self.go.attempts.len() - self.go.open_attempts.len()
    }

    /// Whether a test or a fixture is running.
    pub fn is_at_work(&self) -> bool {
        !self.go.open_attempts.is_empty() || !self.go.open_fixtures.is_empty()
    }

    /// The name of the innermost fixture that is running.
    pub fn open_fixture(&self) -> Option<&str> {
        let fixture = *self.go.open_fixtures.last()?;
        Some(&self.go.fixtures[fixture].name)
    }

    /// Gives `outcome` to what was running when the JVM ended, and returns the ids of those tests.
    pub fn blame(&mut self, outcome: &Outcome, seconds: f64) -> Vec<String> {
        let go = &mut self.go;
        let mut blamed = mem::take(&mut go.open_attempts);
        for &attempt in &blamed {
            go.attempts[attempt].outcome = outcome.clone();
            go.attempts[attempt].seconds = seconds;
        }
        if blamed.is_empty()
            && let Some(&fixture) = go.open_fixtures.last()
        {
            blamed = go.pass_on(fixture, outcome);
        }
        let tests = blamed.into_iter().map(|attempt| &go.attempts[attempt].test);
        tests.map(|test| test.id.clone()).collect()
    }

    /// Of the fixtures since the last [`Self::take_attempts`].
    pub fn hits_of_fixtures(&self) -> Hits {
        let fixtures = self.go.fixtures.iter();
        fixtures.fold(Hits::new(), |all, fixture| all | &fixture.hits)
    }

    /// In the order in which they began.
    pub fn take_attempts(&mut self) -> Vec<Attempt> {
        self.end_go();
        mem::take(&mut self.attempts)
    }

    /// A further go runs all invocations of a test, but only those that had failed are retried.
    fn end_go(&mut self) {
        let mut settled = HashSet::new();
        for attempt in &self.attempts {
            if !matches!(attempt.outcome, Outcome::Failed(_)) {
                settled.insert((attempt.test.id.as_str(), attempt.invocation));
            }
        }
        let mut attempts = mem::take(&mut self.go).into_attempts();
        attempts.retain(|new| !settled.contains(&(new.test.id.as_str(), new.invocation)));
        self.attempts.extend(attempts);
    }

    fn note_initialisers(&mut self, hits: &Hits) {
        self.outside |= hits;
        let go = &mut self.go;
        if let Some(&attempt) = go.open_attempts.last() {
            go.attempts[attempt].initialised |= hits;
        } else if let Some(&fixture) = go.open_fixtures.last() {
            go.fixtures[fixture].initialised |= hits;
        }
    }

    fn note_steps(&mut self, count: u64) {
        let most = match self.go.open_attempts.last() {
            Some(&attempt) => &mut self.go.attempts[attempt].steps,
            None => &mut self.steps_outside,
        };
        *most = count.max(*most);
    }

    fn credit(&mut self, hits: &Hits) {
        let go = &mut self.go;
        if !go.open_attempts.is_empty() {
            for &attempt in &go.open_attempts {
                go.attempts[attempt].hits |= hits;
            }
        } else if let Some(&fixture) = go.open_fixtures.last() {
            go.fixtures[fixture].hits |= hits;
        } else {
            self.outside |= hits;
        }
    }
}

impl Go {
    fn read(&mut self, fields: &[&str]) -> Option<()> {
        match *fields {
            ["fixture", name] => self.fixtures.push(Fixture {
                name: name.into(),
                ..Fixture::default()
            }),
            ["serves", fixture, id, key] => {
                let fixture = self.fixture_numbered(fixture)?;
                self.fixtures[fixture].served.push(found(id, key));
            }
            ["enter", fixture] => self.open_fixtures.push(self.fixture_numbered(fixture)?),
            ["leave", fixture, status, message] => {
                let fixture = self.fixture_numbered(fixture)?;
                self.open_fixtures.retain(|open| *open != fixture);
                self.pass_on(fixture, &parse_outcome(status, message));
            }
            ["begin", id, key] => {
                let attempt = self.add(found(id, key), Outcome::Skipped);
                self.begun.push(attempt);
                self.open_attempts.push(attempt);
            }
            ["end", number, status, message, nanoseconds] => {
                let attempt = *self.begun.get(number.parse::<usize>().ok()?)?;
                self.attempts[attempt].seconds = nanoseconds.parse::<f64>().ok()? / 1e9;
                self.end(attempt, status, message);
            }
            _ => return None,
        }
        Some(())
    }

    fn fixture_numbered(&self, number: &str) -> Option<usize> {
        let fixture = number.parse().ok()?;
        (fixture < self.fixtures.len()).then_some(fixture)
    }

    fn add(&mut self, test: FoundTest, outcome: Outcome) -> usize {
        let invocation = match self.awaited_retries.remove(&test) {
            Some(retry) => {
                let failed = &mut self.attempts[retry.attempt];
                failed.outcome = Outcome::Failed(retry.message);
                failed.invocation
            }
            None => {
                let count = self.invocation_counts.entry(test.id.clone()).or_default();
                *count += 1;
                *count - 1
            }
        };

        let attempt = self.attempts.len();
        let attempts_of_test = self.attempts_by_test.entry(test.clone()).or_default();
        attempts_of_test.push(attempt);
        self.attempts.push(Attempt {
            test,
            invocation,
            outcome,
            seconds: 0.0,
            hits: Hits::new(),
            initialised: Hits::new(),
            steps: 0,
        });
        attempt
    }

    /// An attempt that is to be retried stays skipped, as its framework has it, unless the retry
    /// really comes.
    fn end(&mut self, attempt: usize, status: &str, message: &str) {
        self.open_attempts.retain(|open| *open != attempt);
        if status == "retried" {
            let test = self.attempts[attempt].test.clone();
            let message = message.to_owned();
            self.awaited_retries
                .insert(test, AwaitedRetry { attempt, message });
        } else {
            self.attempts[attempt].outcome = parse_outcome(status, message);
        }
    }

    /// A fixture that fails or is skipped does so for the tests that it kept from running. If it
    /// kept none, its failure is that of the tests before it. Returns the attempts concerned.
    fn pass_on(&mut self, fixture: usize, outcome: &Outcome) -> Vec<usize> {
        let mut concerned = Vec::new();
        if *outcome == Outcome::Passed {
            return concerned;
        }
        let served = self.fixtures[fixture].served.clone();
        for test in &served {
            if !self.attempts_by_test.contains_key(test) {
                concerned.push(self.add(test.clone(), outcome.clone()));
            }
        }
        if !concerned.is_empty() || *outcome == Outcome::Skipped {
            return concerned;
        }

        for test in &served {
            for &attempt in &self.attempts_by_test[test] {
                let earlier = &mut self.attempts[attempt].outcome;
                if matches!(earlier, Outcome::Passed | Outcome::Skipped) {
                    *earlier = outcome.clone();
                }
                concerned.push(attempt);
            }
        }
        concerned
    }

    /// Adds to each attempt the hits of its test's fixtures.
    fn into_attempts(mut self) -> Vec<Attempt> {
        let mut hits_by_test: HashMap<&FoundTest, Hits> = HashMap::new();
        for fixture in self.fixtures.iter().filter(|it| !it.hits.is_empty()) {
            for test in &fixture.served {
                *hits_by_test.entry(test).or_default() |= &fixture.hits;
            }
        }
        for attempt in &mut self.attempts {
            if let Some(hits) = hits_by_test.get(&attempt.test) {
                attempt.hits |= hits;
            }
        }
        for fixture in self.fixtures.iter().filter(|it| !it.initialised.is_empty()) {
            let attempts = fixture.served.iter();
            let mut attempts = attempts.filter_map(|test| self.attempts_by_test.get(test)?.first());
            if let Some(&first) = attempts.next() {
                self.attempts[first].initialised |= &fixture.initialised;
            }
        }
        self.attempts
    }
}

fn found(id: &str, key: &str) -> FoundTest {
    FoundTest {
        id: id.into(),
        key: key.into(),
    }
}

fn parse_outcome(status: &str, message: &str) -> Outcome {
    match status {
        "passed" => Outcome::Passed,
        "skipped" => Outcome::Skipped,
        _ => Outcome::Failed(message.into()),
    }
}

/// Each slot is written as its distance from the one before.
fn parse_hits(steps: &str) -> Option<Hits> {
    let mut hits = Hits::new();
    let mut slot = 0_u32;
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
        for line in parts.concat().lines() {
            journal.read(&line.replace('|', "\t")).unwrap();
        }
        journal
    }

    /// The invocation and the outcome of each attempt.
    fn results(mut journal: Journal) -> Vec<(u32, Outcome)> {
        let attempts = journal.take_attempts().into_iter();
        attempts.map(|it| (it.invocation, it.outcome)).collect()
    }

    /// Invocations of `A#x` that end so.
    fn invocations(statuses: &[&str]) -> String {
        let mut lines = String::new();
        for (number, status) in statuses.iter().enumerate() {
            lines += &format!("begin|A#x|x\nend|{number}|{status}|no|5\n");
        }
        lines
    }

    fn failed() -> Outcome {
        Outcome::Failed("no".into())
    }

    #[test]
    fn fixtures_before_and_after_count_for_each_test() {
        let mut journal = journal(&[CLASS, X, Y, "hits|7\nleave|0|passed|"]);
        let attempts = journal.take_attempts();
        assert_eq!(attempts[0].hits, Hits::from([1, 2, 3, 7]));
        assert_eq!(attempts[1].hits, Hits::from([1, 7]));
        assert_eq!(journal.outside, Hits::from([8, 9]));
    }

    #[test]
    fn a_failing_fixture_fails_what_it_kept_from_running_or_else_what_ran() {
        let before_y = journal(&[CLASS, X, "leave|0|failed|no"]);
        assert_eq!(results(before_y), [(0, Outcome::Passed), (0, failed())]);

        let after_y = journal(&[CLASS, X, Y, "leave|0|failed|no"]);
        assert_eq!(results(after_y), [(0, failed()), (0, failed())]);
    }

    #[test]
    fn a_hang_is_blamed_on_the_running_test_alone() {
        let mut journal = journal(&[CLASS, "begin|A#x|x"]);
        assert_eq!(journal.blame(&Outcome::TimedOut, 5.0), ["A#x"]);
        assert_eq!(results(journal), [(0, Outcome::TimedOut)]);
    }

    #[test]
    fn a_frameworks_retry_is_the_same_invocation() {
        let journal = journal(&[&invocations(&["passed", "retried", "passed", "retried"])]);
        let expected = [
            (0, Outcome::Passed),
            (1, failed()),
            (1, Outcome::Passed),
            (2, Outcome::Skipped),
        ];
        assert_eq!(results(journal), expected);
    }

    #[test]
    fn surefires_retries_count_only_for_what_had_failed() {
        let first = invocations(&["passed", "failed"]);
        let second = invocations(&["failed", "passed"]);
        let expected = [(0, Outcome::Passed), (1, failed()), (1, Outcome::Passed)];
        assert_eq!(results(journal(&[&first, "retries\n", &second])), expected);
    }
}
