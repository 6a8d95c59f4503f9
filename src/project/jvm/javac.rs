//! javac's errors, as Maven and Gradle print them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::files::relative;
use crate::project::CompilerError;

const TAB_STOP: u32 = 8;

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let maven = r"\[ERROR\] (?<m_path>/.+?\.java):\[(?<m_line>\d+)(?:,(?<column>\d+))?\] (?:error: )?(?<m_message>.*)";
    let plain = r"\s*(?<path>/.+?\.java):(?<line>\d+): error: (?<message>.*)";
    Regex::new(&format!("^(?:{maven}|{plain})")).expect("a valid pattern")
});

/// Each error in a file under `root`, once.
pub(crate) fn compiler_errors(log: &str, root: &Path) -> Vec<CompilerError> {
    let lines: Vec<&str> = log.lines().collect();
    let mut seen = BTreeSet::new();
    let error_at = |at: usize| {
        let found = ERROR.captures(lines[at])?;
        let part = |name: &str| {
            found
                .name(name)
                .or_else(|| found.name(&format!("m_{name}")))
                .map(|part| part.as_str())
        };
        let (path, line) = (relative(root, part("path")?)?, part("line")?.parse().ok()?);
        // Gradle repeats each error, indented, in its summary.
        let indent = lines[at].len() - lines[at].trim_start().len();
        let caret = lines
            .get(at + 2)
            .filter(|line| line.trim() == "^")
            .and_then(|line| line.find('^'));
        let column = match part("column") {
            Some(column) => column.parse().ok().map(|column| (column, TAB_STOP)),
            None => caret.map(|caret| (caret.saturating_sub(indent) as u32 + 1, 1)),
        };
        let message = part("message")?.to_owned();
        let is_new = seen.insert((path.clone(), line, column, message.clone()));
        let column = column.and_then(|(column, tab_stop)| {
            let text = fs::read(root.join(&path)).ok()?;
            let text = text
                .split(|byte| *byte == b'\n')
                .nth(usize::try_from(line).ok()?.checked_sub(1)?)?;
            Some(in_characters(
                &String::from_utf8_lossy(text),
                column,
                tab_stop,
            ))
        });
        is_new.then_some(CompilerError {
            path,
            line,
            column,
            message,
        })
    };
    (0..lines.len()).filter_map(error_at).collect()
}

/// javac counts UTF-16 units, and takes a tab to the next stop.
fn in_characters(line: &str, column: u32, tab_stop: u32) -> u32 {
    let mut width = 0;
    let before = line.chars().take_while(|c| {
        width = if *c == '\t' {
            (width / tab_stop + 1) * tab_stop
        } else {
            width + c.len_utf16() as u32
        };
        width < column
    });
    before.count() as u32 + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_placed_in_characters_and_counted_once() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("A b.java"), "class A {\n\t/*🙂*/ x;\n}\n").unwrap();
        let path = root.path().join("A b.java").display().to_string();
        let maven = format!("[ERROR] {path}:[2,16] not a statement\n[WARNING] {path}:[1,1] raw\n")
            .repeat(2);
        let gradle = |indent: &str| {
            format!(
                "{indent}{path}:2: error: not a statement\n{indent}\t/*🙂*/ x;\n{indent}        ^\n"
            )
        };
        for log in [maven, gradle("") + &gradle("  ")] {
            let errors = compiler_errors(&log, root.path());
            let found: Vec<_> = errors
                .iter()
                .map(|e| (e.path.as_str(), e.line, e.column, e.message.as_str()))
                .collect();
            assert_eq!(found, [("A b.java", 2, Some(8), "not a statement")]);
        }
    }
}
