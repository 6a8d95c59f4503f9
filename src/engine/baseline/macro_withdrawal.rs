//! What to give up when the compiler rejects probes in macro code: one rule or one call, and not
//! the functions that use it. Each step tells whether it took out any probes.

use super::withdrawal::{Complaint, reject_cases, stop_measuring};
use crate::engine::code::Code;
use crate::engine::probing::ProbedBuild;
use crate::ids::SourceId;
use crate::project::{CompilerError, Rejection};
use crate::syntax::{Kind, Node, Role, Span};

/// Macro code with probes, and the error that is laid to it.
struct Suspect<'e> {
    complaint: Complaint<'e>,
    span: Span,
}

impl<'e> Suspect<'e> {
    fn whole(source: SourceId, node: Node<'_>, error: &'e CompilerError) -> Self {
        let span = node.span();
        let offset = span.start;
        Self {
            complaint: Complaint {
                source,
                offset,
                error,
            },
            span,
        }
    }
}

/// For the errors that arise within the expansion of a rule.
pub(super) fn withdraw_from_rules(
    code: &mut Code,
    build: &ProbedBuild,
    rejection: &Rejection,
) -> bool {
    let mut suspects = Vec::new();
    for error in &rejection.errors {
        let mut places = error.in_macros.iter().chain([error]);
        suspects.extend(places.find_map(|place| rule_at(code, build, place)));
    }
    withdraw(code, build, suspects)
}

/// For the errors among the arguments of a call. Where those have no probes, the macro's own may
/// be at fault.
pub(super) fn withdraw_from_calls(
    code: &mut Code,
    build: &ProbedBuild,
    complaints: &[Complaint<'_>],
) -> bool {
    let mut suspects = Vec::new();
    for &Complaint {
        source,
        offset,
        error,
    } in complaints
    {
        let place = code.sources.files[source].tree.node_at(offset);
        let within_function = place.lineage().take_while(|it| !it.is(Kind::Function));
        let calls: Vec<Node<'_>> = within_function.filter(|it| it.is(Kind::Macro)).collect();
        if let Some(span) = calls
            .iter()
            .find_map(|call| probed_arguments(build, source, *call))
        {
            let complaint = Complaint {
                source,
                offset,
                error,
            };
            suspects.push(Suspect { complaint, span });
        } else {
            let called = calls
                .first()
                .copied()
                .into_iter()
                .chain(borrowed_calls(place));
            for name in called.map(Node::called_name) {
                suspects.extend(definitions(code, build, error, |it| {
                    it.name() == Some(name)
                }));
            }
        }
    }
    withdraw(code, build, suspects)
}

/// The calls in a borrowed value such as `&[mask!(1, 2)]`. A probe in their macros keeps rustc from
/// making a constant of it, and the error then points at the value.
fn borrowed_calls(place: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut within_statement = place.lineage().take_while(|it| !it.is(Kind::Block));
    let borrow = within_statement.find(|it| it.is(Kind::Borrow));
    let parts = borrow.into_iter().flat_map(Node::subtree);
    parts.filter(|it| it.is(Kind::Macro))
}

/// For an error in a test or another crate, with no place in any code that has probes.
pub(super) fn withdraw_from_exported_macros(
    code: &mut Code,
    build: &ProbedBuild,
    rejection: &Rejection,
) -> bool {
    let Some(error) = rejection.errors.first() else {
        return false;
    };
    let suspects = definitions(code, build, error, |it| it.is_exported_macro());
    withdraw(code, build, suspects)
}

/// The probe of one case may be all that the compiler minds.
fn withdraw(code: &mut Code, build: &ProbedBuild, suspects: Vec<Suspect<'_>>) -> bool {
    let (complaints, spans): (Vec<Complaint<'_>>, Vec<Span>) = suspects
        .into_iter()
        .map(|it| (it.complaint, it.span))
        .unzip();
    if reject_cases(code, build, &complaints, Complaint::case) {
        return true;
    }
    let mut has_withdrawn = false;
    for (complaint, span) in complaints.iter().zip(spans) {
        has_withdrawn |= stop_measuring(code, build, complaint, span);
    }
    has_withdrawn
}

/// The rule at the error's place, or the function that the rule declares there.
fn rule_at<'e>(code: &Code, build: &ProbedBuild, error: &'e CompilerError) -> Option<Suspect<'e>> {
    let (source, offset) = build.locate(code, error)?;
    let place = code.sources.files[source].tree.node_at(offset);
    let rule = place.lineage().find(|it| it.is(Kind::Rule))?;
    let function = place
        .lineage()
        .find(|it| it.is(Kind::Function) && rule.contains(*it));
    let part = function.unwrap_or(rule);
    has_probes(build, source, part).then(|| Suspect {
        complaint: Complaint {
            source,
            offset,
            error,
        },
        span: part.span(),
    })
}

fn probed_arguments(build: &ProbedBuild, source: SourceId, call: Node<'_>) -> Option<Span> {
    let name = call.child(Role::Name)?;
    let mut arguments = name.later_siblings();
    let is_probed = arguments.any(|argument| has_probes(build, source, argument));
    is_probed.then(|| Span::new(name.span().end, call.span().end))
}

fn definitions<'e>(
    code: &Code,
    build: &ProbedBuild,
    error: &'e CompilerError,
    is_meant: impl Fn(Node<'_>) -> bool,
) -> Vec<Suspect<'e>> {
    let mut suspects = Vec::new();
    for source in code.sources.ids() {
        for node in code.sources.files[source].tree.root().subtree() {
            if node.is(Kind::MacroRules) && is_meant(node) && has_probes(build, source, node) {
                suspects.push(Suspect::whole(source, node, error));
            }
        }
    }
    suspects
}

fn has_probes(build: &ProbedBuild, source: SourceId, node: Node<'_>) -> bool {
    let file = build.files[source].as_ref();
    file.is_some_and(|file| file.plan.slots.has_probes_in(node))
}
