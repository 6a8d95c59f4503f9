//! What `firmcov rules` says: the rules at hand, how their examples fare, and their manual.

use std::sync::Arc;

use serde::Serialize;

use crate::language::Language;
use crate::rewrite::{Rule, RuleBook, precondition_manual};

#[derive(Serialize)]
pub(crate) struct RuleSummary {
    name: String,
    about: String,
    origin: &'static str,
    languages: Vec<Language>,
    has_inverse: bool,
    pub examples_tried: usize,
    /// What is wrong with each example that doesn't hold.
    pub faults: Vec<String>,
    #[serde(skip)]
    file: String,
}

impl RuleSummary {
    pub fn of(book: &RuleBook, rule: &Arc<Rule>) -> Self {
        Self {
            name: rule.name.clone(),
            about: rule.about.clone(),
            origin: origin(book, rule),
            languages: rule.languages(),
            has_inverse: rule.inverse.is_ok(),
            examples_tried: 0,
            faults: Vec::new(),
            file: rule.file.clone(),
        }
    }
}

fn origin(book: &RuleBook, rule: &Arc<Rule>) -> &'static str {
    if book.defaults().iter().any(|other| Arc::ptr_eq(other, rule)) {
        "default"
    } else if book.users().iter().any(|other| Arc::ptr_eq(other, rule)) {
        "own"
    } else {
        "further"
    }
}

pub(crate) fn list(rules: &[RuleSummary]) -> String {
    let lines = rules
        .iter()
        .map(|it| format!("{:20} {:8} {}\n", it.name, it.origin, it.about));
    lines.collect()
}

pub(crate) fn example_results(rules: &[RuleSummary]) -> String {
    let mut text = String::new();
    for rule in rules {
        let result = match rule.examples_tried {
            0 => "has no example".to_owned(),
            tried => format!("{} of {tried} examples hold", tried - rule.faults.len()),
        };
        text += &format!("{:20} {result}\n", rule.name);
        for fault in &rule.faults {
            text += &format!("  {}: {fault}\n", rule.file);
        }
    }
    text
}

const MANUAL_OPENING: &str = "# Rule reference\n\n\
    `firmcov rules --markdown` prints this page from the files in `transforms/`. \
    [Rules](rules.md) says how rules work, and how to write one. \
    Temporaries are shown without their `__fc_` prefix.\n";

pub(crate) fn manual(book: &RuleBook) -> String {
    let mut page = MANUAL_OPENING.to_owned();
    for rule in &book.rules {
        let origin = origin(book, rule).replace("own", "user's");
        let inverse = if rule.inverse.is_ok() { "an" } else { "no" };
        page += &format!(
            "\n## {}\n\n{} It is a {origin} rule, and has {inverse} inverse.\n",
            rule.name, rule.about
        );
        for language in rule.languages() {
            page += &examples_block(rule, language);
        }
    }

    page += "\n## Preconditions\n\n| Precondition | Holds when |\n|---|---|\n";
    for (usage, about) in precondition_manual() {
        page += &format!("| `{usage}` | {about} |\n");
    }
    page
}

fn examples_block(rule: &Rule, language: Language) -> String {
    let mut examples = Vec::new();
    for (_, example) in rule.examples.iter().filter(|(of, _)| *of == language) {
        let before = example.before.trim();
        examples.push(match &example.after {
            Some(after) => format!("{before}\n// becomes\n{}\n", after.trim()),
            None => format!("{before}\n// is left alone\n"),
        });
    }
    if examples.is_empty() {
        return String::new();
    }
    let code = examples.join("\n");
    // Longer than any run of backticks in the code.
    let fence = "`".repeat(3 + code.matches("```").count() * 3);
    format!("\n{fence}{}\n{code}{fence}\n", language.name())
}
