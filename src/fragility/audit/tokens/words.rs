//! Cutting a list of tokens by its brackets, and making it readable again.

/// The parts of `words` between those of `separators` that no bracket encloses.
pub(crate) fn split<'w, 'a>(words: &'w [&'a str], separators: &[&str]) -> Vec<&'w [&'a str]> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (index, word) in words.iter().enumerate() {
        depth += change_of_depth(word);
        if depth == 0 && separators.contains(word) {
            parts.push(&words[start..index]);
            start = index + 1;
        }
    }
    parts.push(&words[start..]);
    parts
}

/// What is inside, if one pair of parentheses encloses all of `words`. `(a) && (b)` has none.
pub(super) fn inside_parentheses<'w, 'a>(words: &'w [&'a str]) -> Option<&'w [&'a str]> {
    let ["(", inside @ .., ")"] = words else {
        return None;
    };
    let mut depth = 0;
    for word in inside {
        depth += change_of_depth(word);
        if depth < 0 {
            return None;
        }
    }
    Some(inside)
}

fn change_of_depth(word: &str) -> i32 {
    match word {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// Tokens that were joined by spaces, spaced as people write them.
pub(crate) fn readable(code: &str) -> String {
    const SPACED: [&str; 11] = [
        " . ", " :: ", " (", "( ", " )", " ,", " :", " [", "[ ", " ]", "! ",
    ];

    let mut code = code.to_owned();
    for spaced in SPACED {
        code = code.replace(spaced, spaced.trim());
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_separator_inside_brackets_does_not_split() {
        let words = ["f", "(", "a", ",", "b", ")", ",", "c"];
        assert_eq!(split(&words, &[","]), [&words[..6], &words[7..]]);
    }

    #[test]
    fn code_is_spaced_as_people_write_it() {
        assert_eq!(readable("! a . f ( b [ 0 ] , c )"), "!a.f(b[0], c)");
    }
}
