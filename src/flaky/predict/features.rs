//! What a model sees of a test: its words, its lines of code and its count of keywords.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// The learner's time grows with every word, and rare ones that go with neither class add little.
const MOST_WORDS: usize = 1000;

const STOP_WORDS: &str = "a an and are as at be by in is it of on or that the this to was with";

const JAVA_KEYWORDS: &str = "abstract assert boolean break byte case catch char class const \
    continue default do double else enum extends final finally float for goto if implements import \
    instanceof int interface long native new package private protected public return short static \
    strictfp super switch synchronized this throw throws transient try void volatile while";
const RUST_KEYWORDS: &str = "as async await break const continue crate dyn else enum extern false \
    fn for if impl in let loop match mod move mut pub ref return self Self static struct super \
    trait true type unsafe use where while";
const PYTHON_KEYWORDS: &str = "False None True and as assert async await break class continue def \
    del elif else except finally for from global if import in is lambda nonlocal not or pass raise \
    return try while with yield";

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

/// The features of one test. Those that aren't here are zero.
pub(super) type Description = BTreeMap<Feature, f32>;

pub(super) struct Labelled<'a> {
    pub description: &'a Description,
    pub is_flaky: bool,
}

pub(crate) fn describe(language: &str, body: &str, code_under_test: &str) -> Description {
    let keywords = keywords_of(language);
    let keyword_count = IDENTIFIER
        .find_iter(body)
        .filter(|name| keywords.contains(name.as_str()))
        .count();
    let lines = body.lines().filter(|line| !line.trim().is_empty()).count();

    let mut description = Description::new();
    description.insert(Feature::Lines, lines as f32);
    description.insert(Feature::Keywords, keyword_count as f32);
    for word in words(body) {
        description.insert(Feature::Word(word), 1.0);
    }
    for word in words(code_under_test) {
        description.insert(Feature::CoveredWord(word), 1.0);
    }
    description
}

/// A language without a list of its own gets all three, which hold most keywords of most languages.
fn keywords_of(language: &str) -> BTreeSet<&'static str> {
    let lists: &[&str] = match language.to_ascii_lowercase().as_str() {
        "java" => &[JAVA_KEYWORDS],
        "rust" => &[RUST_KEYWORDS],
        "python" => &[PYTHON_KEYWORDS],
        _ => &[JAVA_KEYWORDS, RUST_KEYWORDS, PYTHON_KEYWORDS],
    };
    lists.iter().flat_map(|list| list.split(' ')).collect()
}

/// Runs of letters, split where the case changes: `parseHTTPReply_2` has `parse`, `http`, `reply`.
fn words(text: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for run in text.split(|letter: char| !letter.is_alphabetic()) {
        if run.is_empty() {
            continue;
        }
        let letters: Vec<char> = run.chars().collect();
        let mut start = 0;
        for (index, (offset, _)) in run.char_indices().enumerate() {
            if begins_another_word(&letters, index) {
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

/// In `parseHTTPReply`, `H` does because it follows lower case, and `R` because lower case follows.
fn begins_another_word(letters: &[char], index: usize) -> bool {
    if index == 0 || !letters[index].is_uppercase() {
        return false;
    }
    let lower_case_follows = letters
        .get(index + 1)
        .is_some_and(|next| next.is_lowercase());
    lower_case_follows || !letters[index - 1].is_uppercase()
}

/// In how many tests a word stands.
#[derive(Default)]
struct Frequency {
    tests: f64,
    flaky_tests: f64,
}

/// The features to learn from: the two counts, and the words that go most with one class, by χ².
pub(super) fn choose(tests: &[Labelled]) -> Vec<Feature> {
    let mut chosen = vec![Feature::Lines, Feature::Keywords];

    let mut frequencies: BTreeMap<&Feature, Frequency> = BTreeMap::new();
    for test in tests {
        for feature in test.description.keys() {
            if !chosen.contains(feature) {
                let frequency = frequencies.entry(feature).or_default();
                frequency.tests += 1.0;
                frequency.flaky_tests += f64::from(test.is_flaky);
            }
        }
    }

    let all = tests.len() as f64;
    let flaky_share = tests.iter().filter(|test| test.is_flaky).count() as f64 / all;
    let mut weighed = Vec::new();
    for (word, frequency) in frequencies {
        // A word of one test, or of all, teaches nothing.
        if frequency.tests < 2.0 || frequency.tests == all {
            continue;
        }
        // This is χ², but for a factor that all words share.
        let excess = frequency.flaky_tests - frequency.tests * flaky_share;
        let chi_square = excess.powi(2) / (frequency.tests * (all - frequency.tests));
        weighed.push((word, chi_square));
    }
    weighed.sort_by(|(_, one), (_, other)| other.total_cmp(one));

    for (word, _) in weighed.into_iter().take(MOST_WORDS) {
        chosen.push(word.clone());
    }
    chosen
}

/// The values of `features` for one test.
pub(super) fn values(features: &[Feature], description: &Description) -> Vec<f32> {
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
        assert_eq!(
            Vec::from_iter(found).join(" "),
            "größe http max parse reply url wait ändern 待つ"
        );
    }

    #[test]
    fn keywords_are_whole_names_of_the_tests_own_language() {
        let body = "let new_one = 1;\n\n  \nif loop_count { return new }";
        for (language, keywords) in [("rust", 3.0), ("Java", 3.0), ("go", 4.0)] {
            let description = describe(language, body, "while x\ny");
            assert_eq!(description[&Feature::Lines], 2.0);
            assert_eq!(description[&Feature::Keywords], keywords, "{language}");
        }
    }

    #[test]
    fn words_of_one_test_or_of_all_are_not_learnt() {
        let descriptions =
            ["x sleep once", "x sleep both", "x both", "x"].map(|body| describe("java", body, ""));
        let mut tests = Vec::new();
        for (description, is_flaky) in descriptions.iter().zip([true, true, false, false]) {
            tests.push(Labelled {
                description,
                is_flaky,
            });
        }
        assert_eq!(
            choose(&tests)[2..],
            [Feature::Word("sleep".into()), Feature::Word("both".into())]
        );
    }
}
