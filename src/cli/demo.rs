//! `firmcov demo`: the main job on samples that are part of the binary.

use super::exit::Exit;
use super::judging::Judging;
use super::output::Output;
use super::progress::Bars;
use crate::commands::{self, GAMED_SOURCE};
use crate::error::Result;
use crate::settings::Settings;

/// Measure two small sample crates: one games its gate, and one has fragile coverage
///
/// It needs only cargo. The flags, the JSON and the exit code are those of the second sample.
#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    judging: Judging,
}

const SECOND_SAMPLE: &str = "The tests of a second sample cover every statement and every decision, \
                             and yet:";

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<Exit> {
    let judging = &arguments.judging;
    judging.clear_out(&[])?;
    let mut settings = Settings::default();
    judging.apply(&mut settings.policy);
    let report = commands::demo(&settings, &Bars::new(output))?;

    let mut text = judging.with_doubts(&report, report.to_string());
    if !output.json {
        text = format!("{}\n{SECOND_SAMPLE}\n\n{text}", gamed_gate(output)?);
    }
    output.answer(&report, || text)?;
    let exit = judging.act_on(&report, output)?;
    output.note(
        "\n`firmcov demo --out DIR` shows the second sample's source in DIR/report.html; \
         `firmcov run` measures your project.",
    );
    Ok(exit)
}

fn gamed_gate(output: &Output) -> Result<String> {
    let report = commands::gamed_demo(&Bars::new(output))?;
    let mut text =
        String::from("A condition has moved out of its `if`, into a function's result:\n\n");
    for (line, number) in GAMED_SOURCE.lines().zip(1..) {
        text += format!("  {number} | {line}").trim_end();
        text += "\n";
    }
    text += "\nOne test now gives 100% under all four criteria, but it doesn't get past --min-cases:\n\n";
    Ok(text + &report.figures_and_gates())
}
