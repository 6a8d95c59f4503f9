//! The `rerun` engine, which is the paper's method and the reference: each variant is built and tested.

use std::collections::BTreeSet;
use std::time::Duration;

use super::counting::RewrittenTree;
use super::nets::{Fault, Tried, settle};
use super::original::{Draft, Instrumented, in_ranges};
use super::outcomes::Outcomes;
use super::session::Session;
use crate::coverage::{Hits, MeasuredTest};
use crate::error::Result;
use crate::probe::{Probed, Watch, instrument};
use crate::project::{Built, Selection, TestPlan};
use crate::rewrite::Rewritten;
use crate::sandbox::Sandbox;
use crate::source::Source;

/// How often a test that fails is tried again.
pub(crate) const RETRIES: usize = 2;
/// On a variant a test may take this many times as long as the original's slowest, and at least the floor.
const TIMEOUT_FACTOR: f64 = 10.0;
const TIMEOUT_FLOOR_SECONDS: u64 = 30;

/// A variant that was built and tested. Its slots begin at 0.
pub(crate) struct Tested {
    /// By file; `None` for one that the rule left alone, which counts as in the original.
    pub files: Vec<Option<(RewrittenTree, Probed)>>,
    pub slots: u32,
    pub outcomes: Outcomes,
}

/// What the original showed.
pub(crate) struct Baseline<'b> {
    pub files: &'b [Instrumented],
    pub outcomes: &'b Outcomes,
    pub tests: &'b [MeasuredTest],
}

impl Baseline<'_> {
    /// The passing tests that can reach a changed file. No other can add to its coverage, or notice the change.
    fn tests_reaching(&self, files: &[Rewritten]) -> BTreeSet<String> {
        let mut changed = Hits::new();
        for (original, _) in self
            .files
            .iter()
            .zip(files)
            .filter(|(_, rewritten)| rewritten.text.is_some())
        {
            changed.insert_range(original.probed.start..original.probed.end);
        }
        let is_shared = !changed.is_disjoint(&self.outcomes.outside_tests);
        let reaching = self.tests.iter().filter(|test| {
            test.passes
                .iter()
                .any(|hits| is_shared || !hits.is_disjoint(&changed))
        });
        reaching.map(|test| test.id.clone()).collect()
    }

    fn passing(&self) -> BTreeSet<String> {
        self.tests
            .iter()
            .filter(|test| !test.passes.is_empty())
            .map(|test| test.id.clone())
            .collect()
    }
}

struct VariantRun<'t> {
    session: &'t Session<'t>,
    baseline: &'t Baseline<'t>,
    name: &'t str,
    sandbox: Sandbox,
    jobs: usize,
    timeout: u64,
    /// The tests that the last fault made fail, with any that they need before them.
    witnesses: BTreeSet<String>,
}

/// Measures one variant, and gives its files as they are once faulty sites are reverted.
pub(crate) fn measure(
    session: &Session<'_>,
    baseline: &Baseline<'_>,
    draft: &Draft,
    jobs: usize,
) -> Result<(Vec<Rewritten>, Tested)> {
    let timeout = ((baseline.outcomes.slowest_seconds() * TIMEOUT_FACTOR) as u64)
        .max(TIMEOUT_FLOOR_SECONDS)
        .min(session.settings.timeout);
    let sandbox = session
        .workshop
        .sandbox(&format!("variant {}", draft.name))?;
    let mut trial = VariantRun {
        session,
        baseline,
        name: &draft.name,
        sandbox,
        jobs,
        timeout,
        witnesses: BTreeSet::new(),
    };
    let files = session.code.rewrite(&draft.recipe, &session.code.rulings)?;
    let settled = settle(&session.code, &draft.recipe, files, |files, is_narrow| {
        trial.attempt(files, is_narrow)
    });
    session.progress.finish(&draft.name);
    settled
}

impl VariantRun<'_> {
    fn attempt(&mut self, files: &[Rewritten], is_narrow: bool) -> Tried<Tested> {
        let code = &self.session.code;
        let versions = code.each_file(|file| RewrittenTree::of(code, file, &files[file]))?;
        let (probed, slots) = in_ranges(self.session, |file, base| {
            versions[file].as_ref().map(|version| {
                instrument(
                    &version.tree,
                    &code.sources.facts,
                    &version.inventory,
                    &Watch::default(),
                    base,
                )
            })
        })?;
        let changed: Vec<_> = code
            .sources
            .files
            .iter()
            .zip(&probed)
            .filter_map(|(source, probed)| Some(source.file_with(&probed.as_ref()?.text)))
            .collect();
        self.sandbox.fill(&changed)?;
        let chosen = if is_narrow {
            self.witnesses.clone()
        } else {
            self.baseline.tests_reaching(files)
        };
        let mut outcomes = match self.run(chosen.clone(), slots)? {
            Built::Done(outcomes) => outcomes,
            Built::Rejected(rejection) => {
                let offset_of = |file: usize, line, column| {
                    probed[file].as_ref().map(|probed| {
                        probed
                            .origins
                            .source_of(Source::offset_in(&probed.text, line, column))
                    })
                };
                self.witnesses.retain(|_| is_narrow);
                return Ok(Err(Fault::of_compiler(code, files, &rejection, offset_of)));
            }
        };
        let mut failing = outcomes.failing(Some(self.baseline.outcomes));
        if !is_narrow && !failing.is_empty() {
            let mut again = Outcomes::default();
            again.add(
                self.session
                    .test_original(Selection::Only(failing.keys().cloned().collect()))?,
                false,
                self.timeout,
            );
            failing = outcomes.failing(Some(&again));
            // A test that fails alone on the original too may need another to run before it.
            if failing.is_empty()
                && chosen != self.baseline.passing()
                && let Built::Done(all) = self.run(self.baseline.passing(), slots)?
            {
                outcomes = all;
            }
            self.witnesses = failing.keys().cloned().collect();
        }
        if let Some(test) = failing.keys().next() {
            return Ok(Err(Fault {
                reason: format!("the test {test} fails with it, and passes without"),
                errors: Vec::new(),
            }));
        }
        for test in outcomes.failing(Some(self.baseline.outcomes)).keys() {
            let name = self.name;
            outcomes.warnings.insert(format!(
                "{test} fails on the variant {name}, and now on the original too, so it adds nothing there"
            ));
        }
        let files = versions
            .into_iter()
            .zip(probed)
            .map(|(version, probed)| version.zip(probed))
            .collect();
        Ok(Ok(Tested {
            files,
            slots,
            outcomes,
        }))
    }

    /// Runs the tests, and again those that fail.
    fn run(&self, mut tests: BTreeSet<String>, slots: u32) -> Result<Built<Outcomes>> {
        let mut outcomes = Outcomes::default();
        for attempt in 0..=RETRIES {
            let progress = &|done, total| self.session.progress.advance(self.name, done, total);
            let (timeout, jobs) = (Duration::from_secs(self.timeout), self.jobs);
            progress(0, None);
            let plan = TestPlan {
                selection: Selection::Only(tests),
                rounds: 1,
                slots,
                timeout,
                jobs,
                progress,
            };
            match self.session.tool.test(&self.sandbox, &plan)? {
                Built::Done(run) => outcomes.add(run, attempt > 0, self.timeout),
                Built::Rejected(rejection) => return Ok(Built::Rejected(rejection)),
            }
            let failing = outcomes.failing(Some(self.baseline.outcomes));
            tests = outcomes
                .to_retry()
                .into_iter()
                .filter(|test| failing.contains_key(test))
                .collect();
            if tests.is_empty() {
                break;
            }
        }
        Ok(Built::Done(outcomes))
    }
}
