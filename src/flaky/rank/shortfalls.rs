//! What the failing gates lack, and which of it the repair of flaky tests can supply.

use std::collections::HashSet;

use crate::coverage::{
    Case, CaseId, ChangedLines, Criterion, Element, Elements, Guard, Hits, Measurement, Point,
    Slots,
};
use crate::fragility::{
    CaseState, Gate, JudgedPart, Standing, Verdict, Witnesses, judge_cases, needed,
};

/// The gates of a run, and all that they were judged by.
#[derive(Clone, Copy)]
pub(crate) struct JudgedGates<'a> {
    pub verdicts: &'a [Verdict],
    pub witnesses: &'a Witnesses,
    pub changed: Option<&'a ChangedLines>,
}

/// One count that a gate puts a limit on. Firm coverage has one for the original and one for each
/// variant.
#[derive(Default)]
pub(super) struct Quota {
    /// Index into [`Shortfalls::gates`].
    pub gate: usize,
    pub firm: usize,
    pub total: usize,
    pub needed: usize,
}

/// A case, a statement, an arm or a guard in which repairs can make something firm.
pub(super) struct Prospect {
    /// Index into [`Shortfalls::quotas`].
    pub quota: usize,
    pub subject: Subject,
}

pub(super) enum Subject {
    One(Slots),
    Guard {
        guard: Guard,
        criterion: Criterion,
        /// For each of its elements, whether flaky tests are all that keeps it from being firm.
        awaits_repair: Vec<bool>,
    },
}

impl Prospect {
    /// How many of its elements turn firm once the tests that aren't flaky have `hits`.
    pub fn gain(&self, hits: &Hits) -> usize {
        match &self.subject {
            Subject::One(slots) => slots.are_hit(hits).into(),
            Subject::Guard {
                guard,
                criterion,
                awaits_repair,
            } => {
                let mut judged = Vec::new();
                guard.judge(*criterion, hits, &mut judged);
                let elements = judged.iter().zip(awaits_repair);
                elements
                    .filter(|&(element, &awaits)| awaits && element.is_covered)
                    .count()
            }
        }
    }

    /// The different things that a test can do in it.
    pub fn ways(&self) -> Vec<&Slots> {
        match &self.subject {
            Subject::One(slots) => vec![slots],
            Subject::Guard { guard, .. } => guard.vectors.iter().map(|it| &it.slots).collect(),
        }
    }

    /// Whether one element may take two tests.
    pub fn counts_pairs(&self) -> bool {
        matches!(
            self.subject,
            Subject::Guard {
                criterion: Criterion::Mcdc,
                ..
            }
        )
    }
}

#[derive(Default)]
pub(super) struct Shortfalls<'a> {
    /// The failing gates that leave out flaky tests. No repair changes any other.
    pub gates: Vec<&'a Verdict>,
    pub quotas: Vec<Quota>,
    pub prospects: Vec<Prospect>,
}

impl<'a> Shortfalls<'a> {
    pub fn of(measurement: &Measurement, judged: JudgedGates<'a>) -> Self {
        let mut shortfalls = Self::default();
        for verdict in judged.verdicts.iter().filter(|it| it.mend.is_some()) {
            match (verdict.gate, verdict.criterion) {
                (Gate::MinFirm, Some(criterion)) => {
                    shortfalls.add_firm_coverage(measurement, judged, criterion);
                }
                (Gate::MinCases, _) => shortfalls.add_case_coverage(measurement, judged),
                (Gate::NoNewFindings, _) => shortfalls.add_new_cases(measurement, judged, verdict),
                _ => continue,
            }
            shortfalls.gates.push(verdict);
        }

        for quota in &mut shortfalls.quotas {
            let verdict = shortfalls.gates[quota.gate];
            quota.needed = match verdict.gate {
                Gate::NoNewFindings => quota.total,
                _ => needed(verdict.limit, quota.total),
            };
        }
        shortfalls
    }

    /// For the gate that is added next. Gives its index.
    fn add_quota(&mut self) -> usize {
        self.quotas.push(Quota {
            gate: self.gates.len(),
            ..Quota::default()
        });
        self.quotas.len() - 1
    }

    fn add_case_coverage(&mut self, measurement: &Measurement, judged: JudgedGates) {
        let quota = self.add_quota();
        for file in &measurement.files {
            let Some(part) = JudgedPart::of(file, judged.changed) else {
                continue;
            };
            for case in judge_cases(file, &part, judged.witnesses) {
                let is_tried = case.state == CaseState::Tried;
                self.quotas[quota].firm += usize::from(is_tried);
                self.quotas[quota].total += usize::from(is_tried || case.state.is_lacking());
                self.add_case(quota, case.case, judged.witnesses);
            }
        }
    }

    fn add_new_cases(&mut self, measurement: &Measurement, judged: JudgedGates, verdict: &Verdict) {
        let quota = self.add_quota();
        let steps = verdict.steps();
        self.quotas[quota].total = steps.len();

        let mut new: HashSet<&CaseId> = steps.iter().filter_map(|it| it.id.as_ref()).collect();
        let files = measurement.files.iter();
        let of_original = files.flat_map(|file| file.cases.iter().flatten());
        let sites = measurement.variants.iter().flat_map(|it| &it.sites);
        for case in of_original.chain(sites.flat_map(|site| &site.cases)) {
            if new.remove(&case.id) {
                self.add_case(quota, case, judged.witnesses);
            }
        }
    }

    fn add_case(&mut self, quota: usize, case: &Case, witnesses: &Witnesses) {
        let is_stable = witnesses.rounds.iter().all(|it| case.tried.are_hit(it));
        if is_stable && CaseState::of(case, witnesses) == Some(CaseState::Flaky) {
            let subject = Subject::One(case.tried.clone());
            self.prospects.push(Prospect { quota, subject });
        }
    }

    fn add_firm_coverage(
        &mut self,
        measurement: &Measurement,
        judged: JudgedGates,
        criterion: Criterion,
    ) {
        let of_original = self.add_quota();
        let of_variants: Vec<usize> = (measurement.variants.iter())
            .map(|_| self.add_quota())
            .collect();
        let standings_of =
            |elements: &Elements| judged.witnesses.standings(elements, &criterion.into());

        for (index, file) in measurement.files.iter().enumerate() {
            let Some(part) = JudgedPart::of(file, judged.changed) else {
                continue;
            };
            let original = part.narrow(&file.elements);
            let standings = standings_of(&original);
            self.add_elements(of_original, &original, &standings, criterion);

            let unstable = standings.iter().filter(|it| it.unstable);
            let unstable: HashSet<Element> = unstable.map(|it| it.element).collect();
            for (variant, &quota) in measurement.variants.iter().zip(&of_variants) {
                let Some(rewritten) = variant.files.get(&index) else {
                    self.add_elements(quota, &original, &standings, criterion);
                    continue;
                };
                // A copy is unstable exactly if its origin is.
                let copies = part.narrow(rewritten);
                let mut standings = standings_of(&copies);
                for standing in &mut standings {
                    standing.unstable = unstable.contains(&standing.element);
                }
                self.add_elements(quota, &copies, &standings, criterion);
            }
        }
    }

    /// `standings` are in the order of [`Elements::judge`]: those of guards, then those of points.
    fn add_elements(
        &mut self,
        quota: usize,
        elements: &Elements,
        standings: &[Standing],
        criterion: Criterion,
    ) {
        let firm = standings.iter().filter(|it| it.robust && !it.unstable);
        self.quotas[quota].firm += firm.count();
        self.quotas[quota].total += standings.len();

        let mut awaiting = standings
            .iter()
            .map(|it| it.covered && !it.robust && !it.unstable);
        for guard in &elements.guards {
            let mut own = Vec::new();
            guard.judge(criterion, &Hits::new(), &mut own);
            let awaits_repair: Vec<bool> = awaiting.by_ref().take(own.len()).collect();
            if awaits_repair.contains(&true) {
                let subject = Subject::Guard {
                    guard: guard.clone(),
                    criterion,
                    awaits_repair,
                };
                self.prospects.push(Prospect { quota, subject });
            }
        }

        let points: &[Point] = match criterion {
            Criterion::Statement => &elements.statements,
            _ => &elements.arms,
        };
        for (point, awaits_repair) in points.iter().zip(awaiting) {
            if awaits_repair {
                let subject = Subject::One(point.slots.clone());
                self.prospects.push(Prospect { quota, subject });
            }
        }
    }
}
