//! What to give up when the compiler rejects the probed original.

use std::collections::BTreeSet;

use super::macro_withdrawal::{
    withdraw_from_calls, withdraw_from_exported_macros, withdraw_from_rules,
};
use super::original::ProbedOriginal;
use crate::cases::{Subject, span_of};
use crate::engine::code::Code;
use crate::engine::lessons::{Lesson, LessonKind};
use crate::engine::probing::ProbedBuild;
use crate::error::{Error, Result};
use crate::ids::{SourceId, VariantId};
use crate::probe::SlotMap;
use crate::project::{CompilerError, Rejection};
use crate::rewrite::Proof;
use crate::syntax::{Node, Role, Span, Tree};

/// An error, and where it lies in the user's text.
pub(super) struct Complaint<'e> {
    pub source: SourceId,
    pub offset: usize,
    pub error: &'e CompilerError,
}

fn complaints<'e>(
    code: &Code,
    build: &ProbedBuild,
    rejection: &'e Rejection,
) -> Vec<Complaint<'e>> {
    let mut complaints = Vec::new();
    for error in &rejection.errors {
        if let Some((source, offset)) = build.locate(code, error) {
            complaints.push(Complaint {
                source,
                offset,
                error,
            });
        }
    }
    complaints
}

/// Takes an error in a guard whose operands the compiler was asked about for its answer. Tells
/// whether anything was learnt.
pub(super) fn refute_proofs(
    code: &mut Code,
    original: &ProbedOriginal,
    rejection: &Rejection,
) -> bool {
    let build = &original.build;
    let mut has_learnt = false;
    for complaint in complaints(code, build, rejection) {
        let Some(file) = &build.files[complaint.source] else {
            continue;
        };
        let message = complaint.error.message.clone();
        let place = Span::at(complaint.offset);
        if code.learn(complaint.lesson(place, LessonKind::Fact { message })) {
            has_learnt = true;
            continue;
        }
        let tree = &code.sources.files[complaint.source].tree;
        let mut meant: Vec<(Span, Proof)> = Vec::new();
        for (&operand, proofs) in &file.plan.observations.proofs {
            if complaint.is_about(operand, tree) {
                meant.extend(proofs.iter().map(|&proof| (operand, proof)));
            }
        }

        // A number that is no integer draws only the one complaint. An error that names no proof
        // may come from the probes of `one-pass`, so those must go first.
        let is_named = |(_, proof): &(Span, Proof)| proof.is_named_in(&complaint.error.message);
        let is_derived_here = !complaint.observed_variants(code, original).is_empty();
        if is_derived_here || meant.iter().any(is_named) {
            meant.retain(is_named);
        }
        for (operand, proof) in meant {
            has_learnt |= code.learn(complaint.lesson(operand, LessonKind::Refuted(proof)));
        }
    }
    has_learnt
}

impl Complaint<'_> {
    fn lesson(&self, span: Span, kind: LessonKind) -> Lesson {
        Lesson {
            source: self.source,
            span,
            kind,
        }
    }

    fn cause(&self) -> &str {
        self.error.message.lines().next().unwrap_or_default()
    }

    fn is_about(&self, operand: Span, tree: &Tree) -> bool {
        if self.error.column.is_none() {
            return (tree.line_of(operand.start)..=tree.line_of(operand.end))
                .contains(&self.error.line);
        }
        let is_its_guard =
            |node: &Node<'_>| node.span().covers(operand) && node.role() == Role::Guard;
        let guard = tree.node_at(operand.start).lineage().find(is_its_guard);
        guard.map_or(operand, Node::span).holds(self.offset)
    }

    /// Those for which the rejected function has probes of `one-pass`.
    fn observed_variants(&self, code: &Code, original: &ProbedOriginal) -> BTreeSet<VariantId> {
        let function = self.function(code);
        let sites = original.observed_sites[self.source].iter();
        let within = sites.filter(|site| function.covers(site.origin));
        within.map(|site| site.variant).collect()
    }

    /// The smallest code round the error that a case's own probe has changed.
    pub fn case(&self, code: &Code, slots: &SlotMap) -> Option<Span> {
        let tree = &code.sources.files[self.source].tree;
        let sites = slots
            .probed_cases()
            .filter(|it| it.subject != Subject::Entry);
        let spans = sites.map(|site| tree.node(site.owner()).span());
        spans
            .filter(|span| span.holds(self.offset))
            .min_by_key(|span| span.len())
    }

    fn function(&self, code: &Code) -> Span {
        code.sources.files[self.source]
            .tree
            .node_at(self.offset)
            .member()
            .span()
    }

    fn file(&self, code: &Code) -> Span {
        code.sources.files[self.source].tree.root().span()
    }
}

/// Gives up as little as may help: the probe of the case that the compiler rejects, then the probes
/// of `one-pass` in that function, then the probes of all its cases. After that the function goes
/// without probes, and at last its whole file.
pub(super) fn withdraw_probes(
    code: &mut Code,
    original: &ProbedOriginal,
    rejection: &Rejection,
) -> Result<()> {
    let build = &original.build;
    let complaints = complaints(code, build, rejection);
    if withdraw_from_rules(code, build, rejection)
        || reject_cases(code, build, &complaints, Complaint::case)
    {
        return Ok(());
    }
    if stop_observing(code, original, &complaints) || withdraw_from_calls(code, build, &complaints)
    {
        return Ok(());
    }
    if reject_cases(code, build, &complaints, |it, code, _| {
        Some(it.function(code))
    }) {
        return Ok(());
    }
    for extent in [Complaint::function, Complaint::file] {
        let mut has_withdrawn = false;
        for complaint in &complaints {
            let span = extent(complaint, code);
            has_withdrawn |= stop_measuring(code, build, complaint, span);
        }
        if has_withdrawn {
            return Ok(());
        }
    }
    if withdraw_from_exported_macros(code, build, rejection) {
        return Ok(());
    }
    Err(Error::internal(format!(
        "the project builds, but not with firmcov's probes. That is a fault in firmcov, not in the \
         project; --exclude may get round it\n{}",
        rejection.log.trim_end()
    )))
}

/// Takes out the cases' own probes in the `extent` of each complaint. Tells whether there were any.
pub(super) fn reject_cases<'e>(
    code: &mut Code,
    build: &ProbedBuild,
    complaints: &[Complaint<'e>],
    extent: fn(&Complaint<'e>, &Code, &SlotMap) -> Option<Span>,
) -> bool {
    let mut has_rejected = false;
    for complaint in complaints {
        let tree = &code.sources.files[complaint.source].tree;
        if let Some(file) = &build.files[complaint.source]
            && let Some(span) = extent(complaint, code, &file.plan.slots)
            && file
                .plan
                .slots
                .probed_cases()
                .any(|site| span.holds(span_of(site, tree).start))
        {
            has_rejected |= code.learn(complaint.lesson(span, LessonKind::NoCaseProbes));
        }
    }
    has_rejected
}

/// Tells whether any of the rejected functions had probes of `one-pass`.
fn stop_observing(
    code: &mut Code,
    original: &ProbedOriginal,
    complaints: &[Complaint<'_>],
) -> bool {
    let mut has_stopped = false;
    for complaint in complaints {
        let function = complaint.function(code);
        for variant in complaint.observed_variants(code, original) {
            let kind = LessonKind::NoObservations {
                variant: variant.0,
                offset: complaint.offset.saturating_sub(function.start),
                cause: complaint.cause().into(),
            };
            has_stopped |= code.learn(complaint.lesson(function, kind));
        }
    }
    has_stopped
}

/// Tells whether `span` had probes to take out.
pub(super) fn stop_measuring(
    code: &mut Code,
    build: &ProbedBuild,
    complaint: &Complaint<'_>,
    span: Span,
) -> bool {
    let source = &code.sources.files[complaint.source];
    let has_probes = build.files[complaint.source]
        .as_ref()
        .is_some_and(|file| file.edited.text != source.tree.text);
    let cause = complaint.cause().into();
    has_probes && code.learn(complaint.lesson(span, LessonKind::NoProbes { cause }))
}
