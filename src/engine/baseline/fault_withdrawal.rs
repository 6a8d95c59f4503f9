//! What to give up when the compiler rejects a build with planted faults.

use std::collections::BTreeMap;

use super::original::ProbedOriginal;
use crate::cases::FaultSite;
use crate::engine::code::Code;
use crate::engine::lessons::{Lesson, LessonKind};
use crate::ids::SourceId;
use crate::project::{CompilerError, Rejection};
use crate::source::owning_function;

/// Withdraws each fault in whose own switch an error lies. Tells whether there was any.
pub(super) fn withdraw_faults(
    code: &mut Code,
    original: &ProbedOriginal,
    rejection: &Rejection,
) -> bool {
    let mut has_withdrawn = false;
    for error in &rejection.errors {
        let switch = places_of(error).find_map(|place| original.build.switch_at(code, place));
        if let Some((source, index)) = switch {
            let site = original.counted(code, source).inventory.planted()[index.0];
            has_withdrawn |= reject(code, source, site, cause_of(error));
        }
    }
    has_withdrawn
}

/// Looks for the fault behind each other error. Tells whether a further build can show anything.
pub(super) fn search_for_faults(
    code: &mut Code,
    original: &ProbedOriginal,
    rejection: &Rejection,
) -> bool {
    let mut answers = BTreeMap::new();
    for error in &rejection.errors {
        for place in places_of(error) {
            let Some((source, offset)) = original.build.locate(code, place) else {
                continue;
            };
            let counted = original.counted(code, source);
            let function = owning_function(counted.tree.node_at(offset));
            let mut planted = counted.inventory.planted().to_vec();
            planted.retain(|site| owning_function(counted.tree.node(site.node)) == function);

            let function = (source, function.id);
            let Some(planting) = &mut code.planting else {
                return false;
            };
            let answer = answers.entry(function);
            if *answer.or_insert_with(|| planting.suspect(function, planted, cause_of(error))) {
                break;
            }
        }
    }
    reject_culprits(code);
    answers.into_values().any(|is_suspected| is_suspected)
}

/// For a build that the compiler has accepted during a search.
pub(super) fn narrow_search(code: &mut Code) {
    if let Some(planting) = &mut code.planting {
        planting.accept();
    }
    reject_culprits(code);
}

fn reject_culprits(code: &mut Code) {
    let all = code.planting.as_mut().map(|it| it.take_culprits());
    for culprits in all.unwrap_or_default() {
        for site in culprits.sites {
            reject(code, culprits.source, site, &culprits.cause);
        }
    }
}

fn reject(code: &mut Code, source: SourceId, site: FaultSite, cause: &str) -> bool {
    let span = code.sources.files[source].tree.node(site.node).span();
    let kind = LessonKind::NoFault {
        kind: site.kind,
        cause: cause.into(),
    };
    code.learn(Lesson { source, span, kind })
}

/// From the innermost macro outwards.
fn places_of(error: &CompilerError) -> impl Iterator<Item = &CompilerError> {
    error.in_macros.iter().chain([error])
}

fn cause_of(error: &CompilerError) -> &str {
    error.message.lines().next().unwrap_or_default()
}
