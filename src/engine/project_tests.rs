//! A Java or Rust project's own tests: their sources, joined with what the store knows of them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use crate::coverage::{MeasuredTest, Measurement};
use crate::error::{Error, Result};
use crate::flaky::predict::{DescribedTest, DescribedTests, KnownBy, TestGap, describe};
use crate::git::{Git, Lineage};
use crate::project::TestSources;
use crate::store::Store;
use crate::syntax::test_bodies::Mark;
use crate::workers::in_parallel;

/// The lines of source that each slot shows to have run.
type LinesBySlot<'a> = HashMap<u32, Vec<&'a str>>;

pub(crate) struct ProjectTests {
    sources: TestSources,
    /// The latest run, with the tests that it didn't have added.
    measurement: Measurement,
    /// When each test was first committed, by the id of its source.
    dates: HashMap<String, i64>,
    /// The names of further annotations or attributes that mean "flaky" in this project.
    own_marks: Vec<String>,
}

impl ProjectTests {
    /// `ids` are further tests that the project is known to have.
    pub fn find<'a>(
        root: &Path,
        store: Option<&Store>,
        ids: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let sources = TestSources::find(root)?;
        let mut measurement = match store {
            Some(store) => store.latest_as_saved()?.unwrap_or_default(),
            None => Measurement::default(),
        };

        for id in unmeasured_ids(&measurement, &sources, ids) {
            measurement.tests.push(MeasuredTest {
                id,
                ..MeasuredTest::default()
            });
        }
        if let Some(store) = store {
            store.refresh_evidence(&mut measurement)?;
        }
        Ok(Self {
            sources,
            measurement,
            dates: HashMap::new(),
            own_marks: Vec::new(),
        })
    }

    /// Takes the tests with this annotation or attribute for flaky. Some test must have it.
    pub fn add_mark(&mut self, name: &str) -> Result<()> {
        let name = name.trim_start_matches('@');
        let marks = self.sources.tests().flat_map(|source| &source.body.marks);
        let in_use: BTreeSet<&str> = marks.map(|mark| mark.name.as_str()).collect();
        if !in_use.contains(name) {
            return Err(Error::unknown("mark on a test", name, in_use));
        }
        self.own_marks.push(name.to_owned());
        Ok(())
    }

    /// Dates each test by the first commit of any of its lines.
    pub fn date(&mut self, git: &Git) -> Result<()> {
        let lineage = Lineage::read(git, &self.sources.texts().collect())?;
        for source in self.sources.tests() {
            let commits = lineage.of(&source.path, source.body.line, source.body.last_line);
            if let Some(first) = commits.first() {
                self.dates.insert(source.id.clone(), first.time);
            }
        }
        Ok(())
    }

    /// A test counts as not flaky unless there is evidence against it, or a mark on it.
    pub fn describe(&self, code_under_test: bool) -> DescribedTests {
        let (with_source, without_source): (Vec<_>, Vec<_>) = self
            .measurement
            .tests
            .iter()
            .partition(|test| self.sources.of(&test.id).is_some());

        let mut notes = Vec::new();
        for unread in self.sources.unread() {
            let cause = unread.cause.clone();
            let gap = if unread.is_folder {
                TestGap::UnreadFolder { cause }
            } else {
                TestGap::UnreadFile { cause }
            };
            notes.push(gap.to_string());
        }
        if let Some(example) = without_source.first() {
            let gap = TestGap::NoSource {
                count: without_source.len(),
                example: example.id.clone(),
            };
            notes.push(gap.to_string());
        }

        let mut lines = LinesBySlot::new();
        if code_under_test {
            lines = lines_by_slot(&self.measurement);
            let never_passed = with_source
                .iter()
                .filter(|test| test.passes.is_empty())
                .count();
            if never_passed > 0 {
                notes.push(TestGap::NotMeasured(never_passed).to_string());
            }
        }

        let tests = in_parallel(&with_source, |test| self.describe_one(test, &lines));
        DescribedTests {
            tests: tests.into_iter().flatten().collect(),
            notes,
        }
    }

    fn describe_one(&self, test: &MeasuredTest, lines: &LinesBySlot) -> Option<DescribedTest> {
        let source = self.sources.of(&test.id)?;
        let mut covered: Vec<&str> = Vec::new();
        for slot in test.hits() {
            if let Some(lines) = lines.get(&slot) {
                covered.extend(lines);
            }
        }

        let says_flaky = |mark: &Mark| mark.says_flaky() || self.own_marks.contains(&mark.name);
        let known = if test.is_flaky() {
            Some(KnownBy::Evidence)
        } else if source.body.marks.iter().any(says_flaky) {
            Some(KnownBy::Mark)
        } else {
            None
        };

        let language = self.sources.language.name();
        Some(DescribedTest {
            id: test.id.clone(),
            project: "this project".into(),
            description: describe(language, &source.body.text, &covered.join("\n")),
            flaky: Some(known.is_some()),
            known,
            date: self.dates.get(&source.id).copied(),
        })
    }
}

/// Those of `ids` that `measurement` lacks, and the sources that no known test stands for.
fn unmeasured_ids<'a>(
    measurement: &Measurement,
    sources: &TestSources,
    ids: impl IntoIterator<Item = &'a str>,
) -> BTreeSet<String> {
    let mut known: HashSet<&str> = measurement
        .tests
        .iter()
        .map(|test| test.id.as_str())
        .collect();
    let mut unmeasured = BTreeSet::new();
    for id in ids {
        if known.insert(id) {
            unmeasured.insert(id.to_owned());
        }
    }

    let known_sources: HashSet<&str> = known
        .iter()
        .filter_map(|id| sources.of(id))
        .map(|source| source.id.as_str())
        .collect();
    for source in sources.tests() {
        if !known_sources.contains(source.id.as_str()) {
            unmeasured.insert(source.id.clone());
        }
    }
    unmeasured
}

fn lines_by_slot(measurement: &Measurement) -> LinesBySlot<'_> {
    let mut by_slot = LinesBySlot::new();
    for file in &measurement.files {
        let lines: Vec<&str> = file.text.lines().collect();
        for statement in &file.elements.statements {
            let first = (statement.place.line as usize).saturating_sub(1);
            let own_lines = lines
                .get(first..statement.place.last_line as usize)
                .unwrap_or_default();
            for &slot in &statement.slots.0 {
                by_slot.entry(slot).or_default().extend(own_lines);
            }
        }
    }
    by_slot
}
