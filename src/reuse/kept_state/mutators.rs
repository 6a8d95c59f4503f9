//! The project's own methods that change their object, whatever they are called.

use super::KeptState;
use super::writes::{is_qualified, write_at};
use crate::reuse::code::DeclarationId;
use crate::syntax::outline::{DeclarationKind, Outline};

impl KeptState<'_, '_> {
    /// A method that calls a mutator may be one too, so this goes on until no new one is found.
    pub(super) fn find_mutators(&mut self) {
        let code = self.code;
        let is_method = |&id: &DeclarationId| {
            let declaration = code.declaration(id);
            let outline = &code.files[id.file].outline;
            declaration.kind == DeclarationKind::Function
                && !outline.has(declaration.head.clone(), "static")
        };
        let mut methods: Vec<DeclarationId> = code.ids().filter(is_method).collect();
        loop {
            let (found, others): (Vec<_>, Vec<_>) =
                methods.iter().partition(|&&id| self.changes_its_object(id));
            if found.is_empty() {
                return;
            }
            for id in found {
                let homes = self.mutators.entry(code.declaration(id).name());
                homes.or_default().insert(id.file as u32);
            }
            methods = others;
        }
    }

    fn changes_its_object(&self, method: DeclarationId) -> bool {
        let outline = &self.code.files[method.file].outline;
        let inherited = self.visibility.inherited_by(method.file);
        self.code.declaration(method).body.clone().any(|at| {
            let name = outline.text_at(at);
            if outline.text_at(at + 1) == "(" {
                let homes = self.mutators.get(name);
                return homes.is_some_and(|it| !it.is_disjoint(inherited))
                    && !is_qualified(outline, at);
            }
            let Some(fields) = self.fields.get(name) else {
                return false;
            };
            let is_mutated = |&field: &DeclarationId| self.calls_mutator_of(field, outline, at);
            (write_at(outline, at).is_some() || fields.iter().any(is_mutated))
                && self.is_own_field(method, at)
        })
    }

    /// Whether the token `at` is followed by a call of a method that changes what `field` holds.
    pub(super) fn calls_mutator_of(
        &self,
        field: DeclarationId,
        outline: &Outline<'_>,
        at: usize,
    ) -> bool {
        let is_call = outline.text_at(at + 1) == "." && outline.text_at(at + 3) == "(";
        let Some(homes) = self
            .mutators
            .get(outline.text_at(at + 2))
            .filter(|_| is_call)
        else {
            return false;
        };
        let home = &self.code.files[field.file].outline;
        let declaration = self.code.declaration(field);
        let mut types = self.visibility.homes_of(home.words(declaration.tokens()));
        // An enum's constant doesn't spell its type.
        if declaration.kind == DeclarationKind::Value && !home.has(declaration.tokens(), "static") {
            types.insert(field.file as u32);
        }

        // The method may stand in the field's type, in a supertype or in a subtype.
        let supertypes_of = |file: u32| self.visibility.inherited_by(file as usize);
        types.iter().any(|it| !supertypes_of(it).is_disjoint(homes))
            || homes
                .iter()
                .any(|it| !supertypes_of(it).is_disjoint(&types))
    }
}
