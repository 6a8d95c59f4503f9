//! The answers of `predict train`, `evaluate` and `scan`.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};

use crate::error::Error;
use crate::flaky::predict::{
    Evaluation, Feature, KnownBy, Metrics, Model, SplitName, Suspicion, TestGap, Unjudged,
    Validation, Word,
};
use crate::text::{listed, printable, some_of, table};

/// How many of the tests that are known to be flaky a scan names, for each way of knowing.
const KNOWN_SHOWN: usize = 1;

pub(crate) fn labelled_by_marks(count: usize) -> String {
    format!("Tests labelled flaky only by a mark in their source: {count}.")
}

pub(crate) fn too_few_flaky_tests() -> String {
    format!(
        "warning: expect little of a model of under {} flaky tests.",
        Model::ENOUGH_FLAKY
    )
}

pub(crate) fn no_dates(cause: &Error) -> String {
    format!("The tests have no dates: {cause}")
}

impl Display for Feature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lines => f.write_str("(lines of code)"),
            Self::Keywords => f.write_str("(keyword count)"),
            Self::Word(word) => f.write_str(word),
            Self::CoveredWord(word) => write!(f, "{word} (covered code)"),
        }
    }
}

impl Display for TestGap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnreadFile { cause } => write!(f, "The tests of a file are left out: {cause}"),
            Self::UnreadFolder { cause } => {
                write!(f, "The tests of a folder are left out: {cause}")
            }
            Self::NoSource { count, example } => write!(
                f,
                "Tests left out, as a macro writes them or their source is gone: {count}, such as \
                 {example}."
            ),
            Self::NotMeasured(count) => write!(
                f,
                "Tests whose code under test isn't known until they pass in `firmcov run`: {count}."
            ),
            Self::NoCodeGiven(count) => write!(f, "Tests without a `code_under_test`: {count}."),
            Self::NoLabel(count) => {
                write!(f, "Tests left out for want of a `flaky` label: {count}.")
            }
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Trained {
    /// The path of its file.
    pub model: String,
    pub tests: usize,
    pub flaky: usize,
    pub code_under_test: bool,
}

impl Display for Trained {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Learnt from {} tests, {} of them flaky, and wrote {}.",
            self.tests, self.flaky, self.model
        )
    }
}

#[derive(Serialize)]
pub(crate) struct Scan {
    /// The most suspect first.
    pub tests: Vec<Suspicion>,
}

impl Scan {
    /// It names the first `top` of the tests that aren't known to be flaky.
    pub fn text(&self, top: usize) -> String {
        let others: Vec<&Suspicion> = self.tests.iter().filter(|it| it.known.is_none()).collect();
        let suspects = others.iter().filter(|test| test.flaky).count();
        let mut text = format!(
            "New suspects, with a score above 0.5: {suspects} of the {} tests that aren't known to \
             be flaky.\n\n",
            others.len()
        );
        for test in others.iter().take(top) {
            text += &format!("{:.2}  {}\n", test.score, printable(&test.id));
            if !test.words.is_empty() {
                let words: Vec<String> = test.words.iter().map(weighed_word).collect();
                text += &format!("      {}\n", printable(&words.join(", ")));
            }
        }
        text += &listed("Known to be flaky, and set apart:", &self.known_tests());
        text += "\nA suspicion marks no test flaky. ";
        text += "`firmcov run --reruns N --suspects MODEL` puts it to the test.";
        text
    }

    /// A line for each way of knowing.
    fn known_tests(&self) -> Vec<String> {
        let mut groups: BTreeMap<KnownBy, Vec<&Suspicion>> = BTreeMap::new();
        for test in &self.tests {
            if let Some(known_by) = test.known {
                groups.entry(known_by).or_default().push(test);
            }
        }

        let mut lines = Vec::new();
        for (known_by, tests) in groups {
            let how = match known_by {
                KnownBy::Evidence => "by evidence",
                KnownBy::Mark => "by a mark in the source",
                KnownBy::Label => "by a label in the data",
                KnownBy::Model => "only from the model's training",
            };
            let some = some_of(tests.iter().map(|test| test.id.clone()), KNOWN_SHOWN);
            lines.push(format!("{} {how}: {some}", tests.len()));
        }
        lines
    }
}

fn weighed_word(word: &Word) -> String {
    let absence = if word.present { "" } else { "no " };
    format!("{absence}{} +{:.2}", word.word, word.weight)
}

impl Display for Evaluation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut rows = Vec::new();
        for result in &self.validations {
            let name = match result.validation {
                Validation::TimeOrdered => "Later tests, by earlier ones",
                Validation::Random => "A random fifth, by the rest",
                Validation::AcrossProjects => "Each project, by others",
            };
            rows.push(row(name.to_owned(), &result.all));
            if result.projects.len() > 1 {
                for (project, metrics) in &result.projects {
                    rows.push(row(format!("  {project}"), metrics));
                }
            }
        }
        let headings = [
            "judged",
            "tests",
            "flaky",
            "precision",
            "recall",
            "F1",
            "MCC",
            "AUC",
        ];
        f.write_str(&table(headings, rows))?;
        writeln!(f, "\nA guess has an MCC of 0 and an AUC of 0.5.")?;

        let left_out: Vec<String> = self.left_out.iter().map(Unjudged::to_string).collect();
        f.write_str(&listed("Left out:", &left_out))
    }
}

fn row(name: String, metrics: &Metrics) -> [String; 8] {
    [
        name,
        metrics.tests.to_string(),
        metrics.flaky.to_string(),
        figure(metrics.precision),
        figure(metrics.recall),
        figure(metrics.f1),
        figure(metrics.mcc),
        figure(metrics.auc),
    ]
}

fn figure(value: Option<f64>) -> String {
    match value {
        Some(value) => format!("{value:.2}"),
        None => "-".into(),
    }
}

impl Display for SplitName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimeOrdered { project } => write!(f, "Time-ordered validation of `{project}`"),
            Self::Random => write!(f, "Random validation"),
            Self::AcrossProjects { held_out } => write!(
                f,
                "Validation across projects of `{}`",
                held_out.join("`, `")
            ),
        }
    }
}

impl Display for Unjudged {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undated { count, total } => write!(
                f,
                "Time-ordered validation of {count} of {total} tests: they have no date."
            ),
            Self::OnlyOneProject => write!(f, "Validation across projects: it takes at least two."),
            Self::NothingHeldOut(split) => write!(f, "{split}: no test is left to judge."),
            Self::NoModel { split, cause } => write!(f, "{split}: {cause}."),
        }
    }
}

impl Serialize for Unjudged {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
