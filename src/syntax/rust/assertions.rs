//! The message of an `assert!` that has none of its own.
//!
//! rustc prints the condition in its own layout, and would print the probes too. So a probed
//! assertion is given the message that it had. That is known only for a condition of a common form
//! that fits on one line, since rustc's printer breaks longer ones.

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Token};

/// The width of a line in rustc's printer.
const MARGIN: usize = 78;

pub(super) fn message_of(condition: &Expr) -> Option<String> {
    // A metavariable differs between expansions, and braces mean something in a message.
    if source_of(condition)?.contains(['$', '{', '}', '#']) {
        return None;
    }
    let text = printed(condition)?;
    (text.len() <= MARGIN && !text.contains('\n')).then(|| format!("assertion failed: {text}"))
}

fn printed(expression: &Expr) -> Option<String> {
    Some(match expression {
        Expr::Lit(literal) => source_of(literal)?,
        Expr::Path(path) => plain(path)?,
        Expr::Macro(call) => tidy(call)?,
        Expr::Paren(paren) => format!("({})", printed(&paren.expr)?),
        Expr::Array(array) => format!("[{}]", list(&array.elems)?),
        Expr::Tuple(tuple) if tuple.elems.len() != 1 => format!("({})", list(&tuple.elems)?),
        Expr::Try(attempt) => format!("{}?", printed(&attempt.expr)?),
        Expr::Await(wait) => format!("{}.await", printed(&wait.base)?),
        Expr::Unary(unary) => source_of(&unary.op)? + &printed(&unary.expr)?,
        Expr::Cast(cast) => format!("{} as {}", printed(&cast.expr)?, plain(&cast.ty)?),
        Expr::Index(index) => format!("{}[{}]", printed(&index.expr)?, printed(&index.index)?),
        Expr::Field(field) => format!("{}.{}", printed(&field.base)?, plain(&field.member)?),
        Expr::Call(call) => format!("{}({})", printed(&call.func)?, list(&call.args)?),
        Expr::MethodCall(call) => method_call(call)?,
        Expr::Closure(closure) => simple_closure(closure)?,
        Expr::Reference(borrow) => {
            let mark = borrow.mutability.map_or("&", |_| "&mut ");
            format!("{mark}{}", printed(&borrow.expr)?)
        }
        Expr::Binary(binary) => {
            let (left, right) = (printed(&binary.left)?, printed(&binary.right)?);
            format!("{left} {} {right}", source_of(&binary.op)?)
        }
        Expr::Range(range) => {
            let end = |end: &Option<Box<Expr>>| end.as_deref().map_or(Some(String::new()), printed);
            end(&range.start)? + &source_of(&range.limits)? + &end(&range.end)?
        }
        _ => return None,
    })
}

fn method_call(call: &syn::ExprMethodCall) -> Option<String> {
    let generics = call.turbofish.as_ref().map_or(Some(String::new()), plain)?;
    let (receiver, arguments) = (printed(&call.receiver)?, list(&call.args)?);
    Some(format!("{receiver}.{}{generics}({arguments})", call.method))
}

fn simple_closure(closure: &syn::ExprClosure) -> Option<String> {
    if !source_of(closure)?.starts_with('|') {
        return None;
    }
    let inputs: Option<Vec<String>> = closure.inputs.iter().map(plain).collect();
    let body = printed(&closure.body)?;
    Some(format!("|{}| {body}", inputs?.join(", ")))
}

fn list(expressions: &Punctuated<Expr, Token![,]>) -> Option<String> {
    let texts: Option<Vec<String>> = expressions.iter().map(printed).collect();
    Some(texts?.join(", "))
}

fn source_of(code: &impl Spanned) -> Option<String> {
    code.span().source_text()
}

/// A path, a type or a pattern, if it is so simple that rustc prints it as it is written.
fn plain(code: &impl Spanned) -> Option<String> {
    let text = source_of(code)?;
    let mut rest = text.clone();
    for spaced in ["::", ", ", "*const ", "*mut ", "&mut "] {
        rest = rest.replace(spaced, "");
    }
    let is_simple = |letter: char| letter.is_alphanumeric() || "_<>&()[]".contains(letter);
    let has_trailing_comma = [", )", ", >", ", ]"].iter().any(|end| text.contains(end));
    (rest.chars().all(is_simple) && !has_trailing_comma).then_some(text)
}

/// rustc keeps the spaces between a macro's tokens, but for these.
fn tidy(call: &syn::ExprMacro) -> Option<String> {
    const UNTIDY: [&str; 15] = [
        "  ", "\t", "\r", "//", "/*", "( ", "[ ", " )", " ]", " ,", " ;", " .", ". ", " !", " (",
    ];
    let text = source_of(call)?;
    // A space between a mark and a bracket stays, as does one before `!=`.
    let rest = text
        .replace(", (", ",(")
        .replace("| (", "|(")
        .replace(" != ", "!=");
    let is_tidy = !UNTIDY.iter().any(|it| rest.contains(it)) && !rest.contains("! ");
    (is_tidy && plain(&call.mac.path).is_some()).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(condition: &str) -> Option<String> {
        message_of(&syn::parse_str(condition).unwrap())
    }

    #[test]
    fn a_condition_is_laid_out_as_rustc_does() {
        assert_eq!(
            message("v.iter()\n.all(|&x|x>3)&&(a as u32)<size_of::<u8>()").unwrap(),
            "assertion failed: v.iter().all(|&x| x > 3) && (a as u32) < size_of::<u8>()"
        );
    }

    #[test]
    fn a_long_or_unusual_condition_has_no_known_message() {
        assert_eq!(message(&format!("{0} + 1 < {0}", "a".repeat(36))), None);
        assert_eq!(message("matches!(a, Some( 7 ))"), None);
        assert_eq!(message("unsafe { f() } > 1"), None);
    }
}
