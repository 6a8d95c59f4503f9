//! Copies of a project to build in, and the child processes that run there.

mod copy;
mod interrupts;
mod logs;
mod process;

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::digest::short_digest;
use crate::error::{Error, IoContext, Result};
use crate::files::{normalized, path_between, write_if_different};
use crate::layout::{self, CACHE_TAG, RESULTS_FOLDER};
use copy::{Copier, Purpose};
pub(crate) use interrupts::{stop_if_interrupted, watch_for_interrupts};
pub(crate) use logs::{last_lines, read_log, stop_if_disk_is_full};
pub(crate) use process::{Ended, Process};

/// Creates the one folder of a project that firmcov writes to, which ignores itself in git.
fn results_folder(project: &Path) -> Result<PathBuf> {
    let folder = project.join(RESULTS_FOLDER);
    fs::metadata(project).on("open", project)?;
    fs::create_dir_all(&folder).on("create", &folder)?;
    write_if_different(&folder.join(".gitignore"), b"*\n")?;
    Ok(folder)
}

/// All of one project's sandboxes. It holds a lock, so that a second run waits its turn.
pub(crate) struct Workshop {
    folder: PathBuf,
    originals: Arc<Originals>,
    _lock: File,
}

/// What a sandbox holds copies of.
struct Originals {
    project: PathBuf,
    /// The project or the workspace around it, and what its build needs from outside. None lies within another.
    parts: Vec<PathBuf>,
    /// The folder above all of the parts, for which a sandbox's own folder stands.
    base: PathBuf,
}

impl Workshop {
    /// `on_wait` is called once if another run holds the lock.
    pub fn open(project: &Path, on_wait: &dyn Fn()) -> Result<Self> {
        let project = project.canonicalize().on("open", project)?;
        let results = results_folder(&project)?;
        let lock = lock(&results.join("lock"), on_wait)?;
        let folder = results.join("sandboxes");
        fs::create_dir_all(&folder).on("create", &folder)?;
        write_if_different(
            &folder.join(CACHE_TAG),
            b"Signature: 8a477f597d28d172789f06886806bc55\n",
        )?;
        let parts = layout::parts_of(&project)?;
        let above_all = |above: &&Path| {
            parts
                .iter()
                .all(|part| part.starts_with(above) && part != above)
        };
        let base = project
            .ancestors()
            .find(above_all)
            .unwrap_or(Path::new("/"))
            .to_owned();
        let folder = folder.canonicalize().on("open", &folder)?;
        Ok(Self {
            folder,
            originals: Arc::new(Originals {
                project,
                parts,
                base,
            }),
            _lock: lock,
        })
    }

    /// The project's top folder as it was when the workshop opened. All of a run reads from here.
    pub fn snapshot(&self) -> &Path {
        &self.originals.project
    }

    /// The sandbox that every run builds, and whose compiled dependencies the others take.
    pub fn original(&self) -> Result<Sandbox> {
        Ok(Sandbox {
            is_original: true,
            ..self.sandbox("original")?
        })
    }

    /// The sandbox of that name (any text), at the same path in every run. It is empty until it is filled.
    pub fn sandbox(&self, name: &str) -> Result<Sandbox> {
        let folder = self.folder.join(folder_name(name));
        let copies = folder.join("copy");
        let sandbox = Sandbox {
            root: self.originals.place_in(&copies, &self.originals.project),
            scratch: folder.join("scratch"),
            shared: self.folder.join("_shared"),
            is_original: false,
            keeps_lints: false,
            copies,
            originals: Arc::clone(&self.originals),
        };
        for folder in [&sandbox.root, &sandbox.scratch, &sandbox.shared] {
            fs::create_dir_all(folder).on("create", folder)?;
        }
        Ok(sandbox)
    }
}

impl Originals {
    fn place_in(&self, copies: &Path, original: &Path) -> PathBuf {
        copies.join(original.strip_prefix(&self.base).unwrap_or(Path::new("")))
    }
}

fn lock(path: &Path, on_wait: &dyn Fn()) -> Result<File> {
    let file = File::options()
        .create(true)
        .append(true)
        .open(path)
        .on("create", path)?;
    let mut on_wait = Some(on_wait);
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(cause)) => return Err(cause).on("lock", path),
            Err(TryLockError::WouldBlock) => on_wait.take().into_iter().for_each(|tell| tell()),
        }
        stop_if_interrupted()?;
        thread::sleep(Duration::from_millis(50));
    }
}

/// A plain name stays as it is; any other is cut down to plain characters and told apart by a digest.
fn folder_name(name: &str) -> String {
    let is_plain = |c: &char| c.is_ascii_lowercase() || c.is_ascii_digit() || *c == '-';
    let plain: String = name.chars().filter(is_plain).take(40).collect();
    if plain == name && !name.is_empty() {
        plain
    } else {
        format!("{plain}.{}", short_digest(name.as_bytes()))
    }
}

/// One copy of the project.
pub(crate) struct Sandbox {
    /// The copy's top folder.
    pub root: PathBuf,
    /// For this sandbox's logs, hits and other files that aren't part of the copy.
    pub scratch: PathBuf,
    /// For what all of the project's sandboxes share, such as the compiled runtime.
    pub shared: PathBuf,
    pub is_original: bool,
    /// Whether the project's lints apply, as they must to a copy that the user will build.
    pub keeps_lints: bool,
    /// Holds `root`, and around it the copies of what the build needs from outside the project.
    copies: PathBuf,
    originals: Arc<Originals>,
}

impl Sandbox {
    /// As [`Workshop::snapshot`].
    pub fn snapshot(&self) -> &Path {
        &self.originals.project
    }

    pub fn with_lints(self) -> Self {
        Self {
            keeps_lints: true,
            ..self
        }
    }

    /// Makes the copy equal to the project, but for `changed` (relative path, content). Only files that differ
    /// are written, and build output stays, so that the next build is incremental.
    pub fn fill(&self, changed: &[(String, Vec<u8>)]) -> Result<()> {
        self.copy(changed, false)
    }

    /// As [`Self::fill`], but sources that hold probes stay: most will be filled in just as they are, and the
    /// build should find those untouched.
    pub fn fill_around_probes(&self) -> Result<()> {
        self.copy(&[], true)
    }

    fn copy(&self, changed: &[(String, Vec<u8>)], spares_probed: bool) -> Result<()> {
        let changed = changed
            .iter()
            .map(|(path, content)| Ok((self.place_of(path)?, content.as_slice())));
        let kept = fs::read(self.kept_list())
            .ok()
            .and_then(|list| serde_json::from_slice(&list).ok());
        let purpose = Purpose::Sandbox {
            changed: changed.collect::<Result<BTreeMap<_, _>>>()?,
            kept: kept.unwrap_or_default(),
            spares_probed,
        };
        Copier::new(&self.originals, &self.copies, purpose).copy()
    }

    /// Names the files that the build itself wrote among the sources. [`Self::fill`] leaves them, since the build
    /// would not write them again.
    pub fn keep(&self, generated: &[PathBuf]) -> Result<()> {
        write_if_different(
            &self.kept_list(),
            &serde_json::to_vec(generated).unwrap_or_default(),
        )
    }

    /// Where this sandbox holds its copy of a file or folder of the user's, if it does.
    pub fn copy_of(&self, original: &Path) -> Option<PathBuf> {
        let is_copied = self
            .originals
            .parts
            .iter()
            .any(|part| original.starts_with(part));
        is_copied.then(|| self.originals.place_in(&self.copies, original))
    }

    /// `text` with the user's own paths in place of the sandbox's, for people to read.
    pub fn in_users_terms(&self, text: &str) -> String {
        let as_folder = |path: &Path| path.join("").to_string_lossy().into_owned();
        let (base, seen_from_project) = (
            as_folder(&self.originals.base),
            path_between(&self.originals.project, &self.copies),
        );
        text.replace(&as_folder(&self.copies), &base)
            .replace(&as_folder(&seen_from_project), &base)
    }

    fn kept_list(&self) -> PathBuf {
        self.scratch.join("generated.json")
    }

    fn place_of(&self, path: &str) -> Result<PathBuf> {
        let place = normalized(&self.root.join(path));
        if place.starts_with(&self.copies) {
            Ok(place)
        } else {
            Err(Error::internal(format!("{path} lies outside the sandbox")))
        }
    }
}

/// Copies a project without its build output, version control and `.firmcov`. Files that `to` already holds are
/// replaced or left, never removed. No link in the copy leads to a source outside it.
pub(crate) fn copy_project(from: &Path, to: &Path) -> Result<()> {
    let project = from.canonicalize().on("open", from)?;
    fs::create_dir_all(to).on("create", to)?;
    let to = to.canonicalize().on("open", to)?;
    if project.starts_with(&to) {
        return Err(Error::input(format!(
            "cannot copy {} over itself: choose another folder",
            from.display()
        )));
    }
    let originals = Originals {
        parts: vec![project.clone()],
        base: project.clone(),
        project,
    };
    Copier::new(&originals, &to, Purpose::Export).copy()
}

#[cfg(test)]
mod tests;
