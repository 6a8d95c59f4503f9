//! Reads the patches that git prints without context, and maps lines back through them.

use crate::coverage::LineRange;
use std::collections::HashMap;
use std::io::{self, BufRead};
use std::ops::Range;

/// These override whatever a user's configuration does to the shape of a patch.
pub(super) const PLAIN_PATCH: [&str; 11] = [
    "--unified=0",
    "--inter-hunk-context=0",
    "--text",
    "--find-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--diff-algorithm=myers",
];

/// By the path after the commit.
pub(super) type Patch = HashMap<String, FileChange>;

#[derive(Default)]
pub(super) struct FileChange {
    /// `None` for a new file.
    old_path: Option<String>,
    hunks: Vec<Hunk>,
}

impl FileChange {
    /// Each run of new lines. A deletion has none.
    pub fn new_lines(&self) -> impl Iterator<Item = LineRange> {
        let ranges = self
            .hunks
            .iter()
            .map(|hunk| &hunk.new)
            .filter(|lines| !lines.is_empty());
        ranges.map(|lines| LineRange {
            first: lines.start as u32 + 1,
            last: lines.end as u32,
        })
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

/// `None` for a new line. The lines of a hunk replace the old ones in order, and any further ones
/// are new.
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
    let mut patch = Patch::new();
    let mut header = FileHeader::default();
    // A changed line may look like a line of a header.
    let mut is_in_header = false;
    for line in stream.split(b'\n') {
        let line = line?;
        if line.len() >= 40 && line.iter().all(u8::is_ascii_hexdigit) {
            break;
        }
        if line.starts_with(b"diff --git ") {
            header = FileHeader::default();
            is_in_header = true;
        } else if line.starts_with(b"@@ ") {
            is_in_header = false;
            if let Some(change) = header
                .new_path
                .as_ref()
                .and_then(|path| patch.get_mut(path))
            {
                change.hunks.extend(hunk(&String::from_utf8_lossy(&line)));
            }
        } else if is_in_header {
            header.read(&line);
            if let Some(path) = &header.new_path {
                patch.entry(path.clone()).or_default().old_path = header.old_path.clone();
            }
        }
    }
    Ok(patch)
}

#[derive(Default)]
struct FileHeader {
    old_path: Option<String>,
    new_path: Option<String>,
}

impl FileHeader {
    fn read(&mut self, line: &[u8]) {
        if let Some(name) = line.strip_prefix(b"rename from ") {
            self.old_path = Some(unquote(name));
        } else if let Some(name) = line.strip_prefix(b"rename to ") {
            self.new_path = Some(unquote(name));
        } else if let Some(name) = line.strip_prefix(b"--- ") {
            self.old_path = unquote(name).strip_prefix("a/").map(str::to_owned);
        } else if let Some(name) = line.strip_prefix(b"+++ ") {
            self.new_path = unquote(name).strip_prefix("b/").map(str::to_owned);
        }
    }
}

/// Of a header such as `@@ -3,2 +4 @@`.
fn hunk(header: &str) -> Option<Hunk> {
    let mut words = header.split(' ').skip(1);
    Some(Hunk {
        old: line_range(words.next()?)?,
        new: line_range(words.next()?)?,
    })
}

/// Of `-3,2` or `+4`. An empty range is named by the line before it.
fn line_range(word: &str) -> Option<Range<usize>> {
    let numbers = word.get(1..)?;
    let (first, count) = numbers.split_once(',').unwrap_or((numbers, "1"));
    let first: usize = first.parse().ok()?;
    let count: usize = count.parse().ok()?;
    let start = first.checked_sub(count.min(1))?;
    Some(start..start + count)
}

/// git ends a name that has a space with a tab, and writes a stranger one as a C string.
fn unquote(name: &[u8]) -> String {
    let name = name.strip_suffix(b"\t").unwrap_or(name);
    let [b'"', quoted @ .., b'"'] = name else {
        return String::from_utf8_lossy(name).into_owned();
    };
    let mut plain = Vec::new();
    let mut rest = quoted.iter().copied();
    while let Some(byte) = rest.next() {
        if byte == b'\\' {
            plain.extend(escaped_byte(&mut rest));
        } else {
            plain.push(byte);
        }
    }
    String::from_utf8_lossy(&plain).into_owned()
}

/// Reads what follows a backslash.
fn escaped_byte(rest: &mut impl Iterator<Item = u8>) -> Option<u8> {
    Some(match rest.next()? {
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0b,
        b'f' => 0x0c,
        b'r' => b'\r',
        first @ b'0'..=b'3' => {
            let digits = [first, rest.next()?, rest.next()?];
            u8::from_str_radix(str::from_utf8(&digits).ok()?, 8).ok()?
        }
        other => other,
    })
}
