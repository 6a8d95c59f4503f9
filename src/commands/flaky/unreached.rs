//! Which tests run no changed code, by the stored coverage and git's diff.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use crate::commands::staleness::digest_of_sources;
use crate::coverage::{Hits, MeasuredFile, Measurement};
use crate::error::Result;
use crate::flaky::triage::slots_of_edits;
use crate::git::Git;
use crate::report::flaky::triage::Unfollowed;
use crate::store::RunContext;

/// An answer, or why coverage can't give it.
type Followed<T> = std::result::Result<T, Unfollowed>;

/// The latest whole run.
pub(super) struct StoredCoverage<'a> {
    pub context: &'a RunContext,
    pub measurement: Option<&'a Measurement>,
}

/// The ids of the tests that the change since `revision` can't have broken. `own_files` are the
/// reports and the like that the command itself reads and writes.
pub(super) fn unreached_tests(
    root: &Path,
    revision: &str,
    run: StoredCoverage,
    own_files: &[&Path],
) -> Result<Followed<HashSet<String>>> {
    let git = Git::open(root)?;
    let base = git.merge_base(revision, "HEAD")?;
    let Some(measurement) = run.measurement else {
        return Ok(Err(Unfollowed::NoCoverage));
    };

    let mut paths = BTreeSet::from_iter(git.paths_changed_since(&base)?);
    // What has changed since the coverage was taken may have led a test to other code.
    match run
        .context
        .commit
        .as_ref()
        .and_then(|it| git.commit(it).ok())
    {
        Some(measured) => paths.extend(git.paths_changed_since(&measured)?),
        None if run.context.sources.is_some() && run.context.sources == digest_of_sources(root) => {
        }
        None => return Ok(Err(Unfollowed::UnknownCommit)),
    }
    let own_files = Vec::from_iter(own_files.iter().filter_map(|it| it.canonicalize().ok()));
    paths.retain(|path| {
        let real = root.join(path).canonicalize().unwrap_or_default();
        !own_files.iter().any(|own| real.starts_with(own))
    });

    let change = Change {
        root,
        git: &git,
        base: &base,
        measurement,
    };
    Ok(change.unreached(&paths))
}

struct Change<'a> {
    root: &'a Path,
    git: &'a Git,
    base: &'a str,
    measurement: &'a Measurement,
}

impl Change<'_> {
    fn unreached(&self, paths: &BTreeSet<String>) -> Followed<HashSet<String>> {
        let mut slots = Hits::new();
        let mut changed_test_files = Vec::new();
        for path in paths {
            if let Some(file) = self.measurement.files.iter().find(|it| it.path == *path) {
                slots |= self.slots_in(file)?;
            } else if let Some(name) = self.name_of_lone_test_file(path) {
                changed_test_files.push(name);
            } else if !is_prose(path) {
                return Err(Unfollowed::File(path.clone()));
            }
        }

        let mut unreached = HashSet::new();
        for test in &self.measurement.tests {
            let hits = test.hits();
            // A doc test may stand in any changed file, and a test without hits runs unseen code.
            let is_unknown = hits.is_empty() || test.id.contains("::doc/");
            let mut words = test.id.split([':', '.', '#', '$', '/']);
            let has_changed = words.any(|word| changed_test_files.contains(&word));
            if !is_unknown && !has_changed && hits.is_disjoint(&slots) {
                unreached.insert(test.id.clone());
            }
        }
        Ok(unreached)
    }

    /// The coverage may be of the base, of the work tree, or older, so its text is compared with
    /// both.
    fn slots_in(&self, file: &MeasuredFile) -> Followed<Hits> {
        let path = &file.path;
        let now = fs::read(self.root.join(path)).ok();
        let object = format!("{}:./{path}", self.base);
        let before = self.git.bytes(["cat-file", "blob", &object]).ok();
        let unmeasured = &self.measurement.unmeasured;
        let (Some(now), Some(before)) = (now, before) else {
            return Err(Unfollowed::File(path.clone()));
        };
        if unmeasured.iter().any(|code| code.path == *path) {
            return Err(Unfollowed::File(path.clone()));
        }

        let mut slots = Hits::new();
        for text in [now, before] {
            let text = String::from_utf8_lossy(&text);
            slots |= slots_of_edits(file, &text).map_err(|line| Unfollowed::Line {
                path: path.clone(),
                line,
            })?;
        }
        if !slots.is_disjoint(&self.measurement.outside_tests) {
            return Err(Unfollowed::RunsOutsideTests(path.clone()));
        }
        Ok(slots)
    }

    /// The class or target in a file of tests that no other source uses, and so can break only its
    /// own tests.
    fn name_of_lone_test_file<'p>(&self, path: &'p str) -> Option<&'p str> {
        let (folder, file) = path.rsplit_once('/')?;
        let (name, extension) = file.rsplit_once('.')?;
        let mentions = match extension {
            "java" if format!("/{folder}/").contains("/src/test/") => vec![name.to_owned()],
            "rs" if folder.rsplit('/').next() == Some("tests") && !folder.contains("src") => {
                vec![format!("mod {name}"), file.to_owned()]
            }
            _ => return None,
        };
        // A helper without tests, such as a Spring configuration, may be found without its name.
        let text = fs::read_to_string(self.root.join(path)).ok()?;
        if !text.contains("@Test") && !text.contains("#[test]") {
            return None;
        }

        let mut search = vec!["grep", "--untracked", "-l", "-z", "-w", "-F"];
        for mention in &mentions {
            search.extend(["-e", mention]);
        }
        let found = self.git.command().args(search).output().ok()?;
        // git exits with 1 if it finds nothing.
        if !matches!(found.status.code(), Some(0 | 1)) {
            return None;
        }
        let users = String::from_utf8_lossy(&found.stdout);
        let mut sources = users.split('\0').filter(|user| {
            let extension = user.rsplit('.').next().unwrap_or_default();
            ["java", "kt", "groovy", "scala", "rs", "toml"].contains(&extension)
        });
        sources.all(|user| user == path).then_some(name)
    }
}

/// Markdown among the sources may be a test's data.
fn is_prose(path: &str) -> bool {
    path.ends_with(".md") && (!path.contains('/') || path.starts_with("docs/"))
}
