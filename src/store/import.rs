//! CI's JUnit XML into the store, and back out as the baseline of triage.

use std::collections::{BTreeSet, HashMap};
use std::mem;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, TransactionBehavior};
use serde::Serialize;

use super::database::{Store, StoreContext, rows};
use super::invocations::{InvocationTable, JobId, Origin};
use super::outcomes::{insert_job, load_jobs};
use crate::error::Result;
use crate::formats::{
    InvocationSet, Job, JobHistory, ReportDigest, Symptom, SymptomId, TestReport,
};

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
    /// Imports all of `reports`, or on any error none. They make one job until a test comes a
    /// second time.
    pub fn import(
        &self,
        reports: impl Iterator<Item = Result<TestReport>>,
        commit: Commit,
    ) -> Result<Imported> {
        let transaction = self.begin(TransactionBehavior::Immediate)?;
        self.forget_old_jobs(&transaction).in_store(&self.path)?;

        let mut importer = Importer::new(&transaction, commit, self.now).in_store(&self.path)?;
        for report in reports {
            importer.add(&report?).in_store(&self.path)?;
        }
        let imported = importer.finish().in_store(&self.path)?;

        transaction.commit().in_store(&self.path)?;
        Ok(imported)
    }

    /// The imported jobs that haven't lapsed, but for those that hold one of the reports `without`.
    pub fn imported_history(&self, without: &[ReportDigest]) -> Result<JobHistory> {
        self.read(|connection| {
            let left_out = jobs_holding(connection, without)?;
            let mut jobs = Vec::new();
            for job in load_jobs(connection, self.lapsed_until())? {
                if job.origin.is_imported() && !left_out.contains(&job.id) {
                    jobs.push(job.outcomes);
                }
            }
            Ok(JobHistory {
                invocations: InvocationTable::load(connection, Origin::Imported)?.ids,
                symptoms: load_symptoms(connection)?,
                jobs,
            })
        })
    }
}

fn jobs_holding(
    connection: &Connection,
    reports: &[ReportDigest],
) -> rusqlite::Result<BTreeSet<JobId>> {
    let query = "SELECT job FROM imported_files WHERE digest = ? AND job IS NOT NULL";
    let mut jobs = BTreeSet::new();
    for digest in reports {
        let found: Vec<JobId> = rows(connection, query, [digest.0], |row| row.get(0).map(JobId))?;
        jobs.extend(found);
    }
    Ok(jobs)
}

fn load_symptoms(connection: &Connection) -> rusqlite::Result<HashMap<String, SymptomId>> {
    rows(connection, "SELECT pattern, id FROM symptoms", [], |row| {
        Ok((row.get(0)?, SymptomId(row.get(1)?)))
    })
}

/// Reports in which no test comes twice.
#[derive(Default)]
struct Batch {
    job: Job,
    executed: InvocationSet,
    digests: Vec<ReportDigest>,
}

impl Batch {
    fn overlaps(&self, other: &Self) -> bool {
        self.executed.count_shared_with(&other.executed) > 0
    }

    fn absorb(&mut self, other: Self) {
        self.job.passed.add_all(&other.job.passed);
        self.job.failed.extend(other.job.failed);
        self.executed.add_all(&other.executed);
        self.digests.extend(other.digests);
    }
}

struct Importer<'a> {
    connection: &'a Connection,
    commit: Commit<'a>,
    time: i64,
    invocations: InvocationTable,
    /// By pattern.
    symptoms: HashMap<String, SymptomId>,
    /// The job so far.
    job: Batch,
    /// The folder that is being read. It joins the job whole, or begins the next one.
    folder: Batch,
    folder_path: Option<PathBuf>,
    counts: Imported,
}

impl<'a> Importer<'a> {
    fn new(connection: &'a Connection, commit: Commit<'a>, time: i64) -> rusqlite::Result<Self> {
        Ok(Self {
            connection,
            commit,
            time,
            invocations: InvocationTable::load(connection, Origin::Imported)?,
            symptoms: load_symptoms(connection)?,
            job: Batch::default(),
            folder: Batch::default(),
            folder_path: None,
            counts: Imported::default(),
        })
    }

    fn add(&mut self, report: &TestReport) -> rusqlite::Result<()> {
        if !self.register(report.digest)? {
            self.counts.known_files += 1;
            return Ok(());
        }

        let file = self.batch_of(report)?;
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

    /// Notes a file as imported, and tells whether it is new.
    fn register(&self, digest: ReportDigest) -> rusqlite::Result<bool> {
        if let Commit::Assumed(_) = self.commit {
            let query = "SELECT 1 FROM imported_files WHERE digest = ?";
            if self.connection.prepare_cached(query)?.exists([digest.0])? {
                return Ok(false);
            }
        }
        let inserted = self
            .connection
            .prepare_cached("INSERT OR IGNORE INTO imported_files VALUES (?, ?, NULL)")?
            .execute((digest.0, self.commit.id().unwrap_or_default()))?;
        Ok(inserted == 1)
    }

    fn batch_of(&mut self, report: &TestReport) -> rusqlite::Result<Batch> {
        let mut job = Job::default();
        for test in &report.tests {
            let id = self
                .invocations
                .get_or_add(self.connection, &test.class, &test.name)?;
            let symptom = match &test.symptom {
                Some(symptom) => Some(self.symptom_id(symptom)?),
                None => None,
            };
            job.add(id, test, symptom);
        }
        Ok(Batch {
            executed: job.executed(),
            job,
            digests: vec![report.digest],
        })
    }

    fn symptom_id(&mut self, symptom: &Symptom) -> rusqlite::Result<SymptomId> {
        if let Some(&id) = self.symptoms.get(&symptom.pattern) {
            return Ok(id);
        }
        let id = self
            .connection
            .prepare_cached("INSERT INTO symptoms (pattern, example) VALUES (?, ?) RETURNING id")?
            .query_row((&symptom.pattern, &symptom.example), |row| {
                row.get(0).map(SymptomId)
            })?;
        self.symptoms.insert(symptom.pattern.clone(), id);
        Ok(id)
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
        if job.is_empty() {
            return Ok(());
        }
        let commit = self.commit.id();
        let id = insert_job(self.connection, job, Origin::Imported, self.time, commit)?;
        self.counts.jobs += 1;

        let mut link = self
            .connection
            .prepare_cached("UPDATE imported_files SET job = ? WHERE digest = ? AND code = ?")?;
        for digest in digests {
            link.execute((id.0, digest.0, commit.unwrap_or_default()))?;
        }
        Ok(())
    }

    fn finish(mut self) -> rusqlite::Result<Imported> {
        self.end_folder()?;
        self.end_job()?;
        Ok(self.counts)
    }
}
