//! Counts the doc tests that a run leaves out. rustdoc would tell exactly, but from edition 2024 on
//! it compiles them even to list them.

use std::fs;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::loader::Sources;
use crate::language::Language;
use crate::project::Compiled;
use crate::syntax::{Regions, Token, tokens_and_comments};

/// The words after a fence that leave the block a test.
const TEST_MARKS: [&str; 6] = [
    "rust",
    "should_panic",
    "no_run",
    "compile_fail",
    "test_harness",
    "standalone_crate",
];

impl Sources {
    /// `root` is the folder that the sources were read from.
    pub fn warning_of_doc_tests(&self, root: &Path, compiled: &Compiled) -> Option<String> {
        let skips_tests = |crate_root: &String| {
            let built = compiled.crates.get(crate_root);
            built.is_some_and(|built| built.skips_doc_tests)
        };
        let mut count = 0;
        for source in &self.files {
            if source.routes_in(compiled).any(|it| skips_tests(&it.root))
                && let Some(disabled) = source.disabled_in(compiled)
            {
                let file = root.join(&source.path);
                let folder = file.parent().unwrap_or(root);
                count += count_in_source(&source.tree.text, &disabled, folder);
            }
        }
        (count > 0).then(|| {
            format!("doc tests are left out: {count} in the sources; --doctests runs them")
        })
    }
}

/// `folder` is where the file of a `#[doc = include_str!(…)]` is looked for.
fn count_in_source(text: &str, disabled: &Regions, folder: &Path) -> usize {
    let tokens: Vec<Token<'_>> = tokens_and_comments(text, Language::Rust).collect();
    let words: Vec<&str> = tokens.iter().map(|token| token.text).collect();

    let mut count = 0;
    let mut lines = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if let Some(documentation) = documentation_in(token.text) {
            if !disabled.hold(token.span.start) {
                lines.extend(documentation);
            }
            continue;
        }
        if !lines.is_empty() {
            count += count_in_markdown(&unindented(&lines));
            lines.clear();
        }
        // It often stands under `cfg(doctest)`, which no build has.
        if let ["doc", "=", "include_str", "!", "(", name, ..] = words[index..] {
            let included = fs::read_to_string(folder.join(name.trim_matches('"')));
            count += count_in_markdown(&included.unwrap_or_default());
        }
    }
    count + count_in_markdown(&unindented(&lines))
}

/// The lines of a doc comment, without its marks.
fn documentation_in(token: &str) -> Option<Vec<&str>> {
    let (mark, rest) = token.split_at_checked(3)?;
    match mark {
        "///" if rest.starts_with('/') => None,
        "///" | "//!" => Some(vec![rest]),
        "/**" | "/*!" => {
            let lines = rest.strip_suffix("*/")?.lines();
            Some(
                lines
                    .map(|line| line.strip_prefix(" *").unwrap_or(line))
                    .collect(),
            )
        }
        _ => None,
    }
}

fn unindented(lines: &[&str]) -> String {
    let written = lines.iter().filter(|line| !line.trim().is_empty());
    let indents = written.map(|line| line.len() - line.trim_start_matches(' ').len());
    let common = indents.min().unwrap_or(0);
    let lines = lines
        .iter()
        .map(|line| line.get(common..).unwrap_or_default());
    lines.collect::<Vec<_>>().join("\n")
}

fn count_in_markdown(text: &str) -> usize {
    let is_test = |event: &Event<'_>| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => true,
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(marks))) => marks_a_test(marks),
        _ => false,
    };
    Parser::new(text).filter(is_test).count()
}

/// An ignored test wouldn't run anyway.
fn marks_a_test(marks: &str) -> bool {
    let words: Vec<&str> = marks
        .split([',', ' '])
        .filter(|it| !it.is_empty())
        .collect();
    let is_of_test = |word: &&str| TEST_MARKS.contains(word) || word.starts_with("edition");
    !words.contains(&"ignore") && words.first().is_none_or(is_of_test)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_of_rust_in_doc_comments_and_included_files_are_counted() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(
            folder.path().join("a.md"),
            "```rust\nf();\n```\n```sh\nls\n```",
        )
        .unwrap();
        for (source, expected) in [
            ("/// ```\n/// f();\n/// ```\nfn f() {}", 1),
            ("//! ~~~should_panic\n//! ~~~\n//!\n//!     f();", 2),
            ("/** A.\n * ```no_run\n * ```\n */", 1),
            ("#![doc = include_str!(\"a.md\")]", 1),
            ("/// ```text\n/// ```\n/// ```rust,ignore\n/// ```", 0),
            ("/// - A\n///\n///     goes on.", 0),
            ("// ```\n//// ```\nconst A: &str = \"/// ```\";", 0),
        ] {
            let count = count_in_source(source, &Regions::default(), folder.path());
            assert_eq!(count, expected, "{source}");
        }
    }
}
