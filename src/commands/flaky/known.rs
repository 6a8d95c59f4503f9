//! All that a project's store and its list say of its flaky tests.

use std::collections::{BTreeMap, HashSet};

use super::stored::StoredProject;
use crate::coverage::Measurement;
use crate::engine::flaky_list;
use crate::error::Result;
use crate::flaky::harm::Harm;
use crate::flaky::record::TestRecord;
use crate::formats::{OurTests, ReportedName};
use crate::report::flaky::list::{FlakyList, FlakyTest, Suspect, Suspicion};
use crate::store::{JobChoice, LISTED_BY_USER, Store, StoredHistory};

/// A test that began to fail this often on the main branch is suspected.
const FEWEST_EPISODES: usize = 2;

pub(super) struct KnownTests {
    pub history: StoredHistory,
    /// The latest run; empty if there is none.
    pub measurement: Measurement,
    /// The sentences against each flaky test, by its id.
    pub evidence: BTreeMap<String, Vec<String>>,
    /// The imported tests that match none of the latest run's.
    pub unmatched: Vec<String>,
}

impl KnownTests {
    /// With the evidence of all branches.
    pub fn of(project: &StoredProject, store: &Store) -> Result<Self> {
        let history = project.history(store, JobChoice::default())?;
        Self::in_history(project, history, store.latest_as_saved()?)
    }

    pub fn in_history(
        project: &StoredProject,
        history: StoredHistory,
        latest: Option<Measurement>,
    ) -> Result<Self> {
        let mut measurement = latest.unwrap_or_default();
        let list = flaky_list::read(&project.settings)?;
        flaky_list::mark(&mut measurement, &list, false);
        let found = history.refresh_evidence(&mut measurement);

        let mut known = Self {
            history,
            measurement,
            evidence: found.others,
            unmatched: Vec::from_iter(found.unmatched),
        };
        for test in known.measurement.tests.iter().filter(|it| it.is_flaky()) {
            known
                .evidence
                .insert(test.id.clone(), test.evidence.clone());
        }
        known.add_listed_imports(&list);
        Ok(known)
    }

    /// The user's list may name tests that only CI has run.
    fn add_listed_imports(&mut self, list: &str) {
        let entries = flaky_list::entries(list);
        if entries.is_empty() {
            return;
        }
        let listed = OurTests::new(entries, |_| false);
        let mut names = self.history.reported_names(&self.ids());
        for id in &self.unmatched {
            let is_listed = |it: &ReportedName| !listed.matching(&it.class, &it.name).is_empty();
            if names.remove(id).unwrap_or_default().iter().any(is_listed) {
                let sentences = self.evidence.entry(id.clone()).or_default();
                sentences.insert(0, LISTED_BY_USER.into());
            }
        }
    }

    /// Of the latest run's tests.
    pub fn ids(&self) -> HashSet<&str> {
        let tests = self.measurement.tests.iter();
        tests.map(|test| test.id.as_str()).collect()
    }

    /// The most harmful first.
    pub fn list(&self) -> FlakyList {
        let ids = self.ids();
        let mut harms = BTreeMap::new();
        let mut suspects = Vec::new();
        for (id, test) in self.history.failed_tests(&ids) {
            let record = TestRecord::of(test.jobs, &test.invocations);
            let harm = Harm::of(&record);
            if self.evidence.contains_key(&id) {
                harms.insert(id, harm);
            } else if let Some(why) = suspicion(&record) {
                suspects.push(Suspect { id, why, harm });
            }
        }

        let mut tests = Vec::new();
        for (id, evidence) in &self.evidence {
            tests.push(FlakyTest {
                id: id.clone(),
                flaky: true,
                measured: ids.contains(id.as_str()),
                evidence: evidence.clone(),
                harm: harms.remove(id).unwrap_or_default(),
            });
        }
        tests.sort_by(|one, other| one.harm.order(&other.harm));
        suspects.sort_by(|one, other| one.harm.order(&other.harm));
        FlakyList {
            tests,
            suspects,
            unmatched: self.unmatched.len(),
            has_run: !ids.is_empty(),
        }
    }
}

fn suspicion(record: &TestRecord) -> Option<Suspicion> {
    let episodes = record.episodes();
    if episodes >= FEWEST_EPISODES {
        return Some(Suspicion::Flips { episodes });
    }
    let differs = record.flaky_failures().any(|result| result.is_flake);
    differs.then_some(Suspicion::DiffersBetweenRuns)
}
