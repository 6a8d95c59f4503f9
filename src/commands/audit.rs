//! Measures two commits, each in a copy, for an audit.

use std::fs;
use std::path::{Path, PathBuf};

use crate::coverage::Measurement;
use crate::engine::{Progress, measure};
use crate::error::{Error, IoContext, Result};
use crate::fragility::Policy;
use crate::fragility::audit::{self, Audit};
use crate::git::Git;
use crate::layout::RESULTS_FOLDER;
use crate::report::cases::newly_tried;
use crate::settings::Settings;

/// The rules that show cases which the original's own conditions don't.
const RULES: [&str; 2] = ["inline-flag", "extract-boundary"];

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
        newly_tried,
    ))
}

/// An audit has its own rules, judges all lines, and knows no history.
fn for_measuring(settings: &Settings) -> Settings {
    let mut own = settings.clone();
    own.rules = RULES.map(String::from).into();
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
    fn measure(&self, side: &str, commit: &str) -> Result<Measurement> {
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
        // If they can't be moved, the next commit only takes longer to build.
        let _ = fs::rename(&results, &handed_on);
        fs::remove_dir_all(&copy).on("remove", &copy)?;
        Ok(measured.measurement)
    }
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
