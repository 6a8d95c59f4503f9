//! Splits Rust into its items.

use std::ops::Range;

use super::{Declaration, DeclarationKind, Outline};
use crate::syntax::lexeme::TokenKind;
use crate::syntax::words::is_among;

/// With these, no code uses an item unless it names it.
const PLAIN_ATTRIBUTES: &str = "allow warn deny forbid expect doc inline cold must_use deprecated \
    cfg track_caller rustfmt clippy non_exhaustive repr ignore should_panic macro_export";
const LINTS_AND_DOCS: &str = "allow warn deny forbid expect doc";
const QUALIFIERS: &str = "pub default unsafe safe async auto";

pub(super) fn read_items(outline: &mut Outline<'_>, range: Range<usize>, parent: Option<usize>) {
    if outline.gives_up(&range, parent) {
        return;
    }
    let mut start = range.start;
    while start < range.end {
        start = read_item(outline, start..range.end, parent).max(start + 1);
    }
}

/// Reads the item that `range` begins with, and gives the index after it.
fn read_item(outline: &mut Outline<'_>, range: Range<usize>, parent: Option<usize>) -> usize {
    let outer = parent.map(|parent| &outline.declarations[parent]);
    let mut item = Declaration {
        parent,
        is_test_code: outer.is_some_and(|outer| outer.is_test_code),
        acts_through_type: outer.is_some_and(|outer| outer.kind == DeclarationKind::TraitImpl),
        ..Declaration::default()
    };
    let after_docs = (range.clone())
        .find(|&index| outline.tokens[index].kind != TokenKind::Comment)
        .unwrap_or(range.end);
    if after_docs == range.end || outline.text_at(after_docs) == ";" {
        return after_docs + 1;
    }
    if outline.text_at(after_docs) == "#" && outline.text_at(after_docs + 1) == "!" {
        let end = outline.past(after_docs + 2).min(range.end);
        if !is_among(outline.text_at(after_docs + 3), LINTS_AND_DOCS) {
            item.head = after_docs..end;
            outline.add(item);
        }
        return end;
    }

    let after_attributes = read_attributes(outline, range.clone(), &mut item);
    let keyword = skip_qualifiers(outline, after_attributes).min(range.end);
    let end = match outline.text_at(keyword) {
        "use" | "type" | "const" | "static" => outline.end_at(keyword..range.end, &[";"]),
        _ => outline.end_at(keyword..range.end, &[";", "{"]),
    };
    // Only a macro gives a doc comment any meaning.
    let start = if item.annotations.is_empty() {
        after_docs
    } else {
        range.start
    };
    item.head = start..end;
    let is_const = outline.has(after_attributes.min(keyword)..keyword, "const");
    add_item(outline, item, keyword, is_const);
    end
}

/// Gives the index after them.
fn read_attributes<'t>(
    outline: &Outline<'t>,
    range: Range<usize>,
    item: &mut Declaration<'t>,
) -> usize {
    let mut next = range.start;
    while next < range.end {
        if outline.tokens[next].kind == TokenKind::Comment {
            next += 1;
            continue;
        }
        if outline.text_at(next) != "#" || outline.text_at(next + 1) != "[" {
            break;
        }
        let content = outline.inside(next + 1);
        item.is_test_code |= outline.texts(content.clone()).eq(["cfg", "(", "test", ")"]);
        if !is_among(outline.text_at(content.start), PLAIN_ATTRIBUTES) {
            // The last part of a path such as `tokio::test`.
            let path_end = outline.find(content.clone(), &["(", "="]);
            let name = outline.text_before(path_end.unwrap_or(content.end));
            item.annotations.push(name);
        }
        next = outline.past(next + 1);
    }
    next.min(range.end)
}

/// The index of the keyword that tells what kind of item begins at `start`.
fn skip_qualifiers(outline: &Outline<'_>, start: usize) -> usize {
    let mut next = start;
    loop {
        let following = outline.text_at(next + 1);
        next = match outline.text_at(next) {
            "pub" if following == "(" => outline.past(next + 1),
            "const" if is_among(following, "fn unsafe async extern") => next + 1,
            "extern" if following == "fn" => next + 1,
            "extern" if outline.text_at(next + 2) == "fn" => next + 2,
            word if is_among(word, QUALIFIERS) && following != "!" => next + 1,
            _ => return next,
        };
    }
}

fn add_item<'t>(outline: &mut Outline<'t>, mut item: Declaration<'t>, at: usize, is_const: bool) {
    let rest = at..item.head.end;
    let name = outline.text_at(at + 1);
    let brace = outline.find(rest.clone(), &["{"]);
    let keyword = outline.text_at(at);
    item.names = vec![name];
    item.kind = match keyword {
        "use" => {
            item.names = imported_names(outline, rest.clone());
            DeclarationKind::Import
        }
        "struct" | "union" | "type" | "trait" => DeclarationKind::Type,
        "enum" => {
            let variants = brace.map(|brace| variant_names(outline, brace));
            item.names.extend(variants.unwrap_or_default());
            DeclarationKind::Type
        }
        "mod" if brace.is_none() => DeclarationKind::FileModule,
        "mod" => DeclarationKind::Group,
        "impl" if !outline.has(at..brace.unwrap_or(rest.end), "for") => DeclarationKind::Group,
        "impl" => DeclarationKind::TraitImpl,
        "fn" if is_const => DeclarationKind::Value,
        "fn" => DeclarationKind::Function,
        // An attribute may put it on a list that other code walks.
        "const" | "static" if name != "_" && item.annotations.is_empty() => {
            if name == "mut" {
                item.names = vec![outline.text_at(at + 2)];
            }
            DeclarationKind::Value
        }
        "macro_rules" => {
            item.names = vec![outline.text_at(at + 2)];
            DeclarationKind::Value
        }
        _ => {
            item.names = vec![keyword];
            DeclarationKind::Unknown
        }
    };

    match (keyword, brace) {
        ("mod" | "impl" | "trait", Some(brace)) => {
            item.head.end = brace;
            if keyword == "impl" {
                item.names = outline.words(at + 1..brace).collect();
            }
            let index = outline.add(item);
            read_items(outline, outline.inside(brace), Some(index));
        }
        ("fn", Some(brace)) => add_function(outline, item, brace),
        _ => {
            outline.add(item);
        }
    }
}

fn add_function<'t>(outline: &mut Outline<'t>, mut function: Declaration<'t>, brace: usize) {
    let body = brace..function.head.end;
    // An `impl` or an exported macro holds everywhere, even if it stands in a function.
    if outline.has(body.clone(), "impl") || outline.has(body.clone(), "macro_export") {
        outline.add(Declaration {
            names: function.names.clone(),
            parent: function.parent,
            head: body.clone(),
            is_test_code: function.is_test_code,
            ..Declaration::default()
        });
    }
    if function.kind == DeclarationKind::Function {
        function.head.end = brace;
        function.body = body;
    }
    outline.add(function);
}

/// None if the import has a `*` or an `as _`.
fn imported_names<'t>(outline: &Outline<'t>, range: Range<usize>) -> Vec<&'t str> {
    if outline.has(range.clone(), "*") || outline.has(range.clone(), "_") {
        return Vec::new();
    }
    let has_self = outline.has(range.clone(), "self");
    let mut names = Vec::new();
    for index in range.filter(|&index| outline.is_word(index)) {
        let is_last = is_among(outline.text_at(index + 1), ", } ;");
        let may_be_self = has_self && outline.text_at(index + 3) == "{";
        if (is_last || may_be_self) && !is_among(outline.text_at(index), "self super crate") {
            names.push(outline.text_at(index));
        }
    }
    names
}

fn variant_names<'t>(outline: &Outline<'t>, brace: usize) -> Vec<&'t str> {
    let indices = outline.top_level(outline.inside(brace));
    let words = indices.filter(|&index| outline.is_word(index));
    words.map(|index| outline.text_at(index)).collect()
}
