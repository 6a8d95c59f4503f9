//! Whether code keeps its meaning in another scope.

use super::copies::names_closure;
use super::temporaries::{holds_nothing, leaves_temporaries};
use super::{Trial, Value, Verdict, require};
use crate::syntax::{Kind, Node, Role, Span, completes, has_doubtful_loop, is_among};

/// The names that a guard binds by its patterns.
fn pattern_names<'t>(guard: Node<'t>) -> Vec<&'t str> {
    let by_pattern =
        |node: &Node<'_>| node.is(Kind::Binding) && node.declaration().is(Kind::InstanceOf);
    guard.subtree().filter(by_pattern).map(Node::text).collect()
}

fn has_let(guard: Node<'_>) -> bool {
    guard
        .operands(Kind::And)
        .iter()
        .any(|operand| operand.is(Kind::LetTest))
}

fn is_named_after(statement: Node<'_>, name: &str) -> bool {
    let listed = statement.lineage().find(|node| node.is_listed());
    listed
        .into_iter()
        .flat_map(Node::later_siblings)
        .any(|later| later.mentions(name))
}

pub(super) fn no_bindings<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let test = values[0].node()?;
    require(
        !has_let(test) && pattern_names(test).is_empty(),
        "its guard binds a name",
    )
}

pub(super) fn no_assignment<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    require(
        !values[0]
            .node()?
            .subtree()
            .any(|node| node.is(Kind::Assign)),
        "a variable may get its first value in its guard",
    )
}

pub(super) fn keeps_bindings<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let (site, code) = (trial.first().without_semicolon(), values[0].nodes());
    let Some(guard) = site.child(Role::Guard).filter(|_| !code.is_empty()) else {
        return Ok(Vec::new());
    };
    if has_let(guard) {
        // What follows a branch that leaves runs only where the pattern bound nothing.
        let leaves = site
            .child(Role::Then)
            .is_some_and(|then| !completes(then, trial.facts()))
            && !site.contains(code[0]);
        let keeps_nothing = site.tree.edition >= 2024 && code[0].next_sibling().is_some()
            || holds_nothing(guard, trial.facts());
        return require(
            leaves && keeps_nothing,
            "what its `let` binds or borrows would live on in the moved code",
        );
    }
    let is_named =
        |name: &&str| code.iter().any(|node| node.mentions(name)) || is_named_after(site, name);
    require(
        !pattern_names(guard).iter().any(is_named),
        "a name that its guard binds would change its scope",
    )
}

/// Whether the site's `if` has a value, which a `;` after it throws away.
fn discards_value(site: Node<'_>) -> bool {
    let then = site.without_semicolon().child(Role::Then);
    let has_else = site.without_semicolon().child(Role::Else).is_some();
    site.is(Kind::Statement)
        && has_else
        && then
            .and_then(|then| then.children().last())
            .is_some_and(Node::is_tail)
}

pub(super) fn movable<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let statement = values[0]
        .nodes()
        .first()
        .copied()
        .ok_or("there is nothing to move")?;
    let inner = statement.without_semicolon();
    let declares = match inner.kind() {
        Kind::Let | Kind::Class | Kind::Function | Kind::Item | Kind::Module | Kind::MacroRules => {
            true
        }
        Kind::Macro => trial.facts().macro_may_bind(inner) && !statement.is_tail(),
        _ => inner
            .subtree()
            .filter(|node| node.role() == Role::Guard)
            .flat_map(pattern_names)
            .any(|name| is_named_after(statement, name)),
    };
    require(
        !declares,
        "the next statement may declare a name for later ones",
    )?;
    require(
        !matches!(inner.kind(), Kind::ConstructorCall | Kind::Empty),
        "the next statement can't stand in a branch",
    )?;
    require(!discards_value(trial.first()), "its branches have a value")?;
    let drops_late = statement.is_tail()
        && statement.tree.edition < 2024
        && leaves_temporaries(statement, trial.facts());
    require(
        !drops_late,
        "the temporaries of the block's value would be dropped sooner",
    )
}

pub(super) fn declaration<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let statement = values[0].node()?;
    let holder = statement
        .child_of_kind(Kind::Declarator)
        .unwrap_or(statement);
    let value = holder
        .child(Role::Value)
        .filter(|_| statement.is(Kind::Let))
        .ok_or("it is no declaration with a value")?;
    let head_end = holder
        .children()
        .take_while(|part| *part != value)
        .last()
        .map_or(0, |part| part.span().end);
    let (head, rest) = match statement.child(Role::Pattern) {
        Some(pattern) => (
            Value::Part(pattern, Span::new(pattern.span().start, head_end)),
            Value::Part(value, value.span()),
        ),
        None => (
            Value::Part(statement, Span::new(statement.span().start, head_end)),
            Value::Part(holder, Span::new(holder.span().start, statement.span().end)),
        ),
    };
    trial.declares = true;
    Ok(vec![head, rest])
}

pub(super) fn splittable<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let (statement, reason) = (
        values[0].node()?,
        "the next statement's declaration can't be parted from its value",
    );
    let holder = statement
        .child_of_kind(Kind::Declarator)
        .unwrap_or(statement);
    let value = holder.child(Role::Value).ok_or(reason)?;
    if let Some(pattern) = statement.child(Role::Pattern) {
        let is_block =
            |node: Node<'_>| matches!(node.kind(), Kind::Block | Kind::MarkedBlock | Kind::Const);
        let mut leftmost = value
            .subtree()
            .skip(1)
            .take_while(|node| node.span().start == value.span().start);
        let ends_early = leftmost.any(|node| {
            is_block(node) || node.is_loop() || matches!(node.kind(), Kind::If | Kind::Switch)
        });
        let is_place = matches!(
            value.without_parens().kind(),
            Kind::Name | Kind::Member | Kind::Index | Kind::Unary
        );
        let takes_all = pattern.child(Role::Name).is_some() && !pattern.mentions("ref");
        let is_plain = statement.child(Role::Else).is_none()
            && !is_block(value)
            && !ends_early
            && (takes_all || !is_place);
        return require(
            is_plain && !names_closure(value) && !discards_value(trial.first()),
            reason,
        );
    }
    let name = holder.name().unwrap_or_default();
    let is_constant = statement.has_modifier("final") && trial.facts().is_constant(value);
    let is_plain = holder.next_sibling().is_none()
        && holder.children().count() == 2
        && !value.text().starts_with('{');
    let is_typed = statement
        .child(Role::Type)
        .is_some_and(|declared| !is_among(declared.text(), "var val"));
    require(is_plain && is_typed && !is_constant, reason)?;
    let names_it = |node: Node<'_>| {
        node.subtree()
            .any(|inner| matches!(inner.kind(), Kind::Name | Kind::Binding) && inner.text() == name)
    };
    require(
        !names_it(value)
            && !trial
                .nodes
                .iter()
                .any(|node| *node != statement && names_it(*node)),
        "the declared name means something else before it",
    )
}

pub(super) fn goes_on<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let goes_on = values[0]
        .nodes()
        .iter()
        .all(|node| completes(*node, trial.facts()));
    require(
        goes_on,
        "what its `let` binds or borrows would live on in the moved code",
    )
}

pub(super) fn after<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    require(
        !has_doubtful_loop(trial.first(), trial.facts()),
        "a loop in a branch has a constant guard, and may never end",
    )?;
    require(
        completes(trial.first(), trial.facts()),
        "the next statement is never reached",
    )?;
    Ok(vec![if goes_on(trial, values).is_ok() {
        values[1].clone()
    } else {
        Value::Made(Vec::new())
    }])
}

pub(super) fn hoistable<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let (site, statement) = (
        trial.first(),
        values[0]
            .nodes()
            .first()
            .copied()
            .ok_or("there is nothing to move")?,
    );
    let declares = |node: &Node<'_>| {
        let inner = node.without_semicolon();
        let binds = inner
            .subtree()
            .any(|part| part.is(Kind::Binding) && part.declaration().is(Kind::InstanceOf));
        let is_item = matches!(
            inner.kind(),
            Kind::Let | Kind::Class | Kind::Function | Kind::Item | Kind::MacroRules
        );
        binds || is_item || inner.is(Kind::Macro) && trial.facts().macro_may_bind(inner)
    };
    let mut all = values.iter().flat_map(Value::nodes);
    require(
        !all.any(declares)
            && !site
                .child(Role::Guard)
                .is_some_and(|guard| has_let(guard) || declares(&guard)),
        "a branch declares a name",
    )?;
    require(
        site.is_listed() && !statement.is_tail(),
        "its branches have a value",
    )?;
    super::copyable(&[statement], trial.facts()).map(|()| Vec::new())
}
