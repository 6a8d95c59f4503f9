//! The cases of a probed file, each with the slots that show it to be tried.

use std::collections::HashMap;

use super::case_records::{OTHER_TYPE_AT_BOUND, OTHER_TYPE_OF_OPERAND, PASSED_EXIT};
use super::counting::CountedTree;
use super::inventory::{Record, RecordedSite};
use super::paths::Step;
use super::slots::SlotMap;
use crate::cases::{
    CaseSite, Context, Doubter, Identifier, Subject, Typing, drawbacks, kinds_at, span_of,
};
use crate::coverage::{Case, Presence, Slots};
use crate::ids::NodeId;
use crate::source::place;
use crate::syntax::{Kind, Node, Regions};

/// All but those in what the build left `disabled`, in source order.
pub(crate) fn list_cases(
    path: &str,
    counted: CountedTree<'_>,
    context: Context<'_>,
    slots: &SlotMap,
    disabled: &Regions,
) -> Vec<Case> {
    let tree = counted.tree;
    let lister = Lister::new(counted, slots);
    let mut identifier = Identifier::new(path, tree);
    let mut doubter = Doubter::new(context);
    let mut cases = Vec::new();
    for &recorded in &counted.inventory.cases {
        let site = recorded.site;
        let span = span_of(site, tree);
        if disabled.hold(span.start) {
            continue;
        }
        let own_place = place(tree, span);
        let about = site.about(tree);
        let within = lister.expression_of(site);
        for (index, kind) in kinds_at(site, tree).into_iter().enumerate() {
            let evidence = lister.evidence(recorded, index == 1);
            cases.push(Case {
                id: identifier.id(own_place, &kind),
                doubt: doubter.doubt(&kind, about),
                drawbacks: drawbacks(&kind, about, context.facts),
                place: own_place,
                kind,
                sentence: None,
                tried: evidence.tried,
                plainly: evidence.plainly,
                reached: evidence.reached,
                presence: evidence.presence,
                ignored: None,
                within: within.map(|it| place(tree, it.span())),
            });
        }
    }
    cases
}

/// The fields of a [`Case`] that speak of slots.
struct Evidence {
    tried: Slots,
    reached: Slots,
    plainly: Vec<Slots>,
    presence: Presence,
}

impl Evidence {
    /// For a case that plain coverage shows only by never reaching it.
    fn hidden(tried: Slots, reached: Slots) -> Self {
        Self {
            tried,
            plainly: vec![reached.clone()],
            reached,
            presence: Presence::Certain,
        }
    }

    /// For a case that plain coverage shows whenever it is untried.
    fn shown(tried: Slots, reached: Slots) -> Self {
        Self {
            plainly: vec![tried.clone()],
            ..Self::hidden(tried, reached)
        }
    }
}

struct Lister<'l> {
    counted: CountedTree<'l>,
    slots: &'l SlotMap,
    operands: HashMap<NodeId, RecordedSite>,
    /// By boolean expression.
    first_operands: HashMap<NodeId, NodeId>,
}

impl<'l> Lister<'l> {
    fn new(counted: CountedTree<'l>, slots: &'l SlotMap) -> Self {
        let mut operands = HashMap::new();
        let mut first_operands = HashMap::new();
        for &recorded in &counted.inventory.cases {
            if let Subject::Operand { expression, .. } = recorded.site.subject {
                operands.insert(recorded.site.node, recorded);
                first_operands
                    .entry(expression)
                    .or_insert(recorded.site.node);
            }
        }
        Self {
            counted,
            slots,
            operands,
            first_operands,
        }
    }

    /// The boolean expression that a site is an operand of, or belongs to an operand of.
    fn expression_of(&self, site: CaseSite) -> Option<Node<'l>> {
        match self.operands.get(&site.owner())?.site.subject {
            Subject::Operand { expression, .. } => {
                Some(self.counted.tree.node(expression)).filter(|it| !it.is(Kind::Let))
            }
            _ => None,
        }
    }

    /// `value` picks one of an operand's two cases.
    fn evidence(&self, recorded: RecordedSite, value: bool) -> Evidence {
        let RecordedSite { site, record } = recorded;
        let own = |state: u32| self.slots.case(site, state);
        let node = self.counted.tree.node(site.node);
        match (record, site.subject) {
            (Record::Condition { guard, index }, _) => self.of_condition(guard, index, value),
            (Record::Point(point), _) => {
                Evidence::shown(self.slots.point(point, None), self.statement_round(node))
            }
            (_, Subject::Operand { expression, typing }) => Evidence {
                tried: own(value.into()),
                reached: self.evaluated(site.node),
                plainly: vec![self.evaluated(self.first_operands[&expression])],
                presence: match typing {
                    Typing::Boolean => Presence::Certain,
                    Typing::Likely => Presence::Unless(own(OTHER_TYPE_OF_OPERAND)),
                    Typing::Unknown => Presence::If(self.evaluated(site.node)),
                },
            },
            (_, Subject::Comparison | Subject::SoughtEnd { .. } | Subject::NamedEnd { .. }) => {
                Evidence {
                    presence: Presence::Unless(own(OTHER_TYPE_AT_BOUND)),
                    ..Evidence::hidden(own(0), self.evaluated(site.owner()))
                }
            }
            (_, Subject::MatchedEnd { owner } | Subject::Alternative { owner }) => {
                Evidence::hidden(own(0), self.evaluated(owner))
            }
            (_, Subject::Exit) => Evidence::hidden(own(0), joined(own(0), own(PASSED_EXIT))),
            (_, Subject::Entry | Subject::Arm) => {
                Evidence::shown(own(0), self.statement_round(node))
            }
        }
    }

    /// Decision coverage shows the gap if the value can only lead to an outcome that never came.
    fn of_condition(&self, guard: NodeId, index: usize, value: bool) -> Evidence {
        let mut ends = self.slots.steps(guard);
        ends.retain(|step| step.outcome.is_some());
        let slots_where = |chosen: &dyn Fn(&Step) -> bool| {
            let states = ends.iter().filter(|step| chosen(step));
            let slots = states.flat_map(|step| self.slots.state(guard, step.state, None).0);
            Slots(slots.collect())
        };
        let has_value = |step: &Step| step.value(index) == Some(value);
        let can_lead_to = [false, true].map(|outcome| {
            ends.iter()
                .any(|step| has_value(step) && step.outcome == Some(outcome))
        });
        Evidence {
            tried: slots_where(&has_value),
            reached: slots_where(&|step| step.value(index).is_some()),
            plainly: vec![slots_where(&|step| {
                step.outcome
                    .is_some_and(|outcome| can_lead_to[usize::from(outcome)])
            })],
            presence: Presence::Certain,
        }
    }

    /// Shows that this operand was evaluated, or this arm taken.
    fn evaluated(&self, node: NodeId) -> Slots {
        let Some(operand) = self.operands.get(&node) else {
            let node = self.counted.tree.node(node);
            if self.counted.inventory.counts(node) {
                return self.slots.point(node.id, None);
            }
            return self.statement_round(node);
        };
        match operand.record {
            Record::Condition { guard, index } => self.of_condition(guard, index, true).reached,
            _ => joined(
                self.slots.case(operand.site, 0),
                self.slots.case(operand.site, 1),
            ),
        }
    }

    fn statement_round(&self, node: Node<'_>) -> Slots {
        let mut round_it = node.ancestors();
        let statement = round_it.find(|outer| self.counted.inventory.has_statement(*outer));
        statement.map_or_else(Slots::default, |it| self.slots.point(it.id, None))
    }
}

fn joined(mut slots: Slots, more: Slots) -> Slots {
    slots.0.extend(more.0);
    slots
}
