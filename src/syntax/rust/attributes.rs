//! Reads the attributes that decide whether Rust code is compiled, and from which file.

use std::collections::BTreeSet;

use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, LitBool, Meta, Token};

use super::macro_rules::StandIn;
use crate::syntax::cfg::Cfg;
use crate::syntax::tree::Node;

/// The last part of the path of an attribute that marks a test, so `tokio::test` counts.
pub(in crate::syntax) const TEST_ATTRIBUTES: [&str; 6] = [
    "test",
    "rstest",
    "test_case",
    "test_matrix",
    "quickcheck",
    "proptest",
];

/// What must hold for the code under `attribute` to be compiled, if it says anything of that.
pub(super) fn cfg_of(attribute: &Attribute) -> Option<Cfg> {
    let name = attribute.path().segments.last()?.ident.to_string();
    if name == "cfg" {
        // What a macro's caller supplies isn't known here.
        if StandIn::is_among(&attribute.meta.require_list().ok()?.tokens) {
            return None;
        }
        conditions_in(&attribute.meta)?.pop()
    } else if name == "bench" || TEST_ATTRIBUTES.contains(&name.as_str()) {
        Some(Cfg::Option("test".into()))
    } else {
        None
    }
}

impl Node<'_> {
    /// For a call of `cfg!`: its value, if that is the same in each of these builds.
    pub fn value_of_cfg(self, builds: &[&BTreeSet<String>]) -> Option<bool> {
        // `test` holds in some of the builds that are measured, though never in production.
        if self.called_name() != "cfg" || self.mentions("test") {
            return None;
        }
        let call: syn::Macro = syn::parse_str(self.text()).ok()?;
        let cfg = call
            .parse_body_with(parse_conditions)
            .ok()?
            .into_iter()
            .next()??;
        let mut values = builds.iter().map(|options| cfg.holds(Some(options)));
        let first = values.next()?;
        first.filter(|_| values.all(|value| value == first))
    }
}

/// The conditions between the parentheses of `list`; `None` if one of them isn't understood.
fn conditions_in(list: &Meta) -> Option<Vec<Cfg>> {
    let conditions = list
        .require_list()
        .ok()?
        .parse_args_with(parse_conditions)
        .ok()?;
    conditions.into_iter().collect()
}

fn parse_conditions(input: ParseStream<'_>) -> syn::Result<Punctuated<Option<Cfg>, Token![,]>> {
    Punctuated::parse_terminated_with(input, parse_condition)
}

pub(super) fn parse_condition(input: ParseStream<'_>) -> syn::Result<Option<Cfg>> {
    if let Some(constant) = input.parse::<Option<LitBool>>()? {
        return Ok(Some(Cfg::Constant(constant.value)));
    }
    Ok(condition(&input.parse()?))
}

fn condition(meta: &Meta) -> Option<Cfg> {
    let name = meta.path().get_ident()?.unraw().to_string();
    match meta {
        Meta::Path(_) => Some(Cfg::Option(name)),
        Meta::NameValue(_) => Some(Cfg::Option(format!("{name}=\"{}\"", string_value(meta)?))),
        Meta::List(_) => {
            let mut parts = conditions_in(meta)?;
            match name.as_str() {
                "all" => Some(Cfg::All(parts)),
                "any" => Some(Cfg::Any(parts)),
                "not" => Some(Cfg::Not(Box::new(parts.pop()?))),
                _ => None,
            }
        }
    }
}

/// The string of `name = "string"`.
fn string_value(meta: &Meta) -> Option<String> {
    if let Meta::NameValue(pair) = meta
        && let Expr::Lit(literal) = &pair.value
        && let Lit::Str(string) = &literal.lit
    {
        return Some(string.value());
    }
    None
}

/// A module's `#[path = "..."]`.
pub(super) struct PathAttribute {
    pub path: String,
    /// The condition of the `cfg_attr` that it stands in.
    pub cfg: Option<Cfg>,
}

impl PathAttribute {
    /// Reads the text of an attribute; `None` if it gives no path.
    pub fn parse(text: &str) -> Option<Self> {
        let attribute = Attribute::parse_outer.parse_str(text).ok()?.pop()?;
        if !attribute.path().is_ident("cfg_attr") {
            let path = path_in(&attribute.meta)?;
            return Some(Self { path, cfg: None });
        }

        let parts = attribute
            .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            .ok()?;
        Some(Self {
            path: parts.iter().skip(1).find_map(path_in)?,
            cfg: Some(condition(parts.first()?)?),
        })
    }
}

fn path_in(meta: &Meta) -> Option<String> {
    if !meta.path().is_ident("path") {
        return None;
    }
    string_value(meta)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_may_use_all_of_rusts_syntax() {
        let text = "#[cfg(all(\n\ttrue, // why\n\tr#async, feature = r\"std\",\n))]";
        let attributes = Attribute::parse_outer.parse_str(text).unwrap();

        let expected = Cfg::All(vec![
            Cfg::Constant(true),
            Cfg::Option("async".into()),
            Cfg::Option("feature=\"std\"".into()),
        ]);
        assert_eq!(cfg_of(&attributes[0]), Some(expected));
    }
}
