//! Running the binary, and writing small projects for it.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use serde_json::Value;

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(
            said,
            "no word of {text:?} in\n{}\n{}",
            self.stdout, self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|cause| panic!("{cause}:\n{}\n{}", self.stdout, self.stderr))
    }
}

/// A file or folder of this repository.
pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Installs the programs that the tests need, unless `FIRMCOV_NO_INSTALL` is set. The functions
/// here call it; a test does so itself if it first looks for a program.
pub fn set_up() {
    static ONCE: Once = Once::new();
    if std::env::var_os("FIRMCOV_NO_INSTALL").is_some() {
        return;
    }
    ONCE.call_once(|| {
        let script = in_checkout(".ci/install");
        // Under nextest, each test has its own process.
        let lock = File::open(&script).unwrap();
        lock.lock().unwrap();

        let status = Command::new("bash").arg(&script).status();
        if !status.is_ok_and(|status| status.success()) {
            // The other tests can still run. `eprintln!` would be hidden if this one passes.
            let warning = "warning: .ci/install failed, so tests that need its programs will too\n";
            io::stderr().write_all(warning.as_bytes()).unwrap();
        }
    });
}

/// `FIRMCOV` names another build to test, such as an optimised one.
pub fn binary() -> OsString {
    set_up();
    std::env::var_os("FIRMCOV").unwrap_or(env!("CARGO_BIN_EXE_firmcov").into())
}

pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(binary());
    command.current_dir(folder).env("LC_ALL", "C.UTF-8");
    // The JVMs of these small projects end before their optimising compiler pays.
    command.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
    // The tests may themselves run in the CI of a pull request.
    for variable in [
        "GITHUB_REF",
        "GITHUB_HEAD_REF",
        "CHANGE_ID",
        "CI_MERGE_REQUEST_IID",
        "CI_COMMIT_REF_NAME",
        "BRANCH_NAME",
        "GIT_BRANCH",
    ] {
        command.env_remove(variable);
    }
    command
}

pub fn finish(command: &mut Command) -> Ran {
    set_up();
    let output = command.output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

pub fn firmcov(folder: &Path, arguments: &[impl AsRef<OsStr>]) -> Ran {
    finish(command(folder).args(arguments))
}

pub fn write(root: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

pub fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    set_up();
    let root = tempfile::tempdir().unwrap();
    write(root.path(), files);
    root
}

/// Commits all of `root`, which becomes a repository if it isn't one, and tags the commit.
pub fn commit(root: &Path, tag: &str) {
    for step in [
        &["init", "-q"][..],
        &["add", "-A"],
        &["commit", "-qm", tag],
        &["tag", tag],
    ] {
        let author = [
            "-c",
            "user.name=Tester",
            "-c",
            "user.email=tester@example.com",
        ];
        finish(
            Command::new("git")
                .current_dir(root)
                .args(author)
                .args(step),
        )
        .exits(0);
    }
}

pub const MANIFEST: &str =
    "[package]\nname = \"sample\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[workspace]\n";

pub const POM: &str = include_str!("../../corpora/pom.xml");
