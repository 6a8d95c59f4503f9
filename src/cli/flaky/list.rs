//! `firmcov flaky list`.

use serde::Serialize;

use crate::cli::store_args::StoreArgs;
use crate::cli::{Exit, Output};
use crate::error::Result;
use crate::text::printable;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    project: StoreArgs,
}

#[derive(Serialize)]
struct Answer {
    tests: Vec<FlakyTest>,
    /// The imported tests that met none of the latest run's.
    unmatched: usize,
}

#[derive(Serialize)]
struct FlakyTest {
    id: String,
    flaky: bool,
    /// Whether the latest run had this test.
    measured: bool,
    evidence: Vec<String>,
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Exit> {
    let store = args.project.existing()?;
    let mut measurement = store.latest_as_saved()?.unwrap_or_default();
    let evidence = store.refresh_evidence(&mut measurement)?;
    let has_run = !measurement.tests.is_empty();
    let measured = measurement
        .tests
        .into_iter()
        .filter(|test| test.is_flaky())
        .map(|test| (test.id, test.evidence, true));
    let others = evidence
        .others
        .into_iter()
        .map(|(id, evidence)| (id, evidence, false));
    let tests = measured
        .chain(others)
        .map(|(id, evidence, measured)| FlakyTest {
            id,
            flaky: true,
            measured,
            evidence,
        });
    let answer = Answer {
        tests: tests.collect(),
        unmatched: evidence.unmatched.len(),
    };
    if let Some(example) = evidence.unmatched.first().filter(|_| has_run) {
        output.note(format_args!(
            "Imported tests that met none of ours: {}, such as {example}.",
            answer.unmatched
        ));
    }
    output.answer(&answer, || text(&answer, has_run))?;
    Ok(Exit::Done)
}

fn text(answer: &Answer, has_run: bool) -> String {
    if answer.tests.is_empty() {
        return "No test is known to be flaky. `firmcov run --reruns N` and `firmcov history import` find them.".into();
    }
    let mut text = format!("Flaky tests: {}\n", answer.tests.len());
    for test in &answer.tests {
        let remark = if has_run && !test.measured {
            " (not in the latest run)"
        } else {
            ""
        };
        text += &format!("\n{}{remark}\n", printable(&test.id));
        text.extend(
            test.evidence
                .iter()
                .map(|sentence| format!("  {}\n", printable(sentence))),
        );
    }
    text
}
