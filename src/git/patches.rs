//! Reads the patches that git prints without context, and maps lines back through them.

use std::collections::HashMap;
use std::io::{self, BufRead};
use std::ops::Range;

/// By the path after the commit.
pub(super) type Patch = HashMap<String, FileChange>;

#[derive(Default)]
pub(super) struct FileChange {
    /// `None` for a new file.
    old_path: Option<String>,
    hunks: Vec<Hunk>,
}

impl FileChange {
    /// The first and last of each run of new lines, from 1. A deletion has none.
    pub fn new_lines(&self) -> impl Iterator<Item = (u32, u32)> {
        let ranges = self
            .hunks
            .iter()
            .map(|hunk| &hunk.new)
            .filter(|lines| !lines.is_empty());
        ranges.map(|lines| (lines.start as u32 + 1, lines.end as u32))
    }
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
    let Some(change) = patch.get(path) else {
        return Some(Origin {
            path,
            line,
            unchanged: true,
        });
    };
    let path = change.old_path.as_deref()?;
    match change.hunks[..change.hunks.partition_point(|hunk| hunk.new.start <= line)].last() {
        None => Some(Origin {
            path,
            line,
            unchanged: true,
        }),
        Some(Hunk { old, new }) if line >= new.end => Some(Origin {
            path,
            line: old.end + line - new.end,
            unchanged: true,
        }),
        Some(Hunk { old, new }) => old.clone().nth(line - new.start).map(|line| Origin {
            path,
            line,
            unchanged: false,
        }),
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
        } else if let Some(name) = name_after(b"rename to ")
            .or_else(|| Some(name_after(b"+++ ")?.strip_prefix("b/")?.to_owned()))
        {
            patch.insert(
                name.clone(),
                FileChange {
                    old_path: old_path.clone(),
                    hunks: Vec::new(),
                },
            );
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
    Some(Hunk {
        old: ranges.next()??,
        new: ranges.next()??,
    })
}

/// git ends a name that has a space with a tab, and writes one with stranger characters as a C string.
fn unquote(name: &[u8]) -> String {
    let name = name.strip_suffix(b"\t").unwrap_or(name);
    let Some(quoted) = name
        .strip_prefix(b"\"")
        .and_then(|rest| rest.strip_suffix(b"\""))
    else {
        return String::from_utf8_lossy(name).into_owned();
    };
    let (mut plain, mut rest) = (Vec::new(), quoted.iter().copied());
    while let Some(byte) = rest.next() {
        plain.push(match (byte == b'\\').then(|| rest.next()).flatten() {
            None => byte,
            Some(digit @ b'0'..=b'3') => rest
                .by_ref()
                .take(2)
                .fold(digit & 7, |code, digit| code << 3 | digit & 7),
            Some(letter) => b"abtnvfr"
                .iter()
                .position(|&known| known == letter)
                .map_or(letter, |at| 7 + at as u8),
        });
    }
    String::from_utf8_lossy(&plain).into_owned()
}
