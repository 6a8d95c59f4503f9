//! Which nodes of a tree can take a fault.

use std::collections::HashSet;

use super::constants::ResultType;
use super::site::{FaultKind, FaultSite, other_operator};
use crate::cases::booleans::typing_of;
use crate::cases::finder::{find_case_sites, is_promoted, measured_nodes};
use crate::cases::{Subject, Typing};
use crate::ids::NodeId;
use crate::language::Language;
use crate::syntax::{Facts, Kind, Node, Role, Tree, completes};

/// In their order. `is_left_out` tells of the offset at which a node begins.
pub(crate) fn find_fault_sites(
    tree: &Tree,
    facts: &Facts,
    is_left_out: &dyn Fn(usize) -> bool,
) -> Vec<FaultSite> {
    let mut finder = Finder {
        facts,
        sites: Vec::new(),
        booleans: HashSet::new(),
    };
    for case in find_case_sites(tree, facts, is_left_out) {
        let node = tree.node(case.node);
        match case.subject {
            Subject::Operand { expression, typing } => finder.add_operand(node, expression, typing),
            Subject::Comparison => finder.push(node, FaultKind::Bound),
            _ => {}
        }
    }
    for node in measured_nodes(tree, is_left_out) {
        finder.add(node);
    }
    finder
        .sites
        .retain(|site| !may_be_constant(tree.node(site.node)));
    finder.sites.sort();
    finder.sites
}

struct Finder<'f> {
    facts: &'f Facts,
    sites: Vec<FaultSite>,
    /// The operators that join booleans, among which may be `&` and `|`.
    booleans: HashSet<NodeId>,
}

impl Finder<'_> {
    fn push(&mut self, node: Node<'_>, kind: FaultKind) {
        self.sites.push(FaultSite {
            node: node.id,
            kind,
        });
    }

    fn add_operand(&mut self, operand: Node<'_>, expression: NodeId, typing: Typing) {
        if typing != Typing::Unknown {
            for outer in operand.ancestors().take_while(|it| it.id >= expression) {
                if !self.booleans.insert(outer.id) {
                    break;
                }
            }
        }
        // The code that uses what a pattern binds wouldn't compile under the other outcome.
        let binds = match operand.kind() {
            Kind::Let | Kind::LetTest => true,
            Kind::InstanceOf => operand.subtree().any(|part| part.is(Kind::Binding)),
            _ => false,
        };
        if !binds {
            self.push(operand, FaultKind::Negate(typing));
        }
    }

    fn add(&mut self, node: Node<'_>) {
        let kind = match node.kind() {
            Kind::Return => return self.add_result(node.child(Role::Value)),
            Kind::Function => return self.add_tail(node),
            Kind::Statement if !node.is_value_of_arm() => {
                return self.add_call(node.without_semicolon());
            }
            Kind::Binary if self.is_arithmetic(node) => FaultKind::Operation,
            Kind::Assign if node.child(Role::Right).is_none() => FaultKind::Increment,
            Kind::Assign if self.is_arithmetic(node) => FaultKind::Compound,
            Kind::Unary if node.text().starts_with('-') => FaultKind::Sign,
            _ => return,
        };
        if node.is_run_time() && !self.facts.is_constant(node) && !is_promoted(node) {
            self.push(node, kind);
        }
    }

    /// Where the source doesn't show whether the sides are numbers, the switch finds out.
    fn is_arithmetic(&self, operation: Node<'_>) -> bool {
        let Some((left, operator, right)) = operation.operation() else {
            return false;
        };
        let operator = match operation.kind() {
            Kind::Assign => operator.strip_suffix('=').unwrap_or_default(),
            _ => &operator,
        };
        let is_boolean = |side| typing_of(side, self.facts) == Some(Typing::Likely);
        match operator {
            "+" => !self.is_text(right) && !self.is_text(left),
            "&" | "|" | "^" => {
                !self.booleans.contains(&operation.id) && !is_boolean(right) && !is_boolean(left)
            }
            _ => other_operator(operator).is_some(),
        }
    }

    /// Whether the source shows that a side of `+` is a string.
    fn is_text(&self, side: Node<'_>) -> bool {
        let mut pending = vec![side];
        while let Some(part) = pending.pop().map(Node::without_parens) {
            match part.kind() {
                Kind::Binary if part.operator().as_deref() == Some("+") => {
                    pending.extend(part.children());
                }
                Kind::Ternary => pending.extend(part.children().skip(1)),
                _ if self.is_string(part) => return true,
                _ => {}
            }
        }
        false
    }

    fn is_string(&self, value: Node<'_>) -> bool {
        let is_named_as_string = |name: &str| {
            let mut types = self.facts.types_named(name).peekable();
            types.peek().is_some() && types.all(|it| it == "String")
        };
        match value.kind() {
            Kind::Literal => value.text().ends_with('"') || value.text() == "null",
            Kind::Borrow => true,
            Kind::Call if value.has_name_among("substring to_owned to_string toString") => true,
            Kind::Call | Kind::Member => value.name().is_some_and(is_named_as_string),
            _ => match value.type_as_written() {
                Some(written) => matches!(written, "String" | "&str"),
                None => value.is(Kind::Name) && is_named_as_string(value.text()),
            },
        }
    }

    /// In Rust, the last expression of a body is returned.
    fn add_tail(&mut self, function: Node<'_>) {
        let tail = function.child(Role::Body).and_then(Node::last_child);
        let Some(tail) = tail.filter(|it| it.is_tail() && !it.is(Kind::Function)) else {
            return;
        };
        match function.child(Role::Type) {
            Some(_) => self.add_result(Some(tail)),
            // Its switch would drop the call's temporaries before the function's locals.
            None if tail.syntax().drops_after_block(tail, self.facts) => {}
            None => self.add_call(tail),
        }
    }

    fn add_result(&mut self, value: Option<Node<'_>>) {
        let Some(value) = value.filter(|it| self.has_value(*it)) else {
            return;
        };
        let Some(result) = ResultType::of(value.frame()) else {
            return;
        };
        for constant in result.constants() {
            if !result.is_spelled_by(constant, value) {
                self.push(value, FaultKind::Value(constant));
            }
        }
    }

    fn add_call(&mut self, expression: Node<'_>) {
        let mut call = expression;
        // Rust's `.await` is the only node of no kind that has a receiver.
        while let Some(inner) = match call.kind() {
            Kind::Question => call.child(Role::Value),
            Kind::Other => call.child(Role::Receiver),
            _ => None,
        } {
            call = inner;
        }
        if call.is(Kind::Call) && self.has_value(expression) {
            self.push(expression, FaultKind::Call);
        }
    }

    /// Whether the program evaluates `expression` to its end, unlike a call of `exit`.
    fn has_value(&self, expression: Node<'_>) -> bool {
        let is_code = !matches!(
            expression.kind(),
            Kind::Statements | Kind::Tokens | Kind::Item | Kind::Class | Kind::Module
        );
        let may_diverge = expression.tree.language == Language::Rust;
        is_code && expression.is_run_time() && (!may_diverge || completes(expression, self.facts))
    }
}

/// A Java constant may rest on others through a longer chain than [`Facts`] follows, and a switch
/// would make it a variable.
fn may_be_constant(expression: Node<'_>) -> bool {
    let field = expression.member();
    let is_made = |part: Node<'_>| matches!(part.kind(), Kind::Call | Kind::New | Kind::Closure);
    let is_static_and_final = || field.has_modifier("static") && field.has_modifier("final");
    expression.tree.language == Language::Java
        && field.is(Kind::Field)
        && (field.is_interface_field() || is_static_and_final())
        && !field.subtree().any(is_made)
}
