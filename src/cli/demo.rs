//! `firmcov demo`: the main job on a sample that is part of the binary.

use super::exit::Exit;
use super::judging::Judging;
use super::output::Output;
use super::progress::Bars;
use crate::commands;
use crate::error::Result;
use crate::settings::Settings;

/// Measure a small sample crate whose tests cover every statement and decision. It needs only
/// cargo.
#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    judging: Judging,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<Exit> {
    arguments.judging.clear_out(&[])?;
    let mut settings = Settings::default();
    arguments.judging.apply(&mut settings.policy);
    let report = commands::demo(&settings, &Bars::new(output))?;
    let exit = arguments.judging.conclude(&report, output)?;
    output.note(
        "\n`firmcov demo --out DIR` shows the sample's source in DIR/report.html; \
         `firmcov run` measures your project.",
    );
    Ok(exit)
}
