//! Code that an editor or a `derive` would write, and code that only loads a class.

use super::effects::{only_reads, unwrapped};
use crate::coverage::{CaseKind, Doubt};
use crate::language::Language;
use crate::syntax::{Kind, Node, Role};

pub(super) fn doubt(kind: &CaseKind, node: Node<'_>) -> Option<Doubt> {
    let member = node.member();
    if node.tree.language == Language::Java {
        if runs_at_class_loading(node, member) && !matches!(kind, CaseKind::Entry { .. }) {
            return Some(Doubt::ClassLoading);
        }
        if node == member && is_constructor_of_utility(member) {
            return Some(Doubt::UtilityConstructor);
        }
    }
    let method = Method::of(member)?;
    let is_routine = match kind {
        CaseKind::Entry { function: Some(_) } => !member.subtree().any(Node::is_loop),
        CaseKind::Operand { .. } => method.is_routine(node, member),
        CaseKind::Arm { .. } | CaseKind::Exit { .. } => method == Method::Debug,
        _ => false,
    };
    is_routine.then(|| Doubt::Boilerplate {
        method: method.name().into(),
    })
}

/// For code other than a condition. What `equals` returns is always the point of a test.
pub(super) fn of_code(node: Node<'_>) -> Option<Doubt> {
    let member = node.member();
    if node.tree.language == Language::Java && runs_at_class_loading(node, member) {
        return Some(Doubt::ClassLoading);
    }
    let method = Method::of(member).filter(|it| *it != Method::Equals)?;
    let is_routine = !member.subtree().any(Node::is_loop);
    is_routine.then(|| Doubt::Boilerplate {
        method: method.name().into(),
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Equals,
    HashCode,
    ToString,
    Debug,
}

impl Method {
    /// By its whole signature.
    fn of(function: Node<'_>) -> Option<Self> {
        let name = function.name().filter(|_| function.is(Kind::Function))?;
        if function.tree.language == Language::Rust {
            return (name == "fmt" && function.implemented_trait()? == "Debug")
                .then_some(Self::Debug);
        }
        let parameters = function.child(Role::Parameters)?.children();
        let types: Vec<&str> = parameters
            .filter_map(|it| Some(it.child(Role::Type)?.text()))
            .collect();
        match (name, &types[..]) {
            ("equals", ["Object"]) => Some(Self::Equals),
            ("hashCode", []) => Some(Self::HashCode),
            ("toString", []) => Some(Self::ToString),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Equals => "equals",
            Self::HashCode => "hashCode",
            Self::ToString => "toString",
            Self::Debug => "Debug",
        }
    }

    /// Whether `operand` is one that such a method always has. Any other is the author's own logic.
    fn is_routine(self, operand: Node<'_>, function: Node<'_>) -> bool {
        match self {
            Self::Debug => !operand.is_comparison() && only_reads(operand),
            Self::ToString => is_null_test(operand),
            Self::HashCode => is_null_test(operand) || is_field(operand),
            Self::Equals => {
                operand.is(Kind::InstanceOf)
                    && operand
                        .child(Role::Left)
                        .is_some_and(|it| is_parameter(it, function))
                    || is_null_test(operand)
                    || compares_like_with_like(operand, function)
            }
        }
    }
}

fn is_null_test(operand: Node<'_>) -> bool {
    operand.is_comparison()
        && operand.children().any(|it| it.text() == "null")
        && only_reads(operand)
}

/// A name that the file doesn't declare is an inherited one.
fn is_field(name: Node<'_>) -> bool {
    name.is(Kind::Name) && name.resolve().is_none_or(Node::is_field)
}

fn is_parameter(name: Node<'_>, function: Node<'_>) -> bool {
    let parameters = function.child(Role::Parameters);
    name.resolve()
        .is_some_and(|it| parameters.is_some_and(|list| list.contains(it)))
}

/// As in `this == o`, `super.equals(o)`, `size == that.size` and `Objects.equals(name, that.name)`.
fn compares_like_with_like(operand: Node<'_>, function: Node<'_>) -> bool {
    let mut test = operand;
    if let Some((left, operator, right)) = operand.operation() {
        if !matches!(operator.as_str(), "==" | "!=") {
            return false;
        }
        if right.text() != "0" {
            return are_alike(left, right, function);
        }
        test = left;
    }
    let arguments: Vec<Node<'_>> = test.arguments().collect();
    match (test.child(Role::Receiver), &arguments[..]) {
        _ if !test.has_name_among("compare deepEquals equals") => false,
        (Some(one), &[other]) | (_, &[one, other]) => are_alike(one, other, function),
        _ => false,
    }
}

fn are_alike(one: Node<'_>, other: Node<'_>, function: Node<'_>) -> bool {
    let is_this = |it: Node<'_>| matches!(it.text(), "this" | "super");
    let last_name = |it: Node<'_>| it.name().unwrap_or(it.text()).to_owned();
    is_this(one) && is_parameter(other, function)
        || is_this(other) && is_parameter(one, function)
        || last_name(one) == last_name(other)
            && one.arguments().chain(other.arguments()).next().is_none()
}

/// Whether `node` stands in a static initialiser itself, and not in a lambda that this makes.
fn runs_at_class_loading(node: Node<'_>, member: Node<'_>) -> bool {
    let is_enum_constant = member.is(Kind::Other) && member.is_in(Kind::Members);
    let is_static = member.is(Kind::Initialiser)
        || member.is(Kind::Field) && member.has_modifier("static")
        || member.is_interface_field()
        || is_enum_constant;
    is_static && !node.frame().is(Kind::Closure)
}

/// A private constructor that does nothing, and only keeps a class of static members from being made.
fn is_constructor_of_utility(function: Node<'_>) -> bool {
    let (Some(members), Some(body)) = (function.parent(), function.child(Role::Body)) else {
        return false;
    };
    let is_constructor = function.is(Kind::Function) && function.child(Role::Type).is_none();
    let has_parameters = function
        .child(Role::Parameters)
        .is_none_or(|it| it.first_child().is_some());
    let does_nothing = body.first_child().is_none()
        || unwrapped(body).is(Kind::Throw)
        || unwrapped(body).text() == "super();";
    let is_static = |it: Node<'_>| {
        matches!(it.kind(), Kind::Initialiser | Kind::Class | Kind::Empty)
            || it.has_modifier("static")
    };
    let makes_one =
        |it: Node<'_>| it.is(Kind::New) && it.child(Role::Type).map(Node::text) == function.name();
    is_constructor
        && function.has_modifier("private")
        && !has_parameters
        && does_nothing
        && members.children().all(|it| it == function || is_static(it))
        && !function.tree.root().subtree().any(makes_one)
}
