//! `firmcov predict train`, `evaluate` and `scan`.

use std::path::{Path, PathBuf};

use super::exit::Exit;
use super::flaky::stored_project;
use super::output::Output;
use super::progress::Bars;
use super::store_args::StoreFlags;
use crate::commands::flaky::{self, Learning, TestSupply};
use crate::error::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Learn the vocabulary of flaky tests, from a data file or from a project's known flaky tests.
    Train {
        /// Where to write the model.
        #[arg(long, value_name = "FILE")]
        model: PathBuf,
        #[command(flatten)]
        learning: LearningArgs,
    },
    /// Tell how well a model would do on tests that it didn't learn from.
    Evaluate(LearningArgs),
    /// Rank tests by how flaky they look, with the words behind each score.
    Scan {
        /// What `predict train` wrote.
        #[arg(long, value_name = "FILE")]
        model: PathBuf,
        #[command(flatten)]
        source: SupplyArgs,
        /// How many tests to show that aren't known to be flaky; --json has them all.
        #[arg(long, value_name = "N", default_value_t = 20)]
        top: usize,
    },
}

#[derive(clap::Args)]
pub(super) struct LearningArgs {
    #[command(flatten)]
    source: SupplyArgs,
    /// Also learn from the words of the statements that each test covers.
    #[arg(long)]
    code_under_test: bool,
    /// The same tests and seed give the same model.
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(clap::Args)]
pub(super) struct SupplyArgs {
    /// A Cargo, Maven or Gradle project [default: .].
    path: Option<PathBuf>,
    /// Take the tests from JSON Lines of {id, project, language, body, flaky, date} instead.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["path", "store", "lapse_days"])]
    data: Option<PathBuf>,
    /// An annotation or attribute that marks a flaky test, beside @Flaky and its like. Repeatable.
    #[arg(long = "mark", value_name = "NAME", conflicts_with = "data")]
    marks: Vec<String>,
    #[command(flatten)]
    store: StoreFlags,
}

pub(super) fn run(command: Command, output: &Output) -> Result<Exit> {
    let progress = Bars::new(output);
    match command {
        Command::Train { model, learning } => {
            let trained = flaky::train(&learning.resolve()?, &model, &progress)?;
            output.answer(&trained, || trained.to_string())?;
        }
        Command::Evaluate(learning) => {
            let evaluation = flaky::evaluate(&learning.resolve()?, &progress)?;
            output.answer(&evaluation, || evaluation.to_string())?;
        }
        Command::Scan { model, source, top } => {
            let scan = flaky::scan(&source.resolve()?, &model, &progress)?;
            output.answer(&scan, || scan.text(top))?;
        }
    }
    Ok(Exit::Done)
}

impl LearningArgs {
    fn resolve(&self) -> Result<Learning> {
        Ok(Learning {
            supply: self.source.resolve()?,
            code_under_test: self.code_under_test,
            seed: self.seed,
        })
    }
}

impl SupplyArgs {
    fn resolve(&self) -> Result<TestSupply> {
        if let Some(file) = &self.data {
            return Ok(TestSupply::DataFile(file.clone()));
        }
        let root = self.path.as_deref().unwrap_or(Path::new("."));
        let project = stored_project(root, &self.store)?;
        Ok(TestSupply::Project {
            project: Box::new(project),
            marks: self.marks.clone(),
        })
    }
}
