//! Waits for the user to save a file.
//!
//! The system's events only say when to look. What counts is whether the files differ from those at
//! the start of the last run, so a save during a run isn't lost, and a file that comes and goes is
//! no change.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use ignore::WalkBuilder;
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::error::{Error, IoContext, Result};
use crate::layout::{holds_manifest, is_code_or_manifest, is_left_out, parts_of};
use crate::os::FileStamp;
use crate::project::no_project;
use crate::sandbox::stop_if_interrupted;

/// An editor or a formatter saves in several steps. They have ended after this long without one.
const QUIET: Duration = Duration::from_millis(200);
/// A log that never stops growing doesn't hold a run back for longer.
const LONGEST_BURST: Duration = Duration::from_secs(1);

/// What a run reads and writes, beside the project's own files.
#[derive(Default)]
pub(crate) struct WatchedFiles {
    /// Files and folders, such as those of rules.
    pub inputs: Vec<PathBuf>,
    /// The folders that firmcov writes to.
    pub outputs: Vec<PathBuf>,
}

/// The state of a project's files at one moment, and the events since.
pub(crate) struct Watch {
    root: PathBuf,
    files: WatchedFiles,
    stamps: BTreeMap<PathBuf, FileStamp>,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
}

impl Watch {
    /// To be called before the run reads anything.
    pub fn begin(root: &Path, files: WatchedFiles) -> Result<Self> {
        if !holds_manifest(root) {
            return Err(no_project(root));
        }
        let (sender, events) = channel();
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watch = Self {
            root: root.canonicalize().on("open", root)?,
            files,
            stamps: BTreeMap::new(),
            watcher: RecommendedWatcher::new(sender, config).map_err(cannot_watch)?,
            events,
        };
        watch.stamps = watch.look()?;
        Ok(watch)
    }

    /// Gives the files that were added, changed or removed, from the project's folder if they lie
    /// in it.
    pub fn wait_for_changes(mut self) -> Result<Vec<PathBuf>> {
        loop {
            self.wait_for_events()?;
            let stamps = self.look()?;
            let paths: BTreeSet<&PathBuf> = stamps.keys().chain(self.stamps.keys()).collect();
            let mut changed = Vec::new();
            for path in paths {
                if stamps.get(path) != self.stamps.get(path) && !self.is_output(path) {
                    changed.push(path.strip_prefix(&self.root).unwrap_or(path).to_owned());
                }
            }
            if !changed.is_empty() {
                return Ok(changed);
            }
        }
    }

    /// Returns once there have been some, and they have ceased.
    fn wait_for_events(&self) -> Result<()> {
        let mut first: Option<Instant> = None;
        while first.is_none_or(|first| first.elapsed() < LONGEST_BURST) {
            stop_if_interrupted()?;
            match self.events.recv_timeout(QUIET) {
                Ok(_) => first = first.or(Some(Instant::now())),
                Err(RecvTimeoutError::Timeout) if first.is_some() => break,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::internal("the watch for changes has ended"));
                }
            }
        }
        Ok(())
    }

    /// Watches each folder by itself, since build output may have more than the system allows.
    fn look(&mut self) -> Result<BTreeMap<PathBuf, FileStamp>> {
        let mut tops = parts_of(&self.root)?;
        let inputs = self.files.inputs.iter();
        tops.extend(inputs.filter_map(|input| input.canonicalize().ok()));

        // A file that is added to a folder after it was listed, but before it was watched, shows
        // in the second walk.
        for entry in tops.iter().flat_map(|top| walk(top)) {
            if entry.path().is_dir() {
                self.watch_folder(entry.path())?;
            } else if (entry.depth() == 0 || entry.path_is_symlink())
                && let Ok(file) = entry.path().canonicalize()
            {
                self.watch_folder(file.parent().unwrap_or(&file))?;
            }
        }
        let mut stamps = BTreeMap::new();
        for entry in tops.iter().flat_map(|top| walk(top)) {
            if let Ok(file) = fs::metadata(entry.path())
                && file.is_file()
            {
                stamps.insert(entry.into_path(), FileStamp::of(&file));
            }
        }
        Ok(stamps)
    }

    fn watch_folder(&mut self, folder: &Path) -> Result<()> {
        match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
            // No run reads a folder that is gone or closed.
            Err(cause) if fs::read_dir(folder).is_ok() => Err(cannot_watch(cause)),
            _ => Ok(()),
        }
    }

    /// `--out` and `--store` may also name a folder of sources, or the project's own.
    fn is_output(&self, file: &Path) -> bool {
        if is_code_or_manifest(file) || file.extension().is_some_and(|it| it == "toml") {
            return false;
        }
        let outputs = self.files.outputs.iter();
        let mut folders = outputs.filter_map(|folder| folder.canonicalize().ok());
        folders.any(|folder| {
            file.parent() == Some(&folder)
                || file.starts_with(&folder) && !self.root.starts_with(&folder)
        })
    }
}

/// Without build output, version control, and what git ignores or an editor keeps for itself.
fn walk(top: &Path) -> impl Iterator<Item = ignore::DirEntry> + use<> {
    let walk = WalkBuilder::new(top)
        .hidden(false)
        .ignore(false)
        .parents(false)
        .require_git(false)
        .follow_links(true)
        .filter_entry(|entry| {
            let (folder, name) = (entry.path().parent(), entry.file_name());
            !folder.is_some_and(|folder| is_left_out(folder, name))
                && !is_editors(&name.to_string_lossy())
        })
        .build();
    walk.flatten()
}

/// The backups and locks of Vim and Emacs, and the state of IntelliJ IDEA.
fn is_editors(name: &str) -> bool {
    let is_swap = name.starts_with('.') && [".swp", ".swo"].iter().any(|it| name.ends_with(it));
    let is_autosave = name.starts_with('#') && name.ends_with('#');
    is_swap || is_autosave || name.ends_with('~') || name.starts_with(".#") || name == ".idea"
}

fn cannot_watch(cause: notify::Error) -> Error {
    let advice = match cause.kind {
        notify::ErrorKind::MaxFilesWatch => {
            "; raise fs.inotify.max_user_watches, or have git ignore the folders that hold no input"
        }
        _ => "",
    };
    Error::input(format!("cannot watch for changes: {cause}{advice}"))
}
