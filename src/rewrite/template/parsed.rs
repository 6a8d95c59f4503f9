//! A template that has been parsed, and the brackets that go round all of it at a site.

use super::filler::Filler;
use super::parts::{TemplatePart, as_code, parse_parts};
use crate::edit::Piece;
use crate::language::Language;
use crate::rewrite::precedence::precedence_of;
use crate::rewrite::values::{Bindings, Value};
use crate::syntax::{Kind, Node, Precedence, Role, tokens};

pub(in crate::rewrite) struct Template {
    parts: Vec<TemplatePart>,
    /// It is one `if`, loop or block, which can follow an `else` or a label.
    is_one_statement: bool,
}

struct Brackets {
    open: &'static str,
    close: &'static str,
}

impl Template {
    pub fn parse(text: &str, repeat: Option<&str>, language: Language) -> Result<Self, String> {
        let text = text.trim();
        let parts = match repeat {
            None => parse_parts(text, language),
            Some(repeat) => {
                let (before, after) = text
                    .split_once(repeat)
                    .ok_or("`repeat` must be a part of `replace`")?;
                let mut parts = parse_parts(before, language);
                parts.push(TemplatePart::Repeat(parse_parts(repeat, language)));
                parts.extend(parse_parts(after, language));
                parts
            }
        };
        let is_one_statement = is_one_statement(&as_code(text), language);
        Ok(Self {
            parts,
            is_one_statement,
        })
    }

    /// What replaces `site`. `suffix` makes its temporaries unique.
    pub fn fill(
        &self,
        site: Node<'_>,
        bindings: &Bindings<'_>,
        suffix: &str,
    ) -> Result<Vec<Piece>, String> {
        let mut filler = Filler::new(&self.parts, bindings, suffix);
        let brackets = self.brackets(site, bindings).unwrap_or(Brackets {
            open: "",
            close: "",
        });
        filler.text(brackets.open);
        filler.parts(&self.parts, 0)?;
        filler.text(brackets.close);
        Ok(filler.into_pieces())
    }

    fn brackets(&self, site: Node<'_>, bindings: &Bindings<'_>) -> Option<Brackets> {
        if site.is_listed() {
            return None;
        }
        if is_statement(site) {
            // Java's `if (a) if (b) A; else B;` would hand `B` to the wrong `if`.
            let may_take_an_else = site.role() == Role::Then;
            // After Java's `case 1 ->` no other statement may stand bare.
            let follows_arrow =
                site.is_in(Kind::Arm) && matches!(site.kind(), Kind::Statement | Kind::Throw);
            let needs_braces = !self.is_one_statement || may_take_an_else || follows_arrow;
            return needs_braces.then_some(Brackets {
                open: "{ ",
                close: " }",
            });
        }
        let needs_parentheses = is_operand(site) && !self.is_atom(bindings);
        needs_parentheses.then_some(Brackets {
            open: "(",
            close: ")",
        })
    }

    /// Whether it is one variable, which stands for an expression without an operator.
    fn is_atom(&self, bindings: &Bindings<'_>) -> bool {
        if let [TemplatePart::Variable { name, .. }] = &self.parts[..]
            && let Value::Node(node) = bindings.get(name)
        {
            return precedence_of(node.without_parens()) == Precedence::None;
        }
        false
    }
}

fn is_statement(site: Node<'_>) -> bool {
    use Kind::{Block, If, Return, Statement, Throw, Try};

    site.is_loop() || matches!(site.kind(), If | Statement | Block | Return | Throw | Try)
}

fn is_operand(site: Node<'_>) -> bool {
    let Some(parent) = site.parent() else {
        return false;
    };
    precedence_of(parent) > Precedence::Assignment
        || parent.is(Kind::Ternary)
        || site.role() == Role::Receiver
}

fn is_one_statement(code: &str, language: Language) -> bool {
    let words: Vec<&str> = tokens(code, language).collect();
    if !matches!(words[..], ["if" | "{" | "while" | "for", ..]) {
        return false;
    }

    let mut depth = 0;
    for pair in words.windows(2) {
        match pair[0] {
            "{" | "(" => depth += 1,
            "}" | ")" => depth -= 1,
            _ => {}
        }
        let ends_statement = depth == 0 && matches!(pair[0], "}" | ";");
        if ends_statement && pair[1] != "else" {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::pattern::Pattern;
    use crate::rewrite::values::spelled;
    use crate::syntax::testing::{last_with_text, rust};

    /// Rewrites `site`, which is a part of `body`.
    fn replaced(pattern: &str, template: &str, body: &str, site: &str) -> String {
        let tree = rust(&format!("fn f() {{ {body} }}"));
        let site = last_with_text(&tree, site);
        let (_, bindings) = Pattern::parse(pattern, Language::Rust)
            .unwrap()
            .matches(site, false)
            .unwrap();
        let template = Template::parse(template, None, Language::Rust).unwrap();
        spelled(&template.fill(site, &bindings, "_1").unwrap(), &tree)
    }

    #[test]
    fn operands_and_the_whole_get_the_parentheses_that_they_need() {
        assert_eq!(
            replaced("g($A)", "$A * 2", "-g(a + b)", "g(a + b)"),
            "((a + b) * 2)"
        );
        assert_eq!(replaced("g($A)", "$A", "-g(a)", "g(a)"), "a");
    }

    #[test]
    fn an_empty_run_takes_its_comma_along() {
        assert_eq!(
            replaced("g($A, $$$B)", "h($A, $$$B)", "g(a)", "g(a)"),
            "h(a)"
        );
    }
}
