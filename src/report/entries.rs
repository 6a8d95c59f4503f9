//! What a report lists beside its figures: rules, sites and tests.

use serde::Serialize;

use crate::coverage::{
    Criterion, Engine, Fate, MeasuredTest, Measurement, Provenance, Scope, Variant,
};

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
        let sites = Sites::count(variant.sites.iter().map(|site| &site.fate));
        Self {
            name: variant.name.clone(),
            engine: variant.engine,
            sites,
        }
    }
}

impl Sites {
    pub fn count<'f>(fates: impl Iterator<Item = &'f Fate>) -> Self {
        let mut sites = Self::default();
        for fate in fates {
            sites.found += 1;
            match fate {
                Fate::Rewritten => sites.rewritten += 1,
                Fate::Skipped(_) | Fate::Ignored(_) => sites.skipped += 1,
                Fate::Reverted(_) => sites.reverted += 1,
            }
            sites.ignored += usize::from(matches!(fate, Fate::Ignored(_)));
        }
        sites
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

    /// `None` for a site that was rewritten.
    pub fn new(path: &str, line: u32, rule: &str, fate: &Fate) -> Option<Self> {
        let (fate, reason) = match fate {
            Fate::Rewritten => return None,
            Fate::Skipped(reason) => ("skipped", reason),
            Fate::Ignored(reason) => ("ignored", reason),
            Fate::Reverted(reason) => (Self::REVERTED, reason),
        };
        Some(Self {
            path: path.into(),
            line,
            rule: rule.into(),
            fate,
            reason: reason.clone(),
        })
    }

    pub fn all(measurement: &Measurement) -> Vec<Self> {
        let mut all = Vec::new();
        for variant in &measurement.variants {
            for site in &variant.sites {
                all.extend(Self::new(
                    &measurement.files[site.file].path,
                    site.place.line,
                    &variant.name,
                    &site.fate,
                ));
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
    pub failing_invocations: u32,
    /// The message of its last failure.
    pub failure: Option<String>,
    pub seconds: Option<f64>,
    /// Under `--reuse`, whether its result is from the store.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reused: Option<bool>,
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
            failing_invocations: test.failing_invocations,
            failure: test.failure.clone(),
            seconds: test.seconds,
            reused: test.provenance.as_ref().map(|it| *it == Provenance::Reused),
        }
    }
}

/// An element that some rounds cover and others don't.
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
