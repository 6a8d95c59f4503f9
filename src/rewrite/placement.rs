//! Fits the edit of each site among those of the sites round it, within the caps on growth.

use std::collections::{HashMap, HashSet};

use super::edit::{Edit, Piece};
use super::pattern::variable;
use super::preconditions::{Trial, copyable};
use super::rule::Form;
use super::sites::{FoundSite, quoted_part};
use super::values::{Value, spelled};
use crate::syntax::{Role, Span, is_word_part};

/// No code is copied more often than this.
const MOST_COPIES: usize = 32;
/// No function grows past this many bytes, which keeps a Java method within the JVM's 64 KiB.
const MOST_BYTES: usize = 40_000;
/// The room left to a function that is about that large already.
const LEAST_ROOM: usize = 2_000;
const MOST_NESTED_SITES: usize = 64;
const MOST_SHOWN_BYTES: usize = 1_500;

/// The edits so far, which later sites must fit into.
#[derive(Default)]
pub(super) struct Placement {
    edits: Vec<Edit>,
    side_edits: Vec<Edit>,
    has_side_edit: HashSet<(Span, String)>,
    /// The edits round the current node, from the outermost.
    open: Vec<usize>,
    /// By function.
    growth: HashMap<usize, usize>,
}

impl Placement {
    pub fn into_edits(self) -> Vec<Edit> {
        self.side_edits.into_iter().chain(self.edits).collect()
    }

    pub fn place(
        &mut self,
        form: &Form,
        trial: Trial<'_>,
        site: &mut FoundSite,
        sites: &mut [FoundSite],
    ) -> Result<(), String> {
        let (first, span) = (trial.first(), trial.span());
        let pieces = form
            .template
            .fill(first, &trial.bindings, &trial.suffix(first))?;
        let copies_of = |pieces: &[Piece], span: Span| {
            pieces
                .iter()
                .filter_map(Piece::copied)
                .filter(|copied| copied.covers(span))
                .count()
        };
        let mut own_copies = 1;
        for value in trial.bindings.all() {
            let Some((inner, count)) = value.span().map(|inner| (inner, copies_of(&pieces, inner)))
            else {
                continue;
            };
            let is_code = !matches!(value, Value::Node(node) if !node.is_listed() && node.role() != Role::Then && node.role() != Role::Else);
            if count > 1 && is_code {
                copyable(value.nodes(), trial.facts())?;
                own_copies = count;
                site.copied = pieces
                    .iter()
                    .filter_map(Piece::copied)
                    .find(|copied| copied.covers(inner))
                    .map(|copied| (copied, count));
            }
        }
        self.open
            .retain(|&outer| self.edits[outer].span.holds(span.start));
        let outer_copies: usize = self
            .open
            .iter()
            .map(|&outer| copies_of(&self.edits[outer].pieces, first.span()))
            .product();
        // A site that begins with the statement that another one moves is moved along whole.
        let outgrown: Vec<usize> = self
            .open
            .iter()
            .copied()
            .filter(|&outer| self.edits[outer].span.end < span.end)
            .collect();
        if outer_copies == 0 || !outgrown.is_empty() && trial.declares {
            return Err("it overlaps another site".into());
        }
        if !outgrown.is_empty() && outer_copies > 1 {
            copyable(&trial.nodes[1..], trial.facts())?;
        }
        if self.open.len() >= MOST_NESTED_SITES {
            return Err(format!(
                "the cap on growth: no more than {MOST_NESTED_SITES} sites are nested"
            ));
        }
        if outer_copies * own_copies > MOST_COPIES {
            return Err(format!(
                "the cap on growth: no code is copied more than {MOST_COPIES} times"
            ));
        }
        let member = first.member();
        let growth = self.growth.entry(member.id).or_default();
        let before = if outgrown.is_empty() {
            outer_copies * span.len()
        } else {
            (outer_copies - 1) * first.span().len() + span.len()
        };
        let added =
            (outer_copies * pieces.iter().map(Piece::len).sum::<usize>()).saturating_sub(before);
        if *growth + added
            > MOST_BYTES
                .saturating_sub(member.span().len())
                .max(LEAST_ROOM)
        {
            return Err(format!(
                "the cap on growth: no function grows past {MOST_BYTES} bytes"
            ));
        }
        *growth += added;
        for outer in outgrown {
            let edit = &mut self.edits[outer];
            let copied = sites[edit.site].copied.iter_mut().map(|(copied, _)| copied);
            let spans = edit.pieces.iter_mut().filter_map(|piece| {
                if let Piece::Copy(copied) = piece {
                    Some(copied)
                } else {
                    None
                }
            });
            spans
                .chain(copied)
                .chain([&mut edit.span])
                .filter(|moved| moved.end == first.span().end)
                .for_each(|moved| moved.end = span.end);
        }
        describe(site, form, &trial, &pieces);
        for edit in trial.side_edits {
            if self
                .has_side_edit
                .insert((edit.span, spelled(&edit.pieces[..1], first.tree)))
            {
                self.side_edits.push(Edit {
                    site: sites.len(),
                    ..edit
                });
            }
        }
        self.open.push(self.edits.len());
        self.edits.push(Edit {
            span,
            pieces,
            site: sites.len(),
        });
        Ok(())
    }
}

fn describe(site: &mut FoundSite, form: &Form, trial: &Trial<'_>, pieces: &[Piece]) {
    let first = trial.first();
    site.rewrite = spelled(pieces, first.tree);
    if site.rewrite.len() > MOST_SHOWN_BYTES {
        site.rewrite
            .truncate(site.rewrite.floor_char_boundary(MOST_SHOWN_BYTES));
        site.rewrite.push('…');
    }
    let filled = |message: &String| -> String {
        let fill = |word: &str| {
            let name = word.trim_end_matches(|c| !is_word_part(c));
            let shown = match variable(name) {
                Some(("SITE", _)) => quoted_part(first).one_line(),
                Some((name, _)) if name != "CASE" => trial.bindings.get(name).shown(first.tree),
                _ => return word.to_owned(),
            };
            shown + &word[name.len()..]
        };
        message
            .split_inclusive(|c| !is_word_part(c))
            .map(fill)
            .collect()
    };
    site.never = form.never.as_ref().map(|never| {
        never
            .each_ref()
            .map(|messages| messages.iter().map(filled).collect())
    });
    site.proofs.clone_from(&trial.proofs);
    site.flag_value = trial.flag_value;
}
