//! Cases that decide only what is logged, or how much memory is reserved.

use super::effects::{expression_of, only_reads, unwrapped};
use super::flow::binding_of;
use crate::coverage::{CaseKind, Doubt};
use crate::language::Language;
use crate::syntax::{Facts, Kind, Node, NumberKind, Role, is_among};

const LOG_LEVELS: &str = "config debug error fatal fine finer finest info log severe trace warn \
    warning";
const LEVEL_TESTS: &str = "isDebugEnabled isErrorEnabled isInfoEnabled isLoggable isTraceEnabled \
    isWarnEnabled";
const GROWABLE_TYPES: &str = "ArrayDeque ArrayList ByteArrayOutputStream ConcurrentHashMap HashMap \
    HashSet String StringBuffer StringBuilder Vec VecDeque";
const RESERVING_METHODS: &str = "ensureCapacity reserve reserve_exact shrink_to_fit trimToSize";

pub(super) fn doubt(kind: &CaseKind, node: Node<'_>, facts: &Facts) -> Option<Doubt> {
    if !matches!(kind, CaseKind::Operand { .. } | CaseKind::AtBound { .. }) {
        return None;
    }
    let expression = expression_of(node);
    of_argument(expression, facts).or_else(|| of_guard(expression, facts))
}

/// For an inert call itself, and for arithmetic that only computes an argument of one.
pub(super) fn of_code(code: Node<'_>, facts: &Facts) -> Option<Doubt> {
    match code.kind() {
        Kind::Call if code.is_in(Kind::Statement) => purpose_of(code, facts),
        _ => of_argument(code, facts),
    }
}

/// The expression only computes an argument of an inert call.
fn of_argument(expression: Node<'_>, facts: &Facts) -> Option<Doubt> {
    use Kind::{Binary, Block, Cast, If, Paren, Ternary};

    let passes_value =
        |it: &Node<'_>| matches!(it.kind(), Binary | Block | Cast | If | Paren | Ternary);
    let argument = expression.ancestors().take_while(passes_value).last();
    let argument = argument.unwrap_or(expression);
    let call = match argument.parent()? {
        list if list.role() == Role::Arguments => list.parent()?,
        call => Some(call).filter(|it| it.is(Kind::Macro))?,
    };
    purpose_of(call, facts).filter(|_| only_reads(argument))
}

/// The expression is the guard of an `if` that makes only inert calls.
fn of_guard(guard: Node<'_>, facts: &Facts) -> Option<Doubt> {
    let choice = guard
        .parent()
        .filter(|it| it.is(Kind::If) && guard.role() == Role::Guard)?;
    let asks_for_level = is_level_test(guard.without_parens(), facts);
    let mut purpose = None;
    for branch in choice.children().filter(|it| it.id > guard.id) {
        let calls: Vec<Node<'_>> = match branch.kind() {
            Kind::Block => branch.statements().map(unwrapped).collect(),
            _ => vec![unwrapped(branch)],
        };
        for call in calls {
            purpose = Some(purpose_of(call, facts).filter(|_| !call.is(Kind::New))?);
            let mut parts = call.children();
            let is_only_statement = call.is_in(Kind::Statement) || call.is(Kind::Macro);
            if !is_only_statement || !(asks_for_level || parts.all(only_reads)) {
                return None;
            }
        }
    }
    purpose.filter(|_| asks_for_level || only_reads(guard))
}

fn is_level_test(test: Node<'_>, facts: &Facts) -> bool {
    match test.kind() {
        Kind::Macro => test.called_name() == "log_enabled",
        Kind::Call => test.has_name_among(LEVEL_TESTS) && is_on_logger(test, facts),
        _ => false,
    }
}

fn purpose_of(call: Node<'_>, facts: &Facts) -> Option<Doubt> {
    let name = call.called_name();
    let is_growable = |name: &str| is_among(name, GROWABLE_TYPES) && !facts.declares_type(name);
    let (is_logging, is_hint) = match call.kind() {
        Kind::Macro => {
            // Some crates' `error!` makes a value.
            let is_statement = name != "error" || call.is_in(Kind::Statement);
            let is_foreign = !facts.declares_macro(name);
            (
                is_among(name, LOG_LEVELS) && is_statement && is_foreign,
                false,
            )
        }
        Kind::Call if name == "with_capacity" => (false, call.name()?.split("::").any(is_growable)),
        Kind::Call => (
            is_among(name, LOG_LEVELS) && is_on_logger(call, facts),
            is_among(name, RESERVING_METHODS) && facts.types_named(name).next().is_none(),
        ),
        Kind::New if call.tree.language == Language::Java => {
            let made = call.child(Role::Type)?.text().split('<').next()?;
            (
                false,
                made != "String" && is_growable(made) && takes_one_integer(call, facts),
            )
        }
        _ => return None,
    };
    if is_logging {
        return Some(Doubt::Logging);
    }
    is_hint.then_some(Doubt::CapacityHint)
}

/// The same constructors also take a first content.
fn takes_one_integer(call: Node<'_>, facts: &Facts) -> bool {
    let arguments: Vec<Node<'_>> = call.arguments().collect();
    let [argument] = arguments[..] else {
        return false;
    };
    let argument = argument.without_parens();
    let is_integer =
        |it: Node<'_>| it.syntax().shown_number(it, facts) == Some(NumberKind::Integer);
    if argument.is(Kind::Binary) {
        return is_integer(argument) || argument.operator().as_deref() != Some("+");
    }
    argument.is(Kind::Ternary)
        && argument.children().skip(1).any(is_integer)
        && !checks_own_value(argument)
}

/// As in `n < 0 ? 0 : n`, which keeps a capacity from being refused with an exception.
fn checks_own_value(choice: Node<'_>) -> bool {
    let mut parts = choice.children();
    let Some(guard) = parts.next() else {
        return false;
    };
    let comparisons = guard.subtree().filter(|it| it.is_comparison());
    let sides: Vec<&str> = comparisons
        .flat_map(Node::children)
        .map(Node::text)
        .collect();
    parts.any(|branch| !branch.is(Kind::Literal) && sides.contains(&branch.text()))
}

/// Whether the receiver is declared with the type that the Java logging libraries use.
fn is_on_logger(call: Node<'_>, facts: &Facts) -> bool {
    let binding = call.child(Role::Receiver).and_then(binding_of);
    let written = binding.and_then(Node::declared_type).unwrap_or_default();
    let name = written.rsplit('.').next().unwrap_or_default();
    call.tree.language == Language::Java
        && is_among(name, "Log Logger")
        && !facts.declares_type(name)
}
