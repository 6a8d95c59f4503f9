//! The doc tests of a library, and their names, such as `src/lib.rs - f (line 3)`.

use std::collections::BTreeMap;
use std::path::Path;

use super::doc_binaries::{DocCompiler, Example, merges_tests};
use super::suites::{ListedTest, Start, Suite};
use crate::error::Result;
use crate::project::runs::Selection;

/// Of libtest's options, those whose value may be the next argument.
const WITH_VALUE: [&str; 7] = [
    "--skip",
    "--test-threads",
    "--color",
    "--format",
    "--logfile",
    "--shuffle-seed",
    "-Z",
];

/// The tests that the user's filters choose. Those of the `selection` have been compiled, where
/// this rustdoc allows that. `log` is a file to work with.
pub(super) fn list<'s>(
    suite: &'s Suite,
    compiler: &DocCompiler,
    selection: &Selection,
    log: &Path,
) -> Result<Vec<ListedTest<'s>>> {
    let is_of_suite = |id: &String| id.starts_with(&format!("{}::", suite.prefix));
    if matches!(selection, Selection::Only(ids) if !ids.iter().any(is_of_suite)) {
        return Ok(Vec::new());
    }

    let mut examples = None;
    if compiler.serves(suite) && merges_tests(suite) {
        examples = compiler.compile_all(suite)?;
    }
    let all = match &examples {
        Some(examples) => examples.iter().map(|it| it.name.clone()).collect(),
        None => suite.names(&[], log)?,
    };

    let mut tests = Vec::new();
    for (name, id) in all.iter().zip(ids_of(&all)) {
        if is_chosen(name, &suite.options) {
            tests.push(suite.test(&id, name, Start::Filtered(filter_for(name, &all))));
        }
    }
    if compiler.serves(suite) && !merges_tests(suite) {
        let selected = tests.iter().filter(|test| selection.includes(&test.id));
        let names: Vec<&str> = selected.map(|test| test.name.as_str()).collect();
        examples = compiler.compile_some(suite, &names)?;
    }
    give_binaries(&mut tests, examples.unwrap_or_default());
    tests.sort_by(|one, other| one.id.cmp(&other.id));
    Ok(tests)
}

/// A macro may write several tests of one name. They come in the same order in both lists.
fn give_binaries(tests: &mut [ListedTest], examples: Vec<Example>) {
    let mut by_name: BTreeMap<String, Vec<Example>> = BTreeMap::new();
    for example in examples.into_iter().rev() {
        by_name
            .entry(example.name.clone())
            .or_default()
            .push(example);
    }
    for test in tests {
        if let Some(example) = by_name.get_mut(&test.name).and_then(Vec::pop) {
            test.start = Start::Compiled(example);
        }
    }
}

/// Whether libtest would run it under these options. rustdoc splits them at spaces.
fn is_chosen(name: &str, options: &[String]) -> bool {
    let is_exact = options.iter().any(|option| option == "--exact");
    let matches = |filter: &&str| name == *filter || (!is_exact && name.contains(filter));

    let mut filters = Vec::new();
    let mut skips = Vec::new();
    let mut words = options.iter().flat_map(|option| option.split_whitespace());
    while let Some(word) = words.next() {
        if WITH_VALUE.contains(&word) {
            skips.extend(words.next().filter(|_| word == "--skip"));
        } else if word.starts_with('-') {
            skips.extend(word.strip_prefix("--skip="));
        } else {
            filters.push(word);
        }
    }
    (filters.is_empty() || filters.iter().any(matches)) && !skips.iter().any(matches)
}

/// An id for each name. A rewrite moves lines, so an id counts the examples of one item instead.
fn ids_of(names: &[String]) -> Vec<String> {
    let mut by_item: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, name) in names.iter().enumerate() {
        let item = name.rsplit_once("(line ").map_or(&**name, |(item, _)| item);
        let examples = by_item.entry(item.trim_end_matches([' ', '-']));
        examples.or_default().push(index);
    }

    let mut ids = vec![String::new(); names.len()];
    for (item, mut examples) in by_item {
        examples.sort_by_key(|&index| line_of(&names[index]));
        for (rank, index) in examples.into_iter().enumerate() {
            ids[index] = format!("{item} ({})", rank + 1);
        }
    }
    ids
}

pub(super) fn line_of(name: &str) -> Option<u32> {
    let (_, rest) = name.rsplit_once("(line ")?;
    rest.split(')').next()?.parse().ok()
}

/// The `3)` of its name. rustdoc splits a filter at spaces, so a test is chosen by its line.
pub(super) fn line_filter(name: &str) -> &str {
    let line = name.split_whitespace().rfind(|word| word.ends_with(')'));
    line.unwrap_or(name)
}

/// The arguments that choose one test of `all`. Others are skipped by words that it lacks.
fn filter_for(name: &str, all: &[String]) -> Vec<String> {
    let line = line_filter(name);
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
        assert_eq!(ids_of(&names), ["a.rs - f (2)", "a.rs - f (1)", "b.rs (1)"]);
        let filter = filter_for(&names[1], &names);
        assert_eq!(filter, ["3)", "--skip=13)", "--skip=b.rs"]);
    }

    #[test]
    fn the_users_filters_choose_as_under_libtest() {
        for (options, expected) in [
            ("", true),
            ("--test-threads 1", true),
            ("print parse", true),
            ("print", false),
            ("parse --exact", false),
            ("--skip parse", false),
            ("a.rs --skip=parse", false),
        ] {
            let options: Vec<String> = options.split(' ').map(str::to_owned).collect();
            assert_eq!(
                is_chosen("a.rs - parse (line 3)", &options),
                expected,
                "{options:?}"
            );
        }
    }
}
