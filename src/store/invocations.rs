//! The invocations of tests that the store knows. Its table calls them cases.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::database::rows;
use crate::formats::{InvocationId, InvocationIds, ReportedName};

/// Who ran a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Firmcov,
    /// Another tool, whose report was imported.
    Imported,
}

impl Origin {
    pub fn of_column(imported: bool) -> Self {
        if imported {
            Self::Imported
        } else {
            Self::Firmcov
        }
    }

    pub fn is_imported(self) -> bool {
        self == Self::Imported
    }
}

/// Jobs are numbered in the order in which they were stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct JobId(pub i64);

pub(super) struct StoredInvocation {
    pub origin: Origin,
    /// For one of our own, the test's id.
    pub class: String,
    /// For one of our own, what tells it from the test's other invocations.
    pub name: String,
    /// Its outcomes in this job and in earlier ones are no evidence.
    pub cleared_through: JobId,
    /// When it was cleared, in seconds since 1970; else 0.
    pub cleared_at: i64,
}

impl StoredInvocation {
    pub fn reported_name(&self) -> ReportedName {
        match self.origin {
            Origin::Firmcov => ReportedName::of_ours(&self.class, &self.name),
            Origin::Imported => ReportedName {
                class: self.class.clone(),
                name: self.name.clone(),
            },
        }
    }
}

pub(super) type StoredInvocations = BTreeMap<InvocationId, StoredInvocation>;

pub(super) fn load_invocations(connection: &Connection) -> rusqlite::Result<StoredInvocations> {
    let query = "SELECT id, imported, class, name, cleared_through, cleared_at FROM cases";
    rows(connection, query, [], |row| {
        let invocation = StoredInvocation {
            origin: Origin::of_column(row.get(1)?),
            class: row.get(2)?,
            name: row.get(3)?,
            cleared_through: JobId(row.get(4)?),
            cleared_at: row.get(5)?,
        };
        Ok((InvocationId(row.get(0)?), invocation))
    })
}

/// The ids of the invocations of one origin, for adding outcomes.
pub(super) struct InvocationTable {
    origin: Origin,
    pub ids: InvocationIds,
}

impl InvocationTable {
    pub fn load(connection: &Connection, origin: Origin) -> rusqlite::Result<Self> {
        let mut query =
            connection.prepare("SELECT class, name, id FROM cases WHERE imported = ?")?;
        let mut found = query.query([origin.is_imported()])?;

        let mut ids = InvocationIds::default();
        while let Some(row) = found.next()? {
            ids.insert(row.get(0)?, row.get(1)?, InvocationId(row.get(2)?));
        }
        Ok(Self { origin, ids })
    }

    pub fn get_or_add(
        &mut self,
        connection: &Connection,
        class: &str,
        name: &str,
    ) -> rusqlite::Result<InvocationId> {
        if let Some(id) = self.ids.get(class, name) {
            return Ok(id);
        }
        let insert = "INSERT INTO cases (imported, class, name) VALUES (?, ?, ?) RETURNING id";
        let id = connection
            .prepare_cached(insert)?
            .query_row((self.origin.is_imported(), class, name), |row| {
                row.get(0).map(InvocationId)
            })?;
        self.ids.insert(class.to_owned(), name.to_owned(), id);
        Ok(id)
    }
}
