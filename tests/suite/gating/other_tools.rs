//! SARIF, Cobertura and LCOV, for a project in a subfolder of its repository, as their readers
//! require them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{MANIFEST, POM, Ran, commit, finish, firmcov, folder, write};

const RUST: &str = r#"/// Its closure is never called.
#[inline]
pub fn sign(n: Option<i32>) -> Option<i32> {
    n.map(|n| if n < 0 { -1 } else { 1 })
}

pub fn outer(n: usize) -> usize {
    fn never() -> usize {
        0
    }
    if "é😀" != "" && n > 2 { never() } else { 1 }
}

// firmcov: ignore nothing is here
#[test]
fn some() { sign(None); outer(1); within(5); within(50); }

pub fn within(n: u8) -> u8 {
    let _ = "😀"; if n >= 10 { 1 } else { 0 }
}
"#;

const JAVA: &str = "/* package wrong; */
package shop . carts;

public class Cart {
    public Cart() {
        total(1, null);
    }

    @SuppressWarnings(\"unused\")
    int total(int count, String name) {
        Runnable later = new Runnable() {
            public void run() {
                total(0, null);
            }
        };
        return count;
    }

    static class Line {
        void never() {
            new Cart();
        }
        static {
            System.gc();
        }
    }
}

class Helper {
    int total() { return 1; }
}
";

const JAVA_TEST: &str = "package shop.carts;
class CartTest { @org.junit.jupiter.api.Test void makes() { new Cart(); new Cart.Line(); } }";

fn tool(folder: &Path, line: &str) -> Ran {
    let words: Vec<&str> = line.split(' ').collect();
    finish(Command::new(words[0]).current_dir(folder).args(&words[1..]))
}

/// OASIS's schema of SARIF 2.1.0, from the crate serde-sarif.
fn sarif_schema() -> PathBuf {
    let manifest = format!("{MANIFEST}[dependencies]\nserde-sarif = '=0.8.0'\n");
    let user = folder(&[("Cargo.toml", &manifest), ("src/lib.rs", "")]);
    let metadata = tool(user.path(), "cargo metadata --format-version=1")
        .exits(0)
        .json();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let package = packages.find(|it| it["name"] == "serde-sarif").unwrap();
    Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("src/schema.json")
}

fn validate_sarif(file: &Path, schema: &Path) -> Ran {
    finish(
        Command::new("jsonschema")
            .arg("--instance")
            .arg(file)
            .arg(schema),
    )
}

/// Runs the genhtml at hand. Since that may be of version 1, this also checks what version 2 adds:
/// functions and branches must agree with their lines.
fn check_tracefile(root: &Path, file: &str) {
    let genhtml = tool(
        root,
        &format!("genhtml --branch-coverage -o ../html {file}"),
    )
    .exits(0);

    let text = fs::read_to_string(root.join(file)).unwrap();
    let records = |kind: &str| -> Vec<Vec<&str>> {
        let lines = text.lines().filter_map(|line| line.strip_prefix(kind));
        lines.map(|fields| fields.split(',').collect()).collect()
    };
    let number = |field: &str| field.parse::<u32>().unwrap();
    let hits: BTreeMap<u32, bool> = records("DA:")
        .iter()
        .map(|it| (number(it[0]), it[1] == "1"))
        .collect();

    let functions = records("FN:");
    genhtml.says(&format!("of {} functions", functions.len()));
    let counts = records("FNDA:");
    for (index, function) in functions.iter().enumerate() {
        let is_hit = counts.contains(&vec!["1", function[function.len() - 1]]);
        let first = number(function[0]);
        let last = match (&function[..], functions.get(index + 1)) {
            ([_, last, _], _) => number(last),
            (_, Some(next)) => number(next[0]) - 1,
            (_, None) => u32::MAX,
        };
        let has_hit_line = hits.range(first..=last).any(|(_, &hit)| hit);
        assert!(
            hits.contains_key(&first) && has_hit_line == is_hit,
            "{function:?} in {text}"
        );
    }
    let branches = records("BRDA:");
    for branch in &branches {
        let is_any_taken = branches.iter().any(|it| it[0] == branch[0] && it[3] == "1");
        assert_eq!(
            hits[&number(branch[0])],
            is_any_taken,
            "{branch:?} in {text}"
        );
    }
}

#[test]
fn a_rust_project_in_a_subfolder_is_found_from_the_root_also_after_a_merge() {
    let scratch = folder(&[
        ("r/back end/Cargo.toml", MANIFEST),
        ("r/back end/src/lib.rs", ""),
    ]);
    let root = &scratch.path().join("r");
    commit(root, "base");
    write(root, &[("back end/src/lib.rs", RUST)]);
    commit(root, "head");
    firmcov(root, &["run", "back end", "--shard=0/1", "--out=../shard"]).exits(0);
    firmcov(scratch.path(), &["merge", "shard", "--out=merged"]).exits(0);

    let gate = "--compare-branch=base --fail-under=100";
    tool(root, &format!("diff-cover ../merged/cobertura.xml {gate}"))
        .exits(1)
        .says("Missing lines 8-9");
    let from_project = format!("diff-cover ../../shard/cobertura.xml {gate}");
    tool(&root.join("back end"), &from_project)
        .exits(1)
        .says("Missing lines 8-9");

    check_tracefile(root, "../merged/lcov.info");
    let tracefile = fs::read_to_string(scratch.path().join("merged/lcov.info")).unwrap();
    assert!(
        tracefile.contains("FN:3,sign\n") && tracefile.contains("FNDA:1,sign\n"),
        "{tracefile}"
    );

    let file = scratch.path().join("merged/report.sarif");
    let schema = sarif_schema();
    validate_sarif(&file, &schema).exits(0);
    let text = fs::read_to_string(&file).unwrap();
    check_for_code_scanning(&serde_json::from_str::<Value>(&text).unwrap()["runs"][0]);
    fs::write(&file, text.replace("startColumn", "firstColumn")).unwrap();
    validate_sarif(&file, &schema).exits(1).says("firstColumn");
}

fn check_for_code_scanning(run: &Value) {
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    let results = run["results"].as_array().unwrap();
    for result in results {
        let rule = rules
            .iter()
            .find(|rule| rule["id"] == result["ruleId"])
            .unwrap();
        for field in ["shortDescription", "fullDescription", "help"] {
            assert!((1..=1024).contains(&rule[field]["text"].as_str().unwrap().len()));
        }
        assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string());
    }

    let bound = results
        .iter()
        .find(|it| it["message"].to_string().contains("`n == 10`"))
        .unwrap();
    let location = &bound["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "back%20end/src/lib.rs");
    assert_eq!(
        location["region"],
        json!({"startLine": 19, "startColumn": 22, "endLine": 19, "endColumn": 29})
    );
}

#[test]
fn cobertura_has_the_packages_classes_and_methods_of_java() {
    let scratch = folder(&[
        ("r/pom.xml", POM),
        ("r/src/main/java/misplaced/Cart.java", JAVA),
        ("r/src/test/java/CartTest.java", JAVA_TEST),
    ]);
    let root = &scratch.path().join("r");
    firmcov(root, &["run", "--out=out"]).exits(0);
    check_tracefile(root, "out/lcov.info");

    let xml = fs::read_to_string(root.join("out/cobertura.xml")).unwrap();
    let named = Regex::new(r#"<(\w+) name="([^"]*)"(?: signature="([^"]*)")?"#).unwrap();
    let mut names = Vec::new();
    for found in named.captures_iter(&xml) {
        let signature = found.get(3).map_or("", |it| it.as_str());
        names.push(format!("{} {}{signature}", &found[1], &found[2]));
    }
    let expected = [
        "package shop.carts",
        "class shop.carts.Cart",
        "method &lt;init&gt;()",
        "method total(int,String)",
        "class shop.carts.Cart$Line",
        "method never()",
        "class shop.carts.Helper",
        "method total()",
    ];
    assert_eq!(names, expected);

    let [lcov, cobertura] = ["out/lcov.info", "out/cobertura.xml"]
        .map(|file| firmcov(root, &["inspect", file, "--json"]).exits(0).json());
    assert_eq!(lcov["lines"], json!([6, 11]));
    assert_eq!(cobertura["lines"], lcov["lines"]);
}
