//! Programs built to break a careless rewrite or probe. Each has a file with what it must print.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{MANIFEST, POM, firmcov, folder, write};

struct Trap {
    name: String,
    text: String,
    output: String,
}

impl Trap {
    /// The rule that must rewrite it, as in a first line `// rule: flatten-and; expect: rewrite`.
    fn rule_that_rewrites(&self) -> Option<&str> {
        let first_line = self.text.lines().next()?;
        first_line
            .strip_prefix("// rule: ")?
            .strip_suffix("; expect: rewrite")
    }

    /// Its counts in a JSON report, by criterion.
    fn counts_in<'r>(&self, report: &'r Value) -> &'r Value {
        for file in report["files"].as_array().unwrap() {
            let path = Path::new(file["path"].as_str().unwrap());
            if path.file_stem().unwrap() == self.name.as_str() {
                return &file["criteria"];
            }
        }
        panic!("{} is missing from the report", self.name);
    }
}

fn traps(language: &str) -> Vec<Trap> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/traps");
    let mut traps = Vec::new();
    for entry in fs::read_dir(corpus.join(language)).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() != "out" {
            traps.push(Trap {
                name: path.file_stem().unwrap().to_str().unwrap().into(),
                text: fs::read_to_string(&path).unwrap(),
                output: fs::read_to_string(path.with_extension("out")).unwrap(),
            });
        }
    }
    traps
}

/// No precondition lets an unsound rewrite through, each plain case is rewritten, and the engines
/// agree.
fn check(root: &Path, traps: &[Trap]) {
    let one_pass = firmcov(root, &["run", "--json", "--engine=one-pass"])
        .exits(0)
        .json();
    let rerun = firmcov(root, &["run", "--json", "--engine=rerun"])
        .exits(0)
        .json();

    for rule in rerun["rules"].as_array().unwrap() {
        assert_eq!(rule["sites"]["reverted"], 0, "{rule:#}");
    }
    for rule in one_pass["rules"].as_array().unwrap() {
        assert_eq!(rule["engine"], "one-pass", "{rule:#}");
    }
    let unmeasured = &one_pass["unmeasured"];
    assert!(
        !unmeasured.to_string().contains("rejects"),
        "{unmeasured:#}"
    );

    for trap in traps {
        let counts = trap.counts_in(&one_pass);
        assert_eq!(counts, trap.counts_in(&rerun), "{}", trap.name);
        assert!(
            counts["statement"]["covered"].as_u64() > Some(0),
            "{}",
            trap.name
        );
        if let Some(rule) = trap.rule_that_rewrites() {
            let has_grown = grows(&counts["statement"], rule) || grows(&counts["condition"], rule);
            assert!(has_grown, "{}", trap.name);
        }
    }
}

/// Whether the rule's variant has more to cover under a criterion than the original has.
fn grows(criterion: &Value, rule: &str) -> bool {
    criterion["variants"][rule]["total"].as_u64() > criterion["total"].as_u64()
}

#[test]
fn rust_traps_print_the_same_under_probes_and_every_default_rule() {
    let (old, new): (Vec<Trap>, Vec<Trap>) = traps("rust")
        .into_iter()
        .partition(|trap| trap.text.contains("// edition: 2021"));
    check_rust_edition("2021", &old);
    check_rust_edition("2024", &new);
}

/// Each trap is a module of one crate, whose program runs the trap that its argument names.
fn check_rust_edition(edition: &str, traps: &[Trap]) {
    let root = folder(&[("Cargo.toml", &MANIFEST.replace("2021", edition))]);
    let mut modules = String::new();
    let mut arms = String::new();
    let mut tests = String::new();
    for Trap { name, text, output } in traps {
        write(root.path(), &[(&format!("src/{name}.rs"), text)]);
        modules += &format!("pub mod {name};\n");
        arms += &format!("{name:?} => {{ sample::{name}::main(); }}\n");
        tests += &format!(
            r#"#[test] fn {name}() {{
                let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_sample"));
                let printed = program.arg({name:?}).output().unwrap().stdout;
                assert_eq!(String::from_utf8_lossy(&printed), {output:?});
            }}
            "#
        );
    }

    let main = format!(
        "fn main() {{ match std::env::args().nth(1).unwrap().as_str() {{ {arms} _ => {{}} }} }}"
    );
    write(
        root.path(),
        &[
            ("src/lib.rs", &modules),
            ("src/main.rs", &main),
            ("tests/suite.rs", &tests),
        ],
    );
    check(root.path(), traps);
}

/// The test class, up to its first test.
const JAVA_TESTS_HEAD: &str = r#"
import java.io.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.function.Executable;

class TrapsTest {
    static void prints(String expected, Executable program) throws Throwable {
        var before = System.out;
        var bytes = new ByteArrayOutputStream();
        System.setOut(new PrintStream(bytes, true, "UTF-8"));
        try { program.execute(); } finally { System.setOut(before); }
        Assertions.assertEquals(expected, bytes.toString("UTF-8"));
    }
"#;

#[test]
fn java_traps_print_the_same_under_probes_and_every_default_rule() {
    let traps = traps("java");
    let root = folder(&[("pom.xml", POM)]);
    let mut tests = String::from(JAVA_TESTS_HEAD);
    for Trap { name, text, output } in &traps {
        write(
            root.path(),
            &[(&format!("src/main/java/{name}.java"), text)],
        );
        // A JSON string is also a Java literal.
        let expected = Value::from(output.as_str());
        tests += &format!(
            "@Test void runs{name}() throws Throwable {{
                prints({expected}, () -> {name}.main(new String[0]));
            }}\n"
        );
    }
    tests += "}";

    write(root.path(), &[("src/test/java/TrapsTest.java", &tests)]);
    check(root.path(), &traps);
}

/// Without a compiler, only a name that surely is the primitive shows that numbers are compared.
#[test]
fn a_loose_file_keeps_the_bounds_of_types_named_like_primitives() {
    let name = "boundary_false_primitive";
    let trap = traps("rust")
        .into_iter()
        .find(|trap| trap.name == name)
        .unwrap();
    let text = format!(
        "{}fn real(y: u8, b: u8) {{ if y >= b {{ main(); }} }}\n",
        trap.text
    );
    let root = folder(&[("loose.rs", &text)]);

    let arguments = [
        "transform",
        "loose.rs",
        "--rule=extract-boundary",
        "--out=out",
    ];
    firmcov(root.path(), &arguments).exits(0);

    let rewritten = fs::read_to_string(root.path().join("out/loose.rs")).unwrap();
    assert!(rewritten.starts_with(&trap.text), "{rewritten}");
    assert!(rewritten.contains("if y == b"), "{rewritten}");
}
