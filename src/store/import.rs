//! CI's JUnit XML into the store, and back out as the baseline of triage.

use std::collections::{BTreeSet, HashMap};
use std::mem;
use std::path::{Path, PathBuf};

use roaring::RoaringBitmap;
use rusqlite::{Connection, TransactionBehavior};
use serde::Serialize;

use super::outcomes::{Cases, insert_job, load_jobs};
use super::{Store, StoreContext, rows};
use crate::error::Result;
use crate::formats::{History, Job, Symptom, TestReport};

/// What an import added.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Imported {
    pub files: usize,
    /// Files that the store had already.
    pub known_files: usize,
    pub jobs: usize,
    pub executions: usize,
    pub failures: usize,
}

/// The commit that imported reports speak of.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Commit<'a> {
    /// The user said so. The same file may then stand for several commits.
    Named(&'a str),
    /// The one checked out, if any. A file that was imported before is never taken to be about it.
    Assumed(Option<&'a str>),
}

impl<'a> Commit<'a> {
    pub fn id(self) -> Option<&'a str> {
        match self {
            Self::Named(commit) => Some(commit),
            Self::Assumed(commit) => commit,
        }
    }
}

impl Store {
    /// Imports all of `reports`, or on any error none. They make one job until a test comes a second time.
    pub fn import(
        &self,
        reports: impl Iterator<Item = Result<TestReport>>,
        commit: Commit,
    ) -> Result<Imported> {
        let transaction = self.begin(TransactionBehavior::Immediate)?;
        self.forget_old_jobs(&transaction).in_store(&self.path)?;
        let mut import = Import::new(&transaction, commit, self.now).in_store(&self.path)?;
        for report in reports {
            import.add(&report?).in_store(&self.path)?;
        }
        let imported = import.finish().in_store(&self.path)?;
        transaction.commit().in_store(&self.path)?;
        Ok(imported)
    }

    /// The imported jobs that haven't lapsed, but for those that hold one of the files with these digests.
    pub fn imported_history(&self, without: &[[u8; 32]]) -> Result<History> {
        self.read(|connection| {
            let mut left_out = BTreeSet::new();
            for digest in without {
                let query = "SELECT job FROM imported_files WHERE digest = ?";
                left_out.append(&mut rows(connection, query, [digest], |row| {
                    row.get::<_, Option<i64>>(0)
                })?);
            }
            let jobs = load_jobs(connection, self.lapsed_until())?.into_iter();
            let jobs = jobs
                .filter(|job| job.imported && !left_out.contains(&Some(job.id)))
                .map(|job| job.outcomes);
            let cases = Cases::load(connection, true)?.numbers;
            Ok(History {
                cases,
                symptoms: load_symptoms(connection)?,
                jobs: jobs.collect(),
            })
        })
    }
}

fn load_symptoms(connection: &Connection) -> rusqlite::Result<HashMap<String, u32>> {
    rows(connection, "SELECT pattern, id FROM symptoms", [], |row| {
        row.try_into()
    })
}

/// Reports in which no test comes twice.
#[derive(Default)]
struct Batch {
    job: Job,
    executed: RoaringBitmap,
    digests: Vec<[u8; 32]>,
}

impl Batch {
    fn overlaps(&self, other: &Self) -> bool {
        !self.executed.is_disjoint(&other.executed)
    }

    fn absorb(&mut self, other: Self) {
        self.job.passed |= other.job.passed;
        self.job.failed.extend(other.job.failed);
        self.executed |= other.executed;
        self.digests.extend(other.digests);
    }
}

struct Import<'a> {
    connection: &'a Connection,
    commit: Commit<'a>,
    time: i64,
    cases: Cases,
    symptoms: HashMap<String, u32>,
    /// The job so far, and the folder being read, which joins it whole or begins the next.
    job: Batch,
    folder: Batch,
    folder_path: Option<PathBuf>,
    counts: Imported,
}

impl<'a> Import<'a> {
    fn new(connection: &'a Connection, commit: Commit<'a>, time: i64) -> rusqlite::Result<Self> {
        let (cases, symptoms) = (Cases::load(connection, true)?, load_symptoms(connection)?);
        let (job, folder, folder_path, counts) = Default::default();
        Ok(Self {
            connection,
            commit,
            time,
            cases,
            symptoms,
            job,
            folder,
            folder_path,
            counts,
        })
    }

    fn add(&mut self, report: &TestReport) -> rusqlite::Result<()> {
        if !self.claim(&report.digest)? {
            self.counts.known_files += 1;
            return Ok(());
        }
        let mut job = Job::default();
        for case in &report.cases {
            let symptom = case
                .symptom
                .as_ref()
                .map(|symptom| self.symptom_number(symptom))
                .transpose()?;
            job.add(
                self.cases
                    .number(self.connection, &case.class, &case.name)?,
                case,
                symptom,
            );
        }
        let file = Batch {
            executed: job.executed(),
            job,
            digests: vec![report.digest],
        };
        self.counts.files += 1;
        self.counts.executions += file.executed.len() as usize;
        self.counts.failures += file.job.failed.len();
        if self.folder_path.as_deref() != report.path.parent() || self.folder.overlaps(&file) {
            self.end_folder()?;
            self.folder_path = report.path.parent().map(Path::to_owned);
        }
        self.folder.absorb(file);
        Ok(())
    }

    /// Notes the file as imported, and says whether it is new.
    fn claim(&self, digest: &[u8; 32]) -> rusqlite::Result<bool> {
        let mut known = self
            .connection
            .prepare_cached("SELECT 1 FROM imported_files WHERE digest = ?")?;
        if matches!(self.commit, Commit::Assumed(_)) && known.exists([digest])? {
            return Ok(false);
        }
        let mut insert = self
            .connection
            .prepare_cached("INSERT OR IGNORE INTO imported_files VALUES (?, ?, NULL)")?;
        Ok(insert.execute((digest, self.commit.id().unwrap_or_default()))? == 1)
    }

    fn symptom_number(&mut self, symptom: &Symptom) -> rusqlite::Result<u32> {
        if let Some(&number) = self.symptoms.get(&symptom.pattern) {
            return Ok(number);
        }
        let mut insert = self
            .connection
            .prepare_cached("INSERT INTO symptoms (pattern, example) VALUES (?, ?) RETURNING id")?;
        let number = insert.query_row((&symptom.pattern, &symptom.example), |row| row.get(0))?;
        self.symptoms.insert(symptom.pattern.clone(), number);
        Ok(number)
    }

    fn end_folder(&mut self) -> rusqlite::Result<()> {
        if self.job.overlaps(&self.folder) {
            self.end_job()?;
        }
        self.job.absorb(mem::take(&mut self.folder));
        Ok(())
    }

    fn end_job(&mut self) -> rusqlite::Result<()> {
        let Batch { job, digests, .. } = mem::take(&mut self.job);
        let Some(id) = insert_job(self.connection, job, true, self.time, self.commit.id())? else {
            return Ok(());
        };
        self.counts.jobs += 1;
        let mut link = self
            .connection
            .prepare_cached("UPDATE imported_files SET job = ? WHERE digest = ? AND code = ?")?;
        digests.iter().try_for_each(|digest| {
            link.execute((id, digest, self.commit.id().unwrap_or_default()))
                .map(drop)
        })
    }

    fn finish(mut self) -> rusqlite::Result<Imported> {
        self.end_folder()?;
        self.end_job()?;
        Ok(self.counts)
    }
}
