//! How the build tool would start one test JVM.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::records::Record;

/// Each JVM takes options from this variable.
pub(crate) const JVM_OPTIONS: &str = "JAVA_TOOL_OPTIONS";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Framework {
    /// JUnit 5 and 6.
    #[default]
    Platform,
    /// JUnit 4, or JUnit 3 where the project has only that.
    JUnit,
    TestNg,
    /// TestNG, and then JUnit for the classes that are written for it.
    TestNgAndJUnit,
}

/// One provider in one execution of Surefire, or one test task of Gradle's.
#[derive(Clone, Debug, Default)]
pub(crate) struct JvmLaunch {
    pub module: String,
    pub java: PathBuf,
    /// The JVM's arguments, without its class path and module path.
    pub arguments: Vec<String>,
    pub classpath: Vec<PathBuf>,
    pub module_path: Vec<PathBuf>,
    pub working_folder: PathBuf,
    /// What the build sets, or with `None` unsets.
    pub environment: BTreeMap<String, Option<String>>,
    pub framework: Framework,
    /// Those that may hold tests, in the build's order.
    pub classes: Vec<String>,
    /// Each class wants a JVM of its own.
    pub isolates_classes: bool,
    /// The build has a filter that may leave out all tests of one of `classes`.
    pub has_filter: bool,
    /// Maven: the folder with what Surefire gave its forks.
    pub forks_folder: Option<PathBuf>,
    /// Gradle: the path of the test task, such as `:core:test`.
    pub task: Option<String>,
    /// What only the runner reads: properties, filters and listeners.
    pub settings: Vec<Record>,
}

impl JvmLaunch {
    pub(super) fn take_in(&mut self, record: &Record) {
        match record.fields()[..] {
            ["java", java] => self.java = java.into(),
            ["argument", argument] => self.arguments.push(argument.into()),
            ["classpath", entry] => self.classpath.push(entry.into()),
            ["working-folder", folder] => self.working_folder = folder.into(),
            ["set", name, value] => {
                self.environment.insert(name.into(), Some(value.into()));
            }
            ["unset", name] => {
                self.environment.insert(name.into(), None);
            }
            ["framework", "junit"] => self.framework = Framework::JUnit,
            ["framework", "testng"] => self.framework = Framework::TestNg,
            ["framework", _] => self.framework = Framework::Platform,
            ["class", class] => self.classes.push(class.into()),
            ["isolates-classes"] => self.isolates_classes = true,
            ["has-filter"] => self.has_filter = true,
            ["forks-folder", folder] => self.forks_folder = Some(folder.into()),
            ["task", path] => self.task = Some(path.into()),
            _ => self.settings.push(record.clone()),
        }
    }

    /// The entries of the class path and the module path.
    pub(super) fn libraries(&self) -> impl Iterator<Item = &PathBuf> {
        self.classpath.iter().chain(&self.module_path)
    }

    /// Whether a jar's name begins so, as `junit-4.13.2.jar` does with `junit-4`.
    pub fn has_library(&self, beginning: &str) -> bool {
        let mut names = self.libraries().filter_map(|path| path.file_name());
        names.any(|name| name.to_string_lossy().starts_with(beginning))
    }

    pub fn has_junit_4(&self) -> bool {
        self.has_library("junit-4") || self.has_library("junit-dep-4")
    }

    pub fn has_junit_3(&self) -> bool {
        self.has_library("junit-3")
    }

    /// The classes of each JVM that it takes to run `classes`.
    pub(super) fn classes_by_jvm<'a>(&self, classes: &'a [String]) -> Vec<&'a [String]> {
        // TestNG's suite files name the classes themselves.
        let has_suite_file = self.settings.iter().any(|record| record.name() == "suite");
        if self.isolates_classes && !has_suite_file {
            classes.chunks(1).collect()
        } else {
            vec![classes]
        }
    }
}
