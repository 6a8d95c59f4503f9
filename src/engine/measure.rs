//! The main job, step by step.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::assemble::{add_ignore_comments, add_original, add_variants};
use super::baseline::{repeat_suspects, require_passing, run_original, take_baseline};
use super::drafts::Draft;
use super::progress::Progress;
use super::rerun::test_variants;
use super::session::Session;
use super::{flaky_list, model_file};
use crate::coverage::{ChangedLines, Measurement, Variant};
use crate::digest::digest_of;
use crate::error::{Error, Result};
use crate::flaky::predict::Model;
use crate::project::{Compiled, Selection, TestRun};
use crate::rewrite::RuleBook;
use crate::settings::Settings;
use crate::source::{SourceFilter, changed_strangers, digest_of_project};
use crate::store::Store;

/// A measurement, and the circumstances in which it was taken.
pub(crate) struct Measured {
    pub measurement: Measurement,
    /// Under `--diff`, as they were when the sources were read.
    pub changed: Option<ChangedLines>,
    /// Stands for the rules, and for the settings that choose what is measured.
    pub setup: String,
    /// Stands for the rules alone.
    pub rules: String,
    /// Under `--shard`, what the build offers to all shards together.
    pub shard_units: BTreeSet<String>,
    /// What the store holds against tests that didn't run here, by id. Another shard may have run
    /// them.
    pub evidence_of_others: BTreeMap<String, Vec<String>>,
}

/// Measures the project at `root` and its variants. What its tests did goes into the store as
/// evidence.
pub(crate) fn measure(
    root: &Path,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Measured> {
    let mut measured = measure_for_merging(root, settings, progress)?;
    measured.measurement.set_ignored_code_aside();
    Ok(measured)
}

/// The same, with the code that comments set aside still in it.
pub(crate) fn measure_for_merging(
    root: &Path,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Measured> {
    // All that can be refused is read before anything is built.
    let book = RuleBook::load(&settings.rule_folders, &settings.own_preconditions)?;
    let recipes = book.recipes(&settings.rules)?;
    let names: Vec<&str> = recipes.iter().map(|recipe| recipe.name.as_str()).collect();
    settings.policy.check(&names, &settings.extensions)?;
    let rules = digest_of(&(own_rules_of(&book), &names));
    let listed_as_flaky = flaky_list::read(settings)?;
    let model = settings
        .suspects
        .as_deref()
        .map(model_file::load)
        .transpose()?;
    let mut session = Session::open(root, settings, progress)?;
    let store = settings.open_store(root)?;

    let language = session.tool.language();
    let mut drafts: Vec<Draft> = recipes
        .into_iter()
        .map(|it| Draft::new(it, settings.engine, language))
        .collect();
    let mut measured = Measured {
        measurement: session.blank_measurement()?,
        changed: session.code.changed.clone(),
        setup: setup_of(&book, settings),
        rules,
        shard_units: BTreeSet::new(),
        evidence_of_others: BTreeMap::new(),
    };
    if session.has_empty_diff() {
        let unchanged = |draft: Draft| Variant {
            name: draft.name,
            engine: settings.engine,
            ..Variant::default()
        };
        measured.measurement.unmeasured = session.code.sources.unmeasured.clone();
        measured.measurement.variants = drafts.into_iter().map(unchanged).collect();
        return Ok(measured);
    }
    build_and_test(
        &mut session,
        &book,
        &mut drafts,
        model.as_ref(),
        &store,
        &mut measured,
    )?;

    let measurement = &mut measured.measurement;
    let has_all_tests = settings.shard.is_none();
    flaky_list::mark(measurement, &listed_as_flaky, has_all_tests);
    let evidence = store.refresh_evidence(measurement)?;
    if has_all_tests && !evidence.unmatched.is_empty() {
        let count = evidence.unmatched.len();
        measurement.warnings.push(format!(
            "tests in the imported history that match none of this run's: {count}"
        ));
    }
    measured.evidence_of_others = evidence.others;
    Ok(measured)
}

/// With a `model`, only the tests that it suspects are repeated.
fn build_and_test(
    session: &mut Session<'_>,
    book: &RuleBook,
    drafts: &mut [Draft],
    model: Option<&Model>,
    store: &Store,
    measured: &mut Measured,
) -> Result<()> {
    let measurement = &mut measured.measurement;
    let repeats_of_all = if model.is_some() {
        0
    } else {
        session.settings.repeats
    };
    let mut baseline = take_baseline(session, drafts, repeats_of_all)?;
    session.note_sources(measurement, &baseline.compiled)?;
    // Among the outcomes' warnings, it also explains a run without any test.
    let snapshot = session.workshop.snapshot();
    let left_out = session
        .code
        .sources
        .warning_of_doc_tests(snapshot, &baseline.compiled);
    baseline.outcomes.warnings.extend(left_out);
    if let Some(model) = model {
        repeat_suspects(session, model, store, &mut baseline.outcomes)?;
    }
    let outcomes = &baseline.outcomes;
    store.record_outcomes(&measurement.digest, outcomes.to_record())?;
    measurement
        .warnings
        .extend(require_passing(session, outcomes)?);
    measurement
        .warnings
        .extend(outcomes.warnings.iter().cloned());
    measurement.tests = outcomes.measured().collect();
    measurement
        .outside_tests
        .clone_from(&outcomes.outside_tests);
    measured.shard_units.clone_from(&outcomes.shard_units);

    let tested = test_variants(session, &baseline, drafts)?;

    let code = &session.code;
    let compiled = add_original(measurement, code, &baseline.original, &baseline.compiled)?;
    if measurement.files.is_empty() && measurement.unmeasured.is_empty() {
        let root = session.root.display();
        return Err(Error::input(format!(
            "the build of {root} compiles none of the chosen sources"
        )));
    }
    add_variants(
        measurement,
        code,
        &baseline.original,
        &compiled,
        drafts,
        tested,
    )?;
    add_ignore_comments(measurement, code, &compiled, book, drafts)
}

fn own_rules_of(book: &RuleBook) -> Vec<&str> {
    book.users().iter().map(|rule| rule.text.as_str()).collect()
}

fn setup_of(book: &RuleBook, settings: &Settings) -> String {
    digest_of(&(
        own_rules_of(book),
        &settings.rules,
        settings.engine,
        &settings.include,
        &settings.exclude,
        &settings.packages,
        &settings.features,
        settings.doctests,
        &settings.arguments,
    ))
}

impl Session<'_> {
    /// All that is known before anything is built.
    fn blank_measurement(&self) -> Result<Measurement> {
        let mut measurement = Measurement {
            language: Some(self.tool.language()),
            digest: digest_of_project(self.workshop.snapshot(), self.settings)?,
            ..Measurement::default()
        };
        self.note_sources(&mut measurement, &Compiled::default())?;
        Ok(measurement)
    }

    /// Begins the warnings and the list of unbuilt code anew, since a build may change the sources.
    fn note_sources(&self, measurement: &mut Measurement, compiled: &Compiled) -> Result<()> {
        let sources = &self.code.sources;
        measurement.warnings.clone_from(&sources.warnings);
        measurement.unbuilt = sources.undeclared_files(self.workshop.snapshot(), compiled);
        if let Some(changed) = &self.code.changed {
            let filter = SourceFilter::new(self.settings)?;
            let strangers = changed_strangers(sources, &filter, changed);
            measurement.unbuilt.extend(strangers);
        }
        Ok(())
    }

    fn has_empty_diff(&self) -> bool {
        let Some(changed) = &self.code.changed else {
            return false;
        };
        !self
            .code
            .sources
            .may_have_any(&Vec::from_iter(changed.0.keys()))
    }

    /// Runs these tests of the original once, whatever they do. Its sandbox stays built for
    /// [`Self::test_original`].
    pub fn run_once(&mut self, selection: &Selection) -> Result<(Measurement, TestRun)> {
        let (original, run) = run_original(self, &mut [], selection)?;
        let mut measurement = self.blank_measurement()?;
        add_original(&mut measurement, &self.code, &original, &run.compiled)?;
        Ok((measurement, run))
    }
}
