//! The main job on samples that are part of the binary.

use super::run::run;
use crate::coverage::Criterion;
use crate::engine::Progress;
use crate::error::{IoContext, Result};
use crate::files::write_whole;
use crate::fragility::Percent;
use crate::report::Report;
use crate::settings::Settings;

/// Its tests cover every statement and decision, and much of that is fragile.
const FRAGILE: [(&str, &str); 3] = [
    (
        "Cargo.toml",
        include_str!("../../corpora/demo/Cargo_demo.toml"),
    ),
    ("src/lib.rs", include_str!("../../corpora/demo/src/lib.rs")),
    (
        "tests/policy.rs",
        include_str!("../../corpora/demo/tests/policy.rs"),
    ),
];

/// A condition has moved from an `if` into a function's result, where no criterion sees it.
pub(crate) const GAMED_SOURCE: &str = include_str!("../../corpora/gamed/src/lib.rs");
const GAMED: [(&str, &str); 3] = [
    (
        "Cargo.toml",
        include_str!("../../corpora/gamed/Cargo_gamed.toml"),
    ),
    ("src/lib.rs", GAMED_SOURCE),
    (
        "tests/access.rs",
        include_str!("../../corpora/gamed/tests/access.rs"),
    ),
];

pub(crate) fn demo(settings: &Settings, progress: &dyn Progress) -> Result<Report> {
    run_sample(&FRAGILE, settings, progress)
}

/// As `firmcov run --min-firm mcdc=100 --min-cases 100`.
pub(crate) fn gamed_demo(progress: &dyn Progress) -> Result<Report> {
    let mut settings = Settings::default();
    let all = Percent::try_from(100.0)?;
    settings.policy.gates.min_firm.insert(Criterion::Mcdc, all);
    settings.policy.gates.min_cases = Some(all);
    run_sample(&GAMED, &settings, progress)
}

fn run_sample(
    files: &[(&str, &str)],
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Report> {
    let folder = tempfile::Builder::new()
        .prefix("firmcov-demo-")
        .tempdir()
        .on("create a folder in", std::env::temp_dir())?;
    for (name, text) in files {
        write_whole(&folder.path().join(name), text)?;
    }
    run(folder.path(), settings, progress)
}
