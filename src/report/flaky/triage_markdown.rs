//! The answer of `triage` as a comment on a pull request.

use super::triage::{TESTS_SHOWN, signature_of, summary_lines, warnings};
use crate::flaky::triage::{Cluster, Triage, TriageVerdict};
use crate::report::markdown::{as_many_as_fit, escape};
use crate::text::{counted, some_of};

pub(crate) const OPENING: &str = "## Test triage: ";

/// Two such lists stay well under GitHub's limit of 65,536 characters.
const LONGEST_LIST: usize = 24_000;

pub(crate) fn comment(triage: &Triage) -> String {
    let verdict = match triage.verdict {
        TriageVerdict::Pass => "pass",
        TriageVerdict::Regression => "regression",
    };
    let mut blocks = vec![
        format!("{OPENING}{verdict}"),
        escape(&triage.why.to_string()),
    ];
    for warning in warnings(triage) {
        blocks.push(format!("> **Warning:** {}", escape(&warning)));
    }

    let (noise, regressions): (Vec<&Cluster>, Vec<&Cluster>) = triage
        .clusters
        .iter()
        .partition(|cluster| cluster.verdict == TriageVerdict::Pass);
    if !regressions.is_empty() {
        blocks.extend(["### Regressions".to_owned(), list(&regressions)]);
    }
    if !noise.is_empty() {
        let clusters = counted(noise.len(), "cluster");
        blocks.push(format!("<details><summary>Noise: {clusters}</summary>"));
        blocks.extend([list(&noise), "</details>".to_owned()]);
    }

    let [baseline, job] = summary_lines(triage);
    blocks.push(format!("Baseline: {baseline}. This job: {job}."));
    blocks.join("\n\n") + "\n"
}

fn list(clusters: &[&Cluster]) -> String {
    let mut items = as_many_as_fit(clusters.iter().map(|it| item(it)), LONGEST_LIST);
    if items.len() < clusters.len() {
        let more = clusters.len() - items.len();
        items.push(format!("- and {more} more, which `--json` lists"));
    }
    items.join("\n")
}

fn item(cluster: &Cluster) -> String {
    format!(
        "- {} ({})\n  - {}\n  - In {}",
        escape(&cluster.example),
        signature_of(cluster),
        escape(&cluster.why.to_string()),
        escape(&some_of(cluster.tests.iter().cloned(), TESTS_SHOWN))
    )
}
