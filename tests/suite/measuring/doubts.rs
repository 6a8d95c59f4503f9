//! No input tries a case that firmcov says can't happen.
//!
//! A tried case is never listed as doubtful, so one run can't show a wrong proof. Here a run with no
//! inputs lists every proof, and a run with many inputs must still list each.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;
use serde_json::Value;

use super::doubted_programs::{Dialect, JAVA, RUST, Writer};
use crate::support::{MANIFEST, POM, command, finish, folder};

const FUNCTIONS: usize = 24;

/// The integer type and the body of each function. `FIRMCOV_SEED` gives other ones.
fn functions(dialect: &'static Dialect) -> Vec<(&'static str, String)> {
    let seed = std::env::var("FIRMCOV_SEED").map_or(1, |it| it.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    let types = dialect.types.iter().cycle().take(FUNCTIONS);
    let function = |&integer| {
        let mut writer = Writer {
            rng: rng.fork(),
            dialect,
            integer,
            last_id: 0,
        };
        (integer, writer.body())
    };
    types.map(function).collect()
}

fn impossible_cases(root: &Path, inputs: &str) -> BTreeSet<String> {
    let rules = ["--rule=extract-boundary", "--rule=duplicate-fragment"];
    let mut run = command(root);
    run.args(["run", "--json"])
        .args(rules)
        .env("INPUTS", inputs);
    let report = finish(&mut run).exits(0).json();

    let is_proved = |it: &&Value| it["doubt"].as_str().unwrap().starts_with("it can't happen");
    let doubtful = report["doubtful"].as_array().unwrap().iter();
    let in_words = |it: &Value| format!("{}: {}; {}", it["line"], it["message"], it["doubt"]);
    doubtful.filter(is_proved).map(in_words).collect()
}

fn assert_that_no_input_tries_them(root: &Path, source: &str) {
    let proved = impossible_cases(root, "0");
    let untried = impossible_cases(root, "12");
    println!("{} cases can't happen", proved.len());
    assert!(proved.len() > 30, "only {} proofs", proved.len());
    let wrong: Vec<&String> = proved.difference(&untried).collect();
    assert!(wrong.is_empty(), "{source}\ntests try these: {wrong:#?}");
}

#[test]
fn no_input_tries_a_rust_case_that_cannot_happen() {
    let (mut methods, mut calls) = (String::new(), String::new());
    for (index, (integer, body)) in functions(&RUST).into_iter().enumerate() {
        methods += &format!(
            "pub fn f{index}(&mut self, mut a: {integer}, mut b: {integer}, mut c: {integer}, \
             mut flag: bool) {{\n{body}}}\n"
        );
        calls += &format!("S {{ at: 0, fuel: 9 }}.f{index}(a as _, b as _, c as _, flag);\n");
    }
    let source = format!(
        "#![allow(warnings, arithmetic_overflow)]
        pub struct S {{ at: i32, fuel: i32 }}
        impl S {{
            fn tick(&mut self) -> bool {{ self.at ^= 1; self.fuel -= 1; self.fuel > 0 }}
            {methods}
        }}
        #[test]
        fn all() {{
            let all = [i64::MIN, i64::MAX, 1 << 31, (1 << 31) - 1, 127, -2, -1, 0, 1, 2, 3, 4];
            let inputs = &all[..std::env::var(\"INPUTS\").unwrap().parse().unwrap()];
            for &a in inputs {{ for &b in inputs {{ for &c in inputs {{ for flag in [false, true] {{
                {calls}
            }} }} }} }}
        }}"
    );
    let manifest = format!("{MANIFEST}\n[profile.dev]\noverflow-checks = false\n");
    let project = folder(&[("Cargo.toml", &manifest), ("src/lib.rs", &source)]);
    assert_that_no_input_tries_them(project.path(), &source);
}

#[test]
fn no_input_tries_a_java_case_that_cannot_happen() {
    let (mut methods, mut calls) = (String::new(), String::new());
    for (index, (integer, body)) in functions(&JAVA).into_iter().enumerate() {
        methods += &format!(
            "void f{index}({integer} a, {integer} b, {integer} c, boolean flag) {{\n{body}}}\n"
        );
        calls += &format!("new S().f{index}(({integer}) a, ({integer}) b, ({integer}) c, flag);\n");
    }
    let source = format!(
        "class S {{
            static class Stop extends RuntimeException {{
                Stop() {{ super(null, null, false, false); }}
            }}
            int at, fuel = 9;
            boolean tick() {{ at ^= 1; return --fuel > 0; }}
            void check(boolean holds) {{ if (!holds) throw new Stop(); }}
            {methods}
        }}"
    );
    let test = format!(
        "class STest {{
            @org.junit.jupiter.api.Test void all() {{
                long[] all = {{Long.MIN_VALUE, Long.MAX_VALUE, 1L << 31, (1L << 31) - 1, 127,
                    -2, -1, 0, 1, 2, 3, 4}};
                long[] inputs = java.util.Arrays.copyOf(all, Integer.parseInt(System.getenv(\"INPUTS\")));
                for (long a : inputs) for (long b : inputs) for (long c : inputs)
                    for (boolean flag : new boolean[] {{false, true}}) {{ {calls} }}
            }}
        }}"
    );
    let project = folder(&[
        ("pom.xml", POM),
        ("src/main/java/S.java", &source),
        ("src/test/java/STest.java", &test),
    ]);
    assert_that_no_input_tries_them(project.path(), &source);
}
