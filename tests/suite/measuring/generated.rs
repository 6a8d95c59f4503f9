//! Properties of the rules and the engines on random programs with side effects.
//!
//! `FIRMCOV_PROGRAMS` sets how many programs each test makes, `FIRMCOV_DEPTH` how deeply they nest, and
//! `FIRMCOV_SEED` which they are.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;

use super::programs::{Generator, JAVA_TRACE, RUST_TRACE};
use crate::support::{MANIFEST, POM, finish, firmcov, write};

const PROGRAMS_A_FILE: usize = 25;
const RULES: [&str; 9] = [
    "inline-flag",
    "extract-boundary",
    "flatten-and",
    "flatten-or",
    "duplicate-fragment",
    "strict-bound",
    "expand-boolean",
    "split-arm",
    "flatten-loop",
];

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn generator(is_rust: bool, has_let_chains: bool) -> Generator {
    let seed = setting("FIRMCOV_SEED", 1) as u64 * 2 + u64::from(has_let_chains);
    Generator {
        rng: Rng::with_seed(seed),
        is_rust,
        has_let_chains,
        depth: setting("FIRMCOV_DEPTH", 3) as u32,
        names: 0,
    }
}

/// For each file: its functions, and their names.
fn files(generator: &mut Generator) -> Vec<(String, Vec<String>)> {
    let file = |_| {
        let names: Vec<String> = (0..PROGRAMS_A_FILE)
            .map(|number| format!("p{number}"))
            .collect();
        (
            names.iter().map(|name| generator.function(name)).collect(),
            names,
        )
    };
    (0..setting("FIRMCOV_PROGRAMS", 50).div_ceil(PROGRAMS_A_FILE))
        .map(file)
        .collect()
}

fn output_of(folder: &Path, program: &str, arguments: &[&str]) -> String {
    finish(Command::new(program).current_dir(folder).args(arguments))
        .exits(0)
        .stdout
}

/// A project whose tests pass only if every program leaves the trace that it leaves untouched.
fn rust_project(root: &Path, generator: &mut Generator, edition: &str) {
    let (mut library, mut calls) = (
        String::from("#![allow(warnings)]\npub mod trace;\n"),
        Vec::new(),
    );
    for (number, (code, names)) in files(generator).into_iter().enumerate() {
        write(
            root,
            &[(
                &format!("src/m{number}.rs"),
                &format!("use crate::trace::*;\n{code}"),
            )],
        );
        library += &format!("pub mod m{number};\n");
        calls.push(format!(
            "traces(&[{}])",
            names
                .iter()
                .map(|name| format!("m{number}::{name},"))
                .collect::<String>()
        ));
    }
    let traces = "fn traces(programs: &[fn(&trace::Trace, i32, i32) -> i32]) -> String {
        let run = |program: &fn(&trace::Trace, i32, i32) -> i32, a: i32| {
            let t = trace::Trace(std::cell::Cell::new(a as i64 + 1));
            let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| program(&t, a, 5 - 2 * a)));
            format!(\"{:?}/{} \", result.ok(), t.0.get())
        };
        programs.iter().flat_map(|program| (0..4).map(move |a| run(program, a))).collect()
    }\n";
    let prints: String = calls
        .iter()
        .map(|call| format!("println!(\"{{}}\", {call});"))
        .collect();
    let main = format!("{library}{traces}fn main() {{ {prints} }}");
    write(
        root,
        &[
            ("Cargo.toml", &MANIFEST.replace("2021", edition)),
            ("src/lib.rs", &library),
            ("src/trace.rs", RUST_TRACE),
            ("src/untouched.rs", &main),
        ],
    );
    output_of(
        root,
        "rustc",
        &["src/untouched.rs", "--edition", edition, "-o", "untouched"],
    );
    let expected = output_of(root, root.join("untouched").to_str().unwrap(), &[]);
    let test = |(number, (call, trace)): (usize, (&String, &str))| {
        format!("#[test] fn t{number}() {{ assert_eq!({call}, {trace:?}); }}\n")
    };
    let tests: String = calls
        .iter()
        .zip(expected.lines())
        .enumerate()
        .map(test)
        .collect();
    std::fs::remove_file(root.join("untouched")).unwrap();
    let manifest = MANIFEST.replace("2021", edition) + "\n[lib]\ntest = false\n";
    write(
        root,
        &[
            ("Cargo.toml", &manifest),
            (
                "tests/suite.rs",
                &format!("use sample::*;\n{traces}{tests}"),
            ),
        ],
    );
}

fn java_project(root: &Path, generator: &mut Generator) {
    let mut calls = Vec::new();
    for (number, (code, names)) in files(generator).into_iter().enumerate() {
        write(
            root,
            &[(
                &format!("src/main/java/sample/M{number}.java"),
                &format!("package sample;\npublic class M{number} {{\n{code}}}\n"),
            )],
        );
        calls.push(format!("traces(M{number}.class, {})", names.len()));
    }
    let traces = "static String traces(Class<?> programs, int count) throws Exception {
        StringBuilder all = new StringBuilder();
        for (int number = 0; number < count; number++) for (int a = 0; a < 4; a++) {
            Trace t = new Trace();
            t.hash = a + 1;
            try { all.append(programs.getMethod(\"p\" + number, Trace.class, int.class, int.class).invoke(null, t, a, 5 - 2 * a)); }
            catch (java.lang.reflect.InvocationTargetException thrown) { all.append(thrown.getCause().getClass().getName().length()); }
            all.append('/').append(t.hash).append(' ');
        }
        return all.toString();
    }\n";
    let prints: String = calls
        .iter()
        .map(|call| format!("System.out.println({call});"))
        .collect();
    let main = format!(
        "package sample; class Untouched {{ {traces} public static void main(String[] all) throws Exception {{ {prints} }} }}"
    );
    write(
        root,
        &[
            ("pom.xml", POM),
            ("src/main/java/sample/Trace.java", JAVA_TRACE),
            ("untouched/Untouched.java", &main),
        ],
    );
    output_of(
        root,
        "javac",
        &[
            "-sourcepath",
            "src/main/java",
            "-d",
            "untouched",
            "untouched/Untouched.java",
        ],
    );
    let expected = output_of(root, "java", &["-cp", "untouched", "sample.Untouched"]);
    std::fs::remove_dir_all(root.join("untouched")).unwrap();
    let test = |(number, (call, trace)): (usize, (&String, &str))| {
        format!(
            "@org.junit.jupiter.api.Test void t{number}() throws Exception {{ org.junit.jupiter.api.Assertions.assertEquals({trace:?}, {call}); }}\n"
        )
    };
    let tests: String = calls
        .iter()
        .zip(expected.lines())
        .enumerate()
        .map(test)
        .collect();
    write(
        root,
        &[(
            "src/test/java/sample/SuiteTest.java",
            &format!("package sample; class SuiteTest {{ {traces}{tests} }}"),
        )],
    );
}

/// Every rule and two random sequences keep every trace, and both engines count alike.
fn check(root: &Path, rng: &mut Rng) {
    let mut sequence = || {
        format!(
            "seq({})",
            (0..3)
                .map(|_| RULES[rng.usize(..RULES.len())])
                .collect::<Vec<_>>()
                .join(",")
        )
    };
    let undone = "seq(flatten-and,flatten-or,inverse(seq(duplicate-fragment,extract-boundary,flatten-and,flatten-or)))";
    let rules = ["all".to_owned(), sequence(), sequence(), undone.to_owned()]
        .map(|rule| format!("--rule={rule}"));
    let run = |more: &[String]| {
        let arguments = ["run", "--json", "--exclude=[Tt]race.*"].map(String::from);
        firmcov(root, &[&arguments[..], more].concat())
            .exits(0)
            .json()
    };
    let derived = run(&["--engine=one-pass".into()]);
    let measured = run(&[&rules[..], &["--engine=rerun".into()]].concat());
    let all = |list: &Value| list.as_array().unwrap().clone();
    for rule in all(&measured["rules"]) {
        assert_eq!(rule["sites"]["reverted"], 0, "{rule:#}");
        assert!(rule["sites"]["rewritten"].as_u64() > Some(0), "{rule:#}");
    }
    assert_eq!(
        (all(&derived["unmeasured"]), all(&measured["unmeasured"])),
        (vec![], vec![])
    );
    // Among thousands of programs some guard reads more flags than `one-pass` follows.
    let may_fall_back =
        |rule: &Value| rule["name"] == "inline-flag" && setting("FIRMCOV_PROGRAMS", 0) > 500;
    for rule in all(&derived["rules"]) {
        assert!(
            rule["engine"] == "one-pass" || may_fall_back(&rule),
            "{rule:#}"
        );
    }
    for (derived, measured) in all(&derived["files"]).iter().zip(all(&measured["files"])) {
        for (criterion, counts) in derived["criteria"].as_object().unwrap() {
            let (other, path) = (&measured["criteria"][criterion], &derived["path"]);
            assert_eq!(
                (&counts["covered"], &counts["total"]),
                (&other["covered"], &other["total"]),
                "{path} {criterion}"
            );
            RULES[..5].iter().for_each(|rule| {
                assert_eq!(
                    counts["variants"][rule], other["variants"][rule],
                    "{path} {criterion} {rule}"
                )
            });
        }
    }
    let messages = |report: &Value| -> std::collections::BTreeSet<String> {
        let default = all(&report["findings"])
            .into_iter()
            .filter(|finding| RULES[..5].iter().any(|rule| finding["rule"] == *rule));
        default
            .map(|finding| {
                format!(
                    "{}:{} {}",
                    finding["path"], finding["line"], finding["message"]
                )
            })
            .collect()
    };
    assert!(!messages(&derived).is_empty() && messages(&measured).is_subset(&messages(&derived)));
}

/// A folder that stays if the test fails, so that the programs can be read.
fn in_folder(work: impl FnOnce(&Path)) {
    let folder = tempfile::tempdir().unwrap().keep();
    println!("the programs are in {}", folder.display());
    work(&folder);
    std::fs::remove_dir_all(folder).unwrap();
}

fn check_rust(edition: &str) {
    let mut generator = generator(true, edition == "2024");
    in_folder(|root| {
        rust_project(root, &mut generator, edition);
        check(root, &mut generator.rng);
    });
}

#[test]
fn rust_2021_programs_keep_their_traces_and_count_alike() {
    check_rust("2021");
}

#[test]
fn rust_2024_programs_keep_their_traces_and_count_alike() {
    check_rust("2024");
}

#[test]
fn java_programs_keep_their_traces_and_count_alike() {
    let mut generator = generator(false, false);
    in_folder(|root| {
        java_project(root, &mut generator);
        check(root, &mut generator.rng);
    });
}
