//! firmcov's own time and memory on generated sources of 10,000 and 100,000 lines, with a test for each 20 lines.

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

fn write_sources(root: &Path, lines: usize) {
    let java = BODY
        .replace("let mut total: i32", "int total")
        .replace("let odd", "boolean odd")
        .replace("step in 0..3", "(int step = 0; step < 3; step++)");
    let (mut modules, mut tests) = (String::from("#![allow(unused_parens)]\n"), String::new());
    ["rust/src", "rust/tests", "java"]
        .iter()
        .for_each(|folder| fs::create_dir_all(root.join(folder)).unwrap());
    for file in 0..lines / LINES_A_FUNCTION / FUNCTIONS_A_FILE {
        let each = |text: &str| {
            (0..FUNCTIONS_A_FILE)
                .map(|number| text.replace('@', &number.to_string()))
                .collect::<String>()
        };
        fs::write(
            root.join(format!("rust/src/m{file}.rs")),
            each(&format!("pub fn f@(a: i32, b: i32) -> i32 {{\n{BODY}")),
        )
        .unwrap();
        fs::write(
            root.join(format!("java/M{file}.java")),
            format!(
                "class M{file} {{ {}}}",
                each(&format!("int f@(int a, int b) {{\n{java}"))
            ),
        )
        .unwrap();
        modules += &format!("pub mod m{file};\n");
        // Each test also runs a whole file that all share.
        tests += &each(&format!(
            "#[test] fn t{file}_@() {{ shared(); assert!(large::m{file}::f@(1, 2) >= 0); }}\n"
        ));
    }
    let shared: String = (0..FUNCTIONS_A_FILE)
        .map(|number| format!("large::m0::f{number}(2, 1); "))
        .collect();
    fs::write(root.join("rust/src/lib.rs"), modules).unwrap();
    fs::write(
        root.join("rust/tests/all.rs"),
        format!("fn shared() {{ {shared} }}\n{tests}"),
    )
    .unwrap();
    fs::write(
        root.join("rust/Cargo.toml"),
        "[package]\nname = \"large\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[workspace]\n",
    )
    .unwrap();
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
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        });
        kib = peak.unwrap_or(kib);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(
        child.wait().unwrap().success(),
        "firmcov {arguments} failed"
    );
    println!(
        "{lines} lines, firmcov {arguments}: {:.2} s, {} MiB",
        start.elapsed().as_secs_f64(),
        kib / 1024
    );
}

fn main() {
    for lines in [10_000, 100_000] {
        let root = tempfile::tempdir().unwrap();
        write_sources(root.path(), lines);
        for arguments in [
            "transform rust/src --json",
            "transform java --json",
            "run rust",
        ] {
            measure(root.path(), lines, arguments);
        }
    }
}
