//! Writes a source with its edits.

use std::cmp::Reverse;

use super::origins::{CopyOfSpan, NewText, Origins, Replacement, Segment, WrittenPiece};
use super::pieces::{Edit, Piece};
use crate::ids::{CopyId, SiteId};
use crate::syntax::Span;

pub(crate) struct Edited {
    pub text: String,
    pub origins: Origins,
}

/// Of two edits of one span, the earlier goes round the later.
pub(crate) fn apply(source: &str, mut edits: Vec<Edit>) -> Edited {
    edits.sort_by_key(|edit| (edit.span.start, Reverse(edit.span.end)));
    let mut writer = Writer {
        source,
        edits: &edits,
        text: String::new(),
        origins: Origins::default(),
    };
    writer.copy(Span::new(0, source.len()), 0, Nesting::default());
    Edited {
        text: writer.text,
        origins: writer.origins,
    }
}

/// What the text that is being written lies in.
#[derive(Clone, Copy, Default)]
struct Nesting {
    site: Option<SiteId>,
    copy: Option<CopyId>,
}

struct Writer<'e> {
    source: &'e str,
    edits: &'e [Edit],
    text: String,
    origins: Origins,
}

impl Writer<'_> {
    fn push(&mut self, text: &str, source: Span, new_text: Option<NewText>, nesting: Nesting) {
        if text.is_empty() {
            return;
        }
        self.origins.segments.push(Segment {
            start: self.text.len(),
            source,
            new_text,
            site: nesting.site,
            copy: nesting.copy,
        });
        self.text.push_str(text);
    }

    fn keep(&mut self, span: Span, nesting: Nesting) {
        self.push(span.of(self.source), span, None, nesting);
    }

    fn first_edit_from(&self, offset: usize) -> usize {
        self.edits.partition_point(|edit| edit.span.start < offset)
    }

    /// Writes `span`, with those edits from index `first_edit` on that lie inside it.
    fn copy(&mut self, span: Span, first_edit: usize, nesting: Nesting) {
        let edits = self.edits;
        let mut index = first_edit.max(self.first_edit_from(span.start));
        let mut written_to = span.start;
        while let Some(edit) = edits.get(index).filter(|edit| edit.span.start < span.end) {
            if edit.span.end > span.end {
                index += 1;
                continue;
            }
            self.keep(Span::new(written_to, edit.span.start), nesting);
            self.replace(index, nesting.copy);
            written_to = edit.span.end;
            index = self.first_edit_from(written_to);
        }
        self.keep(Span::new(written_to, span.end), nesting);
    }

    fn replace(&mut self, index: usize, copy: Option<CopyId>) {
        let edit = &self.edits[index];
        let nesting = Nesting {
            site: edit.site,
            copy,
        };
        let start = self.text.len();
        let mut written = Vec::new();
        for (position, piece) in edit.pieces.iter().enumerate() {
            let piece_start = self.text.len();
            match piece {
                Piece::Text {
                    text,
                    scaffolding,
                    stands_for,
                } => {
                    let new_text = NewText {
                        piece: position,
                        is_scaffolding: *scaffolding,
                        stands_in: stands_for.is_some(),
                    };
                    self.push(
                        text,
                        stands_for.unwrap_or(edit.span),
                        Some(new_text),
                        nesting,
                    );
                }
                Piece::Copy(span) => {
                    let inner = self.enter_copy(edit, position, nesting);
                    self.copy(*span, index + 1, inner);
                }
            }
            if edit.site.is_some() {
                written.push(WrittenPiece {
                    output: Span::new(piece_start, self.text.len()),
                    copy_of: piece.copied(),
                });
            }
        }
        if let Some(site) = edit.site {
            self.origins.replacements.push(Replacement {
                site,
                replaced: edit.span,
                output: Span::new(start, self.text.len()),
                copy,
                pieces: written,
            });
        }
    }

    /// The nesting within the piece at `position`, which is a copy.
    fn enter_copy(&mut self, edit: &Edit, position: usize, nesting: Nesting) -> Nesting {
        let piece = &edit.pieces[position];
        let count_in = |pieces: &[Piece]| pieces.iter().filter(|other| *other == piece).count();
        let count = count_in(&edit.pieces);
        if count == 1 {
            return nesting;
        }
        let id = CopyId(self.origins.copies.len());
        self.origins.copies.push(CopyOfSpan {
            outer: nesting.copy,
            site: edit.site,
            index: count_in(&edit.pieces[..position]),
            count,
        });
        Nesting {
            copy: Some(id),
            ..nesting
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn twice(span: Span) -> Edit {
        let pieces = vec![Piece::Copy(span), Piece::text("|"), Piece::Copy(span)];
        Edit {
            site: Some(SiteId(0)),
            ..Edit::new(span, pieces)
        }
    }

    #[test]
    fn an_edit_within_copied_text_is_written_in_each_copy() {
        let edits = vec![
            Edit::around(Span::new(2, 3), "<", ">"),
            twice(Span::new(1, 4)),
        ];
        let Edited { text, origins } = apply("abcde", edits);
        assert_eq!(text, "ab<c>d|b<c>de");

        let second_c = text.rfind('c').unwrap();
        assert_eq!(origins.source_of(second_c), 2);
        let copy = origins
            .copies(origins.segment_at(second_c).copy)
            .next()
            .unwrap();
        assert_eq!((copy.index, copy.count), (1, 2));
        assert_eq!(origins.replacements[0].output.of(&text), "b<c>d|b<c>d");
    }

    #[test]
    fn new_text_is_no_copy_of_anything() {
        let Edited { origins, .. } = apply("abc", vec![twice(Span::new(0, 2))]);
        assert_eq!(origins.copied_from(Span::new(3, 5)), Some(Span::new(0, 2)));
        assert_eq!(origins.copied_from(Span::new(1, 3)), None);
    }

    #[test]
    fn of_two_edits_of_one_span_the_earlier_is_the_outer() {
        let span = Span::new(0, 1);
        let edits = vec![Edit::around(span, "(", ")"), Edit::around(span, "[", "]")];
        assert_eq!(apply("a", edits).text, "([a])");
    }

    #[test]
    fn replaced_text_keeps_its_lines() {
        let source = "a >=\n  b";
        let sides = [Span::new(0, 1), Span::new(7, 8)];
        let edit = Edit::as_arguments(sides, source, "f(".into(), ")".into());
        assert_eq!(apply(source, vec![edit]).text, "f(a,    \n  b)");
    }
}
