//! The files that a report is written to, and how to know them again.

use std::path::Path;

use super::result::Report;
use super::{cobertura, html, lcov, markdown, sarif};
use crate::error::{Error, Result};
use crate::files::write_whole;

#[derive(Clone, Copy)]
pub(crate) enum ReportFile {
    Json,
    Page,
    Markdown,
    Sarif,
    Lcov,
    Cobertura,
}

impl ReportFile {
    pub const ALL: [Self; 6] = [
        Self::Json,
        Self::Page,
        Self::Markdown,
        Self::Sarif,
        Self::Lcov,
        Self::Cobertura,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "report.json",
            Self::Page => "report.html",
            Self::Markdown => "report.md",
            Self::Sarif => "report.sarif",
            Self::Lcov => "lcov.info",
            Self::Cobertura => "cobertura.xml",
        }
    }

    /// Whether some version of firmcov wrote `text` as this file.
    pub fn is_own(self, text: &str) -> bool {
        match self {
            Self::Json => {
                text.contains(r#""format_version""#) && text.contains(r#""flakily_tried""#)
            }
            Self::Page => text.contains(r#"<script type="application/json" id="overview">"#),
            Self::Markdown => text.lines().next() == Some(markdown::HEADING),
            Self::Sarif => text.contains(r#""name": "firmcov""#),
            Self::Lcov => lcov::is_own(text),
            Self::Cobertura => text.contains(cobertura::MAKER),
        }
    }

    fn content(self, report: &Report) -> Result<String> {
        Ok(match self {
            Self::Json => {
                let json = serde_json::to_string_pretty(report);
                json.map_err(|cause| Error::internal(cause.to_string()).caused_by(cause))? + "\n"
            }
            Self::Page => html::page(report),
            Self::Markdown => markdown::comment(report),
            Self::Sarif => format!("{:#}\n", sarif::log(report)),
            Self::Lcov => lcov::tracefile(report),
            Self::Cobertura => cobertura::document(report),
        })
    }
}

impl Report {
    /// Writes `report.json`, `report.html`, `report.md`, `report.sarif`, `lcov.info` and
    /// `cobertura.xml` into `folder`, which is made if need be.
    pub fn write_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        for file in ReportFile::ALL {
            write_whole(&folder.as_ref().join(file.name()), file.content(self)?)?;
        }
        Ok(())
    }
}
