//! `firmcov predict train`, `evaluate` and `scan`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::store_args::StoreFlags;
use super::{Exit, Output};
use crate::engine::{ProjectTests, model_file};
use crate::error::{Error, Result};
use crate::files::read_text;
use crate::flaky::predict::{self, Evaluation, Metrics, Model, Suspicion, Test, Validation, Word};
use crate::git::Git;
use crate::text::{listed, printable, table};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Learn the vocabulary of flaky tests, from a data file or from a project's known flaky tests.
    Train {
        /// Where to write the model.
        #[arg(long, value_name = "FILE")]
        model: PathBuf,
        #[command(flatten)]
        learning: Learning,
    },
    /// Tell how well a model would do on tests that it didn't learn from.
    Evaluate(Learning),
    /// Rank tests by how flaky they look, with the words behind each score.
    Scan {
        /// What `predict train` wrote.
        #[arg(long, value_name = "FILE")]
        model: PathBuf,
        #[command(flatten)]
        source: Source,
        /// How many tests to show; --json has them all.
        #[arg(long, value_name = "N", default_value_t = 20)]
        top: usize,
    },
}

#[derive(clap::Args)]
pub(super) struct Learning {
    #[command(flatten)]
    source: Source,
    /// Also learn from the words of the statements that each test covers.
    #[arg(long)]
    code_under_test: bool,
    /// The same tests and seed give the same model.
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(clap::Args)]
pub(super) struct Source {
    /// A Cargo, Maven or Gradle project [default: .].
    path: Option<PathBuf>,
    /// Take the tests from JSON Lines of {id, project, language, body, flaky, date} instead.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["path", "store", "lapse_days"])]
    data: Option<PathBuf>,
    #[command(flatten)]
    store: StoreFlags,
}

pub(super) fn run(command: Command, output: &Output) -> Result<Exit> {
    match command {
        Command::Train { model, learning } => train(&model, &learning, output)?,
        Command::Evaluate(learning) => {
            let evaluation = predict::evaluate(&learning.labelled(true, output)?, learning.seed);
            let evaluation = evaluation.map_err(|cause| learning.source.blame(cause))?;
            output.answer(&evaluation, || evaluation_text(&evaluation))?;
        }
        Command::Scan { model, source, top } => {
            let model = model_file::load(&model)?;
            let tests = model.scan(&source.tests(model.code_under_test, false, output)?);
            output.answer(&json!({ "tests": tests }), || scan_text(&tests, top))?;
        }
    }
    Ok(Exit::Done)
}

fn train(path: &Path, learning: &Learning, output: &Output) -> Result<()> {
    model_file::may_save(path)?;
    let tests = learning.labelled(false, output)?;
    let model =
        Model::train(&tests, learning.seed).map_err(|cause| learning.source.blame(cause))?;
    model_file::save(&model, path)?;
    let (tests, flaky, path) = (model.tests, model.flaky, path.display().to_string());
    if flaky < Model::ENOUGH_FLAKY {
        output.note(format_args!(
            "warning: expect little of a model of under {} flaky tests.",
            Model::ENOUGH_FLAKY
        ));
    }
    let answer = json!({ "model": path, "tests": tests, "flaky": flaky, "code_under_test": model.code_under_test });
    output.answer(&answer, || {
        format!("Learnt from {tests} tests, {flaky} of them flaky, and wrote {path}.")
    })
}

impl Learning {
    fn labelled(&self, dated: bool, output: &Output) -> Result<Vec<Test>> {
        let tests = self.source.tests(self.code_under_test, dated, output)?;
        let unlabelled = tests.iter().filter(|test| test.flaky.is_none()).count();
        if unlabelled > 0 {
            output.note(format_args!(
                "Tests left out for want of a `flaky` label: {unlabelled}."
            ));
        }
        Ok(tests)
    }
}

impl Source {
    fn root(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new("."))
    }

    fn tests(&self, code_under_test: bool, dated: bool, output: &Output) -> Result<Vec<Test>> {
        let found = match &self.data {
            Some(data) => predict::parse_data(&read_text(data)?, data, code_under_test)?,
            None => {
                let mut project = ProjectTests::find(
                    self.root(),
                    self.store.open_existing(self.root())?.as_ref(),
                    [],
                )?;
                if dated
                    && let Err(cause) =
                        Git::open_whole(self.root()).and_then(|git| project.date(&git))
                {
                    output.note(format_args!("The tests have no dates: {cause}"));
                }
                project.describe(code_under_test)
            }
        };
        found
            .notes
            .iter()
            .for_each(|note| output.note(printable(note)));
        if found.tests.is_empty() {
            return Err(Error::input(format!(
                "no Java or Rust test was found in {}",
                self.root().display()
            )));
        }
        Ok(found.tests)
    }

    /// Says where the labels came from, and where more can be had.
    fn blame(&self, cause: Error) -> Error {
        match &self.data {
            _ if cause.kind() != crate::ErrorKind::Input => cause,
            Some(data) => Error::input(format!("{}: {cause}", data.display())),
            None => Error::input(format!(
                "{}: {cause}\n`firmcov run --reruns N`, `--flaky FILE` and `firmcov history import` find flaky tests.",
                self.root().display()
            )),
        }
    }
}

fn scan_text(tests: &[Suspicion], top: usize) -> String {
    let entry = |test: &Suspicion| {
        let word = |it: &Word| {
            format!(
                "{}{} +{:.2}",
                if it.present { "" } else { "no " },
                it.word,
                it.weight
            )
        };
        let words: Vec<String> = test.words.iter().map(word).collect();
        let gap = if words.is_empty() { "" } else { "\n      " };
        format!(
            "{:.2}  {}{gap}{}\n",
            test.score,
            printable(&test.id),
            printable(&words.join(", "))
        )
    };
    format!(
        "Suspects, with a score above 0.5: {} of {} tests.\n\n{}\nA suspicion marks no test flaky. \
         `firmcov run --reruns N --suspects MODEL` puts it to the test.",
        tests.iter().filter(|test| test.flaky).count(),
        tests.len(),
        tests.iter().take(top).map(entry).collect::<String>()
    )
}

fn evaluation_text(evaluation: &Evaluation) -> String {
    let row = |name: &str, metrics: &Metrics| {
        let figures = [
            metrics.precision,
            metrics.recall,
            metrics.f1,
            metrics.mcc,
            metrics.auc,
        ];
        let [precision, recall, f1, mcc, auc] =
            figures.map(|figure| figure.map_or("-".into(), |it| format!("{it:.2}")));
        [
            name.to_owned(),
            metrics.tests.to_string(),
            metrics.flaky.to_string(),
            precision,
            recall,
            f1,
            mcc,
            auc,
        ]
    };
    let mut rows = Vec::new();
    for outcome in &evaluation.validations {
        let name = match outcome.validation {
            Validation::TimeOrdered => "Later tests, by earlier ones",
            Validation::Random => "A random fifth, by the rest",
            Validation::AcrossProjects => "Each project, by others",
        };
        rows.push(row(name, &outcome.all));
        if outcome.projects.len() > 1 {
            rows.extend(
                outcome
                    .projects
                    .iter()
                    .map(|(project, metrics)| row(&format!("  {project}"), metrics)),
            );
        }
    }
    let mut text = table(
        [
            "judged",
            "tests",
            "flaky",
            "precision",
            "recall",
            "F1",
            "MCC",
            "AUC",
        ],
        rows,
    );
    text += "\nA guess has an MCC of 0 and an AUC of 0.5.\n";
    text + &listed("Left out:", &evaluation.left_out)
}
