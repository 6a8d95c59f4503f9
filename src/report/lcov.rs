//! The original's coverage as an LCOV tracefile. Probes don't count executions, so each count is 0 or 1.

use std::collections::HashSet;

use super::listing::{Listing, covered_of};
use crate::text::printable;

pub(super) fn tracefile(listings: &[Listing]) -> String {
    let records = listings
        .iter()
        .filter(|listing| listing.line_counts()[1] > 0)
        .flat_map(record);
    records.map(|line| line + "\n").collect()
}

fn record(listing: &Listing) -> Vec<String> {
    let mut lines = vec!["TN:".to_owned(), format!("SF:{}", printable(&listing.path))];
    let totals = |kind: &str, [hit, found]: [usize; 2]| {
        [format!("{kind}F:{found}"), format!("{kind}H:{hit}")]
    };

    let mut names = HashSet::new();
    let mut entries = Vec::new();
    for (function, entered) in &listing.functions {
        // A name ends at a comma, and is a function's only key.
        let mut name = printable(&function.name).replace(',', ";");
        while !names.insert(name.clone()) {
            name = format!("{name}@{}", function.place.line);
        }
        lines.push(format!("FN:{},{name}", function.place.line));
        entries.push(format!("FNDA:{},{name}", u8::from(*entered)));
    }
    lines.extend(entries);
    lines.extend(totals(
        "FN",
        covered_of(listing.functions.iter().map(|&(_, entered)| entered)),
    ));

    for (line, facts) in listing.executable_lines() {
        for (branch, &taken) in facts.branches.iter().enumerate() {
            let count = if facts.hit {
                u8::from(taken).to_string()
            } else {
                "-".into()
            };
            lines.push(format!("BRDA:{line},0,{branch},{count}"));
        }
    }
    lines.extend(totals("BR", listing.branch_counts()));
    lines.extend(
        listing
            .executable_lines()
            .map(|(line, facts)| format!("DA:{line},{}", u8::from(facts.hit))),
    );
    lines.extend(totals("L", listing.line_counts()));
    lines.push("end_of_record".into());
    lines
}
