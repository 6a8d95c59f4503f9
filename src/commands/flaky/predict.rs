//! Trains, evaluates and applies a model, on a project's tests or on those of a data file.

use std::path::{Path, PathBuf};

use super::stored::StoredProject;
use crate::engine::{Progress, ProjectTests, model_file};
use crate::error::{Error, Result};
use crate::files::read_text;
use crate::flaky::predict::{
    self, DescribedTest, DescribedTests, Evaluation, KnownBy, Model, TestGap,
};
use crate::git::Git;
use crate::report::flaky::predict::{self as words, Scan, Trained};
use crate::text::printable;

/// Where the tests come from.
pub(crate) enum TestSupply {
    Project {
        project: Box<StoredProject>,
        /// The names of the project's own annotations for flaky tests.
        marks: Vec<String>,
    },
    /// JSON Lines.
    DataFile(PathBuf),
}

pub(crate) struct Learning {
    pub supply: TestSupply,
    /// Whether to learn from the words of the code that each test covers too.
    pub code_under_test: bool,
    pub seed: u64,
}

/// What must be known of each test, beside its text.
#[derive(Clone, Copy)]
struct Needs {
    code_under_test: bool,
    dates: bool,
}

pub(crate) fn train(
    learning: &Learning,
    model_path: &Path,
    progress: &dyn Progress,
) -> Result<Trained> {
    model_file::may_save(model_path)?;
    let needs = Needs {
        code_under_test: learning.code_under_test,
        dates: false,
    };
    let tests = learning.supply.load_to_learn(needs, progress)?;

    let model =
        Model::train(&tests, learning.seed).map_err(|cause| learning.supply.blame(&cause))?;
    model_file::save(&model, model_path)?;
    if model.flaky < Model::ENOUGH_FLAKY {
        progress.note(&words::too_few_flaky_tests());
    }
    Ok(Trained {
        model: model_path.display().to_string(),
        tests: model.tests,
        flaky: model.flaky,
        code_under_test: model.code_under_test,
    })
}

pub(crate) fn evaluate(learning: &Learning, progress: &dyn Progress) -> Result<Evaluation> {
    let needs = Needs {
        code_under_test: learning.code_under_test,
        dates: true,
    };
    let tests = learning.supply.load_to_learn(needs, progress)?;
    predict::evaluate(&tests, learning.seed).map_err(|cause| learning.supply.blame(&cause))
}

pub(crate) fn scan(
    supply: &TestSupply,
    model_path: &Path,
    progress: &dyn Progress,
) -> Result<Scan> {
    let model = model_file::load(model_path)?;
    let needs = Needs {
        code_under_test: model.code_under_test,
        dates: false,
    };
    let tests = supply.load(needs, progress)?;
    Ok(Scan {
        tests: model.scan(&tests),
    })
}

impl TestSupply {
    fn path(&self) -> &Path {
        match self {
            Self::Project { project, .. } => &project.root,
            Self::DataFile(file) => file,
        }
    }

    fn load(&self, needs: Needs, progress: &dyn Progress) -> Result<Vec<DescribedTest>> {
        let found = match self {
            Self::Project { project, marks } => tests_of_project(project, marks, needs, progress)?,
            Self::DataFile(file) => {
                predict::parse_data(&read_text(file)?, file, needs.code_under_test)?
            }
        };
        for note in &found.notes {
            progress.note(&printable(note));
        }
        if found.tests.is_empty() {
            return Err(Error::input(format!(
                "no Java or Rust test was found in {}",
                self.path().display()
            )));
        }
        Ok(found.tests)
    }

    fn load_to_learn(&self, needs: Needs, progress: &dyn Progress) -> Result<Vec<DescribedTest>> {
        let tests = self.load(needs, progress)?;
        let unlabelled = tests.iter().filter(|test| test.flaky.is_none()).count();
        if unlabelled > 0 {
            progress.note(&TestGap::NoLabel(unlabelled).to_string());
        }
        let is_marked = |test: &&DescribedTest| test.known == Some(KnownBy::Mark);
        let marked = tests.iter().filter(is_marked).count();
        if marked > 0 {
            progress.note(&words::labelled_by_marks(marked));
        }
        Ok(tests)
    }

    /// For want of labels: says where they came from, and where more can be had.
    fn blame(&self, cause: &Error) -> Error {
        let path = self.path().display();
        match self {
            Self::DataFile(_) => Error::input(format!("{path}: {cause}")),
            Self::Project { .. } => Error::input(format!(
                "{path}: {cause}\n`firmcov run --reruns N`, `--flaky FILE` and \
                 `firmcov history import` find flaky tests; `--mark NAME` names an annotation \
                 that marks them."
            )),
        }
    }
}

fn tests_of_project(
    project: &StoredProject,
    marks: &[String],
    needs: Needs,
    progress: &dyn Progress,
) -> Result<DescribedTests> {
    let store = project.store_if_any()?;
    let mut tests = ProjectTests::find(&project.root, store.as_ref(), [])?;
    for mark in marks {
        tests.add_mark(mark)?;
    }
    if needs.dates {
        let dated = Git::open_whole(&project.root).and_then(|git| tests.date(&git));
        if let Err(cause) = dated {
            progress.note(&words::no_dates(&cause));
        }
    }
    Ok(tests.describe(needs.code_under_test))
}
