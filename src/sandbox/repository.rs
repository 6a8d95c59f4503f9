//! Giving a copy git repositories of its own, so that a build can ask git, and no test can change
//! the user's.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::listing::{Entry, FileListing};
use crate::error::{IoContext, Result};
use crate::files::{entries_of, remove, write_if_different};
use crate::os;

/// What all work trees of a repository share, but for the objects, which the copy borrows.
const SHARED_STATE: [&str; 5] = ["packed-refs", "refs", "reftable", "shallow", "info/exclude"];
/// Settings that would lead git back to the user's files. Included files are written out instead.
const DROPPED_SETTINGS: [&str; 7] = [
    "core.bare",
    "core.fsmonitor",
    "core.hookspath",
    "core.worktree",
    "extensions.worktreeconfig",
    "include.path",
    "lfs.storage",
];
const NO_PUSH: &str = "/dev/null/firmcov-does-not-push-from-a-sandbox";
/// By these a hook, or a shell, tells git where the user's repository is.
const LOCATING_VARIABLES: [&str; 13] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Makes git in `command`, and in all that it starts, find its repository by the working folder.
pub(super) fn forget_users_repository(command: &mut Command) {
    for variable in LOCATING_VARIABLES {
        command.env_remove(variable);
    }
    // Even `git status` writes otherwise.
    command.env("GIT_OPTIONAL_LOCKS", "0");
}

/// The top of the work tree that `path` lies in.
pub(super) fn work_tree_around(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|folder| Repository::at(folder).is_some())
}

/// Ends git's search for a repository at `folder`, if it would find one further up.
pub(super) fn fence_in(folder: &Path) -> Result<()> {
    let fence = folder.join(".git");
    if work_tree_around(folder).is_some() {
        write_if_different(&fence, b"gitdir: outside-of-the-sandbox\n")
    } else {
        remove(&fence)
    }
}

/// Adds a `.git` to each listed folder that has one for the user.
pub(super) fn list_repositories(listing: &mut FileListing) -> Result<()> {
    let mut found = Vec::new();
    for (path, entry) in &listing.entries {
        if matches!(entry, Entry::Folder)
            && let Some(repository) = Repository::at(path)
        {
            found.push((path.join(".git"), repository));
        }
    }
    for (place, repository) in found {
        repository.list_as(&place, listing)?;
    }
    Ok(())
}

/// The two folders differ for a work tree that `git worktree add` made.
struct Repository {
    own: PathBuf,
    shared: PathBuf,
}

impl Repository {
    /// In a submodule or an added work tree, `.git` is a file that names the real folder.
    fn at(work_tree: &Path) -> Option<Self> {
        let mut own = work_tree.join(".git");
        if fs::metadata(&own).ok()?.is_file() {
            let pointer = fs::read(&own).ok()?;
            let named = pointer.strip_prefix(b"gitdir:")?.trim_ascii();
            own = work_tree.join(os::os_str_of(named));
        }
        let shared = match fs::read(own.join("commondir")) {
            Ok(named) => own.join(os::os_str_of(named.trim_ascii())),
            Err(_) => own.clone(),
        };
        let shared = shared.canonicalize().ok()?;
        shared
            .join("objects")
            .is_dir()
            .then_some(Self { own, shared })
    }

    fn list_as(&self, place: &Path, listing: &mut FileListing) -> Result<()> {
        let mut objects = self.shared.join("objects").into_os_string();
        objects.push("\n");
        let written = [
            ("objects/info/alternates", objects.into_encoded_bytes()),
            ("config", self.harmless_configuration()?),
        ];
        for (name, content) in written {
            let path = place.join(name);
            listing.make_way_to(&path)?;
            listing.entries.insert(path, Entry::Content(content));
        }

        for name in SHARED_STATE {
            list_tree(&self.shared.join(name), &place.join(name), listing)?;
        }
        for name in entries_of(&self.own)?.keys() {
            let is_part_of_index = name.as_encoded_bytes().starts_with(b"sharedindex.");
            if name == "HEAD" || name == "index" || is_part_of_index {
                list_tree(&self.own.join(name), &place.join(name), listing)?;
            }
        }
        Ok(())
    }

    /// The user's settings, with remotes that can be read but not pushed to.
    fn harmless_configuration(&self) -> Result<Vec<u8>> {
        let file = self.shared.join("config");
        let mut git = Command::new("git");
        git.args(["config", "--list", "--null", "--includes", "--file"]);
        git.arg(&file).current_dir("/");
        forget_users_repository(&mut git);
        // If git is missing or refuses the file, no test can use the settings either.
        let listed = match git.output() {
            Ok(answer) => answer.stdout,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(cause) => return Err(cause).on("ask git about", &file),
        };

        let mut text = String::new();
        for setting in String::from_utf8_lossy(&listed).split_terminator('\0') {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            let remote = key
                .strip_prefix("remote.")
                .and_then(|it| it.rsplit_once('.'));
            match remote {
                Some((_, "pushurl")) => continue,
                Some((name, "url")) => text += &written(&format!("remote.{name}.pushurl"), NO_PUSH),
                _ => {}
            }
            if !DROPPED_SETTINGS.contains(&key) && !key.starts_with("includeif.") {
                text += &written(key, value);
            }
        }
        Ok(text.into_bytes())
    }
}

/// A setting as git's files have it. Its key is `section.name` or `section.subsection.name`.
fn written(key: &str, value: &str) -> String {
    let (group, name) = key.rsplit_once('.').unwrap_or(("core", key));
    let header = match group.split_once('.') {
        Some((section, subsection)) => format!("{section} {}", quoted(subsection)),
        None => group.to_owned(),
    };
    format!("[{header}]\n\t{name} = {}\n", quoted(value))
}

fn quoted(text: &str) -> String {
    let escaped = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n");
    format!("\"{escaped}\"")
}

fn list_tree(real: &Path, path: &Path, listing: &mut FileListing) -> Result<()> {
    if real.is_file() {
        listing.make_way_to(path)?;
        let file = Entry::File(real.to_owned());
        listing.entries.insert(path.to_owned(), file);
    } else if real.is_dir() {
        listing.entries.insert(path.to_owned(), Entry::Folder);
        for name in entries_of(real)?.keys() {
            list_tree(&real.join(name), &path.join(name), listing)?;
        }
    }
    Ok(())
}
