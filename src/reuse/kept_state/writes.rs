//! Recognises, from its tokens, where Java code changes a variable.

use crate::syntax::is_among;
use crate::syntax::outline::{Declaration, Outline};

/// How the names of methods begin that change their receiver.
const MUTATORS: &str = "put add set compute merge remove clear push offer insert append replace \
    register load init start getAnd update compareAnd lazySet increment decrement accumulate pop \
    poll next reset retain delete sort write";
/// Words that may stand before a name without declaring it.
const NO_TYPES: &str = "return else do throw yield assert case";
/// No method changes a value of these, whatever it is called.
const IMMUTABLE_TYPES: &str = "String Pattern Charset BigDecimal BigInteger Duration Instant \
    LocalDate LocalDateTime Path URI Locale Class";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Write {
    /// `x = …`
    Whole,
    /// `x[i] = …`, `x.y = …` or `x.put(…)`
    Within,
    /// `x.get(key, () -> …)`
    Loader,
}

/// How the code changes the variable whose name, or the call of whose getter, ends at `at`.
pub(super) fn write_at(outline: &Outline<'_>, at: usize) -> Option<Write> {
    let is_declared_here =
        at > 0 && outline.is_word(at - 1) && !is_among(outline.text_before(at), NO_TYPES);
    if is_declared_here {
        return None;
    }
    let mut next = at + 1;
    loop {
        let name = outline.text_at(next + 1);
        match outline.text_at(next) {
            "[" => next = outline.past(next),
            "." if outline.text_at(next + 2) != "(" => next += 2,
            "." if is_mutator(name) => return Some(Write::Within),
            "." => {
                let end = outline.past(next + 2);
                if name.starts_with("get") && (next..end).any(|it| is_lambda_sign(outline, it)) {
                    return Some(Write::Loader);
                }
                next = end;
            }
            "=" if name != "=" => break,
            "+" | "-" | "*" | "/" | "%" | "|" | "&" | "^" if name == "=" => break,
            sign @ ("+" | "-") if name == sign => break,
            "<" | ">" if is_shift_assignment(outline, next) => break,
            _ if follows_step(outline, at) => break,
            _ => return None,
        }
    }
    Some(if next == at + 1 {
        Write::Whole
    } else {
        Write::Within
    })
}

fn is_mutator(method: &str) -> bool {
    let mut starts = MUTATORS.split_ascii_whitespace();
    starts.any(|start| method.starts_with(start))
}

fn is_shift_assignment(outline: &Outline<'_>, at: usize) -> bool {
    let operator: String = (at..at + 4).map(|it| outline.text_at(it)).collect();
    ["<<=", ">>=", ">>>="]
        .iter()
        .any(|it| operator.starts_with(it))
}

/// As in `++count` or `--Stock.count`.
fn follows_step(outline: &Outline<'_>, at: usize) -> bool {
    let first = start_of_path(outline, at);
    let sign = outline.text_before(first);
    is_among(sign, "+ -") && outline.text_before(first - 1) == sign
}

/// `->`, `::`, or the body of an anonymous class.
pub(super) fn is_lambda_sign(outline: &Outline<'_>, at: usize) -> bool {
    let pair = (outline.text_at(at), outline.text_at(at + 1));
    matches!(pair, ("-", ">") | (":", ":") | (")", "{"))
}

pub(super) fn is_immutable(outline: &Outline<'_>, field: &Declaration<'_>) -> bool {
    let texts = outline.texts(field.tokens());
    let type_name = texts.take_while(|text| *text != field.name()).last();
    type_name.is_some_and(|name| is_among(name, IMMUTABLE_TYPES))
        && !outline.has(field.tokens(), "[")
}

/// Whether the name at `at` is that of a parameter or a local variable of `method`.
pub(super) fn is_local(outline: &Outline<'_>, method: &Declaration<'_>, at: usize) -> bool {
    let declares_it = |&other: &usize| {
        let before = outline.text_before(other);
        let follows_type = outline.is_word(other - 1) && !is_among(before, NO_TYPES);
        outline.text_at(other) == outline.text_at(at)
            && (follows_type || before == "]")
            && is_among(outline.text_at(other + 1), "= ; , )")
    };
    let is_in_scope = |declared: usize| {
        let mut between = outline.top_level(declared..at);
        declared < method.body.start || !between.any(|it| is_among(outline.text_at(it), ") }"))
    };
    let earlier = method.head.start + 1..at;
    outline.text_before(at) != "." && earlier.filter(declares_it).any(is_in_scope)
}

/// By anything but `this`.
pub(super) fn is_qualified(outline: &Outline<'_>, at: usize) -> bool {
    outline.text_before(at) == "." && outline.text_before(at - 1) != "this"
}

/// That of `a` for the `c` of `a.b.c`.
pub(super) fn start_of_path(outline: &Outline<'_>, last: usize) -> usize {
    let mut start = last;
    while start >= 2 && outline.text_before(start) == "." {
        start -= 2;
    }
    start
}
