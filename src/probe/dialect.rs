//! How each language spells a probe.

use crate::language::Language;
use crate::syntax::Tree;

/// One thing that a probe does. Expressions are integer arithmetic, which both languages spell alike.
#[derive(Clone)]
pub(super) enum Action {
    Set { variable: String, value: String },
    Hit { slot: String, is_in_loop: bool },
}

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    is_rust: bool,
    /// What stands before the name of a function of the runtime.
    pub runtime: &'static str,
}

impl Dialect {
    pub fn of(tree: &Tree) -> Self {
        let runtime = match (tree.language, tree.edition) {
            (Language::Java, _) => "__firmcov.P.",
            (Language::Rust, 2015) => "__firmcov::",
            (Language::Rust, _) => "::__firmcov::",
        };
        Self {
            is_rust: tree.language == Language::Rust,
            runtime,
        }
    }

    pub fn statements(self, actions: &[Action]) -> String {
        let statement = |action: &Action| match action {
            Action::Set { variable, value } => format!("{variable} = {value}; "),
            Action::Hit { slot, .. } if !self.is_rust => format!("{}t({slot}); ", self.runtime),
            Action::Hit {
                slot,
                is_in_loop: true,
            } => format!("{}hit_often({slot}); ", self.runtime),
            Action::Hit { slot, .. } => format!("{}hit({slot}); ", self.runtime),
        };
        actions.iter().map(statement).collect()
    }

    /// An expression that acts, and is then `value`. The compiler knows that value in Java too.
    pub fn expression(self, actions: &[Action], value: bool) -> String {
        if self.is_rust {
            return format!("{{ {}{value} }}", self.statements(actions));
        }
        let operand = |action: &Action| match action {
            Action::Set { variable, value } => format!("{}y({variable} = {value})", self.runtime),
            Action::Hit { slot, .. } => format!("{}t({slot})", self.runtime),
        };
        let operands = actions.iter().map(operand).collect::<Vec<_>>().join(" & ");
        match (actions, value) {
            ([], _) => value.to_string(),
            (_, true) => format!("({operands} || true)"),
            (_, false) => format!("({operands} && false)"),
        }
    }

    /// What goes round a condition to act on its value. The Java form keeps definite assignment either way.
    pub fn around_condition(
        self,
        if_true: &[Action],
        if_false: &[Action],
    ) -> (&'static str, String) {
        let (if_true, if_false) = (
            self.expression(if_true, true),
            self.expression(if_false, false),
        );
        match self.is_rust {
            true => ("(if (", format!(") {if_true} else {if_false})")),
            false => ("((", format!(") && {if_true} || {if_false})")),
        }
    }

    /// What goes round the two sides of a bound, to put its result in `variable` and tell whether it holds.
    pub fn around_bound(self, variable: &str, function: &str) -> (String, String) {
        match self.is_rust {
            true => (
                format!("{{ {variable} = {}{function}(", self.runtime),
                format!("); {variable} != 0 }}"),
            ),
            false => (
                format!("({variable} = {}{function}(", self.runtime),
                ")) != 0".into(),
            ),
        }
    }

    pub fn variable(self, name: &str) -> String {
        if self.is_rust {
            format!("let mut {name} = 0u32; ")
        } else {
            format!("int {name} = 0; ")
        }
    }

    pub fn context(self, name: &str, arguments: &str) -> String {
        format!(
            "{} {name} = {}context({arguments}); ",
            if self.is_rust { "let" } else { "final int" },
            self.runtime
        )
    }

    pub fn context_value(self, name: &str) -> String {
        if self.is_rust {
            format!("(*{name})")
        } else {
            name.into()
        }
    }
}
