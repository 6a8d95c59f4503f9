//! Columns in UTF-16 units, as programs that are written in JavaScript count them.

pub(super) struct SourceLines<'r> {
    /// Empty for a file that couldn't be read.
    text: &'r str,
    starts: Vec<usize>,
}

impl<'r> SourceLines<'r> {
    pub fn of(text: &'r str) -> Self {
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(offset, _)| offset + 1));
        Self { text, starts }
    }

    /// From 1. An offset before or past the line stands for its start or its end.
    pub fn column(&self, line: u32, offset: u32) -> usize {
        let Some(&start) = self.starts.get(line as usize - 1) else {
            return 1;
        };
        let whole_line = self.text[start..].lines().next().unwrap_or_default();
        let before = whole_line.get(..(offset as usize).saturating_sub(start));
        let before = before.unwrap_or(whole_line).trim_start_matches('\u{feff}');
        before.encode_utf16().count() + 1
    }
}
