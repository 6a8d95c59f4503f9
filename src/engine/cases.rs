//! The cases that a variant tells apart and the original doesn't, each put in the user's own terms.

use std::collections::{BTreeMap, HashMap};

use super::counting::{CountedGuard, RewrittenTree, place, place_of_head};
use crate::coverage::{Case, Elements, Fate, Guard, Place, Slots, Vector};
use crate::probe::{Sightings, owner_of};
use crate::rewrite::{Author, FoundSite, Rewritten, TEMPORARY, quoted_part};
use crate::syntax::{Kind, Node, Role, Span, Tree};

const MOST_QUOTED_CHARACTERS: usize = 90;

/// One file of one variant.
pub(crate) struct Comparison<'c> {
    pub tree: &'c Tree,
    pub original: &'c Elements,
    pub rewritten: &'c Rewritten,
    pub version: &'c RewrittenTree,
    pub elements: &'c Elements,
    /// Beside `elements.guards`.
    pub guards: &'c [CountedGuard<'c>],
    pub sightings: &'c Sightings,
}

/// The cases so far. The copies of a site add up to one case.
struct Cases<'c> {
    of: &'c Comparison<'c>,
    original_guards: HashMap<u32, &'c Guard>,
    found: BTreeMap<(usize, String), Case>,
}

fn slots_where(guard: &Guard, chosen: impl Fn(&Vector) -> bool) -> Slots {
    Slots(
        guard
            .vectors
            .iter()
            .filter(|vector| chosen(vector))
            .flat_map(|vector| vector.slots.0.iter().copied())
            .collect(),
    )
}

fn with_outcome(guard: &Guard, outcome: bool) -> Slots {
    slots_where(guard, |vector| vector.outcome == outcome)
}

fn with_value(guard: &Guard, condition: usize, value: Option<bool>) -> Slots {
    slots_where(guard, |vector| {
        vector.evaluated >> condition & 1 == 1
            && value.is_none_or(|value| (vector.values >> condition & 1 == 1) == value)
    })
}

/// The value of a flag at the end of `branch`, if the last statement that names it assigns a constant to it.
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

/// `message` with each piece of code that it quotes cut to a readable length.
fn shortened(message: &str) -> String {
    let cut = |(index, part): (usize, &str)| match part.char_indices().nth(MOST_QUOTED_CHARACTERS) {
        Some((end, _)) if index % 2 == 1 => format!("{}…", &part[..end]),
        _ => part.to_owned(),
    };
    message
        .split('`')
        .enumerate()
        .map(cut)
        .collect::<Vec<_>>()
        .join("`")
}

impl Comparison<'_> {
    /// By site.
    pub fn cases(&self) -> HashMap<usize, Vec<Case>> {
        let original_guards = self
            .original
            .guards
            .iter()
            .map(|guard| (guard.place.start, guard))
            .collect();
        let mut cases = Cases {
            of: self,
            original_guards,
            found: BTreeMap::new(),
        };
        cases.of_new_guards();
        cases.of_split_arms();
        if self.rewritten.steps.len() == 1 {
            cases.of_flags();
            cases.of_moved_guards();
        }
        let mut by_site: HashMap<usize, Vec<Case>> = HashMap::new();
        for ((site, message), case) in cases.found {
            by_site.entry(site).or_default().push(Case {
                message: shortened(&message),
                ..case
            });
        }
        by_site
    }
}

impl<'c> Cases<'c> {
    /// `reached` tells that this copy came as far as the case, and `plainly` what the original must show.
    fn add(
        &mut self,
        site: usize,
        place: Place,
        message: String,
        [tried, reached]: [Slots; 2],
        plainly: Vec<Slots>,
    ) {
        let plainly = [vec![Slots::default()], plainly].concat();
        let case = self.found.entry((site, message)).or_insert(Case {
            place,
            message: String::new(),
            tried: Slots::default(),
            plainly,
        });
        case.tried.0.extend(tried.0);
        case.plainly[0].0.extend(reached.0);
    }

    fn guards(&self) -> impl Iterator<Item = (&'c CountedGuard<'c>, &'c Guard)> + use<'c> {
        self.of.guards.iter().zip(&self.of.elements.guards)
    }

    /// The node of the user's file that a site begins with.
    fn node_of(&self, site: &FoundSite) -> Node<'c> {
        let inner = self.of.tree.node_at(site.origin.start);
        inner
            .lineage()
            .take_while(|node| site.origin.covers(node.span()) && node.id > 0)
            .last()
            .unwrap_or(inner)
    }

    fn original_guard(&self, node: Node<'_>) -> Option<&'c Guard> {
        self.original_guards
            .get(&(node.without_semicolon().child(Role::Guard)?.span().start as u32))
            .copied()
    }

    /// Each outcome of a guard that a rule wrote.
    fn of_new_guards(&mut self) {
        let author = |counted: &CountedGuard<'_>| {
            Some(
                self.of
                    .rewritten
                    .author_of(owner_of(counted.node).span().start)?
                    .0,
            )
        };
        let mut authors: Vec<Author> = self.of.guards.iter().filter_map(author).collect();
        authors.sort();
        authors.dedup();
        let written: Vec<_> = self
            .guards()
            .filter_map(|(counted, guard)| Some((author(counted)?, counted, guard)))
            .collect();
        for (author, counted, guard) in written {
            let site = &self.of.rewritten.sites[author.site];
            let ordinal = authors.partition_point(|other| *other < author)
                - authors.partition_point(|other| other.site < author.site);
            let (node, case) = (self.node_of(site), counted.node.one_line());
            let case = if case.contains(TEMPORARY) {
                self.in_users_words(counted, guard)
            } else {
                case
            };
            for outcome in [false, true] {
                let (message, needed) = match &site.never {
                    Some(never) => (
                        never[usize::from(outcome)]
                            .iter()
                            .take(ordinal + 1)
                            .next_back()
                            .cloned(),
                        vec![outcome],
                    ),
                    None => (
                        Some(format!(
                            "`{}` is never tried with `$CASE` {outcome}",
                            quoted_part(node).one_line()
                        )),
                        vec![false, true],
                    ),
                };
                let Some(message) = message
                    .map(|message| message.replace("$CASE", &case))
                    .filter(|message| !message.contains(TEMPORARY))
                else {
                    continue;
                };
                let plainly = self.original_guard(node).map(|original| {
                    needed
                        .iter()
                        .map(|&outcome| with_outcome(original, outcome))
                        .collect()
                });
                self.add(
                    author.site,
                    guard.place,
                    message,
                    [with_outcome(guard, outcome), slots_where(guard, |_| true)],
                    plainly.unwrap_or_default(),
                );
            }
        }
    }

    /// A guard's text, with the condition that each temporary stands for in its place.
    fn in_users_words(&self, counted: &CountedGuard<'_>, guard: &Guard) -> String {
        let stood_for = counted
            .conditions
            .iter()
            .zip(&guard.conditions)
            .filter(|(_, place)| **place != guard.place);
        stood_for.fold(counted.node.one_line(), |text, (condition, place)| {
            text.replace(condition.text(), &self.quote(*place))
        })
    }

    fn quote(&self, place: Place) -> String {
        crate::syntax::one_line(
            &self.of.tree.text[place.start as usize..place.end as usize],
            self.of.tree.language,
        )
    }

    /// Each value of each condition of an inlined flag.
    fn of_flags(&mut self) {
        let Comparison {
            tree, rewritten, ..
        } = *self.of;
        for (counted, guard) in self.guards() {
            for (index, (condition, origin)) in
                counted.conditions.iter().zip(&guard.conditions).enumerate()
            {
                let Some(number) = rewritten.steps[0].segment_at(condition.span().start).site
                else {
                    continue;
                };
                let (site, Some(original)) = (
                    &rewritten.sites[number],
                    self.original_guards.get(&guard.place.start),
                ) else {
                    continue;
                };
                let at = place(tree, site.origin);
                let Some(read) = original
                    .conditions
                    .iter()
                    .position(|place| *place == at)
                    .filter(|_| site.flag_value.is_some())
                else {
                    continue;
                };
                let plainly = [false, true].map(|value| with_value(original, read, Some(value)));
                for value in [false, true] {
                    let message = format!(
                        "`{}` is never read with `{}` {value}",
                        site.origin.of(&tree.text),
                        self.quote(*origin)
                    );
                    self.add(
                        number,
                        at,
                        message,
                        [
                            with_value(guard, index, Some(value)),
                            with_value(guard, index, None),
                        ],
                        plainly.to_vec(),
                    );
                }
            }
        }
    }

    /// Each outcome of an `if` that was moved into both branches of the one before it.
    fn of_moved_guards(&mut self) {
        let origins = &self.of.rewritten.steps[0];
        for (counted, guard) in self.guards() {
            let start = owner_of(counted.node).span().start;
            let Some(copy) = origins.copies(origins.segment_at(start).context).next() else {
                continue;
            };
            let first = self.node_of(&self.of.rewritten.sites[copy.site]);
            let is_moved = first.next_sibling().is_some_and(|next| {
                next.span().start == origins.source_of(start)
                    && next.without_semicolon().is(Kind::If)
            });
            let Some(original) = self
                .original_guards
                .get(&guard.place.start)
                .copied()
                .filter(|_| is_moved)
            else {
                continue;
            };
            let branch = first.without_semicolon().child(if copy.index == 0 {
                Role::Then
            } else {
                Role::Else
            });
            let set: Vec<_> = counted
                .conditions
                .iter()
                .map(|flag| value_left_by(branch?, flag.text()))
                .collect();
            let agrees = |vector: &Vector| {
                let mut evaluated = set
                    .iter()
                    .enumerate()
                    .filter(|(bit, _)| vector.evaluated >> bit & 1 == 1);
                evaluated.all(|(bit, set)| {
                    set.is_none_or(|value| value == (vector.values >> bit & 1 == 1))
                })
            };
            let can_happen = |outcome: &bool| {
                guard
                    .vectors
                    .iter()
                    .any(|it| it.outcome == *outcome && agrees(it))
            };
            for outcome in [false, true].into_iter().filter(can_happen) {
                let (moved, before) = (self.quote(guard.place), quoted_part(first).one_line());
                let message = format!(
                    "`{moved}` is never {outcome} after `{before}` was {}",
                    copy.index == 0
                );
                self.add(
                    copy.site,
                    guard.place,
                    message,
                    [with_outcome(guard, outcome), slots_where(guard, |_| true)],
                    vec![with_outcome(original, outcome)],
                );
            }
        }
    }

    /// Each alternative of an arm that was split.
    fn of_split_arms(&mut self) {
        let Comparison {
            tree,
            rewritten,
            version,
            ..
        } = *self.of;
        let split: HashMap<Span, usize> = rewritten
            .sites
            .iter()
            .enumerate()
            .filter(|(_, site)| site.fate == Fate::Rewritten)
            .map(|(number, site)| (site.origin, number))
            .collect();
        let taken: HashMap<u32, &Slots> = self
            .of
            .original
            .arms
            .iter()
            .map(|arm| (arm.place.start, &arm.slots))
            .collect();
        for arm in version
            .inventory
            .arms
            .iter()
            .map(|&id| version.tree.node(id))
        {
            let origin = tree
                .node_at(rewritten.origin_of(arm.span().start))
                .lineage()
                .find(|origin| origin.is(arm.kind()));
            let Some((origin, &site)) =
                origin.and_then(|origin| Some((origin, split.get(&origin.span())?)))
            else {
                continue;
            };
            let (Some(label), Some(&whole)) = (
                arm.children().next(),
                taken.get(&(origin.span().start as u32)),
            ) else {
                continue;
            };
            let tried = self
                .of
                .sightings
                .points
                .get(&arm.id)
                .cloned()
                .unwrap_or_default();
            self.add(
                site,
                place_of_head(origin),
                format!("this arm is never taken by `{}`", label.one_line()),
                [tried, whole.clone()],
                Vec::new(),
            );
        }
    }
}
