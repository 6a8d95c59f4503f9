//! What the declarations of a whole project tell about a name.

use std::collections::{HashMap, HashSet};

use super::kinds::Role;
use super::tree::{Node, Tree};
use crate::language::Language;

/// Names are simple ones: where several declarations share a name, a fact must hold for them all.
#[derive(Default)]
pub(crate) struct Facts {
    /// The bodies of the project's own macros.
    pub(super) macros: HashMap<String, Vec<String>>,
    /// Whether each field or static is a constant. A Java field is also here as `Class.NAME`.
    pub(super) constants: HashMap<String, bool>,
    /// The names of the types that the project declares.
    pub(super) own_types: HashSet<String>,
    /// The simple names of what the Java types of each name extend and implement.
    pub(super) supertypes: HashMap<String, Vec<String>>,
    /// The Java annotations that the project declares, and that no class file keeps.
    pub(super) source_annotations: HashSet<String>,
    /// The Java calls that the compiler has shown to have no value.
    pub(super) void_calls: HashSet<String>,
    /// The Rust fields that the compiler has shown to be packed, which no probe may borrow.
    pub packed_fields: HashSet<String>,
    /// The types that fields and functions are declared with.
    types: HashMap<String, HashSet<String>>,
}

impl Facts {
    pub fn of<'t>(trees: impl IntoIterator<Item = &'t Tree>) -> Self {
        let trees: Vec<&Tree> = trees.into_iter().collect();
        let mut facts = Self::default();
        for language in Language::ALL {
            let mut of_language = trees.clone();
            of_language.retain(|tree| tree.language == language);
            language.syntax().learn(&of_language, &mut facts);
        }
        facts
    }

    /// Notes that a field or function called `name` is declared with this type.
    pub(super) fn add_type(&mut self, name: &str, declared: &str) {
        let types = self.types.entry(name.into()).or_default();
        types.insert(declared.into());
    }

    /// Notes what a function returns, which is the empty text where no type is written.
    pub(super) fn add_function(&mut self, function: Node<'_>) {
        if let Some(name) = function.name() {
            self.add_type(name, function.child(Role::Type).map_or("", Node::text));
        }
    }

    /// The types of the project's fields and functions of that name.
    pub fn types_named(&self, name: &str) -> impl Iterator<Item = &str> {
        let types = self.types.get(name);
        types.into_iter().flatten().map(String::as_str)
    }

    /// In Rust, only the types that are named like a primitive are known.
    pub fn declares_type(&self, name: &str) -> bool {
        self.own_types.contains(name)
    }

    /// The text after the name, in each of the project's macros of this name.
    pub fn macro_definitions(&self, name: &str) -> impl Iterator<Item = &str> {
        self.macros
            .get(name)
            .into_iter()
            .flatten()
            .map(String::as_str)
    }

    pub fn declares_macro(&self, name: &str) -> bool {
        self.macros.contains_key(name)
    }

    /// Whether the compiler knows the value of `expression`.
    pub fn is_constant(&self, expression: Node<'_>) -> bool {
        expression.syntax().is_constant(expression, self)
    }

    /// A name that the project doesn't declare is taken for a constant if it is in capitals.
    pub(super) fn is_constant_name(&self, name: &str) -> bool {
        match self.constants.get(name) {
            Some(&is_constant) => is_constant,
            None => name.len() > 1 && !name.contains(char::is_lowercase),
        }
    }
}
