//! `firmcov demo`: the main job on a sample that is part of the binary.

use std::fs;

use super::Exit;
use super::judging::Judging;
use super::output::Output;
use super::progress::Bars;
use crate::commands;
use crate::error::{IoContext, Result};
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

/// Measure a small sample crate whose tests cover every statement and decision. It needs only cargo.
#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    judging: Judging,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<Exit> {
    let folder = tempfile::Builder::new()
        .prefix("firmcov-demo-")
        .tempdir()
        .on("create a folder in", std::env::temp_dir())?;
    for (name, text) in SAMPLE {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap_or(folder.path()))
            .and_then(|()| fs::write(&file, text))
            .on("write", &file)?;
    }
    let mut settings = Settings::default();
    arguments.judging.apply(&mut settings.policy);
    let report = commands::run(folder.path(), &settings, &Bars::new(output))?;
    let exit = arguments.judging.conclude(&report, output)?;
    output.note(
        "\n`firmcov demo --out DIR` shows the sample's source in DIR/report.html; `firmcov run` measures your project.",
    );
    Ok(exit)
}
