//! The static fields that a changed Java test sets. No earlier hit tells that of a new test.

use std::collections::{BTreeSet, HashSet};

use super::{KeptState, is_test_method};
use crate::reuse::code::DeclarationId;
use crate::reuse::test_sources::is_run_with_its_class;
use crate::syntax::outline::DeclarationKind;

impl KeptState<'_, '_> {
    pub(super) fn statics_set_by_tests(
        &self,
        sources: &BTreeSet<DeclarationId>,
    ) -> Vec<DeclarationId> {
        let code = self.code;
        let mut changed = HashSet::new();
        for &id in sources {
            if !is_run_with_its_class(&code.files[id.file], id.index) {
                continue;
            }
            changed.insert(id);
            // A fixture prepares what any method of its class may pass on.
            if !is_test_method(code.declaration(id)) {
                changed.extend(code.ids_in(id.file));
            }
        }
        if changed.is_empty() {
            return Vec::new();
        }

        let mut fields = Vec::new();
        let is_method = |&id: &_| code.declaration(id).kind == DeclarationKind::Function;
        for id in code.ids().filter(is_method) {
            let mut writes = self.statics_written(&code.files[id.file], id.index);
            writes.retain(|write| !write.is_loan);
            if !writes.is_empty() && self.is_called_for_effect(id, &changed) {
                fields.extend(writes.iter().map(|write| write.field));
            }
        }
        fields
    }

    /// Whether one of `tests` is `writer` or calls it: directly, through test code, or through
    /// `static void` methods. By name, other methods would lead to nearly every writer.
    fn is_called_for_effect(&self, writer: DeclarationId, tests: &HashSet<DeclarationId>) -> bool {
        let passes_on = |id: DeclarationId| {
            let file = &self.code.files[id.file];
            let has = |word| {
                file.outline
                    .has(self.code.declaration(id).head.clone(), word)
            };
            file.is_test || (has("static") && has("void"))
        };
        let mut seen = HashSet::new();
        let mut waiting = vec![writer];
        while let Some(id) = waiting.pop() {
            if tests.contains(&id) {
                return true;
            }
            if seen.insert(id) && (id == writer || passes_on(id)) {
                waiting.extend(self.calls.callers_of(id, &self.visibility));
            }
        }
        false
    }
}
