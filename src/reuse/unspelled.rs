//! The ways in which code may use a declaration without spelling its name, or a function without
//! entering it.

use std::collections::HashSet;

use super::code::{Code, CodeFile, DeclarationId};
use super::kept_state::is_test_method;
use crate::language::Language;
use crate::syntax::is_among;
use crate::syntax::outline::{Declaration, DeclarationKind};

/// Attributes of Rust functions that leave them to be called by name, or by the test harness.
const KNOWN_ATTRIBUTES: &str = "cfg_attr instrument case values fixture serial bench quickcheck";
/// Rust macros that put a name together from pieces.
const NAME_MAKERS: [&str; 2] = ["paste", "concat_idents"];
/// These only implement a trait. Other derives may also declare types, as `Builder` does.
const PLAIN_DERIVES: &str = "derive Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd \
    serde Serialize Deserialize thiserror Error";
/// With these, Java finds members whose names it doesn't know.
const MEMBER_LISTS: [&str; 6] = [
    "getFields",
    "getDeclaredFields",
    "getMethods",
    "getDeclaredMethods",
    "getClasses",
    "getDeclaredClasses",
];

pub(super) fn has_unknown_attribute(function: &Declaration<'_>) -> bool {
    let is_known = |name: &&str| name.contains("test") || is_among(name, KNOWN_ATTRIBUTES);
    !function.annotations.iter().all(is_known)
}

/// The declarations that may use any name.
pub(super) fn makers_of_names(code: &Code<'_>) -> Vec<DeclarationId> {
    let mut makers = Vec::new();
    for name in NAME_MAKERS {
        makers.extend(code.users_of(name).iter().filter(|&&id| {
            let outline = &code.files[id.file].outline;
            let tokens = code.declaration(id).tokens();
            outline.has(tokens, "!")
        }));
    }
    makers
}

pub(super) fn lists_members_by_reflection(code: &Code<'_>) -> bool {
    let is_used = |name: &&str| !code.users_of(name).is_empty();
    code.language == Language::Java && MEMBER_LISTS.iter().any(is_used)
}

/// Whether a macro or an annotation processor may declare further types for this one, whose names
/// then hold its own: `ConfigBuilder`, `MockClock`, `ImmutableConfig`.
pub(super) fn has_made_types(file: &CodeFile<'_>, index: usize, language: Language) -> bool {
    let declarations = &file.outline.declarations;
    let declaration = &declarations[index];
    if declaration.kind != DeclarationKind::Type {
        return false;
    }
    match language {
        Language::Rust => has_declaring_macro(file, declaration),
        Language::Java => {
            let mut members = declarations.iter().filter(|it| it.parent == Some(index));
            !declaration.annotations.is_empty() || members.any(|it| !it.annotations.is_empty())
        }
    }
}

fn has_declaring_macro(file: &CodeFile<'_>, declaration: &Declaration<'_>) -> bool {
    let outline = &file.outline;
    let mut head = declaration.head.clone();
    let derives_more = head.any(|at| {
        outline.text_at(at) == "derive"
            && (outline.words(at..outline.past(at + 1))).any(|it| !is_among(it, PLAIN_DERIVES))
    });
    let mut attributes = declaration.annotations.iter();
    derives_more || attributes.any(|name| !is_among(name, PLAIN_DERIVES))
}

/// Whether a framework may act on the head of a function that it then doesn't enter, as a web
/// server does when it matches a route or refuses a request's body.
pub(super) fn is_handler(code: &Code<'_>, function: DeclarationId) -> bool {
    let file = &code.files[function.file];
    let declaration = code.declaration(function);
    match code.language {
        Language::Java => {
            let mut lineage = file.enclosing_type(function.index).into_iter();
            !declaration.annotations.is_empty()
                || lineage.any(|class| !file.outline.declarations[class].annotations.is_empty())
        }
        Language::Rust => {
            declaration.acts_through_type
                || has_unknown_attribute(declaration)
                || is_passed_on(code, declaration.name())
        }
    }
}

/// Whether Rust code names a function without calling it, as in `post(create)`.
fn is_passed_on(code: &Code<'_>, name: &str) -> bool {
    code.users_of(name).iter().any(|&user| {
        let outline = &code.files[user.file].outline;
        code.declaration(user).tokens().any(|at| {
            outline.text_at(at) == name
                && !is_among(outline.text_before(at), "fn .")
                && outline.text_at(at + 1) != "("
        })
    })
}

/// Whether a container may find a Java declaration of test code by scanning, as it does a fake
/// that is marked `@Component`.
pub(super) fn is_in_scanned_class(code: &Code<'_>, id: DeclarationId) -> bool {
    let outline = &code.files[id.file].outline;
    let has_tests = |class: usize| {
        let mut members = outline.declarations.iter();
        members.any(|it| it.parent == Some(class) && is_test_method(it))
    };
    let mut lineage = std::iter::once(id.index).chain(outline.ancestors(id.index));
    lineage.any(|index| {
        let class = &outline.declarations[index];
        class.kind == DeclarationKind::Type && !class.annotations.is_empty() && !has_tests(index)
    })
}

/// All that templates and grammars may name.
pub(super) fn words_in(texts: &[String]) -> HashSet<&str> {
    let is_mark = |it: char| !it.is_alphanumeric() && it != '_';
    texts.iter().flat_map(|text| text.split(is_mark)).collect()
}
