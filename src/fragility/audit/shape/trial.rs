//! What tests can try in a function, named so that a refactoring leaves the name alone.

use super::outline::Statement;
use crate::coverage::{Case, CaseKind};
use crate::fragility::audit::tokens::Predicate;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum ShapeTrial {
    /// The function is called.
    Entry,
    /// A statement runs. Once it is moved out of a branch, it is another trial.
    Statement { text: String, depth: usize },
    /// An expression has this value, or a pattern matches.
    Value(Truth),
    /// A guard is evaluated in this way.
    Vector(Vec<Truth>),
    /// What a finding would ask for.
    Case(CaseKind),
}

/// An expression in its normal form, and its value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Truth {
    pub text: String,
    pub value: bool,
}

impl ShapeTrial {
    pub fn of_statement(statement: &Statement) -> Self {
        Self::Statement {
            text: statement.text.clone(),
            depth: statement.depth,
        }
    }

    pub fn of_value(text: &str, value: bool) -> Self {
        Self::Value(Truth {
            text: text.to_owned(),
            value,
        })
    }

    pub fn of_case(case: &Case) -> Self {
        Self::Case(case.kind.clone())
    }

    pub fn in_words(&self) -> String {
        match self {
            Self::Entry => "the function is called".into(),
            Self::Statement { text, .. } => format!("`{text}` runs"),
            Self::Value(truth) => truth.in_words(),
            Self::Vector(truths) => {
                let parts: Vec<String> = truths.iter().map(Truth::in_words).collect();
                parts.join(" and ")
            }
            Self::Case(kind) => format!("a new {} is tried", kind.name()),
        }
    }
}

impl Truth {
    /// `value` is that of the expression as it is written.
    pub fn of(predicate: &Predicate, value: bool) -> Self {
        Self {
            text: predicate.text.clone(),
            value: value != predicate.negated,
        }
    }

    fn in_words(&self) -> String {
        format!("`{}` is {}", self.text, self.value)
    }
}
