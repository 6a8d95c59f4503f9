//! The functions of a file, and their names.

use super::places::place;
use crate::coverage::Function;
use crate::syntax::{Kind, Node, Role, Tree};

/// The function whose slots record `node`: the outermost function, field, initialiser or other item
/// round it. A closure, a nested function and a local class belong to the function that holds them.
pub(crate) fn owning_function(node: Node<'_>) -> Node<'_> {
    let holds_members = |node: Node<'_>| {
        matches!(
            node.kind(),
            Kind::File | Kind::Module | Kind::Class | Kind::Members | Kind::Macro
        )
    };
    let outermost = node.lineage().filter(|outer| !holds_members(*outer)).last();
    outermost.unwrap_or(node)
}

/// Names an [`owning_function`] within its file. Two under different `cfg`s, and the initialisers
/// of one class, have the same key.
pub(crate) fn function_key(function: Node<'_>) -> String {
    let name = qualified_name(function);
    if function.is(Kind::Function) {
        return name;
    }
    let declared = function.child_of_kind(Kind::Declarator).unwrap_or(function);
    format!("{name} {}", declared.name().unwrap_or("{}"))
}

/// The functions with a body for which `is_measured` holds, nested ones too.
pub(crate) fn named_functions(
    tree: &Tree,
    is_measured: impl Fn(Node<'_>) -> bool,
) -> Vec<Function> {
    let mut functions = Vec::new();
    for node in tree.root().subtree() {
        let has_body = node.is(Kind::Function) && node.child(Role::Body).is_some();
        if has_body && is_measured(node) {
            functions.push(Function {
                name: qualified_name(node),
                place: place(tree, node.span()),
            });
        }
    }
    functions
}

/// As in `Parser::next` or `Parser.next(int,String)`.
fn qualified_name(function: Node<'_>) -> String {
    let mut names = Vec::new();
    for outer in function.lineage() {
        if matches!(outer.kind(), Kind::Function | Kind::Class | Kind::Module)
            && let Some(name) = outer.child(Role::Name)
        {
            names.push(match implemented_trait(outer, name) {
                Some(implemented) => format!("{implemented} for {}", name.one_line()),
                None => name.one_line(),
            });
        }
    }
    names.reverse();
    let mut name = names.join(function.syntax().path_separator());
    if let Some(parameters) = function.child(Role::Parameters) {
        let types = parameters
            .children()
            .filter_map(|parameter| parameter.child(Role::Type));
        name += &format!(
            "({})",
            types.map(Node::one_line).collect::<Vec<_>>().join(",")
        );
    }
    name
}

/// It tells apart the `fmt` of `Debug` from that of `Display`.
fn implemented_trait<'t>(class: Node<'t>, name: Node<'t>) -> Option<&'t str> {
    let head = class.tree.text[class.span().start..name.span().start].trim_end();
    let (_, implemented) = head.strip_suffix(" for")?.rsplit_once("impl")?;
    class.is(Kind::Class).then_some(implemented.trim())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;
    use crate::syntax::parse;

    /// Of the function that owns each call.
    fn keys(source: &str, language: Language) -> Vec<String> {
        let tree = parse(source.into(), language, 2021).unwrap();
        let calls = tree.root().subtree().filter(|node| node.is(Kind::Call));
        calls
            .map(|call| function_key(owning_function(call)))
            .collect()
    }

    #[test]
    fn nested_code_belongs_to_the_outermost_function() {
        let rust =
            "mod m { impl Debug for A { fn fmt() { fn inner() { a(); } } } static F: X = || b(); }";
        assert_eq!(keys(rust, Language::Rust), ["m::Debug for A::fmt", "m F"]);
        let java =
            "class A { int n = a(); class B { void f(int x) { new C() { void g() { b(); } }; } } }";
        assert_eq!(keys(java, Language::Java), ["A n", "A.B.f(int)"]);
    }
}
