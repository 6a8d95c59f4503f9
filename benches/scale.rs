//! firmcov's own time and memory on generated sources of 10,000 and 100,000 lines, with a test for
//! each 20 lines.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const FUNCTIONS_A_FILE: usize = 50;
const LINES_A_FUNCTION: usize = 20;

/// A site of each default rule, in the Rust spelling. `@` is the function's number.
const BODY: &str = "    let mut total: i32 = @;
    let odd = a % 2 == 1 || b < 0;
    for step in 0..3 {
        total += step * a;
    }
    if (odd && total > b) {
        total -= 1;
    } else {
        total += 2;
    }
    total *= 3;
    if (a >= b) {
        return total;
    }
    if (total < 0 || total > 900) {
        total = 0;
    }
    return total + a;
}
";

const MANIFEST: &str =
    "[package]\nname = \"large\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[workspace]\n";

/// A copy of `template` for each function of a file, with its number in place of `@`.
fn for_each_function(template: &str) -> String {
    (0..FUNCTIONS_A_FILE)
        .map(|number| template.replace('@', &number.to_string()))
        .collect()
}

fn write_java(root: &Path, files: usize) {
    let body = BODY
        .replace("let mut total: i32", "int total")
        .replace("let odd", "boolean odd")
        .replace("step in 0..3", "(int step = 0; step < 3; step++)");
    let methods = for_each_function(&format!("int f@(int a, int b) {{\n{body}"));

    fs::create_dir_all(root).unwrap();
    for file in 0..files {
        let class = format!("class M{file} {{ {methods}}}");
        fs::write(root.join(format!("M{file}.java")), class).unwrap();
    }
}

fn write_rust(root: &Path, files: usize) {
    let functions = for_each_function(&format!("pub fn f@(a: i32, b: i32) -> i32 {{\n{BODY}"));
    fs::create_dir_all(root.join("src")).unwrap();
    fs::create_dir_all(root.join("tests")).unwrap();

    // Each test also runs a whole file that all share.
    let shared_calls = for_each_function("large::m0::f@(2, 1); ");
    let mut tests = format!("fn shared() {{ {shared_calls} }}\n");
    let mut library = String::from("#![allow(unused_parens)]\n");
    for file in 0..files {
        fs::write(root.join(format!("src/m{file}.rs")), &functions).unwrap();
        library += &format!("pub mod m{file};\n");
        tests += &for_each_function(&format!(
            "#[test] fn t{file}_@() {{ shared(); assert!(large::m{file}::f@(1, 2) >= 0); }}\n"
        ));
    }

    fs::write(root.join("src/lib.rs"), library).unwrap();
    fs::write(root.join("tests/all.rs"), tests).unwrap();
    fs::write(root.join("Cargo.toml"), MANIFEST).unwrap();
}

/// `None` once the process has ended.
fn peak_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.split_whitespace().next()?.parse().ok()
}

/// Prints the wall time, and the peak memory of firmcov without its children.
fn measure(root: &Path, lines: usize, arguments: &str) {
    let firmcov = std::env::var("FIRMCOV").unwrap_or(env!("CARGO_BIN_EXE_firmcov").into());
    let start = Instant::now();
    let mut child = Command::new(firmcov)
        .args(arguments.split(' '))
        .current_dir(root)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut kib = 0;
    while child.try_wait().unwrap().is_none() {
        kib = peak_kib(child.id()).unwrap_or(kib);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(
        child.wait().unwrap().success(),
        "firmcov {arguments} failed"
    );
    assert!(kib > 0, "the memory of a process could not be read");
    println!(
        "{lines} lines, firmcov {arguments}: {:.2} s, {} MiB",
        start.elapsed().as_secs_f64(),
        kib / 1024
    );
}

fn main() {
    for lines in [10_000, 100_000] {
        let root = tempfile::tempdir().unwrap();
        let files = lines / LINES_A_FUNCTION / FUNCTIONS_A_FILE;
        write_rust(&root.path().join("rust"), files);
        write_java(&root.path().join("java"), files);

        for arguments in [
            "transform rust/src --json",
            "transform java --json",
            "run rust",
        ] {
            measure(root.path(), lines, arguments);
        }
    }
}
