//! How many JVMs may run the tests of one launch at once.

use std::thread::available_parallelism;

use super::launch::JvmLaunch;
use crate::project::forking::Forking;

/// A project that has more threads than processors has tests that wait. But a JVM costs far more
/// than a thread, so without `--jobs` there are limits.
const MOST_JVMS_FOR_A_PROCESSOR: usize = 4;
const MOST_JVMS_FOR_THREADS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Allowance {
    pub jvms: usize,
    /// Any two classes may run at once, as in the build's own forks.
    pub parts_classes: bool,
    /// Methods that the framework would run at once may run in different JVMs.
    pub parts_methods: bool,
    /// The build itself runs as many JVMs, so the tests are known to bear it.
    pub is_builds_own: bool,
}

impl Allowance {
    /// `threads` is how many tests the framework would run at once in one JVM.
    pub fn of(launch: &JvmLaunch, forking: &Forking, threads: usize) -> Self {
        Self::with_processors(launch, forking, threads, processors())
    }

    fn with_processors(
        launch: &JvmLaunch,
        forking: &Forking,
        threads: usize,
        processors: usize,
    ) -> Self {
        let forks = launch.forks(processors);
        let most_for_threads = MOST_JVMS_FOR_THREADS.min(MOST_JVMS_FOR_A_PROCESSOR * processors);
        let of_project = forks.max(forks.saturating_mul(threads).min(most_for_threads));

        let mut jvms = match (forking.forks, forking.jobs) {
            (Some(asked), _) => asked,
            (None, Some(jobs)) if of_project > 1 => jobs,
            (None, _) => of_project,
        };
        // The project may have a database or a port for each of its forks, and no more.
        let has_no_further_number = launch.uses_surefires_fork_number() && forking.forks.is_none();
        if has_no_further_number || forking.keeps_to_builds_forks() {
            jvms = jvms.min(forks);
        }
        if launch.needs_one_jvm() {
            jvms = 1;
        }

        let parts_methods = threads > 1 && !forking.keeps_to_builds_forks();
        Self {
            jvms,
            parts_classes: forks > 1 || forking.forks.is_some(),
            parts_methods,
            is_builds_own: jvms <= forks && !parts_methods,
        }
    }
}

pub(super) fn processors() -> usize {
    available_parallelism().map_or(1, usize::from)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::jvm::records::Record;

    /// On two processors.
    fn jvms(records: &[&str], forking: &Forking, threads: usize) -> usize {
        let mut launch = JvmLaunch::default();
        for record in records {
            launch.take_in(&Record::parse(&record.replace('|', "\t")));
        }
        Allowance::with_processors(&launch, forking, threads, 2).jvms
    }

    #[test]
    fn the_project_decides_unless_the_user_does() {
        let silent = Forking::default();
        assert_eq!(jvms(&["forks|0"], &silent, 1), 1);
        assert_eq!(jvms(&["forks|1.5C"], &silent, 1), 3);
        assert_eq!(jvms(&["forks|12"], &silent, 1), 12);
        assert_eq!(jvms(&["forks|2"], &silent, 3), 6);
        assert_eq!(jvms(&[], &silent, 100), 8);
        assert_eq!(jvms(&["forks|2", "suite|all.xml"], &silent, 1), 1);

        let jobs = Forking::new(None, Some(5));
        assert_eq!(jvms(&[], &jobs, 1), 1);
        assert_eq!(jvms(&[], &jobs, 2), 5);
        let numbered = ["forks|2", "argument|-Dport=80__firmcov_fork__"];
        assert_eq!(jvms(&numbered, &jobs, 8), 2);

        let forks = Forking::new(Some(3), Some(5));
        assert_eq!(jvms(&[], &forks, 1), 3);
        assert_eq!(jvms(&["one-jvm"], &forks, 1), 1);
        forks.keep_to_builds_forks();
        assert_eq!(jvms(&["forks|2"], &forks, 8), 2);
    }
}
