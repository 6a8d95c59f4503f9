//! Which untried cases of a file one missing test stands for.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::nearest::NearestTests;
use crate::coverage::{Case, CaseKind, Hits, MeasuredFile, Place};

pub(super) struct MissingTest<'m> {
    /// The case that the finding speaks of.
    pub case: &'m Case,
    /// Other cases that the same input tries: one of another kind at the same place, and copies.
    pub companions: Vec<&'m Case>,
    /// The cases that no test reaches until this one is tried.
    pub followers: Vec<&'m Case>,
}

/// `hits` are those that leave the `cases` untried.
pub(super) fn fold<'m>(
    file: &MeasuredFile,
    cases: Vec<&'m Case>,
    hits: &Hits,
    nearest: &NearestTests<'_>,
) -> Vec<MissingTest<'m>> {
    let mut missing = fold_unreached(cases, hits);
    missing = fold_at_one_place(missing);
    fold_copies(file, missing, nearest)
}

impl<'m> MissingTest<'m> {
    fn absorb(&mut self, other: Self) {
        self.companions.push(other.case);
        self.companions.extend(other.companions);
        self.followers.extend(other.followers);
    }
}

/// In `a && b`, nothing of `b` is reached while `a` is never true.
fn fold_unreached<'m>(mut cases: Vec<&'m Case>, hits: &Hits) -> Vec<MissingTest<'m>> {
    cases.sort_by_key(|case| {
        let is_operand = expression_of(case).is_some();
        (case.place.start, Reverse(case.place.end), !is_operand)
    });
    let mut missing: Vec<MissingTest<'m>> = Vec::new();
    let mut last_of_expression: HashMap<u32, usize> = HashMap::new();
    // The last operand that isn't reached, and what stands before it.
    let mut unreached: Option<(Place, usize)> = None;
    for case in cases {
        let expression = expression_of(case);
        if !case.reached.are_hit(hits) {
            let inside = unreached.filter(|(operand, _)| operand.holds_start_of(case.place));
            let behind = expression
                .and_then(|expression| Some((case.place, *last_of_expression.get(&expression)?)));
            if let Some((operand, index)) = inside.or(behind) {
                unreached = Some((operand, index));
                missing[index].followers.push(case);
                continue;
            }
        }
        if let Some(expression) = expression {
            last_of_expression.insert(expression, missing.len());
        }
        missing.push(MissingTest {
            case,
            companions: Vec::new(),
            followers: Vec::new(),
        });
    }
    missing
}

/// Where the boolean expression of an operand's case starts.
fn expression_of(case: &Case) -> Option<u32> {
    let is_operand = matches!(case.kind, CaseKind::Operand { .. });
    case.within.filter(|_| is_operand).map(|it| it.start)
}

/// With `i == n`, a test tries the bound of `i < n` and makes it false.
fn fold_at_one_place(unfolded: Vec<MissingTest<'_>>) -> Vec<MissingTest<'_>> {
    let mut missing: Vec<MissingTest<'_>> = Vec::new();
    for mut next in unfolded {
        let at_place = missing.iter().rev();
        let count = at_place.take_while(|it| it.case.place == next.case.place);
        let first = missing.len() - count.count();
        let tried_too = (first..missing.len()).find(|&at| implies(next.case, missing[at].case));
        if let Some(index) = tried_too {
            let companion = missing.remove(index);
            next.companions.push(companion.case);
            next.followers.extend(companion.followers);
        }
        missing.push(next);
    }
    missing
}

/// Whether any test that tries `case` tries `other`, which is at the same place.
fn implies(case: &Case, other: &Case) -> bool {
    match (&case.kind, &other.kind) {
        (CaseKind::AtBound { operator, .. }, CaseKind::Operand { value, .. }) => {
            operator.ends_with('=') == *value
        }
        _ => false,
    }
}

/// A function may make one check twice, and one test come to both.
fn fold_copies<'m>(
    file: &MeasuredFile,
    unfolded: Vec<MissingTest<'m>>,
    nearest: &NearestTests<'_>,
) -> Vec<MissingTest<'m>> {
    let mut missing: Vec<MissingTest<'m>> = Vec::new();
    let mut first_copies = HashMap::new();
    for next in unfolded {
        let case = next.case;
        // Of two `?` on the same code, one test makes only the first return.
        if matches!(case.kind, CaseKind::Exit { .. } | CaseKind::Arm { .. }) {
            missing.push(next);
            continue;
        }
        let key = (file.function_at(case.place), &case.kind, nearest.to(case));
        let first = *first_copies.entry(key).or_insert(missing.len());
        match missing.get_mut(first) {
            Some(first) => first.absorb(next),
            None => missing.push(next),
        }
    }
    missing
}
