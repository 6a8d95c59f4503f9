//! Both engines beside the peer's own coverage run, cold and after a one-line edit: the best of three.
//!
//! `cargo bench --bench peers -- PROJECT...` takes Cargo and Maven projects. Without any it takes two of its own,
//! whose one test spends its time in a hot loop.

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

type Files = Vec<(PathBuf, Vec<u8>)>;

fn files_of(project: &Path) -> Files {
    let is_source = |entry: &walkdir::DirEntry| {
        !["target", ".firmcov", ".git"]
            .iter()
            .any(|name| entry.file_name() == *name)
    };
    let entries = WalkDir::new(project)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_source)
        .flatten();
    let file = |entry: walkdir::DirEntry| {
        Some((
            entry.path().strip_prefix(project).ok()?.into(),
            fs::read(entry.path()).ok()?,
        ))
    };
    entries.filter_map(file).collect()
}

fn command(runner: &str, is_rust: bool) -> Command {
    let firmcov = std::env::var("FIRMCOV").unwrap_or(env!("CARGO_BIN_EXE_firmcov").into());
    let (program, arguments) = match (runner, is_rust) {
        ("peer", true) => (
            "env",
            "RUSTFLAGS=-Cinstrument-coverage cargo test --tests".into(),
        ),
        ("peer", false) => (
            "mvn",
            format!("-B -q {JACOCO}:prepare-agent test {JACOCO}:report"),
        ),
        (engine, _) => (firmcov.as_str(), format!("run --engine={engine}")),
    };
    let mut command = Command::new(program);
    command
        .args(arguments.split(' '))
        .env_remove("CARGO_TARGET_DIR");
    command
}

/// The wall time in seconds of a cold run, and of one after a function is added to the largest source.
fn times(files: &Files, runner: &str) -> [f64; 2] {
    let folder = tempfile::tempdir().unwrap();
    for (path, content) in files {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), content).unwrap();
    }
    let is_rust = folder.path().join("Cargo.toml").exists();
    let time = || {
        let start = Instant::now();
        let output = command(runner, is_rust)
            .current_dir(folder.path())
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{runner}: {said}");
        start.elapsed().as_secs_f64()
    };
    let cold = time();
    let (root, line) = if is_rust {
        ("src", "#[allow(dead_code)] fn edited() -> u8 { 1 }\n")
    } else {
        (
            "src/main/java",
            "class Edited { int one() { return 1; } }\n",
        )
    };
    let (path, content) = files
        .iter()
        .filter(|(path, _)| path.starts_with(root))
        .max_by_key(|(_, content)| content.len())
        .unwrap();
    fs::write(
        folder.path().join(path),
        [content, line.as_bytes()].concat(),
    )
    .unwrap();
    [cold, time()]
}

fn main() {
    let given = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'));
    let mut projects: Vec<(String, Files)> = given
        .map(|path| (path.clone(), files_of(Path::new(&path))))
        .collect();
    if projects.is_empty() {
        let own = |files: &[(&str, &str)]| {
            files
                .iter()
                .map(|(path, text)| (path.into(), text.as_bytes().into()))
                .collect()
        };
        projects = vec![
            ("hot loop in Rust".into(), own(&RUST)),
            ("hot loop in Java".into(), own(&JAVA)),
        ];
    }
    for (name, files) in projects {
        let mut best = [[f64::INFINITY; 2]; 3];
        // By turns, so that a busy machine slows all alike.
        for _ in 0..TRIES {
            for (best, runner) in best.iter_mut().zip(["peer", "one-pass", "rerun"]) {
                best.iter_mut()
                    .zip(times(&files, runner))
                    .for_each(|(best, time)| *best = best.min(time));
            }
        }
        let [peer, derived, measured] = best;
        for (turn, when) in ["cold", "after an edit"].into_iter().enumerate() {
            let [derived, measured] = [derived, measured].map(|engine| engine[turn] / peer[turn]);
            println!(
                "{name}, {when}: peer {:.2} s, one-pass {derived:.2}x, rerun {measured:.2}x",
                peer[turn]
            );
        }
    }
}
