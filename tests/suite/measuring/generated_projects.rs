//! Projects of random programs, whose tests pass only if every program leaves the trace that it
//! leaves untouched.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::programs::{Generator, JAVA_TRACE, RUST_TRACE};
use super::programs_with_macros::RUST_MACROS;
use crate::support::{MANIFEST, POM, finish, write};

const PROGRAMS_A_FILE: usize = 25;

const RUST_TRACES: &str = r#"
fn traces(programs: &[fn(&trace::Trace, i32, i32) -> i32]) -> String {
    // Assertions fail on purpose, and a backtrace of each would take long.
    std::panic::set_hook(Box::new(|_| {}));
    let mut all = String::new();
    for program in programs {
        for a in 0..4 {
            let t = trace::Trace(std::cell::Cell::new(a as i64 + 1));
            let run = std::panic::AssertUnwindSafe(|| program(&t, a, 5 - 2 * a));
            all += &format!("{:?}/{} ", std::panic::catch_unwind(run).ok(), t.0.get());
        }
    }
    all
}
"#;

const JAVA_TRACES: &str = r#"
static String traces(Class<?> programs) throws Exception {
    StringBuilder all = new StringBuilder();
    for (int number = 0; number < programs.getDeclaredField("COUNT").getInt(null); number++) {
        var program = programs.getMethod("p" + number, Trace.class, int.class, int.class);
        for (int a = 0; a < 4; a++) {
            Trace t = new Trace();
            t.hash = a + 1;
            try {
                all.append(program.invoke(null, t, a, 5 - 2 * a));
            } catch (java.lang.reflect.InvocationTargetException thrown) {
                all.append(thrown.getCause().getClass().getName().length());
            }
            all.append('/').append(t.hash).append(' ');
        }
    }
    return all.toString();
}
"#;

/// The functions `p0`, `p1` and so on of one file.
fn functions(generator: &mut Generator) -> String {
    (0..PROGRAMS_A_FILE)
        .map(|number| generator.function(&format!("p{number}")))
        .collect()
}

fn output_of(folder: &Path, program: &str, arguments: &[&str]) -> String {
    let ran = finish(Command::new(program).current_dir(folder).args(arguments));
    ran.exits(0).stdout
}

pub fn rust_project(root: &Path, generator: &mut Generator, programs: usize, edition: &str) {
    let mut library = format!("#![allow(warnings)]\npub mod trace;\n{RUST_MACROS}");
    let mut calls = Vec::new();
    let mut prints = String::new();
    for file in 0..programs.div_ceil(PROGRAMS_A_FILE) {
        let module = format!("use crate::trace::*;\n{}", functions(generator));
        write(root, &[(&format!("src/m{file}.rs"), &module)]);
        library += &format!("pub mod m{file};\n");

        let names: Vec<String> = (0..PROGRAMS_A_FILE)
            .map(|number| format!("m{file}::p{number}"))
            .collect();
        let call = format!("traces(&[{}])", names.join(", "));
        prints += &format!("println!(\"{{}}\", {call});");
        calls.push(call);
    }

    let main = format!("{library}{RUST_TRACES}fn main() {{ {prints} }}");
    write(
        root,
        &[("src/trace.rs", RUST_TRACE), ("src/untouched.rs", &main)],
    );
    let compile = ["src/untouched.rs", "--edition", edition, "-o", "untouched"];
    output_of(root, "rustc", &compile);
    let expected = output_of(root, root.join("untouched").to_str().unwrap(), &[]);
    fs::remove_file(root.join("untouched")).unwrap();

    let mut suite = format!("use sample::*;\n{RUST_TRACES}");
    for (number, (call, trace)) in calls.iter().zip(expected.lines()).enumerate() {
        suite += &format!("#[test] fn t{number}() {{ assert_eq!({call}, {trace:?}); }}\n");
    }
    let manifest = MANIFEST.replace("2021", edition) + "\n[lib]\ntest = false\n";
    write(
        root,
        &[
            ("Cargo.toml", &manifest),
            ("src/lib.rs", &library),
            ("tests/suite.rs", &suite),
        ],
    );
}

pub fn java_project(root: &Path, generator: &mut Generator, programs: usize) {
    let mut prints = String::new();
    for file in 0..programs.div_ceil(PROGRAMS_A_FILE) {
        let class = format!(
            "package sample;\npublic class M{file} {{\nstatic final int COUNT = {PROGRAMS_A_FILE};\n{}}}\n",
            functions(generator)
        );
        write(
            root,
            &[(&format!("src/main/java/sample/M{file}.java"), &class)],
        );
        prints += &format!("System.out.println(traces(M{file}.class));");
    }

    let main = format!(
        "package sample; class Untouched {{ {JAVA_TRACES}
            public static void main(String[] all) throws Exception {{ {prints} }} }}"
    );
    write(
        root,
        &[
            ("pom.xml", POM),
            ("src/main/java/sample/Trace.java", JAVA_TRACE),
            ("untouched/Untouched.java", &main),
        ],
    );
    let compile = [
        "-sourcepath",
        "src/main/java",
        "-d",
        "untouched",
        "untouched/Untouched.java",
    ];
    output_of(root, "javac", &compile);
    let expected = output_of(root, "java", &["-cp", "untouched", "sample.Untouched"]);
    fs::remove_dir_all(root.join("untouched")).unwrap();

    let mut tests = String::new();
    for (file, trace) in expected.lines().enumerate() {
        tests += &format!(
            "@Test void t{file}() throws Exception {{
                Assertions.assertEquals({trace:?}, traces(M{file}.class));
            }}\n"
        );
    }
    let suite = format!(
        "package sample; import org.junit.jupiter.api.*; class SuiteTest {{ {JAVA_TRACES}{tests} }}"
    );
    write(root, &[("src/test/java/sample/SuiteTest.java", &suite)]);
}
