//! Reads an earlier `report.json`, for the gate on new findings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::coverage::CaseId;
use crate::error::{Error, IoContext, Result};
use crate::files::{read_text, require_version};
use crate::fragility::{KnownCases, Policy};

pub(super) const JSON_FILE: &str = "report.json";

/// Of `report.json`, of all that `--json` prints, and of the summaries in the store.
pub(crate) const FORMAT_VERSION: u32 = 1;

const ADVICE: &str = "write one with `firmcov run --out DIR`, without --no-new-findings";

/// What tells a report from other JSON, in any version.
#[derive(Deserialize)]
struct Header {
    format_version: u32,
}

#[derive(Deserialize)]
struct EarlierReport {
    diff: bool,
    shard: Option<IgnoredAny>,
    findings: Vec<Listed>,
    flakily_tried: Vec<Listed>,
    untried_cases: Option<Vec<Listed>>,
    #[serde(default)]
    latent_ids: BTreeSet<CaseId>,
    accepted_ids: Option<BTreeSet<CaseId>>,
}

#[derive(Deserialize)]
struct Listed {
    /// The first release gave none.
    id: Option<CaseId>,
}

/// The report that `path` stands for, which may be its folder.
pub(crate) fn earlier_file(path: &Path) -> PathBuf {
    if path.is_dir() {
        path.join(JSON_FILE)
    } else {
        path.to_owned()
    }
}

/// `policy`, with what its earlier report knows in place of the path to that report.
pub(crate) fn with_known_cases(policy: &Policy) -> Result<Policy> {
    let mut policy = policy.clone();
    if let Some(path) = policy.gates.no_new_findings.take() {
        policy.known_cases = Some(read(&earlier_file(&path))?);
    }
    Ok(policy)
}

fn read(file: &Path) -> Result<KnownCases> {
    let name = file.display().to_string();
    if !file.is_file() {
        return Err(Error::input(format!(
            "there is no earlier report at {name}; {ADVICE}"
        )));
    }
    Ok(KnownCases {
        ids: known_ids(&name, &read_text(file)?)?,
        file: Some(file.canonicalize().on("read", file)?),
    })
}

fn known_ids(name: &str, text: &str) -> Result<BTreeSet<CaseId>> {
    let refusal = |flaw: &str| Error::input(format!("{name} {flaw}; {ADVICE}"));
    let foreign = |cause: serde_json::Error| {
        refusal(&format!("is no {JSON_FILE} of `firmcov run` ({cause})")).caused_by(cause)
    };
    let header: Header = serde_json::from_str(text).map_err(foreign)?;
    require_version(name, header.format_version, FORMAT_VERSION)?;
    let report: EarlierReport = serde_json::from_str(text).map_err(foreign)?;

    if let Some(ids) = report.accepted_ids {
        return Ok(ids);
    }
    let Some(cases) = report.untried_cases else {
        return Err(Error::input(format!(
            "{name} has no ids of cases, as it comes from an earlier release or from imported \
             coverage; measure the earlier commit again, with `firmcov run --out DIR`"
        )));
    };
    if report.diff {
        return Err(refusal(
            "was made with --diff, so it lacks the findings of unchanged lines",
        ));
    }
    if report.shard.is_some() {
        return Err(refusal(
            "is a shard's, so it calls untried what other shards try",
        ));
    }
    let listed = [cases, report.findings, report.flakily_tried];
    let mut ids = report.latent_ids;
    for case in listed.into_iter().flatten() {
        let id = case
            .id
            .ok_or_else(|| refusal("lists a case without its id"))?;
        ids.insert(id);
    }
    Ok(ids)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_that_would_give_a_wrong_verdict_is_refused() {
        let report = |more: &str| {
            format!(r#"{{"format_version": 1, "findings": [], "flakily_tried": [], {more}}}"#)
        };
        let refused = [
            (String::new(), "is no report.json"),
            ("[1, 2]".into(), "is no report.json"),
            (r#"{"version": "2.1.0"}"#.into(), "is no report.json"),
            (r#"{"format_version": 1}"#.into(), "is no report.json"),
            (r#"{"format_version": 1, "diff"#.into(), "is no report.json"),
            (r#"{"format_version": 9}"#.into(), "version 9"),
            (
                include_str!("../../tests/formats/report-1.json").into(),
                "an earlier release",
            ),
            (report(r#""diff": true, "untried_cases": []"#), "--diff"),
            (
                report(r#""diff": false, "untried_cases": [], "shard": "0/2""#),
                "a shard's",
            ),
            (
                report(r#""diff": false, "untried_cases": [{}]"#),
                "without its id",
            ),
        ];
        for (text, reason) in refused {
            let error = known_ids("old.json", &text).unwrap_err().to_string();
            assert!(error.contains("old.json"), "{error}");
            assert!(error.contains(reason), "{error}");
        }
    }
}
