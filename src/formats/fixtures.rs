//! Failures outside any test: of a class's fixture, or of a suite that doesn't load.
//!
//! A report has such an entry only when it fails. That it passed must be told from the tests that
//! ran in its class.

use super::history::Job;
use super::invocations::{InvocationId, InvocationSet, NamedInvocation};

/// What JUnit, Gradle and Go's reporters call such an entry.
const NAMES: [&str; 7] = [
    "",
    "initializationError",
    "executionError",
    "classMethod",
    "TestMain",
    "[build failed]",
    "[setup failed]",
];

/// Surefire leaves the name empty, or repeats the class.
pub(crate) fn is_fixture(class: &str, name: &str) -> bool {
    name == class || NAMES.contains(&name)
}

/// Whether the tests of `class` are among those that a fixture of `owner` serves.
pub(crate) fn lies_within(class: &str, owner: &str) -> bool {
    let Some(rest) = class.strip_prefix(owner) else {
        return false;
    };
    owner.is_empty() || rest.is_empty() || rest.starts_with(['.', '$']) || rest.starts_with("::")
}

/// Has each fixture pass in the jobs that ran a test of its class without its failing.
pub(crate) fn add_passes_of_fixtures(invocations: &[NamedInvocation], jobs: &mut [&mut Job]) {
    let mut failed = InvocationSet::default();
    for job in jobs.iter() {
        for &id in job.failed.keys() {
            failed.insert(id);
        }
    }
    let mut fixtures: Vec<&NamedInvocation> = invocations
        .iter()
        .filter(|it| failed.contains(it.id) && is_fixture(it.class, it.name))
        .collect();
    if fixtures.is_empty() {
        return;
    }
    // CTest gives an ordinary test its own name for a class.
    let mut passed_by_name = InvocationSet::default();
    for job in jobs.iter() {
        passed_by_name.add_all(&job.passed);
    }
    fixtures.retain(|it| it.name != it.class || !passed_by_name.contains(it.id));

    for fixture in &fixtures {
        let served: InvocationSet = invocations
            .iter()
            .filter(|it| lies_within(it.class, fixture.class) && !is_fixture(it.class, it.name))
            .map(|it| it.id)
            .collect();
        let spellings: Vec<InvocationId> = fixtures
            .iter()
            .filter(|other| other.class == fixture.class)
            .map(|other| other.id)
            .collect();
        for job in jobs.iter_mut() {
            let has_served = job.passed.count_shared_with(&served) > 0
                || job.failed.keys().any(|&id| served.contains(id));
            if has_served && !spellings.iter().any(|id| job.failed.contains_key(id)) {
                job.fixtures_passed += u64::from(job.passed.insert(fixture.id));
            }
        }
    }
}
