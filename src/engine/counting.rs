//! One file, as written or as a rule rewrote it, turned into elements that speak of the user's own lines.

use super::session::Code;
use crate::coverage::{Elements, Function, Guard, Place, Point, Vector};
use crate::error::Result;
use crate::probe::{Inventory, Paths, Sightings};
use crate::rewrite::Rewritten;
use crate::syntax::{Kind, Node, Regions, Role, Span, Tree};

/// A rewritten file, parsed again.
pub(crate) struct RewrittenTree {
    pub tree: Tree,
    pub inventory: Inventory,
}

impl RewrittenTree {
    /// `None` if the rule changed nothing.
    pub fn of(code: &Code, file: usize, rewritten: &Rewritten) -> Result<Option<Self>> {
        let tree = code.with_subject(file, &code.rulings[file], |subject| {
            rewritten.parse(subject)
        })?;
        let is_left_out = |offset: usize| {
            code.sources.files[file]
                .left_out
                .hold(rewritten.origin_of(offset))
        };
        let inventory = |tree: &Tree| {
            Inventory::take(tree, &code.sources.facts, &is_left_out, &|offset| {
                rewritten.is_scaffolding(offset)
            })
        };
        Ok(tree.map(|tree| Self {
            inventory: inventory(&tree),
            tree,
        }))
    }
}

pub(crate) fn place(tree: &Tree, span: Span) -> Place {
    let (line, last_line) = (
        tree.line_of(span.start),
        tree.line_of(span.end.saturating_sub(1).max(span.start)),
    );
    Place {
        start: span.start as u32,
        end: span.end as u32,
        line,
        last_line,
    }
}

/// Its lines begin after its attributes, and end where its first block or branch begins.
pub(crate) fn place_of_head(node: Node<'_>) -> Place {
    let begins_body = |inner: &Node<'_>| {
        matches!(
            inner.kind(),
            Kind::Block | Kind::Members | Kind::Arm | Kind::Group
        ) || inner.is_listed()
            || inner
                .parent()
                .is_some_and(|owner| owner.is(Kind::If) || owner.is(Kind::Arm) || owner.is_loop())
                && matches!(inner.role(), Role::Then | Role::Body)
    };
    let head_end = node
        .subtree()
        .skip(1)
        .find(begins_body)
        .map(|body| node.tree.text[..body.span().start].trim_end().len());
    let whole = place(node.tree, node.span());
    let past = |attribute: Node<'_>| {
        node.tree.text.len() - node.tree.text[attribute.span().end..].trim_start().len()
    };
    let line = node.attributes().last().map_or(whole.line, |last| {
        node.tree.line_of(past(last)).min(whole.last_line)
    });
    Place {
        line,
        last_line: head_end.map_or(whole.last_line, |end| node.tree.line_of(end).max(line)),
        ..whole
    }
}

/// The user's file, which every place refers to.
pub(crate) struct UserFile<'o> {
    pub tree: &'o Tree,
    pub inventory: &'o Inventory,
    /// What the build didn't compile.
    pub disabled: &'o Regions,
}

/// A guard's elements, beside its node and those of its conditions.
pub(crate) struct CountedGuard<'t> {
    pub node: Node<'t>,
    pub conditions: Vec<Node<'t>>,
}

impl UserFile<'_> {
    /// The elements of `tree`, which is the user's file as `rewritten` changed it, with the node of each guard.
    pub fn count<'t>(
        &self,
        tree: &'t Tree,
        inventory: &Inventory,
        rewritten: &Rewritten,
        sightings: &Sightings,
    ) -> (Elements, Vec<CountedGuard<'t>>) {
        let source = |node: Node<'_>| rewritten.origin_of(node.span().start);
        let compiled = |ids: &[usize]| {
            ids.iter()
                .map(|&id| tree.node(id))
                .filter(|node| !self.disabled.hold(source(*node)))
                .collect::<Vec<_>>()
        };
        let point = |node: Node<'_>| {
            let arm = || {
                self.tree
                    .node_at(source(node))
                    .lineage()
                    .find(|arm| matches!(arm.kind(), Kind::Arm | Kind::Group))
            };
            let origin = if matches!(node.kind(), Kind::Arm | Kind::Group) {
                arm()
            } else {
                self.inventory.statement_at(self.tree, source(node))
            };
            let place =
                origin.map_or_else(|| place(self.tree, Span::at(source(node))), place_of_head);
            Point {
                place,
                slots: sightings.points.get(&node.id).cloned().unwrap_or_default(),
            }
        };
        let (statements, arms) = (compiled(&inventory.statements), compiled(&inventory.arms));
        let mut elements = Elements {
            statements: statements.into_iter().map(point).collect(),
            arms: arms.into_iter().map(point).collect(),
            guards: Vec::new(),
        };
        let mut counted = Vec::new();
        for node in compiled(&inventory.guards) {
            let Some(paths) = Paths::of(node, false) else {
                continue;
            };
            let conditions: Vec<Node<'t>> = node
                .conditions()
                .iter()
                .map(|condition| condition.node)
                .collect();
            let whole = self.guard_place(node, rewritten);
            let of_condition = |condition: &Node<'_>| match rewritten.copied_from(condition.span())
            {
                Some(span)
                    if !condition.is(Kind::Let)
                        && self
                            .tree
                            .node_at(span.start)
                            .lineage()
                            .any(|node| node.span() == span) =>
                {
                    place(self.tree, span)
                }
                _ => whole,
            };
            let vectors = paths.steps().into_iter().filter_map(|step| {
                Some(Vector {
                    evaluated: step.evaluated,
                    values: step.values,
                    outcome: step.outcome?,
                    slots: sightings.vector(node.id, &step),
                })
            });
            elements.guards.push(Guard {
                place: whole,
                conditions: conditions.iter().map(of_condition).collect(),
                vectors: vectors.collect(),
            });
            counted.push(CountedGuard { node, conditions });
        }
        (elements, counted)
    }

    /// The place of the user's guard that this one is, or was made from.
    fn guard_place(&self, guard: Node<'_>, rewritten: &Rewritten) -> Place {
        let owner = crate::probe::owner_of(guard);
        let start = rewritten.origin_of(owner.span().start);
        let alike = || {
            self.tree
                .node_at(start)
                .lineage()
                .take_while(|node| node.span().start == start && node.id > 0)
        };
        let is_guarded = |node: &Node<'_>| node.child(Role::Guard).is_some();
        match alike()
            .find(is_guarded)
            .and_then(|origin| origin.child(Role::Guard))
        {
            Some(origin) => place(self.tree, origin.span()),
            None => alike()
                .last()
                .map_or(place(self.tree, Span::at(start)), place_of_head),
        }
    }

    pub fn functions(&self, left_out: &Regions) -> Vec<Function> {
        let separator = if self.tree.root().is_rust() {
            "::"
        } else {
            "."
        };
        let function = |node: Node<'_>| {
            let named = node.lineage().filter(|outer| {
                matches!(outer.kind(), Kind::Function | Kind::Class | Kind::Module)
            });
            let mut names: Vec<String> = named
                .filter_map(|outer| Some(qualifier(outer)? + &outer.child(Role::Name)?.one_line()))
                .collect();
            names.reverse();
            let types = node.child(Role::Parameters).map(|all| {
                all.children()
                    .filter_map(|one| one.child(Role::Type))
                    .map(Node::one_line)
                    .collect::<Vec<_>>()
            });
            let name = names.join(separator)
                + &types
                    .map(|types| format!("({})", types.join(",")))
                    .unwrap_or_default();
            Function {
                name,
                place: place(self.tree, node.span()),
            }
        };
        let is_measured = |node: &Node<'_>| {
            !left_out.hold(node.span().start)
                && !self.disabled.hold(node.span().start)
                && !node.is_compile_time()
        };
        self.tree
            .root()
            .subtree()
            .filter(|node| node.is(Kind::Function) && node.child(Role::Body).is_some())
            .filter(is_measured)
            .map(function)
            .collect()
    }
}

/// `Trait for ` where `node` implements a trait, which tells apart the `fmt` of `Debug` from that of `Display`.
fn qualifier(node: Node<'_>) -> Option<String> {
    let head = node.tree.text[node.span().start..node.child(Role::Name)?.span().start].trim_end();
    let implemented = head
        .strip_suffix(" for")
        .filter(|_| node.is_rust() && node.is(Kind::Class))
        .and_then(|rest| rest.rsplit_once("impl"));
    Some(
        implemented
            .map(|(_, name)| format!("{} for ", name.trim()))
            .unwrap_or_default(),
    )
}
