//! Notes all that may give the name of a primitive to another type, in the scope that is open.

use std::sync::OnceLock;

use syn::ext::IdentExt;
use syn::{Ident, Item, UseTree};

use super::state::Lowering;
use crate::syntax::rust::macros::is_plain_macro;
use crate::syntax::rust::type_names::is_primitive_name;
use crate::syntax::tables::TypeShadow;

impl Lowering {
    pub(super) fn note_type_parameters(&mut self, generics: &syn::Generics) {
        for parameter in generics.type_params() {
            self.note_name(&parameter.ident);
        }
    }

    /// To be called just before the item is lowered.
    pub(super) fn note_item(&mut self, item: &Item) {
        match item {
            Item::Struct(item) => self.note_name(&item.ident),
            Item::Enum(item) => self.note_name(&item.ident),
            Item::Union(item) => self.note_name(&item.ident),
            Item::Type(item) => self.note_name(&item.ident),
            Item::Use(item) => self.note_import(&item.tree, &mut Vec::new()),
            Item::Macro(item) if item.ident.is_none() => self.note_macro(&item.mac),
            _ => {}
        }
    }

    /// To be called just before the item or statement that consists of the call is lowered.
    pub(super) fn note_macro(&mut self, call: &syn::Macro) {
        let name = call.path.segments.last().map(|last| last.ident.to_string());
        if !name.is_some_and(|name| is_plain_macro(&name)) {
            self.note(TypeShadow::Macro {
                call: self.builder.next_id(),
                may_declare: OnceLock::new(),
            });
        }
    }

    /// `path` holds the segments that lead to `import`.
    fn note_import<'i>(&mut self, import: &'i UseTree, path: &mut Vec<&'i Ident>) {
        match import {
            UseTree::Path(step) => {
                path.push(&step.ident);
                self.note_import(&step.tree, path);
                path.pop();
            }
            UseTree::Group(group) => {
                for inner in &group.items {
                    self.note_import(inner, path);
                }
            }
            UseTree::Rename(renamed) => self.note_name(&renamed.rename),
            // `use std::u32;` brings in a module, and leaves the type as it is.
            _ if path.first().is_some_and(|root| is_standard_crate(root)) => {}
            UseTree::Name(named) => match path.last() {
                Some(parent) if named.ident == "self" => self.note_name(parent),
                _ => self.note_name(&named.ident),
            },
            // `use Colour::*;` brings in the variants of an enum, which aren't types.
            UseTree::Glob(_) if path.last().is_some_and(|parent| is_capitalised(parent)) => {}
            UseTree::Glob(_) => self.note(TypeShadow::Glob),
        }
    }

    fn note_name(&mut self, name: &Ident) {
        let name = name.unraw().to_string();
        if is_primitive_name(&name) {
            self.note(TypeShadow::Named(name));
        }
    }

    fn note(&mut self, shadow: TypeShadow) {
        let scope = self.builder.open_id();
        self.type_shadows.entry(scope).or_default().push(shadow);
    }
}

fn is_standard_crate(name: &Ident) -> bool {
    name == "std" || name == "core" || name == "alloc"
}

fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}
