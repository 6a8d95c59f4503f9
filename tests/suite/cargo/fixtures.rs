//! Writing Cargo projects, and reading what firmcov reports of them.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::write;

pub fn package(name: &str, edition: u16, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '{edition}'\n{rest}")
}

pub fn write_script(root: &Path, name: &str, body: &str) {
    write(root, &[(name, &format!("#!/bin/sh\n{body}\n"))]);
    fs::set_permissions(root.join(name), Permissions::from_mode(0o755)).unwrap();
}

/// Each file's statements, as covered and total.
pub fn statements(report: &Value) -> BTreeMap<&str, [u64; 2]> {
    let mut files = BTreeMap::new();
    for file in report["files"].as_array().unwrap() {
        let statement = &file["criteria"]["statement"];
        let counts = ["covered", "total"].map(|key| statement[key].as_u64().unwrap());
        if counts != [0, 0] {
            files.insert(file["path"].as_str().unwrap(), counts);
        }
    }
    files
}

pub fn test_ids(report: &Value) -> Vec<&str> {
    let tests = report["tests"].as_array().unwrap();
    let mut ids: Vec<&str> = tests.iter().map(|it| it["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    ids
}

/// Every file but firmcov's own, with its content.
pub fn contents(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    let entries = walkdir::WalkDir::new(root).into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != ".firmcov") {
        let path = entry.unwrap().path().to_owned();
        if path.is_file() {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    files
}
