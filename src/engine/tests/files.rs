//! Writing and measuring small projects.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::coverage::{MeasuredFile, Measurement};
use crate::engine::measure;
use crate::settings::Settings;
use crate::workers::with_deep_stack;

pub const MANIFEST: &str =
    "[package]\nname = \"sample\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n[workspace]\n";

pub const POM: &str = include_str!("../../../corpora/pom.xml");

pub fn write(root: &Path, name: &str, text: &str) {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn measured(root: &Path) -> Measurement {
    let measured = with_deep_stack(|| measure(root, &Settings::default(), &()));
    measured.unwrap().measurement
}

/// What each line's comment says, by line.
pub fn comments(file: &MeasuredFile) -> BTreeMap<u32, String> {
    let mut comments = BTreeMap::new();
    for (line, text) in (1..).zip(file.text.lines()) {
        if let Some((_, comment)) = text.split_once("// ") {
            comments.insert(line, comment.to_owned());
        }
    }
    comments
}
