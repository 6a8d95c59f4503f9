//! How tightly operators bind, which decides where a rewrite needs parentheses.

use super::pattern::{RuleCode, variable};
use crate::syntax::{Kind, Node, Precedence, Token, TokenKind, is_word_part};

fn of_operator(operator: &str) -> Precedence {
    match operator {
        "||" => Precedence::Or,
        "&&" => Precedence::And,
        "==" | "!=" | "<" | ">" | "<=" | ">=" | "&" | "|" | "^" | "instanceof" => {
            Precedence::Comparison
        }
        "<<" | ">>" | ">>>" => Precedence::Shift,
        "+" | "-" => Precedence::Sum,
        "*" | "/" | "%" => Precedence::Product,
        "as" | "!" | "~" | "." | "[" | "?" => Precedence::Tightest,
        _ => Precedence::None,
    }
}

/// The precedence of a node's own operator.
pub(super) fn precedence_of(node: Node<'_>) -> Precedence {
    if let Some(special) = node.syntax().special_precedence(node) {
        return special;
    }
    match node.kind() {
        Kind::And | Kind::Or | Kind::Binary => match node.operator() {
            Some(operator) => of_operator(&operator),
            None => Precedence::Assignment,
        },
        Kind::InstanceOf => Precedence::Comparison,
        Kind::Not | Kind::Unary | Kind::Cast | Kind::Borrow => Precedence::Prefix,
        Kind::Assign | Kind::Ternary | Kind::Closure => Precedence::Assignment,
        _ => Precedence::None,
    }
}

/// Whether `node` needs parentheses as an operand of an operator with this precedence.
pub(super) fn needs_parentheses(node: Node<'_>, beside: Precedence) -> bool {
    let own = precedence_of(node);
    own != Precedence::None && own <= beside
}

/// The precedence of the tighter of the operators on either side of the variable at `index`.
pub(super) fn precedence_beside(code: &RuleCode<'_>, index: usize) -> Precedence {
    let tightest = precedence_before(code, index).max(precedence_after(code, index));

    // In `$X $PAST $A` the operator is itself a variable, and is taken for a comparison.
    let neighbours = [code.word_before(index), code.word(index + 1)];
    if neighbours
        .iter()
        .any(|word| matches!(variable(word), Some((_, false))))
    {
        return tightest.max(Precedence::Comparison);
    }
    tightest
}

fn precedence_after(code: &RuleCode<'_>, index: usize) -> Precedence {
    let marks: String = code.tokens[index + 1..]
        .iter()
        .take_while(|token| is_operator_mark(token))
        .map(|token| token.text)
        .collect();
    if marks.is_empty() {
        // The operator may be a word, such as `as`.
        return of_operator(code.word(index + 1));
    }
    of_operator(&marks)
}

fn precedence_before(code: &RuleCode<'_>, index: usize) -> Precedence {
    let mut start = index;
    while start > 0 && is_operator_mark(&code.tokens[start - 1]) {
        start -= 1;
    }
    let marks: String = code.tokens[start..index]
        .iter()
        .map(|token| token.text)
        .collect();
    let before_marks = code.word_before(start);

    if marks.is_empty() {
        // These end a Java cast and Rust's `&mut`.
        return match before_marks {
            ")" | "mut" => Precedence::Tightest,
            _ => Precedence::None,
        };
    }
    if marks.ends_with('[') {
        return Precedence::None;
    }

    // The last mark is a prefix, unless the marks are one operator between two operands.
    let can_be_infix =
        !matches!(marks.as_str(), "!" | "~") && of_operator(&marks) != Precedence::None;
    let is_infix = can_be_infix && ends_operand(before_marks);
    if !is_infix && marks.ends_with(['!', '~', '-', '+', '*', '&']) {
        return Precedence::Tightest;
    }
    of_operator(&marks)
}

fn is_operator_mark(token: &Token<'_>) -> bool {
    token.kind == TokenKind::Mark && !"(){}],;:".contains(token.text)
}

fn ends_operand(word: &str) -> bool {
    match word {
        ")" | "]" | "}" => true,
        "if" | "match" | "return" | "while" => false,
        _ => word.starts_with(is_word_part),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;

    fn beside_x(template: &str) -> Precedence {
        let code = RuleCode::new(template, Language::Rust);
        let index = code
            .tokens
            .iter()
            .position(|token| token.text == "$X")
            .unwrap();
        precedence_beside(&code, index)
    }

    #[test]
    fn the_tighter_neighbour_counts() {
        assert_eq!(beside_x("a || $X && b"), Precedence::And);
        assert_eq!(beside_x("$X $PAST $A"), Precedence::Comparison);
        assert_eq!(beside_x("$X as u8"), Precedence::Tightest);
        assert_eq!(beside_x("a[$X]"), Precedence::None);
    }

    #[test]
    fn a_minus_is_a_prefix_unless_an_operand_precedes_it() {
        assert_eq!(beside_x("a - $X"), Precedence::Sum);
        assert_eq!(beside_x("a * -$X"), Precedence::Tightest);
        assert_eq!(beside_x("return -$X"), Precedence::Tightest);
    }
}
