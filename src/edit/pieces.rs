//! An edit: a span, and the pieces that take its place.

use crate::ids::SiteId;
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
    /// The site that it belongs to. A probe belongs to none.
    pub site: Option<SiteId>,
}

impl Edit {
    pub fn new(span: Span, pieces: Vec<Piece>) -> Self {
        Self {
            span,
            pieces,
            site: None,
        }
    }

    pub fn around(span: Span, before: impl Into<String>, after: impl Into<String>) -> Self {
        let pieces = vec![
            Piece::scaffolding(before),
            Piece::Copy(span),
            Piece::scaffolding(after),
        ];
        Self::new(span, pieces)
    }

    /// Puts `text` in place of `span`, and keeps the line breaks that were there.
    pub fn instead_of(span: Span, source: &str, text: &str) -> Self {
        let text = format!("{text}{}", line_breaks(span.of(source)));
        Self::new(span, vec![Piece::scaffolding(text)])
    }

    /// Makes the arguments of a call of the two sides of an operation.
    pub fn as_arguments(sides: [Span; 2], source: &str, open: String, close: String) -> Self {
        let [left, right] = sides;
        let operator = Span::new(left.end, right.start);
        let comma = format!(", {}", line_breaks(operator.of(source)));
        let pieces = vec![
            Piece::scaffolding(open),
            Piece::Copy(left),
            Piece::scaffolding(comma),
            Piece::Copy(right),
            Piece::scaffolding(close),
        ];
        Self::new(Span::new(left.start, right.end), pieces)
    }
}

/// The line breaks of `text`. Other characters become spaces, so that a CR and a later LF stay two.
fn line_breaks(text: &str) -> String {
    if !text.contains(['\n', '\r']) {
        return String::new();
    }
    text.replace(|letter| !matches!(letter, '\n' | '\r'), " ")
}
