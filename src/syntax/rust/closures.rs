//! Whether the type of an expression names a closure. Each copy of a closure has a type of its
//! own, so two copies of such an expression can't be the two values of one `if`.

use crate::syntax::kinds::{Kind, Role};
use crate::syntax::tree::Node;
use crate::syntax::words::is_among;

/// Iterator methods whose result names the type of their closure.
const ADAPTERS: &str = "filter_map flat_map inspect map_while rsplit scan skip_while split \
    split_inclusive splitn take_while";
/// Adapters that `Option` has too, where they run at once.
const AMBIGUOUS_ADAPTERS: &str = "map filter chain zip";
/// Methods that make an iterator.
const ITERATORS: &str = "bytes chain char_indices chars chunks cloned copied drain enumerate \
    flatten into_iter iter iter_mut keys lines rev skip split split_whitespace step_by values \
    windows zip";
/// Methods whose result no longer names the types that their receiver is made of.
const CONSUMERS: &str = "all any boxed collect count find find_map fold for_each last max max_by \
    max_by_key min min_by min_by_key next next_back nth partition position product reduce sum \
    try_fold try_for_each unzip";
/// Functions whose result holds their argument, as a constructor's does.
const WRAPPERS: &str = "from_fn once_with poll_fn repeat_with successors";

/// Whether the type of `node` is likely to name a closure that is written in it.
pub(super) fn names_closure(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Closure => true,
        Kind::Macro if node.name() == Some("vec") => {
            let after_bracket = node.tokens().nth(3);
            matches!(after_bracket, Some("|" | "move" | "async"))
        }
        Kind::Paren | Kind::Borrow | Kind::Block | Kind::MarkedBlock | Kind::Arm => {
            node.last_child().is_some_and(names_closure)
        }
        Kind::If | Kind::Switch => node.children().skip(1).any(names_closure),
        Kind::New | Kind::Other | Kind::Question | Kind::Range => {
            node.children().any(names_closure)
        }
        Kind::Call => call_names_closure(node),
        _ => false,
    }
}

fn call_names_closure(call: Node<'_>) -> bool {
    let path = call.child(Role::Name);
    let name = path
        .and_then(|path| path.tokens().last())
        .unwrap_or_default();
    let takes_closure = call.child(Role::Arguments).is_some_and(names_closure);

    let Some(receiver) = call.child(Role::Receiver) else {
        let is_wrapper = is_among(name, WRAPPERS) || name.starts_with(char::is_uppercase);
        return takes_closure && (is_wrapper || is_in_opaque_function(call));
    };
    if is_among(name, CONSUMERS) {
        return false;
    }
    if takes_closure && (is_adapter(name, receiver) || is_in_opaque_function(call)) {
        return true;
    }
    names_closure(receiver)
}

/// In a function that returns `impl Trait`, any call may hand its closure on.
fn is_in_opaque_function(call: Node<'_>) -> bool {
    let returned = call.member().child(Role::Type);
    returned.is_some_and(|returned| returned.mentions("impl"))
}

fn is_adapter(method: &str, receiver: Node<'_>) -> bool {
    is_among(method, ADAPTERS) || (is_among(method, AMBIGUOUS_ADAPTERS) && is_iterator(receiver))
}

fn is_iterator(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Call if node.has_name_among(CONSUMERS) => false,
        Kind::Call => {
            node.has_name_among(ITERATORS) || node.child(Role::Receiver).is_some_and(is_iterator)
        }
        Kind::Name => node.resolve().is_some_and(may_hold_iterator),
        // A range.
        Kind::Paren => node.text().contains(".."),
        _ => false,
    }
}

fn may_hold_iterator(binding: Node<'_>) -> bool {
    match binding.declared_type() {
        Some(declared) => !declared.contains("Option") && !declared.contains("Result"),
        None => binding.initial_value().is_some_and(is_iterator),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{first, rust};

    fn value_names_closure(value: &str) -> bool {
        let tree = rust(&format!("fn f() {{ {value} }}"));
        names_closure(first(&tree, Kind::Block))
    }

    #[test]
    fn only_a_lazy_adapter_keeps_its_closure() {
        assert!(value_names_closure("list.iter().map(|x| x)"));
        assert!(!value_names_closure("list.iter().map(|x| x).count()"));
        assert!(!value_names_closure("list.first().map(|x| x)"));
    }
}
