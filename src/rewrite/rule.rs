//! Rule files: their form, and the checks that they pass as they load.

use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::pattern::{Pattern, parse_with_holes, variable};
use super::preconditions::{Call, Precondition};
use super::template::{Template, as_code};
use crate::error::{Error, Result};
use crate::files::{fault_in, parse_toml};
use crate::language::Language;
use crate::syntax::{is_word_part, tokens, within_limits};

const FORMAT_VERSION: u32 = 1;
/// What a finding may name beside the variables that its rule binds.
const MESSAGE_VARIABLES: [&str; 2] = ["SITE", "CASE"];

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
    inverse: Option<InverseTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InverseTable {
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
    never_true: Option<Vec<String>>,
    never_false: Option<Vec<String>>,
    #[serde(default)]
    example: Vec<Example>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Example {
    pub before: String,
    /// Missing where the rule must leave `before` alone.
    pub after: Option<String>,
}

/// One way to write a rule in one language. At each site the first form that fits is used.
pub(super) struct Form {
    pub language: Language,
    pub pattern: Pattern,
    pub template: Template,
    pub chains: bool,
    /// What isn't a site unless these hold.
    pub shape: Vec<Call>,
    /// A site is skipped unless these hold.
    pub preconditions: Vec<Call>,
    /// What to say when a guard of the replacement is never false, or never true; `None` for the default.
    pub never: Option<[Vec<String>; 2]>,
}

pub(crate) struct Rule {
    pub name: String,
    pub about: String,
    /// Its file, as errors name it.
    pub file: String,
    /// The content of that file.
    pub text: String,
    pub examples: Vec<(Language, Example)>,
    /// The rule that undoes it, or why there is none.
    pub inverse: std::result::Result<Arc<Rule>, String>,
    pub(super) forms: Vec<Form>,
}

/// The text of one rule file, for errors that name its lines.
struct Loader<'f> {
    file: &'f str,
    text: &'f str,
    own_preconditions: &'f [Arc<dyn Precondition>],
}

impl Rule {
    pub(super) fn load(
        file: &str,
        text: &str,
        own_preconditions: &[Arc<dyn Precondition>],
    ) -> Result<Self> {
        let loader = Loader {
            file,
            text,
            own_preconditions,
        };
        let read: RuleFile = parse_toml(file, text, FORMAT_VERSION)?;
        let name = read.name.get_ref();
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'));
        if !is_plain || matches!(name.as_str(), "all" | "seq" | "fix" | "inverse") {
            let rule = "use letters, digits and inner `-`, and none of all, seq, fix and inverse";
            return Err(loader.fault(
                read.name.span().start,
                &format!("`{name}` can't name a rule: {rule}"),
            ));
        }
        let tables = by_language(read.java, read.rust);
        if tables.is_empty() {
            return Err(loader.fault(
                0,
                "a rule needs a [[java]] or [[rust]] table with `match` and `replace`",
            ));
        }
        let inverse_name = format!("inverse({name})");
        let inverse = match read.inverse {
            Some(given) => {
                Ok(loader.rule(&inverse_name, "", &by_language(given.java, given.rust))?)
            }
            None => exchanged(&tables).and_then(|tables| {
                let lost = "its `replace` can't be matched, or lacks a variable of its `match`";
                loader
                    .rule(&inverse_name, "", &tables)
                    .map_err(|_| lost.into())
            }),
        };
        Ok(Self {
            inverse: inverse.map(Arc::new),
            ..loader.rule(name, &read.about, &tables)?
        })
    }

    pub fn languages(&self) -> Vec<Language> {
        [Language::Java, Language::Rust]
            .into_iter()
            .filter(|&language| self.forms.iter().any(|form| form.language == language))
            .collect()
    }
}

fn by_language(java: Vec<FormTable>, rust: Vec<FormTable>) -> Vec<(Language, FormTable)> {
    let java = java.into_iter().map(|table| (Language::Java, table));
    java.chain(rust.into_iter().map(|table| (Language::Rust, table)))
        .collect()
}

/// The paper's inverse: `match` and `replace` change places.
fn exchanged(
    tables: &[(Language, FormTable)],
) -> std::result::Result<Vec<(Language, FormTable)>, String> {
    let exchange = |(language, table): &(Language, FormTable)| {
        if !table.shape.is_empty() || as_code(table.replace.get_ref()) != *table.replace.get_ref() {
            return Err(
                "its `replace` rests on more than its `match`, and it has no [inverse] table"
                    .to_owned(),
            );
        }
        let (pattern, replace) = (table.replace.clone(), table.pattern.clone());
        let silent = Some(Vec::new());
        let table = FormTable {
            pattern,
            replace,
            repeat: None,
            example: Vec::new(),
            ..table.clone()
        };
        Ok((
            *language,
            FormTable {
                never_true: silent.clone(),
                never_false: silent,
                ..table
            },
        ))
    };
    tables.iter().map(exchange).collect()
}

impl Loader<'_> {
    fn fault(&self, offset: usize, cause: &str) -> Error {
        fault_in(self.file, self.text, offset, cause)
    }

    fn rule(&self, name: &str, about: &str, tables: &[(Language, FormTable)]) -> Result<Rule> {
        let forms = tables
            .iter()
            .map(|(language, table)| self.form(*language, table))
            .collect::<Result<_>>()?;
        let examples = tables.iter().flat_map(|(language, table)| {
            table
                .example
                .iter()
                .map(|example| (*language, example.clone()))
        });
        let (name, about, file) = (name.into(), about.into(), self.file.into());
        Ok(Rule {
            name,
            about,
            file,
            text: self.text.into(),
            examples: examples.collect(),
            inverse: Err(String::new()),
            forms,
        })
    }

    fn form(&self, language: Language, table: &FormTable) -> Result<Form> {
        let at = |key: &str, value: &Spanned<String>, cause: String| {
            self.fault(value.span().start, &format!("in `{key}`: {cause}"))
        };
        let examples = table.example.iter().map(|example| &example.before);
        for code in [table.pattern.get_ref(), table.replace.get_ref()]
            .into_iter()
            .chain(examples)
        {
            within_limits(self.file, code)?;
        }
        let pattern = Pattern::parse(table.pattern.get_ref(), language)
            .map_err(|cause| at("match", &table.pattern, cause))?;
        let mut bound = pattern.variables.clone();
        let mut calls = |key: &str, texts: &[Spanned<String>]| -> Result<Vec<Call>> {
            let call = |text: &Spanned<String>| {
                Call::parse(text.get_ref(), &mut bound, self.own_preconditions)
                    .map_err(|cause| at(key, text, cause))
            };
            texts.iter().map(call).collect()
        };
        let (shape, preconditions) = (
            calls("shape", &table.shape)?,
            calls("where", &table.preconditions)?,
        );
        let replace = table.replace.get_ref();
        let in_replace = |cause: String| at("replace", &table.replace, cause);
        let mut used = tokens(replace, language).filter(|token| variable(token).is_some());
        if let Some(unbound) = used.find(|token| {
            !bound
                .iter()
                .any(|name| name == token.trim_start_matches('$'))
        }) {
            return Err(in_replace(format!(
                "`{unbound}` isn't bound by `match`, which binds ${}",
                bound.join(", $")
            )));
        }
        // A precondition may bind an operator or half a statement, which no name can stand in for.
        if bound.len() == pattern.variables.len() {
            parse_with_holes(&as_code(replace), language).map_err(in_replace)?;
        }
        let template =
            Template::parse(replace, table.repeat.as_deref(), language).map_err(in_replace)?;
        let never = [&table.never_false, &table.never_true];
        if let Some(taken) = bound
            .iter()
            .find(|name| MESSAGE_VARIABLES.contains(&name.as_str()))
        {
            return Err(at(
                "match",
                &table.pattern,
                format!("`${taken}` is kept for findings; choose another name"),
            ));
        }
        let words = never
            .iter()
            .copied()
            .flatten()
            .flatten()
            .flat_map(|message| message.split(|c| !is_word_part(c)));
        let is_unbound = |name: &&str| {
            !MESSAGE_VARIABLES.contains(name) && !bound.iter().any(|bound| bound == name)
        };
        if let Some(unbound) = words
            .filter_map(|word| Some(variable(word)?.0))
            .find(is_unbound)
        {
            return Err(at(
                "match",
                &table.pattern,
                format!("a finding names `${unbound}`, which isn't bound"),
            ));
        }
        let never = never
            .iter()
            .any(|given| given.is_some())
            .then(|| never.map(|given| given.clone().unwrap_or_default()));
        Ok(Form {
            language,
            pattern,
            template,
            chains: table.repeat.is_some(),
            shape,
            preconditions,
            never,
        })
    }
}
