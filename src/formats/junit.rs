//! JUnit XML, with the rerun elements of Surefire and nextest. The totals in its headers are never believed.

use super::symptom::{Failure, Symptom};
use super::xml::{self, Node, Tag};
use super::{Flaw, without_controls};

/// How a test ended, after any retries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Verdict {
    #[default]
    Passed,
    Skipped,
    Failed,
}

/// One `<testcase>`.
#[derive(Clone, Debug, Default)]
pub(crate) struct TestCase {
    pub class: String,
    pub name: String,
    /// `None` also where the number is localised, and so ambiguous.
    pub seconds: Option<f64>,
    pub verdict: Verdict,
    /// It failed, and then passed on a retry. nextest can be told to give such a test a failing verdict.
    pub passed_on_retry: bool,
    /// How it first failed.
    pub symptom: Option<Symptom>,
    /// How it failed on each retry, if it failed on all.
    pub retry_symptoms: Vec<Symptom>,
}

impl TestCase {
    pub fn ever_passed(&self) -> bool {
        self.verdict == Verdict::Passed || self.passed_on_retry
    }
}

/// Drops `[1]`, `(String)[1]`, `{String}[1]` and `()` from a test's name.
pub(crate) fn without_invocation(name: &str) -> &str {
    name.find(['[', '(', '{'])
        .map_or(name, |start| name[..start].trim_end())
}

pub(super) fn parse(text: &str) -> Result<Vec<TestCase>, Flaw> {
    let mut cases = Vec::new();
    let mut suites: Vec<String> = Vec::new();
    let mut open: Option<OpenCase> = None;
    xml::walk(text, |node, depth| {
        match (node, &mut open) {
            (Node::Open(tag), None) if tag.name() == "testsuite" => {
                let [name] = tag.attributes(["name"])?;
                suites.push(name.unwrap_or_default().into_owned());
            }
            (Node::Close("testsuite"), None) => drop(suites.pop()),
            (Node::Open(tag), None) if tag.name() == "testcase" => {
                open = Some(OpenCase::new(
                    &tag,
                    depth,
                    suites.last().map_or("", String::as_str),
                )?);
            }
            (Node::Open(tag), Some(_)) if tag.name() == "testcase" => {
                return Err(
                    "a <testcase> lies inside another, which JUnit XML doesn't allow".into(),
                );
            }
            (Node::Open(tag), Some(case)) if depth == case.depth + 1 => case.open_child(&tag)?,
            (Node::Open(tag), Some(case)) => case.in_output = tag.name().starts_with("system-"),
            (Node::Text(text), Some(case)) if depth > case.depth => case.add_text(text),
            (Node::Close(_), Some(case)) if depth == case.depth => {
                cases.extend(open.take().map(OpenCase::finish))
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(cases)
}

#[derive(Default)]
struct OpenCase {
    case: TestCase,
    depth: usize,
    /// In the order of the file.
    failures: Vec<(Attempt, Failure)>,
    /// The text belongs to the last of them.
    in_failure: bool,
    /// The text is what the test printed, and not its trace.
    in_output: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Attempt {
    Reported,
    BeforeAPass,
    Retry,
}

impl OpenCase {
    fn new(tag: &Tag, depth: usize, suite: &str) -> Result<Self, Flaw> {
        let [class, name, time, status] =
            tag.attributes(["classname", "name", "time", "status"])?;
        let name = name.unwrap_or_default();
        let class = class
            .as_deref()
            .unwrap_or(if name.starts_with(suite) { "" } else { suite });
        let not_run = matches!(status.as_deref(), Some("notrun" | "disabled"));
        let case = TestCase {
            class: without_controls(class.trim()),
            name: without_controls(name.trim()),
            seconds: time
                .and_then(|time| time.trim().parse().ok())
                .filter(|time: &f64| time.is_finite() && *time >= 0.0),
            verdict: if not_run {
                Verdict::Skipped
            } else {
                Verdict::Passed
            },
            ..TestCase::default()
        };
        Ok(Self {
            case,
            depth,
            ..Self::default()
        })
    }

    fn open_child(&mut self, tag: &Tag) -> Result<(), Flaw> {
        let attempt = match tag.name() {
            "failure" | "error" => Some(Attempt::Reported),
            "flakyFailure" | "flakyError" => Some(Attempt::BeforeAPass),
            "rerunFailure" | "rerunError" => Some(Attempt::Retry),
            _ => None,
        };
        (self.in_failure, self.in_output) = (attempt.is_some(), tag.name() == "system-err");
        if let Some(attempt) = attempt {
            let [kind, message] = tag
                .attributes(["type", "message"])?
                .map(|value| value.unwrap_or_default().into());
            self.failures.push((
                attempt,
                Failure {
                    kind,
                    message,
                    ..Failure::default()
                },
            ));
        } else if tag.name() == "skipped" {
            self.case.verdict = Verdict::Skipped;
        }
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        let failure = if self.in_failure {
            self.failures.last_mut()
        } else {
            self.failures
                .iter_mut()
                .find(|(attempt, _)| *attempt == Attempt::Reported && self.in_output)
        };
        if let Some((_, failure)) = failure {
            if self.in_output {
                &mut failure.output
            } else {
                &mut failure.trace
            }
            .push_str(text);
        }
    }

    fn finish(self) -> TestCase {
        let symptoms = |wanted: Attempt| {
            self.failures
                .iter()
                .filter(move |(attempt, _)| *attempt == wanted)
                .map(|(_, failure)| Symptom::of(failure))
        };
        let (reported, before_a_pass) = (
            symptoms(Attempt::Reported).next(),
            symptoms(Attempt::BeforeAPass).next(),
        );
        TestCase {
            verdict: if reported.is_some() {
                Verdict::Failed
            } else {
                self.case.verdict
            },
            passed_on_retry: before_a_pass.is_some(),
            symptom: before_a_pass.or(reported),
            retry_symptoms: symptoms(Attempt::Retry).collect(),
            ..self.case
        }
    }
}
