//! Compares two revisions, function by function.

use std::collections::{BTreeMap, BTreeSet};

use super::functions::{self, Unit};
use super::refactorings;
use super::results::{Apart, Audit, AuditVerdict, FunctionChange, Share};
use super::shape::Shape;
use super::shares::{BothRevisions, Narrowed};
use super::tokens::Tokens;
use crate::coverage::{Case, Criterion, Elements, Hits, Measurement, Unmeasured};

/// `words` says of a case that tests now try it.
pub(crate) fn audit(
    base: &Measurement,
    head: &Measurement,
    criteria: &[Criterion],
    words: fn(&Case) -> String,
) -> Audit {
    let mut comparer = Comparer {
        base_hits: base.hits_of(|_| true),
        head_hits: head.hits_of(|_| true),
        sums: criteria
            .iter()
            .map(|&criterion| (criterion, BothRevisions::default()))
            .collect(),
        words,
    };
    let mut deleted = functions::units(base);
    let mut added = functions::units(head);
    let mut changes = Vec::new();
    for (old, new) in functions::pair(&mut deleted, &mut added) {
        let change = comparer.compare(&old, &new);
        if !change.new_cases.is_empty() || change.criteria.values().any(|it| it.before != it.after)
        {
            changes.push(change);
        }
    }
    changes.sort_by_key(|change| {
        (
            change.inflated.is_empty(),
            !change.changed,
            change.path.clone(),
            change.line,
        )
    });
    comparer.add_unpaired(&deleted, &added);

    let is_inflated = changes.iter().any(|change| !change.inflated.is_empty());
    let apart = |unit: &Unit| Apart {
        path: unit.file.path.clone(),
        line: unit.place.line,
        name: unit.name.into(),
    };
    Audit {
        verdict: if is_inflated {
            AuditVerdict::Inflated
        } else {
            AuditVerdict::Clean
        },
        criteria: comparer
            .sums
            .iter()
            .map(|(&criterion, sum)| (criterion, sum.change()))
            .collect(),
        functions: changes,
        deleted: deleted.iter().map(apart).collect(),
        added: added.iter().map(apart).collect(),
        unparsed: unparsed_in_either(base, head),
    }
}

fn unparsed_in_either(base: &Measurement, head: &Measurement) -> Vec<Unmeasured> {
    let mut by_path = BTreeMap::new();
    for file in base
        .unmeasured
        .iter()
        .chain(&head.unmeasured)
        .filter(|code| code.unparsed)
    {
        by_path.insert(&file.path, file.clone());
    }
    by_path.into_values().collect()
}

struct Comparer {
    base_hits: Hits,
    head_hits: Hits,
    /// Of the whole project, so far.
    sums: BTreeMap<Criterion, BothRevisions>,
    words: fn(&Case) -> String,
}

/// One function in one revision.
struct Side<'s> {
    whole: &'s Elements,
    /// The elements that the other revision has too.
    kept: Elements,
    hits: &'s Hits,
    /// Without those of cases that the other revision doesn't try.
    common_hits: Hits,
}

impl Side<'_> {
    fn under(&self, criterion: Criterion) -> Narrowed {
        Narrowed {
            whole: Share::of(self.whole, criterion, self.hits),
            kept: Share::of(&self.kept, criterion, self.hits),
            common: Share::of(&self.kept, criterion, &self.common_hits),
        }
    }
}

impl Comparer {
    fn compare(&mut self, old: &Unit, new: &Unit) -> FunctionChange {
        let mut old_tokens = Tokens::of(old.file, old.place);
        let new_tokens = Tokens::of(new.file, new.place);
        let changed = old_tokens.words != new_tokens.words
            && (!new.is_outside_functions()
                || own_code(old, &old_tokens) != own_code(new, &new_tokens));
        if changed {
            old_tokens.follow_renames(&new_tokens);
        }
        let old_shape = Shape::new(&old.parts, &old_tokens, &self.base_hits);
        let new_shape = Shape::new(&new.parts, &new_tokens, &self.head_hits);
        let (_, lost) = old_shape.gained(&new_shape, self.words);
        let (new_cases, gained) = new_shape.gained(&old_shape, self.words);
        let base = Side {
            whole: &old.parts.elements,
            kept: if changed {
                old_shape.kept_in(&new_shape)
            } else {
                old.parts.elements.clone()
            },
            hits: &self.base_hits,
            common_hits: &self.base_hits - lost,
        };
        let head = Side {
            whole: &new.parts.elements,
            kept: if changed {
                new_shape.kept_in(&old_shape)
            } else {
                new.parts.elements.clone()
            },
            hits: &self.head_hits,
            common_hits: &self.head_hits - gained,
        };

        let mut change = FunctionChange {
            path: new.file.path.clone(),
            line: new.place.line,
            name: new.name.into(),
            changed,
            inflated: Vec::new(),
            refactorings: if changed {
                refactorings::between(&old_shape, &new_shape)
            } else {
                BTreeSet::new()
            },
            new_cases,
            criteria: BTreeMap::new(),
        };
        for (&criterion, sum) in &mut self.sums {
            let mut shares = BothRevisions {
                base: base.under(criterion),
                head: head.under(criterion),
            };
            if !changed {
                shares.head.common = shares.base.common;
            }
            if changed && change.new_cases.is_empty() && shares.has_risen() {
                change.inflated.push(criterion);
            }
            change.criteria.insert(criterion, shares.change());
            sum.add(shares);
        }
        change
    }

    fn add_unpaired(&mut self, deleted: &[Unit], added: &[Unit]) {
        for (&criterion, sum) in &mut self.sums {
            for unit in deleted {
                sum.base
                    .whole
                    .add(Share::of(&unit.parts.elements, criterion, &self.base_hits));
            }
            for unit in added {
                sum.head
                    .whole
                    .add(Share::of(&unit.parts.elements, criterion, &self.head_hits));
            }
        }
    }
}

/// The tokens of each of its statements.
fn own_code(unit: &Unit, tokens: &Tokens) -> Vec<String> {
    let statements = unit.parts.elements.statements.iter();
    statements
        .map(|statement| {
            tokens
                .between(statement.place.start, statement.place.end)
                .join(" ")
        })
        .collect()
}
