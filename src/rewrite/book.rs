//! The rules at hand, and the recipes that `--rule` makes of them.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::preconditions::Precondition;
use super::rule::Rule;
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

const MOST_NESTED_RECIPES: usize = 32;

/// What one variant is made by.
#[derive(Clone)]
pub(crate) enum Recipe {
    Rule(Arc<Rule>),
    Sequence(Vec<Recipe>),
    /// The sequence, again and again until nothing changes.
    Fixpoint(Vec<Recipe>),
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
        let built_in = DEFAULT
            .iter()
            .chain(&FURTHER)
            .map(|(file, text)| Rule::load(file, text, &[]).map(Arc::new));
        let mut book = Self {
            rules: built_in.collect::<Result<_>>()?,
        };
        for folder in folders.iter().map(AsRef::as_ref) {
            if folder.is_file() {
                return Err(Error::input(format!(
                    "{} is a file; give --rules its folder",
                    folder.display()
                )));
            }
            let entries =
                fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
            let mut files: Vec<_> = entries
                .on("read the rules in", folder)?
                .iter()
                .map(fs::DirEntry::path)
                .collect();
            files.retain(|file| {
                file.extension()
                    .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
            });
            files.sort();
            if files.is_empty() {
                return Err(Error::input(format!(
                    "{} holds no rule file; expected *.toml",
                    folder.display()
                )));
            }
            for file in files {
                book.add(Rule::load(
                    &file.display().to_string(),
                    &read_text(&file)?,
                    preconditions,
                )?)?;
            }
        }
        Ok(book)
    }

    fn add(&mut self, rule: Rule) -> Result<()> {
        if let Some(taken) = self.rules.iter().find(|other| other.name == rule.name) {
            let (file, name, other) = (&rule.file, &rule.name, &taken.file);
            return Err(Error::input(format!(
                "{file}: the name `{name}` is taken by {other}; choose another"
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

    /// The recipe of each variant, by its name as it was typed. With none typed: the default rules and the user's.
    pub fn recipes(&self, typed: &[String]) -> Result<Vec<(String, Recipe)>> {
        let plain = |rule: &Arc<Rule>| (rule.name.clone(), Recipe::Rule(rule.clone()));
        let mut recipes: Vec<(String, Recipe)> = Vec::new();
        if typed.is_empty() {
            recipes.extend(self.defaults().iter().chain(self.users()).map(plain));
        }
        for text in typed {
            let named = match text.as_str() {
                "all" => self.rules.iter().map(plain).collect(),
                _ => vec![(text.clone(), self.recipe(text, false, 0)?)],
            };
            for (name, recipe) in named {
                if !recipes.iter().any(|(earlier, _)| *earlier == name) {
                    recipes.push((name, recipe));
                }
            }
        }
        Ok(recipes)
    }

    fn recipe(&self, text: &str, inverted: bool, depth: usize) -> Result<Recipe> {
        let malformed = || {
            Error::input(format!(
                "`{text}` is no rule; expected a name, seq(a,b), fix(a,b) or inverse(a)"
            ))
        };
        let Some((operator, rest)) = text.trim().split_once('(') else {
            return self.named(text.trim(), inverted);
        };
        let inside = rest
            .strip_suffix(')')
            .filter(|_| depth < MOST_NESTED_RECIPES)
            .ok_or_else(malformed)?;
        let mut open = 0;
        let mut arguments: Vec<&str> = inside
            .split(|c| {
                open += i32::from(c == '(') - i32::from(c == ')');
                c == ',' && open == 0
            })
            .collect();
        if inverted {
            arguments.reverse();
        }
        let steps = || {
            arguments
                .iter()
                .map(|argument| self.recipe(argument, inverted, depth + 1))
                .collect::<Result<_>>()
        };
        match (operator.trim(), &arguments[..]) {
            ("seq", _) => steps().map(Recipe::Sequence),
            ("fix", _) => steps().map(Recipe::Fixpoint),
            ("inverse", [only]) => self.recipe(only, !inverted, depth + 1),
            _ => Err(malformed()),
        }
    }

    fn named(&self, name: &str, inverted: bool) -> Result<Recipe> {
        if name == "all" {
            let steps = self
                .rules
                .iter()
                .map(|rule| self.named(&rule.name, inverted));
            return steps.collect::<Result<_>>().map(Recipe::Sequence);
        }
        let names = self.rules.iter().map(|rule| rule.name.as_str());
        let rule = self
            .rules
            .iter()
            .find(|rule| rule.name == name)
            .ok_or_else(|| Error::unknown("rule", name, names))?;
        match (&rule.inverse, inverted) {
            (_, false) => Ok(Recipe::Rule(rule.clone())),
            (Ok(inverse), true) => Ok(Recipe::Rule(inverse.clone())),
            (Err(why), true) => Err(Error::input(format!(
                "the rule `{name}` has no inverse: {why}"
            ))),
        }
    }
}
