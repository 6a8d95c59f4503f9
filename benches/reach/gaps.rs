//! Finds the code for which LLVM has a coverage region, and which firmcov neither counts nor lists.
//!
//! It knows Rust's tokens, and nothing of how firmcov reads a source.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use serde_json::Value;

/// What may stand before the first region of a statement.
const LEADING_WORDS: [&str; 10] = [
    "", "break", "for", "if", "let", "match", "mut", "return", "Some", "while",
];

/// By path and line, whether it ran.
pub type Lines = BTreeMap<String, BTreeMap<usize, bool>>;

/// Where a region begins. Both numbers count from 1, the column in bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Start {
    pub line: usize,
    pub column: usize,
}

/// A function, a closure or an async block, with the starts of its regions.
pub type Function = BTreeSet<Start>;

/// The `DA` records of an LCOV file. `prefix` is taken off its paths.
pub fn lines_of(lcov: &str, prefix: &str) -> Lines {
    let mut files = Lines::new();
    let mut path = "";
    for record in lcov.lines() {
        if let Some(whole) = record.strip_prefix("SF:") {
            path = whole.strip_prefix(prefix).unwrap_or(whole);
        } else if let Some(("DA", fields)) = record.split_once(':') {
            let (line, count) = fields.split_once(',').unwrap();
            let lines = files.entry(path.to_owned()).or_default();
            *lines.entry(line.parse().unwrap()).or_default() |= count != "0";
        }
    }
    files
}

/// The lines of `path` that firmcov's JSON names as unmeasured.
pub fn listed_lines(report: &Value, path: &str) -> BTreeSet<usize> {
    let mut lines = BTreeSet::new();
    for entry in report["unmeasured"].as_array().unwrap() {
        if entry["path"] == path {
            let [first, count] = ["line", "lines"].map(|key| entry[key].as_u64().unwrap() as usize);
            lines.extend(first..first + count);
        }
    }
    lines
}

/// The lines on which a function, a statement or an arm's body begins that isn't `known`.
pub fn gaps(
    text: &str,
    functions: &BTreeSet<Function>,
    known: &BTreeSet<usize>,
) -> BTreeSet<usize> {
    let lines: Vec<&str> = text.lines().collect();
    let mut gaps = BTreeSet::new();
    for function in functions.iter().filter(|it| !is_empty(&lines, it)) {
        let (Some(first), Some(last)) = (function.first(), function.last()) else {
            continue;
        };
        if known.range(first.line..=last.line).next().is_none() {
            gaps.insert(first.line);
        }
        for &start in function {
            if !known.contains(&start.line) && begins_code_of_its_own(&lines, start) {
                gaps.insert(start.line);
            }
        }
    }
    gaps
}

/// An empty body has regions only for its head and its end, and no line in an LCOV file. It counts
/// as an `entry` case.
fn is_empty(lines: &[&str], function: &Function) -> bool {
    let is_closing = |start: &Start| lines[start.line - 1][start.column - 1..].starts_with('}');
    function.len() <= 2 && function.last().is_none_or(is_closing)
}

/// Most other regions are further parts of a statement that began on an earlier line.
fn begins_code_of_its_own(lines: &[&str], start: Start) -> bool {
    let line = lines[start.line - 1];
    let (before, after) = line.split_at(start.column - 1);
    // A block is no statement: those in it are.
    if after.starts_with(['{', '}', ')', ';', '.', '?'])
        || after.is_empty()
        || after.starts_with("unsafe {")
    {
        return false;
    }

    let mut before = before.trim();
    let mut words = before.split([' ', '&', '*', '!', '(']);
    if words.all(|word| LEADING_WORDS.contains(&word) || word.starts_with('\'')) {
        let earlier = lines[..start.line - 1].iter().rev();
        let mut code = earlier.map(|line| line.split("//").next().unwrap_or(line).trim());
        before = code
            .find(|it| !it.is_empty() && !it.starts_with("#["))
            .unwrap_or("");
    }
    let after_name = after.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    let is_field = before.ends_with('{') && after_name.starts_with(',');
    (before.ends_with(['{', ';', '}']) || before.ends_with("=>")) && !is_field
}

/// What a file holds only for its tests.
#[derive(Default)]
pub struct TestCode {
    pub lines: Vec<RangeInclusive<usize>>,
    /// The names of the modules that lie in other files.
    pub modules: Vec<String>,
}

impl TestCode {
    pub fn of(text: &str) -> Self {
        let mut found = Self::default();
        found.search(text.parse().unwrap_or_default());
        found
    }

    pub fn holds(&self, line: usize) -> bool {
        self.lines.iter().any(|range| range.contains(&line))
    }

    fn search(&mut self, stream: TokenStream) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else {
                continue;
            };
            if group.delimiter() == Delimiter::Bracket && is_for_tests(&group.stream()) {
                self.add_item(&tokens[index..]);
            }
            self.search(group.stream());
        }
    }

    /// `tokens` begin with the item's attribute.
    fn add_item(&mut self, tokens: &[TokenTree]) {
        let ends_item = |token: &TokenTree| match token {
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            other => other.to_string() == ";",
        };
        let end = tokens
            .iter()
            .position(ends_item)
            .unwrap_or(tokens.len() - 1);
        self.lines
            .push(tokens[0].span().start().line..=tokens[end].span().end().line);
        if let [.., keyword, name, TokenTree::Punct(_)] = &tokens[..=end]
            && keyword.to_string() == "mod"
        {
            self.modules.push(name.to_string());
        }
    }
}

fn is_for_tests(attribute: &TokenStream) -> bool {
    let text = attribute.to_string().replace(' ', "");
    matches!(text.as_str(), "test" | "cfg(test)")
        || text.ends_with("::test")
        || text.starts_with("cfg(all(test,")
        || (text.starts_with("cfg(all(") && text.ends_with(",test))"))
}
