//! Preconditions on moving code: whether it keeps its meaning in another scope.

use super::copies::copyable;
use super::trial::{Trial, Verdict, require};
use crate::rewrite::values::Value;
use crate::syntax::{Facts, Kind, Node, Role, completes};

const LET_LIVES_ON: &str = "what its `let` binds or borrows would live on in the moved code";
const NOTHING_TO_MOVE: &str = "there is nothing to move";
const BRANCHES_HAVE_VALUE: &str = "its branches have a value";

pub(super) fn no_bindings<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let test = values[0].node()?;
    let binds = test.has_let() || pattern_names(test).next().is_some();
    require(!binds, "its guard binds a name")
}

pub(super) fn no_assignment<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let assigns = values[0]
        .node()?
        .subtree()
        .any(|node| node.is(Kind::Assign));
    require(!assigns, "a variable may get its first value in its guard")
}

pub(super) fn keeps_bindings<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let site = trial.first().without_semicolon();
    let code = values[0].nodes();
    let Some(guard) = site.child(Role::Guard) else {
        return Ok(Vec::new());
    };
    let Some(&first_moved) = code.first() else {
        return Ok(Vec::new());
    };

    if guard.has_let() {
        // What follows a branch that leaves runs only where the pattern bound nothing.
        let facts = trial.facts();
        let leaves = site
            .child(Role::Then)
            .is_some_and(|then| !completes(then, facts));
        require(leaves && !site.contains(first_moved), LET_LIVES_ON)?;
        let holds_nothing = site
            .syntax()
            .failed_match_holds_nothing(guard, first_moved, facts);
        return require(holds_nothing, LET_LIVES_ON);
    }

    for name in pattern_names(guard) {
        if code.iter().any(|node| node.mentions(name)) || is_named_after(site, name) {
            return Err("a name that its guard binds would change its scope".into());
        }
    }
    Ok(Vec::new())
}

pub(super) fn movable<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let statement = *values[0].nodes().first().ok_or(NOTHING_TO_MOVE)?;
    let kind = statement.without_semicolon().kind();

    require(
        !declares_for_later(statement, trial.facts()),
        "the next statement may declare a name for later ones",
    )?;
    require(
        !matches!(kind, Kind::ConstructorCall | Kind::Empty),
        "the next statement can't stand in a branch",
    )?;
    require(!discards_value(trial.first()), BRANCHES_HAVE_VALUE)?;
    require(
        !statement
            .syntax()
            .drops_after_block(statement, trial.facts()),
        "the temporaries of the block's value would be dropped sooner",
    )
}

pub(super) fn goes_on<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    require(branch_completes(&values[0], trial.facts()), LET_LIVES_ON)
}

pub(super) fn after<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let site = trial.first();
    let facts = trial.facts();
    require(
        !site.syntax().has_doubtful_loop(site, facts),
        "a loop in a branch has a constant guard, and may never end",
    )?;
    require(
        completes(site, facts),
        "the next statement is never reached",
    )?;

    if branch_completes(&values[0], facts) {
        Ok(vec![values[1].clone()])
    } else {
        Ok(vec![Value::Made(Vec::new())])
    }
}

pub(super) fn enclosed<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let branch = match values[0] {
        Value::Absent => return Ok(vec![Value::Made(Vec::new())]),
        Value::Run {
            whole: Some(branch),
            ..
        } => branch,
        _ => return Err("a variable of the rule stands for no whole branch".into()),
    };
    let statements: Vec<Node<'_>> = if branch.is(Kind::Block) {
        branch.statements().collect()
    } else {
        vec![branch]
    };
    let ends_in_if = statements.last().is_some_and(|last| last.is(Kind::If));
    let declares = statements
        .iter()
        .any(|&statement| declares_name(statement, trial.facts()));
    if ends_in_if && !declares {
        Ok(vec![values[0].clone()])
    } else {
        Ok(vec![Value::Node(branch)])
    }
}

pub(super) fn hoistable<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let site = trial.first();
    let facts = trial.facts();
    let statement = *values[0].nodes().first().ok_or(NOTHING_TO_MOVE)?;

    let code_declares = values
        .iter()
        .flat_map(Value::nodes)
        .any(|&node| declares_name(node, facts));
    let guard_declares = site
        .child(Role::Guard)
        .is_some_and(|guard| guard.has_let() || declares_name(guard, facts));
    require(
        !code_declares && !guard_declares,
        "a branch declares a name",
    )?;
    require(
        site.is_listed() && !statement.is_tail(),
        BRANCHES_HAVE_VALUE,
    )?;

    copyable(&[statement], facts)?;
    Ok(Vec::new())
}

/// Whether the site's `if` has a value, which a `;` after it throws away.
pub(super) fn discards_value(site: Node<'_>) -> bool {
    let choice = site.without_semicolon();
    let end_of_then = choice.child(Role::Then).and_then(Node::last_child);
    site.is(Kind::Statement)
        && choice.child(Role::Else).is_some()
        && end_of_then.is_some_and(Node::is_tail)
}

fn branch_completes(branch: &Value<'_>, facts: &Facts) -> bool {
    branch.nodes().iter().all(|&node| completes(node, facts))
}

/// The names that `instanceof` patterns bind in `code`.
fn pattern_names(code: Node<'_>) -> impl Iterator<Item = &str> {
    code.subtree()
        .filter(|node| node.is(Kind::Binding) && node.declaration().is(Kind::InstanceOf))
        .map(Node::text)
}

/// Whether a statement after the one that holds `node` mentions `name`.
fn is_named_after(node: Node<'_>, name: &str) -> bool {
    let Some(statement) = node.lineage().find(|outer| outer.is_listed()) else {
        return false;
    };
    statement.later_siblings().any(|later| later.mentions(name))
}

fn is_declaration(node: Node<'_>) -> bool {
    use Kind::{Class, Function, Item, Let, MacroRules, Module};

    matches!(
        node.kind(),
        Let | Class | Function | Item | Module | MacroRules
    )
}

/// Whether `statement` may declare a name that the statements after it can use.
fn declares_for_later(statement: Node<'_>, facts: &Facts) -> bool {
    let inner = statement.without_semicolon();
    if is_declaration(inner) {
        return true;
    }
    if inner.syntax().is_binding_macro(inner, facts) {
        return !statement.is_tail();
    }

    // After `if (!(a instanceof B b)) return;`, `b` is in scope.
    inner
        .subtree()
        .filter(|node| node.role() == Role::Guard)
        .flat_map(pattern_names)
        .any(|name| is_named_after(statement, name))
}

fn declares_name(code: Node<'_>, facts: &Facts) -> bool {
    let inner = code.without_semicolon();
    is_declaration(inner)
        || pattern_names(inner).next().is_some()
        || inner.syntax().is_binding_macro(inner, facts)
}
