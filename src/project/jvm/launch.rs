//! How the build tool would start one test JVM.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::records::Record;

/// Each JVM takes options from this variable.
pub(crate) const JVM_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// Stands in a launch wherever the build wants the number of the JVM.
const FORK_NUMBER: &str = "__firmcov_fork__";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
        if self.isolates_classes && !self.has_suite_file() {
            classes.chunks(1).collect()
        } else {
            vec![classes]
        }
    }

    /// TestNG's suite files name the classes themselves, so the build can't share those out.
    fn has_suite_file(&self) -> bool {
        self.setting("suite").is_some()
    }

    /// How many JVMs the build would run at once. Surefire's `2C` is two for each processor.
    pub(super) fn forks(&self, processors: usize) -> usize {
        let fields = self.setting("forks").map(Record::fields);
        let Some(["forks", count]) = fields.as_deref() else {
            return 1;
        };
        let forks = match count.strip_suffix('C') {
            Some(factor) => (factor.parse().unwrap_or(0.0) * processors as f64) as usize,
            None => count.parse().unwrap_or(1),
        };
        if self.has_suite_file() {
            1
        } else {
            forks.max(1)
        }
    }

    /// Whether the build itself is set to run tests in several JVMs or threads.
    pub fn runs_tests_at_once(&self) -> bool {
        let mut texts = self.settings.iter().flat_map(Record::fields);
        self.forks(usize::from(u16::MAX)) > 1
            || self.setting("parallel").is_some()
            || texts.any(|text| text.contains("execution.parallel.enabled"))
    }

    /// The build wants the number of the JVM in a place where firmcov can't fill it in.
    pub(super) fn needs_one_jvm(&self) -> bool {
        self.setting("one-jvm").is_some()
    }

    /// Gradle gives every JVM a number, and promises no range.
    pub(super) fn uses_surefires_fork_number(&self) -> bool {
        let properties = self.settings.iter().filter(|it| it.name() == "property");
        let mut texts: Vec<&str> = properties.flat_map(Record::fields).collect();
        texts.extend(self.arguments.iter().map(String::as_str));
        texts.extend(self.environment.values().flatten().map(String::as_str));
        texts.extend(self.working_folder.to_str());
        self.task.is_none() && texts.iter().any(|text| text.contains(FORK_NUMBER))
    }

    /// With the number of one JVM filled in.
    pub(super) fn for_fork(&self, number: usize) -> Self {
        let fill_in = |text: &str| text.replace(FORK_NUMBER, &number.to_string());
        let mut launch = self.clone();
        let variables = launch.environment.values_mut().flatten();
        for text in launch.arguments.iter_mut().chain(variables) {
            *text = fill_in(text);
        }
        for record in &mut launch.settings {
            let values = record.fields().into_iter().skip(1).map(fill_in);
            *record = Record::new(record.name(), values);
        }
        if let Some(folder) = self.working_folder.to_str() {
            launch.working_folder = fill_in(folder).into();
        }
        launch
    }

    /// For planted faults, each of which takes another way through the code. The optimising compiler
    /// and a concurrent collector would cost more than they save. The build's own options still win.
    pub(super) fn tune_for_short_life(&mut self) {
        let mut options = vec!["-XX:TieredStopAtLevel=1".to_owned()];
        // A JVM refuses to start with two collectors.
        let variables = [JVM_OPTIONS, "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"].map(std::env::var);
        let mut given = variables.iter().flatten().chain(&self.arguments);
        let mut set = self.environment.values().flatten();
        let may_choose =
            |it: &String| it.contains("GC") || it.contains('@') || it.contains("File=");
        if !given.any(may_choose) && !set.any(may_choose) {
            options.push("-XX:+UseSerialGC".into());
        }
        self.arguments.splice(0..0, options);
    }

    /// For JVMs that leave no processor to their compilers. Much of what a JVM compiles as it starts
    /// never runs again, so code must be hotter to be compiled. The build's own options still win.
    pub(super) fn tune_for_crowd(&mut self) {
        // Java 8 lacks the second option. The build's own were checked by the JVM that listed tests.
        let options = [
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:CompileThresholdScaling=10",
        ];
        self.arguments.splice(0..0, options.map(String::from));
    }

    fn setting(&self, name: &str) -> Option<&Record> {
        self.settings.iter().find(|record| record.name() == name)
    }
}
