//! javac's errors, as Maven and Gradle print them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::files::relative;
use crate::project::runs::CompilerError;

const TAB_STOP: u32 = 8;

/// `[ERROR] /A.java:[2,16] not a statement`
static MAVEN_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"(?<path>/.+?\.java):\[(?<line>\d+)(?:,(?<column>\d+))?\]";
    Regex::new(&format!(r"^\[ERROR\] {place} (?:error: )?(?<message>.*)")).expect("a valid pattern")
});

/// `/A.java:2: error: not a statement`, followed by the line and a caret under the place. Gradle
/// repeats each error, indented, in its summary.
static PLAIN_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<indent>\s*)(?<path>/.+?\.java):(?<line>\d+): error: (?<message>.*)")
        .expect("a valid pattern")
});

/// As javac counts: from 1, in UTF-16 units, with a tab reaching to the next stop.
#[derive(Clone, Copy)]
struct JavacColumn {
    number: u32,
    tab_stop: u32,
}

/// Each error in a file under `root`, once.
pub(super) fn compiler_errors(log: &str, root: &Path) -> Vec<CompilerError> {
    let lines: Vec<&str> = log.lines().collect();
    let mut seen = BTreeSet::new();
    let mut errors = Vec::new();
    for start in 0..lines.len() {
        let Some(error) = error_at_start_of(&lines[start..], root) else {
            continue;
        };
        let place = (error.path.clone(), error.line, error.column);
        if seen.insert((place, error.message.clone())) {
            errors.push(error);
        }
    }
    errors
}

fn error_at_start_of(lines: &[&str], root: &Path) -> Option<CompilerError> {
    let found = MAVEN_ERROR
        .captures(lines[0])
        .or_else(|| PLAIN_ERROR.captures(lines[0]))?;
    let path = relative(root, &found["path"])?;
    let line = found["line"].parse().ok()?;

    let column = match found.name("column") {
        Some(column) => Some(JavacColumn {
            number: column.as_str().parse().ok()?,
            tab_stop: TAB_STOP,
        }),
        None => {
            let indent = found.name("indent").map_or(0, |indent| indent.len());
            lines.get(2).and_then(|line| caret_column(line, indent))
        }
    };
    Some(CompilerError {
        in_macros: Vec::new(),
        column: column.and_then(|column| column_in_file(&root.join(&path), line, column)),
        path,
        line,
        message: found["message"].to_owned(),
    })
}

fn caret_column(line: &str, indent: usize) -> Option<JavacColumn> {
    if line.trim() != "^" {
        return None;
    }
    Some(JavacColumn {
        number: line.find('^')?.saturating_sub(indent) as u32 + 1,
        tab_stop: 1,
    })
}

/// In characters, from 1.
fn column_in_file(file: &Path, line: u32, column: JavacColumn) -> Option<u32> {
    let bytes = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    // To javac, a carriage return ends a line on its own too.
    let text = text.replace("\r\n", "\n");
    let line = text
        .split(['\n', '\r'])
        .nth(line.checked_sub(1)? as usize)?;

    let mut width = 0;
    let mut characters = 1;
    for character in line.chars() {
        if character == '\t' {
            width = (width / column.tab_stop + 1) * column.tab_stop;
        } else {
            width += character.len_utf16() as u32;
        }
        if width >= column.number {
            break;
        }
        characters += 1;
    }
    Some(characters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_placed_in_characters_and_counted_once() {
        let root = tempfile::tempdir().unwrap();
        let file = root.path().join("A b.java");
        fs::write(&file, "class A {\r\t/*🙂*/ x;\r\n}\n").unwrap();
        let path = file.display();

        let maven = format!("[ERROR] {path}:[2,16] not a statement\n[WARNING] {path}:[1,1] raw\n");
        let plain = format!("{path}:2: error: not a statement\n\t/*🙂*/ x;\n        ^\n");
        let indented = format!("  {}", plain.replace('\n', "\n  "));

        for log in [maven.repeat(2), plain + &indented] {
            let errors = compiler_errors(&log, root.path());
            assert_eq!(errors.len(), 1);
            assert_eq!(errors[0].path, "A b.java");
            assert_eq!((errors[0].line, errors[0].column), (2, Some(8)));
            assert_eq!(errors[0].message, "not a statement");
        }
    }
}
