//! What a team fixes about how coverage is judged: criteria, weights, gates and the scopes of tests.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use super::{FragilityIndex, Indices};
use crate::coverage::{Criterion, MeasuredTest, Scope};
use crate::error::{Error, Result};

/// Each field is the key or table of the same name in `firmcov.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Policy {
    /// Empty for all four.
    pub criteria: Vec<Criterion>,
    /// By rule. Empty for equal weights.
    pub weights: BTreeMap<String, f64>,
    pub gates: Gates,
    pub scopes: Scopes,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Gates {
    pub min: BTreeMap<Criterion, Percent>,
    pub min_firm: BTreeMap<Criterion, Percent>,
    /// Of coverage minus fragility.
    pub min_net: BTreeMap<Criterion, Percent>,
    pub max_fragility: BTreeMap<Criterion, Percent>,
    /// The fragility index that gates and summaries use; `worst` if there is none.
    pub index: Option<String>,
}

/// Globs over test ids. They override the scope that the build tool suggests, and `integration` wins over `unit`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Scopes {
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
        let valid = (0.0..=100.0).contains(&number).then_some(Self(number));
        valid.ok_or_else(|| Error::input(format!("{number} is no percentage from 0 to 100")))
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
    pub fn check(&self, rules: &[&str], own_indices: &[Arc<dyn FragilityIndex>]) -> Result<()> {
        Indices::new(self, rules, own_indices)?;
        self.scopes.of(&[]).map(drop)
    }

    /// Those asked for, and those that a gate needs.
    pub fn chosen_criteria(&self) -> Vec<Criterion> {
        let Gates {
            min,
            min_firm,
            min_net,
            max_fragility,
            ..
        } = &self.gates;
        let gated = |criterion| {
            [min, min_firm, min_net, max_fragility]
                .iter()
                .any(|gate| gate.contains_key(&criterion))
        };
        let chosen = |&criterion: &Criterion| {
            self.criteria.is_empty() || self.criteria.contains(&criterion) || gated(criterion)
        };
        Criterion::ALL.into_iter().filter(chosen).collect()
    }
}

impl Gates {
    /// Remarks on gates that can't do what was probably meant.
    pub fn warnings(&self) -> Vec<String> {
        let minima = || self.min.iter().chain(&self.min_firm).chain(&self.min_net);
        let alone = self
            .max_fragility
            .keys()
            .filter(|&criterion| minima().all(|(other, _)| other != criterion));
        let alone = alone.map(|criterion| {
            format!(
                "--max-fragility for {criterion} has no minimum beside it, and fragility is lowest with no tests at \
                 all; add --min-firm {criterion}=PERCENT"
            )
        });
        let fractions = minima().filter(|(_, limit)| limit.0 > 0.0 && limit.0 < 1.0).map(|(criterion, limit)| {
            format!("the minimum for {criterion} is {}%, less than one in a hundred; limits run to 100", limit.0)
        });
        alone.chain(fractions).collect()
    }
}

impl Scopes {
    /// The scope of each test, in order.
    pub fn of(&self, tests: &[MeasuredTest]) -> Result<Vec<Scope>> {
        let globs = [
            (compile(&self.integration)?, Scope::Integration),
            (compile(&self.unit)?, Scope::Unit),
        ];
        let scope = |test: &MeasuredTest| {
            globs
                .iter()
                .find(|(set, _)| set.is_match(&test.id))
                .map_or(test.scope, |&(_, scope)| scope)
        };
        Ok(tests.iter().map(scope).collect())
    }
}

fn compile(globs: &[String]) -> Result<GlobSet> {
    let refuse = |cause: globset::Error| Error::input(format!("[scopes] in firmcov.toml: {cause}"));
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        set.add(
            GlobBuilder::new(glob)
                .backslash_escape(true)
                .build()
                .map_err(refuse)?,
        );
    }
    set.build().map_err(refuse)
}
