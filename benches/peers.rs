//! Both engines beside the peer's own coverage run, cold and after a one-line edit: the best of
//! three.
//!
//! `cargo bench --bench peers -- PROJECT...` takes Cargo and Maven projects. Without any it takes
//! two of its own, whose one test spends its time in a hot loop.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use walkdir::WalkDir;

const JACOCO: &str = "org.jacoco:jacoco-maven-plugin:0.8.16";
const TRIES: usize = 3;

const RUST: [(&str, &str); 2] = [
    (
        "Cargo.toml",
        "[package]\nname = \"hot\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[workspace]\n",
    ),
    (
        "src/lib.rs",
        "pub fn steps(mut n: u64) -> u64 {
            let mut steps = 0;
            while n != 1 {
                if n % 2 == 0 && n >= 2 { n /= 2; } else { n = 3 * n + 1; }
                steps += 1;
            }
            steps
        }
        #[test] fn sums() { assert!((1..1_000_000).map(steps).sum::<u64>() > 0); }\n",
    ),
];

const JAVA: [(&str, &str); 3] = [
    ("pom.xml", include_str!("../corpora/pom.xml")),
    (
        "src/main/java/Hot.java",
        "class Hot { static long steps(long n) {
            long steps = 0;
            while (n != 1) {
                if (n % 2 == 0 && n >= 2) n /= 2; else n = 3 * n + 1;
                steps++;
            }
            return steps;
        } }\n",
    ),
    (
        "src/test/java/HotTest.java",
        "class HotTest { @org.junit.jupiter.api.Test void sums() {
            org.junit.jupiter.api.Assertions.assertTrue(java.util.stream.LongStream.range(1, 5_000_000).map(Hot::steps).sum() > 0);
        } }\n",
    ),
];

struct File {
    /// Relative to the project.
    path: PathBuf,
    content: Vec<u8>,
}

struct Project {
    name: String,
    files: Vec<File>,
}

#[derive(Clone, Copy, Debug)]
enum Runner {
    Peer,
    OnePass,
    Rerun,
}

/// Wall times in seconds.
#[derive(Clone, Copy)]
struct Times {
    cold: f64,
    /// After a function is added to the largest source.
    after_edit: f64,
}

impl Times {
    const UNMEASURED: Self = Self {
        cold: f64::INFINITY,
        after_edit: f64::INFINITY,
    };

    fn keep_best(&mut self, other: Self) {
        self.cold = self.cold.min(other.cold);
        self.after_edit = self.after_edit.min(other.after_edit);
    }
}

fn main() {
    let mut projects = Vec::new();
    for argument in std::env::args().skip(1) {
        if !argument.starts_with('-') {
            projects.push(Project::read(&argument));
        }
    }
    if projects.is_empty() {
        projects.push(Project::of("hot loop in Rust", &RUST));
        projects.push(Project::of("hot loop in Java", &JAVA));
    }

    for project in projects {
        let mut peer = Times::UNMEASURED;
        let mut one_pass = Times::UNMEASURED;
        let mut rerun = Times::UNMEASURED;
        // By turns, so that a busy machine slows all alike.
        for _ in 0..TRIES {
            peer.keep_best(project.times(Runner::Peer));
            one_pass.keep_best(project.times(Runner::OnePass));
            rerun.keep_best(project.times(Runner::Rerun));
        }

        print!("{}, cold: ", project.name);
        print_ratios(peer.cold, one_pass.cold, rerun.cold);
        print!("{}, after an edit: ", project.name);
        print_ratios(peer.after_edit, one_pass.after_edit, rerun.after_edit);
    }
}

fn print_ratios(peer: f64, one_pass: f64, rerun: f64) {
    println!(
        "peer {peer:.2} s, one-pass {:.2}x, rerun {:.2}x",
        one_pass / peer,
        rerun / peer
    );
}

impl Project {
    fn of(name: &str, texts: &[(&str, &str)]) -> Self {
        let mut files = Vec::new();
        for &(path, text) in texts {
            files.push(File {
                path: path.into(),
                content: text.into(),
            });
        }
        Self {
            name: name.into(),
            files,
        }
    }

    fn read(root: &str) -> Self {
        let walk = WalkDir::new(root)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| {
                !["target", ".firmcov", ".git"]
                    .iter()
                    .any(|name| entry.file_name() == *name)
            });

        let mut files = Vec::new();
        for entry in walk {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                files.push(File {
                    content: fs::read(&path).unwrap(),
                    path: path.strip_prefix(root).unwrap().into(),
                });
            }
        }
        Self {
            name: root.into(),
            files,
        }
    }

    fn is_rust(&self) -> bool {
        self.files
            .iter()
            .any(|file| file.path == Path::new("Cargo.toml"))
    }

    fn times(&self, runner: Runner) -> Times {
        let folder = tempfile::tempdir().unwrap();
        for file in &self.files {
            let path = folder.path().join(&file.path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, &file.content).unwrap();
        }

        let cold = self.time(runner, folder.path());
        self.edit_largest_source(folder.path());
        let after_edit = self.time(runner, folder.path());
        Times { cold, after_edit }
    }

    fn time(&self, runner: Runner, folder: &Path) -> f64 {
        let mut command = self.command(runner);
        command.current_dir(folder).env_remove("CARGO_TARGET_DIR");

        let start = Instant::now();
        let output = command.output().unwrap();
        let seconds = start.elapsed().as_secs_f64();

        let said = [output.stdout, output.stderr].concat();
        assert!(
            output.status.success(),
            "{runner:?}: {}",
            String::from_utf8_lossy(&said)
        );
        seconds
    }

    fn command(&self, runner: Runner) -> Command {
        let firmcov = std::env::var("FIRMCOV").unwrap_or(env!("CARGO_BIN_EXE_firmcov").into());
        let maven_arguments = format!("-B -q {JACOCO}:prepare-agent test {JACOCO}:report");
        let (program, arguments) = match runner {
            Runner::Peer if self.is_rust() => {
                ("env", "RUSTFLAGS=-Cinstrument-coverage cargo test --tests")
            }
            Runner::Peer => ("mvn", maven_arguments.as_str()),
            Runner::OnePass => (firmcov.as_str(), "run --engine=one-pass"),
            Runner::Rerun => (firmcov.as_str(), "run --engine=rerun"),
        };

        let mut command = Command::new(program);
        command.args(arguments.split(' '));
        command
    }

    fn edit_largest_source(&self, folder: &Path) {
        let sources = if self.is_rust() {
            "src"
        } else {
            "src/main/java"
        };
        let addition = if self.is_rust() {
            "#[allow(dead_code)] fn edited() -> u8 { 1 }\n"
        } else {
            "class Edited { int one() { return 1; } }\n"
        };

        let largest = self
            .files
            .iter()
            .filter(|file| file.path.starts_with(sources))
            .max_by_key(|file| file.content.len())
            .unwrap();
        let edited = [&largest.content, addition.as_bytes()].concat();
        fs::write(folder.join(&largest.path), edited).unwrap();
    }
}
