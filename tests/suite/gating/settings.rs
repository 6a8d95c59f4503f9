//! Which `firmcov.toml` applies, and which files its globs choose. Imported coverage stands in for
//! a run, since it is judged by the same settings and needs no build.

use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::{Ran, firmcov, folder, write};

/// `a.py` isn't covered at all, and `tests/t.py` wholly.
pub const COVERAGE: &str = "TN:t\nSF:a.py\nDA:1,0\nend_of_record\n\
                            TN:t\nSF:tests/t.py\nDA:1,1\nDA:2,1\nDA:3,1\nend_of_record\n";
const GATE: &str = "gates.min.statement = 70\n";

fn import(project: &Path) -> Ran {
    write(project, &[("c.info", COVERAGE)]);
    firmcov(project, &["history", "import", "c.info"])
}

fn import_with(settings: &str) -> Ran {
    import(folder(&[("firmcov.toml", settings)]).path())
}

#[test]
fn globs_choose_among_imported_files() {
    import_with(GATE).exits(0).says("is 75.0%");
    for globs in ["include = ['/a.py']", "exclude = ['tests']"] {
        import_with(&format!("{GATE}{globs}"))
            .exits(1)
            .says("is 0.0%");
    }
    import_with("include = ['tests', 'b.py']\nscopes.unit = ['x*']")
        .says("the include glob `b.py` matches no source")
        .says("the unit glob `x*` of [scopes] matches no test");
    import_with("include = ['b.py']")
        .exits(2)
        .says("choose none of the coverage's files");
}

#[test]
fn a_file_that_was_meant_for_settings_is_never_passed_over_in_silence() {
    let project = folder(&[]);
    symlink("../gone.toml", project.path().join("firmcov.toml")).unwrap();
    import(project.path())
        .exits(2)
        .says("firmcov.toml is a link to ../gone.toml");
    import(folder(&[("firmcov.toml/inner", GATE)]).path())
        .exits(2)
        .says("firmcov.toml is no file");
    import(folder(&[(".firmcov.toml", GATE)]).path())
        .exits(0)
        .says("`.firmcov.toml` isn't read");
}

#[test]
fn a_member_takes_the_file_of_its_workspace() {
    let package = "[package]\nname = 'core'\n";
    let pom = "<project><modules><module>libs/core</module></modules></project>";
    let no_module = "<project><!-- <module>libs/core</module> --></project>";
    for (root_manifest, member_manifest, is_member) in [
        (
            ("Cargo.toml", "workspace.members = ['libs/*']"),
            ("Cargo.toml", package),
            true,
        ),
        (
            ("Cargo.toml", "workspace.exclude = ['libs']"),
            ("Cargo.toml", package),
            false,
        ),
        (
            ("Cargo.toml", "[workspace]"),
            ("Cargo.toml", "[workspace]"),
            false,
        ),
        (("pom.xml", pom), ("pom.xml", ""), true),
        (("pom.xml", no_module), ("pom.xml", ""), false),
        (("settings.gradle.kts", ""), ("build.gradle", ""), true),
        (("settings.gradle", ""), ("settings.gradle", ""), false),
    ] {
        let settings = format!("{GATE}exclude = ['libs/core/tests', 'other']\nout = 'report'");
        let root = folder(&[root_manifest, ("firmcov.toml", &settings)]);
        let member = root.path().join("libs/core");
        write(&member, &[member_manifest]);

        let ran = import(&member).exits(is_member.into());
        assert_eq!(
            ran.stdout.contains("but without `out`"),
            is_member,
            "{root_manifest:?}"
        );
        assert!(!ran.stdout.contains("matches no source") && !root.path().join("report").exists());

        write(&member, &[("firmcov.toml", GATE)]);
        import(&member).exits(0).says("Gate holds");
    }
}

#[test]
fn a_limit_on_the_build_is_a_positive_number_of_seconds() {
    for seconds in ["0", "9223372036854775807"] {
        import_with(&format!("build-timeout = {seconds}"))
            .exits(2)
            .says("`build-timeout` is");
        firmcov(Path::new("/"), &["run", "--build-timeout", seconds])
            .exits(2)
            .says("--build-timeout");
    }
}
