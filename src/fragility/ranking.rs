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
    Function(String, Option<String>),
    Line(String, u32),
    Code(&'m CaseKind),
    Callee(&'m str),
    File(String),
    Kind(&'static str),
}

/// A finding falls for each better one that is like it, so that the top is varied.
pub(super) fn rank(mut candidates: Vec<UnrankedFinding<'_>>) -> Vec<Finding> {
    candidates.sort_by_key(|candidate| candidate.drawbacks);
    let mut seen = HashMap::new();
    let mut ranked = Vec::new();
    for candidate in candidates {
        let Finding {
            path,
            function,
            line,
            ..
        } = &candidate.finding;
        let in_function = Likeness::Function(path.clone(), function.clone());
        let likenesses = [
            (in_function, SAME_FUNCTION),
            (Likeness::Line(path.clone(), *line), SAME_LINE),
            (Likeness::Code(&candidate.case.kind), SAME_CODE),
            (Likeness::File(path.clone()), SAME_FILE),
            (Likeness::Kind(candidate.finding.kind), SAME_KIND),
        ];
        let mut rank = candidate.drawbacks;
        let of_callee = candidate
            .callee
            .map(|it| (Likeness::Callee(it), SAME_CALLEE));
        for (likeness, fall) in likenesses.into_iter().chain(of_callee) {
            let earlier = seen.entry(likeness).or_insert(0);
            rank += *earlier * fall;
            *earlier += 1;
        }
        ranked.push((rank, candidate.finding));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, finding)| finding).collect()
}
