//! The built-in preconditions, by the names that rule files call them.

use super::trial::{Trial, Verdict};
use super::{bounds, copies, declarations, flags, moves, numbers, shapes};
use crate::rewrite::values::Value;

pub(super) struct BuiltIn {
    /// As a rule calls it, but with a `;` before the variables that the precondition binds.
    signature: &'static str,
    /// When it holds.
    about: &'static str,
    /// Takes the values of the other variables.
    pub run: for<'t> fn(&mut Trial<'t>, &[Value<'t>]) -> Verdict<'t>,
}

impl BuiltIn {
    pub fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    /// As a rule calls it.
    pub fn usage(&self) -> String {
        self.signature.replace(';', ",")
    }

    pub fn argument_count(&self) -> usize {
        self.signature.matches('$').count()
    }

    /// How many of its arguments it reads. It binds the rest.
    pub fn input_count(&self) -> usize {
        let inputs = self.signature.split(';').next().unwrap_or_default();
        inputs.matches('$').count()
    }
}

/// Each built-in precondition's usage, and when it holds.
pub(crate) fn precondition_manual() -> impl Iterator<Item = (String, &'static str)> {
    BUILT_IN
        .iter()
        .map(|built_in| (built_in.usage(), built_in.about))
}

pub(super) const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        signature: "copyable($CODE)",
        about: "Two copies of the code act as one: it declares no class, static or function. It \
            is asked of all statements that a rule copies.",
        run: copies::is_copyable,
    },
    BuiltIn {
        signature: "pure($X)",
        about: "Evaluating the expression twice is harmless.",
        run: numbers::pure,
    },
    BuiltIn {
        signature: "primitive($X, $Y)",
        about: "Comparing the two compares numbers, never boxes or a user's type.",
        run: numbers::primitive,
    },
    BuiltIn {
        signature: "numbers($X, $Y; $TYPE)",
        about: "Both are numbers, and compare alike when held in `$TYPE`.",
        run: numbers::common_type,
    },
    BuiltIn {
        signature: "integers($X, $Y)",
        about: "Both are integers.",
        run: numbers::integers,
    },
    BuiltIn {
        signature: "bound($TEST; $X, $PAST, $A)",
        about: "The test is `$X >= $A` or `$X <= $A`; `$PAST` is `>` or `<`.",
        run: bounds::bound,
    },
    BuiltIn {
        signature: "range($LOW, $HIGH)",
        about: "The two tests bound one value from both sides.",
        run: bounds::range,
    },
    BuiltIn {
        signature: "ordered($LOW, $HIGH)",
        about: "The bounds of the range are literals, with room between them.",
        run: bounds::ordered,
    },
    BuiltIn {
        signature: "passable($TEST)",
        about: "The bound isn't the limit of its type.",
        run: bounds::passable,
    },
    BuiltIn {
        signature: "flag($NAME; $VALUE)",
        about: "The name is a condition of an `if`, last given a value with a boolean operator.",
        run: flags::flag,
    },
    BuiltIn {
        signature: "current($NAME, $VALUE)",
        about: "The flag holds that value whenever the name is read.",
        run: flags::current,
    },
    BuiltIn {
        signature: "unchanged_between($VALUE, $NAME)",
        about: "The value is pure, and would be the same where the name is read.",
        run: flags::unchanged_between,
    },
    BuiltIn {
        signature: "recorded($VALUE; $RECORD)",
        about: "Saves each condition of the value as it is evaluated; `$RECORD` is the value in \
            terms of what was saved.",
        run: flags::recorded,
    },
    BuiltIn {
        signature: "keeps_bindings($CODE)",
        about: "What the site's guard binds isn't named in the code or after the site.",
        run: moves::keeps_bindings,
    },
    BuiltIn {
        signature: "no_bindings($TEST)",
        about: "The test binds no name.",
        run: moves::no_bindings,
    },
    BuiltIn {
        signature: "no_assignment($TEST)",
        about: "The test assigns to nothing.",
        run: moves::no_assignment,
    },
    BuiltIn {
        signature: "movable($STATEMENT)",
        about: "The statement can move into a block.",
        run: moves::movable,
    },
    BuiltIn {
        signature: "declaration($STATEMENT; $HEAD, $REST)",
        about: "The statement declares one variable; `$HEAD` declares it, and `$REST` gives it \
            its value.",
        run: declarations::declaration,
    },
    BuiltIn {
        signature: "splittable($STATEMENT)",
        about: "The declaration can be parted from its value.",
        run: declarations::splittable,
    },
    BuiltIn {
        signature: "after($BRANCH, $CODE; $COPY)",
        about: "`$COPY` is the code if the branch can run off its end, else nothing.",
        run: moves::after,
    },
    BuiltIn {
        signature: "enclosed($BRANCH; $CODE)",
        about: "`$CODE` is the branch in braces, so that more can follow it. One that ends in an \
            `if` and declares nothing gets none, so that a later step can move code into that `if`.",
        run: moves::enclosed,
    },
    BuiltIn {
        signature: "goes_on($BRANCH)",
        about: "The branch can run off its end.",
        run: moves::goes_on,
    },
    BuiltIn {
        signature: "hoistable($STATEMENT, $THEN, $ELSE)",
        about: "The statement means the same after the two branches as at their ends.",
        run: moves::hoistable,
    },
    BuiltIn {
        signature: "result($X)",
        about: "The expression is a boolean operation that is returned or assigned.",
        run: shapes::result,
    },
    BuiltIn {
        signature: "leaves_nothing($X)",
        about: "No temporary of the expression outlives it.",
        run: shapes::leaves_nothing,
    },
    BuiltIn {
        signature: "assigned($REST; $NAME, $VALUE)",
        about: "The rest of a Java declaration gives the name the value.",
        run: shapes::assigned,
    },
    BuiltIn {
        signature: "self_contained($ARM)",
        about: "The case declares nothing for the next, and doesn't run on into it.",
        run: shapes::self_contained,
    },
    BuiltIn {
        signature: "alternatives($ARM; $FIRST, $REST, $BODY)",
        about: "The arm or case has several alternatives.",
        run: shapes::alternatives,
    },
];
