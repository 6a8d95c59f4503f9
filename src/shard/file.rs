//! The file that a shard leaves.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::build::Build;
use crate::coverage::{ChangedLines, Measurement};
use crate::error::{Error, IoContext, Result};
use crate::files::write_whole;
use crate::fragility::Policy;
use crate::git::RepositoryPaths;
use crate::store::{decode, encode_measured};

pub(crate) const FILE: &str = "shard.firmcov";
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What `run --out` leaves for `merge`; without `--shard` it is shard 0 of 1. It holds the sources
/// too, so that merging needs no checkout.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Shard {
    pub index: u32,
    pub count: u32,
    /// `None` from the first release, whose shards merge only with others of their run.
    pub build: Option<Build>,
    /// The digest of the rules and of the settings that bear on measuring.
    pub setup: String,
    pub commit: Option<String>,
    pub policy: Policy,
    pub changed: Option<ChangedLines>,
    /// What its store holds against tests that it didn't run, by id.
    pub evidence_of_others: BTreeMap<String, Vec<String>>,
    /// The [`shard_unit`](crate::project::shard_unit) of every test of the build, whichever shard
    /// it belongs to. `None` from the first release, which also split the tests in another way.
    pub units: Option<BTreeSet<String>>,
    /// The digest of the times that the tests were split by; `None` if they were split by id.
    pub times: Option<String>,
    pub repository: RepositoryPaths,
    pub measurement: Measurement,
}

/// The fields of a [`Shard`] that tell which run it is a part of.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Label {
    pub index: u32,
    pub count: u32,
    pub build: Option<Build>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stored<S> {
    /// Of firmcov, whose versions may number slots differently.
    pub version: String,
    pub shard: S,
}

/// A shard, and where it came from.
pub(super) struct ShardFile<S = Shard> {
    pub folder: PathBuf,
    pub version: String,
    pub shard: S,
}

pub(crate) fn write(folder: &Path, shard: &Shard) -> Result<()> {
    let version = VERSION.into();
    let content = encode_measured(&Stored { version, shard })?;
    write_whole(&folder.join(FILE), content)
}

/// Whether `content` is, or once was, a shard.
pub(crate) fn is_own(content: &[u8]) -> bool {
    content.starts_with(b"firmcov data ")
}

pub(super) fn read<S: DeserializeOwned>(folder: &Path) -> Result<ShardFile<S>> {
    let path = folder.join(FILE);
    if !path.is_file() {
        let folder = folder.display();
        return Err(Error::input(format!(
            "{folder} has no {FILE}; give the --out folder of a `firmcov run` that gave a report"
        )));
    }
    let bytes = fs::read(&path).on("read", &path)?;
    let name = path.display().to_string();

    let error = match decode(&bytes, &name) {
        Ok(Stored { version, shard }) => {
            return Ok(ShardFile {
                folder: folder.to_owned(),
                version,
                shard,
            });
        }
        Err(error) => error,
    };
    match decode::<Stored<IgnoredAny>>(&bytes, &name) {
        Ok(Stored { version, .. }) if version != VERSION => Err(Error::input(format!(
            "{name} is from firmcov {version}, and {VERSION} can't read it; merge with that version"
        ))),
        _ => Err(error),
    }
}
