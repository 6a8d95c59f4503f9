//! Starts javac for a recorded compilation, tuned for a life of about a second.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::compiling::cached;
use super::embedded::RUNTIME;
use super::launch::JVM_OPTIONS;
use super::steps::Compilation;
use super::tool::{BUILD_JVM_OPTIONS, read_paths_as_utf_8};
use crate::digest::digest_of;
use crate::error::{IoContext, Result};
use crate::files::remove;
use crate::os::FileStamp;
use crate::project::tool::build_timed_out;
use crate::sandbox::{Process, Sandbox, read_log};

const ARCHIVE: &str = "javac.jsa";

/// Compiles `sources` with the options of `compilation`. False if javac rejects them.
pub(super) fn compile_as(
    compilation: &Compilation,
    sources: &[&PathBuf],
    sandbox: &Sandbox,
    time_limit: Duration,
) -> Result<bool> {
    let mut words = String::new();
    for argument in &compilation.arguments {
        words += &quoted(argument);
    }
    for source in sources {
        words += &quoted(&source.to_string_lossy());
    }
    let argument_file = sandbox.scratch.join("javac-arguments");
    fs::write(&argument_file, words).on("write", &argument_file)?;

    let mut javac = command(&compilation.javac);
    let archive = class_archive(sandbox, &compilation.javac)?;
    if archive.is_file() {
        javac.arg(format!("-J-XX:SharedArchiveFile={}", archive.display()));
    }
    javac
        .arg(format!("@{}", argument_file.display()))
        .current_dir(&compilation.working_folder);

    let log_file = sandbox.scratch.join("javac-log");
    let ended = Process::spawn(&mut javac, &log_file)?.wait_at_most(time_limit)?;
    if ended.killed {
        let said = sandbox.in_users_terms(&read_log(&log_file)?);
        return Err(build_timed_out(time_limit, &said));
    }
    Ok(ended.succeeded())
}

fn quoted(word: &str) -> String {
    let escaped = word
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n");
    format!("\"{escaped}\"\n")
}

fn command(javac: &Path) -> Command {
    let mut command = Command::new(javac);
    read_paths_as_utf_8(&mut command);
    // Only the launcher reads it, which the build tools go around.
    command.env_remove("JDK_JAVAC_OPTIONS");
    command.args(BUILD_JVM_OPTIONS.map(|option| format!("-J{option}")));

    // A JVM refuses two collectors.
    let users_options = [JVM_OPTIONS, "_JAVA_OPTIONS"].map(|it| env::var(it).unwrap_or_default());
    if !users_options.concat().contains("GC") {
        command.arg("-J-XX:+UseSerialGC");
    }
    command
}

/// javac's own classes, for its JVM to map instead of loading them. There is no such file if the
/// JDK can't write one, as before version 13.
fn class_archive(sandbox: &Sandbox, javac: &Path) -> Result<PathBuf> {
    let stamp = FileStamp::of(&fs::metadata(javac).on("open", javac)?);
    let folder = cached(sandbox, "javac", &digest_of(&stamp), |folder| {
        for source in RUNTIME {
            fs::write(folder.join(source.name), source.text).on("write to", folder)?;
        }
        let mut sample = command(javac);
        sample
            .arg(format!("-J-XX:ArchiveClassesAtExit={ARCHIVE}"))
            .args(["--release", "8", "-g", "-encoding", "UTF-8", "-d", "."])
            .args(RUNTIME.iter().map(|source| source.name))
            .current_dir(folder);
        let ended = Process::spawn(&mut sample, &folder.join("log"))?.wait()?;
        // A JVM may crash on an archive that is cut short.
        if !ended.succeeded() {
            remove(&folder.join(ARCHIVE))?;
        }
        Ok(())
    })?;
    Ok(folder.join(ARCHIVE))
}
