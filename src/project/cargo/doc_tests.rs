//! The names of doc tests, such as `src/lib.rs - f (line 3)`.

use std::collections::BTreeMap;

/// An id for each name. A rewrite moves lines, so an id counts the examples of one item instead.
pub(super) fn ids_by_name(names: &[String]) -> BTreeMap<&str, String> {
    let mut by_item: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in names {
        let item = name.rsplit_once("(line ").map_or(&**name, |(item, _)| item);
        let examples = by_item.entry(item.trim_end_matches([' ', '-']));
        examples.or_default().push(name);
    }

    let mut ids = BTreeMap::new();
    for (item, mut examples) in by_item {
        examples.sort_by_key(|name| line_of(name));
        for (index, name) in examples.into_iter().enumerate() {
            ids.insert(name, format!("{item} ({})", index + 1));
        }
    }
    ids
}

fn line_of(name: &str) -> Option<u32> {
    let (_, rest) = name.rsplit_once("(line ")?;
    rest.split(')').next()?.parse().ok()
}

/// The arguments that choose one test of `all`. rustdoc splits a filter at spaces, so the test is
/// chosen by its line, and others are skipped by words that it lacks.
pub(super) fn filter_for(name: &str, all: &[String]) -> Vec<String> {
    let line = name.split_whitespace().rfind(|word| word.ends_with(')'));
    let line = line.unwrap_or(name);

    let mut filter = vec![line.to_owned()];
    for rival in all.iter().filter(|other| other.contains(line)) {
        if let Some(word) = rival.split_whitespace().find(|word| !name.contains(word)) {
            filter.push(format!("--skip={word}"));
        }
    }
    filter
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_is_numbered_within_its_item_and_chosen_by_its_line() {
        let names = ["a.rs - f (line 13)", "a.rs - f (line 3)", "b.rs - (line 3)"];
        let names = names.map(str::to_owned);
        let ids = Vec::from_iter(ids_by_name(&names).into_values());
        assert_eq!(ids, ["a.rs - f (2)", "a.rs - f (1)", "b.rs (1)"]);
        let filter = filter_for(&names[1], &names);
        assert_eq!(filter, ["3)", "--skip=13)", "--skip=b.rs"]);
    }
}
