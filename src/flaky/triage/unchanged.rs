//! DeFlaker's rule (Bell et al., 2018): a change didn't break a test that runs none of it.
//!
//! Coverage can tell that only of code that runs. Any other edit, as to a constant or a signature,
//! may reach every test, and then the rule is not applied.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::coverage::{Hits, MeasuredFile, Point};

/// The slots that show that a test ran code in which `other` differs from the measured text. The
/// error is the line of an edit that no slot stands for.
pub(crate) fn slots_of_edits(file: &MeasuredFile, other: &str) -> Result<Hits, u32> {
    let old: Vec<&str> = file.text.lines().collect();
    let new: Vec<&str> = other.lines().collect();

    let mut slots = Hits::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, old_lines, new_lines) = operation.as_tag_tuple();
        let edit = Edit {
            first_line: old_lines.start as u32 + 1,
            removed: &old[old_lines],
            added: &new[new_lines],
        };
        if tag == DiffTag::Equal || edit.is_only_comments() {
            continue;
        }
        // Another tool's coverage has lines, and no functions.
        let statements = if file.functions.is_empty() {
            statements_on_lines(file, &edit)
        } else {
            statements_of_function(file, &edit)
        };
        if statements.is_empty() {
            return Err(edit.first_line);
        }
        slots.extend(statements.iter().flat_map(|it| it.slots.0.iter().copied()));
    }
    Ok(slots)
}

struct Edit<'a> {
    /// From 1, in the measured text.
    first_line: u32,
    removed: &'a [&'a str],
    added: &'a [&'a str],
}

impl Edit<'_> {
    fn is_only_comments(&self) -> bool {
        let mut lines = self.removed.iter().chain(self.added).map(|it| it.trim());
        // A doc comment may be a test, or a macro's input.
        lines.all(|line| line.is_empty() || line == "//" || line.starts_with("// "))
    }

    /// The bytes of `text` that change, without what the old and new lines begin and end with.
    fn bytes_in(&self, text: &str) -> Range<usize> {
        let mut lines = text.split_inclusive('\n').map(str::len);
        let start: usize = lines.by_ref().take(self.first_line as usize - 1).sum();
        let length: usize = lines.take(self.removed.len()).sum();
        let old = text[start..start + length].trim_end().as_bytes();
        let new = self.added.join("\n");
        let new = new.trim_end().as_bytes();

        let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let tails = old[head..].iter().rev().zip(new[head..].iter().rev());
        let tail = tails.take_while(|(a, b)| a == b).count();
        start + head..start + old.len() - tail
    }

    /// Such lines may end a function and begin another.
    fn closes_more_blocks(&self) -> bool {
        lowest_depth(self.added) < lowest_depth(self.removed)
    }
}

fn lowest_depth(lines: &[&str]) -> i32 {
    let mut depth = 0;
    let mut lowest = 0;
    for letter in lines.iter().flat_map(|line| line.chars()) {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        lowest = lowest.min(depth);
    }
    lowest
}

/// Those of the function whose body holds all of the edit.
fn statements_of_function<'a>(file: &'a MeasuredFile, edit: &Edit) -> Vec<&'a Point> {
    let bytes = edit.bytes_in(&file.text);
    let holders = file
        .functions
        .iter()
        .map(|it| it.place)
        .filter(|place| (place.start as usize) < bytes.start && bytes.end < place.end as usize);
    let Some(function) = holders.min_by_key(|place| place.start) else {
        return Vec::new();
    };
    let mut statements = Vec::from_iter(&file.elements.statements);
    statements.retain(|statement| function.holds_start_of(statement.place));

    let first = statements.iter().map(|it| it.place.start).min();
    let before_first = function.start as usize..first.unwrap_or(function.start) as usize;
    let head = file.text.get(before_first).unwrap_or_default();
    let is_in_body = head
        .rfind('{')
        .is_some_and(|brace| function.start as usize + brace < bytes.start);
    // The compiler may run a `const fn`, or expand a macro, where no probe sees it.
    let is_seen_by_probes = !head.contains("const ") && !head.contains("macro_rules");
    if !is_in_body || !is_seen_by_probes || edit.closes_more_blocks() {
        statements.clear();
    }
    statements
}

/// Each removed line must be a statement; so must the line that follows added ones.
fn statements_on_lines<'a>(file: &'a MeasuredFile, edit: &Edit) -> Vec<&'a Point> {
    let count = edit.removed.len().max(1) as u32;
    let all = &file.elements.statements;
    let mut statements = Vec::new();
    for line in edit.first_line..edit.first_line + count {
        let Some(statement) = all.iter().find(|it| it.place.line == line) else {
            return Vec::new();
        };
        statements.push(statement);
    }
    // An added line runs after the line before it, whether or not the next one does.
    if edit.removed.is_empty() {
        statements.extend(all.iter().rfind(|it| it.place.line < edit.first_line));
    }
    statements
}
