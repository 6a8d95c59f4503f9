//! Proves that shards are the parts of one run, and all of its parts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::file::{Shard, ShardFile};
use crate::coverage::Measurement;
use crate::error::{Error, Result};
use crate::project::shard_unit;
use crate::report::SetAside;
use crate::text::{clip, printable, some_of};

const NAMED: usize = 10;

/// What has been seen of the shards so far. It keeps little, as a run may have many large ones.
#[derive(Default)]
pub(super) struct Agreement {
    folders_by_index: BTreeMap<u32, PathBuf>,
    /// For each unit of tests, the shards that ran it.
    runners: BTreeMap<String, BTreeSet<u32>>,
    reverted_sites: Vec<Vec<SetAside>>,
    /// Two shards that count different code. Different reverted sites would explain that better.
    unlike_pair: Option<String>,
}

impl Agreement {
    /// Call it for the first shard too.
    pub fn admit(&mut self, first: &ShardFile, next: &ShardFile) -> Result<()> {
        let pair = pair_of(&first.folder, &next.folder);
        if let Some(difference) = difference(first, next) {
            return Err(Error::input(format!("the shards in {pair} {difference}")));
        }
        let Shard {
            index,
            count,
            measurement,
            ..
        } = &next.shard;
        if let Some(earlier) = self.folders_by_index.insert(*index, next.folder.clone()) {
            let pair = pair_of(&earlier, &next.folder);
            return Err(Error::input(format!(
                "shard {index}/{count} is given twice: in {pair}; if they are of different builds, \
                 give each build a --build-name"
            )));
        }

        if !have_same_slots(&first.shard.measurement, measurement) {
            self.unlike_pair.get_or_insert(pair);
        }
        let mut reverted = SetAside::all(measurement);
        reverted.retain(|site| site.fate == SetAside::REVERTED);
        self.reverted_sites.push(reverted);
        for test in &measurement.tests {
            let unit = shard_unit(&test.id).to_owned();
            self.runners.entry(unit).or_default().insert(*index);
        }
        Ok(())
    }

    pub fn require_whole_run(&self, first: &Shard) -> Result<()> {
        require_each_index(first.count, |index| {
            self.folders_by_index.contains_key(index)
        })?;
        require_same_reverts(&self.reverted_sites)?;
        if let Some(pair) = &self.unlike_pair {
            return Err(Error::input(format!(
                "the shards in {pair} count different code; {SAME_BUILD}"
            )));
        }
        match &first.units {
            Some(units) => self.require_each_unit_once(units),
            None => Ok(()),
        }
    }

    fn require_each_unit_once(&self, units: &BTreeSet<String>) -> Result<()> {
        let lost = units
            .iter()
            .filter(|unit| !self.runners.contains_key(*unit));
        let lost = some_of(lost.cloned(), NAMED);
        if !lost.is_empty() {
            return Err(Error::input(format!(
                "no shard ran or skipped these tests of the build: {lost}; {UNSHARDED}"
            )));
        }

        let repeated = self.runners.iter().filter(|(_, shards)| shards.len() > 1);
        let repeated = some_of(repeated.map(|(unit, _)| unit.clone()), NAMED);
        if !repeated.is_empty() {
            return Err(Error::input(format!(
                "more than one shard ran these tests: {repeated}; {UNSHARDED}"
            )));
        }
        Ok(())
    }
}

const SAME_BUILD: &str = "run all on the same platform, toolchain and features";
const UNSHARDED: &str = "run the shards again, or the project without --shard";

pub(super) fn require_each_index(count: u32, is_given: impl Fn(&u32) -> bool) -> Result<()> {
    let mut missing = (0..count).filter(|index| !is_given(index)).peekable();
    if missing.peek().is_none() {
        return Ok(());
    }
    let missing = some_of(missing.map(|index| format!("{index}/{count}")), NAMED);
    Err(Error::input(format!(
        "a shard is missing: {missing}; give the --out folder of each"
    )))
}

pub(super) fn pair_of(one: &Path, other: &Path) -> String {
    format!("{} and {}", one.display(), other.display())
}

/// Why the two can't be of one run.
fn difference(first: &ShardFile, next: &ShardFile) -> Option<String> {
    let one = &first.shard;
    let other = &next.shard;
    let reason = if first.version != next.version {
        format!(
            "are from firmcov {} and {}; run all with one version",
            first.version, next.version
        )
    } else if one.units.is_some() != other.units.is_some() {
        "are from builds of firmcov that split the tests differently; run all with one".into()
    } else if one.count != other.count {
        format!(
            "are of {} and of {} shards; give all the same N in --shard K/N",
            one.count, other.count
        )
    } else if one.measurement.digest != other.measurement.digest
        && let (Some(build), Some(other_build)) = (&one.build, &other.build)
        && build.sources == other_build.sources
    {
        format!(
            "are of different builds, `{}` and `{}`; give all shards of each build",
            build.name, other_build.name
        )
    } else if one.measurement.digest != other.measurement.digest {
        "are of different sources; run all on one commit".into()
    } else if one.changed != other.changed {
        "judge different changed lines; give all the same --diff".into()
    } else if one.setup != other.setup || one.policy != other.policy {
        "differ in their rules or configuration; give all the same flags and firmcov.toml".into()
    } else if one.times != other.times {
        "split the tests differently; give all the same --shard-times, or none".into()
    } else if one.units != other.units {
        let disputed = one
            .units
            .as_ref()?
            .symmetric_difference(other.units.as_ref()?);
        let disputed = some_of(disputed.cloned(), NAMED);
        format!("saw different tests (only one has {disputed}); {SAME_BUILD}")
    } else {
        return None;
    };
    Some(reason)
}

fn have_same_slots(one: &Measurement, other: &Measurement) -> bool {
    let mut files = one.files.iter().zip(&other.files);
    let mut variants = one.variants.iter().zip(&other.variants);
    one.files.len() == other.files.len()
        && one.variants.len() == other.variants.len()
        && files.all(|(a, b)| a.path == b.path && a.elements == b.elements)
        && variants.all(|(a, b)| a.name == b.name && a.files == b.files)
}

/// A site is reverted by the shards whose tests notice it, and a variant without it has other
/// elements.
fn require_same_reverts(by_shard: &[Vec<SetAside>]) -> Result<()> {
    let is_disputed = |site: &&SetAside| {
        let in_first = copies_of(site, &by_shard[0]);
        by_shard
            .iter()
            .any(|shard| copies_of(site, shard) != in_first)
    };
    let comments = ignore_comments(by_shard.iter().flatten().filter(is_disputed));
    if comments.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!(
        "the shards reverted different sites; add these comments and run them again:{comments}"
    )))
}

/// One for each line, each after a line break. A comment that begins with the name of a rule stops
/// the rewrite, and leaves the code in the figures.
pub(super) fn ignore_comments<'s>(sites: impl IntoIterator<Item = &'s SetAside>) -> String {
    let mut commented_lines = BTreeSet::new();
    let mut comments = String::new();
    for site in sites {
        if commented_lines.insert((&site.path, site.line)) {
            let reason = clip(&site.reason, 100);
            let comment = format!("// firmcov: ignore {}: {reason}", site.rule);
            comments += "\n  ";
            comments += &printable(&format!("{}:{}: {comment}", site.path, site.line));
        }
    }
    comments
}

fn copies_of(site: &SetAside, sites: &[SetAside]) -> usize {
    let on_its_line = sites
        .iter()
        .filter(|it| it.path == site.path && it.line == site.line);
    on_its_line.filter(|it| it.rule == site.rule).count()
}
