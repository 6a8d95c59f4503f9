//! Rule files: their tables, and the checks that they pass as they load.

use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::observes::Declaration;
use super::pattern::{Pattern, parse_with_holes, variable};
use super::preconditions::{Call, Precondition};
use super::rule::{Example, Form, Rule, Sentences};
use super::template::{Template, as_code};
use crate::coverage::RuleSentence;
use crate::error::{Error, Result};
use crate::files::{fault_in, parse_toml};
use crate::language::Language;
use crate::syntax::{tokens, within_limits};

const FORMAT_VERSION: u32 = 1;
/// What a finding may name beside the variables that its rule binds.
const SENTENCE_VARIABLES: [&str; 2] = [RuleSentence::SITE, RuleSentence::NEW_GUARD];
const RECIPE_WORDS: [&str; 4] = ["all", "seq", "fix", "inverse"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    #[serde(rename = "format-version", alias = "format_version")]
    _format_version: Option<u32>,
    name: Spanned<String>,
    about: String,
    #[serde(default)]
    java: Vec<FormTable>,
    #[serde(default)]
    rust: Vec<FormTable>,
    inverse: Option<FormsByLanguage>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FormsByLanguage {
    #[serde(default)]
    java: Vec<FormTable>,
    #[serde(default)]
    rust: Vec<FormTable>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct FormTable {
    #[serde(rename = "match")]
    pattern: Spanned<String>,
    replace: Spanned<String>,
    repeat: Option<String>,
    #[serde(default)]
    shape: Vec<Spanned<String>>,
    #[serde(default, rename = "where")]
    preconditions: Vec<Spanned<String>>,
    #[serde(default)]
    observes: Vec<Spanned<String>>,
    never_true: Option<Vec<String>>,
    never_false: Option<Vec<String>>,
    #[serde(default)]
    example: Vec<Example>,
}

/// Loads the rule whose file has this name and text.
pub(super) fn load(
    file: &str,
    text: &str,
    own_preconditions: &[Arc<dyn Precondition>],
) -> Result<Rule> {
    let loader = RuleLoader {
        file,
        text,
        own_preconditions,
    };
    let read: RuleFile = parse_toml(file, text, FORMAT_VERSION)?;
    loader.check_name(&read.name)?;
    let name = read.name.get_ref();
    let tables = FormsByLanguage {
        java: read.java,
        rust: read.rust,
    };
    if tables.all().next().is_none() {
        let cause = "a rule needs a [[java]] or [[rust]] table with `match` and `replace`";
        return Err(fault_in(file, text, 0, cause));
    }

    let inverse_name = format!("inverse({name})");
    let inverse = match read.inverse {
        Some(given) => Ok(loader.rule(&inverse_name, "", &given)?),
        None => loader.exchanged_rule(&inverse_name, &tables),
    };
    let mut rule = loader.rule(name, &read.about, &tables)?;
    rule.inverse = inverse.map(Arc::new);
    Ok(rule)
}

impl FormsByLanguage {
    fn all(&self) -> impl Iterator<Item = (Language, &FormTable)> {
        let java = self.java.iter().map(|table| (Language::Java, table));
        let rust = self.rust.iter().map(|table| (Language::Rust, table));
        java.chain(rust)
    }
}

impl FormTable {
    /// The paper's inverse: `match` and `replace` change places.
    fn exchanged(&self) -> Option<Self> {
        let replace = self.replace.get_ref();
        if !self.shape.is_empty() || as_code(replace) != *replace {
            return None;
        }
        Some(Self {
            pattern: self.replace.clone(),
            replace: self.pattern.clone(),
            repeat: None,
            shape: Vec::new(),
            preconditions: self.preconditions.clone(),
            observes: Vec::new(),
            never_true: Some(Vec::new()),
            never_false: Some(Vec::new()),
            example: Vec::new(),
        })
    }
}

/// The text of one rule file, for errors that name its lines.
struct RuleLoader<'f> {
    file: &'f str,
    text: &'f str,
    own_preconditions: &'f [Arc<dyn Precondition>],
}

impl RuleLoader<'_> {
    fn fault(&self, key: &str, value: &Spanned<String>, cause: &str) -> Error {
        fault_in(
            self.file,
            self.text,
            value.span().start,
            &format!("in `{key}`: {cause}"),
        )
    }

    fn check_name(&self, written: &Spanned<String>) -> Result<()> {
        let name = written.get_ref();
        let is_allowed =
            |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_' | '.');
        let is_plain = name.starts_with(char::is_alphanumeric) && name.chars().all(is_allowed);
        if is_plain && !RECIPE_WORDS.contains(&name.as_str()) {
            return Ok(());
        }
        let cause = format!(
            "`{name}` can't name a rule: use letters, digits and inner `-`, and none of all, seq, \
             fix and inverse"
        );
        Err(fault_in(self.file, self.text, written.span().start, &cause))
    }

    fn exchanged_rule(
        &self,
        name: &str,
        tables: &FormsByLanguage,
    ) -> std::result::Result<Rule, String> {
        let exchange = |tables: &[FormTable]| {
            let exchanged: Option<Vec<FormTable>> =
                tables.iter().map(FormTable::exchanged).collect();
            exchanged.ok_or(
                "its `replace` rests on more than its `match`, and it has no [inverse] table",
            )
        };
        let exchanged = FormsByLanguage {
            java: exchange(&tables.java)?,
            rust: exchange(&tables.rust)?,
        };
        self.rule(name, "", &exchanged).map_err(|_| {
            "its `replace` can't be matched, or lacks a variable of its `match`".into()
        })
    }

    fn rule(&self, name: &str, about: &str, tables: &FormsByLanguage) -> Result<Rule> {
        let mut forms = Vec::new();
        let mut examples = Vec::new();
        for (language, table) in tables.all() {
            forms.push(self.form(language, table)?);
            for example in &table.example {
                within_limits(self.file, &example.before)?;
                examples.push((language, example.clone()));
            }
        }
        Ok(Rule {
            name: name.into(),
            about: about.into(),
            file: self.file.into(),
            text: self.text.into(),
            examples,
            inverse: Err(String::new()),
            forms,
        })
    }

    fn form(&self, language: Language, table: &FormTable) -> Result<Form> {
        within_limits(self.file, table.pattern.get_ref())?;
        within_limits(self.file, table.replace.get_ref())?;
        let pattern = Pattern::parse(table.pattern.get_ref(), language)
            .map_err(|cause| self.fault("match", &table.pattern, &cause))?;

        let mut bound = pattern.variables.clone();
        let shape = self.calls("shape", &table.shape, &mut bound)?;
        let preconditions = self.calls("where", &table.preconditions, &mut bound)?;
        let template = template(language, table, &pattern, &bound)
            .map_err(|cause| self.fault("replace", &table.replace, &cause))?;
        let sentences = sentences(table, &bound)
            .map_err(|cause| self.fault("match", &table.pattern, &cause))?;
        Ok(Form {
            language,
            pattern,
            template,
            takes_chains: table.repeat.is_some(),
            shape,
            preconditions,
            observes: self.declarations(table, &bound)?,
            sentences: sentences.map(Arc::new),
        })
    }

    /// Adds the variables that the calls bind to `bound`.
    fn calls(
        &self,
        key: &str,
        texts: &[Spanned<String>],
        bound: &mut Vec<String>,
    ) -> Result<Vec<Call>> {
        let mut calls = Vec::new();
        for text in texts {
            let call = Call::parse(text.get_ref(), bound, self.own_preconditions);
            calls.push(call.map_err(|cause| self.fault(key, text, &cause))?);
        }
        Ok(calls)
    }

    fn declarations(&self, table: &FormTable, bound: &[String]) -> Result<Vec<Declaration>> {
        let preconditions: Vec<&str> = table
            .preconditions
            .iter()
            .map(|text| text.get_ref().as_str())
            .collect();
        let mut declarations = Vec::new();
        for text in &table.observes {
            let declaration = Declaration::parse(text.get_ref(), bound, &preconditions);
            declarations.push(declaration.map_err(|cause| self.fault("observes", text, &cause))?);
        }
        Ok(declarations)
    }
}

fn template(
    language: Language,
    table: &FormTable,
    pattern: &Pattern,
    bound: &[String],
) -> std::result::Result<Template, String> {
    let replace = table.replace.get_ref();
    for token in tokens(replace, language) {
        let Some((name, _)) = variable(token) else {
            continue;
        };
        if !bound.iter().any(|known| known == name) {
            return Err(format!(
                "`{token}` isn't bound by `match`, which binds ${}",
                bound.join(", $")
            ));
        }
    }
    // A precondition may bind an operator or half a statement, which no name can stand in for.
    if bound.len() == pattern.variables.len() {
        parse_with_holes(&as_code(replace), language)?;
    }
    Template::parse(replace, table.repeat.as_deref(), language)
}

fn sentences(
    table: &FormTable,
    bound: &[String],
) -> std::result::Result<Option<Sentences>, String> {
    if let Some(taken) = bound
        .iter()
        .find(|name| SENTENCE_VARIABLES.contains(&name.as_str()))
    {
        return Err(format!(
            "`${taken}` is kept for findings; choose another name"
        ));
    }
    if table.never_true.is_none() && table.never_false.is_none() {
        return Ok(None);
    }
    let sentences = Sentences {
        never_true: table.never_true.clone().unwrap_or_default(),
        never_false: table.never_false.clone().unwrap_or_default(),
    };
    for sentence in sentences.never_false.iter().chain(&sentences.never_true) {
        for name in RuleSentence::variables_in(sentence) {
            if !SENTENCE_VARIABLES.contains(&name) && !bound.iter().any(|known| known == name) {
                return Err(format!("a finding names `${name}`, which isn't bound"));
            }
        }
    }
    Ok(Some(sentences))
}
