//! Asking the compiler which of the files that it read are production code.
//!
//! A dependency file doesn't tell a module from the text of an `include_str!`, nor the crate's own
//! files from those of its tests. So each doubtful file gets a mark that reads a variable, rustc
//! expands the crate without its tests, and the new dependency file names the marks that it met.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::arguments::value_of;
use super::builder::CargoBuilder;
use super::units::variables_in;
use crate::error::{IoContext, Result};
use crate::files::remove;
use crate::project::runs::{Compiled, CompiledCrate, DoubtfulFile, Survey};
use crate::sandbox::{Process, Sandbox, read_log};

/// With the file's index after it.
const MARK: &str = "FIRMCOV_FILE_";

pub(super) fn survey(
    builder: &CargoBuilder,
    sandbox: &Sandbox,
    build: &Compiled,
    files: &[DoubtfulFile],
) -> Result<Survey> {
    let mut survey = Survey::default();
    let top = sandbox.top.canonicalize().on("open", &sandbox.top)?;
    let mut marked = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let path = sandbox.root.join(&file.path);
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        if !path.is_file() {
            let cause = "a test has removed it".to_owned();
            survey.unanswered.insert(file.path.clone(), cause);
        } else if folder.is_some_and(|folder| folder.starts_with(&top)) {
            marked.push(MarkedFile::mark(path, index, file, sandbox)?);
        } else {
            let cause = "its folder is a link out of the project".to_owned();
            survey.unanswered.insert(file.path.clone(), cause);
        }
    }

    for (root, built) in &build.crates {
        if !files.iter().any(|file| built.files.contains(&file.path)) {
            continue;
        }
        let expansion = expand(builder, sandbox, built)?;
        for (index, file) in files.iter().enumerate() {
            if expansion.marks.contains(&index) {
                let roots = survey.code.entry(file.path.clone()).or_default();
                roots.insert(root.clone());
            } else if let Some(error) = &expansion.error
                && built.files.contains(&file.path)
            {
                survey.unanswered.insert(file.path.clone(), error.clone());
            }
        }
    }

    for DoubtfulFile { path, .. } in files {
        if survey.code.contains_key(path) {
            survey.unanswered.remove(path);
        } else if !survey.unanswered.contains_key(path) {
            survey.others.insert(path.clone());
        }
    }
    Ok(survey)
}

/// Dropping it puts back the very file that was there, so Cargo sees no change.
struct MarkedFile {
    path: PathBuf,
    set_aside: PathBuf,
}

impl MarkedFile {
    fn mark(path: PathBuf, index: usize, file: &DoubtfulFile, sandbox: &Sandbox) -> Result<Self> {
        let content = fs::read(&path).on("read", &path)?;
        let text = String::from_utf8_lossy(&content);
        let text = text.trim_start_matches('\u{feff}');
        let mark = format!("option_env!(\"{MARK}{index}\")");
        let marked_text = if file.is_expression {
            format!("({mark}, {text}\n)")
        } else {
            format!("{text}\nconst _: () = {mark};\n")
        };

        let set_aside = sandbox.scratch.join(format!("unmarked-{index}"));
        fs::rename(&path, &set_aside).on("move", &path)?;
        let marked = Self { path, set_aside };
        fs::write(&marked.path, marked_text).on("write", &marked.path)?;
        Ok(marked)
    }
}

impl Drop for MarkedFile {
    fn drop(&mut self) {
        // If this fails, the next fill of the sandbox restores the file.
        let _ = fs::rename(&self.set_aside, &self.path);
    }
}

struct Expansion {
    /// The indices of the files whose marks were compiled.
    marks: BTreeSet<usize>,
    /// After an error, a missing mark proves nothing.
    error: Option<String>,
}

/// Only expands the macros, which takes a small part of the time of a check.
fn expand(builder: &CargoBuilder, sandbox: &Sandbox, built: &CompiledCrate) -> Result<Expansion> {
    let answer = sandbox.scratch.join("survey.d");
    let log = sandbox.scratch.join("survey.log");
    remove(&answer)?;

    let runtime = builder
        .toolkit
        .runtime(value_of(&built.arguments, "--target"));
    let runtime_folder = runtime.parent().unwrap_or(Path::new(""));
    let mut command = builder.toolchain.command(&builder.toolchain.rustc);
    command.current_dir(builder.workspace.root_in(sandbox));
    command.args(&built.arguments).envs(&built.environment);
    command.arg(format!("--extern=__firmcov={}", runtime.display()));
    command.arg(format!("-Ldependency={}", runtime_folder.display()));
    command.args(["--cap-lints=allow", "--emit=dep-info", "-o"]);
    command.arg(&answer);
    let ended = Process::spawn(&mut command, &log)?.wait_at_most(builder.timeout)?;

    let mut marks = BTreeSet::new();
    for variable in variables_in(&fs::read_to_string(&answer).unwrap_or_default()) {
        marks.extend(
            variable
                .strip_prefix(MARK)
                .and_then(|it| it.parse::<usize>().ok()),
        );
    }
    let mut error = None;
    if !ended.succeeded() || !answer.exists() {
        let said = sandbox.in_users_terms(&read_log(&log)?);
        let first = said.lines().find(|line| line.starts_with("error"));
        error = Some(first.map_or(format!("rustc ends with {ended}"), str::to_owned));
    }
    Ok(Expansion { marks, error })
}
