//! Probes in Rust.

use super::spelling::{Action, Comparison, Dialect, SplitArm, Wrapping, without_line_breaks};
use crate::edit::Edit;
use crate::syntax::{Facts, Kind, Node, Role, Span, tokens};

pub(super) struct Rust {
    pub runtime: &'static str,
}

impl Dialect for Rust {
    fn runtime(&self) -> &'static str {
        self.runtime
    }

    fn statements(&self, actions: &[Action]) -> String {
        let runtime = self.runtime;
        let statement = |action: &Action| match action {
            Action::Set { variable, value } => format!("{variable} = {value}; "),
            Action::Hit {
                slot,
                is_in_loop: true,
            } => format!("{runtime}hit_often({slot}); "),
            Action::Hit {
                slot,
                is_in_loop: false,
            } => format!("{runtime}hit({slot}); "),
            Action::Step { slot } => format!("{runtime}step({slot}); "),
        };
        actions.iter().map(statement).collect()
    }

    fn expression(&self, actions: &[Action], value: bool) -> String {
        format!("{{ {}{value} }}", self.statements(actions))
    }

    fn declare_variable(&self, name: &str) -> String {
        format!("let mut {name} = 0u32; ")
    }

    fn declare_context(&self, name: &str, call: &str) -> String {
        format!("let {name} = {call}; ")
    }

    /// The table is a constant, so a closure that reads the context borrows nothing of its function.
    fn context_from_table(&self, table: &[u32], index: &str) -> Option<String> {
        let entries: Vec<String> = table.iter().map(|it| format!("{it}u32")).collect();
        Some(format!("&(&[{}])[({index}) as usize]", entries.join(", ")))
    }

    fn context_value(&self, context: &str) -> String {
        format!("(*{context})")
    }

    fn around_condition(&self, if_true: &[Action], if_false: &[Action]) -> Wrapping {
        let if_true = self.expression(if_true, true);
        let if_false = self.expression(if_false, false);
        Wrapping {
            open: "(if (".into(),
            close: format!(") {if_true} else {if_false})"),
        }
    }

    fn around_sides(&self, comparison: &Comparison<'_>) -> Wrapping {
        let Comparison {
            variable,
            true_results,
            ..
        } = comparison;
        Wrapping {
            open: format!("{{ {variable} = {}{}(", self.runtime, comparison.function()),
            close: format!("); ({true_results}u32 >> {variable}) & 1 != 0 }}"),
        }
    }

    fn home_of_locals<'t>(&self, node: Node<'t>, _facts: &Facts) -> Option<Node<'t>> {
        if !node.is_in_macro() {
            return node.frame().child(Role::Body);
        }
        // A rule can't name the locals of its caller, and a macro may put its argument into a
        // function of its own. So the locals stand just before the construct that needs them.
        let is_within = |outer: &Node<'_>| {
            !matches!(
                outer.kind(),
                Kind::Macro | Kind::Rule | Kind::Function | Kind::Closure
            )
        };
        let mut round_it = node.ancestors().take_while(is_within);
        round_it.find(|it| {
            matches!(
                it.kind(),
                Kind::If | Kind::While | Kind::Switch | Kind::Block
            )
        })
    }

    fn put_before(&self, statement: Node<'_>, prelude: &str, _facts: &Facts) -> Edit {
        if !statement.is_listed() {
            let (open, close) = if keeps_its_temporaries(statement) {
                (format!("{}block!(", self.runtime), ")")
            } else {
                ("{ ".to_owned(), " }")
            };
            return Edit::around(statement.span(), open + prelude, close);
        }
        // At the end of the line before, it moves no column that a panic or a `Location` would
        // name.
        match line_break_before(statement) {
            Some(gap) => Edit::around(gap, format!(" {}", prelude.trim_end()), ""),
            None => Edit::around(statement.span(), prelude, ""),
        }
    }

    /// Before each arm come others that never match, but set a bit for each alternative that would.
    /// A guard is tried for each of those in turn, so it clears the lowest bit when it fails.
    fn note_alternatives(&self, arms: &[SplitArm<'_>]) -> Vec<Edit> {
        let mut edits = Vec::new();
        for SplitArm {
            arm,
            alternatives,
            variable,
        } in arms
        {
            let mut before = format!("_ if {{ {variable} = 0; false }} => loop {{}}, ");
            for (index, alternative) in alternatives.iter().enumerate() {
                let pattern = without_line_breaks(*alternative);
                before +=
                    &format!("{pattern} if {{ {variable} |= 1 << {index}; false }} => loop {{}}, ");
            }
            edits.push(Edit::around(arm.span(), before, ""));
            if let Some(guard) = arm.child(Role::Guard) {
                let next = format!(") || {{ {variable} &= {variable}.wrapping_sub(1); false }}");
                edits.push(Edit::around(guard.span(), "(", next));
            }
        }
        edits
    }

    fn alternative_index(&self, arm: &SplitArm<'_>) -> String {
        format!("{}.trailing_zeros()", arm.variable)
    }
}

/// Whether a plain block round this macro code could drop its temporaries too soon, as since 2024.
/// The branches of an `if` and the bodies of arms and closures drop theirs anyway.
fn keeps_its_temporaries(code: Node<'_>) -> bool {
    let is_branch = code.parent().is_some_and(|owner| {
        let has_branches = matches!(
            owner.kind(),
            Kind::If | Kind::Arm | Kind::Closure | Kind::Function | Kind::MarkedBlock | Kind::Let
        );
        (has_branches || owner.is_loop())
            && matches!(code.role(), Role::Then | Role::Else | Role::Body)
    });
    code.tree.edition >= 2024 && code.is_in_macro() && !is_branch
}

/// The white space and comments before a statement of a block, if it begins a line.
fn line_break_before(statement: Node<'_>) -> Option<Span> {
    let tree = statement.tree;
    let start = match statement.previous_sibling() {
        // The line of a `//!` has no room after it.
        Some(previous) if previous.is(Kind::Attribute) => return None,
        Some(previous) => previous.span().end,
        None => statement.parent()?.span().start + "{".len(),
    };
    let gap = Span::new(start, statement.span().start);
    let text = tree.text.get(gap.start..gap.end)?;
    (text.contains('\n') && tokens(text, tree.language).next().is_none()).then_some(gap)
}
