//! The steps for a gate on a criterion: what the original lacks, and what its variants lack more.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::of_cases::step_of_case;
use super::of_elements::{ElementWords, state_of};
use super::wording::step;
use crate::coverage::{
    Case, CaseKind, ChangedLines, Criterion, Element, Measurement, Place, Site, Variant,
};
use crate::fragility::{CaseState, Gate, JudgedPart, Standing, Step, Witnesses};
use crate::report::case_entries::CaseEntry;
use crate::report::{cases, doubts};

/// The gaps that count against one gate.
pub(in crate::report) struct CriterionGaps<'a> {
    pub measurement: &'a Measurement,
    pub witnesses: &'a Witnesses,
    pub changed: Option<&'a ChangedLines>,
    /// The original's cases that lower case coverage, by file.
    pub lacking_cases: HashMap<&'a str, &'a [CaseEntry]>,
    pub gate: Gate,
    pub criterion: Criterion,
}

/// The steps, in groups from the most promising to the least.
#[derive(Default)]
struct Groups {
    /// Cases in code that tests run.
    hidden: Vec<Step>,
    of_original: Vec<Step>,
    /// What a variant lacks in code that the original lacks too, or that no case speaks of.
    of_copies: Vec<Step>,
    doubtful: Vec<Step>,
}

impl CriterionGaps<'_> {
    /// `rules` are those whose variants miss the limit.
    pub fn steps(&self, rules: &[String]) -> Vec<Step> {
        let variants = &self.measurement.variants;
        let mut groups = Groups::default();
        for (index, file) in self.measurement.files.iter().enumerate() {
            let Some(part) = JudgedPart::of(file, self.changed) else {
                continue;
            };
            let words = ElementWords {
                file,
                criterion: self.criterion,
                all_hits: &self.witnesses.all,
            };
            let standings_of = |elements| {
                let judged = part.narrow(elements);
                self.witnesses.standings(&judged, &self.criterion.into())
            };
            let original = standings_of(&file.elements);
            // What the original lacks as well is no part of a loss.
            if self.gate != Gate::MaxFragility {
                let steps = words.steps(&original, |it| self.lacks(state_of(it)));
                groups.of_original.extend(steps);
            }

            for variant in variants.iter().filter(|it| rules.contains(&it.name)) {
                if let Some(elements) = variant.files.get(&index) {
                    let copies = self.lacking_copies(&original, standings_of(elements));
                    self.add_steps_for_copies(&copies, variant, index, &words, &mut groups);
                }
            }
        }

        let mut steps = groups.hidden;
        steps.extend(groups.of_original);
        steps.extend(groups.of_copies);
        steps.extend(groups.doubtful);
        let mut seen = HashSet::new();
        steps.retain(|it| seen.insert((it.path.clone(), it.place.start, it.action.clone())));
        for step in steps.iter_mut().filter(|it| it.nearest_test.is_none()) {
            let mut within = self.cases_within(&step.path, step.place);
            step.nearest_test = within.find_map(|case| case.nearest_test.clone());
        }
        steps
    }

    fn cases_within(&self, path: &str, place: Place) -> impl Iterator<Item = &CaseEntry> + use<'_> {
        let cases = self.lacking_cases.get(path).copied().unwrap_or_default();
        cases
            .iter()
            .filter(move |it| place.holds_start_of(it.place))
    }

    /// The case of the original that a variant's `case` stands for. Its step has the id and the
    /// words of the finding.
    fn own_case_for(&self, path: &str, case: &Case) -> Option<&CaseEntry> {
        match &case.kind {
            CaseKind::Operand { .. } | CaseKind::Arm { .. } => {}
            CaseKind::Bound { test, value, .. } if *value && test.contains(" == ") => {}
            _ => return None,
        }
        let within = self.cases_within(path, case.place);
        let mut of_its_kind = within.filter(|own| own.kind == case.kind.name());
        let first = of_its_kind.next()?;
        of_its_kind.next().is_none().then_some(first)
    }

    fn lacks(&self, state: CaseState) -> bool {
        match self.gate {
            Gate::MinFirm => state.is_lacking(),
            _ => state == CaseState::Untried,
        }
    }

    /// The variant's lacking elements, less one for each that the original lacks.
    fn lacking_copies(&self, original: &[Standing], mut variant: Vec<Standing>) -> Vec<Standing> {
        let mut unmatched: HashMap<Element, usize> = HashMap::new();
        for standing in original.iter().filter(|it| self.lacks(state_of(it))) {
            *unmatched.entry(standing.element).or_default() += 1;
        }
        variant.retain(|standing| {
            if !self.lacks(state_of(standing)) {
                return false;
            }
            match unmatched.get_mut(&standing.element) {
                Some(count) if *count > 0 => {
                    *count -= 1;
                    false
                }
                _ => true,
            }
        });
        variant
    }

    /// A copy is told in the user's terms by the cases of the innermost site around it.
    fn add_steps_for_copies(
        &self,
        copies: &[Standing],
        variant: &Variant,
        file: usize,
        words: &ElementWords<'_>,
        groups: &mut Groups,
    ) {
        let path = &words.file.path;
        let in_file = variant.sites.iter().filter(|site| site.file == file);
        let mut sites: Vec<&Site> = in_file
            .filter(|site| site.cases.iter().any(|case| self.gap_at(case).is_some()))
            .collect();
        sites.sort_by_key(|site| site.place.start);

        let mut blamed = BTreeSet::new();
        for copy in copies {
            let place = copy.element.place;
            let begun = &sites[..sites.partition_point(|site| site.place.start <= place.start)];
            let around = |site: &&Site| site.place.holds_start_of(place);
            if let Some(site) = begun.iter().rposition(around) {
                blamed.insert(site);
                continue;
            }
            let (action, rule) = (words.action(copy.element), &variant.name);
            let action = format!("{action} on each way to it that {rule} tells apart");
            let step = step(path, place, &action, state_of(copy));
            groups.of_copies.push(step);
        }
        for case in blamed.into_iter().flat_map(|site| &sites[site].cases) {
            self.add_step_for_case(path, case, groups);
        }
    }

    /// How `case` stands, if that costs the variant coverage. A doubt doesn't change the figures.
    fn gap_at(&self, case: &Case) -> Option<CaseState> {
        let state = CaseState::of(case, self.witnesses)?;
        let is_untried = !case.tried.are_hit(&self.witnesses.all);
        (is_untried || self.lacks(state)).then_some(state)
    }

    fn add_step_for_case(&self, path: &str, case: &Case, groups: &mut Groups) {
        let Some(state) = self.gap_at(case) else {
            return;
        };
        let all_hits = &self.witnesses.all;
        let mut step = match self.own_case_for(path, case) {
            Some(own) => step_of_case(own),
            None => Step {
                id: Some(case.id.clone()),
                ..step(path, case.place, &cases::action(case), state)
            },
        };
        if let Some(doubt) = case.doubt_given(all_hits) {
            step.action += &format!(" (doubtful: {})", doubts::reason(doubt));
            groups.doubtful.push(step);
        } else if case.plainly.iter().all(|slots| slots.are_hit(all_hits)) {
            groups.hidden.push(step);
        } else {
            groups.of_copies.push(step);
        }
    }
}
