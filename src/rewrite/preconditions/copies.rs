//! Whether two copies of some code act as one.

use super::trial::{Trial, Verdict};
use crate::rewrite::values::Value;
use crate::syntax::{Facts, Kind, Node};

const TWO_CLOSURE_TYPES: &str = "the copies of a closure would have two types";

pub(super) fn is_copyable<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    copyable(values[0].nodes(), trial.facts())?;
    Ok(Vec::new())
}

/// Gives the reason if `nodes` can't be copied.
pub(in crate::rewrite) fn copyable(nodes: &[Node<'_>], facts: &Facts) -> Result<(), String> {
    let Some(&last) = nodes.last() else {
        return Ok(());
    };
    let syntax = last.syntax();
    if syntax.names_closure(last) {
        return Err(TWO_CLOSURE_TYPES.into());
    }

    for node in nodes.iter().flat_map(|node| node.subtree()) {
        if let Some(declaration) = syntax.uncopyable_declaration(node, facts) {
            return Err(format!("it would copy {declaration}"));
        }
        let hands_value_out = matches!(node.kind(), Kind::Return | Kind::Assign | Kind::Break);
        if hands_value_out
            && node
                .last_child()
                .is_some_and(|value| syntax.names_closure(value))
        {
            return Err(TWO_CLOSURE_TYPES.into());
        }
    }
    Ok(())
}
