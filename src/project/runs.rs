//! What is asked of a build tool, and what it answers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::forking::Forking;
use super::shard_times::ShardTimes;
use crate::coverage::{Hits, Scope};
use crate::error::{Error, Result};

/// Which tests to run.
#[derive(Clone, Debug)]
pub(crate) enum Selection {
    All,
    /// A share of the tests, from 0, chosen by id or by `times` that all shards are given, so that
    /// the shards of any machines fit together.
    Shard {
        index: u32,
        count: u32,
        times: Option<Arc<ShardTimes>>,
    },
    Only(BTreeSet<String>),
    /// Each list runs in exactly that order, one test at a time, in a fresh process (one for each
    /// test binary or module). The methods of a Java class stand together in it.
    Orders(Vec<Vec<String>>),
}

/// The tests that needn't run, since their results are known.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reused {
    pub tests: BTreeSet<String>,
    /// The [`shard_unit`]s that have no other tests, so that a Java class needn't even be loaded.
    pub units: BTreeSet<String>,
}

pub(crate) struct TestPlan<'a> {
    pub selection: Selection,
    /// Left out of [`Selection::All`] and [`Selection::Shard`].
    pub reused: &'a Reused,
    /// The probes use the slots below this number; 0 if the sources hold no probe.
    pub slots: u32,
    /// For one test.
    pub timeout: Duration,
    /// How many processes may work at once.
    pub jobs: usize,
    pub forking: &'a Forking,
    /// Told how many tests have ended, and of how many, where that is known.
    pub progress: &'a (dyn Fn(u64, Option<u64>) + Sync),
}

/// The answer of a build.
pub(crate) enum Built<T> {
    Done(T),
    Rejected(Rejection),
}

impl<T> Built<T> {
    pub fn and_then<U>(self, next: impl FnOnce(T) -> Result<Built<U>>) -> Result<Built<U>> {
        match self {
            Self::Done(done) => next(done),
            Self::Rejected(rejection) => Ok(Built::Rejected(rejection)),
        }
    }

    pub fn try_map<U>(self, next: impl FnOnce(T) -> Result<U>) -> Result<Built<U>> {
        self.and_then(|done| next(done).map(Built::Done))
    }

    pub fn rejection(self) -> Option<Rejection> {
        match self {
            Self::Done(_) => None,
            Self::Rejected(rejection) => Some(rejection),
        }
    }
}

/// A build that failed, or whose tests can't be run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rejection {
    /// The compiler's errors; none if the build failed in another way.
    pub errors: Vec<CompilerError>,
    /// The part of the tool's output that tells a person why.
    pub log: String,
    /// It compiled, but the tests' process ended outside any test.
    pub is_of_tests: bool,
}

impl Rejection {
    /// The error where the same sources have been built before.
    pub fn of_later_build(&self) -> Error {
        Error::project(format!("the project no longer builds\n{}", self.log))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CompilerError {
    /// Relative to the project, with `/`.
    pub path: String,
    /// From 1.
    pub line: u32,
    /// In characters, from 1, where known.
    pub column: Option<u32>,
    pub message: String,
    /// The same error at each place in the macros that were expanded here, from the innermost.
    pub in_macros: Vec<CompilerError>,
}

/// What the compiler took for production code.
#[derive(Clone, Debug, Default)]
pub(crate) struct Compiled {
    /// The source files that it read, relative to the project, where known.
    pub files: Option<BTreeSet<String>>,
    /// Rust: for each crate root that was built, its `cfg` options without `test`, as `rustc
    /// --print cfg` writes them (`unix`, `feature="std"`).
    pub cfgs: BTreeMap<String, BTreeSet<String>>,
    /// Rust: the environment variables that the code asked for while it was compiled.
    pub variables: BTreeSet<String>,
    /// Rust: the production crates of the chosen packages, by their root files.
    pub crates: BTreeMap<String, CompiledCrate>,
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledCrate {
    /// What the compiler read for it or for its unit tests, relative to the project.
    pub files: BTreeSet<String>,
    /// It is a library whose doc tests `cargo test` would run, and this build doesn't.
    pub skips_doc_tests: bool,
    /// With these, rustc compiles it without its tests.
    pub arguments: Vec<String>,
    /// What Cargo told rustc of the package, and the variables that the crate reads.
    pub environment: BTreeMap<String, String>,
}

/// A file that the compiler read: as production code, for the tests alone, or as mere text.
pub(crate) struct DoubtfulFile {
    pub path: String,
    pub is_expression: bool,
}

/// What the compiler says of each [`DoubtfulFile`], by its path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Survey {
    /// With the roots of the crates whose production code it is.
    pub code: BTreeMap<String, BTreeSet<String>>,
    /// Test code, and what `include_str!` or `include_bytes!` reads.
    pub others: BTreeSet<String>,
    /// With the error that kept the compiler from telling.
    #[serde(skip)]
    pub unanswered: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct TestRun {
    pub compiled: Compiled,
    /// Those of one process are in the order in which they began.
    pub executions: Vec<Execution>,
    /// What ran outside any test, such as static initialisers.
    pub outside_tests: Hits,
    /// Under [`Selection::Shard`], the [`shard_unit`] of every test of the build, whichever shard
    /// it belongs to.
    pub shard_units: BTreeSet<String>,
    /// Those of [`TestPlan::reused`] that would have run otherwise.
    pub passed_over: BTreeSet<String>,
    /// What failed among JVMs that the build itself wouldn't run at once. If there is any, the run
    /// was cut short and is void.
    pub possible_clashes: BTreeSet<String>,
    pub warnings: Vec<String>,
}

/// One execution of one test, or of one invocation of a parameterised test.
#[derive(Clone, Debug)]
pub(crate) struct Execution {
    /// `package::target::path::name` or `module:binary.ClassName#name`.
    pub test: String,
    /// Tells the invocations of a parameterised test apart; else empty.
    pub invocation: String,
    /// Under [`Selection::Orders`], the index of the order; else 0.
    pub order: u32,
    /// `tests/` and doc tests in Rust, and `*IT` classes in Java, are integration tests.
    pub scope: Scope,
    pub outcome: Outcome,
    pub seconds: f64,
    /// With those of its class's fixtures.
    pub hits: Hits,
    /// Those of [`TestRun::outside_tests`] that it set off, by being the first to use a class.
    pub initialised: Hits,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Passed,
    Skipped,
    /// With the failure's message, or how the process ended.
    Failed(String),
    TimedOut,
}

impl Outcome {
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::TimedOut)
    }
}

/// What a shard takes whole: a Rust test, or a Java test's outermost class. The module is no part
/// of it, since Gradle may name that after the checkout's folder.
pub(crate) fn shard_unit(test: &str) -> &str {
    if is_rust_id(test) {
        return test;
    }
    let Some((module_and_class, _method)) = test.split_once('#') else {
        return test;
    };
    let class = match module_and_class.rsplit_once(':') {
        Some((_module, class)) => class,
        None => module_and_class,
    };
    match class.split_once('$') {
        Some((outermost, _nested)) => outermost,
        None => class,
    }
}

/// A Rust id may hold a `#` too, as in `r#match`, but it begins with a package's name and `::`.
fn is_rust_id(test: &str) -> bool {
    match test.split_once("::") {
        Some((package, _)) => !package.is_empty() && !package.contains([':', '#']),
        None => false,
    }
}

/// The shard that a test belongs to: Java's `String.hashCode` of its [`shard_unit`], so that the
/// Java runtime agrees.
pub(crate) fn shard_of(test: &str, count: u32) -> u32 {
    let mut hash = 0_i32;
    for code_unit in shard_unit(test).encode_utf16() {
        hash = hash.wrapping_mul(31).wrapping_add(code_unit.into());
    }
    i64::from(hash).rem_euclid(count.max(1).into()) as u32
}

impl Selection {
    /// Whether it takes tests without naming them.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::All | Self::Shard { .. })
    }

    pub fn includes(&self, test: &str) -> bool {
        match self {
            Self::All => true,
            Self::Shard {
                index,
                count,
                times,
            } => match times {
                Some(times) => times.shard_of(test) == *index,
                None => shard_of(test, *count) == *index,
            },
            Self::Only(tests) => tests.contains(test),
            Self::Orders(orders) => orders.iter().flatten().any(|listed| listed == test),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{shard_of, shard_unit};

    #[test]
    fn a_rust_test_is_its_own_unit_and_a_java_test_goes_with_its_class() {
        for rust in [
            "p::t::r#match",
            "p::c#::a$b",
            "p::doc/p::src/lib.rs - r#f (1)",
        ] {
            assert_eq!(shard_unit(rust), rust);
        }
        for java in [
            "m:a.B#f",
            "m:n:a.B$Inner#f",
            "::a.B#f",
            "m:a.B#Type::method",
        ] {
            assert_eq!(shard_unit(java), "a.B");
        }
    }

    #[test]
    fn shards_follow_javas_hash_codes() {
        assert_eq!(shard_of("hello", 1000), 99_162_322 % 1000);
        // Its hash code is `Integer.MIN_VALUE`.
        assert_eq!(shard_of("polygenelubricants", 7), 5);
    }
}
