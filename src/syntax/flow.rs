//! Whether control can run off the end of a statement (JLS 14.22, and its like in Rust).

use super::{Facts, Kind, Node, Role};

/// Whether `statement` can complete normally. In Rust a call that isn't known never to return is taken to.
pub(crate) fn completes(statement: Node<'_>, facts: &Facts) -> bool {
    let of = |node: Node<'_>| completes(node, facts);
    let part = |role: Role| statement.child(role).is_none_or(of);
    let hides_break = |node: Node<'_>| node.is(Kind::Macro) && facts.macro_may_break(node);
    let is_broken = || is_left(statement, Kind::Break) || statement.subtree().any(hides_break);
    match statement.kind() {
        Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Yield => false,
        // javac refuses statements that can't be reached, so there the last one decides.
        Kind::Block | Kind::Group if !statement.is_rust() => {
            statement.statements().last().is_none_or(of)
        }
        Kind::Block => statement
            .statements()
            .all(|inner| inner.attributes().next().is_some() || of(inner)),
        Kind::Statement => of(statement.without_semicolon()),
        Kind::If => part(Role::Then) || part(Role::Else),
        Kind::Synchronized => part(Role::Body),
        Kind::MarkedBlock => part(Role::Body) || statement.name().is_some() && is_broken(),
        Kind::Labelled => {
            statement.children().last().is_none_or(of) || is_left(statement, Kind::Break)
        }
        Kind::Loop => is_broken(),
        Kind::While | Kind::For if !statement.is_rust() => {
            !is_endless(statement) || is_left(statement, Kind::Break)
        }
        Kind::Do => {
            let reaches_guard = part(Role::Body) || is_left(statement, Kind::Continue);
            reaches_guard && !is_endless(statement) || is_left(statement, Kind::Break)
        }
        Kind::Try => {
            let catches = statement.children().filter(|child| child.is(Kind::Catch));
            let finally = statement
                .child_of_kind(Kind::Finally)
                .and_then(|finally| finally.child_of_kind(Kind::Block));
            (part(Role::Body) || catches.filter_map(|catch| catch.child(Role::Body)).any(of))
                && finally.is_none_or(of)
        }
        Kind::Switch => switch_completes(statement, facts),
        Kind::Call | Kind::Macro if statement.is_rust() => !facts.never_returns(statement),
        _ => true,
    }
}

fn is_endless(repeat: Node<'_>) -> bool {
    repeat
        .child(Role::Guard)
        .is_none_or(|guard| truth(guard, 0) == Some(true))
}

/// The value of `true`, `false`, or a final variable of this file that is given one of them.
fn truth(constant: Node<'_>, depth: usize) -> Option<bool> {
    let constant = constant.without_parens();
    let variable = constant
        .resolve()
        .filter(|binding| depth < 8 && binding.declaration().has_modifier("final"));
    constant
        .text()
        .parse()
        .ok()
        .or_else(|| truth(variable?.initial_value()?, depth + 1))
}

/// Whether it holds a Java loop of which javac knows, and [`completes`] doesn't, whether it ends.
pub(crate) fn has_doubtful_loop(statement: Node<'_>, facts: &Facts) -> bool {
    let mut guards = statement
        .subtree()
        .filter(|node| node.is_loop())
        .filter_map(|repeat| repeat.child(Role::Guard));
    !statement.is_rust()
        && guards.any(|guard| facts.is_constant(guard) && truth(guard, 0).is_none())
}

fn switch_completes(switch: Node<'_>, facts: &Facts) -> bool {
    let arms = || switch.children().filter(|arm| arm.is(Kind::Arm));
    let an_arm_completes = arms()
        .filter_map(|arm| arm.children().last())
        .any(|body| completes(body, facts));
    if switch.is_rust() {
        return an_arm_completes;
    }
    let mut labels = switch
        .children()
        .flat_map(Node::children)
        .filter(|label| label.is(Kind::CaseLabel));
    let is_exhaustive = labels.any(|label| {
        label
            .tokens()
            .any(|word| word == "default" || word == "null")
            || label.child_of_kind(Kind::Pattern).is_some()
    });
    let last_group = switch
        .children()
        .last()
        .filter(|group| group.is(Kind::Group));
    !is_exhaustive
        || an_arm_completes
        || last_group.is_some_and(|group| completes(group, facts))
        || is_left(switch, Kind::Break)
}

/// Whether a `break` or `continue` inside `target` is aimed at it.
fn is_left(target: Node<'_>, jump: Kind) -> bool {
    let label_of = |node: Node<'_>| -> Option<String> {
        match node.is_rust() {
            true if node.is(jump) => {
                let mut words = node.tokens().skip(1);
                words
                    .next()
                    .filter(|word| *word == "'")
                    .and(words.next())
                    .map(|word| format!("'{word}"))
            }
            true => node.name().map(Into::into),
            false => node
                .child_of_kind(Kind::Word)
                .map(|word| word.text().into()),
        }
    };
    let named = if jump == Kind::Continue && target.is_in(Kind::Labelled) {
        target.parent()
    } else {
        Some(target)
    };
    let own_label = named
        .filter(|named| named.is_rust() || named.is(Kind::Labelled))
        .and_then(label_of);
    target
        .subtree()
        .filter(|node| node.is(jump))
        .any(|jump| match label_of(jump) {
            Some(label) => Some(label) == own_label,
            None => {
                let takes_break = |node: &Node<'_>| {
                    node.is(Kind::Switch) && jump.is(Kind::Break) && !node.is_rust()
                };
                jump.lineage()
                    .find(|node| node.is_loop() || takes_break(node))
                    == Some(target)
            }
        })
}

impl Node<'_> {
    /// Whether rustc evaluates what is directly inside it, so that no probe can stand there.
    pub fn is_compile_time(self) -> bool {
        let is_promoted = || {
            let mut inside = self.subtree().skip(1);
            let is_fixed = |node: Node<'_>| match node.kind() {
                Kind::Name => node.resolve().is_none(),
                kind => matches!(
                    kind,
                    Kind::Literal | Kind::Binary | Kind::Unary | Kind::Paren | Kind::Other
                ),
            };
            self.is_in(Kind::Borrow) && inside.all(is_fixed)
        };
        match self.kind() {
            Kind::Function => self.is_rust() && self.has_modifier("const"),
            Kind::Block => is_promoted(),
            kind => kind == Kind::Const,
        }
    }

    /// Whether it runs as part of the program, where a probe can see it.
    pub fn is_run_time(self) -> bool {
        let decides = |node: &Self| {
            node.is_compile_time() || matches!(node.kind(), Kind::Function | Kind::Closure)
        };
        !self.is_rust()
            || self
                .lineage()
                .skip(1)
                .find(decides)
                .is_some_and(|frame| !frame.is_compile_time())
    }

    pub fn is_loop(self) -> bool {
        matches!(
            self.kind(),
            Kind::While | Kind::Do | Kind::For | Kind::ForEach | Kind::Loop
        )
    }
}
