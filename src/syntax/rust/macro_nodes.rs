//! What a tree knows of the macro code in it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::macro_rules::{Definition, ProjectMacros};
use crate::ids::NodeId;
use crate::syntax::kinds::Kind;
use crate::syntax::tree::{Node, Tree};

#[derive(Default)]
pub(in crate::syntax) struct MacroTables {
    /// The macros that the file was lowered with.
    pub(super) project: Arc<ProjectMacros>,
    pub(super) definitions: Vec<Definition>,
    /// The calls of the project's own macros.
    pub(super) own_calls: HashSet<NodeId>,
    /// By the condition of an `assert!` that has no message of its own.
    pub(super) messages: HashMap<NodeId, String>,
    /// By node of the kind `Tokens`.
    pub(super) obstacles: HashMap<NodeId, Obstacle>,
}

/// What keeps probes out of some code in a macro.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    UnknownMacro,
    TokensMatter,
    Assertion,
    Attribute,
    Unreadable,
}

impl Tree {
    /// Whether it defines a macro, or calls one of the project's.
    pub fn has_own_macros(&self) -> bool {
        let macros = &self.tables.macros;
        !macros.definitions.is_empty() || !macros.own_calls.is_empty()
    }

    /// The condition of each `assert!` without a message, and the message that rustc gives it.
    pub fn implied_messages(&self) -> impl Iterator<Item = (Node<'_>, &str)> {
        let messages = self.tables.macros.messages.iter();
        messages.map(|(&condition, message)| (self.node(condition), message.as_str()))
    }
}

impl Node<'_> {
    /// For code that has no nodes of its own: why it can't carry a probe.
    pub fn why_closed(self) -> Option<&'static str> {
        Some(match self.tree.tables.macros.obstacles.get(&self.id)? {
            Obstacle::UnknownMacro => {
                "firmcov doesn't know this macro, which might print or match a probe"
            }
            Obstacle::TokensMatter => "this macro may print or match the tokens of its argument",
            Obstacle::Assertion => {
                "a probe might change the message of this assertion; give it one of its own"
            }
            Obstacle::Attribute => {
                "this code is the argument of an attribute; move it into a function"
            }
            Obstacle::Unreadable => "this part of a macro is no Rust code until it is expanded",
        })
    }

    pub fn is_exported_macro(self) -> bool {
        let exports = |part: Self| {
            part.is(Kind::Attribute) && part.tokens().any(|word| word == "macro_export")
        };
        self.is(Kind::MacroRules) && self.children().any(exports)
    }

    /// Whether only the compiler can tell if it is part of the build: a rule may never be used, and
    /// may drop an argument or put it under a `cfg`. An exported macro is there for other crates.
    pub fn may_be_unexpanded(self) -> bool {
        let own_calls = &self.tree.tables.macros.own_calls;
        let is_in_own_macro = self
            .lineage()
            .any(|outer| outer.is(Kind::Rule) || (outer != self && own_calls.contains(&outer.id)));
        is_in_own_macro && !self.lineage().any(Self::is_exported_macro)
    }

    /// Whether it is part of a constant's value, and not of a function or a closure there.
    pub fn is_in_constant(self) -> bool {
        use Kind::{Closure, Const, Deferred, Function};

        let mut kinds = self.lineage().map(Self::kind);
        kinds.find(|kind| matches!(kind, Const | Function | Closure | Deferred)) == Some(Const)
    }
}
