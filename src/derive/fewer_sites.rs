//! Derives a variant from records that were planned for more sites of its rule, as under `--diff`.
//!
//! The records tell more contexts apart. An element of the variant is covered in each of them that
//! agrees with its own context on the variant's copies and flags.

use super::derivation::{Derivation, Underivable};
use super::plan::{Planned, ask_for, plan_alone};
use crate::ids::{NodeId, VariantId};
use crate::probe::{ContextDigit, ContextDigits, Layer, Observations, Versions};
use crate::syntax::Tree;

/// It refuses a site that needs what `recorded` lacks.
pub(crate) fn plan_from_records(
    variant: VariantId,
    versions: Versions<'_>,
    recorded: &Observations,
) -> Result<Derivation, Underivable> {
    let tree = versions.original.tree;
    let unrecorded = |offset| Underivable {
        offset,
        reason: "no probe records what it observes here",
    };
    if let Some(node) = unrecorded_expression(versions, recorded) {
        return Err(unrecorded(tree.node(node).span().start));
    }

    let planned = plan_alone(versions, recorded)?;
    let no_layer = Layer::default();
    let layer = recorded.layers.get(&variant).unwrap_or(&no_layer);
    if let Some(offset) = unrecorded_detail(&planned, layer, recorded, tree) {
        return Err(unrecorded(offset));
    }

    let own_digits = ContextDigits::of(&planned.layer, recorded);
    let recorded_digits = ContextDigits::of(layer, recorded);
    Ok(planned.derivation.with_contexts(|node, context| {
        let element = tree.node(node);
        let own = own_digits.at(element);
        agreeing_contexts(context, &own, &recorded_digits.at(element))
    }))
}

fn unrecorded_expression(versions: Versions<'_>, recorded: &Observations) -> Option<NodeId> {
    let mut needed = Observations::default();
    ask_for(versions.rewritten, &mut needed);
    let too_coarse = needed
        .comparisons
        .iter()
        .filter(|&(node, resolution)| recorded.comparisons.get(node) < Some(resolution))
        .map(|(node, _)| node);
    let missing = needed.expressions.difference(&recorded.expressions);
    missing.chain(too_coarse).min().copied()
}

/// The offset of a step, a copy or a flag that the records don't tell.
fn unrecorded_detail(
    planned: &Planned,
    layer: &Layer,
    recorded: &Observations,
    tree: &Tree,
) -> Option<usize> {
    for &expression in &planned.stepwise {
        if !recorded.stepwise.contains(&expression) {
            return Some(tree.node(expression).span().start);
        }
    }
    for code in &planned.layer.copied {
        if !layer.copied.contains(code) {
            return Some(code.span.start);
        }
    }
    for (guard, values) in &planned.layer.flags {
        let known = layer.flags.get(guard);
        if !known.is_some_and(|known| known.is_superset(values)) {
            return Some(tree.node(*guard).span().start);
        }
    }
    None
}

/// The numbers written with the `recorded` digits that agree with `number` on its `own` digits.
fn agreeing_contexts(mut number: u32, own: &[ContextDigit], recorded: &[ContextDigit]) -> Vec<u32> {
    let mut values = vec![0; own.len()];
    for (value, digit) in values.iter_mut().zip(own).rev() {
        *value = number % digit.radix;
        number /= digit.radix;
    }

    let mut contexts = vec![0];
    for digit in recorded {
        let choices = match own.iter().position(|it| it == digit) {
            Some(index) => values[index]..values[index] + 1,
            None => 0..digit.radix,
        };
        let mut longer = Vec::new();
        for context in contexts {
            longer.extend(choices.clone().map(|value| context * digit.radix + value));
        }
        contexts = longer;
    }
    contexts
}
