//! The doubts about a piece of code, for unit tests.

use std::collections::BTreeSet;

use super::{Context, Doubter};
use crate::cases::{find_case_sites, kinds_at};
use crate::coverage::{CaseKind, Doubt};
use crate::syntax::testing::{java, rust};
use crate::syntax::{Facts, Tree};

/// Each doubtful case in a few words, in source order. The build is for Unix.
pub(super) fn doubts_in(tree: &Tree) -> Vec<(String, Doubt)> {
    let facts = Facts::of([tree]);
    let options = BTreeSet::from(["unix".to_owned()]);
    let builds = [&options];
    let mut doubter = Doubter::new(Context {
        facts: &facts,
        builds: &builds,
    });
    let mut doubts = Vec::new();
    for site in find_case_sites(tree, &facts, &|_| false) {
        for kind in kinds_at(site, tree) {
            let doubt = doubter.doubt(&kind, site.about(tree));
            doubts.extend(doubt.map(|doubt| (in_short(&kind), doubt)));
        }
    }
    doubts
}

fn in_short(kind: &CaseKind) -> String {
    match kind {
        CaseKind::Operand { operand, value, .. } => format!("{operand} {value}"),
        CaseKind::AtBound { left, right, .. } => format!("{left} at {right}"),
        CaseKind::RangeEnd { end, .. } => format!("end {end}"),
        CaseKind::Arm { alternative } => format!("arm {alternative}"),
        CaseKind::Exit { expression } => format!("{expression}?"),
        _ => kind.name().into(),
    }
}

/// Each row has the members of a class, and their doubtful cases.
#[track_caller]
pub(super) fn check_java(rows: &[(&str, &str)]) {
    check(rows, |members| java(&format!("class A {{ {members} }}")));
}

#[track_caller]
pub(super) fn check_rust(rows: &[(&str, &str)]) {
    check(rows, rust);
}

#[track_caller]
fn check(rows: &[(&str, &str)], parse: impl Fn(&str) -> Tree) {
    let mut wrong = Vec::new();
    for (code, expected) in rows {
        let (cases, _): (Vec<String>, Vec<Doubt>) = doubts_in(&parse(code)).into_iter().unzip();
        let found = cases.join("; ");
        if found != *expected {
            wrong.push(format!(
                "{code}\n  expected: {expected}\n     found: {found}"
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
