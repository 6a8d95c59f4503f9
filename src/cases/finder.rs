//! The counting rules for cases: which nodes of a tree have them.

use std::collections::HashSet;

use super::booleans::{Operand, operands_of};
use super::lone_operands::lone_operand;
use super::patterns::Matcher;
use super::ranges::{NamedRange, sought_range};
use super::site::{CaseSite, Subject};
use crate::ids::NodeId;
use crate::syntax::{Facts, Kind, Node, Role, Tree};

/// `is_left_out` tells of the offset at which a node begins.
pub(crate) fn find_case_sites(
    tree: &Tree,
    facts: &Facts,
    is_left_out: &dyn Fn(usize) -> bool,
) -> Vec<CaseSite> {
    let mut finder = Finder {
        facts,
        sites: Vec::new(),
        split: HashSet::new(),
    };
    for node in measured_nodes(tree, is_left_out) {
        finder.add(node);
    }
    finder.sites.sort_by_key(|site| site.node);
    finder.sites
}

/// In source order, without the code that is left out.
pub(super) fn measured_nodes<'t>(
    tree: &'t Tree,
    is_left_out: &dyn Fn(usize) -> bool,
) -> impl Iterator<Item = Node<'t>> {
    let mut left_out_until = 0;
    tree.root().subtree().skip(1).filter(move |&node| {
        if node.span().start < left_out_until || node.is_bare_list() {
            return false;
        }
        // The compiler evaluates a label.
        if is_left_out(node.span().start) || node.is(Kind::CaseLabel) && !has_guard(node) {
            left_out_until = node.span().end;
            return false;
        }
        true
    })
}

fn has_guard(label: Node<'_>) -> bool {
    label.child(Role::Guard).is_some()
}

struct Finder<'f> {
    facts: &'f Facts,
    sites: Vec<CaseSite>,
    /// The operands of the boolean expressions so far, and the operators between them.
    split: HashSet<NodeId>,
}

impl Finder<'_> {
    fn push(&mut self, node: Node<'_>, subject: Subject) {
        self.sites.push(CaseSite {
            node: node.id,
            subject,
        });
    }

    fn add(&mut self, node: Node<'_>) {
        if !self.split.contains(&node.id) {
            self.add_expression(node);
        }
        match node.kind() {
            Kind::Function | Kind::Closure => self.add_entry(node),
            Kind::Question if node.is_run_time() => self.push(node, Subject::Exit),
            Kind::Arm | Kind::Group if node.is_run_time() => self.add_arm(node),
            Kind::Let if node.child(Role::Else).is_some() && node.is_run_time() => {
                let operand = Operand::of_let_else(node);
                self.add_operand(node, &operand);
            }
            _ => {}
        }
    }

    fn add_expression(&mut self, expression: Node<'_>) {
        let mut operands = operands_of(expression, self.facts);
        if operands.is_empty() {
            operands.extend(lone_operand(expression, self.facts));
        }
        for operand in &operands {
            for part in operand.node.lineage() {
                if !self.split.insert(part.id) || part == expression {
                    break;
                }
            }
        }
        if operands.is_empty() || !expression.is_run_time() || is_promoted(expression) {
            return;
        }
        for operand in &operands {
            // No test can change a constant.
            if !self.facts.is_constant(operand.node) {
                self.add_operand(expression, operand);
            }
        }
    }

    fn add_operand(&mut self, expression: Node<'_>, operand: &Operand<'_>) {
        let node = operand.node;
        let subject = Subject::Operand {
            expression: expression.id,
            typing: operand.typing,
        };
        self.push(node, subject);

        if node.is(Kind::Binary) && may_have_bound(node) {
            self.push(node, Subject::Comparison);
        }
        for end in sought_range(node).into_iter().flat_map(ends_of) {
            self.push(end, Subject::SoughtEnd { call: node.id });
        }
        if let Some(named) = NamedRange::asked_by(node) {
            for is_upper in [false, true] {
                if named.end(is_upper).is_some() {
                    let call = node.id;
                    self.push(named.name, Subject::NamedEnd { call, is_upper });
                }
            }
        }
        if let Some(matcher) = Matcher::of(node) {
            self.add_matched_ends(node, matcher);
            if node.is(Kind::Macro) {
                self.add_alternatives(node, matcher.alternatives().collect());
            }
        }
    }

    fn add_arm(&mut self, arm: Node<'_>) {
        let alternatives = match Matcher::of(arm) {
            Some(matcher) => {
                self.add_matched_ends(arm, matcher);
                matcher.alternatives().collect()
            }
            None => arm.syntax().alternatives(arm),
        };
        if alternatives.len() > 1 {
            self.add_alternatives(arm, alternatives);
        } else {
            self.push(arm, Subject::Arm);
        }
    }

    fn add_alternatives(&mut self, owner: Node<'_>, alternatives: Vec<Node<'_>>) {
        for alternative in alternatives {
            self.push(alternative, Subject::Alternative { owner: owner.id });
        }
    }

    fn add_matched_ends(&mut self, owner: Node<'_>, matcher: Matcher<'_>) {
        for end in matcher.ranges().flat_map(ends_of) {
            self.push(end, Subject::MatchedEnd { owner: owner.id });
        }
    }

    /// An `async` block is no closure, although it is lowered to one.
    fn add_entry(&mut self, function: Node<'_>) {
        let Some(body) = function.child(Role::Body) else {
            return;
        };
        let head = &function.tree.text[function.span().start..body.span().start];
        let has_parameter_list = function.is(Kind::Function) || head.contains(['|', '>']);
        if has_parameter_list && body.is_run_time() {
            self.push(function, Subject::Entry);
        }
    }
}

/// Whether rustc makes a constant of it, as of `&[Self::READ | Self::WRITE]`.
pub(super) fn is_promoted(expression: Node<'_>) -> bool {
    use Kind::{Binary, Cast, Literal, New, Not, Other, Paren, Type, Unary};

    let only_computes = |part: &Node<'_>| {
        matches!(
            part.kind(),
            Binary | Cast | New | Not | Other | Paren | Unary
        )
    };
    let is_fixed = |part: Node<'_>| match part.kind() {
        Kind::Name => part
            .tokens()
            .last()
            .is_some_and(|it| it.starts_with(char::is_uppercase)),
        Literal | Type => true,
        _ => only_computes(&part),
    };
    let user = expression.ancestors().find(|outer| !only_computes(outer));
    user.is_some_and(|it| it.is(Kind::Borrow)) && expression.subtree().all(is_fixed)
}

fn ends_of(range: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    [Role::Left, Role::Right]
        .into_iter()
        .filter_map(move |role| range.child(role))
}

/// In Rust these operators also compare strings, tuples and a user's types. Where the source
/// doesn't show which, the probe finds out.
fn may_have_bound(comparison: Node<'_>) -> bool {
    let Some((left, operator, right)) = comparison.operation() else {
        return false;
    };
    let is_no_number = |side: Node<'_>| {
        side.is(Kind::New) || side.is(Kind::Literal) && side.text().ends_with(['"', '#'])
    };
    let can_be_overloaded = comparison.syntax().has_operator_overloading();
    matches!(operator.as_str(), "<" | "<=" | ">" | ">=")
        && !(can_be_overloaded && (is_no_number(left) || is_no_number(right)))
}
