//! Counts and figures, for each file and for the project, on the original and on each variant.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use serde::Serialize;

use super::{Indices, Loss, Selection};
use crate::coverage::{ChangedLines, Criterion, Element, Elements, Hits, Measurement, Scope};
use crate::error::Result;

/// What each group of tests hit.
#[derive(Default)]
pub(crate) struct Witnesses {
    pub all: Hits,
    /// The tests that aren't flaky, and what ran outside tests.
    pub robust: Hits,
    /// Empty when no test passed twice.
    pub reruns: Vec<Hits>,
    unit: Hits,
    integration: Hits,
    outside: Hits,
}

/// How well one element of the original is covered.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    pub element: Element,
    pub covered: bool,
    pub robust: bool,
    pub unstable: bool,
}

impl Witnesses {
    /// `scopes` has an entry for each test.
    pub fn new(measurement: &Measurement, scopes: &[Scope]) -> Self {
        let (mut unit, mut integration) = (Hits::new(), Hits::new());
        for (test, &scope) in measurement.tests.iter().zip(scopes) {
            let hits = if scope == Scope::Unit {
                &mut unit
            } else {
                &mut integration
            };
            test.passes.iter().for_each(|pass| *hits |= pass);
        }
        let rerun = measurement.tests.iter().any(|test| test.passes.len() > 1);
        let outside = measurement.outside_tests.clone();
        Self {
            all: &unit | &integration | &outside,
            robust: measurement.hits_of(|test| !test.is_flaky()),
            reruns: if rerun {
                measurement.hits_by_rerun()
            } else {
                Vec::new()
            },
            unit,
            integration,
            outside,
        }
    }

    /// In the order of [`Elements::judge`].
    pub fn standings(&self, elements: &Elements, criterion: Criterion) -> Vec<Standing> {
        let judged = elements
            .judge(criterion, &self.all)
            .into_iter()
            .zip(elements.judge(criterion, &self.robust));
        let mut standings: Vec<Standing> = judged
            .map(|((element, covered), (_, robust))| Standing {
                element,
                covered,
                robust,
                unstable: false,
            })
            .collect();
        for rerun in &self.reruns {
            for (standing, (_, covered)) in
                standings.iter_mut().zip(elements.judge(criterion, rerun))
            {
                standing.unstable |= standing.covered && !covered;
            }
        }
        standings
    }

    fn split_by_scope(
        &self,
        elements: &Elements,
        criterion: Criterion,
        standings: &[Standing],
    ) -> ByScope {
        let [unit, integration, outside] = [&self.unit, &self.integration, &self.outside]
            .map(|hits| elements.judge(criterion, hits));
        let mut split = ByScope::default();
        for (at, standing) in standings
            .iter()
            .enumerate()
            .filter(|(_, standing)| standing.covered)
        {
            let scope = match (unit[at].1, integration[at].1) {
                (true, false) => &mut split.unit,
                (false, true) => &mut split.integration,
                (false, false) if outside[at].1 => &mut split.outside,
                // Also an MC/DC pair that takes a test of each scope.
                _ => &mut split.both,
            };
            *(if standing.robust {
                &mut scope.robust
            } else {
                &mut scope.flaky
            }) += 1;
        }
        split
    }
}

/// The elements of one criterion in the original or in one variant.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Count {
    pub covered: usize,
    pub total: usize,
    /// Of the covered: those that are unstable, or copies of one that is.
    pub unstable: usize,
    /// Of the covered: those that are neither unstable nor in need of a flaky test.
    pub firmly_covered: usize,
    /// The line of each element that is uncovered. Kept for files only.
    #[serde(skip)]
    pub uncovered_lines: Vec<u32>,
}

impl Count {
    fn of(standings: impl IntoIterator<Item = Standing>) -> Self {
        let mut count = Self::default();
        for Standing {
            element,
            covered,
            robust,
            unstable,
        } in standings
        {
            count.total += 1;
            count.covered += usize::from(covered);
            count.unstable += usize::from(covered && unstable);
            count.firmly_covered += usize::from(robust && !unstable);
            count
                .uncovered_lines
                .extend((!covered).then_some(element.place.line));
        }
        count
    }

    fn add(&mut self, other: &Self) {
        self.covered += other.covered;
        self.total += other.total;
        self.unstable += other.unstable;
        self.firmly_covered += other.firmly_covered;
    }

    pub fn share(&self, part: usize) -> Option<f64> {
        (self.total > 0).then(|| part as f64 / self.total as f64)
    }

    fn stable_share(&self) -> Option<f64> {
        self.share(self.covered - self.unstable)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Covered {
    pub robust: usize,
    pub flaky: usize,
}

/// The covered elements, by the scope of the tests that cover them.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct ByScope {
    pub unit: Covered,
    pub integration: Covered,
    pub both: Covered,
    /// By no test, but by a static initialiser or the like.
    pub outside: Covered,
}

impl ByScope {
    pub fn parts(&self) -> [Covered; 4] {
        [self.unit, self.integration, self.both, self.outside]
    }

    fn add(&mut self, other: &Self) {
        let sums = [
            &mut self.unit,
            &mut self.integration,
            &mut self.both,
            &mut self.outside,
        ];
        for (sum, part) in sums.into_iter().zip(other.parts()) {
            sum.robust += part.robust;
            sum.flaky += part.flaky;
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Reliability {
    pub robust: usize,
    pub flaky: usize,
    pub uncovered: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct VariantFigures {
    #[serde(flatten)]
    pub count: Count,
    /// The original's coverage minus this variant's, with what is unstable counted as uncovered in both.
    pub loss: Option<f64>,
}

/// All that is said of a file or a project under one criterion.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Figures {
    #[serde(flatten)]
    pub count: Count,
    pub coverage: Option<f64>,
    pub variants: BTreeMap<String, VariantFigures>,
    /// By index.
    pub fragility: BTreeMap<String, Option<f64>>,
    pub firm: Option<f64>,
    pub reliability: Reliability,
    pub scopes: ByScope,
}

/// The counts from which [`Figures`] follow. Unlike figures, they can be summed.
struct Tally {
    original: Count,
    variants: Vec<Count>,
    scopes: ByScope,
}

impl Tally {
    /// `None` among the `variants` stands for a file that a rule left as it was.
    fn of(
        original: &Elements,
        variants: &[Option<&Elements>],
        criterion: Criterion,
        witnesses: &Witnesses,
    ) -> Self {
        let standings = witnesses.standings(original, criterion);
        let unstable: HashSet<Element> = standings
            .iter()
            .filter(|it| it.unstable)
            .map(|it| it.element)
            .collect();
        let scopes = witnesses.split_by_scope(original, criterion, &standings);
        let original = Count::of(standings);
        let rewritten = |elements: &Elements| {
            let standings = witnesses.standings(elements, criterion).into_iter();
            Count::of(standings.map(|it| Standing {
                unstable: unstable.contains(&it.element),
                ..it
            }))
        };
        let variants = variants
            .iter()
            .map(|variant| variant.map_or_else(|| original.clone(), rewritten))
            .collect();
        Self {
            original,
            variants,
            scopes,
        }
    }

    fn sum<'a>(parts: impl Iterator<Item = &'a Self>, rules: usize) -> Self {
        let variants = vec![Count::default(); rules];
        let mut sum = Self {
            original: Count::default(),
            variants,
            scopes: ByScope::default(),
        };
        for part in parts {
            sum.original.add(&part.original);
            sum.variants
                .iter_mut()
                .zip(&part.variants)
                .for_each(|(sum, part)| sum.add(part));
            sum.scopes.add(&part.scopes);
        }
        sum
    }

    fn figures(self, rules: &[&str], indices: &Indices) -> Result<Figures> {
        let Self {
            original,
            variants,
            scopes,
        } = self;
        let stable = original.stable_share();
        let loss = |variant: &Count| {
            stable.map(|before| before - variant.stable_share().unwrap_or(before))
        };
        let losses: Option<Vec<Loss<'_>>> = rules
            .iter()
            .zip(&variants)
            .map(|(&rule, variant)| {
                Some(Loss {
                    rule,
                    value: loss(variant)?,
                })
            })
            .collect();
        let firm = |count: &Count| count.share(count.firmly_covered);
        let flaky: usize = scopes.parts().iter().map(|part| part.flaky).sum();
        let uncovered = original.total - original.covered;
        let named = |(&rule, count): (&&str, Count)| {
            (
                rule.to_owned(),
                VariantFigures {
                    loss: loss(&count),
                    count,
                },
            )
        };
        Ok(Figures {
            coverage: original.share(original.covered),
            fragility: indices.values(stable.and(losses.as_deref()))?,
            firm: firm(&original).map(|own| variants.iter().filter_map(firm).fold(own, f64::min)),
            variants: rules.iter().zip(variants).map(named).collect(),
            reliability: Reliability {
                robust: original.covered - flaky,
                flaky,
                uncovered,
            },
            scopes,
            count: original,
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct FileFigures {
    pub path: String,
    pub criteria: BTreeMap<Criterion, Figures>,
}

/// The figures of a project and of its files.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Analysis {
    /// The name of the fragility index that gates and summaries use.
    pub index: String,
    pub criteria: BTreeMap<Criterion, Figures>,
    pub files: Vec<FileFigures>,
}

impl Analysis {
    pub fn new(
        measurement: &Measurement,
        witnesses: &Witnesses,
        criteria: &[Criterion],
        indices: &Indices,
        changed: Option<&ChangedLines>,
    ) -> Result<Self> {
        let rules: Vec<&str> = measurement
            .variants
            .iter()
            .map(|variant| variant.name.as_str())
            .collect();
        let tally_file = |at: usize| {
            let file = &measurement.files[at];
            let selection = Selection::of(file, changed)?;
            let original = selection.narrow(&file.elements);
            let rewritten = measurement
                .variants
                .iter()
                .map(|variant| variant.files.get(&at));
            let narrowed: Vec<_> = rewritten
                .map(|elements| elements.map(|it| selection.narrow(it)))
                .collect();
            let variants: Vec<_> = narrowed.iter().map(Option::as_deref).collect();
            let tallies = criteria
                .iter()
                .map(|&criterion| Tally::of(&original, &variants, criterion, witnesses));
            Some((file.path.clone(), tallies.collect()))
        };
        let files: Vec<(String, Vec<Tally>)> = (0..measurement.files.len())
            .into_par_iter()
            .filter_map(tally_file)
            .collect();
        let sum =
            |at: usize| Tally::sum(files.iter().map(|(_, tallies)| &tallies[at]), rules.len());
        let figures = |tallies: Vec<Tally>| -> Result<BTreeMap<Criterion, Figures>> {
            criteria
                .iter()
                .zip(tallies)
                .map(|(&criterion, it)| Ok((criterion, it.figures(&rules, indices)?)))
                .collect()
        };
        Ok(Self {
            index: indices.chosen.clone(),
            criteria: figures((0..criteria.len()).map(sum).collect())?,
            files: (files.into_iter())
                .map(|(path, tallies)| {
                    Ok(FileFigures {
                        path,
                        criteria: figures(tallies)?,
                    })
                })
                .collect::<Result<_>>()?,
        })
    }

    /// The rule with the largest loss under any criterion, if there is a loss.
    pub fn weakest_rule(&self) -> Option<&str> {
        let variants = self.criteria.values().flat_map(|figures| &figures.variants);
        let losses = variants
            .filter_map(|(rule, it)| Some((rule.as_str(), it.loss.filter(|&loss| loss > 0.0)?)));
        losses
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(rule, _)| rule)
    }

    /// The value of the chosen index.
    pub fn fragility(&self, figures: &Figures) -> Option<f64> {
        figures.fragility.get(&self.index).copied().flatten()
    }
}
