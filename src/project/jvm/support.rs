//! firmcov's own Java code, compiled by the user's JDK once and then cached.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use super::launch::{Framework, Launch, search_path};
use crate::digest::short_digest;
use crate::error::{Error, IoContext, Result};
use crate::sandbox::{Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};

/// A file's name and its text.
pub(crate) type Source = (&'static str, &'static str);

macro_rules! embedded {
    ($folder:literal, $name:literal) => {
        (
            concat!($name, ".java"),
            include_str!(concat!(
                "../../probe/runtime/java/__firmcov/",
                $folder,
                $name,
                ".java"
            )),
        )
    };
}

const RUNTIME: [Source; 2] = [embedded!("", "Hits"), embedded!("", "P")];
pub(crate) const RECORDS: Source = embedded!("runner/", "Records");
const RUNNER: [Source; 6] = [
    RECORDS,
    embedded!("runner/", "Case"),
    embedded!("runner/", "Framework"),
    embedded!("runner/", "Journal"),
    embedded!("runner/", "Main"),
    embedded!("runner/", "Plan"),
];
const PLATFORM: Source = embedded!("runner/", "PlatformTests");
const JUNIT_4: Source = embedded!("runner/", "JUnit4Tests");
const TEST_NG: Source = embedded!("runner/", "TestNgTests");

/// The package `__firmcov`, which probed sources call.
pub(crate) struct Runtime {
    pub classes: PathBuf,
    pub jar: PathBuf,
}

pub(crate) fn runtime(sandbox: &Sandbox) -> Result<Runtime> {
    let folder = cached(sandbox, "runtime", &digest(&RUNTIME), |folder| {
        compile(folder, &RUNTIME, &[], None)?;
        let mut jar = jdk_tool("jar", None);
        jar.args(["cf0", "runtime.jar", "-C", "classes", "__firmcov"]);
        run(&mut jar, folder)?.map_err(|log| Error::input(format!("the JDK's jar failed:\n{log}")))
    })?;
    Ok(Runtime {
        classes: folder.join("classes"),
        jar: folder.join("runtime.jar"),
    })
}

/// The classes of the runner, compiled against the project's own version of its test framework.
pub(super) fn runner(sandbox: &Sandbox, launch: &Launch) -> Result<PathBuf> {
    let name = |path: &PathBuf| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let libraries = [&launch.classpath[..], &launch.module_path[..]].concat();
    let mut versions: Vec<String> = libraries.iter().map(name).collect();
    versions.retain(|name| name.contains("junit") || name.contains("testng"));
    let has_vintage = versions
        .iter()
        .any(|name| name.starts_with("junit-vintage-engine"));
    let drivers: &[Source] = match launch.framework {
        Framework::Platform if has_vintage => &[PLATFORM, JUNIT_4],
        Framework::Platform => &[PLATFORM],
        Framework::JUnit4 => &[JUNIT_4],
        Framework::TestNg => &[TEST_NG],
    };
    let sources = [&RUNNER[..], drivers].concat();
    let classpath = [vec![runtime(sandbox)?.jar], libraries].concat();
    let folder = cached(
        sandbox,
        "runner",
        &(digest(&sources) + &versions.join(" ")),
        |folder| {
            compile(folder, &sources, &classpath, Some(&launch.java)).map_err(|cause| match cause.kind() {
            crate::ErrorKind::Input => Error::input(format!(
                "cannot drive the tests of {}: firmcov needs JUnit 4.8 or later, or TestNG 6.10 or later; {cause}",
                launch.module
            )),
            _ => cause,
        })
        },
    )?;
    Ok(folder.join("classes"))
}

pub(crate) fn digest(sources: &[Source]) -> String {
    short_digest(
        sources
            .iter()
            .map(|(_, text)| *text)
            .collect::<String>()
            .as_bytes(),
    )
}

/// A folder that `make` fills once for each `key`. It appears whole or not at all, so runs may share it.
pub(crate) fn cached(
    sandbox: &Sandbox,
    name: &str,
    key: &str,
    make: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    static MAKING: Mutex<()> = Mutex::new(());
    let cache = cache_folder(sandbox);
    let folder = cache.join(format!("{name}-{}", short_digest(key.as_bytes())));
    let _turn = MAKING.lock().unwrap_or_else(PoisonError::into_inner);
    if !folder.is_dir() {
        let draft = tempfile::tempdir_in(&cache).on("write to", &cache)?;
        make(draft.path())?;
        let moved = fs::rename(draft.path(), &folder);
        if !folder.is_dir() {
            moved.on("create", &folder)?;
        }
    }
    Ok(folder)
}

/// The user's cache, since nothing in it depends on the project; failing that, the project's.
pub(crate) fn cache_folder(sandbox: &Sandbox) -> PathBuf {
    let named = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute());
    let folder = named
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .map(|cache| cache.join("firmcov/java"));
    let is_writable = |folder: &PathBuf| {
        fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempfile_in(folder))
            .is_ok()
    };
    folder
        .filter(is_writable)
        .unwrap_or_else(|| sandbox.shared.clone())
}

/// Compiles `sources` into `folder/classes`, for Java 8 and later.
pub(crate) fn compile(
    folder: &Path,
    sources: &[Source],
    classpath: &[PathBuf],
    java: Option<&Path>,
) -> Result<()> {
    fs::create_dir(folder.join("classes")).on("write to", folder)?;
    for (name, text) in sources {
        fs::write(folder.join(name), text).on("write to", folder)?;
    }
    let mut log = String::new();
    // The javac of Java 8 lacks the option.
    for release in [&["--release", "8"][..], &[]] {
        let mut javac = jdk_tool("javac", java);
        javac.args(release).args([
            "-nowarn",
            "-proc:none",
            "-implicit:none",
            "-encoding",
            "UTF-8",
            "-d",
            "classes",
        ]);
        javac
            .env("CLASSPATH", search_path(classpath))
            .args(sources.iter().map(|(name, _)| name));
        match run(&mut javac, folder)? {
            Ok(()) => return Ok(()),
            Err(said) => log = said,
        }
    }
    Err(Error::input(format!(
        "javac cannot compile firmcov's own classes:\n{log}"
    )))
}

/// The tool beside `java`, or in `JAVA_HOME`, or on the `PATH`.
fn jdk_tool(name: &str, java: Option<&Path>) -> Command {
    let in_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin").join(name));
    let found = java
        .map(|java| java.with_file_name(name))
        .into_iter()
        .chain(in_home)
        .find(|tool| tool.is_file());
    let mut command = Command::new(found.unwrap_or_else(|| name.into()));
    command.arg("-J-XX:TieredStopAtLevel=1");
    command
}

/// The end of the tool's output, if it fails.
fn run(command: &mut Command, folder: &Path) -> Result<std::result::Result<(), String>> {
    let log = folder.join("log");
    super::tool::read_paths_as_utf_8(command);
    if Process::spawn(command.current_dir(folder), &log)?
        .wait()?
        .succeeded()
    {
        return Ok(Ok(()));
    }
    let said = read_log(&log)?;
    stop_if_disk_is_full(folder, &said)?;
    Ok(Err(last_lines(&said, 20).to_owned()))
}
