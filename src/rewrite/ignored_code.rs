//! The code that begins on the line which a `firmcov: ignore` comment speaks of.

use crate::coverage::IgnoredKind;
use crate::syntax::{Kind, Node, Role, Span, Tree};

pub(crate) struct TargetCode {
    /// Of the first thing that begins on the line.
    pub kind: IgnoredKind,
    /// The line itself, then each function, arm or statement that begins on it.
    pub code: Vec<Span>,
    /// What the guards and patterns in that code choose between. A comment on a guard that can't
    /// be false shouldn't hide the tested code under it, so these may stay counted.
    pub branches: Vec<Span>,
}

impl TargetCode {
    /// `line` spans the tokens of one line.
    pub(super) fn on_line(tree: &Tree, line: Span) -> Self {
        let mut target = Self {
            kind: IgnoredKind::Line,
            code: vec![line],
            branches: Vec::new(),
        };
        let mut taken_until = 0;
        let nodes = tree.root().subtree();
        for node in nodes.take_while(|node| node.span().start < line.end) {
            let span = node.span();
            if span.end <= line.start || span.start < taken_until {
                continue;
            }
            let Some(kind) = kind_of(node).filter(|_| line.start <= beginning_ends(node)) else {
                continue;
            };
            if target.code.len() == 1 {
                target.kind = kind;
            }
            target.code.push(span);
            if kind != IgnoredKind::Function {
                add_branches(node, &mut target.branches);
            }
            taken_until = span.end;
        }
        target
    }

    /// Whether `offset` is set aside whatever the tests do.
    pub fn surely_holds(&self, offset: usize) -> bool {
        let is_among = |spans: &[Span]| spans.iter().any(|span| span.holds(offset));
        is_among(&self.code) && !is_among(&self.branches)
    }
}

/// `None` for a node that no comment sets aside as a whole.
fn kind_of(node: Node<'_>) -> Option<IgnoredKind> {
    let is_body = is_branch(node) || node.is_in(Kind::Closure) && node.role() == Role::Body;
    let is_body_without_braces = is_body && !node.is(Kind::Block);
    match node.kind() {
        Kind::Function | Kind::Initialiser | Kind::Closure | Kind::MacroRules => {
            Some(IgnoredKind::Function)
        }
        Kind::Arm | Kind::Group | Kind::Catch | Kind::Finally => Some(IgnoredKind::Arm),
        Kind::Block if node.role() == Role::Else => Some(IgnoredKind::Arm),
        _ if node.is_listed() || is_body_without_braces => Some(IgnoredKind::Statement),
        _ => None,
    }
}

/// The last offset at which `node` may be said to begin: past its attributes, and for a function
/// past its signature.
fn beginning_ends(node: Node<'_>) -> usize {
    if node.is(Kind::Function)
        && let Some(body) = node.child(Role::Body)
    {
        return body.span().start;
    }
    let span = node.span_without_attributes();
    span.end - span.of(&node.tree.text).trim_start().len()
}

/// Whether `node` runs only if its parent's guard or pattern says so.
fn is_branch(node: Node<'_>) -> bool {
    let Some(parent) = node.parent() else {
        return false;
    };
    match parent.kind() {
        Kind::If => matches!(node.role(), Role::Then | Role::Else),
        Kind::Arm => node.next_sibling().is_none(),
        _ => parent.is_loop() && node.role() == Role::Body,
    }
}

/// Adds the branches of the guards and `match`es in the head of `node`.
fn add_branches(node: Node<'_>, branches: &mut Vec<Span>) {
    let has_choice = node.child(Role::Guard).is_some() || has_several_patterns(node);
    for part in node.children() {
        let is_chosen = match node.kind() {
            Kind::Group => part.is_listed(),
            _ => is_branch(part),
        };
        if (has_choice && is_chosen) || matches!(part.kind(), Kind::Arm | Kind::Group) {
            branches.push(part.span());
        } else if !is_chosen && !holds_statements(part) {
            add_branches(part, branches);
        }
    }
}

/// Java's grammar has a block round the arms of a `switch`.
fn holds_statements(node: Node<'_>) -> bool {
    node.is(Kind::Block) && !node.is_in(Kind::Switch)
}

fn has_several_patterns(node: Node<'_>) -> bool {
    let labels = node.children().filter(|part| part.is(Kind::CaseLabel));
    let alternatives: usize = labels.map(|label| label.children().count()).sum();
    alternatives > 1 || node.is(Kind::Arm) && node.child_of_kind(Kind::Alternatives).is_some()
}

#[cfg(test)]
mod tests {
    use super::super::ignores::ignores;
    use super::*;
    use crate::syntax::one_line;
    use crate::syntax::testing::{java, rust};

    /// For each `//!`, which stands for a comment: its kind, its code, and `|` before each branch.
    fn targets(parse: fn(&str) -> Tree, source: &str) -> Vec<String> {
        let tree = parse(&source.replace("//!", "// firmcov: ignore why"));
        let quote = |span: &Span| one_line(span.of(&tree.text), tree.language);
        let mut described = Vec::new();
        for ignore in ignores(&tree) {
            let TargetCode {
                kind,
                code,
                branches,
            } = &ignore.target;
            let mut parts = vec![format!("{}: {}", kind.name(), quote(code.last().unwrap()))];
            parts.extend(branches.iter().map(quote));
            described.push(parts.join(" | "));
        }
        described
    }

    #[test]
    fn in_rust() {
        let source = "
            #[inline]
            //!
            fn whole() { if a { b() } }
            //!
            impl A {
                fn f() {
                    //!
                    #[allow(unused)]
                    let x = if a { 1 } else { 2 };
                    for x in xs { //!
                        if a { b(); }
                    }
                    if a
                        && b //!
                    {
                    } else { //!
                        c();
                    }
                    match x {
                        1 | 2 => one(), //!
                        //!
                        _ => { unreachable!() }
                    }
                    xs.iter()
                        .map(|x| { //!
                            x + 1
                        })
                        .filter(|x|
                            a(x) //!
                                && b(x))
                }
            }
            //!
            macro_rules! twice {
                () => { 2 };
            }";
        assert_eq!(
            targets(rust, source),
            [
                "function: #[inline] fn whole() { if a { b() } }",
                "line: impl A {",
                "statement: #[allow(unused)] let x = if a { 1 } else { 2 }; | { 1 } | { 2 }",
                "statement: for x in xs { if a { b(); } }",
                "line: && b",
                "arm: { c(); }",
                "arm: 1 | 2 => one(), | one()",
                "arm: _ => { unreachable!() }",
                "function: |x| { x + 1 }",
                "statement: a(x) && b(x)",
                "function: macro_rules! twice { () => { 2 }; }",
            ]
        );
    }

    #[test]
    fn in_java() {
        let source = "
            class A {
                //!
                @Override
                public int whole() { return 1; }
                void f() {
                    if (a) b(); else c(); //!
                    if (a)
                        throw e; //!
                    try {
                        a();
                    } catch (E e) { //!
                        b();
                    }
                    switch (x) { //!
                        case 1: case 2: a(); //!
                        //!
                        default:
                            throw e;
                    }
                }
            }";
        assert_eq!(
            targets(java, source),
            [
                "function: @Override public int whole() { return 1; }",
                "statement: if (a) b(); else c(); | b(); | c();",
                "statement: throw e;",
                "arm: catch (E e) { b(); }",
                "statement: switch (x) { case 1: case 2: a(); default: throw e; } \
                 | case 1: case 2: a(); | default: throw e;",
                "arm: case 1: case 2: a(); | a();",
                "arm: default: throw e;",
            ]
        );
    }
}
