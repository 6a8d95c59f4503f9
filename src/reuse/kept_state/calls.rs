//! Who may call whom in Java, judged by names and by what each file can see.

use std::collections::{HashMap, HashSet};

use super::test_reach::is_test_method;
use super::visibility::Visibility;
use crate::reuse::code::{Code, CodeFile, DeclarationId};
use crate::syntax::is_among;
use crate::syntax::outline::{DeclarationKind, Outline};

const METHODS_OF_OBJECT: &str = "toString equals hashCode clone finalize";

/// A name, and whether it is called with arguments.
type Call<'t> = (&'t str, bool);

pub(super) struct Calls<'c, 't> {
    code: &'c Code<'t>,
    callers: HashMap<Call<'t>, Vec<DeclarationId>>,
}

impl<'c, 't> Calls<'c, 't> {
    pub fn new(code: &'c Code<'t>) -> Self {
        let mut callers: HashMap<Call<'t>, Vec<DeclarationId>> = HashMap::new();
        for id in code.ids() {
            for call in calls_in(&code.files[id.file], id.index) {
                callers.entry(call).or_default().push(id);
            }
        }
        Self { code, callers }
    }

    /// One may come twice.
    pub fn callers_of(
        &self,
        callee: DeclarationId,
        visibility: &Visibility<'_, '_>,
    ) -> Vec<DeclarationId> {
        let calls = self.calls_of(callee);
        let namesakes = calls.iter().filter_map(|call| self.callers.get(call));
        let mut callers: Vec<DeclarationId> = namesakes.flatten().copied().collect();
        callers.retain(|caller| self.can_call(caller.file, callee, visibility));
        callers
    }

    /// Those that may run a declaration.
    fn calls_of(&self, id: DeclarationId) -> Vec<Call<'t>> {
        let file = &self.code.files[id.file];
        let declaration = self.code.declaration(id);
        let name = match (declaration.kind, file.enclosing_type(id.index)) {
            (DeclarationKind::Function | DeclarationKind::Type, _) => declaration.name(),
            // A field's value is made by each constructor.
            (DeclarationKind::Field, Some(class)) => file.outline.declarations[class].name(),
            _ => return Vec::new(),
        };
        let is_variadic = file
            .outline
            .spelling(declaration.head.clone())
            .contains("...");
        if declaration.kind == DeclarationKind::Function && !is_variadic {
            vec![(name, self.takes_arguments(id))]
        } else {
            with_or_without_arguments(name).to_vec()
        }
    }

    fn can_call(
        &self,
        file: usize,
        callee: DeclarationId,
        visibility: &Visibility<'_, '_>,
    ) -> bool {
        let home = &self.code.files[callee.file];
        let declaration = self.code.declaration(callee);
        let has_modifier = |word| home.outline.has(declaration.head.clone(), word);
        if home.is_test && !self.code.files[file].is_test {
            false
        } else if declaration.kind != DeclarationKind::Function {
            visibility.can_name(file, callee.file)
        } else if declaration.is_private {
            file == callee.file
        } else if has_modifier("static") || is_test_method(declaration) {
            visibility.can_name(file, callee.file)
        } else {
            // Any file can call it through a type of a library.
            has_modifier("Override")
                || is_among(declaration.name(), METHODS_OF_OBJECT)
                || visibility.can_hold(file, callee.file)
        }
    }

    pub fn takes_arguments(&self, id: DeclarationId) -> bool {
        let outline = &self.code.files[id.file].outline;
        let declaration = self.code.declaration(id);
        let opens_parameters = |&at: &usize| {
            outline.text_at(at) == "(" && outline.text_before(at) == declaration.name()
        };
        let parameters = declaration.head.clone().find(opens_parameters);
        declaration.kind == DeclarationKind::Function
            && parameters.is_some_and(|at| outline.text_at(at + 1) != ")")
    }
}

fn with_or_without_arguments(name: &str) -> [Call<'_>; 2] {
    [(name, false), (name, true)]
}

/// Of the methods and constructors that a declaration may call.
fn calls_in<'t>(file: &CodeFile<'t>, index: usize) -> HashSet<Call<'t>> {
    let outline = &file.outline;
    let declaration = &outline.declarations[index];
    // Its constructors call those of its superclass.
    if declaration.kind == DeclarationKind::Type {
        let words = outline.words(declaration.tokens());
        return words.flat_map(with_or_without_arguments).collect();
    }

    let mut calls = HashSet::new();
    for at in declaration.tokens().filter(|&at| outline.is_word(at)) {
        let name = outline.text_at(at);
        if declaration.head.contains(&at) && name == declaration.name() {
            continue;
        }
        if outline.text_at(at + 1) == "(" {
            calls.insert((name, outline.text_at(at + 2) != ")"));
        } else if is_generic_constructor(outline, at) || is_in_method_reference(outline, at) {
            calls.extend(with_or_without_arguments(name));
        }
    }

    let is_enum_constant = declaration.kind == DeclarationKind::Value
        && outline.text_before(declaration.head.end) != ";";
    let calls_own_constructor = is_enum_constant || calls.iter().any(|(it, _)| *it == "this");
    if calls_own_constructor && let Some(class) = file.enclosing_type(index) {
        calls.extend(with_or_without_arguments(
            outline.declarations[class].name(),
        ));
    }
    calls
}

/// As in `new a.Box<>()`.
fn is_generic_constructor(outline: &Outline<'_>, at: usize) -> bool {
    outline.text_at(at + 1) == "<" && is_among(outline.text_before(at), "new .")
}

/// On either side of `::`.
fn is_in_method_reference(outline: &Outline<'_>, at: usize) -> bool {
    let is_sign = |first: usize| outline.text_at(first) == ":" && outline.text_at(first + 1) == ":";
    is_sign(at + 1) || at.checked_sub(2).is_some_and(is_sign)
}
