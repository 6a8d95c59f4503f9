//! Where lines begin.

/// The offset of each line of a text in which only a line feed ends a line.
pub(crate) fn line_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    for (offset, _) in text.match_indices('\n') {
        starts.push(offset + 1);
    }
    starts
}

/// The line, from 1, that holds `offset`.
pub(super) fn line_at(line_starts: &[usize], offset: usize) -> u32 {
    line_starts.partition_point(|&start| start <= offset) as u32
}
