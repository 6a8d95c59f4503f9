//! Makes the session's sources those that the compiler compiles.

use std::fs;
use std::path::PathBuf;

use super::code::Code;
use super::planting::Planting;
use super::session::Session;
use crate::error::{Error, Result};
use crate::files::write_if_different;
use crate::project::{BuildTool, Compiled, Survey};
use crate::sandbox::{Sandbox, Workshop};
use crate::settings::Settings;
use crate::source::{SourceFilter, Sources};

pub(super) fn read_sources(
    workshop: &Workshop,
    tool: &dyn BuildTool,
    survey: &Survey,
    settings: &Settings,
) -> Result<Sources> {
    let mut sources = Sources::read(workshop.snapshot(), tool.sources(), Some(survey), settings)?;
    if let Some(refusal) = tool.refusal_of_const_probes() {
        sources.leave_out_const_functions(&refusal);
    }
    Ok(sources)
}

/// The answers of the last run are this one's guesses. Without them it may only build twice.
pub(super) fn last_survey(original: &Sandbox) -> Survey {
    let saved = fs::read(survey_file(original)).unwrap_or_default();
    serde_json::from_slice(&saved).unwrap_or_default()
}

fn survey_file(original: &Sandbox) -> PathBuf {
    original.scratch.join("survey.json")
}

impl Session<'_> {
    /// Whether the original, as it was just built, had the right files for its sources. If not,
    /// they are read anew, and it must be built again.
    pub(super) fn confirm_sources(&mut self, compiled: &Compiled) -> Result<bool> {
        let survey = self.survey_build(compiled)?;
        if survey == self.survey || self.code.sources.agree_with(&survey) {
            self.code.sources.confirm(self.workshop.snapshot(), &survey);
            return Ok(true);
        }
        let sources = read_sources(&self.workshop, &*self.tool, &survey, self.settings)?;
        let planting = self.code.planting.as_ref().map(|_| Planting::default());
        self.code = Code::new(sources, self.code.changed.take(), true);
        self.code.planting = planting;
        self.survey = survey;
        Ok(false)
    }

    fn survey_build(&self, compiled: &Compiled) -> Result<Survey> {
        let filter = SourceFilter::new(self.settings)?;
        let sources = &self.code.sources;
        let doubtful = sources.doubtful_files(self.workshop.snapshot(), compiled, &filter);
        if doubtful.is_empty() && self.survey == Survey::default() {
            return Ok(Survey::default());
        }

        let original = self.original();
        let sandbox = original.sandbox();
        let survey = self.tool.survey(sandbox, compiled, &doubtful)?;
        let json = serde_json::to_vec(&survey).map_err(|it| Error::internal(it.to_string()))?;
        write_if_different(&survey_file(sandbox), &json)?;
        Ok(survey)
    }
}
