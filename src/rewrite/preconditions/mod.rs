//! What a pattern can't say: named preconditions, each of which gives its reason when it refuses.

mod bounds;
mod copies;
mod flags;
mod moves;
mod numbers;
mod own;
mod shapes;
mod temporaries;

use std::sync::Arc;

pub(super) use copies::copyable;
pub(crate) use numbers::Proof;
pub use own::{Precondition, PreconditionCall};

use super::edit::Edit;
use super::pattern::variable;
use super::sites::Surroundings;
use super::values::{Bindings, Value};
use crate::error::Error;
use crate::syntax::{Facts, Node, Span};

/// The values that a precondition binds, or its reason to refuse.
type Verdict<'t> = Result<Vec<Value<'t>>, String>;

struct BuiltIn {
    /// As a rule calls it. What follows `;` is bound by the precondition.
    usage: &'static str,
    about: &'static str,
    run: for<'t> fn(&mut Trial<'t>, &[Value<'t>]) -> Verdict<'t>,
}

macro_rules! built_in {
    ($($run:path, $usage:literal, $about:literal;)*) => { &[$(BuiltIn { usage: $usage, about: $about, run: $run }),*] };
}

const BUILT_IN: &[BuiltIn] = built_in! {
    copies::is_copyable, "copyable($CODE)", "Two copies of the code act as one: it declares no class, static or function. It is asked of all statements that a rule copies.";
    numbers::pure, "pure($X)", "Evaluating the expression twice is harmless.";
    numbers::primitive, "primitive($X, $Y)", "Comparing the two compares numbers, never boxes or a user's type.";
    numbers::common_type, "numbers($X, $Y; $TYPE)", "Both are numbers, and compare alike when held in `$TYPE`.";
    numbers::integers, "integers($X, $Y)", "Both are integers.";
    bounds::bound, "bound($TEST; $X, $PAST, $A)", "The test is `$X >= $A` or `$X <= $A`; `$PAST` is `>` or `<`.";
    bounds::range, "range($LOW, $HIGH)", "The two tests bound one value from both sides.";
    bounds::ordered, "ordered($LOW, $HIGH)", "The bounds of the range are literals, with room between them.";
    bounds::passable, "passable($TEST)", "The bound isn't the limit of its type.";
    flags::flag, "flag($NAME; $VALUE)", "The name is a condition of an `if`, last given a value with a boolean operator.";
    flags::current, "current($NAME, $VALUE)", "The flag holds that value whenever the name is read.";
    flags::unchanged_between, "unchanged_between($VALUE, $NAME)", "The value is pure, and would be the same where the name is read.";
    flags::recorded, "recorded($VALUE; $RECORD)", "Saves each condition of the value as it is evaluated; `$RECORD` is the value in terms of what was saved.";
    moves::keeps_bindings, "keeps_bindings($CODE)", "What the site's guard binds isn't named in the code or after the site.";
    moves::no_bindings, "no_bindings($TEST)", "The test binds no name.";
    moves::no_assignment, "no_assignment($TEST)", "The test assigns to nothing.";
    moves::movable, "movable($STATEMENT)", "The statement can move into a block.";
    moves::declaration, "declaration($STATEMENT; $HEAD, $REST)", "The statement declares one variable; `$HEAD` declares it, and `$REST` gives it its value.";
    moves::splittable, "splittable($STATEMENT)", "The declaration can be parted from its value.";
    moves::after, "after($BRANCH, $CODE; $COPY)", "`$COPY` is the code if the branch can run off its end, else nothing.";
    moves::goes_on, "goes_on($BRANCH)", "The branch can run off its end.";
    moves::hoistable, "hoistable($STATEMENT, $THEN, $ELSE)", "The statement means the same after the two branches as at their ends.";
    shapes::result, "result($X)", "The expression is a boolean operation that is returned or assigned.";
    shapes::leaves_nothing, "leaves_nothing($X)", "No temporary of the expression outlives it.";
    shapes::assigned, "assigned($REST; $NAME, $VALUE)", "The rest of a Java declaration gives the name the value.";
    shapes::self_contained, "self_contained($ARM)", "The case declares nothing for the next, and doesn't run on into it.";
    shapes::alternatives, "alternatives($ARM; $FIRST, $REST, $BODY)", "The arm or case has several alternatives.";
};

impl BuiltIn {
    fn name(&self) -> &'static str {
        self.usage.split('(').next().unwrap_or_default()
    }

    fn inputs(&self) -> usize {
        self.usage
            .split(';')
            .next()
            .unwrap_or_default()
            .matches('$')
            .count()
    }
}

/// Each built-in precondition's usage, and when it holds.
pub(crate) fn precondition_manual() -> impl Iterator<Item = (String, &'static str)> {
    BUILT_IN
        .iter()
        .map(|precondition| (precondition.usage.replace(';', ","), precondition.about))
}

enum Callee {
    BuiltIn(&'static BuiltIn),
    Own(Arc<dyn Precondition>),
}

/// A precondition as a rule calls it.
pub(super) struct Call {
    callee: Callee,
    inputs: Vec<String>,
    outputs: Vec<String>,
}

impl Call {
    /// Adds the variables that it binds to `bound`.
    pub fn parse(
        text: &str,
        bound: &mut Vec<String>,
        own: &[Arc<dyn Precondition>],
    ) -> Result<Self, String> {
        let malformed = || format!("`{text}` is no precondition; expected the form `pure($X)`");
        let (name, arguments) = text
            .trim()
            .strip_suffix(')')
            .and_then(|call| call.split_once('('))
            .ok_or_else(malformed)?;
        let names = arguments
            .split(',')
            .map(|argument| variable(argument.trim()).map(|(name, _)| name.to_owned()));
        let mut inputs: Vec<String> = names.collect::<Option<_>>().ok_or_else(malformed)?;
        let (callee, outputs) = match (
            BUILT_IN
                .iter()
                .find(|precondition| precondition.name() == name),
            own.iter().find(|precondition| precondition.name() == name),
        ) {
            (_, Some(precondition)) => (Callee::Own(precondition.clone()), Vec::new()),
            (Some(precondition), _) if inputs.len() != precondition.usage.matches('$').count() => {
                return Err(format!(
                    "`{text}` should have the form `{}`",
                    precondition.usage.replace(';', ",")
                ));
            }
            (Some(precondition), _) => (
                Callee::BuiltIn(precondition),
                inputs.split_off(precondition.inputs()),
            ),
            (None, None) => {
                let names = BUILT_IN
                    .iter()
                    .map(|precondition| precondition.name())
                    .chain(own.iter().map(|precondition| precondition.name()));
                return Err(Error::unknown("precondition", name, names).to_string());
            }
        };
        if let Some(unbound) = inputs.iter().find(|input| !bound.contains(input)) {
            return Err(format!("`${unbound}` isn't bound by `match`"));
        }
        bound.extend(outputs.iter().cloned());
        Ok(Self {
            callee,
            inputs,
            outputs,
        })
    }

    pub fn run(&self, trial: &mut Trial<'_>) -> Result<(), String> {
        let inputs: Vec<Value<'_>> = self
            .inputs
            .iter()
            .map(|name| trial.bindings.get(name).clone())
            .collect();
        let tree = trial.first().tree;
        match &self.callee {
            Callee::Own(precondition) => {
                let arguments = inputs.iter().map(|input| input.text(tree)).collect();
                precondition.check(&PreconditionCall {
                    language: tree.language,
                    arguments,
                })
            }
            Callee::BuiltIn(precondition) => {
                let values = (precondition.run)(trial, &inputs)?;
                if let Some(items) = trial.chain.take() {
                    trial
                        .bindings
                        .bind_chain(&self.outputs[0], &self.outputs[1], items);
                }
                // The chain's two variables, if any, come first.
                for (name, value) in self.outputs.iter().rev().zip(values.into_iter().rev()) {
                    if !trial.bindings.bind(name, value) {
                        return Err(format!(
                            "the rule's `${name}` would stand for two different things"
                        ));
                    }
                }
                Ok(())
            }
        }
    }
}

/// One form tried at one site, and what its preconditions have asked for.
pub(super) struct Trial<'t> {
    pub nodes: Vec<Node<'t>>,
    pub bindings: Bindings<'t>,
    surroundings: &'t dyn Surroundings,
    /// How many temporaries earlier rewrites have left in the file.
    generation: usize,
    chain: Option<Vec<Node<'t>>>,
    /// Edits outside the site.
    pub side_edits: Vec<Edit>,
    pub proofs: Vec<(Span, Proof)>,
    /// Later statements need a name that the site declares.
    pub declares: bool,
    pub flag_value: Option<usize>,
}

impl<'t> Trial<'t> {
    pub fn new(
        nodes: Vec<Node<'t>>,
        bindings: Bindings<'t>,
        surroundings: &'t dyn Surroundings,
        generation: usize,
    ) -> Self {
        Self {
            nodes,
            bindings,
            surroundings,
            generation,
            chain: None,
            side_edits: Vec::new(),
            proofs: Vec::new(),
            declares: false,
            flag_value: None,
        }
    }

    pub fn first(&self) -> Node<'t> {
        self.nodes[0]
    }

    pub fn span(&self) -> Span {
        Span::new(
            self.first().span().start,
            self.nodes[self.nodes.len() - 1].span().end,
        )
    }

    pub fn facts(&self) -> &'t Facts {
        self.surroundings.facts()
    }

    /// Makes the names of the temporaries that belong to `node` unique in its file.
    pub fn suffix(&self, node: Node<'_>) -> String {
        if self.generation == 0 {
            format!("_{}", node.id)
        } else {
            format!("_{}_{}", node.id, self.generation)
        }
    }
}

/// Passes a precondition that binds nothing.
fn require<'t>(holds: bool, reason: &str) -> Verdict<'t> {
    if holds {
        Ok(Vec::new())
    } else {
        Err(reason.into())
    }
}
