//! The vocabulary that both languages are lowered to.

/// What a node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Module,
    /// A Java type, or a Rust `impl` or trait.
    Class,
    /// What stands between a Java type's braces, or in a branch of `cfg_if!`.
    Members,
    Function,
    /// Java's `static { }`.
    Initialiser,
    Field,
    /// Any other Rust item.
    Item,
    MacroRules,
    /// What one rule of a `macro_rules!` expands to.
    Rule,
    /// A rule's `$name` or `$($tokens)*` in the place of an expression, a block or statements.
    Metavariable,
    /// Statements in a macro that have no braces of their own.
    Statements,
    /// Code that a macro among items runs at some later time, such as a lazy static's value.
    Deferred,
    /// Code in a macro that has no nodes, and so no probes.
    Tokens,
    /// Rust code that the compiler evaluates.
    Const,
    /// A closure, a lambda or an `async` block.
    Closure,
    Parameter,
    Block,
    /// A Rust block behind `unsafe` or a label.
    MarkedBlock,
    Labelled,
    /// A declaration of locals.
    Let,
    Declarator,
    /// An expression and its semicolon.
    Statement,
    Empty,
    /// Java's `this(...)` and `super(...)`.
    ConstructorCall,
    If,
    While,
    Do,
    For,
    ForEach,
    Loop,
    Switch,
    /// An arm with an arrow.
    Arm,
    /// Java's labels with colons, and the statements after them.
    Group,
    CaseLabel,
    Try,
    Catch,
    Finally,
    Synchronized,
    Assert,
    Return,
    Throw,
    Break,
    Continue,
    Yield,
    Ternary,
    And,
    Or,
    Not,
    Paren,
    /// Rust's `let` in a guard.
    LetTest,
    InstanceOf,
    Binary,
    Unary,
    Borrow,
    Assign,
    Cast,
    Call,
    /// Java's `new`, and Rust's struct literal.
    New,
    Member,
    Index,
    /// Rust's `value?`.
    Question,
    /// A Rust range, as an expression or as a pattern.
    Range,
    /// A macro call. Its children are its name, and the code among its arguments.
    Macro,
    /// A variable, or a Rust path.
    Name,
    Literal,
    /// A name where it is declared.
    Binding,
    /// A name that is no variable.
    Word,
    Pattern,
    /// A Rust pattern of the form `a | b`.
    Alternatives,
    Type,
    Modifiers,
    Attribute,
    Other,
}

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    None,
    Guard,
    Then,
    Else,
    Body,
    Left,
    Right,
    Name,
    Type,
    Value,
    Receiver,
    Arguments,
    Parameters,
    Pattern,
}

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    /// There is no operator, so parentheses are never needed.
    None,
    /// Assignments, closures, ranges and `?:`.
    Assignment,
    Or,
    And,
    /// Bit operators share this level, since the languages order them differently.
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    /// Tighter than any operand that has an operator of its own.
    Tightest,
}
