//! The main job on a sample that is part of the binary.

use super::run::run;
use crate::engine::Progress;
use crate::error::{IoContext, Result};
use crate::files::write_whole;
use crate::report::Report;
use crate::settings::Settings;

const SAMPLE: [(&str, &str); 3] = [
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

pub(crate) fn demo(settings: &Settings, progress: &dyn Progress) -> Result<Report> {
    let folder = tempfile::Builder::new()
        .prefix("firmcov-demo-")
        .tempdir()
        .on("create a folder in", std::env::temp_dir())?;
    for (name, text) in SAMPLE {
        write_whole(&folder.path().join(name), text)?;
    }
    run(folder.path(), settings, progress)
}
