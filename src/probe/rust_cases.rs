//! The probes of the cases that are Rust's own: bounds on any type, ranges, patterns and `?`.

use super::insertions::{Order, cfgs_of, under_cfgs};
use super::macro_marks::marked_slot;
use super::prober::{Prober, is_in_loop, number_in_function};
use crate::cases::{CaseSite, Matcher, NamedRange, Subject, may_overlap, pattern_with};
use crate::edit::Edit;
use crate::syntax::{Facts, Kind, Node, Role, Span};

/// The operator stays, so it means what it meant. The runtime looks at each side as it passes:
/// `a < b` becomes `*left(&(a), &mut key, slot) < *right(&(b), key, slot)`.
pub(super) fn probe_sides(prober: &mut Prober<'_>, site: CaseSite) {
    let comparison = prober.tree.node(site.node);
    let Some((left, _, right)) = comparison.operation() else {
        return;
    };
    let slot = prober.address_of(site);
    if let Some(literal) = integer_literal(right) {
        return look_at_side(
            prober,
            left,
            "beside",
            &format!("{literal} as i128, {slot}"),
        );
    }
    if let Some(literal) = integer_literal(left) {
        return look_at_side(
            prober,
            right,
            "beside",
            &format!("{literal} as i128, {slot}"),
        );
    }
    let key = declare_key(prober, comparison, comparison);
    look_at_side(prober, left, "left", &format!("&mut {key}, {slot}"));
    look_at_side(prober, right, "right", &format!("{key}, {slot}"));
}

/// Of an integer, a byte or a character.
pub(super) fn integer_literal(side: Node<'_>) -> Option<&str> {
    let text = side.text();
    let digits = text.trim_end_matches("size");
    let is_float = !text.starts_with("0x") && digits.contains(['.', 'e', 'E', 'f']);
    let is_integer = text.starts_with(|c: char| c.is_ascii_digit()) && !is_float;
    (side.is(Kind::Literal) && (is_integer || text.ends_with('\''))).then_some(text)
}

fn look_at_side(prober: &mut Prober<'_>, side: Node<'_>, function: &str, arguments: &str) {
    let often = if is_in_loop(side) { "_often" } else { "" };
    lend_side(prober, side, &format!("{function}{often}"), arguments);
}

/// Lends `side` to a function of the runtime, before its other `arguments`.
pub(super) fn lend_side(prober: &mut Prober<'_>, side: Node<'_>, function: &str, arguments: &str) {
    // A block makes a copy, which may be borrowed.
    let is_packed = field_of(side).is_some_and(|it| prober.facts.packed_fields.contains(it));
    let (opening, closing) = if is_packed { ('{', '}') } else { ('(', ')') };
    let open = format!("*{}{function}(&{opening}", prober.dialect.runtime());
    let close = format!("{closing}, {arguments})");
    let edit = Edit::around(side.span_without_attributes(), open, close);
    prober.insertions.edit_round_operand(side, edit);
}

/// The last field that a place names, as `len` in `header.len[0]`.
fn field_of(side: Node<'_>) -> Option<&str> {
    let mut place = side.without_parens();
    while place.is(Kind::Index) {
        place = place.first_child()?;
    }
    let (_, field) = place.text().rsplit_once('.')?;
    place.is(Kind::Member).then_some(field.trim())
}

/// Takes the compiler's complaint that a probe borrows a side of the comparison round `node` which
/// lies in a packed struct. Tells whether anything was learnt.
pub(crate) fn learn_packed_field(node: Node<'_>, message: &str, facts: &mut Facts) -> bool {
    let is_side = |part: &Node<'_>| part.parent().is_some_and(Node::is_comparison);
    let field = node.lineage().find(is_side).and_then(field_of);
    message.contains("packed") && field.is_some_and(|it| facts.packed_fields.insert(it.into()))
}

/// As [`probe_sides`], with each end of the range on the left and the sought value on the right.
pub(super) fn probe_sought_range(prober: &mut Prober<'_>, call: Node<'_>, ends: &[CaseSite]) {
    let Some(argument) = call.child(Role::Arguments).and_then(Node::first_child) else {
        return;
    };
    let runtime = prober.dialect.runtime();
    for &site in ends {
        let end = prober.tree.node(site.node);
        let slot = prober.address_of(site);
        let key = declare_key(prober, call, end);
        let close = format!(", &mut {key}, {slot})");
        let edit = Edit::around(end.span(), format!("{runtime}left("), close);
        prober.insertions.edit_round_operand(end, edit);
        let close = format!(", {key}, {slot})");
        let edit = Edit::around(argument.span(), format!("{runtime}right("), close);
        prober.insertions.edit_round_operand(argument, edit);
    }
}

/// The end is read from the range itself, once the sought value is known.
pub(super) fn probe_named_end(prober: &mut Prober<'_>, site: CaseSite, is_upper: bool) {
    let call = prober.tree.node(site.owner());
    let (Some(named), Some(argument)) = (NamedRange::asked_by(call), call.arguments().next())
    else {
        return;
    };
    let has_private_fields = named.range.holds_its_end() && named.end(false).is_some();
    let end = format!(
        "{}.{}{}",
        named.name.one_line(),
        if is_upper { "end" } else { "start" },
        if has_private_fields { "()" } else { "" }
    );
    let (runtime, slot) = (prober.dialect.runtime(), prober.address_of(site));
    let key = format!("{{ let mut __fcp = 0; {runtime}left(&{end}, &mut __fcp, {slot}); __fcp }}");
    let close = format!(", {key}, {slot})");
    let edit = Edit::around(argument.span(), format!("{runtime}right("), close);
    prober.insertions.edit_round_operand(argument, edit);
}

/// Declares the local that holds the value of `side` while the rest of `test` is evaluated.
pub(super) fn declare_key(prober: &mut Prober<'_>, test: Node<'_>, side: Node<'_>) -> String {
    let name = format!("__fcp_k{}", number_in_function(side));
    let declaration = format!("let mut {name} = 0u128; ");

    // Since 2024 a block drops the temporaries of its value, sooner than the statement would. But
    // a macro may put its arguments into a closure, which must not capture the local.
    let is_in_macro = test.is_in_macro();
    match prober.dialect.home_of_locals(test, prober.facts) {
        Some(body) if prober.tree.edition >= 2024 && !is_in_macro => {
            prober
                .insertions
                .put_first(body, Order::Variables, &declaration);
        }
        _ if prober.tree.edition >= 2024 => {
            let open = format!("{}block!({declaration}", prober.dialect.runtime());
            let edit = Edit::around(test.span_without_attributes(), open, ")");
            prober.insertions.edit(test, edit);
        }
        _ => {
            let open = format!("({{ {declaration}");
            let edit = Edit::around(test.span_without_attributes(), open, " })");
            prober.insertions.edit(test, edit);
        }
    }
    name
}

pub(super) fn probe_exit(prober: &mut Prober<'_>, site: CaseSite) {
    if let Some(value) = prober.tree.node(site.node).child(Role::Value) {
        let open = format!("{}exit(", prober.dialect.runtime());
        let close = format!(", {})", marked_slot(prober, site));
        let edit = Edit::around(value.span(), open, close);
        prober.insertions.edit_round_operand(value, edit);
    }
}

/// Arms that are never taken, since their guards only record that the pattern matched.
#[derive(Default)]
struct Lookouts {
    /// For the ends of ranges. They come before all arms, as an earlier arm may take the value.
    of_ends: String,
    /// For the alternatives. They come just before the arm.
    of_alternatives: String,
    /// Declares the flags with which only the first of overlapping alternatives counts.
    locals: String,
}

pub(super) fn probe_patterns(prober: &mut Prober<'_>, owner: Node<'_>, sites: &[CaseSite]) {
    let Some(matcher) = Matcher::of(owner) else {
        return;
    };
    let lookouts = lookouts(prober, owner, matcher.pattern, sites);
    match owner.kind() {
        Kind::Arm => put_into_match(prober, owner, &lookouts),
        Kind::Macro => expand_matches(prober, owner, matcher, &lookouts),
        _ => match starting_with(owner).filter(|_| may_take_from_variable(matcher)) {
            Some(statement) => look_ahead(prober, statement, matcher.value, &lookouts.of_ends),
            None => look_at_value(prober, matcher.value, &lookouts.of_ends),
        },
    }
}

fn lookouts(
    prober: &Prober<'_>,
    owner: Node<'_>,
    pattern: Node<'_>,
    sites: &[CaseSite],
) -> Lookouts {
    let runtime = prober.dialect.runtime();
    let cfgs = if owner.is(Kind::Arm) {
        cfgs_of(owner)
    } else {
        String::new()
    };
    let arm = |pattern: &str, action: &str| {
        format!("{cfgs}{pattern} if {{ {action} false }} => loop {{}}, ")
    };

    let mut lookouts = Lookouts::default();
    for &site in sites {
        let part = prober.tree.node(site.node);
        let narrowed = pattern_with(pattern, part);
        let mut action = format!("{runtime}hit({});", prober.address_of(site));
        if let Subject::MatchedEnd { .. } = site.subject {
            lookouts.of_ends += &arm(&narrowed, &action);
            continue;
        }
        if let Some(list) = part.parent().filter(|list| may_overlap(*list)) {
            let flag = format!("__fcp_m{}", number_in_function(list));
            let declaration = format!("let mut {flag} = false; ");
            if !lookouts.locals.contains(&declaration) {
                lookouts.locals += &declaration;
            }
            action = format!("if !{flag} {{ {flag} = true; {action} }}");
        }
        lookouts.of_alternatives += &arm(&narrowed, &action);
    }
    lookouts
}

fn put_into_match(prober: &mut Prober<'_>, arm: Node<'_>, lookouts: &Lookouts) {
    let Some(choice) = arm.parent() else { return };
    let first = choice.child_of_kind(Kind::Arm).unwrap_or(arm);
    if !lookouts.of_ends.is_empty() {
        // As an edit of the `match`, it goes round those of the first arm.
        let edit = Edit::around(first.span(), lookouts.of_ends.as_str(), "");
        prober.insertions.edit(choice, edit);
    }
    if !lookouts.of_alternatives.is_empty() {
        let edit = Edit::around(arm.span(), lookouts.of_alternatives.as_str(), "");
        prober.insertions.edit(arm, edit);
    }
    if !lookouts.locals.is_empty() {
        declare_flags(prober, choice, arm, &lookouts.locals);
    }
}

/// A block round the `match` could drop its temporaries sooner, so where they can the flags stand
/// at the start of the function, and an arm before all others clears them.
fn declare_flags(prober: &mut Prober<'_>, choice: Node<'_>, arm: Node<'_>, locals: &str) {
    let Some(body) = prober.dialect.home_of_locals(choice, prober.facts) else {
        let edit = Edit::around(
            choice.span_without_attributes(),
            format!("{{ {locals}"),
            " }",
        );
        return prober.insertions.edit(choice, edit);
    };
    prober.insertions.put_first(body, Order::Variables, locals);
    let clearing = locals.replace("let mut ", "");
    let first = format!("_ if {{ {clearing}false }} => loop {{}}, ");
    prober
        .insertions
        .edit(choice, Edit::around(arm.span(), first, ""));
}

/// Writes the `match` that `matches!` stands for, which has room for more arms.
fn expand_matches(
    prober: &mut Prober<'_>,
    call: Node<'_>,
    matcher: Matcher<'_>,
    lookouts: &Lookouts,
) {
    let Matcher { pattern, value } = matcher;
    let Lookouts {
        of_ends,
        of_alternatives,
        locals,
    } = lookouts;
    let last = call.last_child().unwrap_or(pattern);
    let whole = call.span_without_attributes();
    let (open, close) = if locals.is_empty() {
        ("(".to_owned(), ")")
    } else {
        (format!("({{ {locals}"), " })")
    };
    let replacements = [
        (
            Span::new(whole.start, value.span().start),
            format!("{open}match ("),
        ),
        (
            Span::new(value.span().end, pattern.span().start),
            format!(") {{ {of_ends}{of_alternatives}"),
        ),
        (
            Span::new(last.span().end, whole.end),
            format!(" => true, _ => false }}{close}"),
        ),
    ];
    for (span, text) in replacements {
        let edit = Edit::instead_of(span, &call.tree.text, &text);
        prober.insertions.edit(call, edit);
    }
}

/// Whether the pattern may move or change a part of a variable, which no shared borrow allows.
fn may_take_from_variable(matcher: Matcher<'_>) -> bool {
    let binds = matcher.pattern.subtree().any(|it| it.is(Kind::Binding));
    binds && matcher.value.is(Kind::Name)
}

/// The `let ... else` or the `if` that evaluates `test` before all else.
fn starting_with(test: Node<'_>) -> Option<Node<'_>> {
    if test.is(Kind::Let) {
        return Some(test);
    }
    let is_first_in_chain = |part: &Node<'_>| part.is_in(Kind::And) && part.role() == Role::Left;
    let guard = test.lineage().find(|part| !is_first_in_chain(part))?;
    guard.parent().filter(|owner| owner.is(Kind::If))
}

/// Matches the variable once more, in a statement of its own.
fn look_ahead(prober: &mut Prober<'_>, statement: Node<'_>, variable: Node<'_>, arms: &str) {
    let probe = format!("match {} {{ {arms}_ => {{}} }} ", variable.one_line());
    let probe = under_cfgs(statement, probe);
    prober
        .insertions
        .put_before(statement, Order::Statement, &probe);
}

/// A `let` has no room for arms, so a `match` sees its value first and hands it on. A place is
/// only borrowed, as the `let` may not move it.
fn look_at_value(prober: &mut Prober<'_>, value: Node<'_>, arms: &str) {
    let inner = value.without_parens();
    let is_place = matches!(
        inner.kind(),
        Kind::Name | Kind::Member | Kind::Index | Kind::Metavariable
    ) || inner.is(Kind::Unary) && inner.text().starts_with('*');
    let (open, seen) = if is_place {
        ("(*match &(", "*__fcp")
    } else {
        ("(match (", "__fcp")
    };
    let close = format!(") {{ __fcp => {{ match {seen} {{ {arms}_ => {{}} }} __fcp }} }})");
    let edit = Edit::around(value.span(), open, close);
    prober.insertions.edit_round_operand(value, edit);
}
