//! Which statements read and write the project's statics. It goes by the text: a wrong guess only makes the
//! search try a pair sooner or later.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::coverage::{MeasuredFile, Place, Slots};
use crate::language::Language;

/// A statement that names a static.
pub(super) struct Access<'a> {
    pub slots: &'a Slots,
    pub variable: usize,
    pub writes: bool,
}

const IMMUTABLE_WHEN_FINAL: &str = "boolean byte char short int long float double Boolean Character Integer Long Double \
                                    String Pattern Logger Log BigDecimal BigInteger Charset Duration";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed")
}

static JAVA_STATIC: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?-u)\b((?:final\s+)?static\s+(?:[a-z]+\s+)*?)([\w.]+)(\s*<[\w\s.,?<>\[\]]*>)?((?:\s*\[\])*)\s+(\w+)\s*[=;,]",
    )
});
static RUST_STATIC: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?-u)\bstatic\s+(?:mut\s+|ref\s+)?(\w+)\s*:"));
static WORD: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)\w+"));
/// Matches what follows the name: an assignment, or a call whose name says that it changes something.
static WRITE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^(?:[ \t\r\n]*\.[a-zA-Z0-9_]+(?:\(\))?|\[[^\]]*\]|[?)])*[ \t]*(?:\+\+|--|(?:[-+*/%|&^]|<<|>>)?=[^=>])",
        r"|^[ \t\r\n]*[.\[](?s:.*?\.)??(?:set|put|add|remove|clear|push|pop|insert|store|swap|fetch_|replace|take|offer|poll",
        r"|append|extend|register|unregister|reset|update|compute|merge|compare_|compareAnd|getAnd|increment|decrement",
        r"|entry|borrow_mut|with_borrow_mut|get_or_init|write)[a-zA-Z0-9_]*\(",
    ))
});

pub(super) fn accesses(files: &[MeasuredFile], language: Language) -> Vec<Access<'_>> {
    // For each name, the files that declare it and their numbers for it.
    let mut declared: HashMap<&str, Vec<(usize, usize)>> = HashMap::new();
    let named = files.iter().enumerate().flat_map(|(index, file)| {
        names(&file.text, language)
            .into_iter()
            .map(move |name| (index, name))
    });
    for (variable, (file, name)) in named.enumerate() {
        declared.entry(name).or_default().push((file, variable));
    }
    let mut accesses = Vec::new();
    for (index, file) in files.iter().enumerate() {
        for statement in &file.elements.statements {
            let text = own_text(&file.text, statement.place);
            for word in WORD.find_iter(text) {
                let (before, after) = (&text[..word.start()], &text[word.end()..]);
                let homes = declared.get(word.as_str()).map_or(&[][..], Vec::as_slice);
                let is_qualified = |home: usize| {
                    let stem = files[home]
                        .path
                        .rsplit('/')
                        .next()
                        .and_then(|name| name.split('.').next());
                    before
                        .strip_suffix('.')
                        .or(before.strip_suffix("::"))
                        .zip(stem)
                        .is_some_and(|(owner, stem)| owner.ends_with(stem))
                };
                // In Java a bare name from another file is far more often a local variable.
                let home = (homes.iter().find(|(home, _)| is_qualified(*home)))
                    .or_else(|| homes.iter().find(|(home, _)| *home == index))
                    .or(homes.first().filter(|_| language == Language::Rust));
                if let Some(&(_, variable)) = home {
                    accesses.push(Access {
                        slots: &statement.slots,
                        variable,
                        writes: is_write(before, after),
                    });
                }
            }
        }
    }
    accesses
}

fn names(text: &str, language: Language) -> Vec<&str> {
    if language == Language::Rust {
        return RUST_STATIC
            .captures_iter(text)
            .filter_map(|found| Some(found.get(1)?.as_str()))
            .collect();
    }
    let is_constant = |found: &regex::Captures| {
        let is_array = !found[4].is_empty();
        found[1].contains("final")
            && !is_array
            && IMMUTABLE_WHEN_FINAL
                .split(' ')
                .any(|kind| kind == &found[2])
    };
    JAVA_STATIC
        .captures_iter(text)
        .filter(|found| !is_constant(found))
        .filter_map(|found| Some(found.get(5)?.as_str()))
        .collect()
}

/// Without the blocks inside it, whose statements speak for themselves.
pub(super) fn own_text(source: &str, place: Place) -> &str {
    let text = source
        .get(place.start as usize..place.end as usize)
        .unwrap_or_default();
    let last_line = text
        .match_indices('\n')
        .nth(place.last_line.saturating_sub(place.line) as usize);
    last_line.map_or(text, |(end, _)| &text[..end])
}

fn is_write(before: &str, after: &str) -> bool {
    let is_borrowed =
        before.ends_with("mut ") || before.starts_with("let mut ") && after.starts_with(".lock(");
    is_borrowed || before.ends_with("++") || before.ends_with("--") || WRITE.is_match(after)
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
