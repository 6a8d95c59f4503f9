//! Tries a rule on the examples in its file.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::book::Recipe;
use super::rule::{Example, Rule};
use super::template::TEMPORARY;
use super::variant::{FileToRewrite, Rulings, rewrite};
use crate::language::Language;
use crate::syntax::{self, Facts, Frame, Kind, Regions, Tree, one_line, tokens};

/// Examples are written in the latest edition of Rust.
const EDITION: u16 = 2024;

/// A temporary such as `__fc_x_12`, which an example writes as `x`.
static NUMBERED_TEMPORARY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r"\b{TEMPORARY}(\w+?)(?:_[0-9]+)+\b");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// What is wrong with each example of the rule and of its inverse, if anything.
pub(crate) fn try_examples(rule: &Arc<Rule>) -> Vec<Result<(), String>> {
    let mut results = Vec::new();
    for rule in std::iter::once(rule).chain(&rule.inverse) {
        for (language, example) in &rule.examples {
            results.push(try_example(rule, *language, example));
        }
    }
    results
}

fn try_example(rule: &Arc<Rule>, language: Language, example: &Example) -> Result<(), String> {
    let rewritten = rewritten(rule, language, &example.before)?;
    let got = NUMBERED_TEMPORARY.replace_all(&rewritten, "$1");
    let expected = example.after.as_ref().unwrap_or(&example.before);
    if tokens(&got, language).eq(tokens(expected, language)) {
        return Ok(());
    }

    Err(format!(
        "{}\n    before:   {}\n    expected: {}\n    got:      {}",
        language.name(),
        one_line(&example.before, language),
        one_line(expected, language),
        one_line(&got, language)
    ))
}

/// What the rule makes of `code`, which is a function or statements of one.
fn rewritten(rule: &Arc<Rule>, language: Language, code: &str) -> Result<String, String> {
    for &frame in language.syntax().example_frames() {
        let Some(tree) = parse_function(code, frame, language) else {
            continue;
        };
        return Ok(match rewritten_file(rule, &tree)? {
            Some(text) => text[frame.before.len()..text.len() - frame.after.len()].into(),
            None => code.into(),
        });
    }
    Err(format!(
        "`{}` is not valid {}",
        one_line(code, language),
        language.name()
    ))
}

/// The tree of `code` in this frame, if it parses there and then holds a function.
fn parse_function(code: &str, frame: Frame, language: Language) -> Option<Tree> {
    let text = format!("{}{code}{}", frame.before, frame.after);
    let tree = syntax::parse(text, language, EDITION).ok()?;
    let has_function = tree.root().subtree().any(|node| node.is(Kind::Function));
    has_function.then_some(tree)
}

/// `None` if the rule changes nothing.
fn rewritten_file(rule: &Arc<Rule>, tree: &Tree) -> Result<Option<String>, String> {
    let subject = FileToRewrite {
        path: &rule.file,
        tree,
        facts: &Facts::of([tree]),
        left_out: &Regions::default(),
        rulings: &Rulings::default(),
        has_compiler: true,
        wants: &|_| true,
    };
    match rewrite(&subject, &Recipe::Rule(rule.clone())) {
        Ok(rewritten) => Ok(rewritten.text),
        Err(error) => Err(error.to_string()),
    }
}
