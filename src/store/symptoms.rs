//! The ways to fail that the store knows.

use std::collections::HashMap;

use rusqlite::Connection;

use super::database::rows;
use crate::formats::{Symptom, SymptomId};

pub(super) struct SymptomTable {
    /// By pattern.
    pub ids: HashMap<String, SymptomId>,
}

impl SymptomTable {
    pub fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let ids = rows(connection, "SELECT pattern, id FROM symptoms", [], |row| {
            Ok((row.get(0)?, SymptomId(row.get(1)?)))
        })?;
        Ok(Self { ids })
    }

    pub fn get_or_add(
        &mut self,
        connection: &Connection,
        symptom: &Symptom,
    ) -> rusqlite::Result<SymptomId> {
        if let Some(&id) = self.ids.get(&symptom.pattern) {
            return Ok(id);
        }
        let id = connection
            .prepare_cached("INSERT INTO symptoms (pattern, example) VALUES (?, ?) RETURNING id")?
            .query_row((&symptom.pattern, &symptom.example), |row| {
                row.get(0).map(SymptomId)
            })?;
        self.ids.insert(symptom.pattern.clone(), id);
        Ok(id)
    }
}
