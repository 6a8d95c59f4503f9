//! What two builds leave out of their figures.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use roaring::RoaringBitmap;

use super::add_new;
use crate::coverage::{IgnoreComment, Measurement, Unbuilt};

/// Call it while each still has its own files.
pub(super) fn add_omissions(whole: &mut Measurement, build: &mut Measurement) {
    whole.unbuilt = built_by_neither(whole, build);

    // What one build can't measure stays listed, as it may behave otherwise there.
    add_new(&mut whole.unmeasured, mem::take(&mut build.unmeasured));
    whole
        .unmeasured
        .sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
    add_new(&mut whole.generated, mem::take(&mut build.generated));
    for (path, lines) in mem::take(&mut build.code_lines) {
        *whole.code_lines.entry(path).or_default() |= lines;
    }

    let key = |it: &IgnoreComment| (it.path.clone(), it.line, it.reason.clone());
    let comments = &mut whole.ignore_comments;
    comments.append(&mut build.ignore_comments);
    comments.sort_by_key(key);
    comments.dedup_by_key(|it| key(it));
}

fn built_by_neither(one: &Measurement, other: &Measurement) -> Vec<Unbuilt> {
    let builds = [LeftOut::of(one), LeftOut::of(other)];
    let paths = builds.iter().flat_map(|build| build.lines.keys().copied());
    let mut unbuilt = Vec::new();
    for path in paths.collect::<BTreeSet<&str>>() {
        let lines_of = |build: &LeftOut<'_>| build.lines.get(path).cloned().unwrap_or_default();
        let mut lines = lines_of(&builds[0]) | lines_of(&builds[1]);
        for build in builds.iter().filter(|it| it.compiled.contains(path)) {
            lines &= lines_of(build);
        }
        add_ranges(path, &lines, &mut unbuilt);
    }
    unbuilt
}

/// A file that is in neither field is unknown to the build, as that of another package is.
struct LeftOut<'m> {
    lines: BTreeMap<&'m str, RoaringBitmap>,
    /// The files of which it compiles any part.
    compiled: BTreeSet<&'m str>,
}

impl<'m> LeftOut<'m> {
    fn of(measurement: &'m Measurement) -> Self {
        let mut lines: BTreeMap<&str, RoaringBitmap> = BTreeMap::new();
        for code in &measurement.unbuilt {
            let of_file = lines.entry(&code.path).or_default();
            of_file.insert_range(code.line..=code.last_line);
        }
        let measured = measurement.files.iter().map(|file| file.path.as_str());
        let unmeasured = measurement.unmeasured.iter().map(|it| it.path.as_str());
        Self {
            lines,
            compiled: measured.chain(unmeasured).collect(),
        }
    }
}

fn add_ranges(path: &str, lines: &RoaringBitmap, unbuilt: &mut Vec<Unbuilt>) {
    for line in lines {
        match unbuilt.last_mut() {
            Some(last) if last.path == path && last.last_line + 1 == line => last.last_line = line,
            _ => unbuilt.push(Unbuilt {
                path: path.into(),
                line,
                last_line: line,
            }),
        }
    }
}
