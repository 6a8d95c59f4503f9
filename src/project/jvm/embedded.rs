//! The Java sources that the binary carries: the probe runtime, and the test runner.

use super::launch::{Framework, JvmLaunch};
use crate::digest::digest_of;

#[derive(Clone, Copy)]
pub(crate) struct EmbeddedFile {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! java_files {
    ($folder:literal: $($class:literal),+) => {
        &[$(EmbeddedFile {
            name: concat!($class, ".java"),
            text: include_str!(concat!($folder, "/", $class, ".java")),
        }),+]
    };
}

type Files = &'static [EmbeddedFile];

pub(super) const RUNTIME: Files = java_files!("../../probe/runtime/java/__firmcov":
    "Arithmetic", "F", "Hits", "P"
);
/// The Maven extension writes records too.
pub(crate) const RECORDS: Files = java_files!("runner": "Records");

/// The part of the runner that needs no test framework.
const COMMON: Files = java_files!("runner":
    "BuildThreads", "Classes", "Constraints", "Driver", "FoundTest", "Gradle", "Journal", "Main",
    "MixedDriver", "Orders", "Outcome", "Plan", "ShutdownHooks", "SpringContexts", "Surefire",
    "Survey", "TestGroup", "Trials"
);
const JUNIT_3: Files = java_files!("runner": "JUnit3Driver");
const JUNIT_4: Files = java_files!("runner":
    "AttemptRunner", "Descriptions", "JUnit4Choice", "JUnit4Driver", "JUnit4Listener"
);
const PLATFORM: Files = java_files!("runner":
    "PlatformDiscovery", "PlatformDriver", "PlatformListener", "PlatformParallelism"
);
const TEST_NG: Files = java_files!("runner":
    "TestNgDriver", "TestNgListener", "TestNgMethods", "TestNgParallelism", "TestNgSettings"
);

/// The runner as one launch needs it. A driver compiles only where its framework is present.
pub(super) struct Runner {
    /// The class that drives the launch's framework.
    pub driver: &'static str,
    pub sources: Vec<EmbeddedFile>,
}

impl Runner {
    pub fn for_launch(launch: &JvmLaunch) -> Self {
        let has_only_junit_3 = launch.has_junit_3() && !launch.has_junit_4();
        match launch.framework {
            Framework::Platform if launch.has_library("junit-vintage-engine") => {
                Self::new("PlatformDriver", &[PLATFORM, JUNIT_4])
            }
            Framework::Platform => Self::new("PlatformDriver", &[PLATFORM]),
            Framework::JUnit if has_only_junit_3 => Self::new("JUnit3Driver", &[JUNIT_3]),
            Framework::JUnit => Self::new("JUnit4Driver", &[JUNIT_4]),
            Framework::TestNg => Self::new("TestNgDriver", &[TEST_NG]),
            Framework::TestNgAndJUnit if has_only_junit_3 => {
                Self::new("MixedDriver", &[TEST_NG, JUNIT_3])
            }
            Framework::TestNgAndJUnit => Self::new("MixedDriver", &[TEST_NG, JUNIT_4]),
        }
    }

    fn new(driver: &'static str, parts: &[Files]) -> Self {
        Self {
            driver,
            sources: [RECORDS, COMMON, &parts.concat()].concat(),
        }
    }
}

pub(crate) fn digest_of_files(files: &[EmbeddedFile]) -> String {
    let texts: Vec<&str> = files.iter().map(|file| file.text).collect();
    digest_of(&texts)
}
