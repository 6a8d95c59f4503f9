//! `firmcov audit` on gamed and on honest changes, each a function of one project.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{MANIFEST, POM, commit, firmcov, folder, write};

/// A function of `a`, `b` and `x` that adds to `n`. Its bodies are Rust, and Java but for a few
/// words.
struct Change {
    name: &'static str,
    bodies: [&'static str; 2],
    /// The arguments that the base's tests try, and those that the head's add.
    calls: [&'static [&'static str]; 2],
    /// The refactoring that inflates it; empty for an honest change.
    gamed_by: &'static str,
}

const NESTED: &str = "if (a) { if (b) { n += 1; } }";
const JOINED: &str = "if (a && b) { n += 1; }";
const SPLIT_BOUND: &str = "if (x == 2) { n += 1; } else if (x > 2) { n += 1; }";
const BOUND: &str = "if (x >= 2) { n += 1; }";
const TWO_WAYS: &[&str] = &["true, true, 0", "false, true, 0"];
const ONE_WAY: &[&str] = &["true, true, 0"];

const fn gamed(
    name: &'static str,
    bodies: [&'static str; 2],
    calls: &'static [&'static str],
    gamed_by: &'static str,
) -> Change {
    Change {
        name,
        bodies,
        calls: [calls, &[]],
        gamed_by,
    }
}

const fn honest(
    name: &'static str,
    bodies: [&'static str; 2],
    calls: [&'static [&'static str]; 2],
) -> Change {
    Change {
        name,
        bodies,
        calls,
        gamed_by: "",
    }
}

const CHANGES: [Change; 19] = [
    honest(
        "tested_at_bound",
        [BOUND, BOUND],
        [&["true, true, 0", "true, true, 5"], &["true, true, 2"]],
    ),
    gamed(
        "bound",
        [SPLIT_BOUND, BOUND],
        &["true, true, 0", "true, true, 5"],
        "joined bound",
    ),
    honest(
        "bound_and_tested",
        [SPLIT_BOUND, BOUND],
        [&["true, true, 0", "true, true, 5"], &["true, true, 2"]],
    ),
    gamed("joined", [NESTED, JOINED], TWO_WAYS, "joined ifs"),
    gamed(
        "flag",
        [JOINED, "let both = a && b; if (both) { n += 1; }"],
        TWO_WAYS,
        "extracted flag",
    ),
    gamed(
        "impure",
        [
            "if (a && next(x) > 0) { n += 1; }",
            "let go = a && next(x) > 0; if (go) { n += 1; }",
        ],
        TWO_WAYS,
        "extracted flag",
    ),
    gamed(
        "hoisted",
        [
            "if (a) { n += 1; n *= 3; } else { n += 2; n *= 3; }",
            "if (a) { n += 1; } else { n += 2; } n *= 3;",
        ],
        ONE_WAY,
        "hoisted statement",
    ),
    gamed(
        "either",
        [
            "if (a) { n += 1; } else if (b) { n += 1; }",
            "if (a || b) { n += 1; }",
        ],
        &["true, true, 0", "false, false, 0"],
        "joined ifs",
    ),
    gamed(
        "renamed",
        [
            "let y = x + 1; if (a) { if (y > 0) { n += 1; } }",
            "let z = x + 1; if (a && z > 0) { n += 1; }",
        ],
        TWO_WAYS,
        "joined ifs",
    ),
    gamed(
        "inverted",
        [
            "if (!a) { return 0; } if (x < 0) { return 0; } n += 1;",
            "if (a && x >= 0) { n += 1; }",
        ],
        TWO_WAYS,
        "joined ifs",
    ),
    Change {
        name: "disguised",
        bodies: [NESTED, "if (a && b) { n += 1; } n += 0;"],
        calls: [TWO_WAYS, &["true, true, 7"]],
        gamed_by: "joined ifs",
    },
    honest("tested", [NESTED, NESTED], [TWO_WAYS, &["true, false, 0"]]),
    honest(
        "joined_and_tested",
        [NESTED, JOINED],
        [TWO_WAYS, &["true, false, 0"]],
    ),
    honest(
        "flag_and_tested",
        [JOINED, "let both = a && b; if (both) { n += 1; }"],
        [TWO_WAYS, &["true, false, 0"]],
    ),
    honest(
        "pruned",
        [
            "if (b) { n += 1; } if (x < 0) { return 9; } n += 2;",
            "if (b) { n += 1; } n += 2;",
        ],
        [ONE_WAY, &[]],
    ),
    honest(
        "pruned_twin",
        [
            "if (x < 0) { return 0; } if (x > 9) { return 0; }",
            "if (x < 0) { return 0; }",
        ],
        [ONE_WAY, &[]],
    ),
    honest(
        "pruned_condition",
        [JOINED, "if (a) { n += 1; }"],
        [TWO_WAYS, &[]],
    ),
    honest(
        "feature",
        [
            NESTED,
            "if (x == 5) { return 5; } if (a) { if (b) { n += 1; } }",
        ],
        [TWO_WAYS, &["true, true, 5"]],
    ),
    honest(
        "longer",
        ["if (x < 0) { n += 1; }", "n += 4; if (x < 0) { n += 1; }"],
        [ONE_WAY, &[]],
    ),
];

/// The functions of revision `side`, and a test for each call. The base alone has `gone`.
fn code(side: usize, function: &str, test: &str, words: &[(&str, &str)]) -> [String; 2] {
    let gone = [("gone", "if (a) { n += 1; }")]
        .into_iter()
        .filter(|_| side == 0);
    let bodies = CHANGES
        .iter()
        .map(|it| (it.name, it.bodies[side]))
        .chain(gone);
    let functions: String = bodies
        .map(|(name, body)| function.replace("NAME", name).replace("BODY", body))
        .collect();
    let calls = CHANGES.iter().flat_map(|it| {
        it.calls[..=side]
            .concat()
            .into_iter()
            .enumerate()
            .map(move |call| (it.name, call))
    });
    let tests = calls.map(|(name, (nth, call))| {
        test.replace("ID", &format!("{name}{nth}"))
            .replace("CALL", &format!("{name}({call})"))
    });
    [
        words
            .iter()
            .fold(functions, |text, (word, other)| text.replace(word, other)),
        tests.collect(),
    ]
}

fn audit_tells_gamed_from_honest(write_revision: impl Fn(&Path, usize)) -> tempfile::TempDir {
    let repository = folder(&[(".gitattributes", "test* export-ignore\n")]);
    let root = &repository.path().join("project");
    for (side, tag) in ["base", "head"].into_iter().enumerate() {
        write_revision(root, side);
        commit(repository.path(), tag);
    }
    write(root, &[("notes.txt", "not committed")]);
    let index = || fs::read(repository.path().join(".git/index")).unwrap();
    let before = index();

    let audit = firmcov(root, &["audit", "base..head", "--json"])
        .exits(1)
        .json();
    assert!(audit["verdict"] == "inflated" && index() == before && root.join("notes.txt").exists());
    let is_named = |function: &&Value, name: &str| {
        function["name"]
            .as_str()
            .unwrap()
            .split(['.', '('])
            .any(|it| it == name)
    };
    let function = |name: &str| {
        audit["functions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| is_named(it, name))
            .expect(name)
    };
    for Change {
        name,
        gamed_by,
        bodies,
        ..
    } in CHANGES
    {
        let function = function(name);
        let rose = |change: &Value| {
            ["tests", "shape", "code"]
                .map(|it| change[it].as_f64().unwrap())
                .iter()
                .sum::<f64>()
                > 0.0
        };
        let has_only_a_new_case = bodies[0] == bodies[1] && function["new_cases"][0].is_string();
        assert!(
            function["criteria"].as_object().unwrap().values().any(rose) || has_only_a_new_case,
            "{function:#}"
        );
        assert_eq!(
            function["inflated"][0].is_null(),
            gamed_by.is_empty(),
            "{function:#}"
        );
        assert!(
            gamed_by.is_empty() || function["refactorings"][0]["name"] == gamed_by,
            "{function:#}"
        );
    }
    let split = |name: &str, criterion: &str| {
        ["tests", "shape"].map(|part| {
            function(name)["criteria"][criterion][part]
                .as_f64()
                .unwrap()
        })
    };
    assert_eq!(
        [split("joined", "decision"), split("tested", "decision")],
        [[0.0, 0.25], [0.25, 0.0]]
    );
    assert_eq!(split("joined_and_tested", "condition"), [0.25, 0.0]);
    assert!(is_named(&&audit["deleted"][0], "gone"));
    repository
}

#[test]
fn in_rust() {
    let repository = audit_tells_gamed_from_honest(|root, side| {
        let function = "pub fn NAME(a: bool, b: bool, x: i32) -> i32 {\n    let mut n = 0;\n    BODY\n    n\n}\n";
        let [functions, tests] = code(side, function, "#[test] fn ID() { sample::CALL; }\n", &[]);
        let library = format!(
            "#![allow(unused)]\nfn next(x: i32) -> i32 {{ println!(); x + 1 }}\n{functions}"
        );
        write(
            root,
            &[
                ("Cargo.toml", MANIFEST),
                ("src/lib.rs", &library),
                ("tests/suite.rs", &tests),
            ],
        );
    });
    let audit = |range: &str| firmcov(repository.path(), &["audit", range, "project"]);
    audit("head..").exits(0).says("Verdict: clean");
    audit("base").exits(2).says("BASE..HEAD");
    audit("base..nowhere").exits(2).says("no commit `nowhere`");
}

#[test]
fn in_java() {
    audit_tells_gamed_from_honest(|root, side| {
        let function = "  static int NAME(boolean a, boolean b, int x) {\n    int n = 0;\n    BODY\n    return n;\n  }\n";
        let words = [
            ("let both", "boolean both"),
            ("let go", "boolean go"),
            ("let ", "int "),
        ];
        let [functions, tests] = code(
            side,
            function,
            "  @org.junit.jupiter.api.Test void ID() { Work.CALL; }\n",
            &words,
        );
        let next = "  static int next(int x) { System.out.println(); return x + 1; }\n";
        let (work, suite) = (
            format!("class Work {{\n{next}{functions}}}\n"),
            format!("class WorkTest {{\n{tests}}}\n"),
        );
        write(
            root,
            &[
                ("pom.xml", POM),
                ("src/main/java/Work.java", &work),
                ("src/test/java/WorkTest.java", &suite),
            ],
        );
    });
}
