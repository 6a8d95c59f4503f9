//! How the build tool would start one test JVM.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::records::{Record, fields};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Framework {
    /// JUnit 5 and 6.
    #[default]
    Platform,
    JUnit4,
    TestNg,
}

impl Framework {
    /// The class of the runner that drives it.
    pub(super) fn driver(self) -> &'static str {
        match self {
            Self::Platform => "PlatformTests",
            Self::JUnit4 => "JUnit4Tests",
            Self::TestNg => "TestNgTests",
        }
    }
}

/// One execution of Surefire, or one test task of Gradle's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Launch {
    pub module: String,
    pub java: PathBuf,
    /// For the JVM, but for its two paths.
    pub arguments: Vec<String>,
    pub classpath: Vec<PathBuf>,
    pub module_path: Vec<PathBuf>,
    pub folder: PathBuf,
    /// What the build sets, or with `None` unsets.
    pub environment: BTreeMap<String, Option<String>>,
    pub framework: Framework,
    /// Those that may hold tests, in the build's order.
    pub classes: Vec<String>,
    /// Each class wants a JVM of its own.
    pub isolated: bool,
    /// Maven: the folder with what Surefire gave its fork.
    pub fork: Option<PathBuf>,
    /// Gradle: the path of the test task, such as `:core:test`.
    pub task: Option<String>,
    /// What only the runner reads: properties, groups, filters and listeners.
    pub settings: Vec<Record>,
}

impl Launch {
    pub(super) fn take_in(&mut self, record: &Record) {
        match fields(record)[..] {
            ["java", java] => self.java = java.into(),
            ["argument", argument] => self.arguments.push(argument.into()),
            ["classpath", entry] => self.classpath.push(entry.into()),
            ["folder", folder] => self.folder = folder.into(),
            ["env", name, value] => drop(self.environment.insert(name.into(), Some(value.into()))),
            ["unset", name] => drop(self.environment.insert(name.into(), None)),
            ["framework", "junit4"] => self.framework = Framework::JUnit4,
            ["framework", "testng"] => self.framework = Framework::TestNg,
            ["framework", _] => self.framework = Framework::Platform,
            ["class", class] => self.classes.push(class.into()),
            ["isolated"] => self.isolated = true,
            ["fork", folder] => self.fork = Some(folder.into()),
            ["task", path] => self.task = Some(path.into()),
            _ => self.settings.push(record.clone()),
        }
    }
}

pub(super) fn search_path(entries: &[PathBuf]) -> OsString {
    entries
        .iter()
        .map(|entry| entry.as_os_str())
        .collect::<Vec<_>>()
        .join(OsStr::new(":"))
}
