//! What records each case: the probe of a guard, an arm or a statement, or a probe of its own.

use super::inventory::{Inventory, Record, RecordedSite, Unprobed};
use crate::cases::{CaseSite, Subject, Typing, find_case_sites, span_of};
use crate::syntax::{Facts, Kind, Node, Regions, Role, Span, Tree};

/// Where a probe checks a type, the last slot says that it met one which has no such case.
pub(super) const OTHER_TYPE_OF_OPERAND: u32 = 2;
pub(super) const OTHER_TYPE_AT_BOUND: u32 = 1;
/// The slot that says that a `?` went on.
pub(super) const PASSED_EXIT: u32 = 1;

impl Inventory {
    /// The cases that begin in `rejected` get no probe of their own, as the compiler refused one.
    pub fn add_cases(
        &mut self,
        tree: &Tree,
        facts: &Facts,
        left_out: &Regions,
        rejected: &Regions,
    ) {
        for site in find_case_sites(tree, facts, &|offset| left_out.hold(offset)) {
            let Some(record) = record_of(site, tree, self) else {
                continue;
            };
            let span = span_of(site, tree);
            if matches!(record, Record::Own { .. }) && rejected.hold(span.start) {
                self.list_rejected(span, tree);
            } else {
                self.cases.push(RecordedSite { site, record });
            }
        }
    }

    /// The cases that begin on one line are one place.
    fn list_rejected(&mut self, span: Span, tree: &Tree) {
        let reason = "the compiler rejects the probe of a case here";
        let line = tree.line_of(span.start);
        match self.unmeasured.last_mut() {
            Some(last) if last.reason == reason && tree.line_of(last.span.start) == line => {
                last.span = Span::new(last.span.start.min(span.start), last.span.end.max(span.end));
            }
            _ => self.unmeasured.push(Unprobed { span, reason }),
        }
    }
}

/// `None` for a case that nothing can record. The code round it is then listed as unmeasured.
fn record_of(site: CaseSite, tree: &Tree, inventory: &Inventory) -> Option<Record> {
    let node = tree.node(site.node);
    let slots = match site.subject {
        Subject::Operand { expression, typing } => {
            let guard = tree.node(expression);
            if inventory.has_guard(guard)
                && let Some(index) = index_in(guard, node)
            {
                return Some(Record::Condition {
                    guard: expression,
                    index,
                });
            }
            if matches!(node.kind(), Kind::LetTest | Kind::Let) {
                return None;
            }
            2 + u32::from(typing != Typing::Boolean)
        }
        Subject::Arm => return inventory.counts(node).then_some(Record::Point(node.id)),
        Subject::Entry => {
            let body = node.child(Role::Body)?;
            let first = match body.kind() {
                Kind::Block => body.statements().next(),
                _ => Some(body),
            };
            if let Some(first) = first
                && inventory.has_statement(first)
                && !first.has_attributes()
            {
                return Some(Record::Point(first.id));
            }
            if !matches!(body.kind(), Kind::Block | Kind::MarkedBlock) {
                return None;
            }
            1
        }
        Subject::Comparison | Subject::Exit => 2,
        Subject::SoughtEnd { .. } | Subject::NamedEnd { .. } => 2,
        Subject::MatchedEnd { .. } | Subject::Alternative { .. } => 1,
    };
    Some(Record::Own { slots })
}

fn index_in(guard: Node<'_>, operand: Node<'_>) -> Option<usize> {
    let conditions = guard.conditions();
    conditions.iter().position(|it| it.node == operand)
}
