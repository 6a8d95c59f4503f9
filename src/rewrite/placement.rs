//! Fits the edit of each site among those of the sites round it, within the caps on growth.

use std::collections::{HashMap, HashSet};

use super::preconditions::{Trial, copyable};
use super::values::{Value, spelled};
use crate::edit::{Edit, Piece};
use crate::ids::{NodeId, SiteId};
use crate::syntax::{Role, Span};

/// No code is copied more often than this.
const MOST_COPIES: usize = 32;
/// No function grows past this many bytes, which keeps a Java method within the JVM's 64 KiB.
const MOST_BYTES: usize = 40_000;
/// The room left to a function that is about that large already.
const LEAST_ROOM: usize = 2_000;
const MOST_NESTED_SITES: usize = 64;

fn copies_of(span: Span, pieces: &[Piece]) -> usize {
    let copied = pieces.iter().filter_map(Piece::copied);
    copied.filter(|copied| copied.covers(span)).count()
}

/// The edits so far, which later sites must fit into.
#[derive(Default)]
pub(super) struct Placement {
    edits: Vec<Edit>,
    side_edits: Vec<Edit>,
    /// Several sites may ask for one side edit: its span, and its first piece.
    known_side_edits: HashSet<(Span, String)>,
    /// The edits round the current node, from the outermost, by index.
    enclosing: Vec<usize>,
    /// In bytes, by function.
    growth: HashMap<NodeId, usize>,
}

impl Placement {
    pub fn into_edits(self) -> Vec<Edit> {
        self.side_edits.into_iter().chain(self.edits).collect()
    }

    /// Puts `pieces` in place of the site, or gives the reason why they don't fit.
    pub fn place(
        &mut self,
        site: SiteId,
        trial: Trial<'_>,
        pieces: Vec<Piece>,
    ) -> Result<(), String> {
        let first = trial.first();
        let span = trial.span();
        let own_copies = own_copies(&trial, &pieces)?;

        self.enclosing
            .retain(|&outer| self.edits[outer].span.holds(span.start));
        let mut outer_copies = 1;
        for &outer in &self.enclosing {
            if self.edits[outer].span.end < span.end {
                return Err("the site before it moves its first statement".into());
            }
            outer_copies *= copies_of(first.span(), &self.edits[outer].pieces);
        }
        if outer_copies == 0 {
            return Err("it overlaps another site".into());
        }
        if self.enclosing.len() >= MOST_NESTED_SITES {
            return Err(format!(
                "the cap on growth: no more than {MOST_NESTED_SITES} sites are nested"
            ));
        }
        if outer_copies * own_copies > MOST_COPIES {
            return Err(format!(
                "the cap on growth: no code is copied more than {MOST_COPIES} times"
            ));
        }

        let bytes_after = pieces.iter().map(Piece::len).sum::<usize>();
        self.grow(
            &trial,
            outer_copies * bytes_after.saturating_sub(span.len()),
        )?;
        for mut edit in trial.side_edits {
            if self
                .known_side_edits
                .insert((edit.span, spelled(&edit.pieces[..1], first.tree)))
            {
                edit.site = Some(site);
                self.side_edits.push(edit);
            }
        }
        self.enclosing.push(self.edits.len());
        self.edits.push(Edit {
            span,
            pieces,
            site: Some(site),
        });
        Ok(())
    }

    fn grow(&mut self, trial: &Trial<'_>, bytes: usize) -> Result<(), String> {
        let function = trial.first().member();
        // The rounds of a fixpoint share one allowance.
        let largest = MOST_BYTES.max(trial.bytes_as_written() + LEAST_ROOM);
        let room = largest.saturating_sub(function.span().len());
        let growth = self.growth.entry(function.id).or_default();
        if *growth + bytes > room {
            return Err(format!(
                "the cap on growth: no function grows past {MOST_BYTES} bytes"
            ));
        }
        *growth += bytes;
        Ok(())
    }
}

/// How often the site itself copies statements, which must allow it.
fn own_copies(trial: &Trial<'_>, pieces: &[Piece]) -> Result<usize, String> {
    let mut most = 1;
    for value in trial.bindings.all() {
        let is_operand = match value {
            Value::Node(node) => {
                !node.is_listed() && !matches!(node.role(), Role::Then | Role::Else)
            }
            _ => false,
        };
        let count = value.span().map_or(0, |span| copies_of(span, pieces));
        if count > 1 && !is_operand {
            copyable(value.nodes(), trial.facts())?;
            most = most.max(count);
        }
    }
    Ok(most)
}
