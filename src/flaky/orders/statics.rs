//! Which statements read and write the project's statics. It goes by the text: a wrong guess only
//! makes the search try a pair sooner or later.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::coverage::{MeasuredFile, Place, Slots};
use crate::language::Language;

const IMMUTABLE_WHEN_FINAL: &str = "boolean byte char short int long float double Boolean \
    Character Integer Long Double String Pattern Logger Log BigDecimal BigInteger Charset Duration";

static JAVA_STATIC: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?-u)\b(?<modifiers>(?:final\s+)?static\s+(?:[a-z]+\s+)*?)",
        r"(?<type>[\w.]+)(?:\s*<[\w\s.,?<>\[\]]*>)?(?<brackets>(?:\s*\[\])*)",
        r"\s+(?<name>\w+)\s*[=;,]",
    ))
});

static RUST_STATIC: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?-u)\bstatic\s+(?:mut\s+|ref\s+)?(?<name>\w+)\s*:"));

static WORD: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)\w+"));

/// Matches what follows the name, as in `.field[i] += 1`.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^(?:[ \t\r\n]*\.[a-zA-Z0-9_]+(?:\(\))?|\[[^\]]*\]|[?)])*",
        r"[ \t]*(?:\+\+|--|(?:[-+*/%|&^]|<<|>>)?=[^=>])",
    ))
});

/// Matches what follows the name, if that has a call whose name says that it changes something.
static CHANGING_CALL: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^[ \t\r\n]*[.\[](?s:.*?\.)??",
        r"(?:set|put|add|remove|clear|push|pop|insert|store|swap|fetch_|replace|take|offer|poll",
        r"|append|extend|register|unregister|reset|update|compute|merge|compare_|compareAnd|getAnd",
        r"|increment|decrement|entry|borrow_mut|with_borrow_mut|get_or_init|write)[a-zA-Z0-9_]*\(",
    ))
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed")
}

/// One declaration of a static in the sources.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DeclarationId(usize);

struct StaticDeclaration<'a> {
    id: DeclarationId,
    path: &'a str,
}

/// A statement that names a static.
pub(super) struct Access<'a> {
    pub slots: &'a Slots,
    pub declaration: DeclarationId,
    pub writes: bool,
}

pub(super) fn accesses(files: &[MeasuredFile], language: Language) -> Vec<Access<'_>> {
    let declarations = declarations_by_name(files, language);

    let mut accesses = Vec::new();
    for file in files {
        for statement in &file.elements.statements {
            let text = own_text(&file.text, statement.place);
            for word in WORD.find_iter(text) {
                let Some(namesakes) = declarations.get(word.as_str()) else {
                    continue;
                };
                let before = &text[..word.start()];
                let after = &text[word.end()..];
                if let Some(declaration) = resolve(namesakes, before, &file.path, language) {
                    accesses.push(Access {
                        slots: &statement.slots,
                        declaration,
                        writes: is_write(before, after),
                    });
                }
            }
        }
    }
    accesses
}

fn declarations_by_name(
    files: &[MeasuredFile],
    language: Language,
) -> HashMap<&str, Vec<StaticDeclaration<'_>>> {
    let mut by_name: HashMap<&str, Vec<StaticDeclaration>> = HashMap::new();
    let mut count = 0;
    for file in files {
        for name in names(&file.text, language) {
            by_name.entry(name).or_default().push(StaticDeclaration {
                id: DeclarationId(count),
                path: &file.path,
            });
            count += 1;
        }
    }
    by_name
}

/// Which of `namesakes` is meant in the file at `path`, where the text `before` precedes the name.
fn resolve(
    namesakes: &[StaticDeclaration],
    before: &str,
    path: &str,
    language: Language,
) -> Option<DeclarationId> {
    if let Some(owner) = before.strip_suffix('.').or(before.strip_suffix("::"))
        && let Some(qualified) = namesakes
            .iter()
            .find(|declared| owner.ends_with(file_stem(declared.path)))
    {
        return Some(qualified.id);
    }
    if let Some(in_same_file) = namesakes.iter().find(|declared| declared.path == path) {
        return Some(in_same_file.id);
    }
    match language {
        Language::Rust => namesakes.first().map(|declared| declared.id),
        // A bare name from another file is far more often a local variable.
        Language::Java => None,
    }
}

fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}

/// The statics that a file declares, without Java's constants.
fn names(text: &str, language: Language) -> Vec<&str> {
    let declarations: Vec<Captures> = match language {
        Language::Rust => RUST_STATIC.captures_iter(text).collect(),
        Language::Java => JAVA_STATIC
            .captures_iter(text)
            .filter(|found| !is_java_constant(found))
            .collect(),
    };
    declarations
        .iter()
        .filter_map(|found| found.name("name"))
        .map(|name| name.as_str())
        .collect()
}

fn is_java_constant(declaration: &Captures) -> bool {
    let is_immutable = IMMUTABLE_WHEN_FINAL
        .split(' ')
        .any(|name| name == &declaration["type"]);
    is_immutable && declaration["modifiers"].contains("final") && declaration["brackets"].is_empty()
}

/// A statement's text without the blocks inside it, whose statements speak for themselves.
pub(super) fn own_text(source: &str, place: Place) -> &str {
    let text = place.of(source);
    let further_lines = place.last_line.saturating_sub(place.line) as usize;
    match text.match_indices('\n').nth(further_lines) {
        Some((end, _)) => &text[..end],
        None => text,
    }
}

/// Judges by the statement's text before and after the static's name.
fn is_write(before: &str, after: &str) -> bool {
    let is_borrowed = before.ends_with("mut ");
    let is_locked = before.starts_with("let mut ") && after.starts_with(".lock(");
    let is_stepped = before.ends_with("++") || before.ends_with("--");
    is_borrowed
        || is_locked
        || is_stepped
        || ASSIGNMENT.is_match(after)
        || CHANGING_CALL.is_match(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_and_methods_are_no_state() {
        let java =
            "private static int count; static final int MOST = 3; public static final Map<String, List<X>> ALL = x;
            static volatile a.B[] some = {}; static int size() {} import static a.B.c;";
        assert_eq!(names(java, Language::Java), ["count", "ALL", "some"]);
        assert_eq!(
            names(
                "static mut A: u8 = 0; fn f(x: &'static str) {} static B : X = y;",
                Language::Rust
            ),
            ["A", "B"]
        );
    }

    #[test]
    fn writes_are_told_from_reads() {
        let writes = |statement: &str| {
            statement
                .split_once('S')
                .is_some_and(|(before, after)| is_write(before, after))
        };
        for write in [
            "S = 1;",
            "S[i] += 2;",
            "++S;",
            "S.put(a, b);",
            "*S.lock().unwrap() = 1;",
            "S.with(|c| c.set(1))",
            "f(&mut S)",
        ] {
            assert!(writes(write), "{write}");
        }
        for read in [
            "if (S == 1)",
            "x = S;",
            "S.load(o)",
            "return S.get(k);",
            "list.add(S);",
            "S <= 2",
            "*S.lock().unwrap()",
        ] {
            assert!(!writes(read), "{read}");
        }
    }
}
