//! What a team fixes about how coverage is judged: criteria, weights, gates and the scopes of
//! tests.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

use super::extensions::Extensions;
use super::{FragilityIndex, Indices, KnownCases};
use crate::coverage::{Criterion, MeasuredTest, Scope};
use crate::error::{Error, Result};

/// Each field but the last is the key or table of the same name in `firmcov.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Policy {
    /// Empty for all four.
    pub criteria: Vec<Criterion>,
    /// By rule. Empty for equal weights.
    pub weights: BTreeMap<String, f64>,
    pub gates: Gates,
    pub scopes: ScopeGlobs,
    /// What the report of [`Gates::no_new_findings`] lists, once it has been read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_cases: Option<KnownCases>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Gates {
    pub min: BTreeMap<Criterion, Percent>,
    pub min_firm: BTreeMap<Criterion, Percent>,
    /// Of coverage minus fragility.
    pub min_net: BTreeMap<Criterion, Percent>,
    pub max_fragility: BTreeMap<Criterion, Percent>,
    /// Of case coverage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_cases: Option<Percent>,
    /// An earlier `report.json`, or its folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_new_findings: Option<PathBuf>,
    /// The fragility index that gates and summaries use; `worst` if there is none.
    pub index: Option<String>,
}

/// Globs over test ids. They override the scope that the build tool suggests, and `integration`
/// wins over `unit`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ScopeGlobs {
    pub unit: Vec<String>,
    pub integration: Vec<String>,
}

/// A number from 0 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Percent(f64);

impl Percent {
    pub fn fraction(self) -> f64 {
        self.0 / 100.0
    }
}

impl TryFrom<f64> for Percent {
    type Error = Error;

    fn try_from(number: f64) -> Result<Self> {
        if !(0.0..=100.0).contains(&number) {
            return Err(Error::input(format!(
                "{number} is no percentage from 0 to 100"
            )));
        }
        Ok(Self(number))
    }
}

impl FromStr for Percent {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>();
        number
            .map_err(|_| Error::input(format!("`{text}` is no percentage from 0 to 100")))?
            .try_into()
    }
}

impl Policy {
    /// Refuses what a report on these rules would refuse, so that a slip doesn't cost a whole run.
    pub fn check(&self, rules: &[&str], extensions: &Extensions) -> Result<()> {
        self.indices(rules, &extensions.indices)?;
        extensions.criteria_after(&[])?;
        self.scopes.of(&[])?;
        Ok(())
    }

    pub fn indices(&self, rules: &[&str], own: &[Arc<dyn FragilityIndex>]) -> Result<Indices> {
        Indices::new(&self.weights, self.gates.index.as_deref(), rules, own)
    }

    /// Those asked for, and those that a gate needs.
    pub fn chosen_criteria(&self) -> Vec<Criterion> {
        let mut chosen = Criterion::ALL.to_vec();
        if !self.criteria.is_empty() {
            chosen.retain(|&it| self.criteria.contains(&it) || self.gates.limit(it));
        }
        chosen
    }
}

impl Gates {
    fn minima(&self) -> impl Iterator<Item = (&Criterion, &Percent)> {
        self.min.iter().chain(&self.min_firm).chain(&self.min_net)
    }

    fn have_minimum_for(&self, criterion: Criterion) -> bool {
        self.minima().any(|(&gated, _)| gated == criterion)
    }

    fn limit(&self, criterion: Criterion) -> bool {
        self.have_minimum_for(criterion) || self.max_fragility.contains_key(&criterion)
    }

    /// Remarks on gates that can't do what was probably meant.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for &criterion in self.max_fragility.keys() {
            if !self.have_minimum_for(criterion) && self.min_cases.is_none() {
                warnings.push(format!(
                    "--max-fragility for {criterion} has no minimum beside it, and fragility is \
                     lowest with no tests at all; add --min-firm {criterion}=PERCENT"
                ));
            }
        }
        let of_criteria = self.minima().map(|(criterion, &it)| (criterion.name(), it));
        let of_cases = self.min_cases.map(|limit| ("cases", limit));
        for (subject, Percent(limit)) in of_criteria.chain(of_cases) {
            if limit > 0.0 && limit < 1.0 {
                warnings.push(format!(
                    "the minimum for {subject} is {limit}%, less than one in a hundred; \
                     limits run to 100"
                ));
            }
        }
        warnings
    }
}

impl ScopeGlobs {
    /// The scope of each test, in order.
    pub fn of(&self, tests: &[MeasuredTest]) -> Result<Vec<Scope>> {
        let integration = compile(&self.integration)?;
        let unit = compile(&self.unit)?;
        let mut scopes = Vec::new();
        for test in tests {
            if integration.iter().any(|glob| glob.is_match(&test.id)) {
                scopes.push(Scope::Integration);
            } else if unit.iter().any(|glob| glob.is_match(&test.id)) {
                scopes.push(Scope::Unit);
            } else {
                scopes.push(test.scope);
            }
        }
        Ok(scopes)
    }

    /// A warning for each glob that matches none of `tests`.
    pub fn unmatched(&self, tests: &[MeasuredTest]) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for (key, globs) in [("unit", &self.unit), ("integration", &self.integration)] {
            for matcher in compile(globs)? {
                if !tests.iter().any(|test| matcher.is_match(&test.id)) {
                    let glob = matcher.glob();
                    warnings.push(format!(
                        "the {key} glob `{glob}` of [scopes] matches no test"
                    ));
                }
            }
        }
        Ok(warnings)
    }
}

fn compile(globs: &[String]) -> Result<Vec<GlobMatcher>> {
    let mut matchers = Vec::new();
    for glob in globs {
        let glob = GlobBuilder::new(glob)
            .backslash_escape(true)
            .build()
            .map_err(|cause| {
                Error::input(format!("[scopes] in firmcov.toml: {cause}")).caused_by(cause)
            })?;
        matchers.push(glob.compile_matcher());
    }
    Ok(matchers)
}
