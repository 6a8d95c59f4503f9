//! Preconditions that a program brings.

use crate::language::Language;

/// A precondition of your own, which rule files can then name in `where` or `shape`, as in
/// `short($THEN)`.
pub trait Precondition: Send + Sync {
    /// The name that rule files call it by. It hides a built-in precondition of that name.
    fn name(&self) -> &str;

    /// Judges one site.
    ///
    /// # Errors
    ///
    /// The reason why the site is skipped, which reports show.
    fn check(&self, call: &PreconditionCall) -> Result<(), String>;
}

/// What a rule asks a [`Precondition`] at one site.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PreconditionCall {
    /// The language of the site.
    pub language: Language,
    /// The source text of each argument, in the rule's order.
    pub arguments: Vec<String>,
}
