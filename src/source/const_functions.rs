//! Sets each `const fn` aside, for a compiler that allows no probe in one.

use super::loader::Sources;
use super::places::place;
use crate::coverage::Unmeasured;
use crate::syntax::{Kind, Span};

impl Sources {
    /// `refusal` is what the compiler said of the runtime that such probes need.
    pub fn leave_out_const_functions(&mut self, refusal: &str) {
        let listed_before = self.unmeasured.len();
        for source in &mut self.files {
            let mut spans: Vec<Span> = Vec::new();
            for node in source.tree.root().subtree() {
                let span = node.span();
                let is_left_out = source.left_out.hold(span.start)
                    || spans.last().is_some_and(|outer| outer.covers(span));
                if node.is(Kind::Function) && node.has_modifier("const") && !is_left_out {
                    spans.push(span);
                }
            }
            for &span in &spans {
                let place = place(&source.tree, span);
                self.unmeasured.push(Unmeasured {
                    path: source.path.clone(),
                    line: place.line,
                    lines: place.last_line - place.line + 1,
                    reason: "with this toolchain a `const fn` can't carry a probe".into(),
                    unparsed: false,
                });
            }
            source.leave_out(spans);
        }
        if self.unmeasured.len() > listed_before {
            self.warnings.push(format!(
                "no `const fn` is measured, since this toolchain refuses the probes for them; \
                 Rust 1.70 and 1.95 take them. It said: {refusal}"
            ));
        }
    }
}
