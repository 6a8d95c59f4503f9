//! Ranges of bytes in a file.

/// A range of bytes, without its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The empty span at `offset`.
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn holds(self, offset: usize) -> bool {
        self.start <= offset && offset < self.end
    }

    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The part of `text` that it spans.
    pub fn of(self, text: &str) -> &str {
        &text[self.start..self.end]
    }
}

/// Spans of one file, sorted and without overlaps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Regions(Vec<Span>);

impl Regions {
    /// Joins the spans that overlap.
    pub fn new(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut sorted: Vec<Span> = spans.into_iter().collect();
        sorted.sort();

        let mut joined: Vec<Span> = Vec::new();
        for span in sorted {
            match joined.last_mut() {
                Some(last) if span.start < last.end => last.end = last.end.max(span.end),
                _ => joined.push(span),
            }
        }
        Self(joined)
    }

    pub fn hold(&self, offset: usize) -> bool {
        let index = self.0.partition_point(|span| span.end <= offset);
        self.0.get(index).is_some_and(|span| span.holds(offset))
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.0.iter().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regions_join_overlaps_and_leave_out_their_ends() {
        let regions = Regions::new([Span::new(8, 9), Span::new(2, 5), Span::new(1, 3)]);

        let spans: Vec<Span> = regions.spans().collect();
        assert_eq!(spans, [Span::new(1, 5), Span::new(8, 9)]);
        assert!(regions.hold(4));
        assert!(!regions.hold(5));
    }
}
