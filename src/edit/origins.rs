//! The way back from edited text to its source.

use crate::ids::{CopyId, SiteId};
use crate::syntax::Span;

/// A stretch of the result that has one origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub start: usize,
    /// What it copies; or for new text, what that stands for or else replaces.
    pub source: Span,
    /// `None` where it is copied from the source.
    pub new_text: Option<NewText>,
    /// The site of the innermost edit that it is part of.
    pub site: Option<SiteId>,
    /// The innermost copy that it lies in, where an edit has several copies of a span.
    pub copy: Option<CopyId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NewText {
    /// Its index among its edit's pieces.
    pub piece: usize,
    pub is_scaffolding: bool,
    /// Whether it is another way of writing [`Segment::source`].
    pub stands_in: bool,
}

/// One of several copies that an edit makes of a span.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CopyOfSpan {
    pub outer: Option<CopyId>,
    pub site: Option<SiteId>,
    /// From 0, in the order of the text.
    pub index: usize,
    pub count: usize,
}

/// One place in the result where a site's edit was written. A site within copied code has several.
#[derive(Clone, Debug)]
pub(crate) struct Replacement {
    pub site: SiteId,
    /// In the source.
    pub replaced: Span,
    /// In the result.
    pub output: Span,
    /// The innermost copy that it lies in.
    pub copy: Option<CopyId>,
    pub pieces: Vec<WrittenPiece>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WrittenPiece {
    /// In the result.
    pub output: Span,
    /// In the source; `None` for new text.
    pub copy_of: Option<Span>,
}

impl Replacement {
    /// The piece that holds the byte of the result at `offset`.
    pub fn piece_at(&self, offset: usize) -> Option<&WrittenPiece> {
        let index = self
            .pieces
            .partition_point(|piece| piece.output.end <= offset);
        self.pieces
            .get(index)
            .filter(|piece| piece.output.holds(offset))
    }

    /// The pieces that copy `span`, in the order of the text.
    pub fn copies_of(&self, span: Span) -> impl Iterator<Item = &WrittenPiece> {
        self.pieces
            .iter()
            .filter(move |piece| piece.copy_of == Some(span))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Origins {
    pub(super) segments: Vec<Segment>,
    pub(super) copies: Vec<CopyOfSpan>,
    pub replacements: Vec<Replacement>,
}

impl Origins {
    pub fn segment_at(&self, offset: usize) -> &Segment {
        let after = self
            .segments
            .partition_point(|segment| segment.start <= offset);
        &self.segments[after.saturating_sub(1)]
    }

    /// Where the byte at `offset` came from.
    pub fn source_of(&self, offset: usize) -> usize {
        let segment = self.segment_at(offset);
        match segment.new_text {
            Some(_) => segment.source.start,
            None => segment.source.start + (offset - segment.start),
        }
    }

    /// The source that `span` is a copy of, or stands for.
    pub fn copied_from(&self, span: Span) -> Option<Span> {
        let first = self.segment_at(span.start);
        let last = self.segment_at(span.end - 1);
        if let Some(new_text) = first.new_text {
            let is_one_stand_in = new_text.stands_in && first.start == last.start;
            return is_one_stand_in.then_some(first.source);
        }
        if last.new_text.is_some() || first.site != last.site {
            return None;
        }
        let source = Span::new(self.source_of(span.start), self.source_of(span.end - 1) + 1);
        (source.start < source.end).then_some(source)
    }

    /// `innermost` and the copies round it, going outwards.
    pub fn copies(&self, innermost: Option<CopyId>) -> impl Iterator<Item = CopyOfSpan> {
        let entry = |id: Option<CopyId>| Some(self.copies[id?]);
        std::iter::successors(entry(innermost), move |copy| entry(copy.outer))
    }
}
