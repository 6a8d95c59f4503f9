//! The answer of `flaky explain` as one page that needs no network. Its data is JSON, which its
//! script only ever shows as text.

use serde_json::{Value, json};

use super::explain as words;
use crate::flaky::explain::{Comparison, Explanation, Spread};
use crate::report::html::block;
use crate::text::line_range;

/// `page.html` has it, and it tells such a page from a file of the user's.
pub(crate) const SIGNATURE: &str = r#"<meta name="generator" content="firmcov flaky explain">"#;

const STYLES: [&str; 2] = [
    include_str!("../../page/style.css"),
    include_str!("style.css"),
];
const SCRIPTS: [&str; 5] = [
    include_str!("../../page/parts.js"),
    include_str!("../../page/charts.js"),
    include_str!("modules.js"),
    include_str!("plots.js"),
    include_str!("page.js"),
];

pub(crate) fn page(explanation: &Explanation) -> String {
    format!(
        include_str!("page.html"),
        style = STYLES.concat(),
        data = block("overview", &data(explanation)),
        script = SCRIPTS.concat()
    )
}

fn data(explanation: &Explanation) -> Value {
    let dispersion = &explanation.dispersion;
    let mut files = Vec::new();
    for file in &dispersion.files.groups {
        let lines = explanation.flaky_lines.get(&file.name).into_iter();
        let lines = lines.flatten().map(|it| line_range(it.line, it.last_line));
        files.push(json!({
            "path": file.name,
            "statements": file.statements,
            "flaky": file.flaky,
            "uncovered": file.uncovered,
            "lines": lines.collect::<Vec<_>>(),
        }));
    }

    let mut authors = Vec::new();
    if let (Some(last), Some(all)) = (&explanation.last_authors, &explanation.all_authors) {
        authors.push(of_authors("Last authors", words::BY_LAST_AUTHOR, last));
        authors.push(of_authors("All authors", words::BY_ANY_AUTHOR, all));
    }

    json!({
        "headline": words::headline(explanation),
        "flaky": explanation.flaky,
        "files": files,
        "places": [
            words::spread(words::BY_PLACE, "folder", &dispersion.folders),
            words::spread(words::BY_PLACE, "file", &dispersion.files),
        ],
        "withUncovered": {
            "question": words::WITH_UNCOVERED,
            "answers": words::with_uncovered(dispersion),
        },
        "authors": authors,
        "comparisons": explanation.comparisons.iter().map(comparison).collect::<Vec<_>>(),
        "leftOut": explanation.left_out,
    })
}

fn of_authors(title: &str, lead: &str, spread: &Spread) -> Value {
    json!({
        "title": title,
        "verdict": words::spread(lead, "author", spread),
        "groups": spread.groups,
    })
}

fn comparison(comparison: &Comparison) -> Value {
    let worded = words::WordedComparison::of(comparison);
    json!({
        "measure": comparison.measure,
        "title": worded.title,
        "verdict": worded.verdict,
        "figures": worded.figures,
        "unit": worded.unit,
        "flaky": comparison.flaky.size,
        "robust": comparison.robust.size,
        "bins": comparison.histogram,
    })
}
