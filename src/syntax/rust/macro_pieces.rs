//! Splits a macro's tokens into statements and items, and goes on past those that syn can't parse.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Expr, Stmt, Token};

use super::macro_tokens::{WholeToken, attempt};

pub(super) enum Piece {
    Parsed(Box<Stmt>),
    /// A function, `impl`, trait or module that can't be parsed as a whole.
    Braced(BracedItem),
    Unreadable(TokenStream),
}

pub(super) struct BracedItem {
    pub attributes: Vec<Attribute>,
    pub is_function: bool,
    pub start: Span,
    pub constness: Option<Span>,
    /// The token after `fn`.
    pub name: Option<Span>,
    pub body: Group,
}

pub(super) fn pieces_of(tokens: TokenStream) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let parser = |input: ParseStream<'_>| {
        while !input.is_empty() {
            if input.parse::<Option<Token![;]>>()?.is_none() {
                pieces.push(next_piece(input));
            }
        }
        Ok(())
    };
    // It takes all tokens, whatever they are.
    let _: syn::Result<()> = parser.parse2(tokens);
    pieces
}

fn next_piece(input: ParseStream<'_>) -> Piece {
    if let Some(statement) = attempt(input, Stmt::parse).or_else(|| attempt(input, tail)) {
        return Piece::Parsed(Box::new(statement));
    }
    if let Some(item) = attempt(input, braced_item) {
        return Piece::Braced(item);
    }

    // It ends at a semicolon, or where braces are followed by what begins an item.
    let mut tokens = TokenStream::new();
    while let Ok(token) = WholeToken::parse(input) {
        let is_braced = token.within(Delimiter::Brace).is_some();
        tokens.extend(token.parts);
        if token.text == ";" || (is_braced && begins_item(input)) {
            break;
        }
    }
    Piece::Unreadable(tokens)
}

fn begins_item(input: ParseStream<'_>) -> bool {
    input.peek(Token![#])
        || input.peek(Token![pub])
        || input.peek(Token![impl])
        || input.peek(Token![fn])
}

fn tail(input: ParseStream<'_>) -> syn::Result<Stmt> {
    let value: Expr = input.parse()?;
    if !input.is_empty() {
        return Err(input.error("the end is expected"));
    }
    Ok(Stmt::Expr(value, None))
}

fn braced_item(input: ParseStream<'_>) -> syn::Result<BracedItem> {
    let attributes = Attribute::parse_outer(input)?;
    let start = input.span();
    let mut head: Vec<WholeToken> = Vec::new();
    let body = loop {
        let token = WholeToken::parse(input)?;
        match &token.parts[0] {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                break group.clone();
            }
            _ if token.text == ";" => return Err(input.error("a body is expected")),
            _ => head.push(token),
        }
    };

    let is_keyword = |token: &WholeToken| {
        let keywords = ["fn", "impl", "trait", "mod", "let", "=", "struct", "enum"];
        keywords.contains(&token.text.as_str())
    };
    let index = head.iter().position(is_keyword);
    let Some(index) =
        index.filter(|&it| matches!(&*head[it].text, "fn" | "impl" | "trait" | "mod"))
    else {
        return Err(input.error("an item with code is expected"));
    };
    let is_function = head[index].text == "fn";
    let span_of = |token: &WholeToken| token.parts[0].span();
    Ok(BracedItem {
        attributes,
        is_function,
        start,
        constness: head[..index]
            .iter()
            .find(|it| it.text == "const")
            .map(span_of),
        name: head.get(index + 1).filter(|_| is_function).map(span_of),
        body,
    })
}
