//! Conditional compilation: whether code belongs to the production build.

use std::collections::BTreeSet;

/// The condition of a `cfg` attribute.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cfg {
    /// As `rustc --print cfg` writes it, such as `unix` or `feature="std"`.
    Option(String),
    Constant(bool),
    All(Vec<Cfg>),
    Any(Vec<Cfg>),
    Not(Box<Cfg>),
}

impl Cfg {
    /// Whether it holds in a production build with these options. Where the options aren't known
    /// and the answer depends on them, it is `None`.
    pub fn holds(&self, options: Option<&BTreeSet<String>>) -> Option<bool> {
        match self {
            Self::Option(name) if is_never_in_production(name) => Some(false),
            Self::Option(name) => Some(options?.contains(name)),
            Self::Constant(value) => Some(*value),
            Self::All(parts) => combine(parts, false, options),
            Self::Any(parts) => combine(parts, true, options),
            Self::Not(inner) => Some(!inner.holds(options)?),
        }
    }
}

fn is_never_in_production(option: &str) -> bool {
    matches!(option, "test" | "doctest" | "doc")
}

/// One part with the `decisive` value settles the whole, even if others are unknown.
fn combine(parts: &[Cfg], decisive: bool, options: Option<&BTreeSet<String>>) -> Option<bool> {
    let mut whole = Some(!decisive);
    for part in parts {
        match part.holds(options) {
            Some(value) if value == decisive => return Some(decisive),
            Some(_) => {}
            None => whole = None,
        }
    }
    whole
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_option_matters_only_where_nothing_else_decides() {
        let parts = vec![Cfg::Option("unix".into()), Cfg::Option("test".into())];
        let options = BTreeSet::from(["unix".to_owned(), "test".to_owned()]);

        assert_eq!(Cfg::All(parts.clone()).holds(None), Some(false));
        assert_eq!(Cfg::All(parts.clone()).holds(Some(&options)), Some(false));
        assert_eq!(Cfg::Any(parts.clone()).holds(None), None);
        assert_eq!(Cfg::Any(parts).holds(Some(&options)), Some(true));
    }
}
