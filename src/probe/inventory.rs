//! The counting rules: which nodes of a tree are statements, guards and arms, and what can't be measured.

use super::java;
use super::paths::Paths;
use crate::syntax::{Facts, Kind, Node, Role, Span, Tree};

/// Node ids, in source order.
#[derive(Default)]
pub(crate) struct Inventory {
    pub statements: Vec<usize>,
    /// A `let ... else` is its own guard.
    pub guards: Vec<usize>,
    pub arms: Vec<usize>,
    /// With the reason.
    pub unmeasured: Vec<(Span, &'static str)>,
}

/// The `if`, loop or other construct that a guard belongs to.
pub(crate) fn owner_of(guard: Node<'_>) -> Node<'_> {
    guard
        .parent()
        .filter(|_| !guard.is(Kind::Let))
        .unwrap_or(guard)
}

impl Inventory {
    /// Both tests take the offset at which a node begins.
    pub fn take(
        tree: &Tree,
        facts: &Facts,
        is_left_out: &dyn Fn(usize) -> bool,
        is_scaffolding: &dyn Fn(usize) -> bool,
    ) -> Self {
        let mut inventory = Self::default();
        let mut id = 0;
        while id < tree.root().past() {
            let node = tree.node(id);
            if id > 0 && is_left_out(node.span().start) {
                id = node.past();
                continue;
            }
            id += 1;
            inventory
                .unmeasured
                .extend(hidden_code(node).map(|reason| (node.span(), reason)));
            inventory.add(node, facts, &|node| is_scaffolding(node.span().start));
        }
        inventory
    }

    fn add(&mut self, node: Node<'_>, facts: &Facts, is_scaffolding: &dyn Fn(Node<'_>) -> bool) {
        if stands_as_statement(node) && node.is_run_time() {
            // A block that a rewrite adds round its temporaries stands for the statement that it ends with.
            let is_stand_in = |block: Node<'_>| {
                block.is(Kind::Block)
                    && is_scaffolding(block)
                    && block.role() != Role::Then
                    && !block.parent().is_some_and(is_scaffolding)
            };
            let counts = is_stand_in(node)
                || is_statement(node)
                    && !is_scaffolding(node)
                    && !node.parent().is_some_and(is_stand_in);
            if counts && java::is_bare_lambda_body(node) && java::Lambda::of(node, facts).is_none()
            {
                self.unmeasured.push((
                    node.span(),
                    "nothing shows whether this lambda returns a value, and no operand of it can take a probe",
                ));
            } else if counts {
                self.statements.push(node.id);
            }
        }
        let is_guard =
            node.role() == Role::Guard || node.is(Kind::Let) && node.child(Role::Else).is_some();
        if is_guard
            && node.is_run_time()
            && !is_scaffolding(owner_of(node))
            && !facts.is_constant(node)
        {
            if node.is_in(Kind::Arm) && node.subtree().any(|part| part.is(Kind::LetTest)) {
                self.unmeasured.push((
                    node.span(),
                    "an `if let` guard of a match arm has no room for a probe",
                ));
            } else if Paths::of(node, false).is_none() {
                self.unmeasured.push((
                    node.span(),
                    "a guard with more than 128 conditions or about 4,000 ways through them",
                ));
            } else {
                self.guards.push(node.id);
            }
        }
        if matches!(node.kind(), Kind::Arm | Kind::Group) && node.is_run_time() {
            self.arms.push(node.id);
        }
    }

    /// The innermost counted statement that holds `offset`.
    pub fn statement_at<'t>(&self, tree: &'t Tree, offset: usize) -> Option<Node<'t>> {
        tree.node_at(offset)
            .lineage()
            .find(|node| self.statements.binary_search(&node.id).is_ok())
    }
}

fn stands_as_statement(node: Node<'_>) -> bool {
    let Some(parent) = node.parent() else {
        return false;
    };
    match parent.kind() {
        Kind::Block | Kind::Group => node.is_listed(),
        Kind::If => node.role() != Role::Guard && !node.is(Kind::Attribute),
        Kind::Labelled | Kind::Arm => node.next_sibling().is_none(),
        Kind::Closure => node.role() == Role::Body,
        _ => parent.is_loop() && node.role() == Role::Body,
    }
}

fn is_statement(node: Node<'_>) -> bool {
    match node.without_semicolon().kind() {
        Kind::Block | Kind::MarkedBlock | Kind::Labelled | Kind::Empty => false,
        Kind::Function | Kind::Class | Kind::Item | Kind::Module | Kind::MacroRules => false,
        Kind::Let => {
            node.child(Role::Value).is_some()
                || node.children().any(|declarator| {
                    declarator.is(Kind::Declarator) && declarator.child(Role::Value).is_some()
                })
        }
        _ => true,
    }
}

/// Why the Rust code in `node` can't carry probes, if it has code that would be counted.
fn hidden_code(node: Node<'_>) -> Option<&'static str> {
    let has_word = |words: &[&str]| node.tokens().any(|word| words.contains(&word));
    let has_code = || {
        node.subtree()
            .any(|inner| inner.is_listed() && !inner.is_run_time() || inner.is(Kind::Arm))
    };
    match node.kind() {
        Kind::Function if node.is_compile_time() => Some("a `const fn` can't carry a probe"),
        Kind::Const if has_code() => Some("the compiler evaluates this constant"),
        Kind::MacroRules => Some("the body of a `macro_rules!` can't carry a probe"),
        Kind::Macro
            if has_word(&["fn", "if", "match", "while"]) && !node.member().is_compile_time() =>
        {
            Some("the arguments of a macro can't carry a probe")
        }
        _ => None,
    }
}
