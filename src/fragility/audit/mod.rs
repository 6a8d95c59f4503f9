//! Splits a change in coverage into what tests earned, what the shape of the code gave, and what came and went.

mod functions;
mod refactorings;
mod shape;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::coverage::{Criterion, Elements, Hits, Measurement, Unmeasured};
pub(crate) use functions::FLAG_RULE;
use functions::Unit;
use refactorings::Refactoring;
use shape::Shape;
use tokens::Tokens;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Clean,
    Inflated,
}

#[derive(Debug, Serialize)]
pub(crate) struct Audit {
    pub verdict: Outcome,
    pub criteria: BTreeMap<Criterion, Change>,
    /// Those whose counts changed or that have a new case, the inflated first.
    pub functions: Vec<FunctionChange>,
    /// The functions that only the base has, or that couldn't be told from their namesakes.
    pub deleted: Vec<Apart>,
    /// The same for the head.
    pub added: Vec<Apart>,
    /// The files of either revision that couldn't be parsed, and so weren't compared.
    pub unparsed: Vec<Unmeasured>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Share {
    pub covered: usize,
    pub total: usize,
}

/// `tests`, `shape` and `code` add up to the change in coverage.
#[derive(Debug, Serialize)]
pub(crate) struct Change {
    pub before: Share,
    pub after: Share,
    /// From cases that are newly tried, or no longer.
    pub tests: f64,
    /// From the same cases in another shape.
    pub shape: f64,
    /// From code that was added or deleted.
    pub code: f64,
}

#[derive(Debug, Serialize)]
pub(crate) struct FunctionChange {
    pub path: String,
    pub line: u32,
    pub name: String,
    /// Whether its own code changed.
    pub changed: bool,
    /// The criteria under which it rose though the tests try no new case in it.
    pub inflated: Vec<Criterion>,
    pub refactorings: BTreeSet<Refactoring>,
    pub new_cases: BTreeSet<String>,
    pub criteria: BTreeMap<Criterion, Change>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Apart {
    pub path: String,
    pub line: u32,
    pub name: String,
}

impl Share {
    fn of(elements: &Elements, criterion: Criterion, hits: &Hits) -> Self {
        let judged = elements.judge(criterion, hits);
        Self {
            covered: judged.iter().filter(|(_, covered)| *covered).count(),
            total: judged.len(),
        }
    }

    pub fn fraction(self) -> Option<f64> {
        (self.total > 0).then(|| self.covered as f64 / self.total as f64)
    }

    fn rise_to(self, later: Self) -> f64 {
        self.fraction()
            .zip(later.fraction())
            .map_or(0.0, |(before, after)| after - before)
    }
}

/// One revision's coverage, narrowed step by step to what it has in common with the other.
#[derive(Clone, Copy, Default)]
struct Steps {
    whole: Share,
    /// Of the code that both have.
    kept: Share,
    /// Of that code, by the cases that both try.
    common: Share,
}

impl Steps {
    fn add(&mut self, other: Self) {
        for (sum, part) in [
            (&mut self.whole, other.whole),
            (&mut self.kept, other.kept),
            (&mut self.common, other.common),
        ] {
            *sum = Share {
                covered: sum.covered + part.covered,
                total: sum.total + part.total,
            };
        }
    }
}

impl Change {
    fn between([base, head]: [Steps; 2]) -> Self {
        let (kept, shape) = (
            base.kept.rise_to(head.kept),
            base.common.rise_to(head.common),
        );
        let (tests, code) = (kept - shape, base.whole.rise_to(head.whole) - kept);
        let mut change = Self {
            before: base.whole,
            after: head.whole,
            tests,
            shape,
            code,
        };
        if base.whole.total == 0 || head.whole.total == 0 {
            (change.tests, change.shape, change.code) = (0.0, 0.0, 0.0);
        }
        change
    }
}

pub(crate) fn audit(base: &Measurement, head: &Measurement, criteria: &[Criterion]) -> Audit {
    let hits = [base, head].map(|measurement| measurement.hits_of(|_| true));
    let (mut deleted, mut added) = (functions::units(base), functions::units(head));
    let mut sums = vec![[Steps::default(); 2]; criteria.len()];
    let mut functions = Vec::new();
    for (old, new) in functions::pair(&mut deleted, &mut added) {
        let (function, steps) = compare([&old, &new], &hits, criteria);
        for (sum, steps) in sums.iter_mut().zip(steps) {
            (0..2).for_each(|side| sum[side].add(steps[side]));
        }
        let differs = !function.new_cases.is_empty()
            || function.criteria.values().any(|it| it.before != it.after);
        functions.extend(differs.then_some(function));
    }
    for (side, units) in [&deleted, &added].into_iter().enumerate() {
        for (sum, &criterion) in sums.iter_mut().zip(criteria) {
            let wholes = units
                .iter()
                .map(|unit| Share::of(&unit.parts.elements, criterion, &hits[side]));
            wholes.for_each(|whole| {
                sum[side].add(Steps {
                    whole,
                    ..Steps::default()
                })
            });
        }
    }
    functions.sort_by_key(|it| {
        (
            it.inflated.is_empty(),
            !it.changed,
            it.path.clone(),
            it.line,
        )
    });
    let apart = |unit: &Unit| Apart {
        path: unit.file.path.clone(),
        line: unit.place.line,
        name: unit.name.into(),
    };
    let mut unparsed: Vec<_> = head
        .unmeasured
        .iter()
        .chain(&base.unmeasured)
        .filter(|it| it.unparsed)
        .cloned()
        .collect();
    unparsed.sort_by(|a, b| a.path.cmp(&b.path));
    unparsed.dedup_by(|a, b| a.path == b.path);
    Audit {
        verdict: if functions.iter().all(|it| it.inflated.is_empty()) {
            Outcome::Clean
        } else {
            Outcome::Inflated
        },
        criteria: criteria
            .iter()
            .copied()
            .zip(sums.into_iter().map(Change::between))
            .collect(),
        functions,
        deleted: deleted.iter().map(apart).collect(),
        added: added.iter().map(apart).collect(),
        unparsed,
    }
}

/// One function in the base and in the head, and its steps under each of `criteria`.
fn compare(
    units: [&Unit; 2],
    hits: &[Hits; 2],
    criteria: &[Criterion],
) -> (FunctionChange, Vec<[Steps; 2]>) {
    let [mut old, new] = units.map(|unit| Tokens::of(unit.file, unit.place));
    let own_code = |unit: &Unit, tokens: &Tokens| {
        let statements = unit.parts.elements.statements.iter();
        statements
            .map(|it| tokens.between(it.place.start, it.place.end).join(" "))
            .collect::<Vec<_>>()
    };
    let changed = old.words != new.words
        && (!units[1].is_outside_functions()
            || own_code(units[0], &old) != own_code(units[1], &new));
    if changed {
        old.follow_renames(&new);
    }
    let shapes = [
        Shape::new(&units[0].parts, &old, &hits[0]),
        Shape::new(&units[1].parts, &new, &hits[1]),
    ];
    let [(_, lost), (new_cases, gained)] =
        [0, 1].map(|side| shapes[side].gained(&shapes[1 - side]));
    let kept = [0, 1].map(|side| {
        if changed {
            shapes[side].kept_in(&shapes[1 - side])
        } else {
            units[side].parts.elements.clone()
        }
    });
    let common_hits = [&hits[0] - lost, &hits[1] - gained];

    let steps_under = |&criterion: &Criterion| {
        let mut steps = [0, 1].map(|side| Steps {
            whole: Share::of(&units[side].parts.elements, criterion, &hits[side]),
            kept: Share::of(&kept[side], criterion, &hits[side]),
            common: Share::of(&kept[side], criterion, &common_hits[side]),
        });
        if !changed {
            steps[1].common = steps[0].common;
        }
        steps
    };
    let steps: Vec<[Steps; 2]> = criteria.iter().map(steps_under).collect();
    let rose = |[base, head]: &[Steps; 2]| {
        base.whole.rise_to(head.whole) > 0.0 && base.kept.rise_to(head.kept) > 0.0
    };
    let inflated = criteria
        .iter()
        .zip(&steps)
        .filter(|(_, steps)| changed && new_cases.is_empty() && rose(steps));
    let function = FunctionChange {
        path: units[1].file.path.clone(),
        line: units[1].place.line,
        name: units[1].name.into(),
        changed,
        inflated: inflated.map(|(&criterion, _)| criterion).collect(),
        refactorings: if changed {
            refactorings::between(&shapes[0], &shapes[1])
        } else {
            BTreeSet::new()
        },
        new_cases,
        criteria: criteria
            .iter()
            .copied()
            .zip(steps.iter().copied().map(Change::between))
            .collect(),
    };
    (function, steps)
}
