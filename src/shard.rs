//! One machine's share of a run, and the union of all shares.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::coverage::{ChangedLines, MeasuredTest, Measurement};
use crate::error::{Error, IoContext, Result};
use crate::files::write_whole;
use crate::fragility::Policy;
use crate::report::SetAside;
use crate::store::{decode, encode};
use crate::text::{clip, printable, some_of};

const FILE: &str = "shard.firmcov";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What `run --shard` leaves for `merge`. It holds the sources too, so that merging needs no checkout.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Shard {
    pub index: u32,
    pub count: u32,
    /// The digest of the rules and of the settings that bear on measuring.
    pub setup: String,
    pub commit: Option<String>,
    pub policy: Policy,
    pub changed: Option<ChangedLines>,
    /// What its store holds against tests that it didn't run, by id.
    pub evidence_of_others: BTreeMap<String, Vec<String>>,
    pub measurement: Measurement,
}

#[derive(Serialize, Deserialize)]
struct Stored<S> {
    /// Of firmcov, whose versions may number slots differently.
    version: String,
    shard: S,
}

pub(crate) fn write(folder: &Path, shard: &Shard) -> Result<()> {
    write_whole(
        &folder.join(FILE),
        encode(&Stored {
            version: VERSION.into(),
            shard,
        })?,
    )
}

/// The whole run, as one shard.
pub(crate) fn merge(folders: &[PathBuf]) -> Result<Shard> {
    let [first_folder, other_folders @ ..] = folders else {
        return Err(Error::input("name the shards' folders"));
    };
    let Stored {
        version,
        shard: mut whole,
    } = read(first_folder)?;
    let mut seen = BTreeMap::from([(whole.index, first_folder)]);
    let mut reverted = vec![reverted_sites(&whole.measurement)];
    let mut unlike = None;
    for folder in other_folders {
        let Stored {
            version: own_version,
            shard,
        } = read(folder)?;
        let pair = |other: &Path| format!("{} and {}", other.display(), folder.display());
        let versions =
            format!("are from firmcov {version} and {own_version}; run all with one version");
        if let Some(difference) = (version != own_version)
            .then_some(versions)
            .or_else(|| whole.difference(&shard))
        {
            return Err(Error::input(format!(
                "the shards in {} {difference}",
                pair(first_folder)
            )));
        }
        if let Some(earlier) = seen.insert(shard.index, folder) {
            let (index, count) = (shard.index, shard.count);
            return Err(Error::input(format!(
                "shard {index}/{count} is given twice: in {}",
                pair(earlier)
            )));
        }
        if !have_same_slots(&whole.measurement, &shard.measurement) {
            unlike.get_or_insert(pair(first_folder));
        }
        reverted.push(reverted_sites(&shard.measurement));
        let Measurement {
            tests,
            outside_tests,
            warnings,
            ..
        } = shard.measurement;
        whole.measurement.tests.extend(tests);
        for (test, evidence) in shard.evidence_of_others {
            add_new(whole.evidence_of_others.entry(test).or_default(), evidence);
        }
        whole.measurement.outside_tests |= outside_tests;
        add_new(&mut whole.measurement.warnings, warnings);
    }
    if seen.len() < whole.count as usize {
        let missing = (0..whole.count).filter(|index| !seen.contains_key(index));
        let missing = some_of(missing.map(|index| format!("{index}/{}", whole.count)), 10);
        return Err(Error::input(format!(
            "a shard is missing: {missing}; give the --out folder of each"
        )));
    }
    require_same_reverts(&reverted)?;
    if let Some(pair) = unlike {
        return Err(Error::input(format!(
            "the shards in {pair} count different code; run all on the same platform, toolchain and features"
        )));
    }
    let Shard {
        measurement,
        changed,
        evidence_of_others,
        ..
    } = &mut whole;
    measurement.tests = unite(std::mem::take(&mut measurement.tests));
    for test in &mut measurement.tests {
        add_new(
            &mut test.evidence,
            evidence_of_others.remove(&test.id).unwrap_or_default(),
        );
    }
    let ran_a_test = measurement
        .tests
        .iter()
        .any(|test| !test.passes.is_empty() || test.failures > 0);
    let has_source = !measurement.files.is_empty();
    if !ran_a_test
        && (changed.is_none() || has_source)
        && !changed.as_ref().is_some_and(ChangedLines::is_empty)
    {
        return Err(Error::input(
            "no shard ran a test, so there is nothing to judge",
        ));
    }
    Ok(whole)
}

fn read(folder: &Path) -> Result<Stored<Shard>> {
    let path = folder.join(FILE);
    if !path.is_file() {
        let folder = folder.display();
        return Err(Error::input(format!(
            "{folder} has no {FILE}; give the --out folder of a `run --shard K/N`"
        )));
    }
    let (bytes, name) = (
        fs::read(&path).on("read", &path)?,
        path.display().to_string(),
    );
    decode(&bytes, &name).map_err(|error| match decode::<Stored<IgnoredAny>>(&bytes, &name) {
        Ok(Stored { version, .. }) if version != VERSION => Error::input(format!(
            "{name} is from firmcov {version}, and {VERSION} can't read it; merge with that version"
        )),
        _ => error,
    })
}

impl Shard {
    /// Why the two can't be of one run.
    fn difference(&self, other: &Self) -> Option<String> {
        Some(if self.count != other.count {
            format!(
                "are of {} and of {} shards; give all the same N in --shard K/N",
                self.count, other.count
            )
        } else if self.measurement.digest != other.measurement.digest {
            "are of different sources; run all on one commit".into()
        } else if self.changed != other.changed {
            "judge different changed lines; give all the same --diff".into()
        } else if self.setup != other.setup || self.policy != other.policy {
            "differ in their rules or configuration; give all the same flags and firmcov.toml"
                .into()
        } else {
            return None;
        })
    }
}

fn have_same_slots(one: &Measurement, other: &Measurement) -> bool {
    let files = |it: &Measurement| it.files.len();
    let variants = |it: &Measurement| it.variants.len();
    (files(one), variants(one)) == (files(other), variants(other))
        && one
            .files
            .iter()
            .zip(&other.files)
            .all(|(a, b)| a.path == b.path && a.elements == b.elements)
        && one
            .variants
            .iter()
            .zip(&other.variants)
            .all(|(a, b)| a.name == b.name && a.files == b.files)
}

fn reverted_sites(measurement: &Measurement) -> Vec<SetAside> {
    SetAside::all(measurement)
        .into_iter()
        .filter(|site| site.fate == SetAside::REVERTED)
        .collect()
}

/// A site is reverted by the shards whose tests notice it, and a variant without it has other elements.
fn require_same_reverts(by_shard: &[Vec<SetAside>]) -> Result<()> {
    let same =
        |a: &SetAside, b: &SetAside| (&a.path, a.line, &a.rule) == (&b.path, b.line, &b.rule);
    let copies = |shard: &[SetAside], site: &SetAside| {
        shard.iter().filter(|other| same(site, other)).count()
    };
    let is_disputed = |site: &&SetAside| {
        by_shard
            .iter()
            .any(|shard| copies(shard, site) != copies(&by_shard[0], site))
    };
    let mut lines = BTreeSet::new();
    let disputed = by_shard
        .iter()
        .flatten()
        .filter(is_disputed)
        .filter(|site| lines.insert((&site.path, site.line)));
    let comments: String = disputed
        .map(
            |SetAside {
                 path,
                 line,
                 rule,
                 reason,
                 ..
             }| {
                format!(
                    "\n  {}",
                    printable(&format!(
                        "{path}:{line}: // firmcov: ignore {rule}: {}",
                        clip(reason, 100)
                    ))
                )
            },
        )
        .collect();
    if comments.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!(
        "the shards reverted different sites; add these comments and run them again:{comments}"
    )))
}

/// One entry a test: several shards may report it, as when a fixture of its class fails.
fn unite(tests: Vec<MeasuredTest>) -> Vec<MeasuredTest> {
    let mut by_id: BTreeMap<String, MeasuredTest> = BTreeMap::new();
    for test in tests {
        let Some(known) = by_id.get_mut(&test.id) else {
            by_id.insert(test.id.clone(), test);
            continue;
        };
        if known.passes.is_empty() && !test.passes.is_empty() {
            known.scope = test.scope;
        }
        known.passes.extend(test.passes);
        known.failures += test.failures;
        known.failing_invocations += test.failing_invocations;
        known.is_listed |= test.is_listed;
        known.failure = known.failure.take().or(test.failure);
        known.seconds = known.seconds.or(test.seconds);
        add_new(&mut known.evidence, test.evidence);
    }
    by_id.into_values().collect()
}

fn add_new(known: &mut Vec<String>, more: Vec<String>) {
    for sentence in more {
        if !known.contains(&sentence) {
            known.push(sentence);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coverage::Fate;
    use crate::report::tests::{BOTH, NOT_A, flaky, json_of, sample, settings, test, two_ways};

    /// Writes the shards and merges them.
    fn merged(shards: &[(u32, &str, &Measurement)]) -> Result<Measurement> {
        let root = tempfile::tempdir().unwrap();
        let folders: Vec<_> = (0..shards.len())
            .map(|at| root.path().join(at.to_string()))
            .collect();
        for (folder, &(index, setup, measurement)) in folders.iter().zip(shards) {
            let (setup, measurement) = (setup.into(), measurement.clone());
            write(
                folder,
                &Shard {
                    index,
                    count: 2,
                    setup,
                    measurement,
                    ..Shard::default()
                },
            )
            .unwrap();
        }
        merge(&folders).map(|whole| whole.measurement)
    }

    #[test]
    fn merging_unites_flaky_tests_before_it_computes() {
        let first = sample(vec![test("yes", &[BOTH]), flaky(test("no", &[]))]);
        let whole = merged(&[
            (1, "", &sample(vec![test("no", &[NOT_A])])),
            (0, "", &first),
        ])
        .unwrap();
        let expected = sample(vec![test("yes", &[BOTH]), flaky(test("no", &[NOT_A]))]);
        assert_eq!(
            json_of(&whole, &settings("")),
            json_of(&expected, &settings(""))
        );
    }

    #[test]
    fn a_shard_that_only_another_version_can_read_names_that_version() {
        let folder = tempfile::tempdir().unwrap();
        let shard = serde_json::json!({"policy": {"novel": true}});
        fs::write(
            folder.path().join(FILE),
            encode(&Stored {
                version: "99.0.0".into(),
                shard,
            })
            .unwrap(),
        )
        .unwrap();
        assert!(
            merge(&[folder.path().into()])
                .err()
                .unwrap()
                .to_string()
                .contains("is from firmcov 99.0.0")
        );
    }

    #[test]
    fn shards_with_other_gates_are_not_of_one_run() {
        let gated = Shard {
            policy: settings("gates.min.decision = 80").policy,
            ..Shard::default()
        };
        assert!(
            gated
                .difference(&Shard::default())
                .unwrap()
                .contains("rules or configuration")
        );
    }

    #[test]
    fn shards_that_are_not_one_whole_run_are_refused() {
        let (usual, empty) = (two_ways(), sample(Vec::new()));
        let refusal = |index, setup, other| {
            merged(&[(0, "", &usual), (index, setup, other)])
                .unwrap_err()
                .to_string()
        };
        let (other_sources, mut reverted, mut other_build) = (
            Measurement {
                digest: "other".into(),
                ..two_ways()
            },
            two_ways(),
            two_ways(),
        );
        reverted.variants[0].sites[0].fate = Fate::Reverted("a test fails".into());
        other_build.files[0].elements.statements.pop();
        assert!(
            merged(&[(0, "", &usual)])
                .unwrap_err()
                .to_string()
                .contains("missing: 1/2")
        );
        assert!(
            merged(&[(0, "", &empty), (1, "", &empty)])
                .unwrap_err()
                .to_string()
                .contains("no shard ran a test")
        );
        assert!(refusal(0, "", &usual).contains("0/2 is given twice"));
        assert!(refusal(1, "other", &usual).contains("rules or configuration"));
        assert!(refusal(1, "", &other_sources).contains("different sources"));
        assert!(refusal(1, "", &other_build).contains("count different code"));
        assert!(
            refusal(1, "", &reverted)
                .ends_with("a.rs:1: // firmcov: ignore flatten-and: a test fails")
        );
    }
}
