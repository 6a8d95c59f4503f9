//! Makes plain Rust of a rule's body, so that syn can parse it.
//!
//! Each metavariable gives way to a token of its kind, and each repetition to one copy of what it
//! repeats. The new tokens have the places of those that they stand for.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};

use super::matcher::{Fragment, Matcher, Repeated, variable_at_start_of};
use crate::syntax::rust::macro_tokens::{span_of, text_of};
use crate::syntax::words::is_among;

/// The keywords that an operand may follow.
const KEYWORDS: &str = "as async await break const dyn else fn for if impl in let loop match move \
    mut ref return static unsafe where while yield";
const ITEM_KEYWORDS: &str = "enum fn impl struct trait type union";

/// A name that stands for a metavariable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::syntax::rust) enum StandIn {
    Value,
    /// The only content of the braces that stand for a block.
    Block,
    /// The name of a macro whose call stands for an item.
    Item,
}

impl StandIn {
    const PREFIX: &str = "__firmcov_stand_in";

    fn name(self) -> &'static str {
        match self {
            Self::Value => "__firmcov_stand_in",
            Self::Block => "__firmcov_stand_in_block",
            Self::Item => "__firmcov_stand_in_item",
        }
    }

    pub fn of(path: &syn::Path) -> Option<Self> {
        let name = path.get_ident()?;
        [Self::Value, Self::Block, Self::Item]
            .into_iter()
            .find(|it| name == it.name())
    }

    pub fn is_among(tokens: &TokenStream) -> bool {
        tokens.to_string().contains(Self::PREFIX)
    }

    fn token(self, span: Span) -> TokenTree {
        Ident::new(self.name(), span).into()
    }
}

/// Where the parsed body differs from its expansions. The offsets are syn's.
#[derive(Default)]
pub(in crate::syntax::rust) struct Seams {
    /// Inner ones come before those round them.
    repetitions: Vec<Repetition>,
    /// An expression round one of these may have other operators or operands than it seems to.
    loose_offsets: Vec<usize>,
}

struct Repetition {
    whole: Range<usize>,
    content: Range<usize>,
}

impl Seams {
    /// Code that begins or ends with a repetition's content, and goes on outside it, takes in its
    /// `$(` and `)*` too. What is put round it then stands outside the repetition.
    pub fn widened(&self, mut code: Range<usize>) -> Range<usize> {
        for Repetition { whole, content } in &self.repetitions {
            if code.end == content.end && code.start < whole.start {
                code.end = whole.end;
            }
            if code.start == content.start && code.end > whole.end {
                code.start = whole.start;
            }
        }
        code
    }

    pub fn is_empty(&self) -> bool {
        self.repetitions.is_empty() && self.loose_offsets.is_empty()
    }

    pub fn is_loose(&self, code: &Range<usize>) -> bool {
        self.loose_offsets.iter().any(|it| code.contains(it))
    }

    fn loosen(&mut self, token: Span) {
        self.loose_offsets.push(token.byte_range().start);
    }
}

pub(in crate::syntax::rust) fn with_stand_ins(
    body: TokenStream,
    matcher: &Matcher,
    seams: &mut Seams,
) -> TokenStream {
    let mut writer = Writer {
        matcher,
        seams,
        written: Vec::new(),
        holds_statements: true,
        takes_no_code: false,
    };
    writer.write(body);
    writer.written.into_iter().collect()
}

/// Writes the content of one group.
struct Writer<'w> {
    matcher: &'w Matcher,
    seams: &'w mut Seams,
    written: Vec<TokenTree>,
    holds_statements: bool,
    /// It holds the arms of a `match`, or a type's fields or variants.
    takes_no_code: bool,
}

impl Writer<'_> {
    fn write(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            rest = &rest[self.write_first(rest)..];
        }
    }

    /// Tells how many tokens it took. What the matcher doesn't bind belongs to an inner macro.
    fn write_first(&mut self, tokens: &[TokenTree]) -> usize {
        let span_of_first = |count: usize| {
            let first = tokens[0].span();
            first.join(tokens[count - 1].span()).unwrap_or(first)
        };
        if let Some(repeated) = Repeated::at_start_of(tokens)
            && self.has_variable(repeated.group.stream())
        {
            let span = span_of_first(repeated.length);
            self.repetition(&repeated, span, tokens.get(repeated.length));
            return repeated.length;
        }
        if let Some(name) = variable_at_start_of(tokens) {
            if name == "crate" {
                let root = Ident::new("crate", span_of_first(2));
                self.written.push(root.into());
                return 2;
            }
            if let Some(fragment) = self.matcher.fragment_of(&name) {
                self.variable(fragment, span_of_first(2), tokens.get(2));
                return 2;
            }
        }
        match &tokens[0] {
            TokenTree::Group(group) => self.group(group.delimiter(), group.stream(), group.span()),
            other => self.written.push(other.clone()),
        }
        1
    }

    fn has_variable(&self, tokens: TokenStream) -> bool {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        (0..tokens.len()).any(|index| match &tokens[index] {
            TokenTree::Group(group) => self.has_variable(group.stream()),
            _ => variable_at_start_of(&tokens[index..])
                .is_some_and(|name| self.matcher.fragment_of(&name).is_some()),
        })
    }

    fn group(&mut self, delimiter: Delimiter, content: TokenStream, span: Span) {
        let holds_statements = delimiter == Delimiter::Brace;
        let mut inner = Writer {
            takes_no_code: holds_statements && self.head_has("enum match struct union"),
            matcher: self.matcher,
            seams: self.seams,
            written: Vec::new(),
            holds_statements,
        };
        inner.write(content);
        let content = inner.written;
        self.push_group(delimiter, content, span);
    }

    fn push_group(&mut self, delimiter: Delimiter, content: Vec<TokenTree>, span: Span) {
        let mut group = Group::new(delimiter, content.into_iter().collect());
        group.set_span(span);
        self.written.push(group.into());
    }

    fn push_mark(&mut self, mark: char, spacing: Spacing, span: Span) {
        let mut mark = Punct::new(mark, spacing);
        mark.set_span(span);
        self.written.push(mark.into());
    }

    fn push_value(&mut self, span: Span) {
        self.written.push(StandIn::Value.token(span));
    }

    fn push_block(&mut self, span: Span) {
        self.push_group(Delimiter::Brace, vec![StandIn::Block.token(span)], span);
    }

    /// A macro call may stand wherever an item or a statement may.
    fn push_call(&mut self, name: StandIn, span: Span) {
        self.written.push(name.token(span));
        self.push_mark('!', Spacing::Alone, span);
        self.push_group(Delimiter::Brace, Vec::new(), span);
    }

    fn push_unknown_operator(&mut self, span: Span) {
        self.push_mark('^', Spacing::Alone, span);
        self.seams.loosen(span);
    }

    fn variable(&mut self, fragment: Fragment, span: Span, next: Option<&TokenTree>) {
        match fragment {
            Fragment::Visibility => {}
            Fragment::Block => self.push_block(span),
            Fragment::Item => self.push_call(StandIn::Item, span),
            Fragment::Statement => self.push_call(StandIn::Value, span),
            Fragment::Lifetime => {
                self.push_mark('\'', Spacing::Joint, span);
                self.push_value(span);
            }
            Fragment::Token if self.follows_operand() => match next.map(text_of).as_deref() {
                None | Some("else") => self.push_block(span),
                _ if self.head_has(ITEM_KEYWORDS) => {}
                _ => self.push_unknown_operator(span),
            },
            _ => self.push_value(span),
        }
    }

    fn repetition(&mut self, repeated: &Repeated<'_>, span: Span, next: Option<&TokenTree>) {
        let spliced = repeated.spliced_variable();
        if spliced.and_then(|name| self.matcher.fragment_of(&name)) == Some(Fragment::Tokens) {
            return self.run_of_tokens(span, next);
        }

        let content = repeated.group.stream();
        let separator: String = repeated.separator.iter().map(text_of).collect();
        if !matches!(separator.as_str(), "" | "," | ";" | "else") {
            // All copies together are one operand, path or pattern.
            if content.clone().into_iter().count() == 2 {
                self.push_value(span);
            } else {
                self.group(Delimiter::Bracket, content, span);
            }
            return self.seams.loosen(span);
        }

        let start = self.written.len();
        self.write(content.clone());
        let copy = &self.written[start..];
        for edge in [copy.first(), copy.last()].into_iter().flatten() {
            if matches!(edge, TokenTree::Punct(mark) if "&|".contains(mark.as_char())) {
                self.seams.loosen(edge.span());
            }
        }
        self.seams.repetitions.push(Repetition {
            whole: span.byte_range(),
            content: span_of(&content).unwrap_or(span).byte_range(),
        });
    }

    /// `$($tokens)*` may be anything, so its neighbours tell what stands for it.
    fn run_of_tokens(&mut self, span: Span, next: Option<&TokenTree>) {
        let is_operator = |token: &TokenTree| match token {
            TokenTree::Punct(mark) => !",;#$".contains(mark.as_char()),
            _ => false,
        };
        let begins_statement = self.holds_statements && self.head().next().is_none();
        if self.head_has(ITEM_KEYWORDS) || (self.takes_no_code && !self.head_has("=")) {
            return;
        }
        if begins_statement && next.is_some_and(|next| !is_operator(next)) {
            return self.push_call(StandIn::Value, span);
        }
        if self.follows_operand() {
            self.push_unknown_operator(span);
        } else if self.written.last().is_some_and(is_operator) || next.is_some_and(is_operator) {
            self.seams.loosen(span);
        }
        self.push_value(span);
    }

    /// The tokens so far of the current statement, item or arm, from the last.
    fn head(&self) -> impl Iterator<Item = &TokenTree> {
        self.written.iter().rev().take_while(|token| match token {
            TokenTree::Group(group) => group.delimiter() != Delimiter::Brace,
            TokenTree::Punct(mark) if mark.as_char() == ',' => !self.takes_no_code,
            other => text_of(other) != ";",
        })
    }

    fn head_has(&self, words: &str) -> bool {
        self.head()
            .any(|token| !matches!(token, TokenTree::Group(_)) && is_among(&text_of(token), words))
    }

    fn follows_operand(&self) -> bool {
        match self.head().next() {
            None | Some(TokenTree::Punct(_)) => false,
            Some(TokenTree::Ident(word)) => !is_among(&word.to_string(), KEYWORDS),
            Some(_) => true,
        }
    }
}
