//! What well-known macros do with their arguments.

use crate::syntax::words::is_among;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KnownMacro {
    /// Takes tokens that the program never runs, as `stringify!` and `quote!` do.
    Tokens,
    /// Evaluates expressions where it stands, and never shows their text.
    Values,
    Matches,
}

const TOKENS: &str = "cfg column compile_error concat env file include include_bytes include_str \
    line module_path offset_of option_env parse_quote parse_quote_spanned quote quote_spanned \
    stringify";
const VALUES: &str = "addr_of addr_of_mut anyhow assert_eq assert_ne bail debug debug_assert_eq \
    debug_assert_ne debug_span eprint eprintln error error_span event eyre format format_args \
    format_err info info_span join json log panic pin print println ready span todo trace \
    trace_span try try_join unimplemented unreachable vec warn warn_span write writeln";

impl KnownMacro {
    /// `name` is the last part of the macro's path.
    pub fn named(name: &str) -> Option<Self> {
        match name.trim_start_matches("r#") {
            "matches" => Some(Self::Matches),
            name if is_among(name, TOKENS) => Some(Self::Tokens),
            name if is_among(name, VALUES) => Some(Self::Values),
            _ => None,
        }
    }
}
