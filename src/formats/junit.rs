//! JUnit XML, with the elements for retries that Surefire and nextest add. The totals in its
//! headers are never believed.

use super::fields::{Flaw, without_controls};
use super::symptom::{ReportedFailure, Symptom};
use super::xml::{self, Tag, XmlNode};

/// How a test ended, after any retries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ReportedOutcome {
    #[default]
    Passed,
    Skipped,
    Failed,
}

/// One `<testcase>`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReportedTest {
    pub class: String,
    pub name: String,
    /// `None` also where the number is localised, and so ambiguous.
    pub seconds: Option<f64>,
    pub outcome: ReportedOutcome,
    /// It failed, and then passed on a retry. nextest can be told to count such a test as failed.
    pub passed_on_retry: bool,
    /// How it first failed.
    pub symptom: Option<Symptom>,
    /// How it failed on each retry, if it failed on all.
    pub retry_symptoms: Vec<Symptom>,
}

impl ReportedTest {
    pub fn ever_passed(&self) -> bool {
        self.outcome == ReportedOutcome::Passed || self.passed_on_retry
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<ReportedTest>, Flaw> {
    let mut reader = JunitReader::default();
    xml::walk(text, |node, depth| reader.visit(node, depth))?;
    Ok(reader.tests)
}

#[derive(Default)]
struct JunitReader {
    tests: Vec<ReportedTest>,
    /// The names of the open `<testsuite>`s, the innermost last.
    suites: Vec<String>,
    open_test: Option<OpenTest>,
}

impl JunitReader {
    fn visit(&mut self, node: XmlNode, depth: usize) -> Result<(), Flaw> {
        let Some(test) = &mut self.open_test else {
            return self.visit_between_tests(node, depth);
        };
        match node {
            XmlNode::Open(tag) if tag.name() == "testcase" => {
                let flaw = "a <testcase> lies inside another, which JUnit XML doesn't allow";
                return Err(flaw.into());
            }
            XmlNode::Open(tag) if depth == test.depth + 1 => test.open_child(&tag)?,
            XmlNode::Open(tag) => test.is_in_output = tag.name().starts_with("system-"),
            XmlNode::Text(text) if depth > test.depth => test.add_text(text),
            XmlNode::Close(_) if depth == test.depth => {
                if let Some(test) = self.open_test.take() {
                    self.tests.push(test.finish());
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn visit_between_tests(&mut self, node: XmlNode, depth: usize) -> Result<(), Flaw> {
        match node {
            XmlNode::Open(tag) if tag.name() == "testsuite" => {
                let [name] = tag.attributes(["name"])?;
                self.suites.push(name.unwrap_or_default().into_owned());
            }
            XmlNode::Close("testsuite") => {
                self.suites.pop();
            }
            XmlNode::Open(tag) if tag.name() == "testcase" => {
                let suite = self.suites.last().map_or("", String::as_str);
                self.open_test = Some(OpenTest::new(&tag, depth, suite)?);
            }
            _ => {}
        }
        Ok(())
    }
}

/// A `<testcase>` whose end is still to come.
#[derive(Default)]
struct OpenTest {
    test: ReportedTest,
    depth: usize,
    /// In the order of the file.
    attempts: Vec<FailedAttempt>,
    /// Whether text belongs to the last of `attempts`.
    is_in_attempt: bool,
    /// Whether text is what the test printed, and not its trace.
    is_in_output: bool,
}

struct FailedAttempt {
    kind: AttemptKind,
    failure: ReportedFailure,
}

#[derive(Clone, Copy, PartialEq)]
enum AttemptKind {
    /// The failure that the report gives as the test's outcome.
    Decisive,
    BeforeAPass,
    Retry,
}

impl OpenTest {
    fn new(tag: &Tag, depth: usize, suite: &str) -> Result<Self, Flaw> {
        let [class, name, time, status] =
            tag.attributes(["classname", "name", "time", "status"])?;
        let name = name.unwrap_or_default();
        let class = match class.as_deref() {
            Some(class) => class,
            None if name.starts_with(suite) => "",
            None => suite,
        };
        let outcome = match status.as_deref() {
            Some("notrun" | "disabled") => ReportedOutcome::Skipped,
            _ => ReportedOutcome::Passed,
        };
        let seconds = time
            .and_then(|time| time.trim().parse::<f64>().ok())
            .filter(|seconds| seconds.is_finite() && *seconds >= 0.0);

        let test = ReportedTest {
            class: without_controls(class.trim()),
            name: without_controls(name.trim()),
            seconds,
            outcome,
            ..ReportedTest::default()
        };
        Ok(Self {
            test,
            depth,
            ..Self::default()
        })
    }

    fn open_child(&mut self, tag: &Tag) -> Result<(), Flaw> {
        self.is_in_attempt = false;
        self.is_in_output = tag.name() == "system-err";
        let kind = match tag.name() {
            "failure" | "error" => AttemptKind::Decisive,
            "flakyFailure" | "flakyError" => AttemptKind::BeforeAPass,
            "rerunFailure" | "rerunError" => AttemptKind::Retry,
            "skipped" => {
                self.test.outcome = ReportedOutcome::Skipped;
                return Ok(());
            }
            _ => return Ok(()),
        };

        let [exception, message] = tag.attributes(["type", "message"])?;
        let failure = ReportedFailure {
            kind: exception.unwrap_or_default().into_owned(),
            message: message.unwrap_or_default().into_owned(),
            ..ReportedFailure::default()
        };
        self.attempts.push(FailedAttempt { kind, failure });
        self.is_in_attempt = true;
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        let attempt = if self.is_in_attempt {
            self.attempts.last_mut()
        } else if self.is_in_output {
            // The test's own `<system-err>` goes with the failure that decided its outcome.
            self.attempts
                .iter_mut()
                .find(|attempt| attempt.kind == AttemptKind::Decisive)
        } else {
            None
        };
        let Some(attempt) = attempt else {
            return;
        };

        if self.is_in_output {
            attempt.failure.output.push_str(text);
        } else {
            attempt.failure.trace.push_str(text);
        }
    }

    fn symptoms(&self, kind: AttemptKind) -> impl Iterator<Item = Symptom> {
        self.attempts
            .iter()
            .filter(move |attempt| attempt.kind == kind)
            .map(|attempt| Symptom::of(&attempt.failure))
    }

    fn finish(self) -> ReportedTest {
        let decisive = self.symptoms(AttemptKind::Decisive).next();
        let before_a_pass = self.symptoms(AttemptKind::BeforeAPass).next();
        let retry_symptoms = self.symptoms(AttemptKind::Retry).collect();

        let mut test = self.test;
        if decisive.is_some() {
            test.outcome = ReportedOutcome::Failed;
        }
        test.passed_on_retry = before_a_pass.is_some();
        test.symptom = before_a_pass.or(decisive);
        test.retry_symptoms = retry_symptoms;
        test
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_are_told_from_the_failure_that_decides() {
        let text = r#"<testsuite name="S">
            <testcase name="flaky"><flakyFailure message="once"/></testcase>
            <testcase name="broken"><failure message="first"/><rerunError message="again"/></testcase>
        </testsuite>"#;

        let [flaky, broken] = &parse(text).unwrap()[..] else {
            panic!("expected two tests");
        };

        assert_eq!(flaky.class, "S");
        assert_eq!(flaky.outcome, ReportedOutcome::Passed);
        assert!(flaky.passed_on_retry);
        assert_eq!(broken.outcome, ReportedOutcome::Failed);
        assert_eq!(broken.symptom.as_ref().unwrap().example, "first");
        assert_eq!(broken.retry_symptoms[0].example, "again");
    }
}
