//! `firmcov inspect`.

use std::path::PathBuf;

use super::{Exit, Output};
use crate::commands::flaky::inspect;
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct Args {
    /// JUnit XML, JaCoCo XML, Cobertura XML, LCOV or coverage.py JSON.
    file: PathBuf,
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Exit> {
    let inspection = inspect(&args.file)?;
    output.answer(&inspection, || inspection.to_string())?;
    Ok(Exit::Done)
}
