//! The state of one walk, and what it proves.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use super::knowledge::{Knowledge, Ranged};
use super::values::{Ground, Heap, Range, Sort, Term, Typed, Value, Values};
use super::variables::Variables;
use crate::cases::doubts::Context;
use crate::coverage::Doubt;
use crate::ids::NodeId;
use crate::syntax::{Kind, Node, Role, Tree};

/// Of code that is nested deeper, nothing is proved.
const MOST_DEPTH: usize = 150;
const MOST_VARIABLES: usize = 96;

/// Something that may be said of a node as it is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::cases::doubts) enum Claim {
    Reached,
    /// A condition has this value.
    Is(bool),
    /// The left side of a comparison stands so to the right one.
    Compares(Ordering),
    /// A guard has `value` after that of the `if` before it had `earlier`.
    Follows {
        earlier: bool,
        value: bool,
    },
}

/// The claims that never hold in one function.
#[derive(Default)]
pub(in crate::cases::doubts) struct Proofs(HashMap<(NodeId, Claim), Ground>);

impl Proofs {
    pub fn against(&self, node: Node<'_>, claim: Claim) -> Option<Doubt> {
        let ground = self.0.get(&(node.id, claim))?;
        Some(doubt_on(*ground, node.tree))
    }

    pub fn against_reaching(&self, node: Node<'_>) -> Option<Doubt> {
        if self.0.is_empty() {
            return None;
        }
        node.lineage()
            .find_map(|outer| self.against(outer, Claim::Reached))
    }
}

fn doubt_on(ground: Ground, tree: &Tree) -> Doubt {
    let code = |id| {
        let code = tree.node(id).one_line();
        code.trim_end_matches(';').to_owned()
    };
    match ground {
        Ground::Code(id) => Doubt::RuledOut {
            code: code(id),
            line: tree.line_of(tree.node(id).span().start),
        },
        Ground::Least(id, least) => Doubt::NeverBelow {
            code: code(id),
            least: least.to_string(),
        },
        Ground::Greatest(id, greatest) => Doubt::NeverAbove {
            code: code(id),
            greatest: greatest.to_string(),
        },
        Ground::Build(id) => Doubt::OtherBuild { code: code(id) },
    }
}

pub(in crate::cases::doubts) fn prove<'t>(function: Node<'t>, context: Context<'t>) -> Proofs {
    // A macro's variable may stand for any code, with any effect.
    let is_in_template = function.lineage().any(|it| it.is(Kind::MacroRules));
    let Some(body) = function.child(Role::Body).filter(|_| !is_in_template) else {
        return Proofs::default();
    };
    let mut walk = Walk {
        context,
        variables: Variables::of(function, context.facts),
        values: Values::default(),
        flags: HashMap::new(),
        proofs: Proofs::default(),
        is_aside: false,
        depth: 0,
        is_too_deep: false,
    };
    let mut path = Path {
        held: BTreeMap::new(),
        heap: walk.values.fresh_heap(),
        known: Knowledge::default(),
    };
    walk.evaluate(body, &mut path);
    if walk.is_too_deep {
        return Proofs::default();
    }
    walk.proofs
}

/// What holds on every way to one point.
#[derive(Clone)]
pub(super) struct Path {
    /// The values of variables, by binding. One that is missing may hold anything.
    pub held: BTreeMap<NodeId, Value>,
    pub heap: Heap,
    pub known: Knowledge,
}

impl Path {
    pub fn hold(&mut self, binding: NodeId, value: Value) {
        self.held.insert(binding, value);
        if self.held.len() > MOST_VARIABLES {
            self.held.pop_first();
        }
    }

    /// `expression` is what evaluated to `typed`.
    pub fn ranged(&self, typed: Typed, expression: Node<'_>) -> Ranged {
        let mut range = self.known.range(typed.value);
        if let Sort::Integer(limits) = typed.sort {
            range = range.narrowed(Range::inherent(limits, expression.id));
        }
        Ranged {
            value: typed.value,
            range,
        }
    }
}

/// The paths on which a condition is false and true.
pub(super) struct Outcomes {
    pub if_false: Path,
    pub if_true: Path,
}

impl Outcomes {
    pub fn unknown(path: Path) -> Self {
        Self {
            if_false: path.clone(),
            if_true: path,
        }
    }

    pub fn negated(self) -> Self {
        Self {
            if_false: self.if_true,
            if_true: self.if_false,
        }
    }

    pub fn on(&self, value: bool) -> &Path {
        if value { &self.if_true } else { &self.if_false }
    }
}

pub(super) struct Walk<'t> {
    pub context: Context<'t>,
    pub variables: Variables<'t>,
    pub values: Values<'t>,
    /// For the value of a boolean expression: what is known where it is false, and where it is true.
    pub flags: HashMap<Value, [Knowledge; 2]>,
    proofs: Proofs,
    /// Whether the walk now follows only some of the ways to a node, which proves nothing of it.
    pub is_aside: bool,
    depth: usize,
    is_too_deep: bool,
}

impl<'t> Walk<'t> {
    pub fn refute(&mut self, node: Node<'_>, claim: Claim, ground: Option<Ground>) {
        if let Some(ground) = ground.filter(|_| !self.is_aside) {
            self.proofs.0.insert((node.id, claim), ground);
        }
    }

    /// Whether to look into `node`. If so, [`Self::leave`] must follow.
    pub fn enter(&mut self, node: Node<'_>, path: &Path) -> bool {
        if path.known.is_unreachable() {
            self.refute(node, Claim::Reached, path.known.contradiction);
            return false;
        }
        self.is_too_deep |= self.depth >= MOST_DEPTH;
        self.depth += usize::from(!self.is_too_deep);
        !self.is_too_deep
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn fresh(&mut self, sort: Sort) -> Typed {
        Typed {
            value: self.values.fresh(),
            sort,
        }
    }

    pub fn unknown(&mut self) -> Typed {
        self.fresh(Sort::Unknown)
    }

    /// Code ran that may have changed any field.
    pub fn forget_heap(&mut self, path: &mut Path) {
        path.heap = self.values.fresh_heap();
    }

    pub fn is_null(&mut self, value: Value) -> Value {
        self.values.of(Term::IsNull(value))
    }

    pub fn note_null(&mut self, value: Value, is_null: bool, cause: Node<'_>, path: &mut Path) {
        let range = Range::only(is_null.into(), Ground::Code(cause.id));
        path.known.narrow(self.is_null(value), range);
    }

    /// Where two paths meet.
    pub fn join(&mut self, one: Path, other: Path) -> Path {
        if one.known.is_unreachable() {
            let has_better_ground =
                other.known.is_unreachable() && other.known.contradiction.is_none();
            return if has_better_ground { one } else { other };
        }
        if other.known.is_unreachable() {
            return one;
        }
        let mut joined = one.clone();
        joined.held.clear();
        joined.known.keep_shared(&other.known);
        if one.heap != other.heap {
            self.forget_heap(&mut joined);
        }
        for (&binding, &value) in &one.held {
            if let Some(&theirs) = other.held.get(&binding) {
                let value = self.either([(value, &one), (theirs, &other)], &mut joined);
                joined.held.insert(binding, value);
            }
        }
        joined
    }

    /// A value that is one of two, by the path that was taken. Both paths are reachable.
    pub fn either(&mut self, choices: [(Value, &Path); 2], joined: &mut Path) -> Value {
        let [(one, on_one), (other, on_other)] = choices;
        if one == other {
            return one;
        }
        let chosen = self.values.fresh();
        let nulls = [chosen, one, other].map(|value| self.is_null(value));
        for [chosen, one, other] in [[chosen, one, other], nulls] {
            let range = on_one.known.range(one).widened(on_other.known.range(other));
            if range.low.at > i128::MIN || range.high.at < i128::MAX {
                joined.known.narrow(chosen, range);
            }
        }
        chosen
    }
}
