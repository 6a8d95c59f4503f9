//! Whether a name such as `u32` means the primitive. In Rust it is no keyword, so a type, a type
//! parameter, an import or a macro can give it to another type.

use std::collections::HashSet;

use super::macros::{called_macro, is_plain_macro};
use crate::language::Language;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::Kind;
use crate::syntax::tables::TypeShadow;
use crate::syntax::tokens::tokens;
use crate::syntax::tree::{Node, Tree};
use crate::syntax::words::is_among;

const PRIMITIVES: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
/// Well-known macros that declare no type but those written out in their arguments.
const TRANSPARENT_MACROS: &str = "bitflags cfg_if compile_error dbg lazy_static thread_local";

pub(super) fn is_primitive_name(name: &str) -> bool {
    is_among(name, PRIMITIVES)
}

/// Whether `name` is that of a primitive, and nothing in scope at `place` can have taken it.
pub(super) fn surely_is_primitive(name: &str, place: Node<'_>, facts: &Facts) -> bool {
    if !is_primitive_name(name) {
        return false;
    }

    let tree = place.tree;
    for scope in place.ancestors() {
        if let Some(shadows) = tree.tables.type_shadows.get(&scope.id)
            && shadows
                .iter()
                .any(|shadow| may_take(shadow, name, tree, facts))
        {
            return false;
        }
        // A module doesn't see the names of its parent.
        if scope.is(Kind::Module) {
            break;
        }
    }
    true
}

fn may_take(shadow: &TypeShadow, name: &str, tree: &Tree, facts: &Facts) -> bool {
    match shadow {
        TypeShadow::Named(taken) => taken == name,
        TypeShadow::Glob => true,
        TypeShadow::Macro { call, may_declare } => {
            *may_declare.get_or_init(|| may_declare_primitive_name(tree.node(*call), facts))
        }
    }
}

/// Searches the call, and the bodies of all the project's macros that it leads to.
fn may_declare_primitive_name(call: Node<'_>, facts: &Facts) -> bool {
    let mut pending = vec![call.text()];
    let mut followed = HashSet::new();
    while let Some(text) = pending.pop() {
        let words: Vec<&str> = tokens(text, Language::Rust).collect();
        for index in 0..words.len() {
            if may_begin_declaration(&words[index..]) {
                return true;
            }
            let Some(name) = called_macro(&words[index..]) else {
                continue;
            };
            if let Some(bodies) = facts.macros.get(name) {
                if followed.insert(name) {
                    pending.extend(bodies.iter().map(String::as_str));
                }
            } else if !is_plain_macro(name) && !is_among(name, TRANSPARENT_MACROS) {
                return true;
            }
        }
    }
    false
}

/// Whether `words` begin an import, or a type whose name is a primitive's or a macro's variable.
fn may_begin_declaration(words: &[&str]) -> bool {
    match words {
        ["use", "std" | "core" | "alloc", ..] => false,
        ["use", ..] => true,
        ["struct" | "enum" | "union" | "type", name, ..] => {
            name.starts_with('$') || is_primitive_name(name)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::facts::Facts;
    use crate::syntax::testing::{last_with_text, rust};

    fn x_is_primitive(text: &str) -> bool {
        let tree = rust(text);
        last_with_text(&tree, "x").is_primitive(&Facts::of([&tree]))
    }

    #[test]
    fn whatever_may_take_the_name_leaves_it_in_doubt() {
        for text in [
            "fn f<u32: PartialOrd>(x: u32) { g(x) }",
            "impl<u32> S<u32> { fn f() { let x: u32 = h(); g(x) } }",
            "trait T<r#u32> { fn f() { let x: u32 = h(); g(x) } }",
            "impl T for S { fn f() { let x: Self = h(); g(x) } }",
            "fn f(x: u32) { g(x) } struct u32;",
            "fn f() { let x: u32 = h(); g(x); type u32 = S; }",
            "use other::{a, u32}; fn f(x: u32) { g(x) }",
            "use std::string::String as u32; fn f(x: u32) { g(x) }",
            "use other::*; fn f(x: u32) { g(x) }",
            "other::declare!(); fn f(x: u32) { g(x) }",
            "macro_rules! m { ($n:ident) => { struct $n; } } m!(u32); fn f(x: u32) { g(x) }",
            "fn f(x: long) { g(x) }",
        ] {
            assert!(!x_is_primitive(text), "{text}");
        }
    }

    #[test]
    fn what_cannot_take_the_name_leaves_it_primitive() {
        for text in [
            "fn h<u32>() {} fn f<T: Into<u32>>(x: u32) { g(x) }",
            "struct u32; mod inner { fn f(x: u32) { g(x) } }",
            "use std::{u32, io::*}; use Colour::*; fn f(x: u32) { println!(); g(x) }",
            "mod tests { use super::*; } fn f(x: u32) { g(x) }",
            "macro_rules! m { ($t:ty) => { impl T for $t {} } } m!(u32); fn f(x: u32) { g(x) }",
        ] {
            assert!(x_is_primitive(text), "{text}");
        }
    }
}
