//! Tells a file's format by its content, and hands it to that format's reader.

use std::path::Path;

use serde::Serialize;

use super::fields::{Flaw, without_controls};
use super::junit::{self, JunitReport};
use super::line_coverage::LineCoverage;
use super::{coveragepy, lcov, xml, xml_coverage};
use crate::error::{self, Error};
use crate::files::read_text;

const EXPECTED: &str = "expected JUnit XML, JaCoCo XML, Cobertura XML, LCOV or coverage.py JSON";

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
        match self {
            Self::Junit => "JUnit XML",
            Self::Jacoco => "JaCoCo XML",
            Self::Cobertura => "Cobertura XML",
            Self::Lcov => "LCOV",
            Self::Coveragepy => "coverage.py JSON",
        }
    }
}

pub(crate) enum Content {
    Tests(JunitReport),
    Coverage(Format, LineCoverage),
}

pub(crate) fn read(path: &Path) -> error::Result<Content> {
    parse(&read_text(path)?).map_err(|flaw| refusal(path, &flaw))
}

pub(super) fn refusal(path: &Path, flaw: &str) -> Error {
    Error::input(format!(
        "cannot read {}: {}",
        path.display(),
        without_controls(flaw)
    ))
}

pub(super) fn parse(text: &str) -> Result<Content, Flaw> {
    let format = format_of(text)?;
    let coverage = match format {
        Format::Junit => return Ok(Content::Tests(junit::parse(text)?)),
        Format::Jacoco => xml_coverage::jacoco(text)?,
        Format::Cobertura => xml_coverage::cobertura(text)?,
        Format::Lcov => lcov::parse(text)?,
        Format::Coveragepy => coveragepy::parse(text)?,
    };
    Ok(Content::Coverage(format, coverage))
}

fn format_of(text: &str) -> Result<Format, Flaw> {
    match text.trim_start().chars().next() {
        None => Err(format!("it is empty; {EXPECTED}")),
        Some('<') => match xml::root(text)?.as_str() {
            "testsuite" | "testsuites" => Ok(Format::Junit),
            "report" => Ok(Format::Jacoco),
            "coverage" => Ok(Format::Cobertura),
            root => Err(format!("its root element is <{root}>; {EXPECTED}")),
        },
        Some('{') => Ok(Format::Coveragepy),
        Some(_) if lcov::is_lcov(text) => Ok(Format::Lcov),
        Some(_) => Err(format!("its format is unknown; {EXPECTED}")),
    }
}
