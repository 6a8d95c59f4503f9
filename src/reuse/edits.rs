//! How the declarations of one file differ between two versions.

use std::collections::HashMap;

use crate::syntax::TokenKind;
use crate::syntax::outline::{DeclarationKind, Outline};

/// Declarations by their indices. One whose head has changed is both removed and added. A method
/// that now follows one that it stood before counts as added.
#[derive(Default)]
pub(super) struct Edits {
    pub removed: Vec<usize>,
    pub added: Vec<usize>,
    pub bodies: Vec<EditedBody>,
    /// Fields, constants or macros have changed places, and their order may matter.
    pub is_reordered: bool,
    pub has_other_docs: bool,
}

pub(super) struct EditedBody {
    pub earlier: usize,
    pub present: usize,
}

impl Edits {
    pub fn between(earlier: &Outline<'_>, present: &Outline<'_>) -> Self {
        let mut unmatched: HashMap<String, Vec<usize>> = HashMap::new();
        for index in (0..earlier.declarations.len()).rev() {
            let namesakes = unmatched.entry(full_head(earlier, index)).or_default();
            namesakes.push(index);
        }

        let mut edits = Self::default();
        let mut last_in_order = None;
        let mut last_method_by_type = HashMap::new();
        for (index, declaration) in present.declarations.iter().enumerate() {
            let namesakes = unmatched.get_mut(&full_head(present, index));
            let Some(old) = namesakes.and_then(Vec::pop) else {
                edits.added.push(index);
                continue;
            };
            let old_body = earlier.spelling(earlier.declarations[old].body.clone());
            if old_body != present.spelling(declaration.body.clone()) {
                edits.bodies.push(EditedBody {
                    earlier: old,
                    present: index,
                });
            }
            // A framework may take a type's methods in their order, as Spring does beans.
            if declaration.kind == DeclarationKind::Function && declaration.acts_through_type {
                let last = last_method_by_type.insert(declaration.parent, old);
                if last > Some(old) {
                    edits.added.push(index);
                }
            }
            if has_a_place(declaration.kind) {
                edits.is_reordered |= last_in_order > Some(old);
                last_in_order = Some(old);
            }
        }

        edits.removed = unmatched.into_values().flatten().collect();
        edits.removed.sort_unstable();
        edits.has_other_docs = !docs(earlier).eq(docs(present));
        edits
    }
}

/// With the heads of all that holds the declaration.
fn full_head(outline: &Outline<'_>, index: usize) -> String {
    let lineage = std::iter::once(index).chain(outline.ancestors(index));
    let heads = lineage.map(|it| outline.spelling(outline.declarations[it].head.clone()));
    Vec::from_iter(heads).join("\0")
}

fn has_a_place(kind: DeclarationKind) -> bool {
    use DeclarationKind::{Field, Initialiser, Unknown, Value};
    matches!(kind, Field | Initialiser | Unknown | Value)
}

/// Doc comments, and the texts of `#![doc = "…"]`.
fn docs<'t>(outline: &Outline<'t>) -> impl Iterator<Item = &'t str> {
    let is_doc = |&at: &usize| {
        outline.tokens[at].kind == TokenKind::Comment
            || (outline.text_before(at) == "=" && outline.text_before(at - 1) == "doc")
    };
    let indices = (0..outline.tokens.len()).filter(is_doc);
    indices.map(|at| outline.text_at(at))
}
