//! Cargo projects as people really lay them out.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use super::fixtures::{contents, package, statements, test_ids};
use crate::support::{MANIFEST, command, finish, firmcov, folder, write};

const CORE: &str = r#"#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings, unused_crate_dependencies)]
#[cfg(not(ours))]
compile_error!("the configured flags were lost");
#[path = "elsewhere/odd name.rs"]
pub mod moved;
pub mod linked;
pub mod made;
#[cfg(feature = "extra")]
pub mod extra;
#[cfg(test)]
mod helpers;
#[cfg(all(test, unix))]
mod tests { #[test] fn unit() { assert_eq!(super::helpers::one(), outside::ONE); } }
#[cfg(not(test))]
pub fn real() -> u8 { 1 }
#[cfg(windows)]
pub fn foreign() -> u8 { 2 }
pub const fn constant() -> u8 { 3 }
"#;
const BUILD_SCRIPT: &str = r#"fn main() {
    let head = std::process::Command::new("git").args(["rev-parse", "HEAD"]).output().unwrap();
    assert_eq!(head.stdout.len(), 41);
    std::fs::write("src/made.rs", "pub const MADE: u8 = 1;").unwrap();
    println!("cargo:rerun-if-changed=build.rs");
}"#;
const SERVER: &str = r#"fn main() {
    println!("{}", kernel::real());
    std::thread::sleep(std::time::Duration::from_secs(600));
    println!("never");
}"#;
const APP_TESTS: &str = r#"use std::{io::Read, process::*, task::*};
old::nothing!();
#[test]
fn kills_its_server() {
    let mut server = Command::new(env!("CARGO_BIN_EXE_my-app")).stdout(Stdio::piped()).spawn().unwrap();
    server.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(300));
    server.kill().unwrap();
    server.wait().unwrap();
}
#[test]
fn awaits_on_a_thread() {
    let poll = || std::pin::pin!(kernel::moved::later()).poll(&mut Context::from_waker(Waker::noop()));
    assert_eq!(std::thread::spawn(poll).join().unwrap(), Poll::Ready(4));
    std::fs::write("left by a test", "").unwrap();
}"#;

/// Gives the folder of a workspace, with a dependency and a linked source beside it.
fn workspace(top: &Path) -> PathBuf {
    let root = top.join("mön projet (1)");
    let core = "[features]\nextra = []\n[dev-dependencies]\noutside.path = '../../outside'";
    let app = "[dependencies]\nkernel.path = '../kernel'\nold.path = '../old'\n[[test]]\nname = 'own'\nharness = false";
    let old = "extern crate proc_macro;\nuse proc_macro::TokenStream;\n\
               #[proc_macro]\npub fn nothing(same: TokenStream) -> TokenStream { same }";
    write(
        top,
        &[
            ("outside/Cargo.toml", &package("outside", 2021, "")),
            ("outside/src/lib.rs", "pub const ONE: u8 = 1;"),
        ],
    );
    write(top, &[("linked.rs", "pub fn linked() -> u8 { 5 }")]);
    let files: [(&str, &str); 15] = [
        (
            "Cargo.toml",
            "[workspace]\nresolver = '2'\nmembers = ['app', 'kernel', 'old']",
        ),
        // rustc refuses the second flag if it is given twice.
        (
            ".cargo/config.toml",
            "[build]\nrustflags = ['--cfg=ours', '--cap-lints=warn']\nrustdocflags = ['--cfg=ours']",
        ),
        ("kernel/Cargo.toml", &package("kernel", 2018, core)),
        ("kernel/build.rs", BUILD_SCRIPT),
        ("kernel/src/lib.rs", CORE),
        (
            "kernel/src/elsewhere/odd name.rs",
            "pub async fn later() -> u8 { 4 }",
        ),
        (
            "kernel/src/extra.rs",
            "/// ```\n/// kernel::extra::extra();\n/// ```\npub fn extra() -> u8 { 6 }",
        ),
        ("kernel/src/helpers.rs", "pub fn one() -> u8 { 1 }"),
        (
            "old/Cargo.toml",
            &package("old", 2015, "[lib]\nproc-macro = true"),
        ),
        ("old/src/lib.rs", old),
        ("app/Cargo.toml", &package("my-app", 2024, app)),
        ("app/src/main.rs", SERVER),
        ("app/tests/all.rs", APP_TESTS),
        (
            "app/tests/own.rs",
            "fn main() { kernel::linked::linked(); }",
        ),
        (".gitignore", "made.rs"),
    ];
    write(&root, &files);
    symlink(top.join("linked.rs"), root.join("kernel/src/linked.rs")).unwrap();
    let script = "git init -q && git add . && git -c user.name=n -c user.email=n@example.org commit -qm first";
    assert!(
        Command::new("sh")
            .args(["-c", script])
            .current_dir(&root)
            .status()
            .unwrap()
            .success()
    );
    root
}

#[test]
fn a_workspace_with_every_oddity_is_measured_and_left_untouched() {
    let top = folder(&[]);
    let root = workspace(top.path());
    let before = contents(top.path());
    let report = firmcov(&root, &["run", "--json"]).exits(0).json();
    let expected = [
        ("app/src/main.rs", [2, 3]),
        ("kernel/src/elsewhere/odd name.rs", [1, 1]),
        ("kernel/src/lib.rs", [1, 2]),
        ("kernel/src/linked.rs", [1, 1]),
        ("old/src/lib.rs", [1, 1]),
    ];
    assert_eq!(statements(&report), expected.into());
    let tests = [
        "kernel::kernel::tests::unit",
        "my-app::all::awaits_on_a_thread",
        "my-app::all::kills_its_server",
        "my-app::own::main",
    ];
    assert_eq!(test_ids(&report), tests);
    assert_eq!(
        statements(&firmcov(&root, &["run", "--json"]).exits(0).json()),
        expected.into(),
        "the second run"
    );

    let options = [
        "run",
        "--json",
        "--package=kernel",
        "--features=extra",
        "--doctests",
        "--",
        "--offline",
        "extra",
    ];
    let report = firmcov(&root, &options).exits(0).json();
    assert_eq!(
        test_ids(&report),
        ["kernel::doc/kernel::kernel/src/extra.rs - extra::extra (1)"]
    );
    assert_eq!(statements(&report)["kernel/src/extra.rs"], [1, 1]);
    assert!(
        statements(&report)
            .keys()
            .all(|path| path.starts_with("kernel/"))
    );

    let report = firmcov(&root, &["run", "app", "--json"]).exits(0).json();
    assert_eq!(
        statements(&report),
        [("src/main.rs", [2, 3])].into(),
        "a member of a larger workspace"
    );
    assert!(contents(top.path()) == before, "the project was written to");

    firmcov(&root, &["run", "--package=kernal"])
        .exits(2)
        .says("`kernel`");
    firmcov(&root, &["run", "--features=extro"])
        .exits(2)
        .says("`extra`");
    firmcov(&root, &["run", "--", "--no-such-flag"])
        .exits(2)
        .says("--no-such-flag");
}

#[test]
fn an_exported_target_folder_and_old_time_stamps_never_bring_back_an_earlier_build() {
    let source = |argument: u8| {
        format!(
            "pub fn f(x: u8) -> u8 {{ if x >= 2 {{ let y = x; y }} else {{ 0 }} }}\n#[test] fn t() {{ f({argument}); }}"
        )
    };
    let (project, elsewhere) = (folder(&[("Cargo.toml", MANIFEST)]), folder(&[]));
    for (argument, covered) in [(5, 3), (0, 2)] {
        write(project.path(), &[("src/lib.rs", &source(argument))]);
        fs::File::open(project.path().join("src/lib.rs"))
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
        let mut run = command(project.path());
        run.args(["run", "--json", "--engine=rerun"])
            .env("CARGO_TARGET_DIR", elsewhere.path());
        assert_eq!(
            statements(&finish(&mut run).exits(0).json())["src/lib.rs"],
            [covered, 4]
        );
    }
    assert!(contents(elsewhere.path()).is_empty());
}

#[test]
fn a_test_may_run_an_example_and_a_cargo_of_its_own() {
    let test = r#"#[test] fn nested() {
        let mut cargo = std::process::Command::new(env!("CARGO"));
        assert!(cargo.args(["build", "--offline"]).current_dir("tests/user").status().unwrap().success());
        for binary in ["tests/user/target/debug/user", "target/debug/examples/shown"] {
            assert!(std::process::Command::new(binary).status().unwrap().success());
        }
    }"#;
    let project = folder(&[
        ("Cargo.toml", &package("sample", 2021, "")),
        (
            "src/lib.rs",
            "pub fn f() -> u8 { 1 }\npub fn g() -> u8 { 2 }",
        ),
        ("examples/shown.rs", "fn main() { sample::g(); }"),
        ("tests/all.rs", test),
        (
            "tests/user/Cargo.toml",
            &package(
                "user",
                2021,
                "[dependencies]\nsample.path = '../..'\n[workspace]",
            ),
        ),
        ("tests/user/src/main.rs", "fn main() { sample::f(); }"),
    ]);
    assert_eq!(
        statements(&firmcov(project.path(), &["run", "--json"]).exits(0).json()),
        [("src/lib.rs", [2, 2])].into()
    );
}

#[test]
fn tests_that_take_turns_by_a_lock_in_their_process_are_not_taken_for_flaky() {
    let tests = r#"static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
        fn use_the_folder() {
            let _turn = TURN.lock().unwrap();
            std::fs::create_dir("only one").unwrap();
            std::thread::sleep(std::time::Duration::from_millis(200));
            std::fs::remove_dir("only one").unwrap();
        }
        #[test] fn first() { use_the_folder() }
        #[test] fn second() { use_the_folder() }"#;
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", "pub fn f() { f() }"),
        ("tests/all.rs", tests),
    ]);
    let report = firmcov(project.path(), &["run", "--json", "--jobs=2"])
        .exits(0)
        .json();
    assert_eq!(
        [0, 1].map(|index| &report["tests"][index]["flaky"]),
        [false, false]
    );
}

#[test]
fn a_test_that_fails_on_probed_text_is_left_out_by_name() {
    let tests = r#"#[test] fn sound() { sample::f(); }
        #[test] fn tidy() {
            sample::f();
            assert_eq!(std::fs::read_to_string("src/lib.rs").unwrap(), "pub fn f() -> u8 { 1 }");
        }"#;
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", "pub fn f() -> u8 { 1 }"),
        ("tests/all.rs", tests),
    ]);
    firmcov(project.path(), &["run"])
        .exits(0)
        .says("fail on probed sources, are left out (1)")
        .says("sample::all::tidy");
}

#[test]
fn a_test_that_asks_for_a_backtrace_gets_one_as_the_shell_says() {
    let library = "pub fn f() -> bool { std::backtrace::Backtrace::capture().status() == std::backtrace::BacktraceStatus::Captured }
        #[test] fn t() { assert!(f() && std::env::var_os(\"RUST_BACKTRACE\").is_none()); }";
    let project = folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", library)]);
    finish(
        command(project.path())
            .arg("run")
            .env("RUST_BACKTRACE", "1")
            .env_remove("RUST_LIB_BACKTRACE"),
    )
    .exits(0);
}

#[test]
fn a_module_from_outside_the_project_is_listed_and_not_mistaken_for_one_inside() {
    let library = "#[path = \"../../common/x.rs\"] pub mod x;\npub fn f() -> u8 { x::g() }\n#[test] fn t() { f(); }";
    let top = folder(&[
        ("common/x.rs", "pub fn g() -> u8 { 1 }"),
        ("p/common/x.rs", "pub fn unrelated() -> u8 { 2 }"),
        ("p/Cargo.toml", MANIFEST),
        ("p/src/lib.rs", library),
    ]);
    let report = firmcov(&top.path().join("p"), &["run", "--json"])
        .exits(0)
        .json();
    assert_eq!(report["unmeasured"][0]["path"], "../common/x.rs");
    assert_eq!(report["criteria"]["statement"]["total"], 1);
}

#[test]
fn a_statement_stands_on_the_line_after_its_attributes() {
    let source =
        "pub fn f() {\n#[cfg(unix)]\n#[allow(unused)]\nlet x = 1;\n}\n#[test] fn t() { f() }";
    let (project, out) = (
        folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", source)]),
        folder(&[]),
    );
    finish(
        command(project.path())
            .args(["run", "--out"])
            .arg(out.path()),
    )
    .exits(0);
    let lcov = fs::read_to_string(out.path().join("lcov.info")).unwrap();
    assert_eq!(
        Vec::from_iter(lcov.lines().filter(|line| line.starts_with("DA:"))),
        ["DA:1,1", "DA:4,1"]
    );
}
