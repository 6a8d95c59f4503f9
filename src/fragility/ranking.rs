//! The order of findings: first those that are likeliest to be worth a test.

use std::collections::HashMap;

use super::finding::Finding;
use crate::coverage::{Case, CaseKind, MeasuredFile};

/// How far a finding falls for each better one with the same [`Likeness`]. The unit is that of
/// `worth::drawbacks`.
const SAME_FUNCTION: u32 = 14;
const SAME_LINE: u32 = 16;
const SAME_CODE: u32 = 30;
const SAME_CALLEE: u32 = 6;
const SAME_FILE: u32 = 4;
const SAME_KIND: u32 = 1;

pub(super) struct UnrankedFinding<'m> {
    case: &'m Case,
    /// As `Validate.isTrue`, if its line begins with such a call.
    callee: Option<&'m str>,
    drawbacks: u32,
    finding: Finding,
}

impl<'m> UnrankedFinding<'m> {
    pub fn new(file: &'m MeasuredFile, case: &'m Case, drawbacks: u32, finding: Finding) -> Self {
        Self {
            case,
            callee: callee_of(file, case),
            drawbacks,
            finding,
        }
    }

    /// Each with how far the finding falls for a better one that shares it.
    fn likenesses(&self) -> impl Iterator<Item = (Likeness<'_>, u32)> {
        let finding = &self.finding;
        let in_function = Likeness::Function(&finding.path, finding.function.as_deref());
        let of_all = [
            (in_function, SAME_FUNCTION),
            (Likeness::Line(&finding.path, finding.line), SAME_LINE),
            (Likeness::Code(&self.case.kind), SAME_CODE),
            (Likeness::File(&finding.path), SAME_FILE),
            (Likeness::Kind(finding.kind), SAME_KIND),
        ];
        let of_callee = self.callee.map(|it| (Likeness::Callee(it), SAME_CALLEE));
        of_all.into_iter().chain(of_callee)
    }
}

fn callee_of<'m>(file: &'m MeasuredFile, case: &Case) -> Option<&'m str> {
    let before = file.text.get(..case.place.start as usize)?;
    let (callee, _) = before.rsplit('\n').next()?.trim_start().split_once('(')?;
    let is_keyword = matches!(callee, "" | "if" | "while" | "for");
    (!is_keyword && !callee.contains(' ')).then_some(callee)
}

/// What two findings may have in common.
#[derive(PartialEq, Eq, Hash)]
enum Likeness<'m> {
    Function(&'m str, Option<&'m str>),
    Line(&'m str, u32),
    Code(&'m CaseKind),
    Callee(&'m str),
    File(&'m str),
    Kind(&'static str),
}

/// A finding falls for each better one that is like it, so that the top is varied.
pub(super) fn rank(candidates: Vec<UnrankedFinding<'_>>) -> Vec<Finding> {
    // Findings are large, so only their indices are sorted.
    let mut order: Vec<usize> = (0..candidates.len()).collect();
    order.sort_by_cached_key(|&index| candidates[index].drawbacks);

    let mut seen = HashMap::with_capacity(2 * candidates.len());
    let mut ranks = vec![0; candidates.len()];
    for &index in &order {
        ranks[index] = candidates[index].drawbacks;
        for (likeness, fall) in candidates[index].likenesses() {
            let earlier = seen.entry(likeness).or_insert(0);
            ranks[index] += *earlier * fall;
            *earlier += 1;
        }
    }
    order.sort_by_key(|&index| ranks[index]);

    let findings = candidates.into_iter().map(|it| Some(it.finding));
    let mut findings: Vec<Option<Finding>> = findings.collect();
    let ranked = order.into_iter().filter_map(|index| findings[index].take());
    ranked.collect()
}
