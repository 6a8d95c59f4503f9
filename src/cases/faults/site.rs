//! One fault in a tree, and the code that it stands for.

use std::iter::successors;

use serde::{Deserialize, Serialize};

use super::constants::{Constant, ResultType};
use crate::cases::Typing;
use crate::coverage::Operator;
use crate::ids::NodeId;
use crate::syntax::{Kind, Node, Role, Span, Tree, one_line};

/// Sites sort from the outermost to the innermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FaultSite {
    pub node: NodeId,
    pub kind: FaultKind,
}

/// Each says what the site's node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum FaultKind {
    /// A value that a function returns.
    Value(Constant),
    /// A call whose result isn't used, with any `?` or `.await` after it.
    Call,
    /// An operand of a boolean expression.
    Negate(Typing),
    /// A comparison by `<`, `<=`, `>` or `>=`.
    Bound,
    /// As `a + b`.
    Operation,
    /// As `a += b`.
    Compound,
    /// As `a++`.
    Increment,
    /// As `-a`.
    Sign,
}

impl FaultKind {
    pub fn operator(self) -> Operator {
        match self {
            Self::Value(_) => Operator::Value,
            Self::Call => Operator::Call,
            Self::Negate(_) => Operator::Negate,
            Self::Bound => Operator::Bound,
            Self::Operation | Self::Compound | Self::Increment | Self::Sign => Operator::Arithmetic,
        }
    }
}

/// What a fault puts in the place of an operator on numbers. The pairs are those of PIT.
pub(crate) fn other_operator(operator: &str) -> Option<&'static str> {
    Some(match operator {
        "+" => "-",
        "-" => "+",
        "*" => "/",
        "/" | "%" => "*",
        "&" => "|",
        "|" | "^" => "&",
        "<<" => ">>",
        ">>" | ">>>" => "<<",
        _ => return None,
    })
}

impl FaultSite {
    /// The code that the fault changes.
    pub fn span(self, tree: &Tree) -> Span {
        let span = tree.node(self.node).span_without_attributes();
        let code = span.of(&tree.text).trim_start();
        Span::new(span.end - code.len(), span.end)
    }

    /// What a user would write in the place of that code to plant the fault, on one line.
    pub fn replacement(self, tree: &Tree) -> String {
        let node = tree.node(self.node);
        let code = one_line(self.span(tree).of(&tree.text), tree.language);
        let replaced = match self.kind {
            FaultKind::Value(constant) => {
                ResultType::of(node.frame()).map(|result| result.spell(constant))
            }
            FaultKind::Call => Some(String::new()),
            FaultKind::Negate(_) => Some(negation(node, &code)),
            FaultKind::Bound => with_operator(node, |operator| {
                Some(match operator.strip_suffix('=') {
                    Some(strict) => strict.to_owned(),
                    None => format!("{operator}="),
                })
            }),
            FaultKind::Operation => other_operation(node),
            FaultKind::Compound => with_operator(node, |operator| {
                Some(format!("{}=", other_operator(operator.strip_suffix('=')?)?))
            }),
            FaultKind::Increment => other_increment(node, &code),
            FaultKind::Sign => node.child(Role::Value).map(Node::one_line),
        };
        replaced.unwrap_or(code)
    }

    /// Whether it may keep its Java method from writing to a static field, or from changing what
    /// one holds.
    pub fn may_omit_static_write(self, tree: &Tree) -> bool {
        let node = tree.node(self.node);
        match self.kind {
            FaultKind::Call => changes_static(node),
            FaultKind::Negate(_) | FaultKind::Bound => node.member().subtree().any(changes_static),
            _ => false,
        }
    }

    /// Whether it is one of a run of calls such as `NAMES.put("a", 1)`, or has only literals as
    /// they do.
    pub fn may_fill_table(self, tree: &Tree) -> bool {
        let call = tree.node(self.node);
        let Some(statement) = call.parent().filter(|_| self.kind == FaultKind::Call) else {
            return false;
        };
        let callee = |call: Node<'_>| {
            let arguments = call.child(Role::Arguments)?;
            Some(Span::new(call.span().start, arguments.span().start).of(&tree.text))
        };
        let neighbours = [statement.previous_sibling(), statement.next_sibling()];
        let mut neighbours = neighbours.into_iter().flatten();
        call.arguments().next().is_some()
            && (call.arguments().all(|argument| argument.is(Kind::Literal))
                || neighbours.any(|it| callee(it.without_semicolon()) == callee(call)))
    }
}

/// An assignment to a static field, or a call on one that is made for its effect.
fn changes_static(node: Node<'_>) -> bool {
    let target = match node.kind() {
        Kind::Assign => node.child(Role::Left),
        Kind::Call if node.is_in(Kind::Statement) => node.child(Role::Receiver),
        _ => None,
    };
    let root = successors(target, |part| part.child(Role::Receiver)).last();
    root.and_then(Node::resolve).is_some_and(|field| {
        let is_logger = field.declared_type().is_some_and(|it| it.contains("Log"));
        field.is_field() && field.declaration().has_modifier("static") && !is_logger
    })
}

fn quote(node: Node<'_>) -> String {
    let tree = node.tree;
    one_line(node.span_without_attributes().of(&tree.text), tree.language)
}

fn with_operator(operation: Node<'_>, other: impl Fn(&str) -> Option<String>) -> Option<String> {
    let (left, operator, right) = operation.operation()?;
    let operator = other(&operator)?;
    Some(format!("{} {operator} {}", quote(left), quote(right)))
}

fn negation(operand: Node<'_>, code: &str) -> String {
    let opposite = with_operator(operand, |operator| match operator {
        "==" => Some("!=".into()),
        "!=" => Some("==".into()),
        _ => None,
    });
    match operand.kind() {
        Kind::Name | Kind::Member | Kind::Call | Kind::Index | Kind::Macro => format!("!{code}"),
        _ => opposite.unwrap_or_else(|| format!("!({code})")),
    }
}

/// The operators on bits differ in how tightly they bind, so their sides may need parentheses.
fn other_operation(operation: Node<'_>) -> Option<String> {
    let (left, operator, right) = operation.operation()?;
    let other = other_operator(&operator)?;
    let is_on_bits = matches!(other, "&" | "|");
    let side = |side: Node<'_>| {
        if is_on_bits && side.is(Kind::Binary) {
            format!("({})", quote(side))
        } else {
            quote(side)
        }
    };
    let code = format!("{} {other} {}", side(left), side(right));
    if is_on_bits && operation.is_in(Kind::Binary) {
        return Some(format!("({code})"));
    }
    Some(code)
}

fn other_increment(update: Node<'_>, code: &str) -> Option<String> {
    let place = update.child(Role::Left)?;
    let is_prefix = update.span().start < place.span().start;
    let adds = if is_prefix {
        code.starts_with('+')
    } else {
        code.ends_with('+')
    };
    let other = if adds { "--" } else { "++" };
    Some(if is_prefix {
        format!("{other}{}", place.one_line())
    } else {
        format!("{}{other}", place.one_line())
    })
}
