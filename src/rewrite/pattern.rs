//! A rule's `match`: ordinary code with holes, and how it is laid over a tree.

use super::values::{Bindings, Value};
use crate::language::Language;
use crate::syntax::{
    self, Kind, Node, Role, Span, Token, TokenKind, Tree, tokens, tokens_and_comments,
};

/// What a hole takes, by the prefix of the name that stands for it while the pattern is parsed.
#[derive(Clone, Copy, PartialEq)]
enum Hole {
    One,
    Statement,
    /// A Rust block, or what follows `else`.
    Branch,
    Run,
}

const PREFIXES: [(Hole, &str); 4] = [
    (Hole::One, "FcOne_"),
    (Hole::Statement, "FcStatement_"),
    (Hole::Branch, "FcBranch_"),
    (Hole::Run, "FcRun_"),
];

/// The name of the variable that a token is, and whether it is a run.
pub(super) fn variable(token: &str) -> Option<(&str, bool)> {
    let (name, is_run) = token
        .strip_prefix("$$$")
        .map_or((token.strip_prefix('$')?, false), |name| (name, true));
    let is_name = name.starts_with(|c: char| c.is_ascii_uppercase()) && !name.contains('$');
    is_name.then_some((name, is_run))
}

pub(super) fn code_tokens(text: &str, language: Language) -> Vec<Token<'_>> {
    tokens_and_comments(text, language)
        .filter(|token| token.kind != TokenKind::Comment)
        .collect()
}

pub(super) struct Pattern {
    tree: Tree,
    /// The expression, or the statements in a row, that it consists of.
    roots: Vec<usize>,
    pub variables: Vec<String>,
}

impl Pattern {
    pub fn parse(text: &str, language: Language) -> Result<Self, String> {
        if let Some(odd) =
            tokens(text, language).find(|word| word.starts_with('$') && variable(word).is_none())
        {
            return Err(format!(
                "`{odd}` is no variable; write `$NAME` or `$$$NAME`, beginning with a capital"
            ));
        }
        let (tree, roots) = parse_with_holes(text, language)?;
        let mut variables: Vec<String> = Vec::new();
        for (name, _) in tokens(text, language).filter_map(variable) {
            if !tree
                .root()
                .subtree()
                .any(|node| hole(node).is_some_and(|(_, found)| found == name))
            {
                return Err(format!(
                    "`${name}` stands where no hole can: inside a type, a path or a macro"
                ));
            }
            variables.push(name.into());
        }
        if roots
            .iter()
            .any(|&root| matches!(hole(tree.node(root)), Some((Hole::Run, _))))
        {
            return Err("a run of statements must stand between braces".into());
        }
        Ok(Self {
            tree,
            roots,
            variables,
        })
    }

    /// The nodes that it matches, from `node` on. With `chains`, `$A && $B` takes the first operand and the rest.
    pub fn matches<'t>(
        &self,
        node: Node<'t>,
        chains: bool,
    ) -> Option<(Vec<Node<'t>>, Bindings<'t>)> {
        let first = self.tree.node(self.roots[0]);
        let is_row = self.roots.len() > 1;
        let begins = if is_row && !first.is(Kind::Statement) {
            node.without_semicolon()
        } else {
            node
        };
        if first.kind() != begins.kind() && hole(first).is_none() || is_row && !node.is_listed() {
            return None;
        }
        let nodes: Vec<Node<'t>> = std::iter::once(node)
            .chain(node.later_siblings())
            .take(self.roots.len())
            .collect();
        let mut matcher = Matcher {
            bindings: Bindings::default(),
            chains,
        };
        let fits = nodes.len() == self.roots.len()
            && self
                .roots
                .iter()
                .zip(&nodes)
                .all(|(&root, &node)| matcher.node(self.tree.node(root), node));
        fits.then_some((nodes, matcher.bindings))
    }
}

/// Parses statements or an expression with variables in them.
pub(super) fn parse_with_holes(
    text: &str,
    language: Language,
) -> Result<(Tree, Vec<usize>), String> {
    let code = with_names_for_holes(text, language);
    let attempt = |before: &str, after: &str| {
        syntax::parse(format!("{before}{code}\n{after}"), language, 2024)
    };
    let parsed = match language {
        Language::Java => attempt("class C { void f() { ", "} }")
            .or_else(|e| attempt("class C { Object o = ", "; }").or(Err(e))),
        Language::Rust => attempt("fn f() { ", "}"),
    };
    let tree = parsed
        .map_err(|error| format!("it is not valid {}: {}", language.name(), error.message))?;
    let holder = tree
        .root()
        .subtree()
        .find(|node| matches!(node.kind(), Kind::Block | Kind::Declarator));
    let inside = holder
        .into_iter()
        .flat_map(Node::children)
        .filter(|node| !node.is(Kind::Binding));
    let roots: Vec<usize> = inside.map(|node| node.id).collect();
    if roots.is_empty() {
        Err("it is empty".into())
    } else {
        Ok((tree, roots))
    }
}

fn with_names_for_holes(text: &str, language: Language) -> String {
    let tokens = code_tokens(text, language);
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let (mut code, mut done) = (String::new(), 0);
    // For each open bracket, whether a statement follows its end.
    let mut brackets: Vec<bool> = Vec::new();
    let mut at_statement = true;
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (word(at.wrapping_sub(1)), word(at + 1));
        let Some((name, is_run)) = variable(token.text) else {
            at_statement = match token.text {
                "(" => {
                    (
                        brackets.push(matches!(before, "if" | "while" | "for")),
                        false,
                    )
                        .1
                }
                ")" => brackets.pop().unwrap_or(false) && language == Language::Java,
                other => matches!(other, "{" | "}" | ";" | "else" | "do"),
            };
            continue;
        };
        let declares = variable(after).is_some() && matches!(word(at + 2), "=" | ";");
        let ends = matches!(after, "" | "}" | "{")
            || after.starts_with(syntax::is_word_part) && !matches!(after, "as" | "instanceof");
        let is_branch = before == "else"
            || after == "else"
            || variable(before).is_some() && !at_statement && ends;
        let stands_alone = at_statement && ends && tokens.len() > 1 && (is_run || !declares);
        let (open, hole, close) = match () {
            () if is_run => ("", Hole::Run, if stands_alone { ";" } else { "" }),
            () if language == Language::Rust && is_branch => ("{ ", Hole::Branch, " }"),
            () if stands_alone => ("", Hole::Statement, ";"),
            () => ("", Hole::One, ""),
        };
        at_statement = !close.is_empty();
        code += &format!(
            "{}{open}{}{name}{close}",
            &text[done..token.span.start],
            PREFIXES[hole as usize].1
        );
        done = token.span.end;
    }
    code + &text[done..]
}

fn hole<'p>(node: Node<'p>) -> Option<(Hole, &'p str)> {
    let text = node.text();
    let (hole, prefix) = PREFIXES
        .into_iter()
        .find(|(_, prefix)| text.contains(prefix))?;
    let bare = match hole {
        Hole::One => text,
        Hole::Statement | Hole::Run => text.trim_end_matches(';'),
        Hole::Branch => text.trim_start_matches("{ ").trim_end_matches(" }"),
    };
    bare.strip_prefix(prefix)
        .filter(|name| name.chars().all(syntax::is_word_part))
        .map(|name| (hole, name))
}

/// The variable that makes up all of a branch.
fn sole_variable<'p>(branch: Node<'p>) -> Option<&'p str> {
    let only = branch
        .children()
        .next()
        .filter(|only| only.next_sibling().is_none() && branch.is(Kind::Block));
    hole(branch)
        .or(only.and_then(hole).filter(|(hole, _)| *hole == Hole::Run))
        .map(|(_, name)| name)
}

struct Matcher<'t> {
    bindings: Bindings<'t>,
    chains: bool,
}

impl<'t> Matcher<'t> {
    fn node(&mut self, pattern: Node<'_>, node: Node<'t>) -> bool {
        if let Some((_, name)) = hole(pattern) {
            return self.bindings.bind(name, Value::Node(node));
        }
        let (pattern, node) = (pattern.without_parens(), node.without_parens());
        let is_branch = matches!(node.role(), Role::Then | Role::Else | Role::Body)
            && !node.is_in(Kind::Closure);
        match pattern.kind() {
            _ if hole(pattern).is_some() => self.node(pattern, node),
            Kind::Block if node.is(Kind::Block) => {
                self.list(pattern, node.children().collect(), node)
            }
            Kind::Block if is_branch && !node.is_in(Kind::Ternary) => {
                self.list(pattern, vec![node], node)
            }
            Kind::If if node.is(Kind::Statement) => self.node(pattern, node.without_semicolon()),
            kind if kind != node.kind() => false,
            Kind::If => [Role::Guard, Role::Then, Role::Else]
                .into_iter()
                .all(|role| match (pattern.child(role), node.child(role)) {
                    (Some(pattern), Some(node)) => self.node(pattern, node),
                    (Some(branch), None) => sole_variable(branch)
                        .is_some_and(|name| self.bindings.bind(name, Value::Absent)),
                    (None, other) => other.is_none(),
                }),
            Kind::And | Kind::Or if self.chains => {
                let names: Vec<&str> = pattern
                    .children()
                    .filter_map(hole)
                    .map(|(_, name)| name)
                    .collect();
                matches!(names[..], [first, rest] if self.bindings.bind_chain(first, rest, node.operands(node.kind())))
            }
            _ if pattern.role() == Role::Arguments => {
                self.list(pattern, node.children().collect(), node)
            }
            _ => self.parts(pattern, node),
        }
    }

    /// The same children, with the same tokens between them.
    fn parts(&mut self, pattern: Node<'_>, node: Node<'t>) -> bool {
        let same_tokens = |ours: Span, theirs: Span| {
            let language = node.tree.language;
            tokens(ours.of(&pattern.tree.text), language)
                .eq(tokens(theirs.of(&node.tree.text), language))
        };
        let (mut ours, mut theirs) = (pattern.span().start, node.span().start);
        let mut children = node.children();
        for part in pattern.children() {
            let Some(child) = children.next() else {
                return false;
            };
            let gaps = (
                Span::new(ours, part.span().start),
                Span::new(theirs, child.span().start.max(theirs)),
            );
            if !same_tokens(gaps.0, gaps.1) || !self.node(part, child) {
                return false;
            }
            (ours, theirs) = (part.span().end, child.span().end);
        }
        children.next().is_none()
            && same_tokens(
                Span::new(ours, pattern.span().end),
                Span::new(theirs, node.span().end),
            )
    }

    fn list(&mut self, pattern: Node<'_>, nodes: Vec<Node<'t>>, holder: Node<'t>) -> bool {
        let patterns: Vec<Node<'_>> = pattern.children().collect();
        match sole_variable(pattern) {
            Some(name) => self.bindings.bind(
                name,
                Value::Run {
                    nodes,
                    whole: Some(holder),
                },
            ),
            None => self.row(&patterns, &nodes),
        }
    }

    fn row(&mut self, patterns: &[Node<'_>], nodes: &[Node<'t>]) -> bool {
        let Some((&first, rest)) = patterns.split_first() else {
            return nodes.is_empty();
        };
        let Some((Hole::Run, name)) = hole(first) else {
            return nodes.first().is_some_and(|&node| self.node(first, node))
                && self.row(rest, &nodes[1..]);
        };
        let is_last_run = !rest
            .iter()
            .any(|later| matches!(hole(*later), Some((Hole::Run, _))));
        let most = nodes
            .len()
            .saturating_sub(if is_last_run { rest.len() } else { 0 });
        (if is_last_run { most } else { 0 }..=most).any(|taken| {
            let before = self.bindings.clone();
            let run = Value::Run {
                nodes: nodes[..taken].to_vec(),
                whole: None,
            };
            let fits = self.bindings.bind(name, run) && self.row(rest, &nodes[taken..]);
            if !fits {
                self.bindings = before;
            }
            fits
        })
    }
}
