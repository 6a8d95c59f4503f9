//! What a report lists beside its figures: rules, tests, and all that was left out.

use serde::Serialize;

use crate::coverage::{ChangedLines, Criterion, Engine, Fate, MeasuredTest, Measurement, Scope, Unmeasured, Variant};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct RuleEntry {
    pub name: String,
    pub engine: Engine,
    pub sites: Sites,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Sites {
    pub found: usize,
    pub rewritten: usize,
    pub skipped: usize,
    /// Of the skipped.
    pub ignored: usize,
    pub reverted: usize,
}

impl RuleEntry {
    pub fn of(variant: &Variant) -> Self {
        let mut sites = Sites { found: variant.sites.len(), ..Sites::default() };
        for site in &variant.sites {
            match site.fate {
                Fate::Rewritten => sites.rewritten += 1,
                Fate::Skipped(_) | Fate::Ignored(_) => sites.skipped += 1,
                Fate::Reverted(_) => sites.reverted += 1,
            }
            sites.ignored += usize::from(matches!(site.fate, Fate::Ignored(_)));
        }
        Self { name: variant.name.clone(), engine: variant.engine, sites }
    }
}

/// A site that wasn't rewritten.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct SetAside {
    pub path: String,
    pub line: u32,
    pub rule: String,
    pub fate: &'static str,
    pub reason: String,
}

impl SetAside {
    pub const REVERTED: &str = "reverted";

    pub fn all(measurement: &Measurement) -> Vec<Self> {
        let mut all = Vec::new();
        for variant in &measurement.variants {
            for site in &variant.sites {
                let (fate, reason) = match &site.fate {
                    Fate::Rewritten => continue,
                    Fate::Skipped(reason) => ("skipped", reason),
                    Fate::Ignored(reason) => ("ignored", reason),
                    Fate::Reverted(reason) => (Self::REVERTED, reason),
                };
                let (path, line) = (measurement.files[site.file].path.clone(), site.place.line);
                all.push(Self { path, line, rule: variant.name.clone(), fate, reason: reason.clone() });
            }
        }
        all.sort();
        all
    }
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct TestEntry {
    pub id: String,
    pub flaky: bool,
    pub evidence: Vec<String>,
    pub scope: Scope,
    pub passes: usize,
    pub failures: u32,
    /// The message of its last failure.
    pub failure: Option<String>,
    pub seconds: Option<f64>,
}

impl TestEntry {
    pub fn of(test: &MeasuredTest, scope: Scope) -> Self {
        Self {
            id: test.id.clone(),
            flaky: test.is_flaky(),
            evidence: test.evidence.clone(),
            scope,
            passes: test.passes.len(),
            failures: test.failures,
            failure: test.failure.clone(),
            seconds: test.seconds,
        }
    }
}

/// An element that some reruns cover and others don't.
#[derive(Clone, Debug, Serialize)]
pub(super) struct UnstableElement {
    pub path: String,
    pub line: u32,
    pub criterion: Criterion,
    /// The start of its source.
    pub code: String,
    /// The outcome or value that it stands for, where there are two.
    pub value: Option<bool>,
}

/// Under `--diff`, only what the change touches.
pub(super) fn unmeasured(measurement: &Measurement, changed: Option<&ChangedLines>) -> Vec<Unmeasured> {
    let is_judged = |code: &&Unmeasured| match changed {
        None => true,
        Some(changed) if code.unparsed => changed.touches_file(&code.path),
        Some(changed) => changed.touches(&code.path, code.line, code.line + code.lines.saturating_sub(1)),
    };
    measurement.unmeasured.iter().filter(is_judged).cloned().collect()
}
