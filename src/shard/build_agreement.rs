//! Proves that runs differ in nothing but how they were built.

use std::collections::{BTreeMap, HashSet};

use super::agreement::{ignore_comments, pair_of};
use super::file::{Shard, ShardFile};
use crate::coverage::{Fate, Measurement, Place};
use crate::error::{Error, Result};
use crate::report::SetAside;

/// Each pair is compared, since two builds may share a file that a third leaves out.
pub(super) fn require_comparable(runs: &[ShardFile]) -> Result<()> {
    for (index, one) in runs.iter().enumerate() {
        for other in &runs[index + 1..] {
            if let Some(difference) = difference(one, other) {
                let pair = pair_of(&one.folder, &other.folder);
                return Err(Error::input(format!("the runs in {pair} {difference}")));
            }
        }
    }
    require_same_rewrites(runs)
}

/// Why the two can't be united.
fn difference(first: &ShardFile, second: &ShardFile) -> Option<String> {
    let one = &first.shard;
    let other = &second.shard;
    let rules = |shard: &Shard| shard.build.as_ref().map(|build| build.rules.clone());
    let reason = if first.version != second.version {
        format!(
            "are from firmcov {} and {}; run all with one version",
            first.version, second.version
        )
    } else if let Some(path) = differing_file(&one.measurement, &other.measurement) {
        format!("are of different sources: {path} differs; run all on one commit, or exclude it")
    } else if !have_same_sources(one, other) {
        "are of different sources; run all on one commit".into()
    } else if rules(one) != rules(other) {
        "differ in their rules; give all the same --rule and --rules".into()
    } else if !have_same_changes(one, other) {
        "judge different changed lines; give all the same --diff".into()
    } else if one.policy != other.policy {
        "differ in their gates, criteria, weights or scopes; give all the same, or give the gates \
         to `merge` alone"
            .into()
    } else {
        return None;
    };
    Some(reason)
}

fn differing_file<'m>(one: &'m Measurement, other: &Measurement) -> Option<&'m str> {
    let texts = other.files.iter().map(|file| (&file.path, &file.text));
    let texts: BTreeMap<&String, &String> = texts.collect();
    let mut files = one.files.iter();
    let differing = files.find(|file| texts.get(&file.path).is_some_and(|it| **it != file.text));
    differing.map(|file| file.path.as_str())
}

/// Clean checkouts of one commit may differ in what git ignores, such as a library's `Cargo.lock`.
fn have_same_sources(one: &Shard, other: &Shard) -> bool {
    let digest = |shard: &Shard| shard.build.as_ref()?.sources.clone();
    let have_same_digest = digest(one).is_some() && digest(one) == digest(other);
    have_same_digest || one.commit.is_some() && one.commit == other.commit
}

/// A run keeps the changed lines only of the files that it knows.
fn have_same_changes(one: &Shard, other: &Shard) -> bool {
    let (Some(changed), Some(other_changed)) = (&one.changed, &other.changed) else {
        return one.changed.is_none() && other.changed.is_none();
    };
    let is_measured = |path: &String| {
        [one, other].iter().all(|shard| {
            let mut files = shard.measurement.files.iter();
            files.any(|file| file.path == *path)
        })
    };
    let mut paths = changed.0.keys().chain(other_changed.0.keys());
    paths.all(
        |path| match (changed.0.get(path), other_changed.0.get(path)) {
            (Some(lines), Some(other_lines)) => lines == other_lines,
            _ => !is_measured(path),
        },
    )
}

/// A variant has other elements where one build rewrote a site and another didn't.
fn require_same_rewrites(runs: &[ShardFile]) -> Result<()> {
    let mut disputed = Vec::new();
    let rewritten: Vec<_> = runs.iter().map(rewritten_sites).collect();
    for (run, own) in runs.iter().zip(&rewritten) {
        for (key, fate) in sites_of(run) {
            if !own.contains(&key) && rewritten.iter().any(|other| other.contains(&key)) {
                disputed.extend(SetAside::new(key.path, key.place.line, key.rule, fate));
            }
        }
    }
    disputed.sort();
    let comments = ignore_comments(&disputed);
    if comments.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!(
        "the builds rewrote different sites; add these comments and run them again:{comments}"
    )))
}

#[derive(PartialEq, Eq, Hash)]
struct SiteKey<'m> {
    rule: &'m str,
    path: &'m str,
    place: Place,
}

fn rewritten_sites(run: &ShardFile) -> HashSet<SiteKey<'_>> {
    let rewritten = sites_of(run).filter(|(_, fate)| **fate == Fate::Rewritten);
    rewritten.map(|(key, _)| key).collect()
}

fn sites_of(run: &ShardFile) -> impl Iterator<Item = (SiteKey<'_>, &Fate)> {
    let measurement = &run.shard.measurement;
    measurement.variants.iter().flat_map(|variant| {
        variant.sites.iter().map(|site| {
            let key = SiteKey {
                rule: &variant.name,
                path: &measurement.files[site.file].path,
                place: site.place,
            };
            (key, &site.fate)
        })
    })
}
