//! Builds and tests each variant in a sandbox of its own.

use std::collections::BTreeSet;
use std::time::Duration;

use super::reverting::{Fault, Scrutiny, VariantAttempt, revert_faulty_sites};
use crate::coverage::Hits;
use crate::engine::baseline::Baseline;
use crate::engine::code::RewrittenTree;
use crate::engine::drafts::Draft;
use crate::engine::outcomes::{Outcomes, RETRIES};
use crate::engine::probed_sandbox::{ProbedSandbox, TestOptions};
use crate::engine::probing::{FileToProbe, ProbedBuild};
use crate::engine::session::Session;
use crate::error::Result;
use crate::probe::Observations;
use crate::project::{Built, Reused, Selection};
use crate::rewrite::Rewritten;
use crate::workers::side_by_side;

/// On a variant a test may take this many times as long as the original's slowest, and at least the
/// floor.
const TIMEOUT_FACTOR: f64 = 10.0;
const TIMEOUT_FLOOR_SECONDS: u64 = 30;

pub(crate) struct TestedVariant {
    /// By source; `None` for one that the rule left alone, which counts as in the original.
    pub trees: Vec<Option<RewrittenTree>>,
    pub build: ProbedBuild,
    pub outcomes: Outcomes,
}

/// Tests each draft that needs a build, and leaves in it its files without the faulty sites. The
/// answers lie beside `drafts`.
pub(crate) fn test_variants(
    session: &Session<'_>,
    baseline: &Baseline,
    drafts: &mut [Draft],
) -> Result<Vec<Option<TestedVariant>>> {
    let jobs = session.settings.jobs;
    let builds = drafts.iter().filter(|draft| draft.needs_build()).count();
    let results = side_by_side(drafts, jobs, |draft| {
        if !draft.needs_build() {
            return Ok(None);
        }
        let mut tester = VariantTester::new(session, baseline, &draft.name, jobs.div_ceil(builds))?;
        let settled = revert_faulty_sites(&session.code, &draft.recipe, |files, scrutiny| {
            tester.attempt(files, scrutiny)
        });
        session.progress.finish(&draft.name);
        settled.map(Some)
    })?;

    let mut tested = Vec::new();
    for (draft, result) in drafts.iter_mut().zip(results) {
        let Some((files, variant)) = result else {
            tested.push(None);
            continue;
        };
        draft.files = files;
        tested.push(Some(variant));
    }
    Ok(tested)
}

struct VariantTester<'t> {
    session: &'t Session<'t>,
    baseline: &'t Baseline,
    name: &'t str,
    sandbox: ProbedSandbox,
    jobs: usize,
    timeout_seconds: u64,
    /// The tests that the last fault made fail.
    witnesses: BTreeSet<String>,
}

impl<'t> VariantTester<'t> {
    fn new(
        session: &'t Session<'t>,
        baseline: &'t Baseline,
        name: &'t str,
        jobs: usize,
    ) -> Result<Self> {
        let scaled = (baseline.outcomes.slowest_seconds() * TIMEOUT_FACTOR) as u64;
        Ok(Self {
            session,
            baseline,
            name,
            sandbox: ProbedSandbox::new(session.workshop.sandbox(&format!("variant {name}"))?),
            jobs,
            timeout_seconds: scaled
                .max(TIMEOUT_FLOOR_SECONDS)
                .min(session.settings.timeout),
            witnesses: BTreeSet::new(),
        })
    }

    fn attempt(
        &mut self,
        files: &[Rewritten],
        scrutiny: Scrutiny,
    ) -> Result<VariantAttempt<TestedVariant>> {
        let code = &self.session.code;
        let trees = code.each_source(|source| code.parse(source, &files[source]))?;
        let mut unprobed = Vec::new();
        for source in code.sources.ids() {
            if let Some(tree) = &trees[source] {
                unprobed.push(FileToProbe {
                    source,
                    version: tree.counted(),
                    observations: Observations::default(),
                });
            }
        }
        let build = ProbedBuild::fill(&mut self.sandbox, code, unprobed)?;

        let chosen = match scrutiny {
            Scrutiny::Full => self.tests_reaching(files),
            Scrutiny::LastFault => self.witnesses.clone(),
        };
        let mut outcomes = match self.run(chosen.clone())? {
            Built::Done(outcomes) => outcomes,
            Built::Rejected(rejection) => {
                if scrutiny == Scrutiny::Full {
                    self.witnesses.clear();
                }
                return Ok(VariantAttempt::Faulty(Fault::of_build(
                    files,
                    &rejection,
                    |error| build.locate(code, error),
                )));
            }
        };
        let mut failing = self.newly_failing(&outcomes);
        if scrutiny == Scrutiny::Full && !failing.is_empty() {
            failing = self.still_passing_on_original(&outcomes, failing)?;
            self.witnesses = failing.clone();
            // A test that fails alone on the original too may need another to run before it.
            let all = self.baseline.outcomes.passing();
            if failing.is_empty()
                && chosen != all
                && let Built::Done(of_all) = self.run(all)?
            {
                outcomes = of_all;
            }
        }
        if let Some(test) = failing.first() {
            return Ok(VariantAttempt::Faulty(Fault::of_test(test)));
        }
        for test in self.newly_failing(&outcomes) {
            outcomes.warnings.insert(format!(
                "{test} fails on the variant {}, and now on the original too, so it adds \
                 nothing there",
                self.name
            ));
        }
        Ok(VariantAttempt::Sound(TestedVariant {
            trees,
            build,
            outcomes,
        }))
    }

    /// The passing tests that can reach a changed file. No other can add to its coverage, or notice
    /// the change.
    fn tests_reaching(&self, files: &[Rewritten]) -> BTreeSet<String> {
        let mut changed = Hits::new();
        for (original, rewritten) in self.baseline.original.build.files.iter().zip(files) {
            if let (Some(original), Some(_)) = (original, &rewritten.text) {
                changed.insert_range(original.slots.clone());
            }
        }
        let outcomes = &self.baseline.outcomes;
        if changed.is_disjoint(&outcomes.outside_tests) {
            outcomes.reaching(&changed)
        } else {
            outcomes.passing()
        }
    }

    fn newly_failing(&self, outcomes: &Outcomes) -> BTreeSet<String> {
        outcomes
            .newly_failing(&self.baseline.outcomes)
            .into_keys()
            .collect()
    }

    /// Those of the `failing` tests whose failure is the variant's doing.
    fn still_passing_on_original(
        &self,
        outcomes: &Outcomes,
        failing: BTreeSet<String>,
    ) -> Result<BTreeSet<String>> {
        let mut on_original = Outcomes::new(self.session.settings.timeout);
        on_original.add(self.session.test_original(Selection::Only(failing))?);
        Ok(outcomes.newly_failing(&on_original).into_keys().collect())
    }

    /// Runs the tests, and again those that fail.
    fn run(&mut self, mut tests: BTreeSet<String>) -> Result<Built<Outcomes>> {
        let mut outcomes = Outcomes::new(self.timeout_seconds);
        let (progress, name) = (self.session.progress, self.name);
        let options = TestOptions {
            timeout: Duration::from_secs(self.timeout_seconds),
            jobs: self.jobs,
            reused: &Reused::default(),
            forking: &self.session.forking,
            progress: &|done, total| progress.advance(name, done, total),
        };
        for _ in 0..=RETRIES {
            progress.advance(name, 0, None);
            match self
                .sandbox
                .test(&*self.session.tool, Selection::Only(tests), &options)?
            {
                Built::Done(run) => outcomes.add_retry(run),
                Built::Rejected(rejection) => return Ok(Built::Rejected(rejection)),
            }
            tests = &outcomes.to_retry() & &self.newly_failing(&outcomes);
            if tests.is_empty() {
                break;
            }
        }
        Ok(Built::Done(outcomes))
    }
}
