//! What the compiler is asked to confirm of an operand, where the source doesn't show it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

    /// When it objects, rustc names a trait of the runtime, and javac the function.
    pub fn is_named_in(self, compiler_message: &str) -> bool {
        let required_trait = match self {
            Self::Number => "Number",
            Self::Integer => "Integer",
        };
        compiler_message.contains(required_trait)
            || compiler_message.contains(&format!("{}(", self.function()))
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Number => "numbers",
            Self::Integer => "integers",
        }
    }
}
