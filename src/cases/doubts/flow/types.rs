//! The sort of a written type.

use super::values::{Limits, Sequence, Sort};
use crate::language::Language;
use crate::syntax::{Facts, is_among};

pub(super) const INT: Limits = Limits::new(i32::MIN as i128, i32::MAX as i128);
pub(super) const LONG: Limits = Limits::new(i64::MIN as i128, i64::MAX as i128);
/// No target has a wider `usize`.
pub(super) const USIZE: Limits = Limits::new(0, u64::MAX as i128);

const JAVA_COLLECTIONS: &str = "ArrayDeque ArrayList CharSequence Collection Deque HashMap HashSet \
    LinkedHashMap LinkedHashSet LinkedList List Map Queue Set StringBuffer StringBuilder TreeMap \
    TreeSet";

pub(super) fn sort_of(written: &str, language: Language, facts: &Facts) -> Sort {
    let name = written.split('<').next().unwrap_or(written).trim();
    if facts.declares_type(name) && !written.ends_with(']') {
        return Sort::Other;
    }
    if let Some(limits) = limits_of(name, language) {
        return Sort::Integer(limits);
    }
    match language {
        Language::Java => match name {
            "var" => Sort::Unknown,
            "boolean" => Sort::Boolean,
            _ if name == "String" || written.ends_with(']') => Sort::Sequence(Sequence::Fixed),
            _ if is_among(name, JAVA_COLLECTIONS) => Sort::Sequence(Sequence::Shared),
            _ => Sort::Other,
        },
        Language::Rust => match without_reference(name) {
            "_" => Sort::Unknown,
            "bool" if name == "bool" => Sort::Boolean,
            inner if inner == "str" || inner.starts_with('[') => Sort::Sequence(Sequence::Growable),
            "String" | "Vec" | "VecDeque" => Sort::Sequence(Sequence::Growable),
            _ => Sort::Other,
        },
    }
}

pub(super) fn limits_of(name: &str, language: Language) -> Option<Limits> {
    Some(match (language, name) {
        (Language::Java, "byte") | (Language::Rust, "i8") => Limits::new(-0x80, 0x7F),
        (Language::Java, "short") | (Language::Rust, "i16") => Limits::new(-0x8000, 0x7FFF),
        (Language::Java, "char") | (Language::Rust, "u16") => Limits::new(0, 0xFFFF),
        (Language::Java, "int") | (Language::Rust, "i32") => INT,
        (Language::Java, "long") | (Language::Rust, "i64" | "isize") => LONG,
        (Language::Rust, "u8") => Limits::new(0, 0xFF),
        (Language::Rust, "u32") => Limits::new(0, u32::MAX.into()),
        (Language::Rust, "u64" | "usize") => USIZE,
        (Language::Rust, "u128") => Limits::new(0, i128::MAX),
        (Language::Rust, "i128") => Limits::UNKNOWN,
        (Language::Rust, "char") => Limits::new(0, char::MAX as i128),
        _ => return None,
    })
}

/// The `T` of `&'a mut T`.
pub(in crate::cases::doubts) fn without_reference(written: &str) -> &str {
    let Some(mut rest) = written.strip_prefix('&') else {
        return written;
    };
    if rest.starts_with('\'') {
        rest = rest.split_once(' ').map_or(rest, |(_, after)| after);
    }
    rest.trim_start().trim_start_matches("mut ").trim_start()
}
