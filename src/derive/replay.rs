//! Runs the code that a rule wrote at one site, on what one step of the original tells.
//!
//! Only what a rule needs is understood: blocks, `if`, one round of a `while`, temporaries, logic,
//! and comparisons of observed operands. The user's own statements are entered, and not run.

use std::collections::HashMap;

use super::knowledge::{Knowledge, NotYetKnown, Operand};
use super::written_site::WrittenSite;
use crate::edit::WrittenPiece;
use crate::ids::NodeId;
use crate::probe::Step;
use crate::syntax::{Kind, Next, Node, Role};

/// What the new code did. Nodes are the variant's.
#[derive(Default)]
pub(super) struct Trace {
    /// The rule's statements that began.
    pub statements: Vec<NodeId>,
    /// The rule's guards that were evaluated to their end, each with that end.
    pub vectors: Vec<(NodeId, Step)>,
    /// The copies of the user's statements that were entered.
    pub entered: Vec<WrittenPiece>,
    /// It came to something that the step hasn't evaluated.
    pub is_unfinished: bool,
}

#[derive(Clone)]
enum Value {
    Boolean(bool),
    Operand(Operand),
    Tuple(Vec<Value>),
    Unknown,
}

/// Why a replay ends before the new code does.
enum Halt {
    NotYetKnown,
    Jumped,
    NotUnderstood(&'static str),
}

impl From<NotYetKnown> for Halt {
    fn from(_: NotYetKnown) -> Self {
        Self::NotYetKnown
    }
}

/// Gives what happened, or why that can't be told.
pub(super) fn replay(site: WrittenSite<'_>, knowledge: &Knowledge) -> Result<Trace, &'static str> {
    let mut replay = Replayer {
        site,
        knowledge,
        temporaries: HashMap::new(),
        may_have_left: false,
        trace: Trace::default(),
    };
    match replay.run_all(site.roots()) {
        Ok(_) | Err(Halt::Jumped) => {}
        Err(Halt::NotYetKnown) => replay.trace.is_unfinished = true,
        Err(Halt::NotUnderstood(reason)) => return Err(reason),
    }
    Ok(replay.trace)
}

struct Replayer<'r> {
    site: WrittenSite<'r>,
    knowledge: &'r Knowledge,
    temporaries: HashMap<&'r str, Value>,
    /// Code has run that may return or throw, so nothing shows whether what follows is reached.
    may_have_left: bool,
    trace: Trace,
}

impl<'r> Replayer<'r> {
    /// The value is that of the last.
    fn run_all(&mut self, nodes: impl IntoIterator<Item = Node<'r>>) -> Result<Value, Halt> {
        let mut value = Value::Unknown;
        for node in nodes {
            value = self.run(node)?;
        }
        Ok(value)
    }

    fn run(&mut self, node: Node<'r>) -> Result<Value, Halt> {
        if let Some(piece) = self.site.copied_statements(node) {
            self.enter(piece);
            return Ok(Value::Unknown);
        }
        if self.site.versions.variant.inventory.has_statement(node) {
            self.require_reached()?;
            self.trace.statements.push(node.id);
        }
        if let Some(source) = self.site.copied_operand(node) {
            if let Some(operand) = self.knowledge.operand(source) {
                return Ok(Value::Operand(operand?));
            }
            if self.knowledge.has_conditions_in(source) {
                return self.run_users_conditions(node);
            }
            return self.pass_over(node);
        }
        self.run_own(node)
    }

    fn run_own(&mut self, node: Node<'r>) -> Result<Value, Halt> {
        match node.kind() {
            Kind::Block | Kind::Statement | Kind::Paren => self.run_all(node.children()),
            Kind::Empty => Ok(Value::Unknown),
            Kind::If => self.run_if(node),
            Kind::While => self.run_one_round(node),
            Kind::Let | Kind::Declarator => self.declare(node),
            Kind::Assign => self.assign(node),
            Kind::Return | Kind::Break | Kind::Continue | Kind::Throw => {
                self.run_all(node.child(Role::Value))?;
                Err(Halt::Jumped)
            }
            Kind::And | Kind::Or | Kind::Not => {
                Ok(Value::Boolean(self.decide(node)?.outcome == Some(true)))
            }
            Kind::Binary => self.operate(node),
            Kind::Literal => Ok(node.text().parse().map_or(Value::Unknown, Value::Boolean)),
            Kind::Name => Ok(self
                .temporaries
                .get(node.text())
                .cloned()
                .unwrap_or(Value::Unknown)),
            Kind::Other if is_tuple(node) => {
                let values = node.children().map(|part| self.run(part));
                Ok(Value::Tuple(values.collect::<Result<_, _>>()?))
            }
            _ => self.pass_over(node),
        }
    }

    fn enter(&mut self, piece: &WrittenPiece) {
        if self
            .trace
            .entered
            .last()
            .is_none_or(|last| last.output != piece.output)
        {
            self.trace.entered.push(*piece);
        }
        self.may_have_left |= self.site.has_elements(piece);
    }

    /// For code of which nothing is known.
    fn pass_over(&mut self, node: Node<'r>) -> Result<Value, Halt> {
        let is_temporary =
            |part: Node<'_>| part.is(Kind::Name) && self.temporaries.contains_key(part.text());
        if self.site.copied_operand(node).is_none() && node.subtree().any(is_temporary) {
            return Err(Halt::NotUnderstood(
                "it uses a temporary in a way that can't be followed",
            ));
        }
        self.may_have_left = true;
        Ok(Value::Unknown)
    }

    fn require_reached(&self) -> Result<(), Halt> {
        if self.may_have_left {
            return Err(Halt::NotUnderstood(
                "nothing shows whether the code after a call or a branch is reached",
            ));
        }
        Ok(())
    }

    /// `node` lies in a copy of one or more conditions of the observed expression.
    fn run_users_conditions(&mut self, node: Node<'r>) -> Result<Value, Halt> {
        if matches!(node.kind(), Kind::And | Kind::Or | Kind::Not | Kind::Paren) {
            return self.run_own(node);
        }
        match self
            .knowledge
            .condition_at(self.site.versions.origin_of(node))
        {
            Some(value) => Ok(Value::Boolean(value?)),
            None => Ok(Value::Unknown),
        }
    }

    /// Evaluates a boolean expression, condition by condition.
    fn decide(&mut self, expression: Node<'r>) -> Result<Step, Halt> {
        let conditions = expression.conditions();
        let mut step = Step::default();
        let mut next = Next::Condition(0);
        while let Next::Condition(index) = next {
            let Value::Boolean(value) = self.run(conditions[index].node)? else {
                return Err(Halt::NotUnderstood(
                    "a new guard doesn't follow from what the rule observes",
                ));
            };
            step = step.with(index, value);
            next = conditions[index].next[usize::from(value)];
        }
        step.outcome = Some(next == Next::Outcome(true));
        Ok(step)
    }

    /// The branch that `owner` takes, of these two.
    fn choose(&mut self, owner: Node<'r>, if_true: Role) -> Result<Option<Node<'r>>, Halt> {
        let guard = owner
            .child(Role::Guard)
            .ok_or(Halt::NotUnderstood("a new guard is missing"))?;
        let end = self.decide(guard)?;
        if self.site.versions.variant.inventory.has_guard(guard) {
            self.require_reached()?;
            self.trace.vectors.push((guard.id, end));
        }
        Ok(owner.child(if end.outcome == Some(true) {
            if_true
        } else {
            Role::Else
        }))
    }

    fn run_if(&mut self, node: Node<'r>) -> Result<Value, Halt> {
        let branch = self.choose(node, Role::Then)?;
        self.run_all(branch)
    }

    /// Each round of the original's loop is a step of its own.
    fn run_one_round(&mut self, node: Node<'r>) -> Result<Value, Halt> {
        if !self.trace.vectors.is_empty()
            || !self.site.original().without_semicolon().is(Kind::While)
        {
            return Err(Halt::NotUnderstood(
                "a new loop doesn't stand in place of the user's",
            ));
        }
        let body = self.choose(node, Role::Body)?;
        self.run_all(body)?;
        Err(Halt::Jumped)
    }

    fn declare(&mut self, declaration: Node<'r>) -> Result<Value, Halt> {
        self.run_all(
            declaration
                .children()
                .filter(|part| part.is(Kind::Declarator)),
        )?;
        let Some(initial) = declaration.child(Role::Value) else {
            return Ok(Value::Unknown);
        };
        let value = self.run(initial)?;
        if let Some(names) = declaration
            .child(Role::Pattern)
            .or(declaration.child(Role::Name))
            && self.site.copied_statements(names).is_none()
        {
            self.bind(names, value);
        }
        Ok(Value::Unknown)
    }

    fn bind(&mut self, pattern: Node<'r>, value: Value) {
        let names: Vec<Node<'r>> = pattern
            .subtree()
            .filter(|part| part.is(Kind::Binding))
            .collect();
        let values = match value {
            Value::Tuple(values) if values.len() == names.len() && is_tuple(pattern) => values,
            value if names.len() == 1 && !pattern.text().contains(['(', '[', '{']) => vec![value],
            _ => vec![Value::Unknown; names.len()],
        };
        self.temporaries
            .extend(names.iter().map(|name| name.text()).zip(values));
    }

    fn assign(&mut self, assignment: Node<'r>) -> Result<Value, Halt> {
        let Some((target, operator, value)) = assignment.operation() else {
            return self.pass_over(assignment);
        };
        if operator != "=" || !self.temporaries.contains_key(target.text()) {
            return self.pass_over(assignment);
        }
        let value = self.run(value)?;
        self.temporaries.insert(target.text(), value);
        Ok(Value::Unknown)
    }

    /// A comparison of observed operands, or one of them plus or minus 1.
    fn operate(&mut self, operation: Node<'r>) -> Result<Value, Halt> {
        let Some((left, operator, right)) = operation.operation() else {
            return self.pass_over(operation);
        };
        let adds_one = right.text() == "1" && self.site.copied_operand(right).is_none();
        Ok(
            match (self.run(left)?, operator.as_str(), self.run(right)?) {
                (Value::Operand(left), operator, Value::Operand(right)) => self
                    .knowledge
                    .compare(left, operator, right)
                    .map_or(Value::Unknown, Value::Boolean),
                (Value::Operand(mut operand), "+" | "-", _) if adds_one && operand.shift == 0 => {
                    operand.shift = if operator == "+" { 1 } else { -1 };
                    Value::Operand(operand)
                }
                _ => Value::Unknown,
            },
        )
    }
}

fn is_tuple(node: Node<'_>) -> bool {
    node.text().starts_with('(') && node.text().ends_with(')') && node.children().count() > 1
}
