//! `firmcov inspect`.

use std::path::PathBuf;

use super::exit::Exit;
use super::output::Output;
use crate::commands::flaky::inspect;
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// JUnit XML, JaCoCo XML, Cobertura XML, LCOV or coverage.py JSON.
    file: PathBuf,
}

pub(super) fn run(args: &Arguments, output: &Output) -> Result<Exit> {
    let inspection = inspect(&args.file)?;
    output.answer(&inspection, || inspection.to_string())?;
    Ok(Exit::Done)
}
