//! Keeps each test's result in the store and, under `--reuse`, takes it from there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::baseline::ProbedOriginal;
use super::flaky_list;
use super::inputs::ReadInputs;
use super::outcomes::Outcomes;
use super::session::Session;
use crate::coverage::{Cause, MeasuredTest, Measurement, Provenance, Reason};
use crate::error::Result;
use crate::files::relative;
use crate::language::Language;
use crate::project::{Library, Reused, TestRun};
use crate::reuse::{
    Choice, Disturbance, Present, ProbedFunction, ProbedStatement, Results, Translation, choose,
    review,
};
use crate::store::{Kept, Store};

pub(super) struct Reuser {
    kind: Kept,
    read: ReadInputs,
    /// `None` if nothing is to be reused.
    earlier: Option<Results>,
    flaky: BTreeSet<String>,
    /// How often each test is to run.
    rounds: u32,
    probed: BTreeMap<String, Vec<ProbedFunction>>,
    code_of_build: Vec<String>,
    choice: Choice,
    disturbance: Disturbance,
    /// Of this run's build, once there is one.
    pub libraries: Vec<Library>,
}

impl Reuser {
    pub fn new(
        session: &Session<'_>,
        read: ReadInputs,
        store: &Store,
        listed_as_flaky: &str,
        rounds: u32,
    ) -> Result<Self> {
        let kind = match session.code.planting {
            Some(_) => Kept::ResultsAmongFaults,
            None => Kept::Results,
        };
        let mut reuser = Self {
            kind,
            read,
            earlier: None,
            flaky: BTreeSet::new(),
            rounds,
            probed: BTreeMap::new(),
            code_of_build: Vec::new(),
            choice: Choice::none(Reason::new(Cause::NoResult, "")),
            disturbance: Disturbance::default(),
            libraries: Vec::new(),
        };
        if session.settings.reuse
            && let Some(earlier) = store.kept(reuser.kind)?
        {
            reuser.flaky = flaky_among(&earlier, store, listed_as_flaky)?;
            reuser.code_of_build = session.tool.code_of_build(session.original().sandbox())?;
            reuser.earlier = Some(earlier);
        }
        Ok(reuser)
    }

    /// The tests that needn't run on `original`, which has yet to be built.
    pub fn choose(&mut self, session: &Session<'_>, original: &ProbedOriginal) -> Reused {
        self.probed.clear();
        let mut owners = original.build.owners.iter();
        for (source, file) in session.code.sources.files.iter().zip(&original.build.files) {
            // The functions' spans lie in the text as it was decoded.
            let texts = &mut self.read.inputs.texts;
            texts.insert(source.path.clone(), source.tree.text.clone());

            let mut probed = Vec::new();
            if let Some(file) = file {
                for (function, owner) in file.plan.slots.functions.iter().zip(owners.by_ref()) {
                    let function = source.tree.node(function.node);
                    let points = file.plan.slots.points_of(function);
                    let statements = points.map(|(point, slots)| ProbedStatement {
                        span: source.tree.node(point).span(),
                        slots,
                    });
                    probed.push(ProbedFunction {
                        key: owner.key.clone(),
                        span: function.span(),
                        statements: statements.collect(),
                    });
                }
            }
            self.probed.insert(source.path.clone(), probed);
        }

        if let Some(earlier) = &self.earlier {
            let present = self.present(session, original);
            self.choice = choose(earlier, &present, &Disturbance::default());
        }
        self.choice.reused.clone()
    }

    fn present<'p>(&'p self, session: &Session<'_>, original: &'p ProbedOriginal) -> Present<'p> {
        Present {
            language: session.tool.language(),
            inputs: &self.read.inputs,
            owners: &original.build.owners,
            probed: &self.probed,
            configuration: &self.read.configuration,
            templates: &self.read.templates,
            code_of_build: &self.code_of_build,
            flaky: &self.flaky,
            rounds: self.rounds,
            timeout_seconds: session.settings.timeout,
        }
    }

    /// After the other tests have had their `run`. If fewer may be reused than was thought, it
    /// gives those, and the rest must run again together.
    pub fn reconsider(
        &mut self,
        session: &Session<'_>,
        original: &ProbedOriginal,
        run: &TestRun,
    ) -> Result<Option<Reused>> {
        self.libraries = session.tool.libraries(session.original().sandbox())?;
        let Some(earlier) = self
            .earlier
            .as_ref()
            .filter(|_| !run.passed_over.is_empty())
        else {
            return Ok(None);
        };
        if let Some(name) = changed_library(&earlier.libraries, &self.libraries) {
            self.choice = Choice::none(Reason::new(Cause::ChangedSetup, name));
            return Ok(Some(Reused::default()));
        }
        if session.tool.language() != Language::Java {
            return Ok(None);
        }

        let present = self.present(session, original);
        let mut disturbance = self.disturbance.clone();
        let choice = match review(earlier, &present, &self.choice, run) {
            Ok(more) => {
                disturbance.left.extend(more.left);
                disturbance.entered.extend(more.entered);
                if disturbance == self.disturbance {
                    return Ok(None);
                }
                choose(earlier, &present, &disturbance)
            }
            Err(reason) => Choice::none(reason),
        };
        if choice.reused == self.choice.reused {
            return Ok(None);
        }
        self.disturbance = disturbance;
        self.choice = choice;
        Ok(Some(self.choice.reused.clone()))
    }

    /// Adds the stored results of the tests that were `passed_over`.
    pub fn fill_in(
        &self,
        session: &Session<'_>,
        original: &ProbedOriginal,
        passed_over: &BTreeSet<String>,
        outcomes: &mut Outcomes,
    ) {
        let Some(earlier) = self.earlier.as_ref().filter(|_| !passed_over.is_empty()) else {
            return;
        };
        let translation = Translation::new(&earlier.owners, &original.build.owners);
        for id in passed_over {
            outcomes.add_reused(id, translation.of_result(&earlier.tests[id]), self.rounds);
        }
        // What Rust's macros hit comes with each build.
        if session.tool.language() == Language::Java {
            outcomes.outside_tests |= translation.of(&earlier.initialised_by_no_test());
        }
    }

    pub fn provenance_of(&self, test: &str, outcomes: &Outcomes) -> Provenance {
        if outcomes.is_reused(test) {
            Provenance::Reused
        } else {
            Provenance::Ran(self.choice.reason_to_run(test).clone())
        }
    }

    /// Whether every test would give the same result again.
    pub fn save(
        self,
        store: &Store,
        original: &ProbedOriginal,
        outcomes: &Outcomes,
    ) -> Result<bool> {
        let mut tests = outcomes.results();
        for (id, result) in &mut tests {
            // One round can't show that it has become stable.
            let earlier = self.earlier.as_ref().and_then(|it| it.tests.get(id));
            result.is_unstable |= result.rounds < 2 && earlier.is_some_and(|it| it.is_unstable);
        }
        let is_settled = tests.values().all(|it| !it.has_failed && !it.is_unstable);
        let results = Results {
            inputs: self.read.inputs,
            libraries: self.libraries,
            owners: original.build.owners.clone(),
            tests,
            outside_tests: outcomes.outside_tests.clone(),
        };
        store.keep(self.kind, &results)?;
        Ok(is_settled)
    }
}

fn flaky_among(results: &Results, store: &Store, listed: &str) -> Result<BTreeSet<String>> {
    let mut measurement = Measurement::default();
    for id in results.tests.keys() {
        measurement.tests.push(MeasuredTest {
            id: id.clone(),
            ..MeasuredTest::default()
        });
    }
    flaky_list::mark(&mut measurement, listed, false);
    store.refresh_evidence(&mut measurement)?;
    let flaky = measurement.tests.into_iter().filter(MeasuredTest::is_flaky);
    Ok(flaky.map(|test| test.id).collect())
}

fn changed_library<'l>(earlier: &'l [Library], present: &'l [Library]) -> Option<&'l str> {
    let missing_from = |others: &[Library], library: &Library| {
        !others.iter().any(|other| other.is_same_as(library))
    };
    let new = present.iter().find(|it| missing_from(earlier, it));
    let gone = || earlier.iter().find(|it| missing_from(present, it));
    new.or_else(gone).map(|library| library.name.as_str())
}

/// Another checkout must look for its own copy of what lies in this one.
pub(super) fn seen_from(root: &Path, libraries: &[Library]) -> Vec<Library> {
    let mut libraries = libraries.to_vec();
    for path in libraries.iter_mut().filter_map(|it| it.path.as_mut()) {
        if let Some(within) = relative(root, &*path) {
            *path = within;
        }
    }
    libraries
}
