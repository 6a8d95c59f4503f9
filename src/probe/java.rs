//! The places in Java where no statement can simply be put first.

use crate::rewrite::{Edit, Piece};
use crate::syntax::{Facts, Kind, Node, Role, is_among};

/// Methods whose lambda without parameters returns a value.
const SUPPLIED: &str = "collect generate or orElseGet orElseThrow requireNonNullElseGet supplyAsync toCollection withInitial";

pub(super) fn is_bare_lambda_body(node: Node<'_>) -> bool {
    !node.is_rust()
        && node.is_in(Kind::Closure)
        && node.role() == Role::Body
        && !node.is(Kind::Block)
}

/// How a lambda's bare body takes a probe. A block needs to know whether the lambda returns a value.
#[derive(Clone, Copy)]
pub(super) enum Lambda<'t> {
    Returns,
    Void,
    /// The body stays an expression, and the probe rides on this operand of it.
    Rides(Node<'t>),
}

impl<'t> Lambda<'t> {
    pub fn of(body: Node<'t>, facts: &Facts) -> Option<Self> {
        if !matches!(body.kind(), Kind::Call | Kind::New | Kind::Assign) {
            return Some(Self::Returns);
        }
        let user = body
            .lineage()
            .skip(2)
            .find(|user| user.role() != Role::Arguments && !user.is(Kind::Declarator))?;
        let declared = user.child(Role::Type).or_else(|| {
            user.frame()
                .child(Role::Type)
                .filter(|_| user.is(Kind::Return))
        });
        let declared = declared
            .and_then(|declared| declared.text().split('<').next())
            .filter(|_| !user.is(Kind::New));
        let supplies = declared
            .is_some_and(|name| name.ends_with("Supplier") || name.ends_with("Callable"))
            || user.is(Kind::Call) && user.name().is_some_and(|name| is_among(name, SUPPLIED));
        let own = body
            .name()
            .filter(|_| body.child(Role::Receiver).is_none())
            .map(|name| facts.types_named(name).collect::<Vec<_>>());
        match carrier(body) {
            Some(operand) => Some(Self::Rides(operand)),
            None if supplies => Some(Self::Returns),
            None if own.is_some_and(|types| types == ["void"]) || declared == Some("Runnable") => {
                Some(Self::Void)
            }
            None => None,
        }
    }
}

/// An operand of a call or assignment, early in its evaluation, that a probe can ride on.
pub(super) fn carrier(node: Node<'_>) -> Option<Node<'_>> {
    let is_value = |receiver: &Node<'_>| match receiver.kind() {
        Kind::Name => {
            receiver.resolve().is_some() || receiver.text().starts_with(char::is_lowercase)
        }
        Kind::Member => receiver
            .name()
            .is_some_and(|name| name.starts_with(char::is_lowercase)),
        _ => receiver.text() != "super",
    };
    let target = node.child(Role::Left).unwrap_or(node);
    let is_qualified_super = target.children().any(|part| part.text() == "super");
    let receiver = target.child(Role::Receiver).filter(|receiver| {
        is_value(receiver) && !is_qualified_super && !node.is(Kind::ConstructorCall)
    });
    let can_be_doubled = |operand: &Node<'_>| {
        let is_typed_by_its_place = |inner: Node<'_>| {
            matches!(
                inner.kind(),
                Kind::Members | Kind::Closure | Kind::Switch | Kind::Binding
            )
        };
        !operand.text().contains(['\n', '\r'])
            && !operand.text().contains("::")
            && !operand.subtree().any(is_typed_by_its_place)
    };
    // Only a constant number may be assigned to a narrower type, and a probe would make it no constant.
    let may_narrow = |value: &Node<'_>| {
        let is_number = !is_among(value.text(), "true false") && !value.text().ends_with('"');
        is_number
            && node
                .operation()
                .is_some_and(|(_, operator, _)| operator == "=")
            && Facts::default().is_constant(*value)
    };
    let assigned = node.child(Role::Right).filter(|value| !may_narrow(value));
    let mut operands = node
        .child(Role::Arguments)
        .into_iter()
        .flat_map(Node::children)
        .chain(assigned);
    receiver.or_else(|| operands.find(can_be_doubled))
}

/// Has `probe`, a boolean expression, evaluated just before a [`carrier`], whose type stays as it is.
pub(super) fn ride(operand: Node<'_>, probe: &str, runtime: &str) -> Edit {
    let span = operand.span();
    if operand.role() == Role::Receiver {
        return Edit::around(span, format!("{runtime}second({probe}, "), ")");
    }
    let text = Piece::scaffolding;
    let pieces = vec![
        text(format!("({probe} ? (")),
        Piece::Copy(span),
        text(") : (".into()),
        Piece::Copy(span),
        text("))".into()),
    ];
    Edit {
        span,
        pieces,
        site: 0,
    }
}

/// Whether a `switch` is a statement, whose arms yield nothing.
pub(super) fn is_switch_statement(switch: Node<'_>) -> bool {
    let Some(parent) = switch.parent() else {
        return false;
    };
    match parent.kind() {
        Kind::Statement => !parent.is_in(Kind::Arm),
        Kind::Labelled => true,
        _ => {
            switch.is_listed()
                || (parent.is(Kind::If) || parent.is_loop())
                    && matches!(switch.role(), Role::Then | Role::Else | Role::Body)
        }
    }
}

/// Whether a member runs code as its class is initialised, and `static { }` blocks may stand round it.
pub(super) fn initialises_class(member: Node<'_>) -> bool {
    let class = member.parent().and_then(Node::parent);
    let keyword = class
        .and_then(|class| class.child(Role::Name))
        .map(|name| member.tree.text[..name.span().start].trim_end());
    let runs_code = || {
        member
            .subtree()
            .any(|part| matches!(part.kind(), Kind::Call | Kind::New))
    };
    member.is(Kind::Initialiser)
        || member.is(Kind::Field)
            && member.has_modifier("static")
            && keyword.is_some_and(|word| !word.ends_with("interface"))
            && runs_code()
}

/// The test of an `instanceof` that binds names, as a lambda that binds none of them.
pub(super) fn test_alone(test: Node<'_>) -> Option<String> {
    let pattern = match test.child(Role::Pattern) {
        Some(pattern) => {
            let (mut text, mut done) = (String::new(), pattern.span().start);
            for binding in pattern.subtree().filter(|node| node.is(Kind::Binding)) {
                text += &format!("{}__fcp_", &test.tree.text[done..binding.span().start]);
                done = binding.span().start;
            }
            crate::syntax::one_line(
                &(text + &test.tree.text[done..pattern.span().end]),
                test.tree.language,
            )
        }
        None => test
            .child_of_kind(Kind::Binding)
            .and(test.child(Role::Right))?
            .one_line(),
    };
    Some(format!("__fcp -> __fcp instanceof {pattern}"))
}
