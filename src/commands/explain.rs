//! Finds the file and lines that a user asks about in the last run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use super::last_run::{LastRun, RunSought, no_run};
use super::run::paths_of;
use crate::coverage::LineRange;
use crate::error::{Error, Result};
use crate::files::{normalized, path_between};
use crate::report::explanation::Explanation;
use crate::text::{counted, some_of};

const NAMESAKES_SHOWN: usize = 8;

/// A line or a range of lines. A column may follow, as in a compiler's messages, and an `L` may
/// come before each, as in a link to GitHub.
static LINES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^L?([0-9]+)(?:-L?([0-9]+)|:[0-9]+)?:?$").expect("the pattern is valid")
});

/// `FILE`, `FILE:LINE` or `FILE:FIRST-LAST`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Subject {
    file: PathBuf,
    lines: Option<LineRange>,
}

impl FromStr for Subject {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.is_empty() || text.starts_with(':') {
            return Err(Error::input("expected a file, as in `src/lib.rs:12`"));
        }
        let text = &with_slashes(text);
        let name_start = text.rfind('/').map_or(0, |slash| slash + 1);
        let colon = text[name_start..]
            .find([':', '#'])
            .map(|at| name_start + at);
        let Some(colon) = colon.filter(|_| !Path::new(text).is_file()) else {
            return Ok(Self {
                file: text.into(),
                lines: None,
            });
        };

        let lines = &text[colon + 1..];
        let range = line_range(lines).ok_or_else(|| {
            Error::input(format!(
                "`{lines}` is no line; expected FILE:LINE or FILE:FIRST-LAST, counted from 1"
            ))
        })?;
        Ok(Self {
            file: text[..colon].into(),
            lines: Some(range),
        })
    }
}

/// A path may have been copied from Windows.
fn with_slashes(text: &str) -> String {
    if Path::new(text).is_file() {
        return text.to_owned();
    }
    text.replace('\\', "/")
}

fn line_range(text: &str) -> Option<LineRange> {
    let found = LINES.captures(text)?;
    let first = found[1].parse().ok()?;
    let last = match found.get(2) {
        Some(last) => last.as_str().parse().ok()?,
        None => first,
    };
    (1 <= first && first <= last).then_some(LineRange { first, last })
}

/// Without a `project`, the run is sought from the current folder, and then from the file's.
pub(crate) fn explain(
    subject: &Subject,
    project: Option<&Path>,
    sought: RunSought,
) -> Result<Explanation> {
    let last = match project {
        Some(project) => LastRun::find(project, sought)?,
        None => run_for(&subject.file, sought)?,
    };
    let path = measured_path(&last, &subject.file, project.is_some())?;

    let measurement = &last.run.measurement;
    let file = measurement.files.iter().find(|file| file.path == path);
    let length = file.map_or(0, |file| file.text.lines().count());
    if let Some(lines) = subject.lines
        && length > 0
        && lines.first as usize > length
    {
        let remark = last.facts.stale.as_ref().map(|stale| format!("; {stale}"));
        return Err(Error::input(format!(
            "there is no line {} in {path}, which had {} in the last run{}",
            lines.first,
            counted(length, "line"),
            remark.unwrap_or_default()
        )));
    }
    Ok(Explanation::new(
        measurement,
        last.facts.clone(),
        path,
        subject.lines,
    ))
}

fn run_for(file: &Path, sought: RunSought) -> Result<LastRun> {
    let here = Path::new(".");
    let of_here = LastRun::look_for(here, sought)?;
    let real_file = file.canonicalize().ok();
    let folder = real_file.as_deref().and_then(Path::parent);

    let is_elsewhere = |folder: &&Path| {
        of_here
            .as_ref()
            .is_none_or(|last| !folder.starts_with(&last.root))
    };
    let of_file = match folder.filter(is_elsewhere) {
        Some(folder) => LastRun::look_for(folder, sought)?,
        None => None,
    };
    of_file.or(of_here).ok_or_else(|| no_run(here, sought))
}

/// The run's name for `file`, which is a path from here or from the project, or the end of one.
fn measured_path<'r>(last: &'r LastRun, file: &Path, is_project_named: bool) -> Result<&'r str> {
    let paths = paths_of(&last.run.measurement);
    if paths.is_empty() {
        return Err(Error::input(
            "the last run measured nothing, as no source had changed under its --diff; \
             add --whole, or use `firmcov run` again",
        ));
    }

    let in_project = last.root.join(file);
    let mut candidates = [file, &in_project];
    if is_project_named {
        candidates.reverse();
    }
    let on_disk = candidates.iter().find_map(|it| it.canonicalize().ok());
    let Some(on_disk) = on_disk else {
        let plain = normalized(file);
        return by_ending(&paths, plain.strip_prefix(&last.root).unwrap_or(&plain));
    };

    let is_meant =
        |path: &&&str| last.root.join(path).canonicalize().ok().as_ref() == Some(&on_disk);
    let found = paths.iter().find(is_meant).copied();
    found.ok_or_else(|| not_measured(last, &on_disk, &paths))
}

fn not_measured(last: &LastRun, file: &Path, paths: &BTreeSet<&str>) -> Error {
    let path = path_between(&last.root, file);
    let shown = path.display();
    if file.is_dir() {
        return Error::input(format!(
            "{shown} is a folder; name a file, such as one that `firmcov report` lists"
        ));
    }
    Error::input(format!(
        "the last run didn't measure {shown}: it is new, excluded, not compiled, or no production \
         source; the nearest that it has is `{}`",
        nearest(paths, &path)
    ))
}

/// The extension may be left out, and dots may part the folders, as in the name of a Java class.
fn by_ending<'r>(paths: &BTreeSet<&'r str>, ending: &Path) -> Result<&'r str> {
    let shown = ending.display();
    if let Some(path) = paths.iter().find(|path| Path::new(path) == ending) {
        return Ok(path);
    }
    let mut found: Vec<&str> = paths.iter().copied().collect();
    let as_class = shown.to_string().replace('.', "/");
    found.retain(|path| {
        let path = Path::new(path);
        path.ends_with(ending) || path.with_extension("").ends_with(&as_class)
    });
    match found[..] {
        [path] => Ok(path),
        [] => Err(Error::input(format!(
            "the last run has no file `{shown}`; the nearest is `{}`",
            nearest(paths, ending)
        ))),
        _ => Err(Error::input(format!(
            "`{shown}` may be {}; give more of its path",
            some_of(found.into_iter().map(String::from), NAMESAKES_SHOWN)
        ))),
    }
}

/// Goes by the file's name first, since a user may leave out its folders.
fn nearest<'r>(paths: &BTreeSet<&'r str>, typed: &Path) -> &'r str {
    let stem = |path: &Path| {
        let stem = path.file_stem().unwrap_or_default();
        stem.to_string_lossy().to_lowercase()
    };
    let distance = |path: &&str| {
        [
            strsim::damerau_levenshtein(&stem(Path::new(path)), &stem(typed)),
            strsim::damerau_levenshtein(path, &typed.to_string_lossy()),
        ]
    };
    paths.iter().copied().min_by_key(distance).unwrap_or("")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_may_come_as_a_compiler_gives_it() {
        for (text, range) in [
            ("a:b/c.rs", None),
            ("c.rs:7", Some([7, 7])),
            ("c.rs:7:12:", Some([7, 7])),
            ("c.rs:7-9", Some([7, 9])),
            ("c.rs#L7-L9", Some([7, 9])),
            (r"C:\a\c.rs:7", Some([7, 7])),
        ] {
            let subject: Subject = text.parse().unwrap();
            assert_eq!(subject.lines, range.map(LineRange::from), "{text}");
        }
        for text in [
            ":7",
            "c.rs:",
            "c.rs:0",
            "c.rs:9-7",
            "c.rs:l2",
            "c.rs:9999999999",
        ] {
            assert!(text.parse::<Subject>().is_err(), "{text}");
        }
    }

    #[test]
    fn an_ending_must_be_whole_names_and_fit_one_file() {
        let paths = BTreeSet::from(["a/src/lib.rs", "b/src/lib.rs", "b/src/parser.rs"]);
        let find = |ending| by_ending(&paths, Path::new(ending)).map_err(|it| it.to_string());
        for ending in ["parser.rs", "parser", "b.src.parser"] {
            assert_eq!(find(ending), Ok("b/src/parser.rs"));
        }
        assert!(find("src/lib.rs").unwrap_err().contains("a/src/lib.rs, b/"));
        assert!(find("arser.rs").unwrap_err().ends_with("`b/src/parser.rs`"));
    }
}
