//! Every commit that changed each line. `git blame` knows only the last, and `git log -L` takes a
//! walk a range.
//!
//! The lines are followed back through one stream of patches. At a merge, a line goes to the first
//! parent that has it unchanged, as in `git blame`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::process::Stdio;

use similar::{Algorithm, DiffOp};

use super::command::Git;
use super::patches::{PLAIN_PATCH, Patch, origin, read_patch};
use crate::error::{Error, IoContext, Result};
use crate::workers::in_parallel;

#[derive(Clone, Debug)]
pub(crate) struct Commit {
    /// `Name <address>`, after `.mailmap`; one for each address.
    pub author: String,
    /// When it was written, in seconds since 1970.
    pub time: i64,
    /// How many commits its author had made before.
    pub experience: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Lineage {
    /// The oldest first, and none before its parents.
    pub commits: Vec<Commit>,
    /// For each line of each file, indices into `commits`. A line that isn't committed has none.
    pub files: BTreeMap<String, Vec<Vec<usize>>>,
}

/// A line on its way back: its number in the commit at hand, and which line of which file it has
/// become.
#[derive(Clone, Copy)]
struct TrackedLine {
    line: usize,
    file: usize,
    final_line: usize,
}

/// By path in the repository.
type TrackedLines = HashMap<String, Vec<TrackedLine>>;

impl Lineage {
    /// Of the files in `texts`, by their paths from the folder of `git`. They needn't be as in
    /// `HEAD`.
    pub fn read(git: &Git, texts: &BTreeMap<&str, &str>) -> Result<Self> {
        let head = git.commit("HEAD")?;
        let (commits, numbers) = read_commits(git, &head)?;
        let prefix = git.prefix()?;
        let sources: Vec<_> = texts.iter().enumerate().collect();
        let in_head = in_parallel(&sources, |&(file, (path, text))| {
            let path = format!("{prefix}{path}");
            let committed = git
                .text(["cat-file", "blob", &format!("{head}:{path}")])
                .ok()?;
            Some((path, committed_lines(&committed, text, file)))
        });
        let tracked_lines: TrackedLines = in_head.into_iter().flatten().collect();

        let mut changes: Vec<Vec<Vec<usize>>> = texts
            .values()
            .map(|text| vec![Vec::new(); text.lines().count()])
            .collect();
        if !tracked_lines.is_empty() {
            walk(git, &head, tracked_lines, |commit, tracked| {
                changes[tracked.file][tracked.final_line].extend(numbers.get(commit))
            })?;
        }
        Ok(Self {
            commits,
            files: texts
                .keys()
                .map(|&path| path.to_owned())
                .zip(changes)
                .collect(),
        })
    }

    /// The commits that changed any of these lines, the oldest first. Lines count from 1.
    pub fn of(&self, path: &str, line: u32, last_line: u32) -> Vec<&Commit> {
        let lines = self.files.get(path).map_or(&[][..], Vec::as_slice);
        let lines = lines
            .iter()
            .take(last_line as usize)
            .skip((line as usize).saturating_sub(1));
        let numbers: BTreeSet<usize> = lines.flatten().copied().collect();
        numbers
            .into_iter()
            .map(|number| &self.commits[number])
            .collect()
    }
}

fn read_commits(git: &Git, head: &str) -> Result<(Vec<Commit>, HashMap<String, usize>)> {
    let format = "--format=%H%x00%at%x00%aE%x00%aN";
    let log = git.text(["rev-list", "--author-date-order", "--reverse", format, head])?;
    let mut commits = Vec::new();
    let mut numbers = HashMap::new();
    let mut authors: HashMap<String, (String, u32)> = HashMap::new();
    for line in log.lines() {
        let [id, time, address, name] = line.splitn(4, '\0').collect::<Vec<_>>()[..] else {
            continue;
        };
        let (author, made) = authors
            .entry(address.to_lowercase())
            .or_insert((format!("{name} <{address}>"), 0));
        numbers.insert(id.to_owned(), commits.len());
        commits.push(Commit {
            author: author.clone(),
            time: time.parse().unwrap_or(0),
            experience: *made,
        });
        *made += 1;
    }
    Ok((commits, numbers))
}

fn committed_lines(committed: &str, text: &str, file: usize) -> Vec<TrackedLine> {
    let [old, new] = [committed, text].map(|text| {
        text.trim_start_matches('\u{feff}')
            .lines()
            .collect::<Vec<_>>()
    });
    let mut tracked_lines = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        if let DiffOp::Equal {
            old_index,
            new_index,
            len,
        } = operation
        {
            tracked_lines.extend((0..len).map(|step| TrackedLine {
                line: old_index + step,
                file,
                final_line: new_index + step,
            }));
        }
    }
    tracked_lines
}

/// Tells `changed` of each commit that changed a line of `tracked_lines`.
fn walk(
    git: &Git,
    head: &str,
    tracked_lines: TrackedLines,
    mut changed: impl FnMut(&str, TrackedLine),
) -> Result<()> {
    let kinds: BTreeSet<String> = tracked_lines.keys().map(|path| kind_of(path)).collect();
    let listing = [
        "--no-literal-pathspecs",
        "rev-list",
        "--topo-order",
        "--parents",
        head,
        "--",
    ];
    let graph = git.finish(git.command().args(listing).args(&kinds))?;
    let graph = String::from_utf8_lossy(&graph);
    let graph: Vec<Vec<&str>> = graph
        .lines()
        .map(|line| line.split(' ').collect())
        .collect();

    let pairs = write_pairs(&graph).on("write to", std::env::temp_dir())?;
    let mut diff = git.command();
    diff.args([
        "--no-literal-pathspecs",
        "diff-tree",
        "--stdin",
        "--always",
        "-r",
    ]);
    diff.args(PLAIN_PATCH)
        .arg("--")
        .args(&kinds)
        .stdin(pairs)
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = diff.spawn().on("run", "git")?;
    let followed = child.stdout.take().map_or(Ok(()), |patches| {
        follow(&graph, BufReader::new(patches), tracked_lines, &mut changed)
    });
    let status = child.wait().on("wait for", "git")?;
    followed.on("read the patches of", "git")?;
    if status.success() {
        Ok(())
    } else {
        Err(Error::input(format!("git diff-tree fails ({status})")))
    }
}

/// A pattern for all files of the kind of `path`. Those are compared, so that renames are seen.
fn kind_of(path: &str) -> String {
    match path.rsplit_once('.') {
        Some((_, extension)) if extension.chars().all(char::is_alphanumeric) => {
            format!(":(top)*.{extension}")
        }
        _ => format!(":(top,literal){path}"),
    }
}

/// A line for each commit and each of its parents, as `git diff-tree --stdin` takes them.
fn write_pairs(graph: &[Vec<&str>]) -> io::Result<std::fs::File> {
    let mut pairs = String::new();
    for ids in graph {
        for parent in &ids[1..] {
            pairs += &format!("{} {parent}\n", ids[0]);
        }
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(pairs.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

/// `graph` holds each commit with its parents, children first.
fn follow(
    graph: &[Vec<&str>],
    mut patches: impl BufRead,
    tracked_lines: TrackedLines,
    changed: &mut impl FnMut(&str, TrackedLine),
) -> io::Result<()> {
    let Some(newest) = graph.first() else {
        return Ok(());
    };
    let mut waiting: HashMap<&str, TrackedLines> = [(newest[0], tracked_lines)].into();
    // The name of the first commit; each patch then ends at the name of the next.
    patches.skip_until(b'\n')?;
    for ids in graph {
        let commit = ids[0];
        let parents = &ids[1..];
        let patches: Vec<Patch> = parents
            .iter()
            .map(|_| read_patch(&mut patches))
            .collect::<io::Result<_>>()?;
        let mut tracked_lines = waiting.remove(commit).unwrap_or_default();
        let Some(first) = patches.first() else {
            tracked_lines
                .into_values()
                .flatten()
                .for_each(|tracked| changed(commit, tracked));
            continue;
        };
        for (path, touched) in first
            .keys()
            .filter_map(|path| tracked_lines.remove_entry(path))
            .collect::<Vec<_>>()
        {
            for tracked in touched {
                let mut origins = patches
                    .iter()
                    .zip(parents)
                    .map(|(patch, &parent)| (parent, origin(patch, &path, tracked.line)));
                let unchanged = origins
                    .clone()
                    .find(|(_, origin)| origin.is_some_and(|origin| origin.unchanged));
                if unchanged.is_none() {
                    changed(commit, tracked);
                }
                if let Some((parent, Some(origin))) =
                    unchanged.or_else(|| origins.find(|(_, origin)| origin.is_some()))
                {
                    let lines = waiting
                        .entry(parent)
                        .or_default()
                        .entry(origin.path.to_owned())
                        .or_default();
                    lines.push(TrackedLine {
                        line: origin.line,
                        ..tracked
                    });
                }
            }
        }
        unite(waiting.entry(parents[0]).or_default(), tracked_lines);
    }
    Ok(())
}

fn unite(all: &mut TrackedLines, mut more: TrackedLines) {
    if more.len() > all.len() {
        std::mem::swap(all, &mut more);
    }
    more.into_iter()
        .for_each(|(path, lines)| all.entry(path).or_default().extend(lines));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_followed_through_renames_and_merges() {
        let folder = tempfile::tempdir().unwrap();
        let project = folder.path().join("sub");
        std::fs::create_dir(&project).unwrap();
        let git = Git::in_folder(&project);
        let run = |author: &str, line: &str| {
            git.text(
                format!("-c user.name={author} -c user.email={author}@example.com {line}")
                    .split(' '),
            )
            .unwrap()
        };
        let text = |words: &str| {
            words
                .split(' ')
                .map(|word| format!("a long enough line: {word}\n"))
                .collect::<String>()
        };
        let commit = |author: &str, name: &str, words: &str| {
            std::fs::write(project.join(name), text(words)).unwrap();
            run(author, "add -A");
            run(author, "commit -qm change");
        };
        run("a", "init -q -b trunk ..");
        commit("a", "old.rs", "1 2 3 4 5 6 7 8");
        run("a", "checkout -qb topic");
        commit("b", "old.rs", "1 2 3 4 5 6 7 eight");
        run("a", "checkout -q trunk");
        commit("c", "old.rs", "0 one 2 3 4 5 6 7 8");
        run("d", "merge -q --no-edit topic");
        run("a", "rm -q old.rs");
        std::fs::create_dir_all(&project).unwrap();
        commit("a", "né w.rs", "0 one 2 3 5 6 7 EIGHT 9");
        commit("d", "notes.txt", "no source");

        let now = text("uncommitted 0 one 2 3 5 6 7 EIGHT 9");
        let lineage = Lineage::read(
            &git,
            &[("né w.rs", now.as_str()), ("untracked.rs", "x")].into(),
        )
        .unwrap();
        let authors = |line| {
            lineage
                .of("né w.rs", line, line)
                .iter()
                .map(|commit| &commit.author[..1])
                .collect::<String>()
        };
        assert_eq!(
            (1..=10).map(authors).collect::<Vec<_>>(),
            ["", "ac", "c", "a", "a", "a", "a", "a", "aba", "a"]
        );
        let experience: Vec<u32> = lineage
            .of("né w.rs", 8, 10)
            .iter()
            .map(|commit| commit.experience)
            .collect();
        assert_eq!(experience, [0, 0, 1]);
        assert!(lineage.of("untracked.rs", 1, 1).is_empty());
    }
}
