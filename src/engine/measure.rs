//! The main job, step by step.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::assemble::{add_ignore_comments, add_original, add_variants};
use super::baseline::{
    Baseline, repeat_suspects, require_passing, retry_quarantined, run_original, take_baseline,
};
use super::drafts::Draft;
use super::inputs::{ReadInputs, read_inputs};
use super::progress::Progress;
use super::recording::record;
use super::rerun::test_variants;
use super::reusing::{Reuser, seen_from};
use super::session::{Frozen, Session};
use super::{flaky_list, model_file};
use crate::coverage::{ChangedLines, MeasuredTest, Measurement, Variant};
use crate::digest::digest_of;
use crate::error::{Error, Result};
use crate::language::Language;
use crate::project::{Compiled, Reused, Selection, TestRun};
use crate::rewrite::RuleBook;
use crate::settings::Settings;
use crate::source::{SourceFilter, changed_strangers, digest_of_project};
use crate::store::{Basis, Store};

/// A measurement, and the circumstances in which it was taken.
#[derive(Default)]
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
    /// For the store, if a run on the same inputs may take the measurement whole.
    pub basis: Option<Basis>,
    /// Whether this run has done so.
    pub is_recalled: bool,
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
    let frozen = Frozen::take(root, settings, progress)?;
    let mut measured = Measured {
        measurement: Measurement::default(),
        changed: frozen.changed.clone(),
        setup: setup_of(&book, settings),
        rules,
        shard_units: BTreeSet::new(),
        evidence_of_others: BTreeMap::new(),
        basis: None,
        is_recalled: false,
    };
    let mut read = None;
    if settings.reuse && model.is_none() {
        let inputs = read_inputs(&frozen.root, &frozen.workshop, settings)?;
        let store = settings.open_store(root)?;
        let digest = measured.digest_on(&inputs, settings);
        if measured.recall(&digest, &frozen.root, &store, &listed_as_flaky, settings)? {
            return Ok(measured);
        }
        read = Some(inputs);
    }

    let mut session = Session::on(frozen, settings, progress)?;
    let store = settings.open_store(root)?;
    let language = session.tool.language();
    if language == Language::Java {
        session.forking.recorded_seconds = store.recorded_seconds();
    }
    let mut drafts: Vec<Draft> = recipes
        .into_iter()
        .map(|it| Draft::new(it, settings.engine, language))
        .collect();
    measured.measurement = session.blank_measurement()?;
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

    let read = match read {
        Some(read) => read,
        None => read_inputs(&session.root, &session.workshop, settings)?,
    };
    let digest = measured.digest_on(&read, settings);
    let repeats_of_all = if model.is_some() { 0 } else { settings.repeats };
    let mut reuser = Reuser::new(&session, read, &store, &listed_as_flaky, repeats_of_all + 1)?;
    let mut baseline = take_baseline(&mut session, &mut drafts, repeats_of_all, &mut reuser)?;
    if let Some(model) = &model {
        repeat_suspects(&session, model, &store, &mut baseline.outcomes)?;
    }
    retry_quarantined(&session, &store, &listed_as_flaky, &mut baseline.outcomes)?;
    measured.add_outcomes(&session, &store, &mut baseline)?;
    add_code(
        &session,
        &book,
        &mut drafts,
        &baseline,
        &mut measured.measurement,
    )?;

    if settings.reuse {
        for test in &mut measured.measurement.tests {
            test.provenance = Some(reuser.provenance_of(&test.id, &baseline.outcomes));
        }
    }
    let basis = Basis {
        digest,
        libraries: seen_from(&session.root, &reuser.libraries),
        warnings: measured.measurement.warnings.clone(),
        shard_units: measured.shard_units.clone(),
    };
    let is_settled = reuser.save(&store, &baseline.original, &baseline.outcomes)?;
    measured.basis = (is_settled && model.is_none()).then_some(basis);
    measured.add_evidence(&store, &listed_as_flaky, settings)?;
    Ok(measured)
}

impl Measured {
    /// Stands for all that decides what is measured, as far as it is known without a build.
    fn digest_on(&self, read: &ReadInputs, settings: &Settings) -> String {
        digest_of(&(
            (&read.inputs.setup, &read.inputs.files),
            (&self.setup, &self.changed),
            (settings.repeats, settings.timeout),
            settings.shard.map(|shard| shard.to_string()),
            settings.shard_times.as_ref().map(|times| times.digest()),
        ))
    }

    /// Takes a stored measurement whole, if nothing has changed and no test is flaky.
    fn recall(
        &mut self,
        digest: &str,
        root: &Path,
        store: &Store,
        listed_as_flaky: &str,
        settings: &Settings,
    ) -> Result<bool> {
        let Some((measurement, basis)) = store.measurement_on(digest)? else {
            return Ok(false);
        };
        if !basis.libraries.iter().all(|it| it.is_unchanged(root)) {
            return Ok(false);
        }
        self.measurement = measurement;
        self.measurement.reuse_whole(&basis.warnings);
        self.add_evidence(store, listed_as_flaky, settings)?;
        if self.measurement.tests.iter().any(MeasuredTest::is_flaky) {
            return Ok(false);
        }
        self.shard_units.clone_from(&basis.shard_units);
        self.basis = Some(basis);
        self.is_recalled = true;
        Ok(true)
    }

    pub(super) fn add_outcomes(
        &mut self,
        session: &Session<'_>,
        store: &Store,
        baseline: &mut Baseline,
    ) -> Result<()> {
        let measurement = &mut self.measurement;
        session.note_sources(measurement, &baseline.compiled)?;
        // Among the outcomes' warnings, it also explains a run without any test.
        let snapshot = session.workshop.snapshot();
        let sources = &session.code.sources;
        let left_out = sources.warning_of_doc_tests(snapshot, &baseline.compiled);
        baseline.outcomes.warnings.extend(left_out);

        let outcomes = &baseline.outcomes;
        record(store, session.settings, &measurement.digest, outcomes)?;
        let warnings = &mut measurement.warnings;
        warnings.extend(require_passing(session, outcomes)?);
        warnings.extend(outcomes.warnings.iter().cloned());
        measurement.tests = outcomes.measured().collect();
        measurement.outside_tests = outcomes.outside_tests.clone();
        self.shard_units.clone_from(&outcomes.shard_units);
        Ok(())
    }

    pub(super) fn add_evidence(
        &mut self,
        store: &Store,
        listed: &str,
        settings: &Settings,
    ) -> Result<()> {
        let measurement = &mut self.measurement;
        let has_all_tests = settings.shard.is_none();
        flaky_list::mark(measurement, listed, has_all_tests);
        let evidence = store.refresh_evidence(measurement)?;
        if has_all_tests && !evidence.unmatched.is_empty() {
            let count = evidence.unmatched.len();
            measurement.warnings.push(format!(
                "tests in the imported history that match none of this run's: {count}"
            ));
        }
        self.evidence_of_others = evidence.others;
        Ok(())
    }
}

/// Tests the variants that need it, and adds them and the original to `measurement`.
fn add_code(
    session: &Session<'_>,
    book: &RuleBook,
    drafts: &mut [Draft],
    baseline: &Baseline,
    measurement: &mut Measurement,
) -> Result<()> {
    let tested = test_variants(session, baseline, drafts)?;

    let code = &session.code;
    let compiled = add_original(measurement, code, &baseline.original, &baseline.compiled)?;
    session.require_sources(measurement)?;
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
    pub(super) fn blank_measurement(&self) -> Result<Measurement> {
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

    pub(super) fn require_sources(&self, measurement: &Measurement) -> Result<()> {
        if measurement.files.is_empty() && measurement.unmeasured.is_empty() {
            let root = self.root.display();
            return Err(Error::input(format!(
                "the build of {root} compiles none of the chosen sources"
            )));
        }
        Ok(())
    }

    pub(super) fn has_empty_diff(&self) -> bool {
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
        let (original, run) = run_original(self, &mut [], selection, |_, _| Reused::default())?;
        let mut measurement = self.blank_measurement()?;
        add_original(&mut measurement, &self.code, &original, &run.compiled)?;
        Ok((measurement, run))
    }
}
