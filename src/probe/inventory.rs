//! The counting rules: which nodes of a tree are statements, guards and arms, and what can't be
//! measured.

use super::dialect::dialect_of;
use super::paths::Paths;
use crate::cases::{CaseSite, FaultSite};
use crate::ids::NodeId;
use crate::syntax::{Facts, Kind, Node, Role, Span, Tree};

/// Each list is in source order.
#[derive(Default)]
pub(crate) struct Inventory {
    pub statements: Vec<NodeId>,
    /// A `let ... else` is its own guard.
    pub guards: Vec<NodeId>,
    pub arms: Vec<NodeId>,
    /// Only the user's own file has these.
    pub cases: Vec<RecordedSite>,
    pub unmeasured: Vec<Unprobed>,
    /// In a build with planted faults, those of this file.
    pub faults: Option<Vec<FaultSite>>,
}

/// A case site that can be measured.
#[derive(Clone, Copy)]
pub(crate) struct RecordedSite {
    pub site: CaseSite,
    pub record: Record,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Record {
    /// The vectors of this guard, of which the operand is the condition with this index.
    Condition { guard: NodeId, index: usize },
    /// The slot of this statement or arm.
    Point(NodeId),
    /// Slots of its own, of which the first says that the case is tried. An operand has one for
    /// false and then one for true.
    Own { slots: u32 },
}

/// Code that would be counted, but can't carry a probe.
pub(crate) struct Unprobed {
    pub span: Span,
    pub reason: &'static str,
}

/// The `if`, loop or other construct that a guard belongs to.
pub(crate) fn owner_of(guard: Node<'_>) -> Node<'_> {
    if guard.is(Kind::Let) {
        guard
    } else {
        guard.parent().unwrap_or(guard)
    }
}

/// Tells of the offset at which a node begins.
type OffsetTest<'t> = &'t dyn Fn(usize) -> bool;

impl Inventory {
    pub fn take(
        tree: &Tree,
        facts: &Facts,
        is_left_out: OffsetTest<'_>,
        is_scaffolding: OffsetTest<'_>,
    ) -> Self {
        let mut taker = Taker {
            facts,
            is_scaffolding,
            inventory: Self::default(),
        };
        let mut left_out_until = 0;
        for node in tree.root().subtree().skip(1) {
            if node.span().start < left_out_until {
                continue;
            }
            if is_left_out(node.span().start) && !node.is_bare_list() {
                left_out_until = node.span().end;
                continue;
            }
            taker.add(node);
        }
        taker.inventory
    }

    /// Keeps only the statements, which count the steps and tell what each test runs.
    pub fn with_faults(self, faults: Vec<FaultSite>) -> Self {
        Self {
            statements: self.statements,
            unmeasured: self.unmeasured,
            faults: Some(faults),
            ..Self::default()
        }
    }

    pub fn planted(&self) -> &[FaultSite] {
        self.faults.as_deref().unwrap_or_default()
    }

    pub fn has_probes(&self) -> bool {
        !self.statements.is_empty() || !self.cases.is_empty() || !self.planted().is_empty()
    }

    pub fn has_statement(&self, node: Node<'_>) -> bool {
        self.statements.binary_search(&node.id).is_ok()
    }

    pub fn has_guard(&self, node: Node<'_>) -> bool {
        self.guards.binary_search(&node.id).is_ok()
    }

    /// Whether `node` is a statement, a guard or an arm.
    pub fn counts(&self, node: Node<'_>) -> bool {
        self.has_statement(node)
            || self.has_guard(node)
            || self.arms.binary_search(&node.id).is_ok()
    }

    /// The innermost counted statement that holds `offset`.
    pub fn statement_at<'t>(&self, tree: &'t Tree, offset: usize) -> Option<Node<'t>> {
        tree.node_at(offset)
            .lineage()
            .find(|node| self.has_statement(*node))
    }
}

struct Taker<'t> {
    facts: &'t Facts,
    is_scaffolding: OffsetTest<'t>,
    inventory: Inventory,
}

impl Taker<'_> {
    fn add(&mut self, node: Node<'_>) {
        if let Some(reason) = node.why_closed()
            && !node.is_in_constant()
        {
            self.cannot_probe(node, reason);
        }
        if self.is_counted_statement(node) {
            match dialect_of(node.tree).why_unprobed(node, self.facts) {
                Some(reason) => self.cannot_probe(node, reason),
                None => self.inventory.statements.push(node.id),
            }
        }
        if self.is_counted_guard(node) {
            match why_guard_is_unprobed(node) {
                Some(reason) => self.cannot_probe(node, reason),
                None => self.inventory.guards.push(node.id),
            }
        }
        if matches!(node.kind(), Kind::Arm | Kind::Group) && node.is_run_time() {
            self.inventory.arms.push(node.id);
        }
    }

    fn cannot_probe(&mut self, node: Node<'_>, reason: &'static str) {
        self.inventory.unmeasured.push(Unprobed {
            span: node.span(),
            reason,
        });
    }

    fn is_scaffolding(&self, node: Node<'_>) -> bool {
        (self.is_scaffolding)(node.span().start)
    }

    fn is_counted_statement(&self, node: Node<'_>) -> bool {
        if !stands_as_statement(node) || !node.is_run_time() {
            return false;
        }
        if self.is_stand_in(node) {
            return true;
        }
        let has_stand_in = node.parent().is_some_and(|block| self.is_stand_in(block));
        does_something(node) && !self.is_scaffolding(node) && !has_stand_in
    }

    /// A block that a rewrite adds round its temporaries stands for the statement that it ends
    /// with.
    fn is_stand_in(&self, block: Node<'_>) -> bool {
        block.is(Kind::Block)
            && self.is_scaffolding(block)
            && block.role() != Role::Then
            && !block
                .parent()
                .is_some_and(|outer| self.is_scaffolding(outer))
    }

    fn is_counted_guard(&self, node: Node<'_>) -> bool {
        let is_let_else = node.is(Kind::Let) && node.child(Role::Else).is_some();
        (node.role() == Role::Guard || is_let_else)
            && node.is_run_time()
            && !self.is_scaffolding(owner_of(node))
            && !self.facts.is_constant(node)
    }
}

fn why_guard_is_unprobed(guard: Node<'_>) -> Option<&'static str> {
    if guard.is_in(Kind::Arm) && guard.subtree().any(|part| part.is(Kind::LetTest)) {
        return Some("an `if let` guard of a match arm has no room for a probe");
    }
    if Paths::of(guard).is_none() {
        return Some("a guard with more than 128 conditions or about 4,000 ways through them");
    }
    None
}

fn stands_as_statement(node: Node<'_>) -> bool {
    let Some(parent) = node.parent() else {
        return false;
    };
    match parent.kind() {
        Kind::Block | Kind::Group | Kind::Statements => node.is_listed(),
        Kind::If => node.role() != Role::Guard && !node.is(Kind::Attribute),
        Kind::Labelled | Kind::Arm => node.next_sibling().is_none(),
        Kind::Closure | Kind::Deferred | Kind::Rule | Kind::Macro | Kind::Members => {
            node.role() == Role::Body
        }
        _ => parent.is_loop() && node.role() == Role::Body,
    }
}

/// Blocks, labels, items and declarations without a value do nothing of their own.
fn does_something(statement: Node<'_>) -> bool {
    let has_value = |node: Node<'_>| node.child(Role::Value).is_some();
    match statement.without_semicolon().kind() {
        Kind::Block | Kind::MarkedBlock | Kind::Labelled | Kind::Empty | Kind::Tokens => false,
        Kind::Function | Kind::Class | Kind::Item | Kind::Module | Kind::MacroRules => false,
        Kind::Let => {
            let mut declarators = statement
                .children()
                .filter(|part| part.is(Kind::Declarator));
            has_value(statement) || declarators.any(has_value)
        }
        _ => true,
    }
}
