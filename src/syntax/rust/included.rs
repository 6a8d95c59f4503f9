//! Files that are one expression, as `include!` may bring in.

use std::sync::Arc;

use syn::Expr;

use super::Rust;
use super::lowering::Lowering;
use super::reading::parse_items;
use crate::language::Language;
use crate::syntax::questions::{ParseError, Reading};
use crate::syntax::tokens::tokens;
use crate::syntax::tree::Tree;
use crate::syntax::words::is_among;

/// What a file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum FileForm {
    #[default]
    Items,
    /// An expression that runs. It is counted as a closure's body is.
    Value,
    /// An expression that the compiler evaluates, or plain data.
    Constant,
}

impl Tree {
    pub fn form(&self) -> FileForm {
        self.tables.form
    }

    /// Parses another text of the same file.
    pub fn parse_again(&self, text: String) -> Result<Self, ParseError> {
        match self.form() {
            FileForm::Items if self.language == Language::Rust => {
                parse_items(text, self.edition, Arc::clone(&self.tables.macros.project))
            }
            FileForm::Items => self.syntax().parse(text, self.edition),
            form => parse_rust(text, self.edition, form),
        }
    }
}

/// Without a `form`, the text is taken for items, or else for an expression that runs.
pub(crate) fn parse_included(
    text: String,
    edition: u16,
    form: Option<FileForm>,
) -> Result<Tree, ParseError> {
    if let Some(form) = form {
        return parse_rust(text, edition, form);
    }
    parse_rust(text.clone(), edition, FileForm::Items)
        .or_else(|error| parse_rust(text, edition, FileForm::Value).or(Err(error)))
}

fn parse_rust(text: String, edition: u16, mut form: FileForm) -> Result<Tree, ParseError> {
    if form == FileForm::Items {
        return Rust.parse(text, edition);
    }
    let code = text.trim_start_matches('\u{feff}');
    let skipped_bytes = text.len() - code.len();
    let lowered = match syn::parse_str::<Expr>(code) {
        Ok(expression) => {
            if is_data(&expression, code) {
                form = FileForm::Constant;
            }
            let runs = form == FileForm::Value;
            Ok(Lowering::of_expression(&expression, runs, skipped_bytes))
        }
        Err(error) => Err(ParseError {
            line: error.span().start().line as u32,
            message: error.to_string(),
        }),
    };
    proc_macro2::extra::invalidate_current_thread_spans();
    let mut tree = lowered?.into_tree(text, edition);
    tree.tables.form = form;
    Ok(tree)
}

/// Data is a part of the statement that includes it. With a probe it would be no literal, and
/// `&include!(…)` wouldn't live for ever.
fn is_data(expression: &Expr, text: &str) -> bool {
    use Expr::{Array, Lit, Path, Reference, Repeat, Struct, Tuple, Unary};

    let has_shape = matches!(
        expression,
        Array(_) | Lit(_) | Path(_) | Reference(_) | Repeat(_) | Struct(_) | Tuple(_) | Unary(_)
    );
    let mut words = tokens(text, Language::Rust);
    has_shape && !words.any(|word| is_among(word, "if match while for loop | ?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_items_a_value_or_data() {
        let form_of = |text: &str| parse_included(text.into(), 2021, None).map(|tree| tree.form());
        assert_eq!(form_of("const A: u8 = 1;").ok(), Some(FileForm::Items));
        assert_eq!(form_of("n * 2").ok(), Some(FileForm::Value));
        assert_eq!(
            form_of("[if a { 1 } else { 2 }]").ok(),
            Some(FileForm::Value)
        );
        assert_eq!(form_of("&[Some(1), None]").ok(), Some(FileForm::Constant));
        assert_eq!(form_of("fn f( {}").ok(), None);
    }
}
