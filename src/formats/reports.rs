//! Finding and reading the JUnit XML in the folders that build tools and CI leave.

use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::detect::{Content, parse, refusal};
use super::junit::ReportedTest;
use super::xml;
use crate::error::{Error, IoContext, Result};
use crate::files::read_text;
use crate::workers::in_parallel;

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
    pub digest: ReportDigest,
    pub tests: Vec<ReportedTest>,
}

/// Of a report's text, so that the file is known again under any name.
#[derive(Clone, Copy)]
pub(crate) struct ReportDigest(pub [u8; 32]);

impl ReportDigest {
    /// Git and editors change line ends, which doesn't make it another file.
    fn of(text: &str) -> Self {
        let mut digest = Sha256::new();
        for part in text.trim().split('\r') {
            digest.update(part);
        }
        Self(digest.finalize().into())
    }
}

/// The files that a user's arguments stand for.
#[derive(Default)]
pub(crate) struct ReportFiles {
    files: Vec<ReportFile>,
}

struct ReportFile {
    path: PathBuf,
    /// Whether the user named it, rather than its folder.
    is_named: bool,
}

impl ReportFiles {
    pub fn of(path: &Path) -> Result<Self> {
        let mut files = Self::default();
        files.add(path)?;
        Ok(files)
    }

    /// Adds a file, or the `*.xml` at any depth in a folder.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        if !path.metadata().on("read", path)?.is_dir() {
            self.files.push(ReportFile {
                path: path.to_owned(),
                is_named: true,
            });
            return Ok(());
        }
        for entry in WalkDir::new(path).sort_by_file_name() {
            let file = entry.map_err(io::Error::from).on("list", path)?.into_path();
            if is_xml(&file) && file.is_file() {
                self.files.push(ReportFile {
                    path: file,
                    is_named: false,
                });
            }
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.files.len()
    }

    /// Reads them in order, a few at a time. A companion file found in a folder yields nothing.
    pub fn read(&self) -> impl Iterator<Item = Result<TestReport>> {
        self.files
            .chunks(BATCH)
            .flat_map(|batch| in_parallel(batch, ReportFile::read))
            .filter_map(Result::transpose)
    }
}

impl ReportFile {
    fn read(&self) -> Result<Option<TestReport>> {
        let text = read_text(&self.path)?;
        if !self.is_named && xml::root(&text).is_ok_and(|root| COMPANIONS.contains(&root.as_str()))
        {
            return Ok(None);
        }
        match parse(&text).map_err(|flaw| refusal(&self.path, &flaw))? {
            Content::Tests(tests) => Ok(Some(TestReport {
                path: self.path.clone(),
                digest: ReportDigest::of(&text),
                tests,
            })),
            Content::Coverage(format, _) => {
                let flaw = format!("it is {}; expected JUnit XML", format.title());
                Err(refusal(&self.path, &flaw))
            }
        }
    }
}

pub(crate) fn is_xml(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let extension = path.extension().unwrap_or_default();
    // macOS leaves a `._` twin of each file in archives.
    extension.eq_ignore_ascii_case("xml") && !name.as_encoded_bytes().starts_with(b"._")
}

pub(crate) fn no_reports(path: &Path) -> Error {
    Error::input(format!(
        "{} holds no test; expected JUnit XML, in files named *.xml",
        path.display()
    ))
}
