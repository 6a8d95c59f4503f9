//! Whether two copies of some code act as one.

use super::{Trial, Value, Verdict};
use crate::syntax::{Facts, Kind, Node, Role, is_among};

/// Iterator methods whose result names the type of their closure.
const ADAPTERS: &str = "filter_map flat_map inspect map_while rsplit scan skip_while split split_inclusive splitn take_while";
/// Methods that make an iterator, which tells its `map` and `filter` from those of `Option`.
const ITERATORS: &str = "bytes chain char_indices chars chunks cloned copied drain enumerate flatten into_iter iter iter_mut \
    keys lines rev skip split split_whitespace step_by values windows zip";
/// Methods whose result no longer names the types that their receiver is made of.
const CONSUMERS: &str = "all any boxed collect count find find_map fold for_each last max max_by max_by_key min min_by \
    min_by_key next next_back nth partition position product reduce sum try_fold try_for_each unzip";
const WRAPPERS: &str = "Some Ok from_fn once_with poll_fn repeat_with successors";

pub(super) fn is_copyable<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    copyable(values[0].nodes(), trial.facts()).map(|()| Vec::new())
}

pub(in crate::rewrite) fn copyable(nodes: &[Node<'_>], facts: &Facts) -> Result<(), String> {
    let escapes = "the copies of a closure would have two types";
    if nodes.last().is_some_and(|&last| names_closure(last)) {
        return Err(escapes.into());
    }
    for node in nodes.iter().flat_map(|node| node.subtree()) {
        let found = match node.kind() {
            Kind::Members => Some("a class".into()),
            Kind::Function | Kind::Class | Kind::Module | Kind::MacroRules => {
                Some("an item".into())
            }
            Kind::Item => {
                let is_shared = |word: &str| matches!(word, "static" | "struct" | "enum" | "union");
                let words: Vec<&str> = node.tokens().collect();
                let declares = words
                    .iter()
                    .enumerate()
                    .any(|(at, word)| is_shared(word) && (at == 0 || words[at - 1] != "'"));
                declares.then(|| "a static or a type".into())
            }
            Kind::Macro => facts.state_in_macro(node),
            Kind::Return | Kind::Assign | Kind::Break
                if node.children().last().is_some_and(names_closure) =>
            {
                return Err(escapes.into());
            }
            _ => None,
        };
        if let Some(found) = found {
            return Err(format!("it would copy {found}"));
        }
    }
    Ok(())
}

/// Whether the type of a Rust expression is likely to name a closure that is written in it.
pub(super) fn names_closure(node: Node<'_>) -> bool {
    let last = || node.children().last().is_some_and(names_closure);
    match node.kind() {
        _ if !node.is_rust() => false,
        Kind::Closure => true,
        Kind::Macro => {
            node.name() == Some("vec")
                && node
                    .tokens()
                    .nth(3)
                    .is_some_and(|first| is_among(first, "| move async"))
        }
        Kind::Paren | Kind::Borrow | Kind::Block | Kind::MarkedBlock | Kind::Arm => last(),
        Kind::If | Kind::Switch => node.children().skip(1).any(names_closure),
        Kind::New | Kind::Other => node.children().any(names_closure),
        Kind::Call => {
            let name = node
                .child(Role::Name)
                .and_then(|name| name.tokens().last())
                .unwrap_or_default();
            let takes_closure = node.child(Role::Arguments).is_some_and(names_closure);
            let is_opaque = node
                .member()
                .child(Role::Type)
                .is_some_and(|returned| returned.mentions("impl"));
            match node.child(Role::Receiver) {
                Some(_) if is_among(name, CONSUMERS) => false,
                Some(receiver) => {
                    let is_lazy = is_among(name, ADAPTERS)
                        || is_among(name, "map filter chain zip") && is_iterator(receiver);
                    takes_closure && (is_lazy || is_opaque) || names_closure(receiver)
                }
                None => {
                    takes_closure
                        && (is_opaque
                            || is_among(name, WRAPPERS)
                            || name.starts_with(char::is_uppercase))
                }
            }
        }
        _ => false,
    }
}

fn is_iterator(node: Node<'_>) -> bool {
    match (node.kind(), node.name()) {
        (Kind::Call, Some(name)) if is_among(name, CONSUMERS) => false,
        (Kind::Call, Some(name)) => {
            is_among(name, ITERATORS) || node.child(Role::Receiver).is_some_and(is_iterator)
        }
        (Kind::Name, _) => node
            .resolve()
            .is_some_and(|binding| match binding.declared_type() {
                Some(declared) => !declared.contains("Option") && !declared.contains("Result"),
                None => binding.initial_value().is_some_and(is_iterator),
            }),
        (kind, _) => kind == Kind::Paren && node.text().contains(".."),
    }
}
