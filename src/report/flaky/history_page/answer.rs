//! The history in a few sentences, which the terminal and the page share.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::flaky::overview::Overview;
use crate::report::flaky::evidence::day;
use crate::report::flaky::list::FlakyList;
use crate::text::{counted, percent};

#[derive(Serialize)]
pub(crate) struct HistoryReport {
    #[serde(flatten)]
    pub overview: Overview,
    /// They are left out of all but `flaky`.
    pub jobs_of_other_branches: usize,
    /// How far back `flaky` looks.
    pub lapse_days: u32,
    pub flaky: FlakyList,
}

impl HistoryReport {
    pub(super) fn failed_jobs(&self) -> usize {
        self.overview.periods.iter().map(|it| it.failed).sum()
    }

    pub(super) fn extent(&self) -> String {
        let Overview { periods, .. } = &self.overview;
        let mut text = format!(
            "{} with {}, from {} to {}.",
            counted(self.overview.jobs, "job"),
            counted(self.overview.executions as usize, "execution"),
            day(periods.first().and_then(|it| it.from).unwrap_or_default()),
            day(periods.last().and_then(|it| it.to).unwrap_or_default())
        );
        if self.jobs_of_other_branches > 0 {
            let jobs = counted(self.jobs_of_other_branches, "job");
            text += &format!(" Left out: {jobs} of other branches.");
        }
        text
    }

    pub(super) fn advice_on_baseline(&self) -> String {
        let reaches = &self.overview.baselines;
        let Some(longest) = reaches.last() else {
            return "Too few jobs have failed to tell how many make a baseline.".into();
        };
        let known = percent(Some(longest.known));
        let most = counted(longest.jobs, "job");
        match self.overview.enough_jobs {
            Some(enough) => format!(
                "A baseline of {enough} jobs is enough: to double it adds at most 5 points. One of \
                 {most} knows {known} of a job's clusters."
            ),
            None => format!(
                "The history is too short to tell how many jobs are enough. A baseline of {most} \
                 knows {known} of a job's clusters, and a longer one may know more."
            ),
        }
    }
}

impl Display for HistoryReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let failed = self.failed_jobs();
        writeln!(f, "{}", self.extent())?;
        writeln!(
            f,
            "Failed jobs: {failed} ({}). Clusters: {}.",
            percent(Some(failed as f64 / self.overview.jobs as f64)),
            self.overview.clusters.len()
        )?;
        writeln!(
            f,
            "In the last {} days, flaky tests: {}; suspects: {}.",
            self.lapse_days,
            self.flaky.tests.len(),
            self.flaky.suspects.len()
        )?;
        writeln!(f, "{}", self.advice_on_baseline())
    }
}
