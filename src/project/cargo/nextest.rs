//! The limits that nextest's configuration sets on which tests run at once.
//!
//! firmcov can't know under which profile, or on which platform, a project means them to hold. To
//! keep tests apart costs only time, so every override that may match a test holds for it.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fs;
use std::path::Path;

use cargo_metadata::{Package, Target};
use serde::Deserialize;

use super::filterset::{BinaryFacts, Filterset};
use super::scheduler::{ALL_THREADS, Demands, processors};
use super::targets::{is_library, kind_of};
use crate::error::{IoContext, Result};

const FILE: &str = ".config/nextest.toml";

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct NextestFile {
    #[serde(default)]
    test_groups: BTreeMap<String, TestGroup>,
    #[serde(default)]
    profile: BTreeMap<String, Profile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct TestGroup {
    max_threads: ThreadCount,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Profile {
    inherits: Option<String>,
    test_threads: Option<ThreadCount>,
    threads_required: Option<ThreadCount>,
    #[serde(default)]
    overrides: Vec<Override>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Override {
    filter: Option<String>,
    test_group: Option<String>,
    threads_required: Option<ThreadCount>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ThreadCount {
    /// A negative one is taken from the number of processors.
    Number(isize),
    /// `num-cpus` or `num-test-threads`.
    Named(String),
}

impl ThreadCount {
    fn get(&self) -> usize {
        match self {
            Self::Number(count) if *count > 0 => count.unsigned_abs(),
            Self::Number(count) => processors().saturating_add_signed(*count).max(1),
            Self::Named(name) if name == "num-cpus" => processors(),
            Self::Named(_) => ALL_THREADS,
        }
    }

    /// As a limit, which no sum of threads can overflow.
    fn limit(&self) -> usize {
        self.get().min(u16::MAX.into())
    }
}

#[derive(Default)]
pub(super) struct NextestLimits {
    for_all: Demands,
    rules: Vec<NextestOverride>,
    pub warnings: Vec<String>,
}

struct NextestOverride {
    tests: Filterset,
    threads: usize,
    /// At most one, with its limit.
    groups: BTreeMap<String, usize>,
}

impl NextestLimits {
    /// `root` is the workspace's.
    pub fn read(root: &Path) -> Result<Self> {
        let path = root.join(FILE);
        if !path.is_file() {
            return Ok(Self::default());
        }
        let text = fs::read_to_string(&path).on("read", &path)?;
        Ok(Self::parse(&text, env::var("NEXTEST_PROFILE").ok()))
    }

    /// `cargo test` doesn't mind a faulty file, so that draws only a warning.
    fn parse(text: &str, chosen_profile: Option<String>) -> Self {
        let mut limits = Self::default();
        match toml::from_str::<NextestFile>(text) {
            Ok(file) => {
                limits.add_profiles(&file, chosen_profile);
                for entry in file.profile.values().flat_map(|it| &it.overrides) {
                    limits.add_override(entry, &file);
                }
            }
            Err(cause) => {
                limits.for_all.most_threads = Some(1);
                let cause = cause.message().trim();
                let warning = format!("cannot read {FILE} ({cause}), so tests run one at a time");
                limits.warnings.push(warning);
            }
        }
        limits
    }

    /// A limit on all tests counts only in the usual profiles: another may be for a debugger.
    fn add_profiles(&mut self, file: &NextestFile, chosen_profile: Option<String>) {
        let mut waiting = vec!["default".to_owned(), "ci".to_owned()];
        waiting.extend(chosen_profile);
        let mut seen = BTreeSet::new();
        while let Some(name) = waiting.pop() {
            let Some(profile) = file.profile.get(&name).filter(|_| seen.insert(name)) else {
                continue;
            };
            waiting.extend(profile.inherits.clone());

            if let Some(count) = &profile.test_threads {
                let before = self.for_all.most_threads.unwrap_or(usize::MAX);
                self.for_all.most_threads = Some(before.min(count.limit()));
            }
            if let Some(count) = &profile.threads_required {
                self.for_all.threads = self.for_all.threads.max(count.get());
            }
        }
    }

    fn add_override(&mut self, entry: &Override, file: &NextestFile) {
        let threads = entry.threads_required.as_ref().map_or(1, ThreadCount::get);
        let mut groups = BTreeMap::new();
        if let Some(name) = entry.test_group.as_ref().filter(|it| *it != "@global") {
            // A tool's own configuration may define a group.
            let group = file.test_groups.get(name);
            groups.insert(name.clone(), group.map_or(1, |it| it.max_threads.limit()));
        }
        if threads == 1 && groups.is_empty() {
            return;
        }

        let filter = entry.filter.as_deref().unwrap_or("all()");
        let tests = Filterset::parse(filter).unwrap_or_else(|| {
            self.warnings.push(format!(
                "cannot read the filter `{filter}` in {FILE}, so its limits hold for all tests"
            ));
            Filterset::Constant(None)
        });
        self.rules.push(NextestOverride {
            tests,
            threads,
            groups,
        });
    }

    pub fn demands_of(&self, binary: &BinaryFacts, test: &str) -> Demands {
        let mut demands = self.for_all.clone();
        for rule in &self.rules {
            if rule.tests.may_hold(binary, test) {
                demands.threads = demands.threads.max(rule.threads);
                demands.groups.extend(rule.groups.clone());
            }
        }
        demands
    }
}

pub(super) fn facts_of(package: &Package, target: &Target, members: &[Package]) -> BinaryFacts {
    let kind = kind_of(target);
    let id = if is_library(target) {
        package.name.to_string()
    } else if target.is_test() {
        format!("{}::{}", package.name, target.name)
    } else {
        format!("{}::{kind}/{}", package.name, target.name)
    };
    BinaryFacts {
        package: package.name.to_string(),
        name: target.name.clone(),
        kind,
        id,
        dependencies: reachable(package, members, depends_on),
        dependents: reachable(package, members, |one, other| depends_on(other, one)),
    }
}

fn depends_on(one: &Package, other: &Package) -> bool {
    one.dependencies.iter().any(|it| it.name == *other.name)
}

/// The names of `start` and of all the members that it leads to.
fn reachable(
    start: &Package,
    members: &[Package],
    leads_to: impl Fn(&Package, &Package) -> bool,
) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let mut waiting = vec![start];
    while let Some(package) = waiting.pop() {
        if names.insert(package.name.to_string()) {
            waiting.extend(members.iter().filter(|other| leads_to(package, other)));
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"
        test-groups.disk.max-threads = 2
        [profile.default]
        test-threads = 8
        overrides = [
            { filter = "test(disk)", test-group = "disk" },
            { filter = "test(plain)", retries = 2 },
        ]
        [profile.slow]
        test-threads = 3
        overrides = [{ filter = "test(big)", threads-required = "num-test-threads" }]
        [profile.nightly]
        inherits = "slow"
    "#;

    fn demands(limits: &NextestLimits, test: &str) -> Demands {
        limits.demands_of(&BinaryFacts::default(), test)
    }

    #[test]
    fn overrides_of_all_profiles_hold_and_the_thread_limit_of_the_chosen_one() {
        let limits = NextestLimits::parse(TEXT, None);
        let mut expected = Demands {
            most_threads: Some(8),
            ..Demands::default()
        };
        assert_eq!(demands(&limits, "plain"), expected);
        expected.threads = ALL_THREADS;
        expected.groups.insert("disk".into(), 2);
        assert_eq!(demands(&limits, "big_disk"), expected);

        let nightly = NextestLimits::parse(TEXT, Some("nightly".into()));
        assert_eq!(demands(&nightly, "plain").most_threads, Some(3));
    }

    #[test]
    fn what_cannot_be_read_draws_a_warning_and_keeps_all_tests_apart() {
        let broken = NextestLimits::parse("[profile", None);
        assert_eq!(demands(&broken, "any").most_threads, Some(1));
        let unknown = NextestLimits::parse(&TEXT.replace("test(disk)", "new(disk)"), None);
        assert_eq!(demands(&unknown, "any").groups.len(), 1);
        assert_eq!([broken.warnings.len(), unknown.warnings.len()], [1, 1]);
    }
}
