//! The main job, step by step.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::assemble::Assembly;
use super::original::{Draft, Instrumented};
use super::outcomes::Outcomes;
use super::rerun::{self, Baseline, RETRIES};
use super::session::{ORIGINAL, Session};
use super::{Progress, digest, flaky_list, model_file};
use crate::coverage::{ChangedLines, Measurement, Variant};
use crate::digest::digest_of;
use crate::error::{Error, Result};
use crate::project::{Compiled, Selection, TestRun};
use crate::rewrite::{Recipe, RuleBook};
use crate::settings::Settings;
use crate::workers::side_by_side;

/// A measurement, and the circumstances in which it was taken.
pub(crate) struct Measured {
    pub measurement: Measurement,
    /// Under `--diff`, as they were when the sources were read.
    pub changed: Option<ChangedLines>,
    /// Stands for the rules, and for the settings that choose what is measured.
    pub setup: String,
    /// Under `--shard`, what the build offers to all shards together.
    pub shard_units: BTreeSet<String>,
    /// What the store holds against tests that didn't run here, by id. Another shard may have run them.
    pub evidence_of_others: BTreeMap<String, Vec<String>>,
}

/// Measures the project at `root` and its variants. What its tests did goes into the store as evidence.
pub(crate) fn measure(
    root: &Path,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Measured> {
    let book = RuleBook::load(&settings.rule_folders, &settings.own_preconditions)?;
    let recipes = book.recipes(&settings.rules)?;
    settings.policy.check(
        &recipes
            .iter()
            .map(|(name, _)| name.as_str())
            .collect::<Vec<_>>(),
        &settings.own_indices,
    )?;
    let listed = flaky_list::read(settings)?;
    let model = settings
        .suspects
        .as_deref()
        .map(model_file::load)
        .transpose()?;
    let mut session = Session::open(root, settings, progress)?;
    let store = settings.open_store(root)?;
    let mut drafts: Vec<Draft> = recipes
        .into_iter()
        .map(|(name, recipe)| Draft::new(name, recipe, settings.engine))
        .collect();
    let mut measurement = session.blank_measurement();
    let (changed, setup) = (session.code.changed.clone(), setup_of(&book, settings));
    if session.has_empty_diff() {
        let unchanged = |draft: Draft| Variant {
            name: draft.name,
            engine: settings.engine,
            ..Default::default()
        };
        measurement.variants = drafts.into_iter().map(unchanged).collect();
        return Ok(Measured {
            measurement,
            changed,
            setup,
            shard_units: BTreeSet::new(),
            evidence_of_others: BTreeMap::new(),
        });
    }
    let reruns_of_all = if model.is_some() { 0 } else { settings.reruns };
    let (files, compiled, mut outcomes) = session.observe_original(&mut drafts, reruns_of_all)?;
    if let Some(model) = &model {
        session.rerun_suspects(model, &store, &mut outcomes)?;
    }
    store.record_outcomes(&measurement.digest, outcomes.to_record())?;
    measurement
        .warnings
        .extend(session.require_passing(&outcomes)?);
    add_tests(&mut measurement, &outcomes);

    let built: Vec<usize> = (0..drafts.len())
        .filter(|&at| {
            drafts[at].derivation.is_none()
                && drafts[at].files.iter().any(|file| file.text.is_some())
        })
        .collect();
    let (baseline, jobs) = (
        Baseline {
            files: &files,
            outcomes: &outcomes,
            tests: &measurement.tests,
        },
        settings.jobs.div_ceil(built.len().max(1)),
    );
    let results = side_by_side(&built, settings.jobs, |&at| {
        rerun::measure(&session, &baseline, &drafts[at], jobs)
    })?;
    let mut tested: Vec<_> = drafts.iter().map(|_| None).collect();
    for (at, result) in built.into_iter().zip(results) {
        let (settled, variant) = result;
        measurement.warnings.extend(
            variant
                .outcomes
                .warnings
                .difference(&outcomes.warnings)
                .cloned(),
        );
        (drafts[at].files, tested[at]) = (settled, Some(variant));
    }
    let mut assembly = Assembly::new(&session.code, &files, &compiled, session.slots, measurement)?;
    assembly.add(&drafts, &tested)?;
    let plain = book.rules.iter().cloned().map(Recipe::Rule);
    assembly.check_ignores(
        &plain
            .chain(drafts.iter().map(|draft| draft.recipe.clone()))
            .collect::<Vec<_>>(),
    )?;
    let mut measurement = assembly.measurement;
    if measurement.files.is_empty() && measurement.unmeasured.is_empty() {
        return Err(Error::input(format!(
            "the build of {} compiles none of the chosen sources",
            root.display()
        )));
    }
    flaky_list::mark(&mut measurement, &listed, settings.shard.is_none());
    let evidence = store.refresh_evidence(&mut measurement)?;
    let unmatched = evidence.unmatched.len();
    if unmatched > 0 && settings.shard.is_none() {
        measurement.warnings.push(format!(
            "tests in the imported history that match none of this run's: {unmatched}"
        ));
    }
    Ok(Measured {
        measurement,
        changed,
        setup,
        shard_units: outcomes.shard_units,
        evidence_of_others: evidence.others,
    })
}

fn setup_of(book: &RuleBook, settings: &Settings) -> String {
    let own_rules: Vec<&str> = book.users().iter().map(|rule| rule.text.as_str()).collect();
    let Settings {
        rules,
        engine,
        include,
        exclude,
        packages,
        features,
        doctests,
        arguments,
        ..
    } = settings;
    digest_of(&(
        own_rules, rules, engine, include, exclude, packages, features, doctests, arguments,
    ))
}

fn add_tests(measurement: &mut Measurement, outcomes: &Outcomes) {
    measurement.tests = outcomes.measured().collect();
    measurement
        .outside_tests
        .clone_from(&outcomes.outside_tests);
    measurement
        .warnings
        .extend(outcomes.warnings.iter().cloned());
}

impl Session<'_> {
    fn blank_measurement(&self) -> Measurement {
        Measurement {
            language: Some(self.tool.language()),
            digest: digest::of_project(&self.snapshot, self.settings),
            ..Measurement::default()
        }
    }

    fn has_empty_diff(&self) -> bool {
        let sources = &self.code.sources;
        let mut paths = sources
            .files
            .iter()
            .map(|file| &file.path)
            .chain(sources.unmeasured.iter().map(|code| &code.path));
        self.code
            .changed
            .as_ref()
            .is_some_and(|changed| !paths.any(|path| changed.touches_file(path)))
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
                outcomes.add(
                    self.test_original(Selection::Only(failing))?,
                    true,
                    self.settings.timeout,
                );
            }
        }
        self.progress.finish(ORIGINAL);
        Ok((files, compiled, outcomes))
    }

    /// Runs the original once, whatever its tests do. Its sandbox stays built for [`Self::test_original`].
    pub(crate) fn run_once(&mut self) -> Result<(Measurement, TestRun)> {
        self.progress.advance(ORIGINAL, 0, None);
        let (files, run) = self.run_original(&mut [], 1)?;
        let assembly = Assembly::new(
            &self.code,
            &files,
            &run.compiled,
            self.slots,
            self.blank_measurement(),
        )?;
        Ok((assembly.measurement, run))
    }
}
