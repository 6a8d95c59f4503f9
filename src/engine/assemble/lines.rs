//! Which lines of the compiled sources hold code, and which are left out as generated.

use roaring::RoaringBitmap;

use super::originals::CompiledSource;
use crate::coverage::{Measurement, Unbuilt};
use crate::engine::code::Code;
use crate::error::Result;
use crate::source::{Source, place};
use crate::syntax::{Regions, code_tokens, generated_code};

pub(super) fn add_lines(
    measurement: &mut Measurement,
    code: &Code,
    compiled: &[Option<CompiledSource>],
) -> Result<()> {
    let sources = &code.sources;
    let found = code.each_source(|id| {
        let source = &sources.files[id];
        Ok(compiled[id].as_ref().map(|compiled| {
            let generated = generated_code(&source.tree, &sources.facts);
            let lines = code_lines(source, &compiled.disabled, &generated);
            (lines, generated)
        }))
    })?;

    for (source, found) in sources.files.iter().zip(found) {
        let Some((lines, generated)) = found else {
            continue;
        };
        measurement.code_lines.insert(source.path.clone(), lines);
        for span in generated.spans() {
            let place = place(&source.tree, span);
            measurement.generated.push(Unbuilt {
                path: source.path.clone(),
                line: place.line,
                last_line: place.last_line,
            });
        }
    }
    Ok(())
}

/// The lines with anything but comments, outside tests and what is `disabled` or `generated`.
fn code_lines(source: &Source, disabled: &Regions, generated: &Regions) -> RoaringBitmap {
    let tree = &source.tree;
    let test_code = tree.disabled(&[None]);
    let uncounted = [disabled, generated, &test_code];
    let mut lines = RoaringBitmap::new();
    for token in code_tokens(&tree.text, tree.language) {
        if !uncounted.iter().any(|it| it.hold(token.span.start)) {
            let place = place(tree, token.span);
            lines.insert_range(place.line..=place.last_line);
        }
    }
    lines
}
