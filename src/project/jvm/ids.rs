//! A test's id is `module:binary.ClassName#method`. A test JVM knows only the part after the colon.

use crate::coverage::Scope;

pub(super) fn with_module(module: &str, id: &str) -> String {
    format!("{module}:{id}")
}

/// `None` for a test of another module.
pub(super) fn without_module<'a>(module: &str, test: &'a str) -> Option<&'a str> {
    test.strip_prefix(module)?.strip_prefix(':')
}

/// The class in an id that lacks the module.
pub(crate) fn class_of(id: &str) -> &str {
    id.split_once('#').map_or(id, |(class, _method)| class)
}

/// Takes an id that lacks the module, or the name of a class.
pub(super) fn outermost_class_of(id: &str) -> &str {
    let class = class_of(id);
    class.split_once('$').map_or(class, |(outer, _)| outer)
}

/// By the endings that Failsafe looks for.
pub(super) fn scope_of(id: &str) -> Scope {
    let class = outermost_class_of(id);
    if class.ends_with("IT") || class.ends_with("ITCase") {
        Scope::Integration
    } else {
        Scope::Unit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_taken_apart() {
        let id = without_module("core", "core:a.FlowIT$Inner#runs").unwrap();
        assert_eq!(class_of(id), "a.FlowIT$Inner");
        assert_eq!(outermost_class_of(id), "a.FlowIT");
        assert_eq!(scope_of(id), Scope::Integration);
        assert_eq!(without_module("core", "core-extras:A#b"), None);
    }
}
