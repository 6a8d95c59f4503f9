//! One file as a recipe rewrote it, and the way back to the user's own text.

use super::site::FoundSite;
use crate::edit::Origins;
use crate::ids::SiteId;
use crate::syntax::Span;

#[derive(Default)]
pub(crate) struct Rewritten {
    /// `None` if nothing changed.
    pub text: Option<String>,
    pub sites: Vec<FoundSite>,
    /// Of each step that changed something.
    pub steps: Vec<Origins>,
}

/// The site that wrote some text, and where in its replacement that is. All copies of the text have
/// the same author.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Author {
    pub site: SiteId,
    piece: usize,
    offset: usize,
    is_scaffolding: bool,
}

impl Rewritten {
    pub fn rewritten_sites(&self) -> impl Iterator<Item = &FoundSite> {
        self.sites.iter().filter(|site| site.is_rewritten())
    }

    /// The place in the user's file that the byte at `offset` copies or replaces.
    pub fn origin_of(&self, mut offset: usize) -> usize {
        for step in self.steps.iter().rev() {
            offset = step.source_of(offset);
        }
        offset
    }

    /// The span of the user's file that `span` is a copy of, if it is one.
    pub fn copied_from(&self, mut span: Span) -> Option<Span> {
        for step in self.steps.iter().rev() {
            span = step.copied_from(span)?;
        }
        Some(span)
    }

    /// `None` for the user's own text.
    pub fn author_of(&self, mut offset: usize) -> Option<Author> {
        for step in self.steps.iter().rev() {
            let segment = step.segment_at(offset);
            if let (Some(new_text), Some(site)) = (segment.new_text, segment.site) {
                return Some(Author {
                    site,
                    piece: new_text.piece,
                    offset: offset - segment.start,
                    is_scaffolding: new_text.is_scaffolding,
                });
            }
            offset = step.source_of(offset);
        }
        None
    }

    pub fn is_scaffolding(&self, offset: usize) -> bool {
        self.author_of(offset)
            .is_some_and(|author| author.is_scaffolding)
    }
}
