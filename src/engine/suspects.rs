//! Spends the reruns on the tests that a model suspects of being flaky.

use std::collections::BTreeSet;

use super::outcomes::Outcomes;
use super::project_tests::ProjectTests;
use super::session::{ORIGINAL, Session};
use crate::error::Result;
use crate::flaky::predict::{Model, Tests};
use crate::project::Selection;
use crate::store::Store;

/// A model often suspects no test at all, so at least one in this many is rerun, from the top of its ranking.
const AT_LEAST_ONE_IN: usize = 10;

impl Session<'_> {
    /// `outcomes` are those of the first run of all tests.
    pub(crate) fn rerun_suspects(
        &self,
        model: &Model,
        store: &Store,
        outcomes: &mut Outcomes,
    ) -> Result<()> {
        let reruns = self.settings.reruns;
        if reruns == 0 {
            outcomes
                .warnings
                .insert("--suspects does nothing without --reruns N".into());
            return Ok(());
        }
        let passed: BTreeSet<String> = outcomes
            .measured()
            .filter(|it| !it.passes.is_empty())
            .map(|it| it.id)
            .collect();
        let project =
            ProjectTests::find(&self.root, Some(store), passed.iter().map(String::as_str))?;
        let Tests { mut tests, notes } = project.describe(model.code_under_test);
        tests.retain(|test| passed.contains(&test.id));
        let ranked = model.scan(&tests);
        let count = ranked
            .iter()
            .filter(|test| test.flaky)
            .count()
            .max(ranked.len().div_ceil(AT_LEAST_ONE_IN));
        let chosen: BTreeSet<String> = ranked.into_iter().take(count).map(|test| test.id).collect();
        outcomes.warnings.extend(notes);
        outcomes.warnings.insert(format!(
            "only the most suspect tests were rerun: {count} of {}",
            passed.len()
        ));
        if !chosen.is_empty() {
            outcomes.add(
                self.repeat_original(Selection::Only(chosen), reruns)?,
                false,
                self.settings.timeout,
            );
            self.progress.finish(ORIGINAL);
        }
        Ok(())
    }
}
