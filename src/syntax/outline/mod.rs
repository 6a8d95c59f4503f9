//! The declarations of any Java or Rust file, read from its tokens alone.
//!
//! Unlike a tree, an outline accounts for every token, is there for test code too, and can be read
//! from any text. What it doesn't understand is [`DeclarationKind::Unknown`].

mod java;
mod rust;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::lexeme::TokenKind;
use super::span::Span;
use super::tokens::{Token, tokens_and_comments};
use crate::language::Language;

/// Deeper declarations are unknown ones.
const DEEPEST_NESTING: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum DeclarationKind {
    /// With no names, it brings in all of something.
    Import,
    /// A class, struct, enum, trait or alias.
    Type,
    /// An inline Rust module, or an `impl` of no trait. It does nothing but hold its members.
    Group,
    TraitImpl,
    /// Rust's `mod name;`.
    FileModule,
    Function,
    /// A constant, a static or an enum's constant; also a `const fn` and a `macro_rules!`, since
    /// the compiler may use them where no probe sees it.
    Value,
    /// A Java field or initialiser of an instance.
    Field,
    /// Java's `static { }`.
    Initialiser,
    #[default]
    Unknown,
}

#[derive(Debug, Default)]
pub(crate) struct Declaration<'t> {
    pub kind: DeclarationKind,
    /// Those that it declares, its own first.
    pub names: Vec<&'t str>,
    /// The index of the declaration that holds it.
    pub parent: Option<usize>,
    /// Its tokens, without its members and without a function's body.
    pub head: Range<usize>,
    /// Empty but for a function.
    pub body: Range<usize>,
    /// The names of its annotations or attributes, without those that only speak to the compiler.
    /// Those of a Java method's parameters are among them.
    pub annotations: Vec<&'t str>,
    /// No other file can name it.
    pub is_private: bool,
    /// It is under `cfg(test)`.
    pub is_test_code: bool,
    /// Code that has a value of the type round it may use it without naming it, as with
    /// `toString` or `drop`.
    pub acts_through_type: bool,
}

impl<'t> Declaration<'t> {
    pub fn name(&self) -> &'t str {
        self.names.first().copied().unwrap_or_default()
    }

    pub fn tokens(&self) -> Range<usize> {
        self.head.start..self.head.end.max(self.body.end)
    }
}

pub(crate) struct Outline<'t> {
    /// Without comments, but with Rust's doc comments, which macros can read.
    pub tokens: Vec<Token<'t>>,
    /// Each before its members.
    pub declarations: Vec<Declaration<'t>>,
    /// For each opening bracket, the index of the one that closes it.
    closers: Vec<usize>,
}

impl<'t> Outline<'t> {
    pub fn read(text: &'t str, language: Language) -> Self {
        let tokens: Vec<Token<'t>> = tokens_and_comments(text, language)
            .filter(|token| token.kind != TokenKind::Comment || is_doc(token.text, language))
            .collect();
        let mut outline = Self {
            closers: closers_of(&tokens),
            tokens,
            declarations: Vec::new(),
        };
        let all = 0..outline.tokens.len();
        match language {
            Language::Java => java::read_members(&mut outline, all, None),
            Language::Rust => rust::read_items(&mut outline, all, None),
        }
        outline
    }

    /// Empty past the end.
    pub fn text_at(&self, index: usize) -> &'t str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    /// Empty before the start.
    pub fn text_before(&self, index: usize) -> &'t str {
        index.checked_sub(1).map_or("", |it| self.text_at(it))
    }

    pub fn is_word(&self, index: usize) -> bool {
        let token = self.tokens.get(index);
        token.is_some_and(|token| token.kind == TokenKind::Word)
    }

    /// The index after this token or, if it opens a bracket, after the one that closes it.
    pub fn past(&self, index: usize) -> usize {
        self.closers.get(index).map_or(index, |closer| *closer) + 1
    }

    /// The tokens of `range` that no bracket within it holds. An opening bracket is one of them.
    pub fn top_level(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(range.start), |&index| Some(self.past(index)));
        all.take_while(move |&index| index < range.end)
    }

    /// The first token at the top level of `range` that is one of `wanted`.
    fn find(&self, range: Range<usize>, wanted: &[&str]) -> Option<usize> {
        let mut indices = self.top_level(range);
        indices.find(|&index| wanted.contains(&self.text_at(index)))
    }

    /// The index after the first of `wanted` and all that it opens, or else the end of `range`.
    fn end_at(&self, range: Range<usize>, wanted: &[&str]) -> usize {
        let found = self.find(range.clone(), wanted);
        found.map_or(range.end, |index| self.past(index).min(range.end))
    }

    pub fn texts(&self, range: Range<usize>) -> impl Iterator<Item = &'t str> {
        self.tokens[range].iter().map(|token| token.text)
    }

    pub fn has(&self, range: Range<usize>, wanted: &str) -> bool {
        self.texts(range).any(|text| text == wanted)
    }

    /// The names in `range`, also those in its strings, as in `"{width}"` or `@MethodSource("x")`.
    pub fn words(&self, range: Range<usize>) -> impl Iterator<Item = &'t str> {
        let tokens = self.tokens[range].iter();
        tokens
            .filter(|token| matches!(token.kind, TokenKind::Word | TokenKind::Quoted))
            .flat_map(|token| {
                token
                    .text
                    .split(|it: char| !it.is_alphanumeric() && it != '_')
            })
            .filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
    }

    /// The tokens of `range` as one text, the same however they are laid out and commented.
    pub fn spelling(&self, range: Range<usize>) -> String {
        let mut spelling = String::new();
        let mut end_of_mark = None;
        for token in &self.tokens[range] {
            // `- -` isn't `--`.
            let is_operator = token.kind == TokenKind::Mark && !"()[]{},;".contains(token.text);
            if !(is_operator && end_of_mark == Some(token.span.start)) {
                spelling.push('\n');
            }
            spelling += token.text;
            end_of_mark = is_operator.then_some(token.span.end);
        }
        spelling
    }

    pub fn span(&self, declaration: &Declaration<'_>) -> Span {
        let tokens = &self.tokens[declaration.tokens()];
        match (tokens.first(), tokens.last()) {
            (Some(first), Some(last)) => Span::new(first.span.start, last.span.end),
            _ => Span::default(),
        }
    }

    /// From the declaration that holds this one to the outermost.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        let parent_of = |index: &usize| self.declarations[*index].parent;
        std::iter::successors(parent_of(&index), parent_of)
    }

    /// Gives its index.
    fn add(&mut self, declaration: Declaration<'t>) -> usize {
        self.declarations.push(declaration);
        self.declarations.len() - 1
    }

    /// Whether members of `parent` would lie too deep. If so, all of `range` becomes one unknown.
    fn gives_up(&mut self, range: &Range<usize>, parent: Option<usize>) -> bool {
        let depth = parent.map_or(0, |parent| self.ancestors(parent).count());
        if depth >= DEEPEST_NESTING {
            self.add(Declaration {
                head: range.clone(),
                parent,
                ..Declaration::default()
            });
        }
        depth >= DEEPEST_NESTING
    }

    /// What stands between the brace at `open` and its partner.
    fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.closers[open].max(open + 1)
    }
}

fn is_doc(comment: &str, language: Language) -> bool {
    let marks = ["///", "//!", "/**", "/*!"];
    language == Language::Rust && marks.iter().any(|mark| comment.starts_with(mark))
}

/// A token that opens nothing, or a bracket that is never closed, has its own index.
fn closers_of(tokens: &[Token<'_>]) -> Vec<usize> {
    let mut closers: Vec<usize> = (0..tokens.len()).collect();
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open.push(index),
            ")" | "]" | "}" => {
                if let Some(opener) = open.pop() {
                    closers[opener] = index;
                }
            }
            _ => {}
        }
    }
    closers
}
