//! The counting rules, on sources that say in comments what each line holds.
//!
//! `// s 1/2 d 2/2` expects one of the two statements that begin on its line to be covered, and both
//! decision outcomes. A line holds nothing that its comment doesn't name.

use std::collections::BTreeMap;

use super::files::{MANIFEST, POM, comments, measured, write};
use crate::coverage::{Criterion, Hits, MeasuredFile, Measurement};

struct Sample {
    name: &'static str,
    source: &'static str,
    /// The body of its test.
    calls: &'static str,
}

const RUST: &[Sample] = &[
    Sample {
        name: "patterns",
        source: "pub fn f(mut all: Vec<Option<u8>>) -> u8 {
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
        calls: "f(vec![None, Some(5)]); f(vec![None, None]);",
    },
    Sample {
        name: "hidden",
        source: "pub const fn g(a: bool) -> u8 { if a { 1 } else { 2 } } // s 2/3 d 1/2 c 1/2 m 0/1
        pub const TWO: u8 = if g(false) > 1 { 2 } else { 0 };
        pub static LATER: fn() -> u8 = || TWO;      // s 0/1
        #[cfg(windows)] pub fn h() -> u8 { 1 }
        #[cfg(all(test, unix))] fn helper() -> u8 { 1 }
        #[cfg(not(test))] pub fn real() -> u8 { 1 }  // s 0/1
        pub fn f(a: bool) -> u8 {
            #[cfg(feature = \"off\")] if a { return 3; }
            fn inner() {}
            for _ in 0..2 { inner(); }               // s 2/2
            g(a)                                     // s 1/1
        }",
        calls: "f(true);",
    },
    Sample {
        name: "documented",
        source: "pub fn f(a: bool, b: bool) -> u8 {
            //! A probe on this line would be a comment.
            let mut n = 0;                     // s 1/1
            if a && b || n > 0 { n += 1; }     // s 2/2 d 1/2 c 2/6 m 0/3
            n                                  // s 1/1
        }",
        calls: "f(true, true);",
    },
    Sample {
        name: "recursive",
        source: "pub fn f(n: u8) -> bool {
            if (n == 0 || f(n - 1)) && n != 2 { true } else { false }  // s 3/3 d 2/2 c 6/6 m 3/3
        }",
        calls: "f(3);",
    },
];

const JAVA: &[Sample] = &[
    Sample {
        name: "Switches",
        source: "static int f(int n) {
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
        calls: "f(1);",
    },
    Sample {
        name: "Lambdas",
        source: "static boolean on = Boolean.getBoolean(\"x\") || Math.abs(-1) > 0 && true ? true : false;  // d 1/2 c 3/6 m 0/3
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
        calls: "f(\"\"); try { Lambdas.f(new int[1]); } catch (IllegalStateException e) { } Lambdas.f(new int[0]);",
    },
    Sample {
        name: "Overloads",
        source: "interface Act { void run(); } interface Get<T> { T get(); } interface Num { long get(); }
        static String pick(Act a) { a.run(); return \"a\"; }                     // s 2/2
        static <T> String pick(Get<T> g) { g.get(); return \"g\"; }              // s 2/2
        static String pick(Num n) { n.get(); return \"n\"; }                     // s 2/2
        static <T> T any() { return null; }                                      // s 1/1
        static int count; static byte small;
        static void f() {
            String all = pick(() -> Thread.yield()) + pick(() -> System.nanoTime()); // s 3/3
            all += pick(() -> java.util.List.of()) + pick(() -> new Object() { }); // s 3/3
            all += pick(() -> count++) + pick(() -> small = 1);                  // s 3/3
            Act discards = () -> System.nanoTime(), unused = () -> System.gc();  // s 2/3
            discards.run();                                                      // s 1/1
            Get<java.util.List<String>> list = () -> new java.util.ArrayList<>(); // s 2/2
            Get<String> inferred = () -> any();                                  // s 2/2
            list.get().add(inferred.get());                                      // s 1/1
            all += pick(() -> pick(() -> Thread.yield()));                       // s 3/3
            if (!all.equals(\"anggnng\")) throw new AssertionError(all);         // s 1/2 d 1/2 c 1/2 m 0/1
        }
        @interface Generated { }
        @Generated static Act made(boolean a, boolean b) { if (a && b) f(); return () -> f(); }
        @Generated static class Stub { class Inner { int g() { return 1; } } }",
        calls: "f();",
    },
];

/// What each line holds, as a comment would say it.
fn counts(file: &MeasuredFile, hits: &Hits) -> BTreeMap<u32, String> {
    let mut words: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for criterion in Criterion::ALL {
        let mut by_line: BTreeMap<u32, Vec<bool>> = BTreeMap::new();
        for judged in file.elements.judge(&criterion.into(), hits) {
            let line = judged.element.place.line;
            by_line.entry(line).or_default().push(judged.is_covered);
        }
        for (line, elements) in by_line {
            let letter = &criterion.name()[..1];
            let covered = elements.iter().filter(|&&is_covered| is_covered).count();
            let word = format!("{letter} {covered}/{}", elements.len());
            words.entry(line).or_default().push(word);
        }
    }
    let lines = words.into_iter();
    lines.map(|(line, words)| (line, words.join(" "))).collect()
}

fn check_each_line(measurement: &Measurement, samples: &[Sample]) {
    let hits = measurement.hits_of(|_| true);
    for sample in samples {
        let mut files = measurement.files.iter();
        let file = files.find(|file| file.path.contains(sample.name)).unwrap();
        assert_eq!(counts(file, &hits), comments(file), "{}", sample.name);
    }
}

#[test]
fn rust_is_counted_as_defined() {
    let project = tempfile::tempdir().unwrap();
    let root = project.path();
    let mut modules = String::new();
    let mut tests = String::new();
    for Sample {
        name,
        source,
        calls,
    } in RUST
    {
        write(root, &format!("src/{name}.rs"), source);
        modules += &format!("pub mod {name};\n");
        tests += &format!("#[test] fn {name}() {{ use sample::{name}::*; {calls} }}\n");
    }
    write(root, "Cargo.toml", MANIFEST);
    write(root, "src/lib.rs", &modules);
    write(root, "tests/suite.rs", &tests);

    let measurement = measured(root);

    check_each_line(&measurement, RUST);
    assert!(measurement.unmeasured.is_empty());
}

#[test]
fn java_is_counted_as_defined_and_a_method_too_large_for_probes_is_named() {
    let project = tempfile::tempdir().unwrap();
    let root = project.path();
    let mut tests = String::new();
    for Sample {
        name,
        source,
        calls,
    } in JAVA
    {
        let class = format!("class {name} {{ {source}\n}}");
        write(root, &format!("src/main/java/{name}.java"), &class);
        tests += &format!("@org.junit.jupiter.api.Test void of{name}() {{ {name}.{calls} }}\n");
    }
    let large = format!(
        "class Large {{\nint f(int x, int y) {{\n{} return y; }}\nint g() {{ return 1; }} }}",
        "if (x == 1000) y++;\n".repeat(4_000)
    );
    write(root, "pom.xml", POM);
    write(root, "src/main/java/Large.java", &large);
    let suite = format!("class SuiteTest {{ {tests} }}");
    write(root, "src/test/java/SuiteTest.java", &suite);

    let measurement = measured(root);

    check_each_line(&measurement, JAVA);
    assert_eq!(measurement.unmeasured.len(), 1);
    assert_eq!(measurement.unmeasured[0].line, 2);
    assert!(measurement.unmeasured[0].reason.contains("code too large"));
}
