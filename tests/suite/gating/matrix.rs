//! The union of builds under different features.

use serde_json::{Value, json};

use crate::support::{MANIFEST, firmcov, folder, write};

const LIBRARY: &str = r#"#[cfg(feature = "tls")]
pub mod tls;
#[cfg(windows)]
pub mod windows;

pub fn port(secure: bool, local: bool) -> u16 {
    if secure && !local { 443 } else { 80 }
}

#[cfg(not(feature = "tls"))]
pub fn plain(a: bool, b: bool) -> u8 {
    if a || b { 1 } else { 0 }
}

pub fn defensive(n: u8) -> u8 {
    // firmcov: ignore it is never 9
    if n > 5 || n == 9 { 1 } else { 0 }
}
"#;
const TLS: &str = "pub fn is_old(version: u8) -> bool {\n    version < 3\n}\n";
const TESTS: &str = r#"
const TLS: bool = cfg!(feature = "tls");
#[test] fn port() { sample::port(TLS, false); }
#[test] fn defensive() { sample::defensive(if TLS { 7 } else { 1 }); }
#[cfg(feature = "tls")] #[test] fn old() { assert!(sample::tls::is_old(1)); }
#[cfg(not(feature = "tls"))] #[test] fn plain() { sample::plain(true, true); }
"#;

fn share(figures: &Value) -> Value {
    json!([figures["covered"], figures["total"]])
}

#[test]
fn builds_under_different_features_merge_into_their_union() {
    let manifest = format!("{MANIFEST}\n[features]\ntls = []\n");
    let project = folder(&[
        ("Cargo.toml", &manifest),
        ("src/lib.rs", LIBRARY),
        ("src/tls.rs", TLS),
        ("src/windows.rs", "pub fn f() -> u8 { 1 }\n"),
        ("tests/suite.rs", TESTS),
    ]);
    let root = project.path();
    let firmcov = |line: &str| firmcov(root, &Vec::from_iter(line.split(' ')));
    let plain = firmcov("run --out=plain --json").exits(0).json();
    assert_eq!(
        plain["unbuilt_files"],
        json!(["src/tls.rs", "src/windows.rs"])
    );
    for shard in 0..2 {
        firmcov(&format!(
            "run --features=tls --shard={shard}/2 --out=tls-{shard}"
        ))
        .exits(0);
    }

    let union = firmcov("merge tls-1 plain tls-0 --json").exits(0).json();
    let criteria = &union["criteria"];
    // Each build enters one branch under the comment, so both stay counted.
    assert_eq!(share(&criteria["statement"]), json!([8, 9]));
    assert_eq!(share(&criteria["decision"]), json!([3, 4]));
    assert_eq!(share(&criteria["mcdc"]), json!([1, 4]));
    let flattened = &criteria["decision"]["variants"]["flatten-and"];
    assert_eq!(share(flattened), json!([4, 6]));
    assert_eq!(criteria["statement"]["unstable"], 0);
    assert_eq!(
        json!([union["cases"]["tried"], union["cases"]["total"]]),
        json!([9, 15])
    );
    assert_eq!(union["tests"].as_array().unwrap().len(), 4);
    assert_eq!(union["unbuilt_files"], json!(["src/windows.rs"]));
    assert_eq!(union["ignored"].as_array().unwrap().len(), 1);
    assert_eq!(
        firmcov("merge plain tls-0 tls-1 --json").exits(0).json(),
        union
    );
    firmcov("merge plain tls-0 tls-1 --min-cases=61")
        .exits(1)
        .says("The union of 2 builds")
        .says("--features tls");

    firmcov("merge plain tls-0")
        .exits(2)
        .says("--features tls`, a shard is missing: 1/2");
    firmcov("merge plain plain").exits(2).says("given twice");
    write(root, &[("src/tls.rs", &TLS.replace('3', "4"))]);
    firmcov("run --out=plain").exits(0);
    firmcov("merge plain tls-0 tls-1")
        .exits(2)
        .says("are of different sources");
}
