//! Projects of any size, with a test for each 20 lines.

use std::fs;
use std::path::Path;

const FUNCTIONS_A_FILE: usize = 50;
const LINES_A_FUNCTION: usize = 20;

/// A site of each default rule, in the Rust spelling. `@` is the function's number.
const BODY: &str = "    let mut total: i32 = @;
    let odd = a % 2 == 1 || b < 0;
    for step in 0..3 {
        total += step * a;
    }
    if (odd && total > b) {
        total -= 1;
    } else {
        total += 2;
    }
    total *= 3;
    if (a >= b) {
        return total;
    }
    if (total < 0 || total > 900) {
        total = 0;
    }
    return total + a;
}
";

const IMPORT: &str = "import static org.junit.jupiter.api.Assertions.assertTrue;\n";
const MANIFEST: &str =
    "[package]\nname = \"large\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[workspace]\n";

fn files_for(lines: usize) -> usize {
    lines / LINES_A_FUNCTION / FUNCTIONS_A_FILE
}

/// A copy of `template` for each function of a file, with its number in place of `@`.
fn for_each_function(template: &str) -> String {
    (0..FUNCTIONS_A_FILE)
        .map(|number| template.replace('@', &number.to_string()))
        .collect()
}

pub fn write_java(root: &Path, lines: usize) {
    let body = BODY
        .replace("let mut total: i32", "int total")
        .replace("let odd", "boolean odd")
        .replace("step in 0..3", "(int step = 0; step < 3; step++)");
    let methods = for_each_function(&format!("int f@(int a, int b) {{\n{body}"));

    let tests = for_each_function("void t@() { assertTrue(new M#().f@(1, 2) >= 0); }\n");
    let (main, test) = (root.join("src/main/java"), root.join("src/test/java"));
    fs::create_dir_all(&main).unwrap();
    fs::create_dir_all(&test).unwrap();

    for file in 0..files_for(lines) {
        let class = format!("class M{file} {{ {methods}}}");
        fs::write(main.join(format!("M{file}.java")), class).unwrap();
        let tests = tests.replace('#', &file.to_string());
        let tests = tests.replace("void", "@org.junit.jupiter.api.Test void");
        let class = format!("{IMPORT}class M{file}Test {{ {tests}}}");
        fs::write(test.join(format!("M{file}Test.java")), class).unwrap();
    }
    fs::write(root.join("pom.xml"), include_str!("../../corpora/pom.xml")).unwrap();
}

pub fn write_rust(root: &Path, lines: usize) {
    let functions = for_each_function(&format!("pub fn f@(a: i32, b: i32) -> i32 {{\n{BODY}"));
    fs::create_dir_all(root.join("src")).unwrap();
    fs::create_dir_all(root.join("tests")).unwrap();

    // Each test also runs a whole file that all share.
    let shared_calls = for_each_function("large::m0::f@(2, 1); ");
    let mut tests = format!("fn shared() {{ {shared_calls} }}\n");
    let mut library = String::from("#![allow(unused_parens)]\n");
    for file in 0..files_for(lines) {
        fs::write(root.join(format!("src/m{file}.rs")), &functions).unwrap();
        library += &format!("pub mod m{file};\n");
        tests += &for_each_function(&format!(
            "#[test] fn t{file}_@() {{ shared(); assert!(large::m{file}::f@(1, 2) >= 0); }}\n"
        ));
    }

    fs::write(root.join("src/lib.rs"), library).unwrap();
    fs::write(root.join("tests/all.rs"), tests).unwrap();
    fs::write(root.join("Cargo.toml"), MANIFEST).unwrap();
}
