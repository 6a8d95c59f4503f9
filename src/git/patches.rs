//! Reads the patches that `git diff-tree --stdin` prints without context, and maps lines back through them.

use std::collections::HashMap;
use std::io::{self, BufRead};
use std::ops::Range;

use super::changes::unquote;

/// By the path after the commit.
pub(super) type Patch = HashMap<String, FileChange>;

#[derive(Default)]
pub(super) struct FileChange {
    /// `None` for a new file.
    old_path: Option<String>,
    hunks: Vec<Hunk>,
}

/// Lines count from 0.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

/// Where a line stood before a commit.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub path: &'a str,
    pub line: usize,
    pub unchanged: bool,
}

/// `None` for a new line. The lines of a hunk replace the old ones in order, and any further ones are new.
pub(super) fn origin<'a>(patch: &'a Patch, path: &'a str, line: usize) -> Option<Origin<'a>> {
    let Some(change) = patch.get(path) else { return Some(Origin { path, line, unchanged: true }) };
    let path = change.old_path.as_deref()?;
    match change.hunks[..change.hunks.partition_point(|hunk| hunk.new.start <= line)].last() {
        None => Some(Origin { path, line, unchanged: true }),
        Some(Hunk { old, new }) if line >= new.end => {
            Some(Origin { path, line: old.end + line - new.end, unchanged: true })
        }
        Some(Hunk { old, new }) => {
            old.clone().nth(line - new.start).map(|line| Origin { path, line, unchanged: false })
        }
    }
}

/// Reads up to and with the line that names the next commit.
pub(super) fn read_patch(stream: &mut impl BufRead) -> io::Result<Patch> {
    let (mut patch, mut old_path, mut path, mut in_header) = (Patch::new(), None, None, false);
    for line in stream.split(b'\n') {
        let line = line?;
        let name_after = |start: &[u8]| line.strip_prefix(start).filter(|_| in_header).map(unquote);
        if line.len() >= 40 && line.iter().all(u8::is_ascii_hexdigit) {
            break;
        } else if line.starts_with(b"diff --git ") {
            (old_path, path, in_header) = (None, None, true);
        } else if let Some(name) = name_after(b"rename from ") {
            old_path = Some(name);
        } else if let Some(name) = name_after(b"--- ") {
            old_path = name.strip_prefix("a/").map(str::to_owned);
        } else if let Some(name) =
            name_after(b"rename to ").or_else(|| Some(name_after(b"+++ ")?.strip_prefix("b/")?.to_owned()))
        {
            patch.insert(name.clone(), FileChange { old_path: old_path.clone(), hunks: Vec::new() });
            path = Some(name);
        } else if line.starts_with(b"@@ ") {
            in_header = false;
            if let Some(change) = path.as_ref().and_then(|path| patch.get_mut(path)) {
                change.hunks.extend(hunk(&String::from_utf8_lossy(&line)));
            }
        }
    }
    Ok(patch)
}

/// Of a header such as `@@ -3,2 +4 @@`. An empty range is named by the line before it.
fn hunk(header: &str) -> Option<Hunk> {
    let mut ranges = header.split(' ').skip(1).map(|range| {
        let range = range.get(1..)?;
        let (first, count) = range.split_once(',').unwrap_or((range, "1"));
        let (first, count): (usize, usize) = (first.parse().ok()?, count.parse().ok()?);
        let start = first.checked_sub(count.min(1))?;
        Some(start..start + count)
    });
    Some(Hunk { old: ranges.next()??, new: ranges.next()?? })
}
