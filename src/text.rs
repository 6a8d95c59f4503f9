//! Numbers, lists and users' text, made fit to be read.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// One line of text that can't steer a terminal, turn the direction of writing, or break XML.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_unsafe(letter) {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

fn is_unsafe(letter: char) -> bool {
    let breaks_or_turns_a_line =
        matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_barred_from_xml = matches!(letter, '\u{fffe}' | '\u{ffff}');
    letter.is_control() || breaks_or_turns_a_line || is_barred_from_xml
}

/// As [`printable`], but line breaks and tabs stay.
pub(crate) fn printable_lines(text: &str) -> String {
    let mut lines = Vec::new();
    for line in text.lines() {
        let cells: Vec<String> = line.split('\t').map(printable).collect();
        lines.push(cells.join("\t"));
    }
    lines.join("\n")
}

/// `text` on one line, cut to `width` columns of a terminal.
pub(crate) fn clip(text: &str, width: usize) -> String {
    let spaced_words = text.split_whitespace().flat_map(|word| [" ", word]).skip(1);
    let mut clipped = String::new();
    let mut used = 0;
    for letter in spaced_words.flat_map(str::chars) {
        // A letter of no width counts as one, so that the text's length is bounded too.
        used += letter.width().unwrap_or(1).max(1);
        if used > width {
            clipped.pop();
            clipped.push('…');
            break;
        }
        clipped.push(letter);
    }
    clipped
}

/// Only what is exactly nothing or all shows as 0.0% or 100.0%.
pub(crate) fn percent(fraction: Option<f64>) -> String {
    match fraction.map(|fraction| fraction * 100.0) {
        None => "-".into(),
        Some(figure) if figure.abs() < 1e-9 => "0.0%".into(),
        Some(figure) if figure.abs() < 0.05 => {
            format!("{figure:.*}%", (-figure.abs().log10()).ceil() as usize)
        }
        Some(figure) if figure < 100.0 => format!("{:.1}%", figure.min(99.9)),
        Some(_) => "100.0%".into(),
    }
}

/// As in "1 test" and "2 tests".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `most` items, and how many are left out.
pub(crate) fn some_of(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// As in "3" and "5-9".
pub(crate) fn line_range(first: u32, last: u32) -> String {
    if first == last {
        first.to_string()
    } else {
        format!("{first}-{last}")
    }
}

/// Rows for a terminal, with the first column to the left and the others to the right.
pub(crate) fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let mut widths = vec![0; rows.first().map_or(0, Vec::len)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }

    let mut lines = Vec::new();
    for row in rows {
        let mut line = String::new();
        for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
            let padding = " ".repeat(width - cell.width());
            if column == 0 {
                line += &format!("{cell}{padding}");
            } else {
                line += &format!("  {padding}{cell}");
            }
        }
        lines.push(line);
    }
    lines
}

/// [`columns`] under a row of headings, as lines that are safe to print.
pub(crate) fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows = std::iter::once(headings.map(String::from)).chain(rows);
    let rows: Vec<Vec<String>> = rows
        .map(|row| row.iter().map(|cell| printable(cell)).collect())
        .collect();
    columns(&rows)
        .iter()
        .map(|line| format!("  {line}\n"))
        .collect()
}

/// A paragraph of one item a line; nothing if there is no item.
pub(crate) fn listed(heading: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut paragraph = format!("\n{heading}\n");
    for item in items {
        paragraph += &format!("  {}\n", printable(item));
    }
    paragraph
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_letters_take_two_columns() {
        let rows = [["試験", "1"], ["abcde", "22"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(columns(&rows), ["試験    1", "abcde  22"]);
        assert_eq!(clip("試験試験", 6), "試験…");
        assert_eq!(clip(" a\n b ", 3), "a b");
    }
}
