//! Explains the flakily covered code of the latest run, with git's history where there is one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::stored::StoredProject;
use crate::coverage::Measurement;
use crate::error::{Error, IoContext, Result};
use crate::files::{require_no_detour, write_whole};
use crate::flaky::explain::{self, CodeHistory, Explanation, TestPlace, Unexplained};
use crate::git::{Git, Lineage};
use crate::project::TestSources;
use crate::report::flaky::explain_page;

/// With a `page`, it writes the explanation there as HTML too.
pub(crate) fn explain(project: &StoredProject, page: Option<&Path>) -> Result<Explanation> {
    if let Some(page) = page {
        require_free_place(page)?;
    }
    let explanation = explain_latest_run(project)?;
    if let Some(page) = page {
        write_whole(page, explain_page::page(&explanation))?;
    }
    Ok(explanation)
}

/// The page may replace only an earlier one, or an empty `.html` file such as `mktemp` makes.
fn require_free_place(page: &Path) -> Result<()> {
    require_no_detour(page)?;
    if !page.exists() {
        return Ok(());
    }
    if page.is_file() {
        let content = fs::read(page).on("read", page)?;
        let content = String::from_utf8_lossy(&content);
        let is_placeholder = content.is_empty() && page.extension() == Some("html".as_ref());
        if is_placeholder || content.lines().any(|line| line == explain_page::SIGNATURE) {
            return Ok(());
        }
    }
    Err(Error::input(format!(
        "{} is no page that `flaky explain` wrote; give --html another file, or remove that one",
        page.display()
    )))
}

fn explain_latest_run(project: &StoredProject) -> Result<Explanation> {
    let measurement = project.latest_measurement()?;
    match explain_with_history(&project.root, &measurement) {
        Ok(explanation) => Ok(explanation),
        Err(cause) => {
            let mut explanation = explain::explain(&measurement, None);
            explanation.left_out.push(Unexplained::NoHistory {
                cause: cause.to_string(),
            });
            Ok(explanation)
        }
    }
}

fn explain_with_history(root: &Path, measurement: &Measurement) -> Result<Explanation> {
    let git = Git::open_whole(root)?;
    // Without them only the authors of tests are missing, which the explanation says.
    let sources = TestSources::find(root).ok();

    // A unit test may share its file with measured code. The measured text counts then, and if the
    // file has been edited since, the test's lines in it are unknown.
    let mut texts: BTreeMap<&str, &str> = sources.iter().flat_map(TestSources::texts).collect();
    let mut edited = BTreeSet::new();
    for file in &measurement.files {
        let current_text = texts.insert(&file.path, &file.text);
        if current_text.is_some_and(|current| current != file.text) {
            edited.insert(&file.path);
        }
    }

    let mut tests = BTreeMap::new();
    for test in &measurement.tests {
        if let Some(sources) = &sources
            && let Some(source) = sources.of(&test.id)
            && !edited.contains(&source.path)
        {
            let place = TestPlace {
                path: &source.path,
                line: source.body.line,
                last_line: source.body.last_line,
            };
            tests.insert(test.id.as_str(), place);
        }
    }

    let history = CodeHistory {
        lineage: Lineage::read(&git, &texts)?,
        tests,
        now: jiff::Timestamp::now().as_second(),
    };
    Ok(explain::explain(measurement, Some(&history)))
}
