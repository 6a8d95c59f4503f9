//! Guards that read a flag's own conditions in place of the flag. The context of such a guard is
//! the state in which each flag's value ended.

use std::collections::{BTreeMap, HashMap};

use super::derivation::{Derivation, Record};
use crate::ids::NodeId;
use crate::probe::{Observations, Paths, Step, Versions};
use crate::syntax::{Next, Node};

/// The most states that the flags of one guard may be in together.
const MOST_FLAG_STATES: u32 = 4_096;

/// For each flag's value, the conditions of one guard that read it.
pub(super) type FlagReads = BTreeMap<NodeId, Vec<NodeId>>;

/// One way in which all the flags of a guard may have got their values.
#[derive(Clone, Default)]
struct FlagStates {
    context: u32,
    /// The value of each of their conditions that was evaluated, by its offset.
    conditions: HashMap<usize, bool>,
    /// The value that each read of a flag gives.
    reads: HashMap<NodeId, bool>,
}

/// Adds the vectors of `guard`, which is the variant's version of `original`.
pub(super) fn derive_guard(
    versions: Versions<'_>,
    [original, guard]: [Node<'_>; 2],
    reads: &FlagReads,
    observations: &Observations,
    derivation: &mut Derivation,
) -> Result<(), &'static str> {
    let too_many = "its flags can be in too many states together";
    let paths = observations.paths_of(original).ok_or(too_many)?;
    let mut ends = paths.steps();
    ends.retain(|step| step.outcome.is_some());
    let original_conditions = original.conditions();
    let conditions = guard.conditions();

    for flags in flag_states(original, reads, observations).ok_or(too_many)? {
        for end in &ends {
            let mut values = flags.conditions.clone();
            let mut can_happen = true;
            for (index, condition) in original_conditions.iter().enumerate() {
                let Some(value) = end.value(index) else {
                    continue;
                };
                can_happen &= flags
                    .reads
                    .get(&condition.node.id)
                    .is_none_or(|&read| read == value);
                values.insert(condition.node.span().start, value);
            }
            if !can_happen {
                continue;
            }

            let mut step = Step::default();
            let mut next = Next::Condition(0);
            while let Next::Condition(index) = next {
                let value = values.get(&versions.origin_of(conditions[index].node));
                let value = *value.ok_or("it evaluates what the original doesn't")?;
                step = step.with(index, value);
                next = conditions[index].next[usize::from(value)];
            }
            step.outcome = Some(next == Next::Outcome(true));
            if step.outcome != end.outcome {
                return Err("it would take another branch than the original");
            }
            let record = Record::State {
                guard: original.id,
                state: end.state,
                context: flags.context,
            };
            derivation.add_vector(guard.id, step, record);
        }
    }
    Ok(())
}

/// `None` if there are too many.
fn flag_states(
    guard: Node<'_>,
    reads: &FlagReads,
    observations: &Observations,
) -> Option<Vec<FlagStates>> {
    let mut all = vec![FlagStates::default()];
    let mut contexts: u32 = 1;
    for (&value, readers) in reads {
        let value = guard.tree.node(value);
        let paths = observations.paths_of(value)?;
        contexts = contexts
            .checked_mul(paths.states())
            .filter(|&product| product <= MOST_FLAG_STATES)?;
        all = all
            .iter()
            .flat_map(|earlier| with_one_more(earlier, value, &paths, readers))
            .collect();
    }
    Some(all)
}

fn with_one_more(
    earlier: &FlagStates,
    value: Node<'_>,
    paths: &Paths,
    readers: &[NodeId],
) -> Vec<FlagStates> {
    let conditions = value.conditions();
    let mut all = Vec::new();
    for step in paths.steps() {
        let Some(outcome) = step.outcome else {
            continue;
        };
        let mut states = earlier.clone();
        states.context = earlier.context * paths.states() + step.state;
        for (index, condition) in conditions.iter().enumerate() {
            if let Some(truth) = step.value(index) {
                states.conditions.insert(condition.node.span().start, truth);
            }
        }
        states
            .reads
            .extend(readers.iter().map(|&reader| (reader, outcome)));
        all.push(states);
    }
    all
}
