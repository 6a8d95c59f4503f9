//! Fragility indices: each turns the losses of the rules into one figure.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::Policy;
use crate::error::{Error, Result};

/// A fragility index of your own. Its values appear in a report beside `averaged`, `weighted` and `worst`,
/// and a gate can use it by name.
///
/// ```
/// /// The share of rules that lose any coverage.
/// struct Breadth;
///
/// impl firmcov::FragilityIndex for Breadth {
///     fn name(&self) -> &str {
///         "breadth"
///     }
///
///     fn value(&self, losses: &[(&str, f64)]) -> f64 {
///         losses.iter().filter(|(_, loss)| *loss > 0.0).count() as f64 / losses.len() as f64
///     }
/// }
/// ```
pub trait FragilityIndex: Send + Sync {
    /// Its name in reports, which no other index may have.
    fn name(&self) -> &str;

    /// A figure from 0 to 1, given each rule's name and its loss under one criterion: the original's coverage minus
    /// the variant's, from -1 to 1. There is at least one rule. A figure outside the range fails the report.
    fn value(&self, losses: &[(&str, f64)]) -> f64;
}

impl fmt::Debug for dyn FragilityIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

struct Averaged;

impl FragilityIndex for Averaged {
    fn name(&self) -> &str {
        "averaged"
    }

    fn value(&self, losses: &[(&str, f64)]) -> f64 {
        positive(losses.iter().map(|(_, loss)| loss).sum::<f64>() / losses.len() as f64)
    }
}

/// By rule, scaled to sum to 1.
struct Weighted(BTreeMap<String, f64>);

impl Weighted {
    fn new(given: &BTreeMap<String, f64>, rules: &[&str]) -> Result<Self> {
        if given.is_empty() {
            return Ok(Self(rules.iter().map(|&rule| (rule.to_owned(), 1.0 / rules.len() as f64)).collect()));
        }
        for (rule, weight) in given {
            if !rules.contains(&rule.as_str()) {
                let unknown = Error::unknown("chosen rule", rule, rules.iter().copied());
                return Err(Error::input(format!("a weight is given, but {unknown}")));
            }
            if !weight.is_finite() || *weight < 0.0 {
                return Err(Error::input(format!("the weight of `{rule}` is {weight}; give a number from 0 up")));
            }
        }
        let sum: f64 = given.values().sum();
        if !sum.is_normal() {
            return Err(Error::input(format!("the weights sum to {sum}, so they can't be scaled to sum to 1")));
        }
        Ok(Self(given.iter().map(|(rule, weight)| (rule.clone(), weight / sum)).collect()))
    }
}

impl FragilityIndex for Weighted {
    fn name(&self) -> &str {
        "weighted"
    }

    fn value(&self, losses: &[(&str, f64)]) -> f64 {
        let weighted = losses.iter().map(|&(rule, loss)| self.0.get(rule).unwrap_or(&0.0) * positive(loss));
        weighted.sum::<f64>().min(1.0)
    }
}

struct Worst;

impl FragilityIndex for Worst {
    fn name(&self) -> &str {
        "worst"
    }

    fn value(&self, losses: &[(&str, f64)]) -> f64 {
        losses.iter().map(|&(_, loss)| positive(loss)).fold(0.0, f64::max)
    }
}

/// Unlike `f64::max`, this never gives -0, which would be printed with its sign.
fn positive(x: f64) -> f64 {
    if x > 0.0 { x } else { 0.0 }
}

/// The paper's three indices and a program's own.
pub(crate) struct Indices {
    all: Vec<Arc<dyn FragilityIndex>>,
    /// The name of the one that gates and summaries use.
    pub chosen: String,
}

impl Indices {
    pub fn new(policy: &Policy, rules: &[&str], own: &[Arc<dyn FragilityIndex>]) -> Result<Self> {
        let weighted = Weighted::new(&policy.weights, rules)?;
        let mut all: Vec<Arc<dyn FragilityIndex>> = vec![Arc::new(Averaged), Arc::new(weighted), Arc::new(Worst)];
        for index in own {
            if all.iter().any(|other| other.name() == index.name()) {
                return Err(Error::input(format!("two fragility indices are named `{}`", index.name())));
            }
            all.push(Arc::clone(index));
        }
        let chosen = policy.gates.index.as_deref().unwrap_or(Worst.name());
        if all.iter().all(|index| index.name() != chosen) {
            return Err(Error::unknown("fragility index", chosen, all.iter().map(|index| index.name())));
        }
        Ok(Self { all, chosen: chosen.to_owned() })
    }

    /// The value of each index, by name. Without `losses`, as for a criterion with no elements, there are no figures.
    pub fn values(&self, losses: Option<&[(&str, f64)]>) -> Result<BTreeMap<String, Option<f64>>> {
        let value = |index: &Arc<dyn FragilityIndex>| {
            let name = index.name().to_owned();
            match losses.map(|losses| if losses.is_empty() { 0.0 } else { index.value(losses) }) {
                Some(value) if !(0.0..=1.0).contains(&value) => {
                    Err(Error::input(format!("the fragility index `{name}` gives {value}, not a figure from 0 to 1")))
                }
                value => Ok((name, value)),
            }
        };
        self.all.iter().map(value).collect()
    }
}
