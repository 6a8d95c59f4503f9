//! What the declarations of a whole project tell about a name.

use std::collections::{HashMap, HashSet};

use super::{Kind, Node, Role, Tree, is_among};

/// Names are simple ones: where several declarations share a name, a fact must hold for them all.
#[derive(Default)]
pub(crate) struct Facts {
    /// The bodies of the project's own macros.
    pub(super) macros: HashMap<String, Vec<String>>,
    /// The types that fields and functions of each name are declared with.
    pub(super) types: HashMap<String, HashSet<String>>,
    /// Whether each field or static of a name is a constant. A Java field is also here as `Class.NAME`.
    constants: HashMap<String, bool>,
    /// Names such as `u32` that the project gives to types of its own.
    false_primitives: HashSet<String>,
}

const PRIMITIVES: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize \
    boolean byte short int long float double";
const CONSTANT_ROUNDS: usize = 3;

impl Facts {
    pub fn of<'t>(trees: impl IntoIterator<Item = &'t Tree>) -> Self {
        let (mut facts, mut fields) = (Self::default(), Vec::new());
        for node in trees.into_iter().flat_map(|tree| tree.root().subtree()) {
            facts.learn(node);
            fields.extend(
                Some(node)
                    .filter(|node| node.is(Kind::Binding) && !node.is_rust() && node.is_field()),
            );
        }
        // A constant may rest on those of other classes, which each round knows better than the last.
        for _ in 0..CONSTANT_ROUNDS {
            let mut constants = HashMap::new();
            for &field in &fields {
                let class = field
                    .lineage()
                    .find(|outer| outer.is(Kind::Class))
                    .and_then(Node::name)
                    .unwrap_or_default();
                for name in [field.text().to_owned(), format!("{class}.{}", field.text())] {
                    *constants.entry(name).or_insert(true) &= facts.is_constant_variable(field, 0);
                }
            }
            facts.constants.extend(constants);
        }
        facts
    }

    fn learn(&mut self, node: Node<'_>) {
        let (name, declared) = match node.kind() {
            Kind::MacroRules => {
                let Some(name) = node.child(Role::Name) else {
                    return;
                };
                let body = &node.tree.text[name.span().end..node.span().end];
                return self
                    .macros
                    .entry(name.text().into())
                    .or_default()
                    .push(body.into());
            }
            Kind::Function => (
                node.name(),
                Some(node.child(Role::Type).map_or("", Node::text)),
            ),
            Kind::Item => {
                let words: Vec<&str> = node.tokens().collect();
                let is_import = words.contains(&"use");
                let declares = |word: &str| {
                    matches!(word, "struct" | "enum" | "type") || is_import && word == "as"
                };
                let named = words
                    .windows(2)
                    .filter(|pair| declares(pair[0]) && is_among(pair[1], PRIMITIVES));
                self.false_primitives
                    .extend(named.map(|pair| pair[1].to_owned()));
                let Some(name) = node.child(Role::Name) else {
                    return;
                };
                let is_mutable = node.tree.text[..name.span().start]
                    .trim_end()
                    .ends_with("mut");
                *self.constants.entry(name.text().into()).or_insert(true) &= !is_mutable;
                return;
            }
            Kind::Binding if !node.is_rust() && node.is_field() => {
                (Some(node.text()), node.declared_type())
            }
            _ => return,
        };
        if let (Some(name), Some(declared)) = (name, declared) {
            self.types
                .entry(name.into())
                .or_default()
                .insert(declared.into());
        }
    }

    /// The types of the project's fields and functions of that name.
    pub fn types_named(&self, name: &str) -> impl Iterator<Item = &str> {
        self.types
            .get(name)
            .into_iter()
            .flatten()
            .map(String::as_str)
    }

    pub fn is_primitive(&self, declared: &str) -> bool {
        is_among(declared, PRIMITIVES) && !self.false_primitives.contains(declared)
    }

    /// Whether the compiler knows its value.
    pub fn is_constant(&self, expression: Node<'_>) -> bool {
        self.is_constant_within(expression, 0)
    }

    fn is_constant_within(&self, expression: Node<'_>, depth: usize) -> bool {
        let by_name = |name: &str| {
            let shouts = name.len() > 1 && !name.contains(char::is_lowercase);
            self.constants.get(name).copied().unwrap_or(shouts)
        };
        match expression.kind() {
            Kind::Literal => expression.text() != "null" && !expression.text().ends_with("class"),
            Kind::Type => true,
            Kind::Macro => expression.name() == Some("cfg"),
            Kind::Name if expression.is_rust() => {
                let (first, last) = (expression.tokens().next(), expression.tokens().last());
                // A constant of a type parameter differs from one use of the function to the next.
                let is_generic = first.is_some_and(|first| first.len() == 1 || first == "Self");
                let declares_it = |outer: Node<'_>| {
                    let head = outer
                        .text()
                        .split('{')
                        .next()
                        .filter(|_| matches!(outer.kind(), Kind::Function | Kind::Class));
                    head.is_some_and(|head| head.contains(&format!("const {}", expression.text())))
                };
                !is_generic
                    && expression.resolve().is_none()
                    && last.is_some_and(by_name)
                    && !expression.lineage().any(declares_it)
            }
            Kind::Name => match expression.resolve() {
                Some(binding) => self.is_constant_variable(binding, depth),
                None => by_name(expression.text()),
            },
            Kind::Member if !expression.is_rust() => {
                let is_qualified = |receiver: Node<'_>| {
                    let first = receiver.subtree().find(|node| !node.is(Kind::Member));
                    first.is_some_and(|first| first.is(Kind::Name) && first.resolve().is_none())
                };
                let (Some(receiver), Some(name)) =
                    (expression.child(Role::Receiver), expression.name())
                else {
                    return false;
                };
                let of_class = self.constants.get(&format!(
                    "{}.{name}",
                    receiver.name().unwrap_or(receiver.text())
                ));
                is_qualified(receiver) && of_class.copied().unwrap_or_else(|| by_name(name))
            }
            Kind::Unary if expression.text().starts_with('*') => false,
            Kind::Paren
            | Kind::Not
            | Kind::Unary
            | Kind::Binary
            | Kind::And
            | Kind::Or
            | Kind::Cast
            | Kind::Ternary => expression
                .children()
                .all(|part| self.is_constant_within(part, depth)),
            _ => false,
        }
    }

    fn is_constant_variable(&self, binding: Node<'_>, depth: usize) -> bool {
        const TYPES: [&str; 10] = [
            "boolean", "byte", "char", "short", "int", "long", "float", "double", "String", "var",
        ];
        let declaration = binding.declaration();
        let in_interface = declaration.is(Kind::Field)
            && declaration.lineage().nth(2).is_some_and(|class| {
                let before_name = class
                    .child(Role::Name)
                    .map_or("", |name| &class.tree.text[..name.span().start]);
                before_name.trim_end().ends_with("interface")
            });
        (declaration.has_modifier("final") || in_interface)
            && depth < 8
            && binding
                .declared_type()
                .is_some_and(|declared| TYPES.contains(&declared))
            && binding
                .initial_value()
                .is_some_and(|value| self.is_constant_within(value, depth + 1))
    }
}
