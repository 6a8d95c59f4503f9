//! An invocation is a test with one set of arguments. Histories hold millions, so they go by id.

use std::collections::HashMap;
use std::io;

use roaring::RoaringBitmap;

/// Drops `[1]`, `(String)[1]`, `{String}[1]` and `()` from a test's name.
pub(crate) fn without_invocation(name: &str) -> &str {
    match name.find(['[', '(', '{']) {
        Some(start) => name[..start].trim_end(),
        None => name,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InvocationId(pub u32);

/// The id of each invocation, by class and name.
#[derive(Clone, Debug, Default)]
pub(crate) struct InvocationIds {
    by_class: HashMap<String, HashMap<String, InvocationId>>,
    highest: InvocationId,
}

impl InvocationIds {
    pub fn get(&self, class: &str, name: &str) -> Option<InvocationId> {
        self.by_class.get(class)?.get(name).copied()
    }

    pub fn insert(&mut self, class: String, name: String, id: InvocationId) {
        self.highest = self.highest.max(id);
        self.by_class.entry(class).or_default().insert(name, id);
    }

    pub(super) fn get_or_add(&mut self, class: &str, name: &str) -> InvocationId {
        if let Some(id) = self.get(class, name) {
            return id;
        }
        let id = InvocationId(self.highest.0 + 1);
        self.insert(class.to_owned(), name.to_owned(), id);
        id
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct InvocationSet(RoaringBitmap);

impl InvocationSet {
    /// Tells whether it is new.
    pub fn insert(&mut self, id: InvocationId) -> bool {
        self.0.insert(id.0)
    }

    pub fn remove(&mut self, id: InvocationId) {
        self.0.remove(id.0);
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0 |= &other.0;
    }

    pub fn contains(&self, id: InvocationId) -> bool {
        self.0.contains(id.0)
    }

    pub fn len(&self) -> u64 {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count_shared_with(&self, other: &Self) -> u64 {
        self.0.intersection_len(&other.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = InvocationId> {
        self.0.iter().map(InvocationId)
    }

    /// In roaring's portable layout.
    pub fn into_bytes(mut self) -> io::Result<Vec<u8>> {
        self.0.optimize();
        let mut bytes = Vec::new();
        self.0.serialize_into(&mut bytes)?;
        Ok(bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        RoaringBitmap::deserialize_from(bytes).map(Self)
    }
}

impl FromIterator<InvocationId> for InvocationSet {
    fn from_iter<I: IntoIterator<Item = InvocationId>>(ids: I) -> Self {
        Self(ids.into_iter().map(|id| id.0).collect())
    }
}
