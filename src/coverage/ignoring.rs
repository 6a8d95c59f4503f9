//! Takes out of a measurement what its `firmcov: ignore` comments set aside.
//!
//! That depends on which branches the tests enter, so it is done once all of their hits are known:
//! after shards and builds have been merged.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::cases::{Case, CaseKind};
use super::elements::{Elements, Guard, Hits, Place};
use super::measurement::{Fate, Line, MeasuredFile, Measurement, Unmeasured, Variant};

/// What a comment stands at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum IgnoredKind {
    Function,
    Arm,
    Statement,
    /// A line within a statement or a field, with the cases that begin on it.
    Line,
    /// The comment names a rule, and only keeps its site from being rewritten.
    Rewrite,
}

impl IgnoredKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Arm => "arm",
            Self::Statement => "statement",
            Self::Line => "line",
            Self::Rewrite => "rewrite",
        }
    }
}

/// A `firmcov: ignore` comment with a reason, and the code that it speaks of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct IgnoreComment {
    pub path: String,
    pub line: u32,
    pub reason: String,
    pub kind: IgnoredKind,
    /// Its own line, or the next with code.
    pub target_line: u32,
    pub code: Vec<Place>,
    /// Within `code`. One that the tests firmly enter stays counted.
    pub branches: Vec<Place>,
    /// Whether it keeps a site of some rule from being rewritten.
    pub has_site: bool,
}

/// What one comment has set aside.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct IgnoredCode {
    pub path: String,
    /// That of the comment.
    pub line: u32,
    pub reason: String,
    pub kind: IgnoredKind,
    pub statements: usize,
    pub cases: usize,
    /// The line that the comment speaks of, and each line of all that it sets aside.
    pub lines: BTreeSet<u32>,
}

impl IgnoredCode {
    pub fn last_line(&self) -> u32 {
        self.lines.last().copied().unwrap_or(self.line)
    }
}

/// The groups of hits that must all cover code for it to be firm.
struct FirmHits {
    robust: Hits,
    rounds: Vec<Hits>,
}

impl FirmHits {
    fn enter(&self, branch: Place, elements: &Elements) -> bool {
        let points = elements.statements.iter().chain(&elements.arms);
        let mut inside = points.filter(|point| branch.holds_start_of(point.place));
        inside.any(|point| {
            point.slots.are_hit(&self.robust)
                && self.rounds.iter().all(|round| point.slots.are_hit(round))
        })
    }
}

/// The code of a comment, without the branches that stay counted.
struct Extent<'c> {
    comment: &'c IgnoreComment,
    kept: Vec<Place>,
}

impl Extent<'_> {
    fn holds(&self, place: Place) -> bool {
        let is_among = |parts: &[Place]| parts.iter().any(|part| part.holds_start_of(place));
        is_among(&self.comment.code) && !is_among(&self.kept)
    }

    /// The criteria judge a guard as a whole, so it goes with any of its conditions.
    fn holds_guard(&self, guard: &Guard) -> bool {
        self.holds(guard.place) || guard.conditions.iter().any(|&it| self.holds(it))
    }

    /// The place of a `?` begins with the chain of calls that it ends, perhaps lines above.
    fn holds_case(&self, case: &Case) -> bool {
        let is_exit_on_its_line = matches!(case.kind, CaseKind::Exit { .. })
            && self.comment.kind != IgnoredKind::Rewrite
            && case.place.line < self.comment.target_line
            && case.place.last_line == self.comment.target_line;
        self.holds(case.place) || is_exit_on_its_line
    }

    /// Of unmeasured code only the lines are known.
    fn holds_unmeasured(&self, code: &Unmeasured) -> bool {
        let has_line = |part: &Place| (part.line..=part.last_line).contains(&code.line);
        code.path == self.comment.path
            && !code.unparsed
            && self.comment.code.iter().any(has_line)
            && !self.kept.iter().any(has_line)
    }

    /// `None` if the comment sets nothing aside.
    fn account(
        &self,
        file: &MeasuredFile,
        unmeasured: &[Unmeasured],
        all_hits: &Hits,
    ) -> Option<IgnoredCode> {
        let Elements {
            statements,
            guards,
            arms,
        } = &file.elements;
        let statements = statements.iter().map(|point| point.place);
        let statements: Vec<Place> = statements.filter(|&it| self.holds(it)).collect();
        let arms = arms.iter().map(|point| point.place);
        let arms = arms.filter(|&it| self.holds(it));
        let guards = guards.iter().filter(|guard| self.holds_guard(guard));
        let cases = file.cases.iter().flatten();
        let cases = cases.filter(|case| self.holds_case(case) && case.is_present(all_hits));
        let cases: Vec<Place> = cases.map(|case| case.place).collect();

        let mut lines = BTreeSet::new();
        let places = statements.iter().chain(&cases).copied().chain(arms);
        for place in places.chain(guards.map(|guard| guard.place)) {
            lines.extend(place.line..=place.last_line);
        }
        for code in unmeasured.iter().filter(|it| self.holds_unmeasured(it)) {
            lines.extend(code.line_numbers());
        }
        if lines.is_empty() && !self.comment.has_site {
            return None;
        }
        lines.insert(self.comment.target_line);
        Some(IgnoredCode {
            path: file.path.clone(),
            line: self.comment.line,
            reason: self.comment.reason.clone(),
            kind: self.comment.kind,
            statements: statements.len(),
            cases: cases.len(),
            lines,
        })
    }

    fn remove_from(&self, elements: &mut Elements) {
        elements.statements.retain(|it| !self.holds(it.place));
        elements.arms.retain(|it| !self.holds(it.place));
        elements.guards.retain(|guard| !self.holds_guard(guard));
    }

    fn set_aside_in_original(&self, file: &mut MeasuredFile) {
        self.remove_from(&mut file.elements);
        for case in file.cases.iter_mut().flatten() {
            if self.holds_case(case) {
                case.ignored = Some(self.comment.reason.clone());
            }
        }
    }

    /// An element of a variant has the place of its origin, so each copy goes too.
    fn set_aside_in_variant(&self, variant: &mut Variant, file: usize) {
        if let Some(elements) = variant.files.get_mut(&file) {
            self.remove_from(elements);
        }
        for site in variant.sites.iter_mut().filter(|site| site.file == file) {
            if self.holds(site.place) {
                site.fate = Fate::Ignored(self.comment.reason.clone());
                site.rewrite.clear();
                site.cases.clear();
            }
            site.cases.retain(|case| !self.holds(case.place));
        }
    }
}

impl Measurement {
    /// Each with the index of its file.
    fn extents<'c>(&self, comments: &'c [IgnoreComment]) -> Vec<(usize, Extent<'c>)> {
        let firm = FirmHits {
            robust: self.hits_of(|test| !test.is_flaky()),
            rounds: self.hits_by_round(),
        };
        let mut extents = Vec::new();
        for comment in comments {
            if let Some(index) = self.files.iter().position(|it| it.path == comment.path) {
                let mut kept = comment.branches.clone();
                kept.retain(|&branch| firm.enter(branch, &self.files[index].elements));
                extents.push((index, Extent { comment, kept }));
            }
        }
        extents
    }

    /// Gives the reason of the comment, among `ignore_comments`, that sets aside a place in a file.
    pub fn reasons_to_ignore<'m>(&'m self) -> impl Fn(&str, Place) -> Option<&'m str> {
        let extents = self.extents(&self.ignore_comments);
        move |path, place| {
            let mut extents = extents.iter().map(|(_, extent)| extent);
            let extent = extents.find(|it| it.comment.path == path && it.holds(place))?;
            Some(extent.comment.reason.as_str())
        }
    }

    /// Acts on `ignore_comments`, which become `ignored` or `stale_ignores`.
    pub fn set_ignored_code_aside(&mut self) {
        let comments = std::mem::take(&mut self.ignore_comments);
        if comments.is_empty() {
            return;
        }
        let all_hits = self.hits_of(|_| true);

        // All are accounted for before anything goes, so one within another's code isn't stale.
        let extents = self.extents(&comments);
        for (index, extent) in &extents {
            match extent.account(&self.files[*index], &self.unmeasured, &all_hits) {
                Some(ignored) => self.ignored.push(ignored),
                None => self.stale_ignores.push(Line {
                    path: extent.comment.path.clone(),
                    line: extent.comment.line,
                }),
            }
        }

        for (index, extent) in extents {
            extent.set_aside_in_original(&mut self.files[index]);
            for variant in &mut self.variants {
                extent.set_aside_in_variant(variant, index);
            }
            self.unmeasured.retain(|it| !extent.holds_unmeasured(it));
        }
    }
}
