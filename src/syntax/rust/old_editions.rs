//! Brings the forms that only old editions allow into those that syn reads. A token that is put in
//! has the span of its neighbour, so every offset stays.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};

use super::macro_tokens::WholeToken;
use crate::syntax::words::is_among;

pub(super) fn modernised(tokens: TokenStream, edition: u16) -> TokenStream {
    let tokens = WholeToken::all(tokens);
    let mut modern = TokenStream::new();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        match &token.parts[0] {
            TokenTree::Group(group) => {
                let mut inner = modernised(group.stream(), edition);
                if group.delimiter() == Delimiter::Parenthesis && awaits_parameters(before) {
                    inner = with_names(inner);
                }
                let mut copy = Group::new(group.delimiter(), inner);
                copy.set_span(group.span());
                modern.extend([TokenTree::from(copy)]);
            }
            TokenTree::Ident(word) if edition == 2015 && is_keyword_as_name(token, after) => {
                modern.extend([TokenTree::from(Ident::new_raw(&token.text, word.span()))]);
            }
            first => {
                if begins_bare_function_object(before, &tokens[index..]) {
                    modern.extend([TokenTree::from(Ident::new("dyn", first.span()))]);
                }
                modern.extend(token.parts.iter().cloned());
            }
        }
    }
    modern
}

fn is_keyword_as_name(word: &WholeToken, after: &[WholeToken]) -> bool {
    let begins_type = |next: &WholeToken| {
        next.is_word() && !is_among(&next.text, "as if in") || next.text.starts_with('\'')
    };
    match word.text.as_str() {
        "async" | "await" | "try" => true,
        "dyn" => !after.first().is_some_and(begins_type),
        _ => false,
    }
}

/// As in `&Fn(u8) -> bool` and `Box<FnMut()>`.
fn begins_bare_function_object(before: &[WholeToken], rest: &[WholeToken]) -> bool {
    let [name, arguments, ..] = rest else {
        return false;
    };
    let stands_for_type = match before {
        [] => rest.iter().any(|it| it.text == "+"),
        [.., last] => is_among(&last.text, "& < = mut const") || last.text.starts_with('\''),
    };
    stands_for_type
        && is_among(&name.text, "Fn FnMut FnOnce")
        && arguments.within(Delimiter::Parenthesis).is_some()
}

/// Whether these tokens end with `fn`, a name and any generics.
fn awaits_parameters(before: &[WholeToken]) -> bool {
    let mut depth = 0;
    for (index, token) in before.iter().enumerate().rev() {
        depth += nesting(token);
        if depth == 0 && !token.text.starts_with('<') {
            return token.is_word() && index > 0 && before[index - 1].text == "fn";
        }
        if depth > 0 || token.text == ";" {
            break;
        }
    }
    false
}

/// How many angle brackets it opens; negative if it closes some.
fn nesting(token: &WholeToken) -> i32 {
    match token.text.as_str() {
        "<" => 1,
        "<<" => 2,
        ">" => -1,
        ">>" => -2,
        _ => 0,
    }
}

/// A trait's method may give only the type of a parameter.
fn with_names(parameters: TokenStream) -> TokenStream {
    let tokens = WholeToken::all(parameters);
    let mut depth = 0;
    let is_separator = |token: &WholeToken| {
        depth += nesting(token);
        depth == 0 && token.text == ","
    };
    let mut named = TokenStream::new();
    for parameter in tokens.split_inclusive(is_separator) {
        let has_name = parameter
            .iter()
            .any(|it| is_among(&it.text, ": self ... $"));
        if !has_name {
            let span = parameter[0].parts[0].span();
            let mut colon = Punct::new(':', Spacing::Alone);
            colon.set_span(span);
            named.extend([TokenTree::from(Ident::new("_", span)), colon.into()]);
        }
        named.extend(parameter.iter().flat_map(|it| it.parts.iter().cloned()));
    }
    named
}

#[cfg(test)]
mod tests {
    use crate::language::Language;
    use crate::syntax::{Kind, parse};

    #[test]
    fn old_forms_are_read_at_their_own_offsets() {
        for old in [
            "fn a(f: &Fn(u8) -> bool, g: Box<FnMut() + Send>, h: &'static mut (Fn() + Sync)) {}",
            "fn a<F: Fn(u8)>(f: F, g: &Fn(), h: &dyn Fn(), i: impl Fn()) where F: Send + Fn(u8) {}",
            "trait T { fn a(u8) -> bool; fn b<A: Into<u8>>(&self, &str, Map<u8, A>, n: u8); }",
            "fn a(dyn: u8, try: u8, async: u8) -> R { try!(b(dyn as u16 + try + async)) }",
        ] {
            let tree = parse(format!("{old} fn last() {{}}"), Language::Rust, 2015).expect(old);
            let last = tree.root().last_child().unwrap();
            assert!(last.is(Kind::Function) && last.text() == "fn last() {}");
        }
    }

    #[test]
    fn an_error_names_the_line_that_no_edition_allows() {
        let source = "fn a(async: u8) {}\nfn b( -> {}) {}";
        let error = parse(source.into(), Language::Rust, 2015).err().unwrap();
        assert_eq!(error.line, 2);
    }
}
