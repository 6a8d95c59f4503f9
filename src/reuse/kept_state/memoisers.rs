//! Methods that fill a field of their object when it is first needed, and who else may use it.

use std::collections::{BTreeSet, HashSet};

use super::KeptState;
use super::witnesses::{Tests, Witnesses};
use super::writes::{Write, is_local, is_qualified, write_at};
use crate::reuse::code::DeclarationId;
use crate::syntax::is_among;
use crate::syntax::outline::DeclarationKind;

const MEMOISERS: &str = "computeIfAbsent putIfAbsent";

impl KeptState<'_, '_> {
    /// Whether a method looks at a field of its object, and may then fill it.
    pub(super) fn memoises(&self, id: DeclarationId, has_run: &dyn Fn(usize) -> bool) -> bool {
        let outline = &self.code.files[id.file].outline;
        let method = self.code.declaration(id);
        let mut has_branched = false;
        let mut read = HashSet::new();
        for at in method.body.clone() {
            let text = outline.text_at(at);
            has_branched |= is_among(text, "if ? while");
            let fills = if is_among(text, MEMOISERS) {
                true
            } else if !self.is_own_field(id, at) {
                false
            } else if let Some(write) = write_at(outline, at) {
                write == Write::Loader || (has_branched && read.contains(text))
            } else {
                read.insert(text);
                false
            };
            if fills && has_run(at) {
                return true;
            }
        }
        false
    }

    /// Whether a token of a method names a field of the method's own object.
    pub(super) fn is_own_field(&self, method: DeclarationId, at: usize) -> bool {
        let outline = &self.code.files[method.file].outline;
        let inherited = self.visibility.inherited_by(method.file);
        let mut namesakes = self.fields.get(outline.text_at(at)).into_iter().flatten();
        let is_field = namesakes.any(|&field| {
            self.code.declaration(field).kind == DeclarationKind::Field
                && inherited.contains(field.file as u32)
        });
        is_field
            && !is_qualified(outline, at)
            && !is_local(outline, self.code.declaration(method), at)
    }

    /// The tests that may use a memoiser of an object that they haven't made.
    pub fn borrowers_of(&self, memoiser: DeclarationId, witnesses: &Witnesses<'_, '_>) -> Tests {
        let declaration = self.code.declaration(memoiser);
        let mut users = Tests::new();
        if declaration.kind == DeclarationKind::Field {
            for user in self.users_of(memoiser) {
                users |= witnesses.of(user);
            }
        } else {
            users = witnesses.of(memoiser);
        }

        let outline = &self.code.files[memoiser.file].outline;
        let mut borrowers = users.clone();
        let mut is_made_once = false;
        for maker in self.makers_of(memoiser) {
            is_made_once |= self.code.declaration(maker).kind == DeclarationKind::Value
                || witnesses.has_run_outside_tests(maker);
            // Only probes show that a test did make one.
            if self.code.is_recorded(maker) {
                borrowers -= witnesses.of(maker);
            }
        }

        // An initialiser may have dropped its object, as it does a reader. If there is a sign that
        // it was kept, a test with an object of its own may use that one too.
        let is_kept = is_made_once && (!borrowers.is_empty() || self.is_in_static_field(memoiser));
        if is_kept || outline.has(declaration.head.clone(), "static") {
            users
        } else {
            borrowers
        }
    }

    /// Whether the type of a static field names the class round `member`, or a direct supertype.
    fn is_in_static_field(&self, member: DeclarationId) -> bool {
        let file = &self.code.files[member.file];
        let Some(class) = file.enclosing_type(member.index) else {
            return true;
        };
        let head = file
            .outline
            .words(file.outline.declarations[class].tokens());
        let own_types = head.filter(|&word| !self.visibility.homes_of([word]).is_empty());
        let names: HashSet<&str> = own_types.collect();

        self.fields.values().flatten().any(|&field| {
            let declaration = self.code.declaration(field);
            let words = self.code.files[field.file]
                .outline
                .words(declaration.tokens());
            let mut of_type = words.take_while(|word| *word != declaration.name());
            declaration.kind == DeclarationKind::Value && of_type.any(|word| names.contains(word))
        })
    }

    /// The methods that make the object of which `member` is a part: its constructors or, if it
    /// has none, those that call the implicit one.
    fn makers_of(&self, member: DeclarationId) -> Vec<DeclarationId> {
        let Some(index) = self.code.files[member.file].enclosing_type(member.index) else {
            return Vec::new();
        };
        let mut makers = Vec::new();
        let mut classes = vec![DeclarationId { index, ..member }];
        let mut seen = BTreeSet::new();
        while let Some(class) = classes.pop() {
            if !seen.insert(class) {
                continue;
            }
            let constructors = self.constructors_of(class);
            if !constructors.is_empty() {
                makers.extend(constructors);
                continue;
            }
            for caller in self.calls.callers_of(class, &self.visibility) {
                match self.code.declaration(caller).kind {
                    DeclarationKind::Type => classes.push(caller),
                    _ => makers.push(caller),
                }
            }
        }
        makers
    }

    fn constructors_of(&self, class: DeclarationId) -> Vec<DeclarationId> {
        let is_constructor = |&id: &DeclarationId| {
            let member = self.code.declaration(id);
            member.kind == DeclarationKind::Function
                && member.name() == self.code.declaration(class).name()
        };
        self.code
            .ids_in(class.file)
            .filter(is_constructor)
            .collect()
    }
}
