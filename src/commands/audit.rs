//! Measures two commits, each in a copy, for an audit.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::coverage::{Engine, Measurement};
use crate::digest::short_digest;
use crate::engine::{Progress, measure};
use crate::error::{Error, IoContext, Result};
use crate::fragility::Policy;
use crate::fragility::audit::{self, Audit, Revision};
use crate::git::Git;
use crate::layout::RESULTS_FOLDER;
use crate::project::TestSources;
use crate::report::audit::trial_in_words;
use crate::settings::Settings;
use crate::syntax::tokens;

/// An audit reads no variant. A run has at least one, and this one adds the fewest probes.
const RULE: &str = "flatten-and";

/// `range` is `BASE..HEAD`, or `BASE...HEAD` to begin at their merge base.
pub(crate) fn audit(
    root: &Path,
    range: &str,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Audit> {
    let git = Git::open(root)?;
    let commits = CommitRange::parse(&git, range)?;
    let scratch = tempfile::Builder::new()
        .prefix("firmcov-audit-")
        .tempdir()
        .on("write in", std::env::temp_dir())?;
    let auditor = Auditor {
        git,
        scratch: fs::canonicalize(scratch.path()).on("find", scratch.path())?,
        settings: for_measuring(settings),
        progress,
    };

    let base = auditor.measure("base", &commits.base)?;
    let head = if commits.head == commits.base {
        base.clone()
    } else {
        auditor.measure("head", &commits.head)?
    };
    Ok(audit::audit(
        &base,
        &head,
        &settings.policy.chosen_criteria(),
        trial_in_words,
    ))
}

/// An audit has its own rules, judges all lines, and knows no history.
fn for_measuring(settings: &Settings) -> Settings {
    let mut own = settings.clone();
    own.rules = vec![RULE.into()];
    own.engine = Engine::OnePass;
    own.policy = Policy::default();
    own.diff = None;
    own.store = None;
    own.flaky = None;
    own.repeats = 0;
    own
}

struct Auditor<'p> {
    git: Git,
    scratch: PathBuf,
    settings: Settings,
    progress: &'p dyn Progress,
}

impl Auditor<'_> {
    /// The commits take turns at one path and hand on its sandboxes, so that dependencies are
    /// built once.
    fn measure(&self, side: &str, commit: &str) -> Result<Revision> {
        self.progress
            .note(&format!("Measuring the {side}, {}", &commit[..12]));
        let copy = self.scratch.join("copy");
        let handed_on = self.scratch.join("sandboxes");
        let project = self.git.export(commit, &copy)?;
        let results = project.join(RESULTS_FOLDER);
        if handed_on.exists() && !results.exists() {
            fs::rename(&handed_on, &results).on("move", &handed_on)?;
        }

        let measured = measure(&project, &self.settings, self.progress)
            .map_err(|error| error.within(&format!("commit {commit}")))?;
        let test_digests = test_digests(&project, &measured.measurement);
        // If they can't be moved, the next commit only takes longer to build.
        let _ = fs::rename(&results, &handed_on);
        fs::remove_dir_all(&copy).on("remove", &copy)?;
        Ok(Revision {
            measurement: measured.measurement,
            test_digests,
        })
    }
}

/// By test id. A test whose source can't be found counts as unedited for as long as it has its id.
fn test_digests(project: &Path, measurement: &Measurement) -> HashMap<String, String> {
    let Ok(sources) = TestSources::find(project) else {
        return HashMap::new();
    };
    let lines_by_path: HashMap<&str, Vec<&str>> = (sources.texts())
        .map(|(path, text)| (path, text.lines().collect()))
        .collect();

    let mut digests = HashMap::new();
    for test in &measurement.tests {
        let Some(source) = sources.of(&test.id) else {
            continue;
        };
        let lines = lines_by_path.get(source.path.as_str());
        let above = lines.and_then(|it| it.get(..source.body.line as usize - 1));
        let annotations = annotations_ending(above.unwrap_or_default());
        // The text begins with the test's name.
        let body = tokens(&source.body.text, sources.language).skip(1);
        let words: Vec<&str> = tokens(&annotations, sources.language).chain(body).collect();
        digests.insert(test.id.clone(), short_digest(words.join(" ").as_bytes()));
    }
    digests
}

/// The annotations with which these lines end. They hold the rows of a parameterised test.
fn annotations_ending(lines: &[&str]) -> String {
    let ends_other_code = |line: &&str| line.trim().is_empty() || line.trim().ends_with(['}', ';']);
    let start = lines
        .iter()
        .rposition(ends_other_code)
        .map_or(0, |at| at + 1);
    let is_annotation = |line: &&str| line.trim().starts_with(['@', '#']);
    let own = &lines[start..];
    own[own.iter().position(is_annotation).unwrap_or(own.len())..].join("\n")
}

/// The ids of two commits.
struct CommitRange {
    base: String,
    head: String,
}

impl CommitRange {
    fn parse(git: &Git, range: &str) -> Result<Self> {
        let Some((base, rest)) = range.split_once("..") else {
            return Err(Error::input(format!(
                "`{range}` is no range; expected BASE..HEAD, such as main..HEAD"
            )));
        };
        let head = or_head(rest.strip_prefix('.').unwrap_or(rest));
        let base = if rest.starts_with('.') {
            git.merge_base(or_head(base), head)?
        } else {
            git.commit(or_head(base))?
        };
        let head = git.commit(head)?;
        Ok(Self { base, head })
    }
}

/// As in git, an end of a range that is left out is `HEAD`.
fn or_head(revision: &str) -> &str {
    if revision.is_empty() {
        "HEAD"
    } else {
        revision
    }
}
