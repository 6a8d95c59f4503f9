//! Programs built to break a careless rewrite or probe. Each test holds what its program must print.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{MANIFEST, POM, firmcov, folder, write};

struct Trap {
    name: String,
    text: String,
    output: String,
}

fn traps(language: &str) -> Vec<Trap> {
    let files = fs::read_dir(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("corpora/traps")
            .join(language),
    )
    .unwrap();
    let programs = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().unwrap() != "out");
    let trap = |path: std::path::PathBuf| Trap {
        name: path.file_stem().unwrap().to_str().unwrap().into(),
        text: fs::read_to_string(&path).unwrap(),
        output: fs::read_to_string(path.with_extension("out")).unwrap(),
    };
    programs.map(trap).collect()
}

/// No guard lets an unsound rewrite through, each plain case is rewritten, and the engines agree.
fn check(root: &Path, traps: &[Trap]) {
    let [derived, measured] = ["--engine=one-pass", "--engine=rerun"]
        .map(|engine| firmcov(root, &["run", "--json", engine]).exits(0).json());
    for rule in measured["rules"].as_array().unwrap() {
        assert_eq!(rule["sites"]["reverted"], 0, "{rule:#}");
    }
    assert!(
        derived["rules"]
            .as_array()
            .unwrap()
            .iter()
            .all(|rule| rule["engine"] == "one-pass"),
        "{:#}",
        derived["rules"]
    );
    assert!(
        !derived["unmeasured"].to_string().contains("rejects"),
        "{:#}",
        derived["unmeasured"]
    );
    for trap in traps {
        let criteria = |report: &Value| {
            let is_its = |file: &&Value| {
                Path::new(file["path"].as_str().unwrap())
                    .file_stem()
                    .unwrap()
                    == trap.name.as_str()
            };
            report["files"]
                .as_array()
                .unwrap()
                .iter()
                .find(is_its)
                .unwrap()["criteria"]
                .clone()
        };
        let counts = criteria(&derived);
        assert_eq!(counts, criteria(&measured), "{}", trap.name);
        assert!(
            counts["statement"]["covered"].as_u64() > Some(0),
            "{}",
            trap.name
        );
        if let Some(rule) = trap
            .text
            .lines()
            .next()
            .unwrap()
            .strip_suffix("; expect: rewrite")
            .map(|line| &line["// rule: ".len()..])
        {
            let total = |criterion: &str, rule: Option<&str>| {
                rule.map_or(&counts[criterion], |rule| {
                    &counts[criterion]["variants"][rule]
                })["total"]
                    .as_u64()
            };
            assert!(
                ["statement", "condition"]
                    .iter()
                    .any(|criterion| total(criterion, Some(rule)) > total(criterion, None)),
                "{}",
                trap.name
            );
        }
    }
}

#[test]
fn rust_traps_print_the_same_under_probes_and_every_default_rule() {
    let (old, new): (Vec<Trap>, Vec<Trap>) = traps("rust")
        .into_iter()
        .partition(|trap| trap.text.contains("// edition: 2021"));
    for (edition, traps) in [("2021", old), ("2024", new)] {
        let each = |line: fn(&Trap) -> String| traps.iter().map(line).collect::<String>();
        let arms = each(|Trap { name, .. }| format!("{name:?} => {{ sample::{name}::main(); }}\n"));
        let tests = each(|Trap { name, output, .. }| {
            let run = format!(
                "std::process::Command::new(env!(\"CARGO_BIN_EXE_sample\")).arg({name:?}).output().unwrap()"
            );
            format!(
                "#[test] fn {name}() {{ assert_eq!(String::from_utf8_lossy(&{run}.stdout), {output:?}); }}\n"
            )
        });
        let root = folder(&[
            ("Cargo.toml", &MANIFEST.replace("2021", edition)),
            (
                "src/lib.rs",
                &each(|trap| format!("pub mod {};\n", trap.name)),
            ),
            (
                "src/main.rs",
                &format!(
                    "fn main() {{ match std::env::args().nth(1).unwrap().as_str() {{ {arms} _ => {{}} }} }}"
                ),
            ),
            ("tests/suite.rs", &tests),
        ]);
        traps.iter().for_each(|trap| {
            write(
                root.path(),
                &[(&format!("src/{}.rs", trap.name), &trap.text)],
            )
        });
        check(root.path(), &traps);
    }
}

#[test]
fn java_traps_print_the_same_under_probes_and_every_default_rule() {
    let traps = traps("java");
    let test = |Trap { name, output, .. }: &Trap| {
        format!(
            "@Test void runs{name}() throws Throwable {{ prints({}, () -> {name}.main(new String[0])); }}\n",
            Value::from(output.as_str())
        )
    };
    let class = format!(
        "import java.io.*; import org.junit.jupiter.api.*;
        class TrapsTest {{
          static void prints(String expected, org.junit.jupiter.api.function.Executable program) throws Throwable {{
            var before = System.out;
            var bytes = new ByteArrayOutputStream();
            System.setOut(new PrintStream(bytes, true, \"UTF-8\"));
            try {{ program.execute(); }} finally {{ System.setOut(before); }}
            Assertions.assertEquals(expected, bytes.toString(\"UTF-8\"));
          }}
          {}
        }}",
        traps.iter().map(test).collect::<String>()
    );
    let root = folder(&[("pom.xml", POM), ("src/test/java/TrapsTest.java", &class)]);
    traps.iter().for_each(|trap| {
        write(
            root.path(),
            &[(&format!("src/main/java/{}.java", trap.name), &trap.text)],
        )
    });
    check(root.path(), &traps);
}
