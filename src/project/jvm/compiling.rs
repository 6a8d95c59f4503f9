//! Has the user's JDK compile firmcov's own Java code, once, into a cache.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use super::embedded::{EmbeddedFile, RUNTIME, Runner, digest_of_files};
use super::launch::JvmLaunch;
use super::tool::read_paths_as_utf_8;
use crate::digest::short_digest;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::files::entries_of;
use crate::sandbox::{
    Process, Sandbox, last_lines, note_use, prune, read_log, stop_if_disk_is_full,
};

const SHOWN_LINES: usize = 20;
/// The runner is compiled once for each set of test frameworks, to about 100 KB.
const MOST_CACHED_VERSIONS: usize = 200;

/// The package `__firmcov`, which probed sources call.
pub(crate) struct Runtime {
    pub classes: PathBuf,
    pub jar: PathBuf,
}

pub(crate) fn runtime(sandbox: &Sandbox) -> Result<Runtime> {
    let folder = cached(sandbox, "runtime", &digest_of_files(RUNTIME), |folder| {
        compile(folder, RUNTIME, &[], None)?;
        let mut jar = jdk_tool("jar", None);
        jar.args(["cf0", "runtime.jar", "-C", "classes", "__firmcov"]);
        match failure_of(&mut jar, folder)? {
            Some(log) => Err(Error::input(format!("the JDK's jar failed:\n{log}"))),
            None => Ok(()),
        }
    })?;
    Ok(Runtime {
        classes: folder.join("classes"),
        jar: folder.join("runtime.jar"),
    })
}

/// The classes of the runner, compiled against the project's own version of its test framework.
pub(super) fn runner_classes(sandbox: &Sandbox, launch: &JvmLaunch) -> Result<PathBuf> {
    let sources = Runner::for_launch(launch).sources;
    let mut key = digest_of_files(&sources);
    for library in launch.libraries() {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        if name.contains("junit") || name.contains("testng") {
            key += &name;
        }
    }

    let mut classpath = vec![runtime(sandbox)?.jar];
    classpath.extend(launch.libraries().cloned());
    let folder = cached(sandbox, "runner", &key, |folder| {
        compile(folder, &sources, &classpath, Some(&launch.java))
    });
    match folder {
        Ok(folder) => Ok(folder.join("classes")),
        Err(cause) if cause.kind() == ErrorKind::Input => Err(Error::input(format!(
            "cannot drive the tests of {}: firmcov needs JUnit 3.8, JUnit 4.8 or later, or TestNG \
             6.10 or later; {cause}",
            launch.module
        ))),
        Err(cause) => Err(cause),
    }
}

/// A folder that `fill` fills once for each `key`. It appears whole or not at all, so runs may
/// share it.
pub(crate) fn cached(
    sandbox: &Sandbox,
    name: &str,
    key: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    static FILLING: Mutex<()> = Mutex::new(());
    let _turn = FILLING.lock().unwrap_or_else(PoisonError::into_inner);

    let cache = cache_folder(sandbox);
    let folder = cache.join(format!("{name}-{}", short_digest(key.as_bytes())));
    if folder.is_dir() {
        // In a cache that several users share, only the folder's owner can note its use.
        let _ = note_use(&folder);
        return Ok(folder);
    }
    prune_versions_of(name, &cache)?;

    let draft = tempfile::tempdir_in(&cache).on("write to", &cache)?;
    fill(draft.path())?;
    let moved = fs::rename(draft.path(), &folder);
    // Another run may have been quicker.
    if !folder.is_dir() {
        moved.on("create", &folder)?;
    }
    Ok(folder)
}

fn prune_versions_of(name: &str, cache: &Path) -> Result<()> {
    let mut versions = Vec::new();
    for entry_name in entries_of(cache)?.into_keys() {
        if entry_name
            .to_string_lossy()
            .starts_with(&format!("{name}-"))
        {
            versions.push(cache.join(entry_name));
        }
    }
    prune(versions, MOST_CACHED_VERSIONS)
}

/// The user's cache, since nothing in it depends on the project; failing that, the project's.
fn cache_folder(sandbox: &Sandbox) -> PathBuf {
    let user_cache = match env::var_os("XDG_CACHE_HOME").map(PathBuf::from) {
        Some(folder) if folder.is_absolute() => Some(folder),
        _ => env::home_dir().map(|home| home.join(".cache")),
    };
    match user_cache.map(|cache| cache.join("firmcov/java")) {
        Some(folder) if is_writable(&folder) => folder,
        _ => sandbox.shared.clone(),
    }
}

fn is_writable(folder: &Path) -> bool {
    fs::create_dir_all(folder).is_ok() && tempfile::tempfile_in(folder).is_ok()
}

/// Compiles `sources` into `folder/classes`, for Java 8 and later.
pub(crate) fn compile(
    folder: &Path,
    sources: &[EmbeddedFile],
    classpath: &[PathBuf],
    java: Option<&Path>,
) -> Result<()> {
    fs::create_dir(folder.join("classes")).on("write to", folder)?;
    for source in sources {
        fs::write(folder.join(source.name), source.text).on("write to", folder)?;
    }
    let class_path_file = write_argument_file(folder, "-cp", &search_path(classpath)?)?;

    let mut failure = String::new();
    // The javac of Java 8 lacks the option.
    for release in [&["--release", "8"][..], &[]] {
        let mut javac = jdk_tool("javac", java);
        javac
            .args(release)
            .args(["-nowarn", "-proc:none", "-implicit:none"])
            .args(["-encoding", "UTF-8", "-d", "classes"])
            .arg(&class_path_file)
            .args(sources.iter().map(|source| source.name));
        match failure_of(&mut javac, folder)? {
            Some(log) => failure = log,
            None => return Ok(()),
        }
    }
    Err(Error::input(format!(
        "javac cannot compile firmcov's own classes:\n{failure}"
    )))
}

pub(super) fn search_path(entries: &[PathBuf]) -> Result<OsString> {
    env::join_paths(entries).map_err(|cause| {
        Error::input(format!(
            "Java cannot take this class path ({cause}); move the project: {entries:?}"
        ))
    })
}

/// For a value that may be too long for a command line. Gives the argument that names the file.
pub(super) fn write_argument_file(folder: &Path, option: &str, value: &OsString) -> Result<String> {
    let file = folder.join(format!("argument{option}"));
    let value = value.to_string_lossy();
    let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
    fs::write(&file, format!("{option} \"{escaped}\"")).on("write", &file)?;
    Ok(format!("@{}", file.display()))
}

/// The tool beside `java`, or in `JAVA_HOME`, or on the `PATH`.
fn jdk_tool(name: &str, java: Option<&Path>) -> Command {
    let beside_java = java.map(|java| java.with_file_name(name));
    let in_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin").join(name));
    let found = beside_java
        .into_iter()
        .chain(in_home)
        .find(|tool| tool.is_file());

    let mut command = Command::new(found.unwrap_or_else(|| name.into()));
    command.arg("-J-XX:TieredStopAtLevel=1");
    command
}

/// Runs a tool in `folder`, and gives the end of its output if it fails.
fn failure_of(command: &mut Command, folder: &Path) -> Result<Option<String>> {
    let log_file = folder.join("log");
    read_paths_as_utf_8(command);
    let ended = Process::spawn(command.current_dir(folder), &log_file)?.wait()?;
    if ended.succeeded() {
        return Ok(None);
    }

    let log = read_log(&log_file)?;
    stop_if_disk_is_full(folder, &log)?;
    Ok(Some(last_lines(&log, SHOWN_LINES).to_owned()))
}
