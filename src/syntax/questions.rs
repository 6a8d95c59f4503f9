//! Every question whose answer differs by language.
//!
//! The questions are grouped by subject. Each language answers a group in the file of that name.

use std::ops::Range;

use super::facts::Facts;
use super::kinds::Precedence;
use super::lexeme::Lexeme;
use super::numbers::{ComparisonType, NumberKind};
use super::tree::{Node, Tree};
use crate::ids::NodeId;

/// One language. Get it from `syntax()` on a language, a tree or a node.
pub(crate) trait Syntax:
    Reading + NameScopes + Flow + Constants + Operands + Rewriting
{
}

#[derive(Debug)]
pub(crate) struct ParseError {
    /// From 1.
    pub line: u32,
    pub message: String,
}

/// Text that makes a whole file of a piece of code.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub before: &'static str,
    pub after: &'static str,
}

/// Code that saves the value of a condition as it is evaluated.
pub(crate) struct Recording {
    /// Declares the variable that takes the value.
    pub declaration: String,
    /// These two go round the condition.
    pub before: String,
    pub after: String,
}

/// How text becomes lines, tokens and a tree.
pub(crate) trait Reading {
    fn parse(&self, text: String, edition: u16) -> Result<Tree, ParseError>;

    /// The token that `text` begins with. The text isn't empty, and has no leading white space.
    fn first_lexeme(&self, text: &str) -> Lexeme;

    /// The offset of each line, as the compiler counts lines.
    fn line_starts(&self, text: &str) -> Vec<usize>;

    /// What stands between the parts of a qualified name.
    fn path_separator(&self) -> &'static str;

    /// Whether the build's `cfg` options can disable code.
    fn has_conditional_compilation(&self) -> bool;

    /// Whether a guard stands without parentheses, so that each branch needs braces.
    fn has_bare_guards(&self) -> bool;

    /// The frames in which a rule's pattern may parse, in the order to try them.
    fn pattern_frames(&self) -> &'static [Frame];

    /// The frames for a rule's example: one for a function, then one for statements.
    fn example_frames(&self) -> &'static [Frame];

    /// How tightly `expression` binds, where this language has a rule of its own for it.
    fn special_precedence(&self, expression: Node<'_>) -> Option<Precedence>;
}

/// What a declaration says of the names that it binds.
pub(crate) trait NameScopes {
    /// The offset from which a local can be named.
    fn scope_start(&self, binding: Node<'_>) -> usize;

    /// The type that is written for this binding alone.
    fn declared_type<'t>(&self, binding: Node<'t>) -> Option<&'t str>;

    /// The value that its declaration gives this binding.
    fn initial_value<'t>(&self, binding: Node<'t>) -> Option<Node<'t>>;

    /// Whether a local may be written, or its name taken over, by the nodes with the ids
    /// `between`, which can run before `read`.
    fn may_change(
        &self,
        binding: Node<'_>,
        between: Range<NodeId>,
        read: Node<'_>,
        facts: &Facts,
    ) -> bool;

    /// Whether `node` is a macro call that may declare or change a local.
    fn is_binding_macro(&self, node: Node<'_>, facts: &Facts) -> bool;
}

/// Where control goes.
pub(crate) trait Flow {
    /// Whether control can run off the end of `statement`.
    fn completes(&self, statement: Node<'_>, facts: &Facts) -> bool;

    /// Whether it holds a loop of which the compiler knows whether it ends, and firmcov doesn't.
    fn has_doubtful_loop(&self, statement: Node<'_>, facts: &Facts) -> bool;

    /// Whether `node` is the value of its block.
    fn is_tail(&self, node: Node<'_>) -> bool;

    /// Whether the compiler evaluates what is directly inside `node`.
    fn is_compile_time(&self, node: Node<'_>) -> bool;

    /// Whether `node` runs as part of the program.
    fn is_run_time(&self, node: Node<'_>) -> bool;
}

/// What a project declares, and what the compiler can evaluate from it.
pub(crate) trait Constants {
    /// Adds the declarations of `trees`, all of this language, to `facts`.
    fn learn(&self, trees: &[&Tree], facts: &mut Facts);

    /// Whether the compiler knows the value of `expression`.
    fn is_constant(&self, expression: Node<'_>, facts: &Facts) -> bool;
}

/// The types of operands, as far as the source shows them.
pub(crate) trait Operands {
    /// Whether an operator on a user's type runs the user's code.
    fn has_operator_overloading(&self) -> bool;

    /// Whether reading this name or field twice is harmless.
    fn is_pure_read(&self, place: Node<'_>, facts: &Facts) -> bool;

    /// Whether this binary operation only compares a reference with null.
    fn is_null_test(&self, operation: Node<'_>) -> bool;

    /// Whether the type `name`, written at `place`, surely is a primitive.
    fn is_primitive_type(&self, name: &str, place: Node<'_>, facts: &Facts) -> bool;

    /// The value of an integer literal, given without its suffix and underscores.
    fn value_of_digits(&self, digits: &str) -> Option<i128>;

    /// The kind of number that the declarations show `operand` to be.
    fn shown_number(&self, operand: Node<'_>, facts: &Facts) -> Option<NumberKind>;

    /// A guess at its kind of number, which the compiler has yet to confirm.
    fn likely_number(&self, operand: Node<'_>, facts: &Facts) -> Option<NumberKind>;

    /// The type of a temporary in which the two sides compare as they do now.
    fn comparison_type(&self, sides: [Node<'_>; 2], facts: &Facts) -> ComparisonType;

    /// Whether one side of `greater >= lesser` is the limit of the other's type.
    fn is_at_limit(&self, greater: Node<'_>, lesser: Node<'_>) -> bool;

    /// The operation that `expression` is, if that surely gives a boolean.
    fn boolean_operation<'t>(&self, expression: Node<'t>) -> Option<Node<'t>>;
}

/// What a rewrite must know before it copies, moves or adds code.
pub(crate) trait Rewriting {
    /// What `node` itself declares that two copies wouldn't share, in words such as "a class".
    fn uncopyable_declaration(&self, node: Node<'_>, facts: &Facts) -> Option<String>;

    /// Whether the type of `expression` is likely to name a closure that is written in it.
    fn names_closure(&self, expression: Node<'_>) -> bool;

    /// Whether `expression` makes a value with a destructor that outlives it.
    fn leaves_temporaries(&self, expression: Node<'_>, facts: &Facts) -> bool;

    /// Whether the temporaries of `statement` outlive the locals of its block.
    fn drops_after_block(&self, statement: Node<'_>, facts: &Facts) -> bool;

    /// Whether nothing of a failed `let` guard would still live if `moved` ran in its `else`.
    fn failed_match_holds_nothing(&self, guard: Node<'_>, moved: Node<'_>, facts: &Facts) -> bool;

    /// Whether `declaration` can be parted from its `value`.
    fn can_part(&self, declaration: Node<'_>, value: Node<'_>, facts: &Facts) -> bool;

    /// The name that comes into scope sooner when `declaration` is parted from its value.
    fn name_declared_sooner<'t>(&self, declaration: Node<'t>) -> Option<&'t str>;

    /// The patterns or constants of an arm that could each have an arm of their own.
    fn alternatives<'t>(&self, arm: Node<'t>) -> Vec<Node<'t>>;

    /// A statement that keeps the compiler from warning that the local `name` is never read.
    fn dummy_read(&self, name: &str) -> Option<String>;

    /// Code that saves a condition, or its negation, in a new local called `name`.
    fn recording(&self, name: &str, negated: bool) -> Recording;
}
