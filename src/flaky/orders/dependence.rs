//! What the search finds.

use serde::{Deserialize, Serialize};

/// A test that depends on the order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct OrderDependence {
    pub test: String,
    pub kind: DependenceKind,
    /// The tests that change its outcome when they run before it, in this order.
    pub culprits: Vec<String>,
    /// How many orders had run when it was found.
    pub round: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DependenceKind {
    /// It passes alone, and fails after its culprits.
    Victim,
    /// It fails alone, and passes after its culprits.
    Brittle,
}

impl OrderDependence {
    /// Its culprits, and then the test itself.
    pub(super) fn tests(&self) -> Vec<&str> {
        let ids = self.culprits.iter().chain([&self.test]);
        ids.map(String::as_str).collect()
    }

    /// The shortest order in which it fails, unless its class declares an order.
    pub fn failing_order(&self) -> Vec<String> {
        let mut order = match self.kind {
            DependenceKind::Victim => self.culprits.clone(),
            DependenceKind::Brittle => Vec::new(),
        };
        order.push(self.test.clone());
        order
    }

    pub(super) fn rename(&mut self, old: &str, new: &str) {
        for id in self.culprits.iter_mut().chain([&mut self.test]) {
            if id == old {
                *id = new.to_owned();
            }
        }
    }
}
