//! What a language must be able to write, for its sources to carry probes.

use crate::edit::Edit;
use crate::rewrite::Resolution;
use crate::syntax::{Facts, Node};

/// One thing that a probe does. Values are integer arithmetic, which both languages spell alike.
#[derive(Clone)]
pub(crate) enum Action {
    Set {
        variable: String,
        value: String,
    },
    Hit {
        slot: String,
        is_in_loop: bool,
    },
    /// A hit that also counts against the budget of steps.
    Step {
        slot: u32,
    },
}

/// A comparison whose operator gives way to a function of the runtime.
pub(crate) struct Comparison<'c> {
    pub operator: &'c str,
    pub resolution: Resolution,
    pub has_primitive_side: bool,
    /// Takes the function's result.
    pub variable: &'c str,
    /// Bit `i` is set if result `i` makes the comparison true.
    pub true_results: u32,
    /// Says that the sides are equal. Rust's probe of that case goes round the sides instead.
    pub bound_slot: Option<u32>,
}

impl Comparison<'_> {
    pub fn function(&self) -> &'static str {
        match self.resolution {
            Resolution::Order => "order",
            Resolution::Difference => "difference",
        }
    }
}

/// An arm of which a variant makes one for each alternative.
pub(crate) struct SplitArm<'t> {
    pub arm: Node<'t>,
    pub alternatives: Vec<Node<'t>>,
    /// An integer that is the arm's own, and starts at 0.
    pub variable: String,
}

/// The text that goes before and after some code.
pub(crate) struct Wrapping {
    pub open: String,
    pub close: String,
}

pub(crate) trait Dialect {
    /// What stands before the name of a function of the runtime.
    fn runtime(&self) -> &'static str;

    fn statements(&self, actions: &[Action]) -> String;

    /// An expression that acts, and is then `value`.
    fn expression(&self, actions: &[Action], value: bool) -> String;

    /// Declares an integer that starts at 0.
    fn declare_variable(&self, name: &str) -> String;

    /// Declares a constant for the result of a `call` of the runtime's `context`.
    fn declare_context(&self, name: &str, call: &str) -> String;

    /// Takes the place of that call, in a language where no compiler would inline it.
    fn context_from_table(&self, _table: &[u32], _index: &str) -> Option<String> {
        None
    }

    /// The integer in such a constant, or call.
    fn context_value(&self, context: &str) -> String;

    /// Acts on the value of a condition, and leaves that value as it is.
    fn around_condition(&self, if_true: &[Action], if_false: &[Action]) -> Wrapping;

    /// The same for this very condition, which may need more than a wrapping.
    fn probe_condition(
        &self,
        condition: Node<'_>,
        if_true: &[Action],
        if_false: &[Action],
    ) -> Edit {
        let wrapping = self.around_condition(if_true, if_false);
        Edit::around(condition.span(), wrapping.open, wrapping.close)
    }

    /// Goes round the two sides of a comparison, and has the comparison's value.
    fn around_sides(&self, comparison: &Comparison<'_>) -> Wrapping;

    /// The body at whose start a local for `node` can be declared.
    fn home_of_locals<'t>(&self, node: Node<'t>, facts: &Facts) -> Option<Node<'t>>;

    /// Why a statement can't carry a probe, if it can't.
    fn why_unprobed(&self, _statement: Node<'_>, _facts: &Facts) -> Option<&'static str> {
        None
    }

    /// The probe of a statement before which nothing may stand; `None` for any other.
    fn probe_within(&self, _statement: Node<'_>, _hits: &[Action], _facts: &Facts) -> Option<Edit> {
        None
    }

    /// Has `prelude`, some statements, run just before `statement`.
    fn put_before(&self, statement: Node<'_>, prelude: &str, facts: &Facts) -> Edit;

    /// Tells the runtime while a member runs code that no test calls, as a static initialiser does.
    fn mark_initialiser(&self, _member: Node<'_>) -> Option<Edit> {
        None
    }

    /// Finds out which alternative matches in each of these arms, which are those of one switch.
    fn note_alternatives(&self, arms: &[SplitArm<'_>]) -> Vec<Edit>;

    /// The index of that alternative, for the arm's guard and the start of its body.
    fn alternative_index(&self, arm: &SplitArm<'_>) -> String;

    /// What the body must do once it has read that index.
    fn forget_alternative(&self, _arm: &SplitArm<'_>) -> String {
        String::new()
    }
}

/// The code on one line, since probes add none.
pub(super) fn without_line_breaks(node: Node<'_>) -> String {
    if node.text().contains(['\n', '\r']) {
        node.one_line()
    } else {
        node.text().to_owned()
    }
}
