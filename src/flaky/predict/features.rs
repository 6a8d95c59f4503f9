//! What a model sees of a test: its words, its lines of code and its count of keywords.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// The learner's time grows with every word, and rare ones that go with neither class add little.
const MOST_WORDS: usize = 1000;

const STOP_WORDS: &str = "a an and are as at be by in is it of on or that the this to was with";

const JAVA_KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do \
    double else enum extends final finally float for goto if implements import instanceof int interface long native \
    new package private protected public return short static strictfp super switch synchronized this throw throws \
    transient try void volatile while";
const RUST_KEYWORDS: &str = "as async await break const continue crate dyn else enum extern false fn for if impl in \
    let loop match mod move mut pub ref return self Self static struct super trait true type unsafe use where while";
const PYTHON_KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else \
    except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

static IDENTIFIER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\w+").expect("the pattern is valid"));

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Feature {
    Lines,
    Keywords,
    Word(String),
    /// A word of the code under test.
    CoveredWord(String),
}

impl Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lines => f.write_str("(lines of code)"),
            Self::Keywords => f.write_str("(keyword count)"),
            Self::Word(word) => f.write_str(word),
            Self::CoveredWord(word) => write!(f, "{word} (covered code)"),
        }
    }
}

/// The features of one test. Those that aren't here are zero.
pub(super) type Description = BTreeMap<Feature, f32>;

pub(crate) fn describe(language: &str, body: &str, code_under_test: &str) -> Description {
    let keywords: BTreeSet<&str> = keywords_of(language)
        .iter()
        .flat_map(|list| list.split(' '))
        .collect();
    let keywords = IDENTIFIER
        .find_iter(body)
        .filter(|name| keywords.contains(name.as_str()))
        .count();
    let lines = body.lines().filter(|line| !line.trim().is_empty()).count();
    let words = words(body)
        .into_iter()
        .map(Feature::Word)
        .chain(words(code_under_test).into_iter().map(Feature::CoveredWord));
    words
        .map(|word| (word, 1.0))
        .chain([
            (Feature::Lines, lines as f32),
            (Feature::Keywords, keywords as f32),
        ])
        .collect()
}

/// A language without a list of its own gets all three, which hold most keywords of most languages.
fn keywords_of(language: &str) -> &'static [&'static str] {
    match language.to_ascii_lowercase().as_str() {
        "java" => &[JAVA_KEYWORDS],
        "rust" => &[RUST_KEYWORDS],
        "python" => &[PYTHON_KEYWORDS],
        _ => &[JAVA_KEYWORDS, RUST_KEYWORDS, PYTHON_KEYWORDS],
    }
}

/// Runs of letters, split where the case changes: `parseHTTPReply_2` is `parse`, `http` and `reply`.
fn words(text: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for run in text
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|run| !run.is_empty())
    {
        let letters: Vec<(usize, char)> = run.char_indices().collect();
        let mut start = 0;
        for (index, &[(_, before), (offset, letter)]) in letters.array_windows().enumerate() {
            let lower_follows = letters
                .get(index + 2)
                .is_some_and(|(_, next)| next.is_lowercase());
            if letter.is_uppercase() && (!before.is_uppercase() || lower_follows) {
                words.insert(run[start..offset].to_lowercase());
                start = offset;
            }
        }
        words.insert(run[start..].to_lowercase());
    }
    for stop_word in STOP_WORDS.split(' ') {
        words.remove(stop_word);
    }
    words
}

/// The features to learn from: the two counts, and the words that go most with one class, by χ².
pub(super) fn choose(tests: &[(&Description, bool)]) -> Vec<Feature> {
    let mut counts: BTreeMap<&Feature, [f64; 2]> = BTreeMap::new();
    for &(description, flaky) in tests {
        for word in description
            .keys()
            .filter(|feature| !matches!(feature, Feature::Lines | Feature::Keywords))
        {
            counts.entry(word).or_default()[usize::from(flaky)] += 1.0;
        }
    }
    let all = tests.len() as f64;
    let flaky_share = tests.iter().filter(|(_, flaky)| *flaky).count() as f64 / all;
    // But for a factor that all words share.
    let chi_square = |[other, flaky]: [f64; 2]| {
        let with = other + flaky;
        (2.0..all)
            .contains(&with)
            .then(|| (flaky - with * flaky_share).powi(2) / (with * (all - with)))
    };
    let mut words: Vec<_> = counts
        .into_iter()
        .filter_map(|(word, counts)| Some((chi_square(counts)?, word)))
        .collect();
    words.sort_by(|a, b| b.0.total_cmp(&a.0));
    let words = words
        .into_iter()
        .take(MOST_WORDS)
        .map(|(_, word)| word.clone());
    [Feature::Lines, Feature::Keywords]
        .into_iter()
        .chain(words)
        .collect()
}

/// The values of `features` for one test.
pub(super) fn row(features: &[Feature], description: &Description) -> Vec<f32> {
    features
        .iter()
        .map(|feature| description.get(feature).copied().unwrap_or(0.0))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_split_by_case_in_any_script() {
        let found = words("parseHTTPReply_2(theURL, MAX_WAIT) // größeÄndern 待つ");
        let found: Vec<&str> = found.iter().map(String::as_str).collect();
        assert_eq!(
            found,
            [
                "größe", "http", "max", "parse", "reply", "url", "wait", "ändern", "待つ"
            ]
        );
    }

    #[test]
    fn keywords_are_whole_names_of_the_tests_own_language() {
        let body = "let new_one = 1;\n\n  \nif loop_count { return new }";
        let counts = |language| {
            row(
                &[Feature::Lines, Feature::Keywords],
                &describe(language, body, "while x\ny"),
            )
        };
        assert_eq!(
            [counts("rust"), counts("Java"), counts("go")],
            [[2.0, 3.0], [2.0, 3.0], [2.0, 4.0]]
        );
    }

    #[test]
    fn words_of_one_test_or_of_all_are_not_learnt() {
        let tests =
            ["x sleep once", "x sleep both", "x both", "x"].map(|body| describe("java", body, ""));
        let chosen = choose(
            &tests
                .iter()
                .zip([true, true, false, false])
                .collect::<Vec<_>>(),
        );
        assert_eq!(
            chosen[2..],
            [Feature::Word("sleep".into()), Feature::Word("both".into())]
        );
    }
}
