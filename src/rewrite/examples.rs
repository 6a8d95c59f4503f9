//! Tries a rule on the examples in its file.

use std::sync::Arc;

use regex::Regex;

use super::book::Recipe;
use super::rule::{Example, Rule};
use super::template::TEMPORARY;
use super::variant::{Rulings, Subject, rewrite};
use crate::language::Language;
use crate::syntax::{self, Facts, Kind, Regions, one_line, tokens};

/// What is wrong with each example of the rule and of its inverse, if anything.
pub(crate) fn try_examples(rule: &Arc<Rule>) -> Vec<Result<(), String>> {
    let both = std::iter::once(rule).chain(&rule.inverse);
    both.flat_map(|rule| {
        rule.examples
            .iter()
            .map(|(language, example)| try_example(rule, *language, example))
    })
    .collect()
}

/// An example is a function, or statements of one.
fn try_example(rule: &Arc<Rule>, language: Language, example: &Example) -> Result<(), String> {
    let frames = match language {
        Language::Java => [
            ("class Example {\n", "\n}"),
            ("class Example { void run() {\n", "\n} }"),
        ],
        Language::Rust => [("", ""), ("fn run() {\n", "\n}")],
    };
    let parse = |(open, close): (&'static str, &'static str)| {
        let tree =
            syntax::parse(format!("{open}{}{close}", example.before), language, 2024).ok()?;
        let has_function = tree.root().subtree().any(|node| node.is(Kind::Function));
        has_function.then_some((tree, open, close))
    };
    let shown = |code: &str| one_line(code, language);
    let before = shown(&example.before);
    let (tree, open, close) = frames
        .into_iter()
        .find_map(parse)
        .ok_or(format!("`{before}` is not valid {}", language.name()))?;
    let (facts, left_out, rulings) = (
        &Facts::of([&tree]),
        &Regions::default(),
        &Rulings::default(),
    );
    let subject = Subject {
        path: &rule.file,
        tree: &tree,
        facts,
        left_out,
        rulings,
        has_compiler: true,
        wants: &|_, _| true,
    };
    let text = rewrite(&subject, &Recipe::Rule(rule.clone()))
        .map_err(|error| error.to_string())?
        .text;
    let numbered = Regex::new(&format!(r"\b{TEMPORARY}(\w+?)(?:_[0-9]+)+\b"))
        .map_err(|error| error.to_string())?;
    let got = text.as_ref().map_or(example.before.as_str(), |text| {
        &text[open.len()..text.len() - close.len()]
    });
    let got = numbered.replace_all(got, "$1");
    let wanted = example.after.as_ref().unwrap_or(&example.before);
    if tokens(&got, language).eq(tokens(wanted, language)) {
        return Ok(());
    }
    Err(format!(
        "{}\n    before:   {before}\n    expected: {}\n    got:      {}",
        language.name(),
        shown(wanted),
        shown(&got)
    ))
}
