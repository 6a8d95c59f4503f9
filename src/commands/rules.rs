//! Looks over the rules at hand.

use crate::report::rules::RuleSummary;
use crate::rewrite::{RuleBook, try_examples};

pub(crate) fn summarise_rules(book: &RuleBook, tries_examples: bool) -> Vec<RuleSummary> {
    let mut summaries = Vec::new();
    for rule in &book.rules {
        let mut summary = RuleSummary::of(book, rule);
        if tries_examples {
            let results = try_examples(rule);
            summary.examples_tried = results.len();
            summary.faults = results.into_iter().filter_map(Result::err).collect();
        }
        summaries.push(summary);
    }
    summaries
}
