//! The main job, step by step.

use std::collections::BTreeSet;
use std::path::Path;

use super::assemble::Assembly;
use super::original::{Draft, Instrumented};
use super::outcomes::Outcomes;
use super::rerun::{self, Baseline, RETRIES};
use super::session::{ORIGINAL, Session};
use super::workers::side_by_side;
use super::{Progress, digest, model_file};
use crate::coverage::Measurement;
use crate::error::{Error, Result};
use crate::files::read_text;
use crate::project::{Compiled, Selection, TestRun};
use crate::rewrite::{Recipe, RuleBook};
use crate::settings::Settings;
use crate::store::{LISTED_BY_USER, Store};

const MOST_NAMED_FAILURES: usize = 10;

/// Measures the project at `root` and its variants. What its tests did goes into the store as evidence.
pub(crate) fn measure(root: &Path, settings: &Settings, progress: &dyn Progress) -> Result<Measurement> {
    let book = RuleBook::load(&settings.rule_folders, &settings.own_preconditions)?;
    let recipes = book.recipes(&settings.rules)?;
    settings.policy.check(&recipes.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>(), &settings.own_indices)?;
    let listed = settings.flaky.as_deref().map(read_text).transpose()?.unwrap_or_default();
    let model = settings.suspects.as_deref().map(model_file::load).transpose()?;
    let mut session = Session::open(root, settings, progress)?;
    let store = Store::open(&Store::folder(root, settings.store.as_deref()), settings.lapse_days)?;
    let mut drafts: Vec<Draft> =
        recipes.into_iter().map(|(name, recipe)| Draft::new(name, recipe, settings.engine)).collect();
    let mut measurement = session.blank_measurement();
    if session.has_empty_diff() {
        let unchanged =
            |draft: Draft| crate::coverage::Variant { name: draft.name, engine: settings.engine, ..Default::default() };
        return Ok(Measurement { variants: drafts.into_iter().map(unchanged).collect(), ..measurement });
    }
    let reruns_of_all = if model.is_some() { 0 } else { settings.reruns };
    let (files, compiled, mut outcomes) = session.observe_original(&mut drafts, reruns_of_all)?;
    if let Some(model) = &model {
        session.rerun_suspects(model, &store, &mut outcomes)?;
    }
    store.record_outcomes(&measurement.digest, outcomes.to_record())?;
    measurement.warnings.extend(session.require_passing(&outcomes)?);
    add_tests(&mut measurement, &outcomes);

    let built: Vec<usize> = (0..drafts.len())
        .filter(|&at| drafts[at].derivation.is_none() && drafts[at].files.iter().any(|file| file.text.is_some()))
        .collect();
    let (baseline, jobs) = (
        Baseline { files: &files, outcomes: &outcomes, tests: &measurement.tests },
        settings.jobs.div_ceil(built.len().max(1)),
    );
    let results = side_by_side(&built, settings.jobs, |&at| rerun::measure(&session, &baseline, &drafts[at], jobs));
    let mut tested: Vec<_> = drafts.iter().map(|_| None).collect();
    for (at, result) in built.into_iter().zip(results) {
        let (settled, variant) = result?;
        measurement.warnings.extend(variant.outcomes.warnings.difference(&outcomes.warnings).cloned());
        (drafts[at].files, tested[at]) = (settled, Some(variant));
    }
    let mut assembly = Assembly::new(&session.code, &files, &compiled, session.slots, measurement)?;
    for (at, (draft, tested)) in drafts.iter().zip(tested).enumerate() {
        assembly.add(at, draft, tested.as_ref())?;
    }
    let plain = book.rules.iter().cloned().map(Recipe::Rule);
    assembly.check_ignores(&plain.chain(drafts.iter().map(|draft| draft.recipe.clone())).collect::<Vec<_>>())?;
    let mut measurement = assembly.measurement;
    if measurement.files.is_empty() && measurement.unmeasured.is_empty() {
        return Err(Error::input(format!("the build of {} compiles none of the chosen sources", root.display())));
    }
    mark_listed(&mut measurement, &listed, settings.shard.is_none());
    let unmatched = store.refresh_evidence(&mut measurement)?.unmatched.len();
    if unmatched > 0 && settings.shard.is_none() {
        measurement.warnings.push(format!("tests in the imported history that match none of this run's: {unmatched}"));
    }
    Ok(measurement)
}

fn add_tests(measurement: &mut Measurement, outcomes: &Outcomes) {
    measurement.tests = outcomes.measured().collect();
    measurement.outside_tests.clone_from(&outcomes.outside_tests);
    measurement.warnings.extend(outcomes.warnings.iter().cloned());
}

/// Marks the tests on the user's list: each by its id, or by an end of it such as `Class#name`.
pub(super) fn mark_listed(measurement: &mut Measurement, list: &str, has_all_tests: bool) {
    let entries: BTreeSet<&str> =
        list.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let mut unmet = entries.clone();
    for test in &mut measurement.tests {
        let ends = test.id.match_indices([':', '.', '#']).map(|(at, _)| &test.id[at + 1..]).chain([test.id.as_str()]);
        let met: Vec<&str> = ends.filter_map(|end| entries.get(end).copied()).collect();
        if !met.is_empty() {
            unmet.retain(|entry| !met.contains(entry));
            test.evidence.push(LISTED_BY_USER.into());
        }
    }
    if let Some(first) = unmet.first().filter(|_| has_all_tests) {
        measurement
            .warnings
            .push(format!("lines of the --flaky list that name no test: {}, such as `{first}`", unmet.len()));
    }
}

impl Session<'_> {
    fn blank_measurement(&self) -> Measurement {
        Measurement {
            language: Some(self.tool.language()),
            digest: digest::of_project(&self.root, self.settings),
            ..Measurement::default()
        }
    }

    fn has_empty_diff(&self) -> bool {
        let sources = &self.code.sources;
        let mut paths =
            sources.files.iter().map(|file| &file.path).chain(sources.unmeasured.iter().map(|code| &code.path));
        self.code.changed.as_ref().is_some_and(|changed| !paths.any(|path| changed.touches_file(path)))
    }

    /// Runs the original with its reruns, and tries again what fails.
    fn observe_original(
        &mut self,
        drafts: &mut [Draft],
        reruns: u32,
    ) -> Result<(Vec<Instrumented>, Compiled, Outcomes)> {
        self.progress.advance(ORIGINAL, 0, None);
        let (files, mut run) = self.run_original(drafts, reruns.saturating_add(1))?;
        let (compiled, mut outcomes) = (std::mem::take(&mut run.compiled), Outcomes::default());
        outcomes.add(run, false, self.settings.timeout);
        for _ in 0..RETRIES {
            let failing = outcomes.to_retry();
            if !failing.is_empty() {
                outcomes.add(self.test_original(Selection::Only(failing))?, true, self.settings.timeout);
            }
        }
        self.progress.finish(ORIGINAL);
        Ok((files, compiled, outcomes))
    }

    /// Runs the original once, whatever its tests do. Its sandbox stays built for [`Self::test_original`].
    pub(super) fn run_once(&mut self) -> Result<(Measurement, TestRun)> {
        self.progress.advance(ORIGINAL, 0, None);
        let (files, run) = self.run_original(&mut [], 1)?;
        let assembly = Assembly::new(&self.code, &files, &run.compiled, self.slots, self.blank_measurement())?;
        Ok((assembly.measurement, run))
    }

    /// Gives a warning if it lets failures pass that the user hasn't allowed.
    fn require_passing(&self, outcomes: &Outcomes) -> Result<Option<String>> {
        let (failing, any_passed) = (outcomes.failing(None), outcomes.to_record().next().is_some());
        if failing.is_empty() && !any_passed && self.settings.shard.is_none() {
            let remarks: String = outcomes.warnings.iter().map(|warning| format!("\n{warning}")).collect();
            return Err(Error::input(format!(
                "no test of {} ran, so there is nothing to measure{remarks}",
                self.root.display()
            )));
        }
        if failing.is_empty() || self.settings.allow_failures && (any_passed || self.settings.shard.is_some()) {
            return Ok(None);
        }
        let describe = |(test, message): (&String, &String)| {
            let lines = message.lines().filter(|line| !line.trim().is_empty()).take(8);
            lines.fold(format!("\n  {test}"), |text, line| {
                format!("{text}\n      {}", line.replace(char::is_control, " "))
            })
        };
        let named: String = failing.iter().take(MOST_NAMED_FAILURES).map(describe).collect();
        let count = failing.len();
        if self.fail_only_under_probes(&outcomes.to_retry())? {
            if any_passed && outcomes.fail_outside_measured_code() {
                let names = failing.keys().take(MOST_NAMED_FAILURES).cloned().collect::<Vec<_>>().join(", ");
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
        let advice =
            if any_passed { "mend them, or use --allow-failures to measure without them" } else { "no test passes" };
        Err(Error::project(format!("tests fail ({count}); {advice}{named}")))
    }

    fn fail_only_under_probes(&self, tests: &BTreeSet<String>) -> Result<bool> {
        if tests.is_empty() {
            return Ok(false);
        }
        self.in_original(|sandbox| sandbox.fill(&[]))?;
        let mut plain = Outcomes::default();
        for _ in 0..=1 {
            plain.add(self.test_original(Selection::Only(tests.clone()))?, false, self.settings.timeout);
            if plain.measured().any(|test| test.failures > 0) {
                return Ok(false);
            }
        }
        Ok(plain.to_record().next().is_some())
    }
}
