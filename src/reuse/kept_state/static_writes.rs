//! The static fields that a method changes: by their names, through a getter or through a local.

use std::collections::HashMap;

use super::KeptState;
use super::writes::{
    Write, is_immutable, is_lambda_sign, is_local, is_qualified, start_of_path, write_at,
};
use crate::reuse::code::{CodeFile, DeclarationId};
use crate::syntax::is_among;
use crate::syntax::outline::{DeclarationKind, Outline};

pub(in crate::reuse) struct StaticWrite {
    pub field: DeclarationId,
    /// The token that stands for it.
    pub(super) at: usize,
    /// It borrows from an object pool, or gives back to one.
    pub(super) is_loan: bool,
}

/// A static method that returns a static field, as `getInstance` does.
pub(super) struct Getter {
    file: usize,
    field: DeclarationId,
}

impl KeptState<'_, '_> {
    pub(super) fn find_getters(&mut self) {
        let code = self.code;
        for id in code.ids() {
            let file = &code.files[id.file];
            let (outline, method) = (&file.outline, code.declaration(id));
            if !outline.has(method.head.clone(), "static") {
                continue;
            }
            for at in method.body.clone() {
                let is_returned = outline.text_at(at + 1) == ";"
                    && outline.text_before(start_of_path(outline, at)) == "return";
                if !is_returned {
                    continue;
                }
                for field in self.statics_named(file, id.index, at) {
                    let getters = self.getters.entry(method.name()).or_default();
                    getters.push(Getter {
                        file: id.file,
                        field,
                    });
                }
            }
        }
    }

    /// The static fields that a method may change. `file` may be an earlier version.
    pub fn statics_written(&self, file: &CodeFile<'_>, index: usize) -> Vec<StaticWrite> {
        let outline = &file.outline;
        let mut written = Vec::new();
        let mut held_by_locals: HashMap<&str, Vec<DeclarationId>> = HashMap::new();
        for at in outline.declarations[index].body.clone() {
            let name = outline.text_at(at);
            let is_call = outline.text_at(at + 1) == "(";
            let local = held_by_locals.get(name);
            let local = local.filter(|_| outline.text_before(at) != ".");
            let is_named = !is_call && local.is_none();
            let (fields, last) = match local {
                _ if is_call => (self.statics_got(file, at), at + 2),
                Some(fields) => (fields.clone(), at),
                None => (self.statics_named(file, index, at), at),
            };

            for &field in &fields {
                if self.is_changed(field, outline, last, is_named) {
                    let is_loan = self.is_loan(field, outline, last);
                    written.push(StaticWrite { field, at, is_loan });
                }
            }
            let start = start_of_path(outline, at);
            let is_assigned = outline.text_before(start) == "=" && outline.text_at(last + 1) == ";";
            if is_assigned && !fields.is_empty() {
                let local = outline.text_before(start - 1);
                held_by_locals.entry(local).or_default().extend(fields);
            }
        }
        written
    }

    /// Whether the code after the token `last` changes `field`, for which the code up to it stands.
    /// Only a field that `is_named` itself can be replaced.
    fn is_changed(
        &self,
        field: DeclarationId,
        outline: &Outline<'_>,
        last: usize,
        is_named: bool,
    ) -> bool {
        let home = &self.code.files[field.file].outline;
        let declaration = self.code.declaration(field);
        let has = |modifier| home.has(declaration.tokens(), modifier);
        match write_at(outline, last) {
            // The constants of an enum or an interface are final without saying so.
            Some(Write::Whole) => is_named && has("static") && !has("final"),
            Some(Write::Within | Write::Loader) => !is_immutable(home, declaration),
            None => self.calls_mutator_of(field, outline, last),
        }
    }

    /// A pool counts only if a lambda in its field makes its objects, since a change there is
    /// followed. One that is asked for a key is a cache.
    fn is_loan(&self, field: DeclarationId, outline: &Outline<'_>, last: usize) -> bool {
        let method = outline.text_at(last + 2);
        let borrows = is_among(method, "borrow acquire") && outline.text_at(last + 4) == ")";

        let home = &self.code.files[field.file].outline;
        let declaration = self.code.declaration(field);
        let words = home.words(declaration.tokens());
        let mut of_type = words.take_while(|word| *word != declaration.name());
        (borrows || is_among(method, "release recycle"))
            && of_type.any(|word| word.ends_with("Pool"))
            && declaration.tokens().any(|at| is_lambda_sign(home, at))
    }

    /// Those that the token `at` of a method may name.
    fn statics_named(&self, file: &CodeFile<'_>, method: usize, at: usize) -> Vec<DeclarationId> {
        let outline = &file.outline;
        let is_meant = |&field: &DeclarationId| {
            let declaration = self.code.declaration(field);
            let is_at_home = self.code.files[field.file].path == file.path;
            declaration.kind == DeclarationKind::Value
                && (is_at_home || !declaration.is_private)
                && (is_at_home
                    || is_qualified(outline, at)
                    || self.visibility.needs_no_qualifier(file, field.file))
                && !is_local(outline, &outline.declarations[method], at)
        };
        let namesakes = self.fields.get(outline.text_at(at)).into_iter().flatten();
        namesakes.copied().filter(is_meant).collect()
    }

    /// Those that a call without arguments at the token `at` may return.
    fn statics_got(&self, file: &CodeFile<'_>, at: usize) -> Vec<DeclarationId> {
        let outline = &file.outline;
        if outline.text_at(at + 2) != ")" {
            return Vec::new();
        }
        let is_meant = |getter: &&Getter| {
            if !is_qualified(outline, at) {
                return self.visibility.needs_no_qualifier(file, getter.file);
            }
            let homes = self.visibility.homes_of([outline.text_before(at - 1)]);
            let mut supertypes = homes
                .iter()
                .map(|it| self.visibility.inherited_by(it as usize));
            supertypes.any(|files| files.contains(getter.file as u32))
        };
        let namesakes = self.getters.get(outline.text_at(at)).into_iter().flatten();
        namesakes.filter(is_meant).map(|it| it.field).collect()
    }
}
