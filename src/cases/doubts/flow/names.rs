//! Reads and writes variables, fields and constants.

use super::types::{INT, LONG, limits_of, sort_of};
use super::values::{Ground, Limits, Range, Sequence, Sort, Term, Typed, Value};
use super::variables::binding_of;
use super::walk::{Path, Walk};
use crate::language::Language;
use crate::syntax::{Kind, Node, Role};

impl<'t> Walk<'t> {
    pub(super) fn name(&mut self, name: Node<'t>, path: &mut Path) -> Typed {
        match binding_of(name) {
            Some(binding) if self.variables.is_followed(binding) => self.read(binding, path),
            Some(field) if name.tree.language == Language::Java && field.is_field() => {
                self.own_field(field, path)
            }
            Some(_) => self.unknown(),
            // A copy of `self` doesn't change with it, so only its fields are followed.
            None if name.text() == "self" && name.is_in(Kind::Member) => Typed {
                value: self.values.of(Term::Named("self")),
                sort: Sort::Unknown,
            },
            None => self.constant(name, path),
        }
    }

    pub(super) fn read(&mut self, binding: Node<'t>, path: &mut Path) -> Typed {
        let value = match path.held.get(&binding.id) {
            Some(&value) => value,
            None if self.variables.is_assigned(binding) => {
                let value = self.values.fresh();
                path.hold(binding.id, value);
                value
            }
            None => self.values.of(Term::Variable(binding.id)),
        };
        let sort = self.variables.sort(binding);
        Typed { value, sort }
    }

    /// `cause` is the declaration or the assignment, and `source` the expression that gave `given`.
    pub(super) fn write(
        &mut self,
        binding: Node<'t>,
        (given, source): (Typed, Node<'t>),
        cause: Node<'t>,
        path: &mut Path,
    ) -> Typed {
        let sort = self.variables.sort(binding);
        let mut written = self.converted(given, source, sort, path);
        if let Value::Number(number) = written.value {
            // As a symbol, it can name this assignment as the ground of what follows from it.
            written.value = self.values.fresh();
            let range = Range::only(number, Ground::Code(cause.id));
            path.known.narrow(written.value, range);
        } else if source.text() == "null" {
            written.value = self.values.fresh();
            self.note_null(written.value, true, cause, path);
        }
        path.hold(binding.id, written.value);
        written
    }

    /// What `given`, the value of `source`, becomes in a variable of this sort or by a cast.
    pub(super) fn converted(
        &mut self,
        given: Typed,
        source: Node<'t>,
        sort: Sort,
        path: &mut Path,
    ) -> Typed {
        let is_kept = match (given.sort, sort) {
            (Sort::Integer(_), Sort::Integer(limits)) => {
                let range = path.ranged(given, source).range;
                path.known.narrow(given.value, range);
                range.lies_within(limits)
            }
            // A float may round, and a box is an object of its own.
            (_, Sort::Integer(_)) | (Sort::Integer(_), _) => false,
            (_, Sort::Other) => !self.may_be_float(source),
            _ => true,
        };
        if !is_kept {
            return self.fresh(sort);
        }
        Typed { sort, ..given }
    }

    /// Whether the variable or the cast that takes `source` has a floating type.
    fn may_be_float(&self, source: Node<'t>) -> bool {
        let Some(taker) = source.parent() else {
            return true;
        };
        let written = match taker.kind() {
            Kind::Assign => taker.child(Role::Left).and_then(Node::type_as_written),
            Kind::Declarator => taker.child(Role::Name).and_then(Node::declared_type),
            _ => taker.child(Role::Type).map(Node::text),
        };
        written.is_none_or(|name| {
            matches!(
                name,
                "float" | "double" | "Float" | "Double" | "f32" | "f64"
            )
        })
    }

    pub(super) fn member(&mut self, access: Node<'t>, path: &mut Path) -> Typed {
        let (Some(receiver), Some(name)) = (access.child(Role::Receiver), access.name()) else {
            return self.effects_of(access, path);
        };
        let object = self.evaluate(receiver, path);
        if access.tree.language == Language::Rust {
            let value = self.values.of(Term::Field(object.value, name, path.heap));
            let sort = Sort::Unknown;
            return Typed { value, sort };
        }
        if name == "length" && object.sort == Sort::Sequence(Sequence::Fixed) {
            self.note_null(object.value, false, access, path);
            return self.length(object, access, path);
        }
        let function = access.member();
        let field = function
            .look_up(name)
            .filter(|field| field.is_field() && field.member().parent() == function.parent());
        match field {
            Some(field) if receiver.text() == "this" => self.own_field(field, path),
            _ => self.constant(access, path),
        }
    }

    fn own_field(&mut self, field: Node<'t>, path: &mut Path) -> Typed {
        let sort = self.variables.sort(field);
        let declaration = field.declaration();
        if declaration.has_modifier("volatile") {
            return self.fresh(sort);
        }
        let literal = field
            .initial_value()
            .filter(|_| declaration.has_modifier("final"));
        if let Some(literal) = literal
            && let Some(constant) = self.declared_constant(field, literal, sort, path)
        {
            return constant;
        }
        let value = self.values.of(Term::OwnField(field.id, path.heap));
        Typed { value, sort }
    }

    /// `name` is declared with `literal` as its value.
    fn declared_constant(
        &mut self,
        name: Node<'t>,
        literal: Node<'t>,
        sort: Sort,
        path: &mut Path,
    ) -> Option<Typed> {
        let number = match sort {
            Sort::Integer(_) => number_of(literal)?,
            Sort::Boolean => literal.text().parse::<bool>().ok()?.into(),
            _ => return None,
        };
        let value = self.values.of(Term::Variable(name.id));
        let ground = Ground::Code(name.parent()?.id);
        path.known.narrow(value, Range::only(number, ground));
        Some(Typed { value, sort })
    }

    /// A name that is no variable of the function and no field of its class.
    fn constant(&mut self, name: Node<'t>, path: &mut Path) -> Typed {
        let facts = self.context.facts;
        if let Some((number, limits)) = limit_of_type(name) {
            let (value, sort) = (Value::Number(number), Sort::Integer(limits));
            return Typed { value, sort };
        }
        if !facts.is_constant(name) {
            return self.unknown();
        }
        if let Some(item) = constant_item(name)
            && let Some(written) = item.child(Role::Type)
            && let Some(literal) = item.child(Role::Value).and_then(Node::first_child)
            && let Some(declared) = item.child(Role::Name)
        {
            let sort = sort_of(written.text(), Language::Rust, facts);
            if let Some(constant) = self.declared_constant(declared, literal, sort, path) {
                return constant;
            }
        }
        let value = self.values.of(Term::Named(name.text()));
        let sort = Sort::Unknown;
        Typed { value, sort }
    }
}

/// The value of an integer literal that is far from the ends of a [`Range`].
pub(super) fn number_of(literal: Node<'_>) -> Option<i128> {
    literal.integer_value().filter(|it| it.abs() < 1 << 100)
}

/// As in `Integer.MAX_VALUE` and `u8::MAX`.
fn limit_of_type(name: Node<'_>) -> Option<(i128, Limits)> {
    let (owner, limit) = name.text().split_once(['.', ':'])?;
    let limits = match owner {
        "Integer" => INT,
        "Long" => LONG,
        // Their limits differ by target, or lie at the ends of a range.
        "usize" | "isize" | "u128" | "i128" => return None,
        _ => limits_of(owner, Language::Rust)?,
    };
    match limit {
        "MAX_VALUE" | ":MAX" => Some((limits.greatest, limits)),
        "MIN_VALUE" | ":MIN" => Some((limits.least, limits)),
        _ => None,
    }
}

/// The Rust `const` of this name in the nearest scope that has one, unless `cfg` may choose another.
fn constant_item(name: Node<'_>) -> Option<Node<'_>> {
    for scope in name.ancestors() {
        if !matches!(scope.kind(), Kind::Block | Kind::Module | Kind::File) {
            continue;
        }
        let mut items = scope.children().filter(|it| it.is(Kind::Item));
        let found = if scope.is(Kind::Block) {
            // An import in a block may take the name too.
            items.find(|it| it.mentions(name.text()) || it.text().ends_with("*;"))
        } else {
            items.find(|it| it.name() == Some(name.text()))
        };
        if found.is_some() || !scope.is(Kind::Block) {
            let is_certain = |it: &Node<'_>| !it.mentions("cfg") && !it.mentions("static");
            return found.filter(|it| it.name() == Some(name.text()) && is_certain(it));
        }
    }
    None
}
