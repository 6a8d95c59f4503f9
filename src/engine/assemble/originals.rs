//! The original's part of a measurement: its files, and what of them isn't measured.

use super::lines::add_lines;
use crate::cases::Context;
use crate::coverage::{MeasuredFile, Measurement, Unmeasured};
use crate::engine::baseline::ProbedOriginal;
use crate::engine::code::Code;
use crate::error::Result;
use crate::ids::SourceId;
use crate::probe::{ElementSlots, Versions, list_cases, unexpanded_code};
use crate::project::Compiled;
use crate::rewrite::Rewritten;
use crate::source::{named_functions, place, unbuilt_parts};
use crate::syntax::{Node, Regions};

/// A source that the build compiled.
pub(crate) struct CompiledSource {
    /// Its index among the files of the measurement.
    pub file: usize,
    /// What the build left out of it.
    pub disabled: Regions,
}

/// Gives, by source, where each that was compiled now stands in the measurement.
pub(crate) fn add_original(
    measurement: &mut Measurement,
    code: &Code,
    original: &ProbedOriginal,
    compiled: &Compiled,
) -> Result<Vec<Option<CompiledSource>>> {
    let sources = &code.sources;
    let disabled = code.each_source(|id| Ok(disabled_code(code, original, id, compiled)))?;
    let files = code.each_source(|id| {
        Ok(disabled[id]
            .as_ref()
            .map(|it| measured_file(code, original, compiled, id, it)))
    })?;

    let mut compiled_sources = Vec::new();
    for ((id, file), disabled) in sources.ids().zip(files).zip(disabled) {
        measurement
            .unbuilt
            .extend(unbuilt_parts(&sources.files[id], disabled.as_ref()));
        let (Some(file), Some(disabled)) = (file, disabled) else {
            compiled_sources.push(None);
            continue;
        };
        measurement
            .unmeasured
            .extend(unprobed_code(code, original, id, &disabled));
        compiled_sources.push(Some(CompiledSource {
            file: measurement.files.len(),
            disabled,
        }));
        measurement.files.push(file);
    }

    for code in &sources.unmeasured {
        let was_read = compiled
            .files
            .as_ref()
            .is_none_or(|files| files.contains(&code.path));
        if was_read || code.path.starts_with("../") {
            measurement.unmeasured.push(code.clone());
        }
    }
    measurement
        .unmeasured
        .sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
    add_lines(measurement, code, &compiled_sources)?;
    measurement.slot_owners.clone_from(&original.build.owners);
    Ok(compiled_sources)
}

/// What the build left out of a source, by a `cfg` or as macro code that nothing expands; `None` if
/// that is all of it.
fn disabled_code(
    code: &Code,
    original: &ProbedOriginal,
    id: SourceId,
    compiled: &Compiled,
) -> Option<Regions> {
    let disabled = code.sources.files[id].disabled_in(compiled)?;
    let Some(file) = &original.build.files[id] else {
        return Some(disabled);
    };
    let counted = original.counted(code, id);
    let unexpanded = unexpanded_code(
        counted,
        &file.plan.slots,
        &file.addresses,
        &compiled.variables,
    );
    Some(Regions::new(disabled.spans().chain(unexpanded)))
}

fn measured_file(
    code: &Code,
    original: &ProbedOriginal,
    compiled: &Compiled,
    id: SourceId,
    disabled: &Regions,
) -> MeasuredFile {
    let source = &code.sources.files[id];
    let counted = original.counted(code, id);
    let versions = Versions {
        original: counted,
        variant: counted,
        rewritten: &Rewritten::default(),
    };
    let slots = original.build.files[id]
        .as_ref()
        .map(|file| ElementSlots::of_probed(&file.plan.slots));
    let cases = original.build.files[id].as_ref().map(|file| {
        let context = Context {
            facts: &code.sources.facts,
            builds: &source.cfg_options(compiled),
        };
        list_cases(&source.path, counted, context, &file.plan.slots, disabled)
    });
    let is_measured = |node: Node<'_>| {
        !source.left_out.hold(node.span().start) && !disabled.hold(node.span().start)
    };
    MeasuredFile {
        path: source.path.clone(),
        text: source.tree.text.clone(),
        functions: named_functions(&source.tree, is_measured),
        elements: versions
            .count(disabled, &slots.unwrap_or_default())
            .elements,
        cases: Some(cases.unwrap_or_default()),
    }
}

fn unprobed_code(
    code: &Code,
    original: &ProbedOriginal,
    id: SourceId,
    disabled: &Regions,
) -> Vec<Unmeasured> {
    let counted = original.counted(code, id);
    let mut unmeasured = Vec::new();
    for unprobed in counted
        .inventory
        .unmeasured
        .iter()
        .filter(|it| !disabled.hold(it.span.start))
    {
        let place = place(counted.tree, unprobed.span);
        unmeasured.push(Unmeasured {
            path: code.sources.files[id].path.clone(),
            line: place.line,
            lines: place.last_line - place.line + 1,
            reason: unprobed.reason.into(),
            unparsed: false,
        });
    }
    unmeasured
}
