//! The rules of a `macro_rules!`, and the left side of each.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use crate::syntax::rust::macro_tokens::text_of;

/// What a metavariable takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::syntax::rust) enum Fragment {
    Block,
    Expression,
    Item,
    Lifetime,
    Literal,
    Meta,
    Name,
    Path,
    Pattern,
    PatternParameter,
    Statement,
    Token,
    /// All the tokens that are left, as in `$($rest:tt)+`.
    Tokens,
    Type,
    Visibility,
}

impl Fragment {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "block" => Self::Block,
            "expr" | "expr_2021" => Self::Expression,
            "ident" => Self::Name,
            "item" => Self::Item,
            "lifetime" => Self::Lifetime,
            "literal" => Self::Literal,
            "meta" => Self::Meta,
            "pat" => Self::Pattern,
            "pat_param" => Self::PatternParameter,
            "path" => Self::Path,
            "stmt" => Self::Statement,
            "tt" => Self::Token,
            "ty" => Self::Type,
            "vis" => Self::Visibility,
            _ => return None,
        })
    }

    pub fn may_hold_code(self) -> bool {
        use Fragment::{Block, Expression, Item, Statement};

        self.is_raw() || matches!(self, Block | Expression | Item | Statement)
    }

    /// Whether another macro that it is handed to can take it apart.
    pub fn is_raw(self) -> bool {
        matches!(self, Self::Token | Self::Tokens)
    }
}

#[derive(Clone)]
pub(super) enum Part {
    Token(String),
    Group(Delimiter, Vec<Part>),
    Variable(String, Fragment),
    Repetition {
        parts: Vec<Part>,
        separator: Vec<Part>,
        /// `*`, `+` or `?`.
        operator: char,
    },
}

#[derive(Clone)]
pub(in crate::syntax::rust) struct Matcher(pub(super) Vec<Part>);

impl Matcher {
    /// `None` for a name that it doesn't bind.
    pub(super) fn fragment_of(&self, name: &str) -> Option<Fragment> {
        fragment_among(&self.0, name)
    }

    pub(in crate::syntax::rust) fn takes_expression(&self) -> bool {
        has_expression(&self.0)
    }

    /// Whether it takes any items or expressions, or any tokens at all, whatever is in them.
    pub(super) fn takes_code_whole(&self) -> bool {
        use Fragment::{Expression, Item, Tokens};

        let parts = match &self.0[..] {
            [Part::Repetition { parts, .. }] => parts,
            _ => &self.0,
        };
        matches!(parts[..], [Part::Variable(_, Expression | Item | Tokens)])
    }
}

fn has_expression(parts: &[Part]) -> bool {
    parts.iter().any(|part| match part {
        Part::Token(_) => false,
        Part::Variable(_, fragment) => *fragment == Fragment::Expression,
        Part::Group(_, parts) | Part::Repetition { parts, .. } => has_expression(parts),
    })
}

fn fragment_among(parts: &[Part], wanted: &str) -> Option<Fragment> {
    parts.iter().find_map(|part| match part {
        Part::Token(_) => None,
        Part::Variable(name, fragment) => (name == wanted).then_some(*fragment),
        Part::Group(_, parts) | Part::Repetition { parts, .. } => fragment_among(parts, wanted),
    })
}

pub(in crate::syntax::rust) struct Rule {
    pub matcher: Matcher,
    pub body: Group,
}

/// `None` if the tokens are no plain list of rules, as when another macro repeats a rule.
pub(in crate::syntax::rust) fn rules_of(tokens: TokenStream) -> Option<Vec<Rule>> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let rule = |tokens: &[TokenTree]| match tokens {
        [TokenTree::Group(left), _, _, TokenTree::Group(body), ..] => Some(Rule {
            matcher: Matcher(parts_of(left.stream())),
            body: body.clone(),
        }),
        _ => None,
    };
    // Each is a group, `=`, `>`, a group and `;`.
    tokens.chunks(5).map(rule).collect()
}

/// A `$( … ) separator operator`, in a matcher or in a body.
pub(super) struct Repeated<'t> {
    pub group: &'t Group,
    pub separator: &'t [TokenTree],
    pub operator: char,
    /// The number of its tokens.
    pub length: usize,
}

impl<'t> Repeated<'t> {
    pub fn at_start_of(tokens: &'t [TokenTree]) -> Option<Self> {
        let [dollar, TokenTree::Group(group), rest @ ..] = tokens else {
            return None;
        };
        if text_of(dollar) != "$" {
            return None;
        }
        rest.iter().enumerate().find_map(|(index, it)| match it {
            TokenTree::Punct(mark) if "*+?".contains(mark.as_char()) => Some(Self {
                group,
                separator: &rest[..index],
                operator: mark.as_char(),
                length: index + 3,
            }),
            _ => None,
        })
    }

    /// The metavariable, if it is just `$($name)*`, which hands on a run of tokens as it is.
    pub fn spliced_variable(&self) -> Option<String> {
        let inner: Vec<TokenTree> = self.group.stream().into_iter().collect();
        variable_at_start_of(&inner).filter(|_| inner.len() == 2 && self.separator.is_empty())
    }
}

pub(super) fn variable_at_start_of(tokens: &[TokenTree]) -> Option<String> {
    match tokens {
        [dollar, TokenTree::Ident(name), ..] if text_of(dollar) == "$" => Some(name.to_string()),
        _ => None,
    }
}

fn parts_of(tokens: TokenStream) -> Vec<Part> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut parts = Vec::new();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let (part, length) = first_part(rest);
        parts.push(part);
        rest = &rest[length..];
    }
    parts
}

/// With the number of its tokens.
fn first_part(tokens: &[TokenTree]) -> (Part, usize) {
    if let Some(repeated) = Repeated::at_start_of(tokens) {
        return (repetition(&repeated), repeated.length);
    }
    if let Some(name) = variable_at_start_of(tokens)
        && let Some(fragment) = tokens.get(3).and_then(|it| Fragment::named(&text_of(it)))
    {
        return (Part::Variable(name, fragment), 4);
    }
    let part = match &tokens[0] {
        TokenTree::Group(group) => Part::Group(group.delimiter(), parts_of(group.stream())),
        other => Part::Token(other.to_string()),
    };
    (part, 1)
}

fn repetition(repeated: &Repeated<'_>) -> Part {
    let mut parts = parts_of(repeated.group.stream());
    if let [Part::Variable(_, fragment @ Fragment::Token)] = &mut parts[..]
        && repeated.separator.is_empty()
        && repeated.operator != '?'
    {
        *fragment = Fragment::Tokens;
    }
    Part::Repetition {
        parts,
        separator: parts_of(repeated.separator.iter().cloned().collect()),
        operator: repeated.operator,
    }
}
