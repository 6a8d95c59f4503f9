//! A temporary copy of a project, in which commands are timed.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

const JACOCO: &str = "org.jacoco:jacoco-maven-plugin:0.8.16";

pub struct Checkout {
    pub name: String,
    folder: TempDir,
    /// For each `firmcov run`.
    flags: Vec<String>,
}

pub struct Finished {
    /// Wall time.
    pub seconds: f64,
    /// Of the command and of all that it started, user and system.
    pub cpu_seconds: f64,
    pub stdout: String,
}

impl Checkout {
    pub fn of(name: &str, files: &[(&str, &str)]) -> Self {
        let checkout = Self {
            name: name.into(),
            folder: tempfile::tempdir().unwrap(),
            flags: Vec::new(),
        };
        for (path, text) in files {
            let path = checkout.root().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        checkout
    }

    /// Without anything that was built.
    pub fn copy_of(name: &str, source: &Path, flags: &[String]) -> Self {
        let mut checkout = Self::of(name, &[]);
        checkout.flags = flags.to_vec();
        let is_built = |it: &DirEntry| it.file_name() == "target" || it.file_name() == ".firmcov";
        let walk = WalkDir::new(source).into_iter();
        for entry in walk.filter_entry(|entry| !is_built(entry)) {
            let path = entry.unwrap().into_path();
            let copy = checkout.root().join(path.strip_prefix(source).unwrap());
            if path.is_symlink() {
                std::os::unix::fs::symlink(path.read_link().unwrap(), copy).unwrap();
            } else if path.is_dir() {
                fs::create_dir_all(copy).unwrap();
            } else {
                fs::copy(path, copy).unwrap();
            }
        }
        checkout
    }

    pub fn copy(&self) -> Self {
        Self::copy_of(&self.name, self.root(), &self.flags)
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn is_rust(&self) -> bool {
        self.root().join("Cargo.toml").is_file()
    }

    pub fn firmcov(&self, arguments: &[&str]) -> Finished {
        self.try_firmcov(arguments)
            .unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn try_firmcov(&self, arguments: &[&str]) -> Result<Finished, String> {
        let mut command = firmcov_command();
        self.try_run(command.arg("run").args(&self.flags).args(arguments))
    }

    pub fn mutate(&self, arguments: &[&str]) -> Finished {
        let mut command = firmcov_command();
        self.run(command.arg("mutate").args(arguments).args(&self.flags))
    }

    /// The JSON that the last run gave.
    pub fn last_report(&self) -> Value {
        let report = self.run(firmcov_command().args(["report", "--json"]));
        serde_json::from_str(&report.stdout).unwrap()
    }

    pub fn peer(&self) -> Finished {
        if self.is_rust() {
            return self.cargo_test(&[]);
        }
        let goals = format!("-B -q {JACOCO}:prepare-agent test {JACOCO}:report");
        self.run(Command::new("mvn").args(goals.split(' ')))
    }

    pub fn cargo_test(&self, arguments: &[&str]) -> Finished {
        let mut command = Command::new("cargo");
        command.args(["test", "--workspace", "--tests"]);
        command.env("RUSTFLAGS", "-Cinstrument-coverage");
        // As cargo-llvm-cov does; otherwise each process leaves a file among the sources.
        let folder = self.root().join("target/profiles");
        // It removes earlier ones too: those of code before an edit can't be merged.
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        let profiles = folder.join("%4m.profraw");
        self.run(command.env("LLVM_PROFILE_FILE", profiles).args(arguments))
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        self.run(Command::new("git").args(arguments)).stdout
    }

    pub fn run(&self, command: &mut Command) -> Finished {
        self.try_run(command)
            .unwrap_or_else(|error| panic!("{error}"))
    }

    fn try_run(&self, command: &mut Command) -> Result<Finished, String> {
        command.current_dir(self.root());
        command.env_remove("CARGO_TARGET_DIR");

        let (start, cpu_before) = (Instant::now(), cpu_seconds_of_children());
        let output = command.output().unwrap();
        let seconds = start.elapsed().as_secs_f64();

        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        let stderr = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            return Err(format!("{command:?}: {stdout}{stderr}"));
        }
        Ok(Finished {
            seconds,
            cpu_seconds: cpu_seconds_of_children() - cpu_before,
            stdout,
        })
    }
}

fn firmcov_command() -> Command {
    Command::new(std::env::var("FIRMCOV").unwrap_or(env!("CARGO_BIN_EXE_firmcov").into()))
}

/// Of those that have ended and been waited for, with their own.
fn cpu_seconds_of_children() -> f64 {
    // SAFETY: all zeros are a valid `rusage`, which the call only fills in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}
