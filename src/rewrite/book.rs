//! The rules at hand, and the recipes that `--rule` makes of them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::preconditions::Precondition;
use super::rule::Rule;
use super::rule_file;
use crate::error::{Error, IoContext, Result};
use crate::files::read_text;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$((concat!($name, ".toml"), include_str!(concat!("../../transforms/", $name, ".toml")))),*]
    };
}

const DEFAULT: [(&str, &str); 5] = built_in!(
    "inline-flag",
    "extract-boundary",
    "flatten-and",
    "flatten-or",
    "duplicate-fragment"
);
const FURTHER: [(&str, &str); 4] = built_in!(
    "strict-bound",
    "expand-boolean",
    "split-arm",
    "flatten-loop"
);

pub(crate) fn default_rule_names() -> impl Iterator<Item = &'static str> {
    DEFAULT
        .iter()
        .map(|(file, _)| file.trim_end_matches(".toml"))
}

const MOST_NESTED_RECIPES: usize = 32;

/// What one variant is made by.
#[derive(Clone)]
pub(crate) enum Recipe {
    Rule(Arc<Rule>),
    Sequence(Vec<Recipe>),
    /// The sequence, again and again until nothing changes.
    Fixpoint(Vec<Recipe>),
}

impl Recipe {
    /// The files of its rules, in order.
    pub fn rule_texts(&self) -> Vec<&str> {
        match self {
            Self::Rule(rule) => vec![&rule.text],
            Self::Sequence(steps) | Self::Fixpoint(steps) => {
                steps.iter().flat_map(Self::rule_texts).collect()
            }
        }
    }
}

/// A recipe, under its name as it was typed.
pub(crate) struct NamedRecipe {
    pub name: String,
    pub recipe: Recipe,
}

impl NamedRecipe {
    fn of_rule(rule: &Arc<Rule>) -> Self {
        Self {
            name: rule.name.clone(),
            recipe: Recipe::Rule(Arc::clone(rule)),
        }
    }
}

pub(crate) struct RuleBook {
    /// The default rules, the further built-in ones, then the user's.
    pub rules: Vec<Arc<Rule>>,
}

impl RuleBook {
    /// The built-in rules, and those of each `*.toml` file in `folders`.
    pub fn load(
        folders: &[impl AsRef<Path>],
        preconditions: &[Arc<dyn Precondition>],
    ) -> Result<Self> {
        let mut book = Self { rules: Vec::new() };
        for (file, text) in DEFAULT.iter().chain(&FURTHER) {
            book.add(rule_file::load(file, text, &[])?)?;
        }
        for folder in folders {
            for file in rule_files_in(folder.as_ref())? {
                let name = file.display().to_string();
                book.add(rule_file::load(&name, &read_text(&file)?, preconditions)?)?;
            }
        }
        Ok(book)
    }

    fn add(&mut self, rule: Rule) -> Result<()> {
        if let Some(taken) = self.rules.iter().find(|other| other.name == rule.name) {
            return Err(Error::input(format!(
                "{}: the name `{}` is taken by {}; choose another",
                rule.file, rule.name, taken.file
            )));
        }
        self.rules.push(Arc::new(rule));
        Ok(())
    }

    pub fn defaults(&self) -> &[Arc<Rule>] {
        &self.rules[..DEFAULT.len()]
    }

    pub fn users(&self) -> &[Arc<Rule>] {
        &self.rules[DEFAULT.len() + FURTHER.len()..]
    }

    /// The recipe of each variant. With none typed: the default rules and the user's.
    pub fn recipes(&self, typed: &[String]) -> Result<Vec<NamedRecipe>> {
        let mut recipes = Vec::new();
        if typed.is_empty() {
            recipes.extend(
                self.defaults()
                    .iter()
                    .chain(self.users())
                    .map(NamedRecipe::of_rule),
            );
        }
        for text in typed {
            if text == "all" {
                recipes.extend(self.rules.iter().map(NamedRecipe::of_rule));
            } else {
                let recipe = self.recipe(text, false, 0)?;
                recipes.push(NamedRecipe {
                    name: text.clone(),
                    recipe,
                });
            }
        }
        let mut names = HashSet::new();
        recipes.retain(|recipe| names.insert(recipe.name.clone()));
        Ok(recipes)
    }

    fn recipe(&self, text: &str, is_inverted: bool, depth: usize) -> Result<Recipe> {
        let malformed = || {
            Error::input(format!(
                "`{text}` is no rule; expected a name, seq(a,b), fix(a,b) or inverse(a)"
            ))
        };
        let Some((operator, rest)) = text.trim().split_once('(') else {
            return self.named(text.trim(), is_inverted);
        };
        if depth >= MOST_NESTED_RECIPES {
            return Err(malformed());
        }
        let mut arguments = split_arguments(rest.strip_suffix(')').ok_or_else(malformed)?);
        if is_inverted {
            arguments.reverse();
        }
        let steps = || -> Result<Vec<Recipe>> {
            arguments
                .iter()
                .map(|argument| self.recipe(argument, is_inverted, depth + 1))
                .collect()
        };
        match (operator.trim(), &arguments[..]) {
            ("seq", _) => Ok(Recipe::Sequence(steps()?)),
            ("fix", _) => Ok(Recipe::Fixpoint(steps()?)),
            ("inverse", [only]) => self.recipe(only, !is_inverted, depth + 1),
            _ => Err(malformed()),
        }
    }

    fn named(&self, name: &str, is_inverted: bool) -> Result<Recipe> {
        if name == "all" {
            let steps = self
                .rules
                .iter()
                .map(|rule| self.named(&rule.name, is_inverted));
            return Ok(Recipe::Sequence(steps.collect::<Result<_>>()?));
        }
        let Some(rule) = self.rules.iter().find(|rule| rule.name == name) else {
            let names = self.rules.iter().map(|rule| rule.name.as_str());
            return Err(Error::unknown("rule", name, names));
        };
        if !is_inverted {
            return Ok(Recipe::Rule(Arc::clone(rule)));
        }
        match &rule.inverse {
            Ok(inverse) => Ok(Recipe::Rule(Arc::clone(inverse))),
            Err(why) => Err(Error::input(format!(
                "the rule `{name}` has no inverse: {why}"
            ))),
        }
    }
}

fn rule_files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if folder.is_file() {
        return Err(Error::input(format!(
            "{} is a file; give --rules its folder",
            folder.display()
        )));
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).on("read the rules in", folder)? {
        let file = entry.on("read the rules in", folder)?.path();
        if file
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        {
            files.push(file);
        }
    }
    if files.is_empty() {
        return Err(Error::input(format!(
            "{} holds no rule file; expected *.toml",
            folder.display()
        )));
    }
    files.sort();
    Ok(files)
}

/// Splits at the commas that stand outside brackets.
fn split_arguments(text: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (offset, letter) in text.char_indices() {
        match letter {
            '(' => depth += 1,
            ')' => depth -= 1,
            ',' if depth == 0 => {
                arguments.push(&text[start..offset]);
                start = offset + 1;
            }
            _ => {}
        }
    }
    arguments.push(&text[start..]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(recipe: &Recipe) -> String {
        let all = |steps: &[Recipe]| steps.iter().map(spelled).collect::<Vec<_>>().join(" ");
        match recipe {
            Recipe::Rule(rule) => rule.name.clone(),
            Recipe::Sequence(steps) => format!("[{}]", all(steps)),
            Recipe::Fixpoint(steps) => format!("[{}]*", all(steps)),
        }
    }

    #[test]
    fn the_inverse_of_a_sequence_undoes_its_last_step_first() {
        let book = RuleBook::load(&[] as &[&Path], &[]).unwrap();
        let typed = "inverse(seq(flatten-and, fix(flatten-or,extract-boundary)))";
        let recipes = book.recipes(&[typed.into()]).unwrap();
        assert_eq!(
            spelled(&recipes[0].recipe),
            "[[inverse(extract-boundary) inverse(flatten-or)]* inverse(flatten-and)]"
        );
    }

    #[test]
    fn a_rule_that_is_named_twice_gives_one_variant() {
        let book = RuleBook::load(&[] as &[&Path], &[]).unwrap();
        let recipes = book.recipes(&["split-arm".into(), "all".into()]).unwrap();
        assert_eq!((recipes.len(), recipes[0].name.as_str()), (9, "split-arm"));
    }
}
