//! The types of Java operands, as far as the source shows them.

use super::Java;
use super::type_names::is_from_java_lang;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::numbers::{ComparisonType, NumberKind, kind_of_literal, promoted};
use crate::syntax::operands::WrittenType;
use crate::syntax::questions::Operands;
use crate::syntax::tree::Node;
use crate::syntax::words::is_among;

const PRIMITIVES: &str = "boolean byte char short int long float double";
/// Methods of the standard library that give an integer.
const INTEGER_METHODS: &str = "available capacity charAt codePointAt compare compareTo indexOf \
    intValue lastIndexOf length limit longValue ordinal position read remaining size";
/// Methods of `Math` whose result is taken to be of the kind of their arguments.
const KIND_KEEPING_METHODS: &str = "abs min max floorMod floorDiv round";

impl Operands for Java {
    fn has_operator_overloading(&self) -> bool {
        false
    }

    fn is_pure_read(&self, place: Node<'_>, facts: &Facts) -> bool {
        match place.resolve() {
            Some(binding) => !binding.declaration().has_modifier("volatile"),
            // Any other field may be volatile, or start the initialisation of its class.
            None => facts.is_constant(place),
        }
    }

    fn is_null_test(&self, operation: Node<'_>) -> bool {
        operation.children().any(|side| side.text() == "null")
            && operation.operator().is_some_and(|operator| operator != "+")
    }

    /// The primitives' names are keywords, so nothing else can bear them.
    fn is_primitive_type(&self, name: &str, _place: Node<'_>, _facts: &Facts) -> bool {
        is_among(name, PRIMITIVES)
    }

    fn value_of_digits(&self, digits: &str) -> Option<i128> {
        if let Some(hexadecimal) = digits.strip_prefix("0x") {
            // Past the greatest `int`, the literal may be negative.
            return i32::from_str_radix(hexadecimal, 16).ok().map(i128::from);
        }
        let is_octal = digits.len() > 1 && digits.starts_with('0');
        if is_octal {
            return None;
        }
        digits.parse().ok()
    }

    fn shown_number(&self, operand: Node<'_>, facts: &Facts) -> Option<NumberKind> {
        Typing {
            facts,
            may_guess: false,
        }
        .number(operand)
    }

    fn likely_number(&self, operand: Node<'_>, facts: &Facts) -> Option<NumberKind> {
        Typing {
            facts,
            may_guess: true,
        }
        .number(operand)
    }

    fn comparison_type(&self, sides: [Node<'_>; 2], facts: &Facts) -> ComparisonType {
        let [left, right] = sides;
        match promoted(
            self.shown_number(left, facts),
            self.shown_number(right, facts),
        ) {
            Some(NumberKind::Double) => return ComparisonType::Known("double"),
            Some(NumberKind::Float) => return ComparisonType::Known("float"),
            Some(NumberKind::Integer) | None => {}
        }

        // A small literal compares alike with any number once both are doubles.
        let has_small_side = left.is_small_integer() || right.is_small_integer();
        let are_likely_integers = sides
            .iter()
            .all(|&side| self.likely_number(side, facts) == Some(NumberKind::Integer));
        if has_small_side && !are_likely_integers {
            return ComparisonType::Known("double");
        }
        ComparisonType::IfIntegers {
            name: "long",
            fallback: has_small_side.then_some("double"),
        }
    }

    /// Only the top is known by name: the `MIN_VALUE` of a float is no limit.
    fn is_at_limit(&self, greater: Node<'_>, lesser: Node<'_>) -> bool {
        if !lesser.text().ends_with(".MAX_VALUE") {
            return false;
        }
        // The name of a box begins with that of its primitive, as `Integer` does with `int`.
        let class = lesser.tokens().next().unwrap_or_default().to_lowercase();
        greater
            .written_type()
            .is_some_and(|written| class.starts_with(written.name))
    }

    fn boolean_operation<'t>(&self, expression: Node<'t>) -> Option<Node<'t>> {
        let operation = expression.without_parens();
        let is_logical = matches!(
            operation.kind(),
            Kind::And | Kind::Or | Kind::Not | Kind::InstanceOf
        );
        (is_logical || operation.is_comparison()).then_some(operation)
    }
}

/// Works out which kind of number an expression is.
struct Typing<'f> {
    facts: &'f Facts,
    /// Whether a field or method may be judged by its name alone.
    may_guess: bool,
}

impl Typing<'_> {
    fn number(&self, node: Node<'_>) -> Option<NumberKind> {
        match node.kind() {
            Kind::Literal if node.text().starts_with('\'') => Some(NumberKind::Integer),
            Kind::Literal => kind_of_literal(node),
            Kind::Paren | Kind::Unary => self.part(node, Role::Value),
            Kind::Assign => self.part(node, Role::Left),
            Kind::Binary => {
                let left = self.part(node, Role::Left);
                let right = self.part(node, Role::Right);
                if self.may_guess {
                    left.max(right)
                } else {
                    promoted(left, right)
                }
            }
            Kind::Index => {
                let array = receiver_type(node)?;
                let name = array.name.strip_suffix("[]")?;
                self.of_type(WrittenType { name, ..array })
            }
            Kind::Call => self.call(node),
            Kind::Member => self.field(node),
            _ => match node.written_type() {
                Some(written) if written.name == "char" => Some(NumberKind::Integer),
                Some(written) => self.of_type(written),
                None => self.guess(node.text()),
            },
        }
    }

    fn part(&self, node: Node<'_>, role: Role) -> Option<NumberKind> {
        self.number(node.child(role)?)
    }

    fn call(&self, call: Node<'_>) -> Option<NumberKind> {
        let name = call.name()?;
        if self.may_guess && call.text().starts_with("Math.") {
            if !is_among(name, KIND_KEEPING_METHODS) {
                return Some(NumberKind::Double);
            }
            let arguments = call.child(Role::Arguments)?.children();
            return arguments.filter_map(|argument| self.number(argument)).max();
        }

        if let Some(receiver) = receiver_type(call)
            && receiver.name == "String"
            && is_among(name, INTEGER_METHODS)
            && self.is_standard(receiver)
        {
            return Some(NumberKind::Integer);
        }
        self.guess(name)
    }

    fn field(&self, access: Node<'_>) -> Option<NumberKind> {
        let name = access.name()?;
        if name == "length" && receiver_type(access).is_some_and(|array| array.name.ends_with("[]"))
        {
            return Some(NumberKind::Integer);
        }
        match own_field(access) {
            Some(field) => self.of_type(field.type_of_binding()?),
            None => self.guess(name),
        }
    }

    fn of_type(&self, written: WrittenType<'_>) -> Option<NumberKind> {
        let kind = number_named(written.name)?;
        self.is_standard(written).then_some(kind)
    }

    fn is_standard(&self, written: WrittenType<'_>) -> bool {
        is_among(written.name, PRIMITIVES)
            || is_from_java_lang(written.name, written.place, self.facts)
    }

    /// The widest kind among the fields and methods of this name.
    fn guess(&self, name: &str) -> Option<NumberKind> {
        if !self.may_guess {
            return None;
        }
        let in_project = self.facts.types_named(name).filter_map(number_named).max();
        let in_library = is_among(name, INTEGER_METHODS).then_some(NumberKind::Integer);
        in_project.max(in_library)
    }
}

fn number_named(name: &str) -> Option<NumberKind> {
    match name {
        "double" | "Double" => Some(NumberKind::Double),
        "float" | "Float" => Some(NumberKind::Float),
        "int" | "long" | "short" | "byte" => Some(NumberKind::Integer),
        "Integer" | "Long" | "Short" | "Byte" | "Character" => Some(NumberKind::Integer),
        _ => None,
    }
}

fn receiver_type(node: Node<'_>) -> Option<WrittenType<'_>> {
    node.child(Role::Receiver)?.written_type()
}

/// The field that `this.name` is, if its class declares it.
fn own_field(access: Node<'_>) -> Option<Node<'_>> {
    if access.child(Role::Receiver)?.text() != "this" {
        return None;
    }
    let member = access.member();
    let field = member.look_up(access.name()?)?;
    let is_own = field.is_field() && field.member().parent() == member.parent();
    is_own.then_some(field)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{first, java};

    fn type_of_comparison(method: &str) -> ComparisonType {
        let tree = java(&format!("class A {{ {method} {{ return a >= b; }} }}"));
        let (left, _, right) = first(&tree, Kind::Binary).operation().unwrap();
        Java.comparison_type([left, right], &Facts::of([&tree]))
    }

    #[test]
    fn a_type_parameter_named_like_a_box_is_left_to_the_compiler() {
        let real = type_of_comparison("boolean f(Double a, Double b)");
        assert_eq!(real, ComparisonType::Known("double"));

        let parameter = type_of_comparison("<Double extends Long> boolean f(Double a, Double b)");
        assert_eq!(
            parameter,
            ComparisonType::IfIntegers {
                name: "long",
                fallback: None
            }
        );
    }
}
