//! The state of the search for order-dependent tests, and its findings as evidence.

use std::collections::BTreeSet;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::runs::put_document;
use super::{Store, encode, rows};
use crate::error::Result;

const SEARCH: &str = "search for orders";

impl Store {
    pub fn order_search<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.document(SEARCH)
    }

    /// `evidence` is a sentence for each dependent test. What was known keeps its date, unless it is `confirmed` anew.
    pub fn save_order_search(
        &self,
        search: &impl Serialize,
        evidence: &[(&str, String)],
        confirmed: bool,
    ) -> Result<()> {
        let content = encode(search)?;
        self.write(|connection| {
            put_document(connection, SEARCH, &content)?;
            let known: Vec<(String, i64)> = rows(
                connection,
                "SELECT test, time FROM evidence WHERE source = 'orders'",
                [],
                |row| row.try_into(),
            )?;
            connection.execute("DELETE FROM evidence WHERE source = 'orders'", [])?;
            evidence.iter().try_for_each(|(test, sentence)| {
                let time = known
                    .iter()
                    .find(|(known, _)| known == test && !confirmed)
                    .map_or(self.now, |(_, time)| *time);
                connection
                    .execute(
                        "INSERT INTO evidence VALUES ('orders', ?, ?, ?)",
                        (test, time, sentence),
                    )
                    .map(drop)
            })
        })
    }

    /// The tests whose dependence on the order has neither lapsed nor been cleared.
    pub fn order_dependent_tests(&self) -> Result<BTreeSet<String>> {
        let query = "SELECT test FROM evidence WHERE source = 'orders' AND time > ?";
        self.read(|connection| rows(connection, query, [self.lapsed_until()], |row| row.get(0)))
    }
}
