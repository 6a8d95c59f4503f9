//! Readers of other tools' files: JUnit XML, and the coverage of JaCoCo, Cobertura, LCOV and coverage.py.

mod coveragepy;
mod history;
mod identity;
mod junit;
mod lcov;
mod line_coverage;
mod measure;
mod reports;
mod symptom;
mod xml;
mod xml_coverage;

use std::path::Path;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::files::read_text;
pub(crate) use history::*;
pub(crate) use identity::{OurTests, imported_id};
pub(crate) use junit::{TestCase, Verdict, without_invocation};
pub use line_coverage::{CoveragePoint, LineCoverage};
pub(crate) use measure::{add_outcomes, measurement_of};
pub(crate) use reports::*;
pub(crate) use symptom::Symptom;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Junit,
    Jacoco,
    Cobertura,
    Lcov,
    Coveragepy,
}

impl Format {
    pub fn title(self) -> &'static str {
        [
            "JUnit XML",
            "JaCoCo XML",
            "Cobertura XML",
            "LCOV",
            "coverage.py JSON",
        ][self as usize]
    }
}

pub(crate) enum Content {
    Tests(Vec<TestCase>),
    Coverage(Format, LineCoverage),
}

/// Why a text can't be read, for a message that begins with the file's name.
type Flaw = String;

const EXPECTED: &str = "expected JUnit XML, JaCoCo XML, Cobertura XML, LCOV or coverage.py JSON";

/// Reads a file of any of the formats, which it tells by content.
pub(crate) fn read(path: &Path) -> Result<Content> {
    parse(&read_text(path)?).map_err(|flaw| refusal(path, &flaw))
}

fn refusal(path: &Path, flaw: &str) -> Error {
    Error::input(format!(
        "cannot read {}: {}",
        path.display(),
        without_controls(flaw)
    ))
}

fn parse(text: &str) -> std::result::Result<Content, Flaw> {
    let coverage = |format| move |coverage| Content::Coverage(format, coverage);
    match text.trim_start().chars().next() {
        None => Err(format!("it is empty; {EXPECTED}")),
        Some('<') => match xml::root(text)?.as_str() {
            "testsuite" | "testsuites" => junit::parse(text).map(Content::Tests),
            "report" => xml_coverage::jacoco(text).map(coverage(Format::Jacoco)),
            "coverage" => xml_coverage::cobertura(text).map(coverage(Format::Cobertura)),
            root => Err(format!("its root element is <{root}>; {EXPECTED}")),
        },
        Some('{') => coveragepy::parse(text).map(coverage(Format::Coveragepy)),
        Some(_) if lcov::is_lcov(text) => lcov::parse(text).map(coverage(Format::Lcov)),
        Some(_) => Err(format!("its format is unknown; {EXPECTED}")),
    }
}

/// Control characters in a name could steer the terminal that shows it.
fn without_controls(text: &str) -> String {
    text.replace(char::is_control, " ")
}
