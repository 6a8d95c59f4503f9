//! Edits by byte range. They may nest, and every byte of the result remembers where it came from.

use std::cmp::Reverse;

use crate::syntax::Span;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Text {
        text: String,
        /// It is there only to keep the rewrite correct, and isn't counted.
        scaffolding: bool,
        /// The source that it is another way of writing.
        stands_for: Option<Span>,
    },
    /// Source text, with the edits inside it.
    Copy(Span),
}

impl Piece {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text {
            text: text.into(),
            scaffolding: false,
            stands_for: None,
        }
    }

    pub fn scaffolding(text: impl Into<String>) -> Self {
        Self::Text {
            text: text.into(),
            scaffolding: true,
            stands_for: None,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Text { text, .. } => text.len(),
            Self::Copy(span) => span.len(),
        }
    }

    pub fn copied(&self) -> Option<Span> {
        match self {
            Self::Text { .. } => None,
            Self::Copy(span) => Some(*span),
        }
    }
}

/// Replaces a span that isn't empty.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub span: Span,
    pub pieces: Vec<Piece>,
    /// The site that it belongs to.
    pub site: usize,
}

impl Edit {
    pub fn around(span: Span, before: impl Into<String>, after: impl Into<String>) -> Self {
        Self {
            span,
            pieces: vec![
                Piece::scaffolding(before),
                Piece::Copy(span),
                Piece::scaffolding(after),
            ],
            site: 0,
        }
    }
}

/// A stretch of the result that has one origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub start: usize,
    /// What it copies; or for new text, what that stands for or else replaces.
    pub source: Span,
    pub made: Option<Made>,
    /// The site of the innermost edit that it is part of.
    pub site: Option<usize>,
    /// Which copy it lies in: an index for [`Origins::copies`].
    pub context: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Made {
    /// Its index among its edit's pieces.
    pub piece: usize,
    pub scaffolding: bool,
    pub stands_in: bool,
}

/// One of several copies of a span, inside the context `outer`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CopyOf {
    pub outer: usize,
    pub site: usize,
    /// From 0, in the order of the text.
    pub index: usize,
    pub count: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Origins {
    segments: Vec<Segment>,
    /// Context 0 lies in no copy; context `n` is entry `n - 1`.
    contexts: Vec<CopyOf>,
}

impl Origins {
    pub fn segment_at(&self, offset: usize) -> &Segment {
        &self.segments[self
            .segments
            .partition_point(|segment| segment.start <= offset)
            .saturating_sub(1)]
    }

    /// Where the byte at `offset` came from.
    pub fn source_of(&self, offset: usize) -> usize {
        let segment = self.segment_at(offset);
        segment.source.start
            + if segment.made.is_some() {
                0
            } else {
                offset - segment.start
            }
    }

    /// The source that `span` is a copy of, or stands for.
    pub fn copied_from(&self, span: Span) -> Option<Span> {
        let (first, last) = (self.segment_at(span.start), self.segment_at(span.end - 1));
        match (first.made, last.made) {
            (Some(made), _) => {
                (made.stands_in && first.start == last.start).then_some(first.source)
            }
            (None, None) => {
                let source =
                    Span::new(self.source_of(span.start), self.source_of(span.end - 1) + 1);
                (source.start < source.end && first.site == last.site).then_some(source)
            }
            (None, Some(_)) => None,
        }
    }

    /// The copies that a context lies in, from the innermost.
    pub fn copies(&self, context: usize) -> impl Iterator<Item = CopyOf> {
        let entry = |context: usize| context.checked_sub(1).map(|index| self.contexts[index]);
        std::iter::successors(entry(context), move |copy| entry(copy.outer))
    }
}

/// Of two edits of one span, the earlier goes round the later.
pub(crate) fn apply(source: &str, mut edits: Vec<Edit>) -> (String, Origins) {
    edits.sort_by_key(|edit| (edit.span.start, Reverse(edit.span.end)));
    let mut writer = Writer {
        source,
        edits: &edits,
        text: String::new(),
        origins: Origins::default(),
    };
    writer.copy(Span::new(0, source.len()), 0, None, 0);
    (writer.text, writer.origins)
}

struct Writer<'e> {
    source: &'e str,
    edits: &'e [Edit],
    text: String,
    origins: Origins,
}

impl Writer<'_> {
    fn push(
        &mut self,
        text: &str,
        source: Span,
        made: Option<Made>,
        site: Option<usize>,
        context: usize,
    ) {
        if !text.is_empty() {
            self.origins.segments.push(Segment {
                start: self.text.len(),
                source,
                made,
                site,
                context,
            });
            self.text.push_str(text);
        }
    }

    /// Writes `span` with the edits from index `first` on that lie inside it.
    fn copy(&mut self, span: Span, first: usize, site: Option<usize>, context: usize) {
        let (edits, source) = (self.edits, self.source);
        let from = |offset: usize| edits.partition_point(|edit| edit.span.start < offset);
        let (mut index, mut done) = (first.max(from(span.start)), span.start);
        while let Some(edit) = edits.get(index).filter(|edit| edit.span.start < span.end) {
            if edit.span.end > span.end {
                index += 1;
                continue;
            }
            let kept = Span::new(done, edit.span.start);
            self.push(kept.of(source), kept, None, site, context);
            self.replace(index, context);
            done = edit.span.end;
            index = from(done);
        }
        let kept = Span::new(done, span.end);
        self.push(kept.of(source), kept, None, site, context);
    }

    fn replace(&mut self, index: usize, context: usize) {
        let edit = &self.edits[index];
        for (at, piece) in edit.pieces.iter().enumerate() {
            match piece {
                Piece::Text {
                    text,
                    scaffolding,
                    stands_for,
                } => {
                    let made = Made {
                        piece: at,
                        scaffolding: *scaffolding,
                        stands_in: stands_for.is_some(),
                    };
                    self.push(
                        text,
                        stands_for.unwrap_or(edit.span),
                        Some(made),
                        Some(edit.site),
                        context,
                    );
                }
                Piece::Copy(span) => {
                    let among =
                        |pieces: &[Piece]| pieces.iter().filter(|other| *other == piece).count();
                    let (earlier, count) = (among(&edit.pieces[..at]), among(&edit.pieces));
                    let mut inner = context;
                    if count > 1 {
                        self.origins.contexts.push(CopyOf {
                            outer: context,
                            site: edit.site,
                            index: earlier,
                            count,
                        });
                        inner = self.origins.contexts.len();
                    }
                    self.copy(*span, index + 1, Some(edit.site), inner);
                }
            }
        }
    }
}
