//! The faults that a run is about: those of its diff, its operators and its shard.

use std::ops::Range;

use super::recording::Recording;
use crate::cases::Context;
use crate::coverage::{Doubt, Fault, Hindrance, Hits, UnjudgedFault};
use crate::engine::session::Session;
use crate::error::Result;
use crate::ids::SourceId;
use crate::probe::{FaultSlots, describe_faults};
use crate::project::shard_of;
use crate::settings::Settings;

/// A planted fault.
pub(super) struct Listed {
    pub fault: Fault,
    pub switch: Switch,
}

pub(super) struct Switch {
    pub slots: FaultSlots,
    /// The slots of its file.
    pub file: Range<u32>,
    pub may_omit_static_write: bool,
}

/// A fault that isn't to be tried goes to `unjudged`.
pub(super) fn list_faults(
    session: &Session<'_>,
    recording: &Recording,
    settings: &Settings,
    unjudged: &mut Vec<UnjudgedFault>,
) -> Result<Vec<Listed>> {
    let all_hits = recording.measurement.hits_of(|_| true);
    let code = &session.code;
    let by_source = code.each_source(|id| Ok(faults_of(session, recording, id, &all_hits)))?;

    let reason_to_ignore = recording.measurement.reasons_to_ignore();
    let mut listed = Vec::new();
    for (fault, planted) in by_source.into_iter().flatten() {
        if !is_chosen(&fault, session, settings) {
            continue;
        }
        let ignored = reason_to_ignore(&fault.path, fault.place);
        let ignored = ignored.map(|reason| Hindrance::Ignored(reason.into()));
        match ignored.map_or(planted, Err) {
            Ok(switch) => listed.push(Listed { fault, switch }),
            Err(hindrance) => unjudged.push(UnjudgedFault { fault, hindrance }),
        }
    }
    Ok(listed)
}

/// Its switch, or why it isn't to be tried.
type Planted = std::result::Result<Switch, Hindrance>;

fn faults_of(
    session: &Session<'_>,
    recording: &Recording,
    id: SourceId,
    all_hits: &Hits,
) -> Vec<(Fault, Planted)> {
    let (code, baseline) = (&session.code, &recording.baseline);
    let source = &code.sources.files[id];
    let is_untouched = code
        .changed
        .as_ref()
        .is_some_and(|it| !it.touches_file(&source.path));
    let (Some(compiled), Some(probed), Some(planting), false) = (
        &recording.compiled[id],
        &baseline.original.build.files[id],
        &code.planting,
        is_untouched,
    ) else {
        return Vec::new();
    };

    let tree = &source.tree;
    let mut sites = code.fault_sites(id);
    sites.retain(|site| !compiled.disabled.hold(site.span(tree).start));
    let context = Context {
        facts: &code.sources.facts,
        builds: &source.cfg_options(&baseline.compiled),
    };
    let file = &recording.measurement.files[compiled.file];
    let described = describe_faults(file, tree, context, &sites);

    let mut faults = Vec::new();
    for (site, fault) in sites.into_iter().zip(described) {
        // Each row of a table would take a process of its own, to show that no test reads that row.
        let is_row = fault.doubt == Some(Doubt::ClassLoading) && site.may_fill_table(tree);
        let planted = match FaultSlots::of(site, &probed.plan.slots) {
            Some(slots) if !slots.is_present(all_hits) => continue,
            Some(_) if is_row => Err(Hindrance::TableRow),
            Some(slots) => Ok(Switch {
                slots,
                file: probed.slots.clone(),
                may_omit_static_write: site.may_omit_static_write(tree),
            }),
            None => {
                let cause = planting.rejection_of(id, tree, site).unwrap_or_default();
                Err(Hindrance::Rejected(cause.into()))
            }
        };
        faults.push((fault, planted));
    }
    faults
}

fn is_chosen(fault: &Fault, session: &Session<'_>, settings: &Settings) -> bool {
    let operators = &settings.mutate.operators;
    let (changed, place) = (session.code.changed.as_ref(), fault.place);
    (operators.is_empty() || operators.contains(&fault.operator))
        && changed.is_none_or(|it| it.touches(&fault.path, place.line, place.last_line))
        && (settings.shard).is_none_or(|it| shard_of(fault.id.as_str(), it.count) == it.index)
}
