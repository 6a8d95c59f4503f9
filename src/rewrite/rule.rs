//! A rule, once its file is loaded and checked.

use std::sync::Arc;

use serde::Deserialize;

use super::observes::Declaration;
use super::pattern::Pattern;
use super::preconditions::Call;
use super::template::Template;
use crate::language::Language;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Example {
    pub before: String,
    /// Missing where the rule must leave `before` alone.
    pub after: Option<String>,
}

/// What a rule says of the guards that it writes, in their order. The last sentence serves the
/// rest.
#[derive(Debug)]
pub(crate) struct Sentences {
    pub never_true: Vec<String>,
    pub never_false: Vec<String>,
}

/// One way to write a rule in one language. At each site the first form that fits is used.
pub(super) struct Form {
    pub language: Language,
    pub pattern: Pattern,
    pub template: Template,
    /// Whether it works through all operands of a chain, as `repeat` asks.
    pub takes_chains: bool,
    /// What isn't a site unless these hold.
    pub shape: Vec<Call>,
    /// A site is skipped unless these hold.
    pub preconditions: Vec<Call>,
    pub observes: Vec<Declaration>,
    /// `None` leaves the words to the report.
    pub sentences: Option<Arc<Sentences>>,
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
    pub inverse: Result<Arc<Rule>, String>,
    pub(super) forms: Vec<Form>,
}

impl Rule {
    pub fn languages(&self) -> Vec<Language> {
        let mut languages: Vec<Language> = self.forms.iter().map(|form| form.language).collect();
        languages.dedup();
        languages
    }

    /// Whether it says, for each of its forms in `language`, what it observes.
    pub fn declares_observations(&self, language: Language) -> bool {
        let mut forms = self
            .forms
            .iter()
            .filter(|form| form.language == language)
            .peekable();
        forms.peek().is_some() && forms.all(|form| !form.observes.is_empty())
    }
}
