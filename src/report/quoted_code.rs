//! What the wording of a case reads off the code that the case quotes.

use crate::language::Language;
use crate::syntax::{Token, code_tokens};

/// From the loosest to the tightest.
const CONNECTIVES: [&str; 4] = ["||", "&&", "|", "&"];

/// What the earlier operands of an expression must be, for one operand to be evaluated. The later
/// ones are left open: they often depend on it, as in `a != null && a.isEmpty()`.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Setting<'c> {
    /// From the outermost chain to the innermost.
    pub chains: Vec<Chain<'c>>,
    /// Whether it stands negated in the innermost chain.
    is_negated: bool,
}

impl Setting<'_> {
    /// The value with which the operand has no effect on its own chain, if it is in one.
    pub fn neutral_value(&self) -> Option<bool> {
        let innermost = self.chains.last()?;
        Some(innermost.value != self.is_negated)
    }
}

/// The operands before it in one chain of `&&` or of `||`. With `&` and `|` none matters.
#[derive(Debug, PartialEq)]
pub(super) struct Chain<'c> {
    pub connective: &'static str,
    pub earlier: Vec<&'c str>,
    /// What each of them must be.
    pub value: bool,
}

/// `None` unless `operand` stands exactly once among the conditions of `expression`.
pub(super) fn setting<'c>(expression: &'c str, operand: &str) -> Option<Setting<'c>> {
    if expression == operand {
        return Some(Setting::default());
    }
    if let Some(inner) = inside_parentheses(expression) {
        return setting(inner, operand);
    }
    for connective in CONNECTIVES {
        let parts = split(expression, connective);
        if parts.len() > 1 {
            return setting_in_chain(parts, connective, operand);
        }
    }
    let mut negated = setting(expression.strip_prefix('!')?.trim(), operand)?;
    if negated.chains.is_empty() {
        negated.is_negated = !negated.is_negated;
    }
    Some(negated)
}

fn setting_in_chain<'c>(
    mut parts: Vec<&'c str>,
    connective: &'static str,
    operand: &str,
) -> Option<Setting<'c>> {
    let mut found = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        if part.contains(operand) {
            found.extend(setting(part, operand).map(|inner| (index, inner)));
        }
    }
    let (index, mut inner) = found.pop().filter(|_| found.is_empty())?;
    let is_lazy = connective.len() == 2;
    parts.truncate(if is_lazy { index } else { 0 });

    let chain = Chain {
        connective,
        earlier: parts,
        value: connective.starts_with('&'),
    };
    inner.chains.insert(0, chain);
    Some(inner)
}

/// `code` without the parentheses round it and the `!` before it, and the value that this has when
/// `code` has `value`.
pub(super) fn stripped(code: &str, value: bool) -> (&str, bool) {
    if let Some(inner) = inside_parentheses(code) {
        return stripped(inner, value);
    }
    let is_chain = CONNECTIVES.iter().any(|it| split(code, it).len() > 1);
    match code.strip_prefix('!') {
        Some(negated) if !is_chain => stripped(negated.trim(), !value),
        _ => (code, value),
    }
}

/// The two things that `a.compareTo(b)` or `compare(a, b)` compares.
pub(super) fn compared(call: &str) -> Option<[&str; 2]> {
    let outer = outer_tokens(call);
    let [.., name, open, close] = &outer[..] else {
        return None;
    };
    if close.text != ")" {
        return None;
    }
    let arguments = split(&call[open.span.end..close.span.start], ",");
    match (name.text, &arguments[..]) {
        ("compareTo" | "compareToIgnoreCase", &[other]) => {
            let receiver = call[..name.span.start].strip_suffix('.');
            Some([receiver.unwrap_or("this"), other])
        }
        ("compare" | "compareUnsigned", &[one, other]) => Some([one, other]),
        _ => None,
    }
}

fn inside_parentheses(code: &str) -> Option<&str> {
    let inner = code.strip_prefix('(')?.strip_suffix(')')?;
    (outer_tokens(code).len() == 2).then_some(inner.trim())
}

/// The pieces of `code` between each `separator` that stands outside all brackets.
fn split<'c>(code: &'c str, separator: &str) -> Vec<&'c str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for token in outer_tokens(code) {
        let at = token.span.start;
        // With nothing before it, a `&` borrows and a `|` opens a closure.
        if at > start && code[at..].starts_with(separator) && !code[start..at].trim().is_empty() {
            parts.push(code[start..at].trim());
            start = at + separator.len();
        }
    }
    parts.push(code[start..].trim());
    parts
}

/// The tokens outside all brackets, with the outermost brackets themselves.
fn outer_tokens(code: &str) -> Vec<Token<'_>> {
    let mut depth = 0_usize;
    let mut outer = Vec::new();
    // Brackets and quotes are alike in both languages, and Rust adds raw strings.
    for token in code_tokens(code, Language::Rust) {
        if matches!(token.text, ")" | "]" | "}") {
            depth = depth.saturating_sub(1);
        }
        if depth == 0 {
            outer.push(token);
        }
        if matches!(token.text, "(" | "[" | "{") {
            depth += 1;
        }
    }
    outer
}
