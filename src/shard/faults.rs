//! One machine's share of the planted faults, and the union of all shares.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::agreement::{pair_of, require_each_index};
use super::file::{FILE, VERSION};
use super::union::add_new;
use crate::coverage::{Mutation, Status};
use crate::error::{Error, IoContext, Result};
use crate::files::write_whole;
use crate::fragility::Percent;
use crate::git::RepositoryPaths;
use crate::store::{decode, encode};

/// What `mutate --out` leaves for `merge`; without `--shard` it is shard 0 of 1.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FaultShard {
    pub index: u32,
    pub count: u32,
    /// A digest of the code, the tests, and the settings that choose the faults.
    pub setup: String,
    pub min_killed: Option<Percent>,
    pub repository: RepositoryPaths,
    pub mutation: Mutation,
}

/// It takes the place of the file that `run` leaves.
#[derive(Serialize, Deserialize)]
struct Stored<S> {
    version: String,
    faults: Option<S>,
}

impl FaultShard {
    pub fn write(&self, folder: &Path) -> Result<()> {
        let stored = Stored {
            version: VERSION.into(),
            faults: Some(self),
        };
        write_whole(&folder.join(FILE), encode(&stored)?)
    }

    /// Whatever is wrong with the folder is for the merging to report.
    pub fn lies_in(folder: &Path) -> bool {
        let bytes = fs::read(folder.join(FILE)).unwrap_or_default();
        decode::<Stored<IgnoredAny>>(&bytes, FILE).is_ok_and(|stored| stored.faults.is_some())
    }

    fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let name = path.display().to_string();
        let Stored { version, faults } = decode(&fs::read(&path).on("read", &path)?, &name)?;
        if version != VERSION {
            return Err(Error::input(format!(
                "{name} is from firmcov {version}, and this is {VERSION}; merge with that version"
            )));
        }
        faults.ok_or_else(|| {
            Error::input(format!(
                "{name} is from `firmcov run`, and others are from `firmcov mutate`; merge each \
                 kind on its own"
            ))
        })
    }

    /// All that the folders hold, as one shard.
    pub fn merge(folders: &[PathBuf]) -> Result<Self> {
        let mut shards: BTreeMap<u32, (&PathBuf, Self)> = BTreeMap::new();
        for folder in folders {
            let shard = Self::read(folder)?;
            for (other_folder, other) in shards.values() {
                if let Some(difference) = shard.conflict_with(other) {
                    let pair = pair_of(other_folder, folder);
                    return Err(Error::input(format!("the shards in {pair} {difference}")));
                }
            }
            shards.insert(shard.index, (folder, shard));
        }

        let indices: BTreeSet<u32> = shards.keys().copied().collect();
        let mut shards = shards.into_values().map(|(_, shard)| shard);
        let mut whole = shards.next().unwrap_or_default();
        require_each_index(whole.count, |index| indices.contains(index))?;
        for shard in shards {
            whole.repository.extend(shard.repository);
            absorb(&mut whole.mutation, shard.mutation);
        }
        discount_flaky_killers(&mut whole.mutation);
        whole.mutation.sort();
        Ok(whole)
    }

    fn conflict_with(&self, other: &Self) -> Option<String> {
        if self.count != other.count {
            Some(format!(
                "are of {} and of {} shards",
                other.count, self.count
            ))
        } else if self.setup != other.setup {
            Some("are of different sources or settings; run all alike, on one commit".into())
        } else if self.min_killed != other.min_killed {
            Some("have different gates; give --min-killed to all of them, or to `merge`".into())
        } else {
            let (index, count) = (self.index, self.count);
            (index == other.index).then(|| format!("are both {index}/{count}; give each once"))
        }
    }
}

fn absorb(whole: &mut Mutation, part: Mutation) {
    let known = whole.tests.iter().cloned().zip(0..);
    let mut known: BTreeMap<String, u32> = known.collect();
    let mut new_indices = Vec::new();
    for test in part.tests {
        let index = known.entry(test).or_insert_with_key(|test| {
            whole.tests.push(test.clone());
            whole.tests.len() as u32 - 1
        });
        new_indices.push(*index);
    }
    let renumbered = |test: u32| new_indices[test as usize];

    for mut mutant in part.mutants {
        mutant.tests = mutant.tests.iter().map(renumbered).collect();
        if let Some(killer) = &mut mutant.killer {
            killer.test = renumbered(killer.test);
        }
        whole.mutants.push(mutant);
    }
    whole.flaky.extend(part.flaky.iter().map(renumbered));
    whole.unjudged.extend(part.unjudged);
    whole.texts.extend(part.texts);
    add_new(&mut whole.unmeasured, part.unmeasured);
    add_new(&mut whole.warnings, part.warnings);
}

/// One shard may have seen a test flake that has killed a fault in another.
fn discount_flaky_killers(mutation: &mut Mutation) {
    let mut count = 0;
    for mutant in &mut mutation.mutants {
        let is_by_flaky = mutant
            .killer
            .is_some_and(|it| mutation.flaky.contains(it.test));
        if mutant.status == Status::Killed && is_by_flaky {
            mutant.status = Status::FlakilyKilled;
            count += 1;
        }
    }
    if count > 0 {
        mutation.warnings.push(format!(
            "faults whose killer another shard found flaky count as flakily killed ({count}), \
             though no other test was tried on them; list it with --flaky, and run again"
        ));
    }
}
