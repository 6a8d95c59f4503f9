//! A Java or Rust project's own tests: their sources, joined with what the store knows of them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;

use crate::coverage::{MeasuredTest, Measurement};
use crate::error::Result;
use crate::flaky::predict::{Test, Tests, describe};
use crate::git::{Git, Lineage};
use crate::project::TestSources;
use crate::store::Store;

pub(crate) struct ProjectTests {
    sources: TestSources,
    /// The latest run, with the tests that it didn't have added.
    measurement: Measurement,
    /// When each test was first committed, by the id of its source.
    dates: HashMap<String, i64>,
}

impl ProjectTests {
    /// `ids` are further tests that the project is known to have.
    pub fn find<'a>(
        root: &Path,
        store: Option<&Store>,
        ids: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let sources = TestSources::find(root)?;
        let mut measurement = store
            .map(Store::latest_as_saved)
            .transpose()?
            .flatten()
            .unwrap_or_default();
        let measured: HashSet<&str> = measurement
            .tests
            .iter()
            .map(|test| test.id.as_str())
            .collect();
        let mut new: BTreeSet<String> = ids
            .into_iter()
            .filter(|id| !measured.contains(id))
            .map(Into::into)
            .collect();
        let known = measured.into_iter().chain(new.iter().map(String::as_str));
        let met: HashSet<&str> = known
            .filter_map(|id| sources.of(id))
            .map(|source| source.id.as_str())
            .collect();
        new.extend(
            sources
                .tests()
                .filter(|source| !met.contains(source.id.as_str()))
                .map(|source| source.id.clone()),
        );
        measurement
            .tests
            .extend(new.into_iter().map(|id| MeasuredTest {
                id,
                ..MeasuredTest::default()
            }));
        if let Some(store) = store {
            store.refresh_evidence(&mut measurement)?;
        }
        Ok(Self {
            sources,
            measurement,
            dates: HashMap::new(),
        })
    }

    /// Dates each test by the first commit of any of its lines.
    pub fn date(&mut self, git: &Git) -> Result<()> {
        let lineage = Lineage::read(git, &self.sources.texts().collect())?;
        for source in self.sources.tests() {
            let commits = lineage.of(&source.path, source.body.line, source.body.last_line);
            self.dates
                .extend(commits.first().map(|first| (source.id.clone(), first.time)));
        }
        Ok(())
    }

    /// A test counts as not flaky unless there is evidence against it.
    pub fn describe(&self, code_under_test: bool) -> Tests {
        let lines = if code_under_test {
            lines_by_slot(&self.measurement)
        } else {
            HashMap::new()
        };
        let describe = |test: &MeasuredTest| {
            let source = self.sources.of(&test.id)?;
            let covered: Vec<&str> = test
                .hits()
                .iter()
                .filter_map(|slot| lines.get(&slot))
                .flatten()
                .copied()
                .collect();
            Some(Test {
                id: test.id.clone(),
                project: "this project".into(),
                description: describe(
                    self.sources.language.name(),
                    &source.body.text,
                    &covered.join("\n"),
                ),
                flaky: Some(test.is_flaky()),
                date: self.dates.get(&source.id).copied(),
            })
        };
        let all = &self.measurement.tests;
        let (found, missing): (Vec<_>, Vec<_>) = all
            .iter()
            .partition(|test| self.sources.of(&test.id).is_some());
        let mut notes = self.sources.unread().collect::<Vec<_>>();
        if let Some(example) = missing.first() {
            let (count, id) = (missing.len(), &example.id);
            notes.push(format!(
                "Tests left out, as a macro writes them or their source is gone: {count}, such as {id}."
            ));
        }
        let unmeasured = found.iter().filter(|test| test.passes.is_empty()).count();
        if code_under_test && unmeasured > 0 {
            notes.push(format!(
                "Tests whose code under test isn't known until they pass in `firmcov run`: {unmeasured}."
            ));
        }
        Tests {
            tests: found.into_par_iter().filter_map(describe).collect(),
            notes,
        }
    }
}

/// The lines of the statements that each slot shows to have run.
fn lines_by_slot(measurement: &Measurement) -> HashMap<u32, Vec<&str>> {
    let mut by_slot: HashMap<u32, Vec<&str>> = HashMap::new();
    for file in &measurement.files {
        let lines: Vec<&str> = file.text.lines().collect();
        for point in &file.elements.statements {
            let own = lines
                .get((point.place.line as usize).saturating_sub(1)..point.place.last_line as usize);
            point.slots.0.iter().for_each(|&slot| {
                by_slot
                    .entry(slot)
                    .or_default()
                    .extend(own.unwrap_or_default())
            });
        }
    }
    by_slot
}
