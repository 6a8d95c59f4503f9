//! The report as one page that needs no network. Its data is JSON, which its script only ever shows as text.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::Report;
use super::listing::{Facts, Listing};
use super::prose::Paragraph;

const STYLE: &str = include_str!("page/style.css");
const SCRIPTS: [&str; 4] = [
    include_str!("page/parts.js"),
    include_str!("page/charts.js"),
    include_str!("page/source.js"),
    include_str!("page/overview.js"),
];

pub(super) fn page(report: &Report) -> String {
    // Each source is a block of its own, which isn't parsed until it is opened.
    let sources = report
        .listings
        .iter()
        .enumerate()
        .map(|(at, listing)| block(&format!("source-{at}"), &source(listing)));
    let data: String = [block("overview", &overview(report))]
        .into_iter()
        .chain(sources)
        .collect();
    let script = SCRIPTS.concat();
    format!(
        include_str!("page/page.html"),
        style = STYLE,
        data = data,
        script = script
    )
}

/// Without a `<`, nothing in the JSON can end its element.
fn block(id: &str, data: &Value) -> String {
    format!(
        "<script type=\"application/json\" id=\"{id}\">{}</script>\n",
        data.to_string().replace('<', r"\u003c")
    )
}

fn overview(report: &Report) -> Value {
    let analysis = &report.analysis;
    let files = analysis.files.iter().map(|file| {
        let criteria = file.criteria.iter().map(|(criterion, it)| {
            let (total, fragility) = (it.count.total, analysis.fragility(it));
            (
                criterion.to_string(),
                json!({"total": total, "coverage": it.coverage, "fragility": fragility, "firm": it.firm}),
            )
        });
        json!({"path": file.path, "criteria": criteria.collect::<Map<_, _>>()})
    });
    let gates = report.gates.iter().map(|verdict| {
        let Paragraph { head, details } = report.gate_paragraph(verdict);
        json!({"holds": verdict.holds, "head": head, "details": details})
    });
    let tests = report
        .tests
        .iter()
        .map(|test| json!({"id": test.id, "evidence": test.evidence}));
    json!({
        "headline": report.headline(),
        "index": analysis.index,
        "chosen": analysis.criteria.keys().collect::<Vec<_>>(),
        "criteria": analysis.criteria,
        "files": files.collect::<Vec<_>>(),
        "rules": report.rules,
        "findings": report.findings.untried,
        "flakilyTried": report.findings.flakily_tried,
        "gates": gates.collect::<Vec<_>>(),
        "remarks": report.remarks(),
        "tests": tests.collect::<Vec<_>>(),
        "repair": report.repair,
        "setAside": report.set_aside,
        "unmeasured": report.unmeasured,
        "trend": trend(report),
        "discovery": report.discovery,
    })
}

/// The stored runs, and then this one. A run of changed lines isn't comparable with them.
fn trend(report: &Report) -> Vec<Value> {
    let stored = report.trend.iter().map(
        |run| json!({"time": run.time, "commit": run.commit, "criteria": run.summary["criteria"]}),
    );
    stored
        .chain((!report.diff).then(|| json!({"criteria": report.summary()["criteria"]})))
        .collect()
}

/// Neighbouring lines mostly have the same tests, so each list of tests is written once.
fn source(listing: &Listing) -> Value {
    let mut lists: Vec<&[u32]> = Vec::new();
    let mut known: HashMap<&[u32], usize> = HashMap::new();
    let mut lines = Vec::new();
    for (line, facts) in &listing.lines {
        let list = *known.entry(&facts.tests).or_insert_with(|| {
            lists.push(&facts.tests);
            lists.len() - 1
        });
        lines.push(json!([
            line,
            state(facts),
            list,
            facts.test_count,
            facts.gaps
        ]));
    }
    json!({"text": listing.text, "lines": lines, "lists": lists})
}

fn state(facts: &Facts) -> &'static str {
    match facts {
        Facts { hit: false, .. } => "uncovered",
        Facts { unstable: true, .. } => "unstable",
        Facts { flaky: true, .. } => "flaky",
        Facts { gaps, .. } if !gaps.is_empty() => "partial",
        _ => "covered",
    }
}
