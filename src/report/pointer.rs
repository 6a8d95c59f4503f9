//! Lines of source with carets under a place, in the manner of rustc's messages.

use unicode_width::UnicodeWidthStr;

use super::result::Report;
use crate::coverage::Place;
use crate::fragility::Finding;
use crate::text::printable;

/// A longer line loses code from before and after the place, never from the place itself.
const WIDEST_LINE: usize = 100;
/// How many columns of such a line stay on each side of the place.
const CONTEXT_WIDTH: usize = 30;
/// Of a place with more than twice as many lines, only this many are shown at each end.
const LINES_AT_EACH_END: usize = 4;
const TAB: &str = "    ";

impl Report {
    /// A finding for the terminal: its sentence, its code, and the test to start from.
    pub(super) fn pointed(&self, finding: &Finding) -> Vec<String> {
        let mut lines = vec![format!(
            "{}:{}: {}",
            finding.path, finding.line, finding.message
        )];
        let label = match &finding.nearest_test {
            Some(test) => format!("start from {test}"),
            None => String::new(),
        };
        if let Some(listing) = self.listings.iter().find(|it| it.path == finding.path) {
            lines.extend(pointing_at(&listing.text, finding.place, &label));
        }
        lines
    }
}

/// One line of a place, fit to print.
struct MarkedLine {
    number: u32,
    before: String,
    marked: String,
    after: String,
}

/// The lines of `place` in a file's `text`, with `label` after the last carets. There are none if
/// the text is unknown.
pub(crate) fn pointing_at(text: &str, place: Place, label: &str) -> Vec<String> {
    let mut lines = marked_lines(text, place);
    let shared_indent = lines.iter().map(MarkedLine::indent).min().unwrap_or(0);
    for line in &mut lines {
        line.before.drain(..shared_indent);
        line.fit();
    }

    let gutter = lines.last().map_or(0, |it| it.number.to_string().len()) + 2;
    let left_out = LINES_AT_EACH_END..lines.len().saturating_sub(LINES_AT_EACH_END);
    let mut shown = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if left_out.contains(&index) {
            if index == left_out.start {
                shown.push(format!("{:>gutter$} |", "..."));
            }
            continue;
        }
        let MarkedLine {
            number,
            before,
            marked,
            after,
        } = line;
        shown.push(format!("{number:>gutter$} | {before}{marked}{after}"));
        let padding = " ".repeat(before.width());
        let carets = "^".repeat(marked.width().max(1));
        shown.push(format!("{:gutter$} | {padding}{carets}", ""));
    }
    if let Some(last) = shown.last_mut().filter(|_| !label.is_empty()) {
        *last += &format!(" {}", printable(label));
    }
    shown
}

fn marked_lines(text: &str, place: Place) -> Vec<MarkedLine> {
    let code = place.of(text);
    if code.is_empty() {
        return Vec::new();
    }
    let line_ends = ['\n', '\r'];
    let leading = text[..place.start as usize].rsplit(line_ends).next();
    let trailing = text[place.end as usize..].split(line_ends).next();

    let mut lines = Vec::new();
    for (part, number) in code.split('\n').zip(place.line..) {
        let marked = part.trim();
        if !marked.is_empty() {
            lines.push(MarkedLine {
                number,
                before: shown(&part[..part.len() - part.trim_start().len()]),
                marked: shown(marked),
                after: String::new(),
            });
        }
    }
    if let Some(first) = lines.first_mut() {
        let leading = leading.unwrap_or_default().trim_start_matches('\u{feff}');
        first.before.insert_str(0, &shown(leading));
    }
    if let Some(last) = lines.last_mut() {
        last.after = shown(trailing.unwrap_or_default().trim_end());
    }
    lines
}

fn shown(code: &str) -> String {
    printable(&code.replace('\t', TAB))
}

impl MarkedLine {
    fn indent(&self) -> usize {
        self.before.len() - self.before.trim_start_matches(' ').len()
    }

    fn fit(&mut self) {
        if self.before.width() + self.marked.width() + self.after.width() <= WIDEST_LINE {
            return;
        }
        if let Some((start, _)) = self.before.char_indices().rev().nth(CONTEXT_WIDTH) {
            self.before.replace_range(..start, "...");
        }
        if let Some((end, _)) = self.after.char_indices().nth(CONTEXT_WIDTH) {
            self.after.replace_range(end.., "...");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str, code: &str) -> Vec<String> {
        let start = text.find(code).unwrap();
        let line = text[..start].matches('\n').count() as u32 + 1;
        let place = Place {
            start: start as u32,
            end: (start + code.len()) as u32,
            line,
            last_line: line + code.matches('\n').count() as u32,
        };
        pointing_at(text, place, "here")
    }

    #[test]
    fn carets_follow_tabs_and_wide_characters() {
        assert_eq!(
            at("\r\n\t\tif 試 &&\ts == \"験\" {\r\n", "s == \"験\""),
            [
                "  2 | if 試 &&    s == \"験\" {",
                "    |             ^^^^^^^^^ here"
            ]
        );
    }

    #[test]
    fn each_line_of_a_place_is_marked() {
        assert_eq!(
            at("    x = a && b\n        .c();\n", "b\n        .c()"),
            [
                "  1 | x = a && b",
                "    |          ^",
                "  2 |     .c();",
                "    |     ^^^^ here"
            ]
        );
    }

    #[test]
    fn a_long_line_keeps_all_of_the_place() {
        let operand = "o".repeat(120);
        let text = format!("{} {operand} {}", "é".repeat(500), "a".repeat(500));
        let lines = at(&text, &operand);
        assert!(lines[0].contains(&operand) && lines[0].width() < 200);
        let column = |line: &str, mark| line.chars().position(|it| it == mark);
        assert_eq!(column(&lines[0], 'o'), column(&lines[1], '^'));
    }
}
