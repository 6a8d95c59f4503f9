//! An invocation is a test with one set of arguments. Histories hold millions, so they go by id.

use std::collections::HashMap;
use std::io;

use roaring::RoaringBitmap;

/// An invocation as a report names it.
#[derive(Clone, Copy)]
pub(crate) struct NamedInvocation<'a> {
    pub id: InvocationId,
    pub class: &'a str,
    pub name: &'a str,
}

/// Drops `[1]`, `(String)[1]`, `{String}[1]` and `()` from a test's name. A sentence with a bracket
/// in it, such as `round() keeps the sign`, stays whole.
pub(crate) fn without_invocation(name: &str) -> &str {
    let Some(start) = name.find(['[', '(', '{']) else {
        return name;
    };
    let (head, rest) = name.split_at(start);
    let is_invocation = if head.contains(char::is_whitespace) {
        rest == "()" || ends_in_index(rest, head)
    } else {
        !head.is_empty() && is_only_arguments(rest)
    };
    if is_invocation { head.trim_end() } else { name }
}

/// As in Kotlin's `adds two(int)[2]`, and Spock's `adds two [a: 1, #0]`.
fn ends_in_index(rest: &str, head: &str) -> bool {
    let Some(before_bracket) = rest.strip_suffix(']') else {
        return false;
    };
    let before_index = before_bracket.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_attached = before_index.ends_with('[') && !head.ends_with(' ');
    before_index.len() < before_bracket.len() && (is_attached || before_index.ends_with('#'))
}

/// Whether nothing but brackets follows the first pair of them.
fn is_only_arguments(rest: &str) -> bool {
    // pytest and TestNG put any text at all between square brackets.
    if rest.starts_with('[') {
        return rest.ends_with([']', ')']);
    }
    let mut depth = 0;
    for (offset, letter) in rest.char_indices() {
        match letter {
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            let after = &rest[offset + 1..];
            return after.is_empty() || after.starts_with('[');
        }
    }
    false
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

    /// In the order of their ids.
    pub fn named(&self) -> Vec<NamedInvocation<'_>> {
        let mut named = Vec::new();
        for (class, by_name) in &self.by_class {
            for (name, &id) in by_name {
                named.push(NamedInvocation { id, class, name });
            }
        }
        named.sort_by_key(|invocation| invocation.id);
        named
    }

    pub fn get_or_add(&mut self, class: &str, name: &str) -> InvocationId {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_dropped_and_a_sentence_stays_whole() {
        for name in [
            "adds()",
            "adds(int, String)[2]",
            "adds(int)[2] five",
            "adds{String}[2]",
            "adds[a b-(1)]",
            "adds[1, 2](3)",
        ] {
            assert_eq!(without_invocation(name), "adds", "{name}");
        }
        for name in ["adds two()", "adds two(int)[2]", "adds two [a: 1, #0]"] {
            assert_eq!(without_invocation(name), "adds two", "{name}");
        }
        for name in [
            "round() keeps the sign",
            "round() refuses (some) text (too)",
            "parses a list (empty)",
            "parses [1]",
            "calls round(x)",
            "[GET] lists users",
            "open(",
        ] {
            assert_eq!(without_invocation(name), name);
        }
    }
}
