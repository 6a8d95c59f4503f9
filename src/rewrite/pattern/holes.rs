//! Makes code with variables fit for a parser, and finds the variables again in its tree.
//!
//! Each variable is replaced by a name whose prefix tells what it takes. So `if $A { $$$B }` is
//! parsed as `if FcOne_A { FcRun_B; }`.

use super::rule_code::{RuleCode, variable};
use crate::ids::NodeId;
use crate::language::Language;
use crate::syntax::{self, Kind, Node, Tree, is_word_part};

/// Rules are written in the latest edition of Rust.
const EDITION: u16 = 2024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum HoleKind {
    One,
    Statement,
    /// A block, or what follows `else`, where branches need braces.
    Branch,
    /// Any number of statements or arguments.
    Run,
}

impl HoleKind {
    const ALL: [Self; 4] = [Self::One, Self::Statement, Self::Branch, Self::Run];

    fn prefix(self) -> &'static str {
        match self {
            Self::One => "FcOne_",
            Self::Statement => "FcStatement_",
            Self::Branch => "FcBranch_",
            Self::Run => "FcRun_",
        }
    }
}

/// A node of a pattern that stands for a variable.
#[derive(Clone, Copy)]
pub(super) struct Hole<'p> {
    pub kind: HoleKind,
    pub name: &'p str,
}

impl<'p> Hole<'p> {
    pub fn of(node: Node<'p>) -> Option<Self> {
        let text = node.text();
        let kind = HoleKind::ALL
            .into_iter()
            .find(|kind| text.contains(kind.prefix()))?;
        let bare = match kind {
            HoleKind::One => text,
            HoleKind::Statement | HoleKind::Run => text.trim_end_matches(';'),
            HoleKind::Branch => text.trim_start_matches("{ ").trim_end_matches(" }"),
        };

        let name = bare.strip_prefix(kind.prefix())?;
        name.chars()
            .all(is_word_part)
            .then_some(Self { kind, name })
    }

    /// The hole that `node` is, if that takes a run.
    pub fn run(node: Node<'p>) -> Option<Self> {
        Self::of(node).filter(|hole| hole.kind == HoleKind::Run)
    }
}

/// Parses statements or an expression with variables in them. Gives the tree, and the ids of the
/// statements or of the expression.
pub(in crate::rewrite) fn parse_with_holes(
    text: &str,
    language: Language,
) -> Result<(Tree, Vec<NodeId>), String> {
    let code = with_names_for_holes(&RuleCode::new(text, language));
    let tree = parse_in_frame(&code, language)
        .map_err(|cause| format!("it is not valid {}: {cause}", language.name()))?;

    // The frame is a function's body, or the declaration of a field.
    let holder = tree
        .root()
        .subtree()
        .find(|node| matches!(node.kind(), Kind::Block | Kind::Declarator));
    let roots: Vec<NodeId> = holder
        .into_iter()
        .flat_map(Node::children)
        .filter(|node| !node.is(Kind::Binding))
        .map(|node| node.id)
        .collect();
    if roots.is_empty() {
        return Err("it is empty".into());
    }
    Ok((tree, roots))
}

/// If no frame fits, the error is that of the first.
fn parse_in_frame(code: &str, language: Language) -> Result<Tree, String> {
    let mut first_error = None;
    for frame in language.syntax().pattern_frames() {
        let text = format!("{}{code}{}", frame.before, frame.after);
        match syntax::parse(text, language, EDITION) {
            Ok(tree) => return Ok(tree),
            Err(error) => first_error = first_error.or(Some(error.message)),
        }
    }
    Err(first_error.unwrap_or_default())
}

fn with_names_for_holes(code: &RuleCode<'_>) -> String {
    let has_bare_guards = code.language.syntax().has_bare_guards();
    let mut result = String::new();
    let mut copied_until = 0;
    // For each open parenthesis, whether a statement follows where it closes.
    let mut parentheses: Vec<bool> = Vec::new();
    let mut at_statement = true;

    for (index, token) in code.tokens.iter().enumerate() {
        if let Some((name, is_run)) = variable(token.text) {
            let stand_in = stand_in(code, index, name, is_run, at_statement);
            at_statement = stand_in.ends_with([';', '}']);
            result.push_str(&code.text[copied_until..token.span.start]);
            result.push_str(&stand_in);
            copied_until = token.span.end;
        } else if token.text == "(" {
            let opens_guard = matches!(code.word_before(index), "if" | "while" | "for");
            parentheses.push(opens_guard && !has_bare_guards);
            at_statement = false;
        } else if token.text == ")" {
            at_statement = parentheses.pop().unwrap_or(false);
        } else {
            at_statement = matches!(token.text, "{" | "}" | ";" | "else" | "do");
        }
    }
    result.push_str(&code.text[copied_until..]);
    result
}

/// The code that takes the place of the variable at `index`.
fn stand_in(
    code: &RuleCode<'_>,
    index: usize,
    name: &str,
    is_run: bool,
    at_statement: bool,
) -> String {
    let before = code.word_before(index);
    let after = code.word(index + 1);
    let word_follows = after.starts_with(is_word_part) && !matches!(after, "as" | "instanceof");
    let ends_here = word_follows || matches!(after, "" | "}" | "{");
    let stands_alone = at_statement && ends_here && code.tokens.len() > 1;

    if is_run {
        let semicolon = if stands_alone { ";" } else { "" };
        return format!("{}{name}{semicolon}", HoleKind::Run.prefix());
    }

    // As `$THEN` does in `if $TEST $THEN`.
    let follows_guard = variable(before).is_some() && !at_statement && ends_here;
    let is_branch = before == "else" || after == "else" || follows_guard;
    if is_branch && code.language.syntax().has_bare_guards() {
        return format!("{{ {}{name} }}", HoleKind::Branch.prefix());
    }

    // As `$TYPE` is in `$TYPE $NAME = 1;`.
    let is_type = variable(after).is_some() && matches!(code.word(index + 2), "=" | ";");
    if stands_alone && !is_type {
        return format!("{}{name};", HoleKind::Statement.prefix());
    }
    format!("{}{name}", HoleKind::One.prefix())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_beside_a_variable_tell_what_it_takes() {
        let rust = RuleCode::new("if $A $B else { $$$C }", Language::Rust);
        assert_eq!(
            with_names_for_holes(&rust),
            "if FcOne_A { FcBranch_B } else { FcRun_C; }"
        );

        let java = RuleCode::new("if ($A) $B $T $N = f($$$C);", Language::Java);
        let expected = "if (FcOne_A) FcStatement_B; FcOne_T FcOne_N = f(FcRun_C);";
        assert_eq!(with_names_for_holes(&java), expected);
    }
}
