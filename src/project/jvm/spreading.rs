//! Runs the classes of one launch in several JVMs at once, where that is allowed and pays.

use super::allowance::{Allowance, processors};
use super::fork::{Fork, ForkResult};
use super::listing::TestGroup;
use super::records::Record;
use super::schedule::{self, Assignment, Stage};
use crate::error::Result;
use crate::workers::side_by_side;

pub(super) struct SpreadRun {
    /// In the order of the schedule, whichever ended first.
    pub forks: Vec<ForkResult>,
    /// The tests were parted in a way that the build itself never parts them.
    pub is_untried: bool,
}

/// `first` is the fork with the number 1. `choice` says which tests of `classes` to run.
pub(super) fn run(first: &Fork, classes: &[String], choice: &[Record]) -> Result<SpreadRun> {
    let (launch, forking) = (first.launch, first.plan.forking);
    let allowance_with = |threads| Allowance::of(launch, forking, threads);
    if allowance_with(usize::MAX).jvms == 1 || schedule::are_quick(launch, classes, first.plan) {
        return Ok(alone(first.run_classes(classes, choice)?));
    }

    let mut listed = if allowance_with(1).jvms > 1 {
        first.run_together(classes, &with(choice, Record::flag("list")))?
    } else {
        // Only the framework knows all the places of its settings. A JVM that finds no threads
        // there just runs the tests, so asking costs such a project nothing.
        let offer = Record::new("list-if-threaded", classes);
        let result = first.run_classes(classes, &with(choice, offer))?;
        if result.listing.is_none() {
            return Ok(alone(result));
        }
        result
    };
    let Some(groups) = listed.listing.take().filter(|_| listed.rejection.is_none()) else {
        return Ok(alone(first.run_classes(classes, choice)?));
    };

    let allowance = allowance_with(most_threads(&groups));
    let stages = schedule::stages(launch, classes, &groups, allowance, forking);
    if stages.iter().flatten().count() == 1 {
        return Ok(alone(first.run_classes(classes, choice)?));
    }
    let mut run = SpreadRun {
        forks: vec![listed],
        is_untried: !allowance.is_builds_own,
    };
    for stage in &stages {
        if run.forks.iter().all(|fork| fork.rejection.is_none()) {
            run.forks.extend(run_stage(first, stage, choice)?);
        }
    }
    Ok(run)
}

fn run_stage(first: &Fork, stage: &Stage, choice: &[Record]) -> Result<Vec<ForkResult>> {
    // The JVM that listed the tests has surveyed all classes.
    let mut choice = choice.to_vec();
    choice.retain(|record| record.name() != "survey");

    let mut launch = first.launch.clone();
    if stage.len() > processors() {
        launch.tune_for_crowd();
    }

    let numbered: Vec<(usize, &Assignment)> = (1..).zip(stage).collect();
    side_by_side(&numbered, numbered.len(), |&(number, assignment)| {
        let skipped = Record::new("skip", &assignment.skipped_ids);
        let fork = Fork {
            number,
            launch: &launch,
            ..*first
        };
        fork.run_classes(&assignment.classes, &with(&choice, skipped))
    })
}

fn alone(result: ForkResult) -> SpreadRun {
    SpreadRun {
        forks: vec![result],
        is_untried: false,
    }
}

fn with(choice: &[Record], further: Record) -> Vec<Record> {
    [choice, &[further]].concat()
}

fn most_threads(groups: &[TestGroup]) -> usize {
    let tests = groups.iter().flat_map(|group| &group.tests);
    tests.map(|test| test.threads).max().unwrap_or(1)
}
