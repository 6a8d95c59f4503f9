//! Splits Java into its imports, types and members.

use std::ops::Range;

use super::{Declaration, DeclarationKind, Outline};
use crate::syntax::words::is_among;

const MODIFIERS: &str = "public protected private static final abstract default synchronized \
    native transient volatile strictfp sealed non -";
/// No library acts on these as the program runs.
const PLAIN_ANNOTATIONS: &str =
    "Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface Nullable";
/// Serialisation and other libraries look for these, even where they are private or static.
const FOUND_BY_NAME: &str = "readObject writeObject readResolve writeReplace serialVersionUID \
    valueOf of fromString provider suite main";

pub(super) fn read_members(outline: &mut Outline<'_>, range: Range<usize>, parent: Option<usize>) {
    if outline.gives_up(&range, parent) {
        return;
    }
    let mut start = range.start;
    while start < range.end {
        start = read_member(outline, start..range.end, parent).max(start + 1);
    }
}

/// Reads the member that `range` begins with, and gives the index after it.
fn read_member(outline: &mut Outline<'_>, range: Range<usize>, parent: Option<usize>) -> usize {
    if outline.text_at(range.start) == ";" {
        return range.start + 1;
    }
    let mut member = Declaration {
        parent,
        ..Declaration::default()
    };
    let first = read_modifiers(outline, range.clone(), &mut member);
    let rest = first..range.end;
    let is_static = outline.has(range.start..first, "static");
    let sign = outline.find(rest.clone(), &["(", "=", ";", "{"]);
    let keyword = outline.text_at(first);

    let is_field = matches!(sign.map(|sign| outline.text_at(sign)), Some("=" | ";"));
    let end = outline.end_at(rest.clone(), if is_field { &[";"] } else { &[";", "{"] });
    member.head = range.start..end;
    let brace = outline.find(first..end, &["{"]);

    let is_record = keyword == "record" && outline.is_word(first + 1) && !is_field;
    if let Some(brace) = brace.filter(|_| is_record || is_among(keyword, "class interface enum @"))
    {
        add_type(outline, member, first, brace);
        return end;
    }
    match (keyword, sign) {
        ("package" | "import", _) => {
            let last = outline.text_at(end.saturating_sub(2));
            member.kind = DeclarationKind::Import;
            member.is_private = true;
            if keyword == "import" && last != "*" {
                member.names = vec![last];
            }
        }
        ("{", _) if is_static => member.kind = DeclarationKind::Initialiser,
        ("{", _) => {
            member.kind = DeclarationKind::Field;
            member.acts_through_type = true;
        }
        (_, Some(sign)) if parent.is_some() && is_field => {
            describe_field(outline, &mut member, first..sign, is_static);
        }
        (_, Some(sign)) if parent.is_some() => {
            member.names = vec![outline.text_before(sign)];
            for at in (sign..outline.past(sign)).filter(|&at| outline.text_at(at) == "@") {
                read_annotation(outline, at, &mut member);
            }
            describe_method(outline, &mut member, brace, is_static);
        }
        _ => member.names = vec![keyword],
    }
    outline.add(member);
    end
}

/// Gives the index after the modifiers and annotations.
fn read_modifiers<'t>(
    outline: &Outline<'t>,
    range: Range<usize>,
    member: &mut Declaration<'t>,
) -> usize {
    let mut next = range.start;
    while next < range.end {
        let text = outline.text_at(next);
        if is_among(text, MODIFIERS) {
            member.is_private |= text == "private";
            next += 1;
        } else if text == "@" && outline.text_at(next + 1) != "interface" {
            next = read_annotation(outline, next, member);
        } else {
            break;
        }
    }
    next.min(range.end)
}

/// `at` is that of its `@`. Gives the index after it.
fn read_annotation<'t>(outline: &Outline<'t>, at: usize, member: &mut Declaration<'t>) -> usize {
    let mut next = at + 2;
    while outline.text_at(next) == "." {
        next += 2;
    }
    if !is_among(outline.text_before(next), PLAIN_ANNOTATIONS) {
        member.annotations.push(outline.text_before(next));
    }
    if outline.text_at(next) == "(" {
        next = outline.past(next);
    }
    next
}

fn add_type<'t>(outline: &mut Outline<'t>, mut head: Declaration<'t>, at: usize, brace: usize) {
    let keyword = outline.text_at(at);
    let name = if keyword == "@" { at + 2 } else { at + 1 };
    head.kind = DeclarationKind::Type;
    head.names = vec![outline.text_at(name)];
    head.head.end = brace;
    let index = outline.add(head);

    let mut members = outline.inside(brace);
    if keyword == "enum" {
        let end = outline.find(members.clone(), &[";"]).unwrap_or(members.end);
        read_enum_constants(outline, members.start..end, index);
        members.start = end;
    }
    read_members(outline, members, Some(index));
}

fn read_enum_constants(outline: &mut Outline<'_>, range: Range<usize>, parent: usize) {
    let mut start = range.start;
    while start < range.end {
        let end = outline.find(start..range.end, &[","]).unwrap_or(range.end);
        let brace = outline.find(start..end, &["{"]);
        let mut constant = Declaration {
            kind: DeclarationKind::Value,
            parent: Some(parent),
            head: start..brace.unwrap_or(end),
            acts_through_type: true,
            ..Declaration::default()
        };
        let name = read_modifiers(outline, start..end, &mut constant);
        constant.names = vec![outline.text_at(name)];
        let index = outline.add(constant);
        if let Some(brace) = brace {
            read_members(outline, outline.inside(brace), Some(index));
        }
        start = end + 1;
    }
}

/// `typed_names` ends before the first `=`, or the `;`.
fn describe_field<'t>(
    outline: &Outline<'t>,
    field: &mut Declaration<'t>,
    typed_names: Range<usize>,
    is_marked_static: bool,
) {
    let mut angles = 0;
    for index in outline.top_level(typed_names.start..field.head.end) {
        let text = outline.text_at(index);
        let next = outline.text_at(index + 1);
        if index < typed_names.end {
            angles += i32::from(text == "<") - i32::from(text == ">");
        }
        let may_be_a_name = if index < typed_names.end {
            angles == 0 && index > typed_names.start
        } else {
            outline.text_before(index) == ","
        };
        if may_be_a_name && outline.is_word(index) && is_among(next, "= , ; [") {
            field.names.push(text);
        }
    }

    let outer = field.parent.map(|parent| &outline.declarations[parent]);
    let is_in_interface = outer.is_some_and(|outer| outline.has(outer.head.clone(), "interface"));
    if is_marked_static || is_in_interface {
        field.kind = DeclarationKind::Value;
        // Its value is made whenever the class is first used. A name in it may call a method, or
        // begin the initialiser of another class.
        let is_name = |at| outline.is_word(at) && !is_literal(outline.text_at(at));
        field.acts_through_type =
            (typed_names.end..field.head.end).any(is_name) || is_among(field.name(), FOUND_BY_NAME);
    } else {
        field.kind = DeclarationKind::Field;
        field.acts_through_type = true;
    }
    field.acts_through_type |= !field.annotations.is_empty();
}

fn is_literal(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit()) || is_among(word, "true false null")
}

fn describe_method(
    outline: &Outline<'_>,
    method: &mut Declaration<'_>,
    brace: Option<usize>,
    is_static: bool,
) {
    let outer = method.parent.map(|parent| &outline.declarations[parent]);
    let is_constructor = outer.is_some_and(|outer| outer.name() == method.name());
    method.kind = DeclarationKind::Function;
    method.acts_through_type = is_constructor
        || !(method.is_private || is_static)
        || !method.annotations.is_empty()
        || is_among(method.name(), FOUND_BY_NAME);

    let Some(brace) = brace else { return };
    let end = method.head.end;
    // `this(...)` and `super(...)` run before the first probe, and may throw.
    let begins_with_call =
        is_among(outline.text_at(brace + 1), "this super") && outline.text_at(brace + 2) == "(";
    method.head.end = if begins_with_call {
        outline.past(brace + 2).min(end)
    } else {
        brace
    };
    method.body = method.head.end..end;
}
