//! The report as one page that needs no network. Its data is JSON, which its script only ever shows
//! as text.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::case_entries::CaseEntry;
use super::listing::{LineFacts, Listing};
use super::prose::Paragraph;
use super::result::Report;

pub(super) const STYLE: &str = include_str!("page/style.css");
const SCRIPTS: [&str; 5] = [
    include_str!("page/parts.js"),
    include_str!("page/charts.js"),
    include_str!("page/cases.js"),
    include_str!("page/source.js"),
    include_str!("page/overview.js"),
];

pub(super) fn page(report: &Report) -> String {
    let mut data = block("overview", &overview(report));
    // Each source is a block of its own, which isn't parsed until it is opened.
    for (index, listing) in report.listings.iter().enumerate() {
        let source = source(listing, &report.cases_by_file[index]);
        data += &block(&format!("source-{index}"), &source);
    }
    let script = SCRIPTS.concat();
    format!(
        include_str!("page/page.html"),
        style = STYLE,
        data = data,
        script = script
    )
}

/// Without a `<`, nothing in the JSON can end its element.
pub(super) fn block(id: &str, data: &Value) -> String {
    format!(
        "<script type=\"application/json\" id=\"{id}\">{}</script>\n",
        data.to_string().replace('<', r"\u003c")
    )
}

fn overview(report: &Report) -> Value {
    let analysis = &report.analysis;
    let mut files = Vec::new();
    for file in &analysis.files {
        let mut criteria = Map::new();
        for (criterion, figures) in &file.criteria {
            let shown = json!({
                "total": figures.count.total,
                "coverage": figures.coverage,
                "fragility": analysis.fragility(figures),
                "firm": figures.firm,
            });
            criteria.insert(criterion.to_string(), shown);
        }
        files.push(json!({"path": file.path, "criteria": criteria, "cases": file.cases}));
    }
    let gates = report.gates.iter().map(|verdict| {
        let Paragraph { head, details } = report.gate_summary(verdict);
        json!({"holds": verdict.holds, "head": head, "details": details, "steps": verdict.steps()})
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
        "diff": report.diff,
        "cases": analysis.cases,
        "doubtful": report.findings.doubtful,
        "ignoredCases": report.ignored_cases,
        "files": files,
        "rules": report.rules,
        "findings": report.findings.untried,
        "flakilyTried": report.findings.flakily_tried,
        "gates": gates.collect::<Vec<_>>(),
        "remarks": report.remarks(),
        "tests": tests.collect::<Vec<_>>(),
        "repair": report.repair,
        "setAside": report.set_aside,
        "unmeasured": report.unmeasured,
        "unbuilt": report.unbuilt,
        "unbuiltFiles": report.unbuilt_files,
        "generated": report.generated,
        "ignored": report.ignored,
        "trend": trend(report),
        "discovery": report.discovery,
    })
}

/// The stored runs, and then this one. A run of changed lines isn't comparable with them.
fn trend(report: &Report) -> Vec<Value> {
    let mut runs = Vec::new();
    for run in &report.trend {
        runs.push(json!({
            "time": run.time,
            "commit": run.commit,
            "criteria": run.summary["criteria"],
            "cases": run.summary["cases"],
        }));
    }
    if !report.diff {
        let summary = report.summary();
        runs.push(json!({"criteria": summary["criteria"], "cases": summary["cases"]}));
    }
    runs
}

/// Neighbouring lines mostly have the same tests, so each list of tests is written once.
fn source(listing: &Listing, cases: &[CaseEntry]) -> Value {
    let lacking = cases.iter().filter(|case| case.state.is_lacking());
    let lines_lacking_a_case: HashSet<u32> = lacking.map(|case| case.line).collect();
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
            state(facts, lines_lacking_a_case.contains(line)),
            list,
            facts.test_count,
            facts.gaps
        ]));
    }
    let cases: Vec<Value> = cases
        .iter()
        .map(|case| json!([case.line, case.state, case.action, case.reason]))
        .collect();
    json!({"text": listing.text, "lines": lines, "lists": lists, "cases": cases})
}

fn state(facts: &LineFacts, lacks_a_case: bool) -> &'static str {
    if !facts.hit {
        "uncovered"
    } else if facts.unstable {
        "unstable"
    } else if facts.flaky {
        "flaky"
    } else if lacks_a_case || !facts.gaps.is_empty() {
        "partial"
    } else {
        "covered"
    }
}
