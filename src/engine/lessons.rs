//! What the compiler has taught about the probes, by rejecting some.

use serde::{Deserialize, Serialize};

use super::code::{Code, Unobserved};
use crate::cases::FaultKind;
use crate::coverage::Unmeasured;
use crate::ids::{SourceId, VariantId};
use crate::probe::{learn_packed_field, learn_void_call};
use crate::rewrite::Proof;
use crate::syntax::Span;

#[derive(Clone)]
pub(crate) struct Lesson {
    pub source: SourceId,
    pub span: Span,
    pub kind: LessonKind,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum LessonKind {
    /// An error that may show a fact about a name, which then holds in all functions.
    Fact {
        message: String,
    },
    /// The operand isn't what a precondition took it for.
    Refuted(Proof),
    /// The cases there can't have probes of their own.
    NoCaseProbes,
    /// The function can't have the probes of `one-pass` for a variant.
    NoObservations {
        variant: usize,
        /// Of the error, from the start of the function.
        offset: usize,
        cause: String,
    },
    NoProbes {
        cause: String,
    },
    /// This fault can't be planted in the node there.
    NoFault {
        kind: FaultKind,
        cause: String,
    },
}

impl Code {
    /// Acts on the lesson. Tells whether it was news.
    pub fn learn(&mut self, lesson: Lesson) -> bool {
        let Lesson { source, span, .. } = lesson;
        let is_news = match &lesson.kind {
            LessonKind::Fact { message } => {
                let rejected = self.sources.files[source].tree.node_at(span.start);
                let facts = &mut self.sources.facts;
                learn_void_call(rejected, message, facts)
                    || learn_packed_field(rejected, message, facts)
            }
            LessonKind::Refuted(proof) => self.rulings[source].refuted.insert((span, *proof)),
            LessonKind::NoCaseProbes => {
                self.rejected_cases[source].push(span);
                true
            }
            LessonKind::NoObservations {
                variant,
                offset,
                cause,
            } => self.stop_observing(
                source,
                Unobserved {
                    variant: VariantId(*variant),
                    span,
                    offset: span.start + offset,
                    reason: format!("the compiler rejects the probes of `one-pass`: {cause}"),
                },
            ),
            LessonKind::NoProbes { cause } => self.stop_measuring(source, span, cause),
            LessonKind::NoFault { kind, cause } => {
                let planting = self.planting.as_mut();
                planting.is_some_and(|it| it.reject(source, span, *kind, cause))
            }
        };
        if is_news {
            self.lessons.push(lesson);
        }
        is_news
    }

    fn stop_observing(&mut self, source: SourceId, part: Unobserved) -> bool {
        let mut known = self.rejected_observations[source].iter();
        if known.any(|it| it.variant == part.variant && it.span == part.span) {
            return false;
        }
        // These probes may be all that the compiler minded.
        self.rejected_cases[source].retain(|case| !part.span.covers(*case));
        self.rejected_observations[source].push(part);
        true
    }

    fn stop_measuring(&mut self, source: SourceId, span: Span, cause: &str) -> bool {
        let source = &mut self.sources.files[source];
        if source.left_out.spans().any(|known| known.covers(span)) {
            return false;
        }
        source.leave_out([span]);
        let line = source.tree.line_of(span.start);
        self.sources.unmeasured.push(Unmeasured {
            path: source.path.clone(),
            line,
            lines: source.tree.line_of(span.end) - line + 1,
            reason: format!("the compiler rejects firmcov's probes here: {cause}"),
            unparsed: false,
        });
        true
    }
}
