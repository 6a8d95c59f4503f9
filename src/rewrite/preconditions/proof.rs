//! What the compiler is asked to confirm of an operand, where the source doesn't show it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Proof {
    /// Its `==` and its `<` are the built-in ones.
    Number,
    Integer,
}

impl Proof {
    /// The function of the runtime that compiles only for such an operand.
    pub fn function(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Integer => "integer",
        }
    }

    /// The trait of Rust's runtime that the compiler names when it objects.
    pub fn required_trait(self) -> &'static str {
        match self {
            Self::Number => "Number",
            Self::Integer => "Integer",
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Number => "numbers",
            Self::Integer => "integers",
        }
    }
}
