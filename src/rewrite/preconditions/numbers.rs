//! What is known of an operand: whether it is pure, and what kind of number it is.

use super::{Trial, Value, Verdict, require};
use crate::syntax::{Facts, Kind, Node, Role, is_among};

/// What the compiler is asked to confirm of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Proof {
    /// Its `==` and its `<` are the built-in ones.
    Number,
    Integer,
}

impl Proof {
    /// The function of the runtime that compiles only for such an operand.
    pub fn function(self) -> &'static str {
        ["number", "integer"][self as usize]
    }

    /// The trait of Rust's runtime that the compiler names when it objects.
    pub fn required_trait(self) -> &'static str {
        ["Number", "Integer"][self as usize]
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Number => "numbers",
            Self::Integer => "integers",
        }
    }
}

/// In the order of Java's numeric promotion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Number {
    Integer,
    Float,
    Double,
}

const INTEGER_METHODS: &str = "available capacity charAt codePointAt compare compareTo indexOf intValue lastIndexOf length \
    limit longValue ordinal position read remaining size";
/// Up to here every integer is exact as a `float`.
const EXACT_IN_FLOAT: i128 = 1 << 24;

pub(super) fn pure<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    require(
        is_pure(values[0].node()?, trial.facts()),
        "an operand may have side effects",
    )
}

pub(super) fn is_pure(node: Node<'_>, facts: &Facts) -> bool {
    let parts_are = |more: fn(Node<'_>, &Facts) -> bool| {
        node.children()
            .filter(|part| !part.is(Kind::Type))
            .all(|part| is_pure(part, facts) && more(part, facts))
    };
    let is_null_test = || {
        node.children().any(|side| side.text() == "null")
            && node
                .operation()
                .is_some_and(|(_, operator, _)| operator != "+")
    };
    match node.kind() {
        Kind::Literal => true,
        Kind::Name if node.is_rust() => true,
        Kind::Name => node.resolve().map_or(facts.is_constant(node), |binding| {
            !binding.declaration().has_modifier("volatile")
        }),
        Kind::Member => !node.is_rust() && facts.is_constant(node),
        Kind::Paren | Kind::And | Kind::Or | Kind::Cast => parts_are(|_, _| true),
        Kind::Binary if !node.is_rust() && is_null_test() => parts_are(|_, _| true),
        // On other types an operator runs the user's code.
        Kind::Binary | Kind::Not | Kind::Unary => parts_are(is_primitive),
        _ => false,
    }
}

/// The type that a name is declared with, or that an expression is cast to.
pub(super) fn written_type<'t>(node: Node<'t>) -> Option<&'t str> {
    match node.kind() {
        Kind::Name => node.resolve()?.declared_type(),
        Kind::Cast => node.child(Role::Type).map(Node::text),
        Kind::Paren => written_type(node.without_parens()),
        _ => None,
    }
}

/// Whether the source shows that it has a primitive type.
fn is_primitive(node: Node<'_>, facts: &Facts) -> bool {
    match node.kind() {
        Kind::Literal => {
            !node.text().ends_with('"') && node.text() != "null" && !node.text().ends_with("class")
        }
        Kind::Unary if node.text().starts_with('*') => false,
        Kind::And | Kind::Or => true,
        Kind::Paren | Kind::Unary | Kind::Not | Kind::Binary => {
            node.children().all(|part| is_primitive(part, facts))
        }
        _ => written_type(node).is_some_and(|written| facts.is_primitive(written)),
    }
}

fn number_named(written: &str) -> Option<Number> {
    match written {
        "double" | "Double" | "f64" => Some(Number::Double),
        "float" | "Float" | "f32" => Some(Number::Float),
        _ => {
            let is_java = is_among(
                written,
                "int long short byte Integer Long Short Byte Character",
            );
            let is_rust =
                written.starts_with(['i', 'u']) && is_among(&written[1..], "8 16 32 64 128 size");
            (is_java || is_rust).then_some(Number::Integer)
        }
    }
}

/// The kind of number that the file's declarations show it to be. With `guess`, by its name across the project too.
fn number(node: Node<'_>, guess: Option<&Facts>) -> Option<Number> {
    let text = node.text();
    let by_name = |name: Option<&str>| {
        let known = is_among(name?, INTEGER_METHODS).then_some(Number::Integer);
        guess?
            .types_named(name?)
            .filter_map(number_named)
            .chain(known)
            .max()
    };
    let receiver = node.child(Role::Receiver).and_then(written_type);
    match node.kind() {
        Kind::Literal if text.starts_with('\'') => (!node.is_rust()).then_some(Number::Integer),
        Kind::Literal
            if integer_value(node).is_some() || is_integer_literal(&text.to_lowercase()) =>
        {
            Some(Number::Integer)
        }
        Kind::Literal if text.ends_with(['f', 'F']) => Some(Number::Float),
        Kind::Literal => text
            .starts_with(|c: char| c.is_ascii_digit() || c == '.')
            .then_some(Number::Double),
        Kind::Paren | Kind::Unary => number(node.child(Role::Value)?, guess),
        Kind::Assign => number(node.child(Role::Left)?, guess),
        Kind::Binary => {
            let sides = [Role::Left, Role::Right].map(|side| number(node.child(side)?, guess));
            sides[0].max(sides[1]).filter(|widest| {
                !sides.contains(&None) || *widest == Number::Double || guess.is_some()
            })
        }
        Kind::Index if !node.is_rust() => {
            number_named(written_type(node.child(Role::Receiver)?)?.strip_suffix("[]")?)
        }
        Kind::Call if text.starts_with("Math.") && guess.is_some() => {
            let keeps_kind = is_among(node.name()?, "abs min max floorMod floorDiv round");
            let arguments = node
                .child(Role::Arguments)?
                .children()
                .filter_map(|argument| number(argument, guess));
            if keeps_kind {
                arguments.max()
            } else {
                Some(Number::Double)
            }
        }
        Kind::Member
            if node.name() == Some("length")
                && receiver.is_some_and(|written| written.ends_with("[]")) =>
        {
            Some(Number::Integer)
        }
        Kind::Call
            if receiver == Some("String")
                && is_among(node.name()?, INTEGER_METHODS)
                && !node.is_rust() =>
        {
            Some(Number::Integer)
        }
        Kind::Member if let Some(field) = own_field(node) => number_named(field.declared_type()?),
        Kind::Call | Kind::Member => by_name(node.name()),
        _ => match written_type(node) {
            Some("char") if !node.is_rust() => Some(Number::Integer),
            Some(written) => number_named(written),
            None => by_name(Some(text)),
        },
    }
}

fn is_integer_literal(lower_case: &str) -> bool {
    let is_decimal = || {
        lower_case
            .trim_end_matches('l')
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'_')
    };
    lower_case.starts_with("0x") && !lower_case.contains('p')
        || lower_case.starts_with("0b")
        || is_decimal()
}

/// The field that `this.name` is, if its class declares it.
fn own_field(access: Node<'_>) -> Option<Node<'_>> {
    let (member, is_own) = (
        access.member(),
        access.child(Role::Receiver)?.text() == "this",
    );
    let field = member
        .look_up(access.name()?)
        .filter(|field| is_own && field.is_field())?;
    (field.member().parent() == member.parent()).then_some(field)
}

/// The value of a decimal, hexadecimal or character literal that both languages read alike.
pub(super) fn integer_value(node: Node<'_>) -> Option<i128> {
    let node = node.without_parens();
    if node.is(Kind::Unary) && node.text().starts_with('-') {
        return integer_value(node.child(Role::Value)?).map(|value| -value);
    }
    let text = node.text().strip_prefix('b').unwrap_or(node.text());
    if let [quote @ '\'', only, end] = text.chars().take(4).collect::<Vec<_>>()[..] {
        return (end == quote).then_some(only as i128);
    }
    let digits = text
        .split(['u', 'i', 'L', 'l'])
        .next()
        .filter(|_| node.is(Kind::Literal))?
        .replace('_', "");
    match digits.strip_prefix("0x") {
        // Past this a Java literal may be negative.
        Some(hexadecimal) => i128::from_str_radix(hexadecimal, 16)
            .ok()
            .filter(|value| node.is_rust() || *value <= i32::MAX.into()),
        None if digits.len() > 1 && digits.starts_with('0') && !node.is_rust() => None,
        None => digits.parse().ok(),
    }
}

/// Whether comparing `node` with the integer literal `bound` involves no rounding.
pub(super) fn is_exact(node: Node<'_>, bound: Node<'_>) -> bool {
    integer_value(bound).is_some_and(|value| {
        value.abs() <= EXACT_IN_FLOAT || number(node, None) == Some(Number::Integer)
    })
}

/// Has the compiler confirm `proof` of both sides. Without a compiler, their declarations must show it.
fn prove<'t>(trial: &mut Trial<'t>, sides: [Node<'t>; 2], proof: Proof) -> Verdict<'t> {
    let is_shown = |side: Node<'_>| {
        let is_plain = !side.is_rust() || is_primitive(side, trial.facts());
        is_plain && (proof == Proof::Number || number(side, None) == Some(Number::Integer))
    };
    let (shown, mut proofs) = (sides.map(is_shown), Vec::new());
    for (side, shown) in sides.into_iter().zip(shown) {
        if !shown {
            proofs.push((trial.surroundings.prove(side.span(), proof)?, proof));
        }
    }
    trial.proofs.extend(proofs);
    Ok(Vec::new())
}

fn sides<'t>(values: &[Value<'t>]) -> Result<[Node<'t>; 2], String> {
    Ok([values[0].node()?, values[1].node()?])
}

pub(super) fn primitive<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let sides = sides(values)?;
    match sides[0].is_rust() {
        true => prove(trial, sides, Proof::Number),
        false => require(
            sides.iter().any(|side| is_primitive(*side, trial.facts())),
            "both sides may be boxes",
        ),
    }
}

pub(super) fn integers<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let sides = sides(values)?;
    let guess = Some(trial.facts()).filter(|_| !sides[0].is_rust());
    require(
        sides
            .iter()
            .all(|side| number(*side, guess) <= Some(Number::Integer)),
        "it compares floating-point numbers",
    )?;
    prove(trial, sides, Proof::Integer)
}

pub(super) fn common_type<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let sides @ [left, right] = sides(values)?;
    if left.is_rust() {
        return prove(trial, sides, Proof::Number).map(|_| vec![Value::word("_")]);
    }
    let known = sides.map(|side| number(side, None));
    let likely_integers = sides
        .iter()
        .all(|side| number(*side, Some(trial.facts())) == Some(Number::Integer));
    // A small literal compares alike with any number once both are doubles.
    let has_small_side = [left, right]
        .iter()
        .any(|side| integer_value(*side).is_some_and(|value| value.abs() <= EXACT_IN_FLOAT));
    let name = match known[0].max(known[1]) {
        Some(Number::Double) => "double",
        Some(Number::Float) if !known.contains(&None) => "float",
        _ if has_small_side && !likely_integers => "double",
        _ => match integers(trial, values) {
            Ok(_) => "long",
            Err(_) if has_small_side => "double",
            Err(_) => return Err("nothing shows in which type the two sides compare".into()),
        },
    };
    Ok(vec![Value::word(name)])
}
