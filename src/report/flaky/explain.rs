//! The answer of `flaky explain`.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};

use crate::flaky::explain::{
    ALPHA, Comparison, Dispersion, Effect, Explanation, Measure, Spread, Unexplained,
};
use crate::flaky::statistics::Correlation;
use crate::text::{counted, listed, percent, table};

/// How many files, folders or authors are named.
const HOTSPOTS: usize = 5;

pub(super) const BY_PLACE: &str = "They lie in";
pub(super) const BY_LAST_AUTHOR: &str = "They were last changed by";
pub(super) const BY_ANY_AUTHOR: &str = "Counting earlier changes too, it is";
pub(super) const WITH_UNCOVERED: &str =
    "Do files with uncovered statements also have flakily covered ones?";

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", headline(self))?;
        if self.flaky == 0 {
            return Ok(());
        }
        write_spread(f, BY_PLACE, "folder", &self.dispersion.folders)?;
        write_spread(f, BY_PLACE, "file", &self.dispersion.files)?;
        f.write_str(&listed(WITH_UNCOVERED, &with_uncovered(&self.dispersion)))?;

        if let (Some(last), Some(all)) = (&self.last_authors, &self.all_authors) {
            write_spread(f, BY_LAST_AUTHOR, "author", last)?;
            writeln!(f, "{}", spread(BY_ANY_AUTHOR, "author", all))?;
        }
        for comparison in &self.comparisons {
            let worded = WordedComparison::of(comparison);
            writeln!(f, "\n{}\n  {}", worded.verdict, worded.figures)?;
        }

        let left_out: Vec<String> = self.left_out.iter().map(Unexplained::to_string).collect();
        f.write_str(&listed("Left out:", &left_out))
    }
}

pub(super) fn headline(explanation: &Explanation) -> String {
    let Explanation { robust, flaky, .. } = *explanation;
    if flaky == 0 {
        return format!(
            "No statement is flakily covered, so there is nothing to explain. Robustly covered: \
             {robust}."
        );
    }
    let covered = robust + flaky;
    let share = percent(Some(flaky as f64 / covered as f64));
    format!("Only flaky tests cover {flaky} of the {covered} covered statements ({share}).")
}

pub(super) fn spread(lead: &str, noun: &str, spread: &Spread) -> String {
    let all = counted(spread.groups.len(), noun);
    let mut sentence = format!("{lead} {} of {all}", spread.affected);
    if let (Some(median), Some(deviation)) = (spread.median, spread.standard_deviation) {
        sentence +=
            &format!(", with a median of {median} each (standard deviation {deviation:.1})");
    }
    sentence + "."
}

pub(super) fn with_uncovered(dispersion: &Dispersion) -> [String; 2] {
    let by_count = correlation(dispersion.with_uncovered);
    let by_share = correlation(dispersion.with_uncovered_density);
    [
        format!("By count: {by_count}."),
        format!("By share of the file: {by_share}."),
    ]
}

fn write_spread(f: &mut Formatter<'_>, lead: &str, noun: &str, spread: &Spread) -> fmt::Result {
    writeln!(f, "\n{}", self::spread(lead, noun, spread))?;

    let mut rows = Vec::new();
    for group in &spread.groups[..spread.affected.min(HOTSPOTS)] {
        rows.push([
            group.name.clone(),
            group.flaky.to_string(),
            group.statements.to_string(),
        ]);
    }
    f.write_str(&table([noun, "flaky", "statements"], rows))
}

fn correlation(correlation: Option<Correlation>) -> String {
    let Some(Correlation { rho, p }) = correlation else {
        return "too few files differ to tell".into();
    };
    let strength = match rho.abs() {
        ..0.2 => "very weakly",
        ..0.4 => "weakly",
        ..0.6 => "moderately",
        ..0.8 => "strongly",
        _ => "very strongly",
    };
    let verdict = if p >= ALPHA {
        "no link is shown".to_owned()
    } else if rho > 0.0 {
        format!("yes, {strength}")
    } else {
        format!("{strength} the reverse")
    };
    format!("{verdict} (Spearman's ρ = {rho:.2}, {})", p_value(p))
}

/// How to speak of one measure.
struct Terms {
    quality: &'static str,
    less: &'static str,
    more: &'static str,
    unit: &'static str,
}

const AGE: Terms = Terms {
    quality: "age",
    less: "are newer",
    more: "are older",
    unit: "days since the last change",
};

const CHURN: Terms = Terms {
    quality: "churn",
    less: "changed less often",
    more: "changed more often",
    unit: "commits that changed them",
};

const EXPERIENCE: Terms = Terms {
    quality: "experience",
    less: "had less experience",
    more: "had more experience",
    unit: "earlier commits",
};

pub(super) struct WordedComparison {
    pub title: &'static str,
    pub unit: &'static str,
    pub verdict: String,
    pub figures: String,
}

impl WordedComparison {
    pub fn of(comparison: &Comparison) -> Self {
        let title = match comparison.measure {
            Measure::LastAuthorExperience => "Experience of the code's last authors",
            Measure::AllAuthorsExperience => "Experience of all the code's authors",
            Measure::TestLastAuthorExperience => "Experience of the tests' last authors",
            Measure::TestAllAuthorsExperience => "Experience of all the tests' authors",
            Measure::Age => "Age",
            Measure::Churn => "Churn",
        };
        let terms = match comparison.measure {
            Measure::Age => AGE,
            Measure::Churn => CHURN,
            _ => EXPERIENCE,
        };
        let difference = comparison.difference;
        let figures = format!(
            "Median {}: {}, against {} for the robust (Mann-Whitney U = {}, {}; Cliff's delta = \
             {:.2})",
            terms.unit,
            comparison.flaky.median,
            comparison.robust.median,
            difference.u,
            p_value(difference.p),
            difference.delta
        );
        Self {
            title,
            unit: terms.unit,
            verdict: verdict(comparison, &terms),
            figures,
        }
    }
}

fn verdict(comparison: &Comparison, terms: &Terms) -> String {
    let subject = match comparison.measure {
        Measure::LastAuthorExperience => "The last authors of flakily covered statements",
        Measure::AllAuthorsExperience => "All authors of flakily covered statements",
        Measure::TestLastAuthorExperience => "The last authors of flaky tests",
        Measure::TestAllAuthorsExperience => "All authors of flaky tests",
        Measure::Age | Measure::Churn => "Flakily covered statements",
    };
    let margin = match comparison.effect {
        Effect::Negligible => "but negligibly",
        Effect::Small => "by a small margin",
        Effect::Medium => "by a medium margin",
        Effect::Large => "by a large margin",
    };

    let difference = comparison.difference;
    if difference.p >= ALPHA {
        format!("{subject} show no clear difference in {}.", terms.quality)
    } else if difference.delta < 0.0 {
        format!("{subject} {}, {margin}.", terms.less)
    } else {
        format!("{subject} {}, {margin}.", terms.more)
    }
}

fn p_value(p: f64) -> String {
    if p < 0.001 {
        "p < 0.001".into()
    } else {
        format!("p = {p:.3}")
    }
}

impl Display for Unexplained {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoHistory { cause } => write!(f, "Authors, ownership, age and churn: {cause}"),
            Self::UncommittedStatements { count, total } => write!(
                f,
                "The history of {count} of {total} statements: they aren't committed as they were \
                 measured."
            ),
            Self::UncommittedTests { count, total } => write!(
                f,
                "The history of {count} of {total} tests: no committed Java method or Rust \
                 function was found for them."
            ),
            Self::EmptySide => {
                f.write_str("The comparisons for which the flaky or the robust side is empty.")
            }
        }
    }
}

impl Serialize for Unexplained {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
