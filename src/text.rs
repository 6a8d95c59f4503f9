//! Numbers, lists and users' text, made fit to be read.

/// One line of text that can't steer a terminal, turn the direction of writing, or break an XML file.
pub(crate) fn printable(text: &str) -> String {
    let is_unsafe = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_unsafe(letter) {
            shown.extend(letter.escape_default())
        } else {
            shown.push(letter)
        }
    }
    shown
}

/// As [`printable`], but line breaks and tabs stay.
pub(crate) fn printable_lines(text: &str) -> String {
    let line = |line: &str| {
        line.split('\t')
            .map(printable)
            .collect::<Vec<_>>()
            .join("\t")
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// `text` on one line, cut to `width` characters.
pub(crate) fn clip(text: &str, width: usize) -> String {
    let mut letters = text
        .split_whitespace()
        .flat_map(|word| [" ", word])
        .skip(1)
        .flat_map(str::chars);
    let mut clipped: String = letters.by_ref().take(width).collect();
    if letters.next().is_some() {
        clipped.pop();
        clipped.push('…');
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

/// Ascending line numbers, as in "3, 5-9".
pub(crate) fn line_ranges(lines: &[u32], most: usize) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    some_of(
        lines.chunk_by(|line, next| line + 1 == *next).map(range),
        most,
    )
}

/// Rows for a terminal, with the first column to the left and the others to the right.
pub(crate) fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let cell = |(column, (cell, &width)): (usize, (&String, &usize))| {
        if column == 0 {
            format!("{cell:<width$}")
        } else {
            format!("  {cell:>width$}")
        }
    };
    rows.iter()
        .map(|row| row.iter().zip(&widths).enumerate().map(cell).collect())
        .collect()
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
    let lines: String = items
        .iter()
        .map(|item| format!("  {}\n", printable(item)))
        .collect();
    if items.is_empty() {
        lines
    } else {
        format!("\n{heading}\n{lines}")
    }
}
