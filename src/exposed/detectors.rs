//! Finds the cases of one file of one variant, by what the rewrite did: it wrote a guard, inlined a
//! flag, moved an `if` into the one before, or split an arm.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::collector::{CaseCollector, CountedVersions, Occurrence};
use super::new_guards::NewGuard;
use crate::coverage::{Case, CaseKind, Guard, Place, Vector};
use crate::ids::SiteId;
use crate::probe::owner_of;
use crate::rewrite::{Author, FoundSite, TEMPORARY, quoted_part};
use crate::source::{place, place_of_head};
use crate::syntax::{Kind, Node, Role, Span, one_line};

pub(crate) fn cases_by_site(file: &CountedVersions<'_>) -> HashMap<SiteId, Vec<Case>> {
    let original_guards = file
        .original
        .guards
        .iter()
        .map(|guard| (guard.place.start, guard));
    let mut detector = Detector {
        file,
        original_guards: original_guards.collect(),
        found: CaseCollector::default(),
    };
    detector.find_new_guards();
    detector.find_split_arms();
    // After a further rule, a flag or a moved `if` may be anything.
    if file.versions.rewritten.steps.len() == 1 {
        for (node, guard) in detector.guards() {
            detector.find_flag_operands(node, guard);
            detector.find_sequence(node, guard);
        }
    }
    detector.found.finish(file)
}

struct Detector<'d> {
    file: &'d CountedVersions<'d>,
    /// By the offset at which they begin.
    original_guards: HashMap<u32, &'d Guard>,
    found: CaseCollector,
}

impl<'d> Detector<'d> {
    /// Those of the variant.
    fn guards(&self) -> impl Iterator<Item = (Node<'d>, &'d Guard)> + use<'d> {
        let variant = self.file.variant;
        variant
            .guard_nodes
            .iter()
            .copied()
            .zip(&variant.elements.guards)
    }

    fn site(&self, id: SiteId) -> &'d FoundSite {
        &self.file.versions.rewritten.sites[id]
    }

    /// The node of the user's file that a site begins with.
    fn first_node(&self, site: &FoundSite) -> Node<'d> {
        let innermost = self.file.versions.original.tree.node_at(site.origin.start);
        let is_within =
            |node: &Node<'_>| site.origin.covers(node.span()) && node.parent().is_some();
        innermost
            .lineage()
            .take_while(is_within)
            .last()
            .unwrap_or(innermost)
    }

    fn quote(&self, place: Place) -> String {
        let tree = self.file.versions.original.tree;
        one_line(place.of(&tree.text), tree.language)
    }

    fn find_new_guards(&mut self) {
        let rewritten = self.file.versions.rewritten;
        let author_of = |guard: Node<'_>| rewritten.author_of(owner_of(guard).span().start);
        let mut authors: BTreeMap<SiteId, BTreeSet<Author>> = BTreeMap::new();
        for author in self.guards().filter_map(|(node, _)| author_of(node)) {
            authors.entry(author.site).or_default().insert(author);
        }
        for (node, guard) in self.guards() {
            let Some(author) = author_of(node) else {
                continue;
            };
            let site = self.site(author.site);
            let first = self.first_node(site);
            let original = first.without_semicolon().child(Role::Guard);
            let new_guard = NewGuard {
                site_id: author.site,
                site,
                position: authors[&author.site].range(..author).count(),
                guard,
                code: self.in_users_words(node, guard),
                replaced: quoted_part(first).one_line(),
                original: original
                    .and_then(|it| self.original_guards.get(&(it.span().start as u32)).copied()),
            };
            for occurrence in [false, true]
                .into_iter()
                .filter_map(|value| new_guard.occurrence(value))
            {
                self.found.add(occurrence);
            }
        }
    }

    /// A guard's code, with the condition that each temporary stands for in its place.
    fn in_users_words(&self, node: Node<'_>, guard: &Guard) -> String {
        let mut code = node.one_line();
        for (condition, &place) in node.conditions().iter().zip(&guard.conditions) {
            if condition.node.text().contains(TEMPORARY) && place != guard.place {
                code = code.replace(condition.node.text(), &self.quote(place));
            }
        }
        code
    }

    /// Each value of each condition of a flag that the guard now reads in place of the flag.
    fn find_flag_operands(&mut self, node: Node<'_>, guard: &Guard) {
        let Some(&original) = self.original_guards.get(&guard.place.start) else {
            return;
        };
        let versions = self.file.versions;
        for (index, condition) in node.conditions().iter().enumerate() {
            let segment = versions.rewritten.steps[0].segment_at(condition.node.span().start);
            let Some(site) = segment
                .site
                .filter(|&site| self.site(site).rewrite.flag_value.is_some())
            else {
                continue;
            };
            let read = place(versions.original.tree, self.site(site).origin);
            let Some(read_index) = original
                .conditions
                .iter()
                .position(|&condition| condition == read)
            else {
                continue;
            };
            for value in [false, true] {
                let operand = self.quote(guard.conditions[index]);
                self.found.add(Occurrence {
                    site,
                    place: read,
                    kind: CaseKind::FlagOperand {
                        flag: self.quote(read),
                        operand,
                        value,
                    },
                    sentence: None,
                    tried: guard.slots_where(|vector| vector.value(index) == Some(value)),
                    reached: guard.slots_where(|vector| vector.value(index).is_some()),
                    plainly: [false, true]
                        .map(|flag| {
                            original.slots_where(|vector| vector.value(read_index) == Some(flag))
                        })
                        .into(),
                });
            }
        }
    }

    /// Each outcome of an `if` that was moved into both branches of the one before it.
    fn find_sequence(&mut self, node: Node<'_>, guard: &Guard) {
        let origins = &self.file.versions.rewritten.steps[0];
        let start = owner_of(node).span().start;
        let Some(copy) = origins.copies(origins.segment_at(start).copy).next() else {
            return;
        };
        let Some(site) = copy.site else { return };
        let first = self.first_node(self.site(site));
        let is_this_if = |next: Node<'_>| {
            next.span().start == origins.source_of(start) && next.without_semicolon().is(Kind::If)
        };
        if !first.next_sibling().is_some_and(is_this_if) {
            return;
        }
        let Some(&original) = self.original_guards.get(&guard.place.start) else {
            return;
        };

        let earlier_value = copy.index == 0;
        let branch = first.without_semicolon().child(if earlier_value {
            Role::Then
        } else {
            Role::Else
        });
        let conditions = node.conditions();
        let fixed: Vec<Option<bool>> = conditions
            .iter()
            .map(|flag| value_left_by(branch?, flag.node.text()))
            .collect();
        for value in [false, true] {
            if !guard
                .vectors
                .iter()
                .any(|vector| vector.outcome == value && agrees(vector, &fixed))
            {
                continue;
            }
            let earlier = quoted_part(first).one_line();
            self.found.add(Occurrence {
                site,
                place: guard.place,
                kind: CaseKind::Sequence {
                    guard: self.quote(guard.place),
                    value,
                    earlier,
                    earlier_value,
                },
                sentence: None,
                tried: guard.slots_of_outcome(value),
                reached: guard.slots_where(|_| true),
                plainly: vec![original.slots_of_outcome(value)],
            });
        }
    }

    /// Each alternative of an arm that was split.
    fn find_split_arms(&mut self) {
        let versions = self.file.versions;
        let mut sites: HashMap<Span, SiteId> = HashMap::new();
        for (index, site) in versions.rewritten.sites.iter().enumerate() {
            if site.is_rewritten() {
                sites.insert(site.origin, SiteId(index));
            }
        }
        let original_arms: HashMap<u32, _> = self
            .file
            .original
            .arms
            .iter()
            .map(|arm| (arm.place.start, arm))
            .collect();
        for &id in &versions.variant.inventory.arms {
            let arm = versions.variant.tree.node(id);
            if let Some(original) = versions.original_point(arm)
                && let Some(&site) = sites.get(&original.span())
                && let Some(whole) = original_arms.get(&(original.span().start as u32))
                && let Some(label) = arm.children().next()
            {
                self.found.add(Occurrence {
                    site,
                    place: place_of_head(original),
                    kind: CaseKind::Arm {
                        alternative: label.one_line(),
                    },
                    sentence: None,
                    tried: self.file.slots.point(id),
                    reached: whole.slots.clone(),
                    plainly: Vec::new(),
                });
            }
        }
    }
}

/// Whether each condition that `vector` evaluates has the value that it is `fixed` to, if any.
fn agrees(vector: &Vector, fixed: &[Option<bool>]) -> bool {
    fixed
        .iter()
        .enumerate()
        .all(|(index, fixed)| match (vector.value(index), fixed) {
            (Some(value), Some(fixed)) => value == *fixed,
            _ => true,
        })
}

/// The value of a flag at the end of `branch`, if the last statement that names it assigns a
/// constant.
fn value_left_by(branch: Node<'_>, flag: &str) -> Option<bool> {
    let statements: Vec<Node<'_>> = if branch.is(Kind::Block) {
        branch.statements().collect()
    } else {
        vec![branch]
    };
    let last = statements
        .into_iter()
        .rfind(|statement| statement.tokens().any(|word| word == flag))?;
    match last.without_semicolon().tokens().collect::<Vec<_>>()[..] {
        [name, "=", value] if name == flag => value.parse().ok(),
        _ => None,
    }
}
