//! `firmcov run --watch`: a run for each save.

use std::path::Path;

use serde::Serialize;

use super::exit::Exit;
use super::output::Output;
use crate::commands::{Watch, WatchedFiles};
use crate::error::{Error, ErrorKind, Result};
use crate::text::some_of;

const MOST_NAMED_FILES: usize = 3;

/// Under `--json`, the line of a run that gives no report.
#[derive(Serialize)]
struct Failure {
    error: String,
    exit_code: u8,
}

/// Ends only with an error, which is as a rule the user's Ctrl-C.
pub(super) fn on_each_save(
    project: &Path,
    files: impl Fn() -> WatchedFiles,
    run: impl Fn(&Output) -> Result<Exit>,
    output: &Output,
) -> Result<Exit> {
    let output = &output.with_json_on_one_line();
    loop {
        let watch = Watch::begin(project, files())?;
        match run(output) {
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Err(error) => show(&error, output)?,
        }

        output.note("waiting for a change; Ctrl-C ends the watch");
        let changed = watch.wait_for_changes()?;
        let names: Vec<String> = changed.iter().map(|it| it.display().to_string()).collect();
        let names = some_of(names, MOST_NAMED_FILES);
        output.note(format_args!("\nchanged: {names}"));
    }
}

fn show(error: &Error, output: &Output) -> Result<()> {
    output.note(format_args!("error: {error}"));
    if !output.json {
        return Ok(());
    }
    let failure = Failure {
        error: error.to_string(),
        exit_code: Exit::of_error(error.kind()) as u8,
    };
    output.answer(&failure, String::new)
}
