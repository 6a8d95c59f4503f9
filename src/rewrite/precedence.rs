//! How tightly operators bind, which decides where a rewrite needs parentheses.

use super::pattern::variable;
use crate::syntax::{Kind, Node, Token, TokenKind, is_among, is_word_part};

/// How tightly a binary operator binds. Comparisons and bit operators share a level, on which the languages differ.
pub(super) fn level(operator: &str) -> u8 {
    match operator {
        "||" => 2,
        "&&" => 3,
        "==" | "!=" | "<" | ">" | "<=" | ">=" | "&" | "|" | "^" | "instanceof" => 4,
        "<<" | ">>" | ">>>" => 5,
        "+" | "-" => 6,
        "*" | "/" | "%" => 7,
        "as" | "!" | "~" | "." | "[" | "?" => 9,
        _ => 0,
    }
}

/// The level of a node's own operator; 0 for what never needs parentheses.
pub(super) fn tightness(node: Node<'_>) -> u8 {
    match node.kind() {
        Kind::And | Kind::Or | Kind::Binary => node
            .operation()
            .map_or(1, |(_, operator, _)| level(&operator)),
        Kind::InstanceOf => 4,
        // rustc takes the `<` of `x as usize < n` for the start of generics.
        Kind::Cast if node.is_rust() => 4,
        Kind::Not | Kind::Unary | Kind::Cast | Kind::Borrow => 8,
        Kind::Assign | Kind::Ternary | Kind::Closure => 1,
        Kind::Other if node.is_rust() && node.tokens().collect::<String>().contains("..") => 1,
        Kind::Return | Kind::Break if node.is_rust() => 1,
        _ => 0,
    }
}

/// The level of the tighter of the operators on either side of a variable. One that is itself a variable is taken
/// for a comparison.
pub(super) fn binding_beside(tokens: &[Token<'_>], at: usize) -> u8 {
    let is_operator =
        |token: &&Token<'_>| token.kind == TokenKind::Mark && !"(){}],;:".contains(token.text);
    let mut left: Vec<&str> = tokens[..at]
        .iter()
        .rev()
        .take_while(is_operator)
        .map(|token| token.text)
        .collect();
    left.reverse();
    let right: String = tokens[at + 1..]
        .iter()
        .take_while(is_operator)
        .map(|token| token.text)
        .collect();
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let beside_variable = [word(at.wrapping_sub(1)), word(at + 1)]
        .iter()
        .any(|word| matches!(variable(word), Some((_, false))));
    // A mark is a prefix unless it is all that stands between two operands. A bracket there ends a Java cast.
    let before_marks = word(at.wrapping_sub(left.len() + 1));
    let follows_operand = matches!(before_marks, ")" | "]" | "}")
        || before_marks.starts_with(is_word_part)
            && !is_among(before_marks, "if match return while");
    let is_infix = follows_operand
        && (left.len() == 1 && !"!~".contains(left[0])
            || left.len() > 1 && level(&left.concat()) > 0);
    let is_prefixed = left.last().map_or(is_among(before_marks, ") mut"), |last| {
        "!~-+*&".contains(last) && !is_infix
    });
    let unary = if is_prefixed { level("!") } else { 0 };
    let left = if left.last() == Some(&"[") {
        0
    } else {
        level(&left.concat()).max(unary)
    };
    left.max(level(&right))
        .max(level(word(at + 1)) * u8::from(right.is_empty()))
        .max(4 * u8::from(beside_variable))
}
