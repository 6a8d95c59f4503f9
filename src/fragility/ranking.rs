//! The order of findings: first those that are likeliest to be a gap which a test can close.

use std::collections::HashMap;

use super::Finding;

/// Puts a doubtful finding behind the first few of every function.
const DOUBT: usize = 5;

/// Whether a case is of a kind that often can't happen. `function` is the source of the function that holds it.
pub(super) fn is_doubtful(message: &str, function: &str) -> bool {
    let quotes: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let [first, .., case] = quotes[..] else {
        return false;
    };
    let words = |code| {
        str::split(code, |letter: char| {
            !letter.is_alphanumeric() && letter != '_'
        })
    };
    let signature = || words(function.split('{').next().unwrap_or_default());

    let is_at_limit_of_type = words(case).any(|word| ["MAX", "MAX_VALUE"].contains(&word));
    // All callers of a private method are in sight, and mostly have checked already.
    let checked = case
        .strip_suffix(" == null")
        .or(case.strip_suffix(" != null"));
    let is_defensive = checked.is_some_and(|name| {
        ["private", name]
            .iter()
            .all(|&it| signature().any(|word| word == it))
    });
    // As in "`b` is never true after `a && !b` was true".
    let conditions =
        |guard| str::split(guard, ['&', '|']).map(|it| it.trim_matches([' ', '!', '(', ')']));
    let asks_again = message.contains("` was ")
        && conditions(first)
            .any(|again| !again.is_empty() && conditions(case).any(|earlier| earlier == again));
    is_at_limit_of_type || is_defensive || asks_again
}

/// Those of the `weakest` rule come first, as only they can lower the worst index. So do untried bounds and the
/// operands of flags, where an off-by-one or a dead condition hides from every plain criterion.
///
/// A finding falls for each that its function already has, and for each in the same words, so that the top is varied.
pub(super) fn rank(mut findings: Vec<Finding>, weakest: Option<&str>) -> Vec<Finding> {
    let first_rank = |finding: &Finding| {
        let leads = ["extract-boundary", "inline-flag"]
            .into_iter()
            .chain(weakest)
            .any(|rule| finding.is_of(rule));
        usize::from(!leads) + if finding.is_doubtful { DOUBT } else { 0 }
    };
    findings.sort_by_key(first_rank);
    let (mut by_function, mut by_message) = (HashMap::new(), HashMap::new());
    let count = |earlier: &mut usize| std::mem::replace(earlier, *earlier + 1);
    let with_rank = |finding: Finding| {
        let neighbours = count(
            by_function
                .entry((finding.path.clone(), finding.function.clone()))
                .or_default(),
        );
        let twins = count(by_message.entry(finding.message.clone()).or_default());
        (first_rank(&finding) + neighbours + twins, finding)
    };
    let mut ranked: Vec<(usize, Finding)> = findings.into_iter().map(with_rank).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, finding)| finding).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_known_kinds_of_noise_are_doubted() {
        let null = "`token == null || token.isEmpty()` is never true because of `token == null`";
        assert!(is_doubtful(null, "private boolean f(String token) { }"));
        assert!(!is_doubtful(null, "public boolean f(String token) { }"));
        assert!(!is_doubtful(
            null,
            "private boolean f() { String token = next(); }"
        ));
        assert!(is_doubtful(
            "`n >= u32::MAX` is never tried with `n == u32::MAX`",
            ""
        ));
        assert!(!is_doubtful(
            "`n >= MAX_TRIES` is never tried with `n == MAX_TRIES`",
            ""
        ));
        assert!(is_doubtful(
            "`has(x)` is never true after `stop && !has(x)` was true",
            ""
        ));
        assert!(!is_doubtful(
            "`has(y)` is never true after `stop && !has(x)` was true",
            ""
        ));
    }
}
