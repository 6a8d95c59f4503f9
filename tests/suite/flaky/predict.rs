//! `firmcov predict`, on data files and on projects.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{MANIFEST, POM, command, finish, firmcov, folder, write};

/// In each project, every third of thirty tests is flaky, and waits in a word of that project's
/// own.
fn rows(projects: &[(&str, &str)]) -> String {
    let row = |(project, wait): (&str, &str), n: usize| {
        let flaky = n.is_multiple_of(3);
        let noise = ["alpha", "beta", "gamma", "delta"][n % 4];
        let body = format!("{noise}.{}Now();", if flaky { wait } else { "add" });
        let date = format!("2024-01-{:02}", n + 1);
        json!({"id": format!("{project}{n}"), "project": project, "language": "go", "body": body, "flaky": flaky, "date": date})
    };
    projects
        .iter()
        .flat_map(|&project| (0..30).map(move |n| format!("{}\r\n\r\n", row(project, n))))
        .collect()
}

fn scanned(root: &Path, arguments: &[&str]) -> Vec<Value> {
    let answer = firmcov(root, &[&["predict", "scan", "--json"], arguments].concat())
        .exits(0)
        .json();
    answer["tests"].as_array().unwrap().clone()
}

fn ids(tests: &[Value]) -> Vec<&str> {
    let mut ids: Vec<&str> = tests
        .iter()
        .map(|test| test["id"].as_str().unwrap())
        .collect();
    ids.sort_unstable();
    ids
}

/// The first three trees of a model of `rows(&[("a", "sleep")])`, in version 1 of the format.
const SAMPLE_MODEL: &str = include_str!("../../formats/model-1.json");

const UNSEEN: &str = "{\"id\": \"calm\", \"body\": \"omega.add()\"}\n{\"id\": \"wild\", \"body\": \"threadSleep(5)\"}";

#[test]
fn a_model_ranks_unseen_tests_and_names_the_words() {
    let data = format!("\u{feff}{}{UNSEEN}", rows(&[("a", "sleep")]));
    let scratch = folder(&[
        ("data", &data),
        ("unseen", UNSEEN),
        ("released", SAMPLE_MODEL),
    ]);
    let root = scratch.path();
    let train = |model: &str, seed: &str| {
        let ran = firmcov(
            root,
            &[
                "predict",
                "train",
                "--data=data",
                "--model",
                model,
                "--seed",
                seed,
            ],
        );
        ran.exits(0)
            .says("30 tests, 10 of them flaky")
            .says("want of a `flaky` label: 2");
        fs::read(root.join(model)).unwrap()
    };
    assert!(
        train("model", "0") == train("again", "0") && train("model", "0") != train("again", "1")
    );
    for model in ["--model=model", "--model=released"] {
        let tests = scanned(root, &[model, "--data=unseen"]);
        assert_eq!(
            json!([tests[0]["id"], tests[0]["flaky"], tests[1]["flaky"]]),
            json!(["wild", true, false])
        );
        assert_eq!(tests[0]["words"][0]["word"], "sleep");
    }
}

#[test]
fn evaluation_shows_what_carries_across_projects() {
    let same = rows(&[("a", "sleep"), ("b", "sleep")]);
    let scratch = folder(&[
        ("same", &same),
        (
            "own",
            &same
                .replace("\"b\"", "\"a\"")
                .replace("\"date\"", "\"day\""),
        ),
    ]);
    let root = scratch.path();
    let answer = firmcov(root, &["predict", "evaluate", "--json", "--data=same"])
        .exits(0)
        .json();
    let summary = |outcome: &Value| {
        json!([
            outcome["validation"],
            outcome["tests"],
            outcome["flaky"],
            outcome["mcc"]
        ])
    };
    let summaries: Value = answer["validations"]
        .as_array()
        .unwrap()
        .iter()
        .map(summary)
        .collect();
    assert_eq!(
        summaries,
        json!([
            ["time-ordered", 16, 4, 1.0],
            ["random", 12, 4, 1.0],
            ["across-projects", 60, 20, 1.0]
        ])
    );
    firmcov(root, &["predict", "evaluate", "--data=own"])
        .exits(0)
        .says("have no date")
        .says("at least two");

    // The two projects use the same two words in opposite senses.
    let opposite = rows(&[("b", "sleep")])
        .replace("sleep", "rest")
        .replace("add", "sleep")
        .replace("rest", "add");
    write(
        root,
        &[("opposite", &(rows(&[("a", "sleep")]) + &opposite))],
    );
    let answer = firmcov(root, &["predict", "evaluate", "--json", "--data=opposite"])
        .exits(0)
        .json();
    assert_eq!(
        [&answer["mcc"], &answer["validations"][2]["mcc"]],
        [1.0, -1.0]
    );
}

#[test]
fn bad_data_and_bad_models_are_refused_by_name() {
    let good = rows(&[("a", "sleep")]);
    let scratch = folder(&[
        ("good", &good),
        ("one-class", &good.replace("true", "false")),
        ("few", &good.lines().take(12).collect::<Vec<_>>().join("\n")),
        ("cut", &good[..good.len() - 9]),
        ("undated", &good.replace("2024-01-02", "soon")),
        ("empty", "\n"),
        (
            "newer",
            &SAMPLE_MODEL.replace("\"format_version\":1", "\"format_version\":2"),
        ),
        ("looping", &SAMPLE_MODEL.replace("\"then\":1", "\"then\":0")),
    ]);
    let root = scratch.path();
    for (data, words) in [
        ("one-class", "one class only"),
        ("few", "too few labels"),
        ("cut", "cut:59"),
        ("undated", "undated:3"),
        ("empty", "holds no test"),
    ] {
        firmcov(root, &["predict", "train", "--data", data, "--model=model"])
            .exits(2)
            .says(data)
            .says(words);
        firmcov(root, &["predict", "evaluate", "--data", data])
            .exits(2)
            .says(words);
    }
    assert!(!root.join("model").exists());
    firmcov(root, &["predict", "train", "--data=good", "--model=good"])
        .exits(2)
        .says("name another file");
    for (model, words) in [
        ("good", "no firmcov model"),
        ("newer", "upgrade firmcov"),
        ("looping", "damaged"),
    ] {
        firmcov(root, &["predict", "scan", "--data=good", "--model", model])
            .exits(2)
            .says(model)
            .says(words);
    }
}

#[test]
fn a_model_replaces_only_a_model_or_a_placeholder_however_its_path_is_spelt() {
    let data = rows(&[("a", "sleep")]);
    let kept = [
        ("data", data.as_str()),
        ("src/lib.rs", "mod empty;"),
        ("src/empty.rs", ""),
        ("firmcov.toml", ""),
    ];
    let scratch = folder(&kept);
    let root = scratch.path();
    std::os::unix::fs::symlink("src", root.join("linked")).unwrap();
    std::os::unix::fs::symlink("src/empty.rs", root.join("link")).unwrap();

    for path in [
        "./data",
        "new/../data",
        "src",
        "src/lib.rs",
        "src/empty.rs",
        "linked/lib.rs",
        "new/../linked/empty.rs",
        "link",
        "firmcov.toml",
    ] {
        firmcov(root, &["predict", "train", "--data=data", "--model", path])
            .exits(2)
            .says("name another file");
    }
    for (path, text) in kept {
        assert_eq!(fs::read_to_string(root.join(path)).unwrap(), text);
    }

    write(root, &[("tmp.a1B2c3", "")]);
    firmcov(
        root,
        &["predict", "train", "--data=data", "--model=tmp.a1B2c3"],
    )
    .exits(0);
}

fn measured_ids(root: &Path, flags: &[&str]) -> Vec<String> {
    let report = firmcov(root, &[&["run", "--json"], flags].concat())
        .exits(0)
        .json();
    ids(report["tests"].as_array().unwrap())
        .into_iter()
        .map(Into::into)
        .collect()
}

#[test]
fn rust_tests_are_named_as_a_run_names_them_and_learnt_with_the_code_they_cover() {
    let tests: String = ('a'..='l')
        .map(|name| {
            format!(
                "#[test] fn {name}() {{ sample::pick({}); }}\n",
                u8::from(name < 'g')
            )
        })
        .collect();
    let library = "pub fn pick(n: u8) {\n if n == 1 {\n std::thread::yield_now();\n }\n}\n\
                   #[cfg(test)] mod r#loop { mod deep; #[test] fn r#fn() { #[allow(unused)] fn helper() {} } }";
    let flaky: String = ('a'..'g')
        .map(|name| format!("sample::all::moved::{name}\n"))
        .collect();
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", library),
        (
            "src/loop/deep.rs",
            "#[core::prelude::v1::test] fn below() {}",
        ),
        ("src/main.rs", "fn main() {} #[test] fn in_binary() {}"),
        ("tests/all/main.rs", "#[path = \"other.rs\"] mod moved;"),
        ("tests/all/other.rs", &tests),
        ("flaky.txt", &flaky),
        ("sample.model", SAMPLE_MODEL),
    ]);
    let root = project.path();
    let before = scanned(root, &["--model=sample.model"]);
    assert!(!root.join(".firmcov").exists() && !root.join("Cargo.lock").exists());
    firmcov(root, &["predict", "train", "--model=own"])
        .exits(2)
        .says("--reruns");
    assert_eq!(ids(&before), measured_ids(root, &["--flaky=flaky.txt"]));

    firmcov(
        root,
        &["predict", "train", "--model=own", "--code-under-test"],
    )
    .exits(0)
    .says("15 tests, 6 of them flaky");
    let after = scanned(root, &["--model=own"]);
    assert_eq!(ids(&after[..6]), flaky.lines().collect::<Vec<_>>());
    assert_eq!(known(&after, "evidence"), ids(&after[..6]));
    assert!(
        after[0]["words"][0]["word"]
            .as_str()
            .unwrap()
            .ends_with("(covered code)"),
        "{}",
        after[0]
    );
}

#[test]
fn java_tests_are_named_as_a_run_names_them() {
    let base = "package a.b;\nimport org.junit.jupiter.api.Test;\nabstract class Base<T> { @Test void inherited() {} }";
    let heir = "package a.b;\nimport org.junit.jupiter.api.*;\n\
        class HeirTest extends a.b.Base<java.util.List<String>> {\n\
          @RepeatedTest(2) void waits() throws Exception { Thread.sleep(Work.one()); }\n\
          @SuppressWarnings(\"Test\") void helper() {}\n\
          @Nested class Inner { @org.junit.jupiter.api.Test void nested() {} }\n}";
    let project = folder(&[
        ("pom.xml", POM),
        (
            "src/main/java/a/b/Work.java",
            "package a.b;\nclass Work { static int one() { return 1; } }",
        ),
        ("src/test/java/a/b/Base.java", base),
        ("src/test/java/a/b/HeirTest.java", heir),
        ("sample.model", SAMPLE_MODEL),
    ]);
    let root = project.path();
    let before = scanned(root, &["--model=sample.model"]);
    assert!(
        before[0]["id"]
            .as_str()
            .unwrap()
            .ends_with(":a.b.HeirTest#waits")
    );
    assert_eq!(ids(&before), measured_ids(root, &[]));

    write(root, &[("src/test/java/a/b/Base.java", "class Base {")]);
    let ran = firmcov(root, &["predict", "scan", "--model=sample.model"]).exits(0);
    ran.says("cannot parse src/test/java/a/b/Base.java")
        .says("source is gone: 1");
}

#[test]
fn reruns_go_to_the_suspects_and_suspicion_alone_marks_no_test() {
    let library = r#"pub fn count(name: &str) -> usize {
        let path = std::path::Path::new(&std::env::var("TALLY").unwrap()).join(name);
        let tally = std::fs::read_to_string(&path).unwrap_or_default() + "x";
        std::fs::write(path, &tally).unwrap();
        tally.len()
    }
    #[test] fn adds() { count("add"); }
    #[test] fn steady() { count("sleep"); }
    #[test] fn wild() { assert_ne!(count("sleep_more"), 3); }"#;
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", library),
        ("sample.model", SAMPLE_MODEL),
    ]);
    let root = project.path();
    let tally = folder(&[]);
    firmcov(root, &["run", "--reruns=3", "--suspects=Cargo.toml"])
        .exits(2)
        .says("no firmcov model");
    let arguments = ["run", "--json", "--reruns=3", "--suspects=sample.model"];
    let report = finish(command(root).env("TALLY", tally.path()).args(arguments))
        .exits(0)
        .says("2 of 3")
        .json();
    let runs =
        ["add", "sleep", "sleep_more"].map(|name| fs::read(tally.path().join(name)).unwrap().len());
    assert_eq!(runs, [1, 4, 4]);
    let flaky: Vec<Value> = report["tests"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["flaky"] == true)
        .cloned()
        .collect();
    assert_eq!(ids(&flaky), ["sample::sample::wild"]);

    // A known flaky test leaves room for the best of the others, whatever that one's score.
    write(
        root,
        &[("src/lib.rs", &library.replace("\"sleep\"", "\"add\""))],
    );
    finish(command(root).env("TALLY", tally.path()).args(arguments))
        .exits(0)
        .says("2 of 3");
}

fn known(tests: &[Value], how: &str) -> Vec<String> {
    let mut tests = tests.to_vec();
    tests.retain(|test| test["known"] == how);
    let names = ids(&tests).into_iter();
    names.map(|id| id.replace("sample:a.", "")).collect()
}

#[test]
fn marks_label_tests_through_their_classes_and_the_mark_itself_is_not_learnt() {
    let plain: String = (0..6)
        .map(|n| format!("@Test void adds{n}() {{ sum(); }}\n"))
        .collect();
    let tests = format!(
        "package a;
        class Plain {{ {plain} @Test @Unstable void own() {{ sum(); }} }}
        class One {{ @Test @Flaky(\"X-1\") void marked() {{ sleep(); }} }}
        @Tag(\"flaky\") class Whole {{
            @Test void direct() {{ sleep(); }}
            @Nested class Inner {{ @Test void nested() {{ sleep(); }} }}
        }}
        @Flaky abstract class Base {{ @Test void inherited() {{ sleep(); }} }}
        class Heir extends Base {{ @Test void added() {{ sleep(); }} }}"
    );
    let project = folder(&[("pom.xml", POM), ("src/test/java/a/All.java", &tests)]);
    let root = project.path();
    firmcov(root, &["predict", "train", "--model=model"])
        .exits(0)
        .says("12 tests, 5 of them flaky")
        .says("by a mark in their source: 5");
    let model: Value = serde_json::from_slice(&fs::read(root.join("model")).unwrap()).unwrap();
    let features = model["features"].to_string();
    assert!(features.contains("sleep") && !features.contains("flaky"));

    let marked = [
        "Heir#added",
        "Heir#inherited",
        "One#marked",
        "Whole#direct",
        "Whole$Inner#nested",
    ];
    assert_eq!(known(&scanned(root, &["--model=model"]), "mark"), marked);
    let with_own = scanned(root, &["--model=model", "--mark=@Unstable"]);
    assert!(known(&with_own, "mark").contains(&"Plain#own".to_owned()));
    firmcov(
        root,
        &["predict", "scan", "--model=model", "--mark=Unstabel"],
    )
    .exits(2)
    .says("the nearest is `Unstable`");
}

#[test]
fn a_scan_sets_known_flaky_tests_apart_from_new_suspects() {
    let labelled = format!("{}{UNSEEN}", rows(&[("a", "sleep")]));
    let unlabelled = labelled.replace("\"flaky\"", "\"unread\"");
    let scratch = folder(&[("labelled", &labelled), ("unlabelled", &unlabelled)]);
    let root = scratch.path();
    firmcov(root, &["predict", "train", "--data=labelled", "--model=m"]).exits(0);

    for (data, how) in [("--data=labelled", "label"), ("--data=unlabelled", "model")] {
        assert_eq!(known(&scanned(root, &["--model=m", data]), how).len(), 10);
        firmcov(root, &["predict", "scan", "--model=m", "--top=1", data])
            .exits(0)
            .says("above 0.5: 1 of the 22 tests")
            .says("  wild\n")
            .says("set apart:\n  10 ");
    }
}
