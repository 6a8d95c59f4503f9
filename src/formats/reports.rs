//! Finding and reading the JUnit XML in the folders that build tools and CI leave.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::{Content, TestCase, parse, refusal, xml};
use crate::error::{Error, IoContext, Result};
use crate::files::read_text;

/// The root elements of files that build tools write beside their JUnit XML.
const COMPANIONS: [&str; 5] = [
    "failsafe-summary",
    "testng-results",
    "suite",
    "report",
    "coverage",
];

/// How many files are in memory at once.
const BATCH: usize = 32;

/// One file of JUnit XML.
pub(crate) struct TestReport {
    pub path: PathBuf,
    /// Of its text, so that a file is known again under any name.
    pub digest: [u8; 32],
    pub cases: Vec<TestCase>,
}

/// The files that a user's arguments stand for.
#[derive(Default)]
pub(crate) struct ReportFiles {
    /// With whether the user named it, rather than its folder.
    files: Vec<(PathBuf, bool)>,
}

impl ReportFiles {
    /// Adds a file, or the `*.xml` at any depth in a folder.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        if !path.metadata().on("read", path)?.is_dir() {
            self.files.push((path.to_owned(), true));
            return Ok(());
        }
        for entry in WalkDir::new(path).sort_by_file_name() {
            let file = entry
                .map_err(std::io::Error::from)
                .on("list", path)?
                .into_path();
            if is_xml(&file) && file.is_file() {
                self.files.push((file, false));
            }
        }
        Ok(())
    }

    pub fn of(path: &Path) -> Result<Self> {
        let mut files = Self::default();
        files.add(path).map(|()| files)
    }

    pub fn len(&self) -> usize {
        self.files.len()
    }

    /// Reads them in order, a few at a time. A companion file found in a folder yields nothing.
    pub fn read(&self) -> impl Iterator<Item = Result<TestReport>> {
        self.files.chunks(BATCH).flat_map(|batch| {
            batch
                .par_iter()
                .filter_map(|(path, named)| read_report(path, *named).transpose())
                .collect::<Vec<_>>()
        })
    }
}

pub(crate) fn is_xml(path: &Path) -> bool {
    // macOS leaves a `._` twin of each file in archives.
    let is_twin = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    !is_twin
        && path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("xml"))
}

pub(crate) fn no_reports(path: &Path) -> Error {
    Error::input(format!(
        "{} holds no test; expected JUnit XML, in files named *.xml",
        path.display()
    ))
}

fn read_report(path: &Path, named: bool) -> Result<Option<TestReport>> {
    let text = read_text(path)?;
    if !named && xml::root(&text).is_ok_and(|root| COMPANIONS.contains(&root.as_str())) {
        return Ok(None);
    }
    match parse(&text).map_err(|flaw| refusal(path, &flaw))? {
        Content::Tests(cases) => Ok(Some(TestReport {
            path: path.to_owned(),
            digest: digest(&text),
            cases,
        })),
        Content::Coverage(format, _) => Err(refusal(
            path,
            &format!("it is {}; expected JUnit XML", format.title()),
        )),
    }
}

/// Git and editors change line ends, which doesn't make it another file.
fn digest(text: &str) -> [u8; 32] {
    let mut digest = Sha256::new();
    text.trim().split('\r').for_each(|part| digest.update(part));
    digest.finalize().into()
}
