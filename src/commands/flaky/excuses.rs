//! What the store knows of a job's failed tests: that one is flaky, or ran no changed code.

use std::collections::{BTreeMap, HashSet};

use super::known::KnownTests;
use crate::flaky::triage::Excuse;
use crate::formats::{OurTests, ReportedName, ReportedTest, imported_id};

#[derive(Default)]
pub(super) struct Excuses {
    by_name: BTreeMap<ReportedName, Excuse>,
}

/// The tests that have an excuse.
pub(super) struct ExcusedTests<'a> {
    /// `None` without quarantine, or without a store.
    pub known: Option<&'a KnownTests>,
    /// The entries of the user's list.
    pub listed: OurTests<'a>,
    /// All tests of the stored coverage.
    pub measured: OurTests<'a>,
    /// Those of them that run no changed code.
    pub unreached: HashSet<String>,
}

impl Excuses {
    pub fn of(tests: &[ReportedTest], excused: &ExcusedTests) -> Self {
        let mut by_name = BTreeMap::new();
        let failed = Vec::from_iter(tests.iter().filter(|test| test.symptom.is_some()));
        let flaky_names = excused.flaky_names();
        for ReportedTest { class, name, .. } in failed {
            let ours = excused.measured.matching(class, name);
            let is_flaky = flaky_names.contains(&imported_id(class, name))
                || ours.iter().any(|id| flaky_names.contains(*id))
                || !excused.listed.matching(class, name).is_empty();

            let excuse =
                if !ours.is_empty() && ours.iter().all(|id| excused.unreached.contains(*id)) {
                    Excuse::RanNoChangedCode
                } else if is_flaky {
                    Excuse::Quarantined
                } else {
                    continue;
                };
            by_name.insert(name_of(class, name), excuse);
        }
        Self { by_name }
    }

    pub fn get(&self, test: &ReportedTest) -> Option<Excuse> {
        self.by_name.get(&name_of(&test.class, &test.name)).copied()
    }
}

impl ExcusedTests<'_> {
    /// The id of each flaky test. One of ours that no stored run has, as after a run that failed,
    /// also goes by the name that a report gives it.
    fn flaky_names(&self) -> HashSet<String> {
        let mut names = HashSet::new();
        for id in self.known.iter().flat_map(|known| known.evidence.keys()) {
            let ReportedName { class, name } = ReportedName::of_ours(id, "");
            names.insert(imported_id(&class, &name));
            names.insert(id.clone());
        }
        names
    }
}

fn name_of(class: &str, name: &str) -> ReportedName {
    ReportedName {
        class: class.to_owned(),
        name: name.to_owned(),
    }
}
