//! Takes a path through statements, branches and matches.

use super::values::{Ground, Range, Sort, Typed, Value};
use super::walk::{Claim, Outcomes, Path, Walk};
use crate::language::Language;
use crate::syntax::{Kind, Node, Role};

impl<'t> Walk<'t> {
    /// For a node whose value doesn't matter.
    pub(super) fn statement(&mut self, node: Node<'t>, path: &mut Path) {
        use Kind::{
            Attribute, Class, Const, Function, Item, MacroRules, Members, Modifiers, Module,
        };

        match node.kind() {
            // Nothing in these runs here.
            Attribute | Class | Const | Function | Item | MacroRules | Members | Module => {}
            Modifiers | Kind::Type | Kind::Word | Kind::Binding | Kind::CaseLabel => {}
            _ if node.is_pattern() => {}
            _ if node.is_loop() => self.repeat(node, path),
            Kind::Statement => {
                if let Some(expression) = node.first_child() {
                    self.evaluate(expression, path);
                }
            }
            Kind::Let => self.declaration(node, path),
            Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Yield => {
                self.effects_of(node, path);
                path.known.end(None);
            }
            Kind::Switch if node.tree.language == Language::Rust => self.rust_match(node, path),
            Kind::Switch => self.java_switch(node, path),
            Kind::Try => self.try_statement(node, path),
            Kind::Synchronized => {
                for part in node.children() {
                    self.evaluate(part, path);
                    self.forget_heap(path);
                }
            }
            Kind::MarkedBlock if node.text().starts_with("unsafe") => {
                self.effects_of(node, path);
            }
            // Each may be left half way, and an assertion may be switched off.
            Kind::Labelled | Kind::MarkedBlock | Kind::Assert => {
                self.effects_of(node, &mut path.clone());
                self.forget_changes(&[node], path);
            }
            _ => {
                self.effects_of(node, path);
            }
        }
    }

    pub(super) fn block(&mut self, block: Node<'t>, path: &mut Path) -> Typed {
        let mut last = self.unknown();
        for statement in block.statements() {
            if statement.has_attributes() {
                // An attribute may disable it.
                let mut through = path.clone();
                self.evaluate(statement, &mut through);
                *path = self.join(path.clone(), through);
                last = self.unknown();
            } else {
                last = self.evaluate(statement, path);
            }
        }
        path.held
            .retain(|&binding, _| !(block.id..block.past()).contains(&binding));
        // A destructor may run here.
        if block.tree.language == Language::Rust && block.child_of_kind(Kind::Let).is_some() {
            self.forget_heap(path);
        }
        last
    }

    fn declaration(&mut self, node: Node<'t>, path: &mut Path) {
        for declarator in node.children().filter(|it| it.is(Kind::Declarator)) {
            self.declare(declarator.child(Role::Name), declarator, path);
        }
        if let Some(pattern) = node.child(Role::Pattern) {
            self.declare(lone_binding(pattern), node, path);
            if let Some(otherwise) = node.child(Role::Else) {
                self.evaluate(otherwise, &mut path.clone());
            }
        }
    }

    fn declare(&mut self, binding: Option<Node<'t>>, declaration: Node<'t>, path: &mut Path) {
        let Some(source) = declaration.child(Role::Value) else {
            return;
        };
        let given = self.evaluate(source, path);
        if let Some(binding) = binding.filter(|it| self.variables.is_followed(*it)) {
            // Java's `int a[]` has no written type, and its value is never an integer.
            self.variables.infer(binding, given.sort);
            self.write(binding, (given, source), declaration, path);
        }
    }

    /// An `if` or a `?:`.
    pub(super) fn choice(&mut self, node: Node<'t>, path: &mut Path) -> Typed {
        let Outcomes {
            mut if_false,
            mut if_true,
        } = self.branch_on(node, Role::Guard, path.clone());
        let mut then = self.part(node, Role::Then, &mut if_true);
        let mut otherwise = self.part(node, Role::Else, &mut if_false);
        self.look_ahead(node, [&if_false, &if_true]);

        let is_reached = [&if_false, &if_true].map(|it| !it.known.is_unreachable());
        self.give_ground(&mut then, node.child(Role::Then), &mut if_true);
        self.give_ground(&mut otherwise, node.child(Role::Else), &mut if_false);
        *path = self.join(if_true.clone(), if_false.clone());
        // Java converts the branches to one type, even where one of them never runs.
        if then.sort != otherwise.sort || is_reached != [true, true] {
            return self.unknown();
        }
        if node.is(Kind::Ternary) && matches!(then.sort, Sort::Other | Sort::Unknown) {
            return self.unknown();
        }
        let value = self.either([(then.value, &if_true), (otherwise.value, &if_false)], path);
        Typed { value, ..then }
    }

    /// Makes a symbol of a literal that a branch gives, so that it can be named as a ground.
    fn give_ground(&mut self, given: &mut Typed, branch: Option<Node<'t>>, path: &mut Path) {
        if let (Value::Number(number), Some(choice)) = (given.value, branch.and_then(Node::parent))
        {
            given.value = self.values.fresh();
            let range = Range::only(number, Ground::Code(choice.id));
            path.known.narrow(given.value, range);
        }
    }

    /// Tries the guard of the next `if` after each outcome of this one.
    fn look_ahead(&mut self, choice: Node<'t>, ends: [&Path; 2]) {
        let statement = choice
            .parent()
            .filter(|it| it.is(Kind::Statement))
            .unwrap_or(choice);
        let next = statement
            .next_sibling()
            .filter(|_| statement.is_listed() && !self.is_aside);
        let next = next
            .map(Node::without_semicolon)
            .filter(|it| it.is(Kind::If));
        let Some(guard) = next.and_then(|it| it.child(Role::Guard)) else {
            return;
        };
        for (earlier, end) in [false, true].into_iter().zip(ends) {
            self.is_aside = true;
            let outcomes = self.branch(guard, end.clone());
            self.is_aside = false;
            for value in [false, true] {
                let contradiction = outcomes.on(value).known.contradiction;
                self.refute(guard, Claim::Follows { earlier, value }, contradiction);
            }
        }
    }

    fn rust_match(&mut self, node: Node<'t>, path: &mut Path) {
        let Some(source) = node.child(Role::Value) else {
            return;
        };
        let matched = self.evaluate(source, path);
        let mut unmatched = path.clone();
        path.known.end(None);
        for arm in node.children().filter(|it| it.is(Kind::Arm)) {
            self.refute(arm, Claim::Reached, unmatched.known.contradiction);
            let mut taken = unmatched.clone();
            let pattern = arm.child(Role::Pattern);
            let binding = pattern.and_then(lone_binding);
            if let Some(binding) = binding.filter(|it| self.variables.is_followed(*it)) {
                self.variables.infer(binding, matched.sort);
                taken.hold(binding.id, matched.value);
            }
            if let Some(guard) = arm.child(Role::Guard) {
                let always_matches =
                    binding.is_some() || pattern.is_some_and(|it| it.text() == "_");
                if !always_matches {
                    // Each alternative that matches runs the guard anew.
                    self.forget_changes(&[guard], &mut taken);
                }
                let outcomes = self.branch(guard, taken);
                self.refute(arm, Claim::Is(true), outcomes.if_true.known.contradiction);
                taken = outcomes.if_true;
                unmatched = if always_matches && !arm.has_attributes() {
                    outcomes.if_false
                } else {
                    self.join(unmatched, outcomes.if_false)
                };
            }
            self.part(arm, Role::Body, &mut taken);
            *path = self.join(path.clone(), taken);
        }
    }

    /// Control may fall into a group and break out of it, so each starts from what holds throughout.
    fn java_switch(&mut self, node: Node<'t>, path: &mut Path) {
        self.part(node, Role::Value, path);
        self.forget_changes(&[node], path);
        for arm in node.children().filter(|it| it.role() != Role::Value) {
            let mut taken = path.clone();
            for statement in arm.statements() {
                self.evaluate(statement, &mut taken);
            }
        }
        self.forget_heap(path);
    }

    fn try_statement(&mut self, node: Node<'t>, path: &mut Path) {
        // An exception may come at any point.
        let mut interrupted = path.clone();
        self.forget_changes(&[node], &mut interrupted);
        for part in node.children() {
            match part.kind() {
                Kind::Catch => {
                    let mut caught = interrupted.clone();
                    self.effects_of(part, &mut caught);
                    *path = self.join(path.clone(), caught);
                }
                Kind::Finally => {
                    self.effects_of(part, &mut interrupted.clone());
                    self.forget_changes(&[part], path);
                }
                _ => {
                    self.evaluate(part, path);
                    self.forget_heap(path);
                }
            }
        }
    }
}

/// The variable of a Rust pattern that is nothing but a variable.
pub(super) fn lone_binding(pattern: Node<'_>) -> Option<Node<'_>> {
    let binding = pattern.child_of_kind(Kind::Binding)?;
    let name = pattern.text().trim_start_matches("mut ");
    (name == binding.text() && !name.starts_with(char::is_uppercase)).then_some(binding)
}
