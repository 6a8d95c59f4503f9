//! The counting rules, on sources that say in comments what each line holds.
//!
//! `// s 1/2 d 2/2` expects one of two statements and both decision outcomes that begin on its line to be covered.
//! Each function stands in a file of its own, and the comments of a file must add up to its totals.

use std::path::Path;

use serde_json::Value;

use crate::support::{MANIFEST, POM, firmcov, folder, write};

const CRITERIA: [(&str, &str); 4] = [
    ("s", "statement"),
    ("d", "decision"),
    ("c", "condition"),
    ("m", "mcdc"),
];

/// A name, a source, and the test's calls.
type Case = (&'static str, &'static str, &'static str);

const RUST: &[Case] = &[
    (
        "patterns",
        "pub fn f(mut all: Vec<Option<u8>>) -> u8 {
            let total;
            let Some(first) = all.pop() else { return 0 };  // s 1/2 d 1/2 c 1/2 m 0/1
            while let Some(next) = all.pop() {              // s 1/1 d 1/2 c 1/2 m 0/1
                if next.is_none() { break; }                // s 2/2 d 1/2 c 1/2 m 0/1
            }
            if let Some(n) = first && n > 1 { total = n; }  // s 2/2 d 2/2 c 3/4 m 1/2
            else if true { total = 1; } else { total = 2; } // s 2/3
            match total {                                   // s 1/1
                0 | 1 => 7,                                 // s 1/1 d 1/1
                n if n > 9 => unsafe { n.unchecked_add(1) } // s 0/1 d 1/3 c 1/2 m 0/1
                _ => [total].iter().map(|n| n + 1).sum(),   // s 2/2 d 1/1
            }
        }",
        "f(vec![None, Some(5)]); f(vec![None, None]);",
    ),
    (
        "hidden",
        "pub const fn g(a: bool) -> u8 { if a { 1 } else { 2 } }
        #[cfg(windows)] pub fn h() -> u8 { 1 }
        #[cfg(all(test, unix))] fn helper() -> u8 { 1 }
        #[cfg(not(test))] pub fn real() -> u8 { 1 }  // s 0/1
        pub fn f(a: bool) -> u8 {
            #[cfg(feature = \"off\")] if a { return 3; }
            fn inner() {}
            for _ in 0..2 { inner(); }               // s 2/2
            g(a)                                     // s 1/1
        }",
        "f(true);",
    ),
    (
        "recursive",
        "pub fn f(n: u8) -> bool {
            if (n == 0 || f(n - 1)) && n != 2 { true } else { false }  // s 3/3 d 2/2 c 6/6 m 3/3
        }",
        "f(3);",
    ),
];

const JAVA: &[Case] = &[
    (
        "Switches",
        "static int f(int n) {
            int total;
            total = switch (n) { case 0 -> n++; default -> 2; };  // s 2/3 d 1/2
            switch (n) {                                          // s 1/1
                case 0: case 1: total++;                          // s 1/1 d 1/1
                case 2: total++; break;                           // s 2/2 d 0/1
                default:                                          // d 0/1
            }
            outer: for (int i = 0; i < 2; i++)                    // s 1/1 d 2/2 c 2/2 m 1/1
                do { continue outer; } while (i > 5);             // s 2/2 d 0/2 c 0/2 m 0/1
            n = switch (n) { case 1: n++; case 2: yield 5; default: yield 0; }; // s 3/4 d 1/3
            switch (total) { case 0 -> total--; default -> total++; } // s 2/3 d 1/2
            assert true;                                          // s 1/1
            while (true) return total;                            // s 2/2
        }",
        "f(1);",
    ),
    (
        "Lambdas",
        "static boolean on = Boolean.getBoolean(\"x\") || Math.abs(-1) > 0 && true ? true : false;  // d 1/2 c 3/6 m 0/3
        record Box(Object inner) { Box() { this(null); } }                       // s 0/1
        static void nothing() { }
        static int f(Object o) {
            java.util.List.of(1).forEach(n -> System.out.print(\"\"));             // s 2/2
            java.util.List.of(1).stream().map(n -> n + 1).forEach(n -> f2(n));   // s 3/3
            Runnable unused = () -> nothing();                                   // s 1/2
            if (!(o instanceof int[] all)) return 0;                             // s 2/2 d 2/2 c 2/2 m 1/1
            return all.length > 0 && boom() ? 1 : 2;                             // s 1/1 d 1/2 c 1/4 m 0/2
        }
        static void f2(int n) { }
        static boolean boom() { throw new IllegalStateException(); }             // s 1/1",
        "f(\"\"); try { Lambdas.f(new int[1]); } catch (IllegalStateException e) { } Lambdas.f(new int[0]);",
    ),
];

fn check(root: &Path, cases: &[Case]) -> Value {
    let report = firmcov(root, &["run", "--json"]).exits(0).json();
    for (name, source, _) in cases {
        let words: Vec<&str> = source
            .lines()
            .filter_map(|line| line.split_once("// "))
            .flat_map(|(_, said)| said.split(' '))
            .collect();
        let file = report["files"]
            .as_array()
            .unwrap()
            .iter()
            .find(|file| file["path"].as_str().unwrap().contains(name))
            .unwrap();
        for (letter, criterion) in CRITERIA {
            let said = words
                .chunks(2)
                .filter(|pair| pair[0] == letter)
                .map(|pair| pair[1].split_once('/').unwrap());
            let expected = said.fold([0, 0], |sum, (covered, total)| {
                [
                    sum[0] + covered.parse::<u64>().unwrap(),
                    sum[1] + total.parse::<u64>().unwrap(),
                ]
            });
            assert_eq!(
                ["covered", "total"].map(|key| file["criteria"][criterion][key].as_u64().unwrap()),
                expected,
                "{name} {criterion}"
            );
        }
    }
    report
}

#[test]
fn rust_is_counted_as_defined() {
    let modules: String = RUST
        .iter()
        .map(|(name, ..)| format!("pub mod {name};\n"))
        .collect();
    let tests: String = RUST
        .iter()
        .map(|(name, _, calls)| {
            format!("#[test] fn {name}() {{ use sample::{name}::*; {calls} }}\n")
        })
        .collect();
    let root = folder(&[
        ("Cargo.toml", &MANIFEST.replace("2021", "2024")),
        ("src/lib.rs", &modules),
        ("tests/suite.rs", &tests),
    ]);
    RUST.iter()
        .for_each(|(name, source, _)| write(root.path(), &[(&format!("src/{name}.rs"), source)]));
    let unmeasured = &check(root.path(), RUST)["unmeasured"];
    assert_eq!(
        (
            unmeasured.as_array().unwrap().len(),
            &unmeasured[0]["reason"]
        ),
        (1, &"a `const fn` can't carry a probe".into())
    );
}

#[test]
fn java_is_counted_as_defined_and_a_method_too_large_for_probes_is_named() {
    let tests: String = JAVA
        .iter()
        .map(|(name, _, calls)| {
            format!("@org.junit.jupiter.api.Test void of{name}() {{ {name}.{calls} }}\n")
        })
        .collect();
    let large = format!(
        "class Large {{\nint f(int x, int y) {{\n{} return y; }}\nint g() {{ return 1; }} }}",
        "if (x == 1000) y++;\n".repeat(4_000)
    );
    let root = folder(&[
        ("pom.xml", POM),
        ("src/main/java/Large.java", &large),
        (
            "src/test/java/SuiteTest.java",
            &format!("class SuiteTest {{ {tests} }}"),
        ),
    ]);
    JAVA.iter().for_each(|(name, source, _)| {
        write(
            root.path(),
            &[(
                &format!("src/main/java/{name}.java"),
                &format!("class {name} {{ {source}\n}}"),
            )],
        )
    });
    let unmeasured = &check(root.path(), JAVA)["unmeasured"];
    assert_eq!(
        (unmeasured.as_array().unwrap().len(), &unmeasured[0]["line"]),
        (1, &2.into())
    );
    assert!(
        unmeasured[0]["reason"]
            .as_str()
            .unwrap()
            .contains("code too large")
    );
}

#[test]
fn the_demo_shows_full_coverage_to_be_fragile() {
    let ran = firmcov(Path::new("/"), &["demo"])
        .exits(0)
        .says("`retries >= limit` is never tried with `retries == limit`");
    assert!(
        include_str!("../../../README.md").contains(&ran.stdout),
        "the README shows another output than\n{}",
        ran.stdout
    );
}
