//! Rust's conditional compilation: which code belongs to the production build.

use std::collections::BTreeSet;

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Token};

use super::test_bodies::RUST_ATTRIBUTES;
use super::{Span, Tree};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cfg {
    /// As `rustc --print cfg` writes it.
    Option(String),
    All(Vec<Cfg>),
    Any(Vec<Cfg>),
    Not(Box<Cfg>),
}

impl Cfg {
    /// What must hold for the code under `attribute` to be compiled, if it says anything of that.
    pub(super) fn of_attribute(attribute: &Attribute) -> Option<Self> {
        match attribute.path().segments.last()?.ident.to_string().as_str() {
            "cfg" => Self::all_of(&attribute.meta)?.pop(),
            name if name == "bench" || RUST_ATTRIBUTES.contains(&name) => {
                Some(Self::Option("test".into()))
            }
            _ => None,
        }
    }

    fn all_of(meta: &Meta) -> Option<Vec<Self>> {
        let parse_one =
            |input: syn::parse::ParseStream<'_>| match input.parse::<Option<syn::LitBool>>()? {
                Some(constant) => Ok(Some(if constant.value {
                    Self::All(vec![])
                } else {
                    Self::Any(vec![])
                })),
                None => Ok(Self::of_meta(&input.parse()?)),
            };
        let parse_all = |input: syn::parse::ParseStream<'_>| {
            Punctuated::<_, Token![,]>::parse_terminated_with(input, parse_one)
        };
        meta.require_list()
            .ok()?
            .parse_args_with(parse_all)
            .ok()?
            .into_iter()
            .collect()
    }

    pub(super) fn of_meta(meta: &Meta) -> Option<Self> {
        let name = meta.path().get_ident()?.to_string();
        match (meta, name.as_str()) {
            (Meta::Path(_), _) => Some(Self::Option(name)),
            (Meta::NameValue(pair), _) => match &pair.value {
                Expr::Lit(syn::ExprLit {
                    lit: Lit::Str(value),
                    ..
                }) => Some(Self::Option(format!("{name}=\"{}\"", value.value()))),
                _ => None,
            },
            (_, "all") => Self::all_of(meta).map(Self::All),
            (_, "any") => Self::all_of(meta).map(Self::Any),
            (_, "not") => Some(Self::Not(Box::new(Self::all_of(meta)?.pop()?))),
            _ => None,
        }
    }

    /// Whether it holds in a production build with these options; `None` if that takes options that aren't known.
    pub fn holds(&self, options: Option<&BTreeSet<String>>) -> Option<bool> {
        let fold = |parts: &[Cfg], decisive: bool| {
            let values: Vec<_> = parts.iter().map(|part| part.holds(options)).collect();
            if values.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!values.contains(&None)).then_some(!decisive)
            }
        };
        match self {
            Self::Option(name) if matches!(name.as_str(), "test" | "doctest" | "doc") => {
                Some(false)
            }
            Self::Option(name) => options.map(|options| options.contains(name)),
            Self::All(parts) => fold(parts, false),
            Self::Any(parts) => fold(parts, true),
            Self::Not(inner) => inner.holds(options).map(|value| !value),
        }
    }
}

/// Ranges of a file, sorted and apart.
#[derive(Clone, Debug, Default)]
pub(crate) struct Regions(Vec<Span>);

impl Regions {
    pub fn new(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut spans: Vec<Span> = spans.into_iter().collect();
        spans.sort();
        spans.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps {
                kept.end.max(next.end)
            } else {
                kept.end
            };
            overlaps
        });
        Self(spans)
    }

    pub fn hold(&self, offset: usize) -> bool {
        self.0
            .get(self.0.partition_point(|span| span.end <= offset))
            .is_some_and(|span| span.holds(offset))
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.0.iter().copied()
    }
}

impl Tree {
    /// The code that none of these builds compiles. A build whose options aren't known leaves out only test code.
    pub fn disabled(&self, builds: &[Option<&BTreeSet<String>>]) -> Regions {
        let off = self.cfgs.iter().filter(|(_, cfg)| {
            builds
                .iter()
                .all(|options| cfg.holds(*options) == Some(false))
        });
        Regions::new(off.map(|(id, _)| self.node(*id).span()))
    }
}
