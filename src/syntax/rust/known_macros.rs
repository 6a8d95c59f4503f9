//! What well-known macros do with their arguments.

use crate::syntax::words::is_among;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KnownMacro {
    /// Takes tokens that production code never runs, as `stringify!` and `quote!` do.
    Tokens,
    /// Evaluates expressions where it stands, and never shows their text.
    Values,
    /// Evaluates expressions, and prints their text.
    Prints,
    /// Prints the text of its condition, unless it is given a message.
    Ensure,
    /// The same, with the text that the compiler itself writes.
    Assert,
    Matches,
    /// Passes items or statements through.
    Wrapper,
    /// Makes a block of its statements.
    Body,
    /// Declares statics that get their values on first use.
    Statics,
    Select,
    CfgIf,
    CfgSelect,
}

const TOKENS: &str = "asm bitflags cfg column compile_error concat const_assert const_assert_eq \
    const_assert_ne env file global_asm include include_bytes include_str line module_path \
    naked_asm offset_of option_env parse_quote parse_quote_spanned proptest quickcheck quote \
    quote_spanned stringify";
const VALUES: &str = "addr_of addr_of_mut anyhow assert_eq assert_ne bail btreemap btreeset debug \
    debug_assert_eq debug_assert_ne debug_span eprint eprintln error error_span event eyre format \
    format_args format_err hashmap hashset indexmap indexset info info_span join json log panic \
    pin print println ready smallvec span todo trace trace_span try try_join unimplemented \
    unreachable vec warn warn_span write writeln";

impl KnownMacro {
    /// `name` is the last part of the macro's path.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.trim_start_matches("r#") {
            "dbg" => Self::Prints,
            "ensure" => Self::Ensure,
            "assert" | "debug_assert" => Self::Assert,
            "matches" => Self::Matches,
            "lazy_static" | "thread_local" => Self::Statics,
            "select" | "select_biased" => Self::Select,
            "paste" | "pin_project" => Self::Wrapper,
            "defer" | "stream" | "try_stream" => Self::Body,
            "cfg_if" => Self::CfgIf,
            "cfg_select" => Self::CfgSelect,
            name if is_among(name, TOKENS) => Self::Tokens,
            name if is_among(name, VALUES) => Self::Values,
            _ => return None,
        })
    }

    /// `has_message` tells whether the call has a second argument.
    pub fn may_print(self, has_message: bool) -> bool {
        match self {
            Self::Tokens | Self::Prints => true,
            Self::Ensure | Self::Assert => !has_message,
            _ => false,
        }
    }

    /// Whether a project's macro of its name is taken for a copy of it.
    pub fn is_often_copied(self) -> bool {
        matches!(self, Self::CfgIf | Self::Statics)
    }

    /// Whether a call is always an expression, and never a pattern, a type or an item.
    pub fn is_expression(self) -> bool {
        use KnownMacro::{Assert, Ensure, Matches, Prints, Select, Values};

        matches!(self, Values | Prints | Ensure | Assert | Matches | Select)
    }
}
