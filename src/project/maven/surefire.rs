//! Reads what Surefire gave the JVMs that it forked. `extension/java.sh` has kept that.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use super::properties::Properties;
use crate::error::{Error, IoContext, Result};
use crate::project::jvm::{Framework, JvmLaunch, Record};

const BOOTER: &str = "org.apache.maven.surefire.booter.ForkedBooter";

// The prefixes of Surefire's lists.
const TEST_CLASSES: &str = "tc.";
const TEST_CLASS_PATH: &str = "classPathUrl.";
const PROVIDER_CLASS_PATH: &str = "surefireClassPathUrl.";

/// Any of these may leave out all tests of a class.
const FILTERS: [&str; 5] = [
    "groups",
    "excludegroups",
    "includejunit5engines",
    "excludejunit5engines",
    "requestedTestMethod",
];

/// The launches of one execution of Surefire: one for each of its providers, and none if the tests
/// are skipped or there are none. `execution` holds what the extension knew beforehand.
pub(super) fn launches_of(execution: &JvmLaunch) -> Result<Vec<JvmLaunch>> {
    let mut launches = Vec::new();
    let Some(forks_folder) = &execution.forks_folder else {
        return Ok(launches);
    };
    for number in 1.. {
        let folder = forks_folder.join(number.to_string());
        if !folder.is_dir() {
            break;
        }
        let Some(fork) = SurefireFork::read(&folder)? else {
            return Err(Error::input(format!(
                "cannot read how Surefire starts the tests of {}; use version 2.12.4 or later",
                execution.module
            )));
        };
        launches.push(fork.complete(execution.clone())?);
    }
    Ok(launches)
}

struct SurefireFork {
    working_folder: PathBuf,
    /// Those before the main class.
    jvm_arguments: Vec<String>,
    settings: Properties,
    system_properties: Properties,
}

impl SurefireFork {
    /// `None` if the command line isn't of a known form.
    fn read(folder: &Path) -> Result<Option<Self>> {
        let mut words = Vec::new();
        for word in read_copy(folder, "arguments")?.split_terminator('\0') {
            match word.strip_prefix('@') {
                Some(file) if file.contains("surefireargs") => {
                    let Some(in_file) = shlex::split(&read_copy(folder, file)?) else {
                        return Ok(None);
                    };
                    words.extend(in_file);
                }
                _ => words.push(word.to_owned()),
            }
        }
        let Some(main) = words.iter().position(|it| it == "-jar" || it == BOOTER) else {
            return Ok(None);
        };

        // The booter is given the file of its settings, and then that of the system properties.
        let mut files = words[main..].iter().filter(|word| word.ends_with("tmp"));
        let Some(settings_file) = files.next() else {
            return Ok(None);
        };
        let system_properties = match files.next() {
            Some(file) => Properties::parse(&read_copy(folder, file)?),
            None => Properties::default(),
        };
        Ok(Some(Self {
            working_folder: read_copy(folder, "folder")?.trim_end_matches('\n').into(),
            jvm_arguments: words[..main].to_vec(),
            settings: Properties::parse(&read_copy(folder, settings_file)?),
            system_properties,
        }))
    }

    fn complete(&self, mut launch: JvmLaunch) -> Result<JvmLaunch> {
        launch.working_folder = self.working_folder.clone();
        self.add_arguments(&mut launch);
        if launch.classpath.is_empty() {
            self.add_class_path(&mut launch);
        }
        for (key, value) in self.system_properties.entries() {
            launch.settings.push(Record::new("property", [key, value]));
        }

        launch.framework = self.framework(&launch)?;
        self.add_tests(&mut launch);
        Ok(launch)
    }

    fn add_arguments(&self, launch: &mut JvmLaunch) {
        if self.settings.value("enableAssertions") != "false" {
            launch.arguments.push("-ea".into());
        }
        let mut words = self.jvm_arguments.iter();
        while let Some(word) = words.next() {
            let path = match word.as_str() {
                "--class-path" => &mut launch.classpath,
                "--module-path" => &mut launch.module_path,
                _ => {
                    launch.arguments.push(word.clone());
                    continue;
                }
            };
            path.extend(words.next().into_iter().flat_map(env::split_paths));
        }
    }

    /// Without a module path, Surefire passes the class path in a jar's manifest.
    fn add_class_path(&self, launch: &mut JvmLaunch) {
        let of_tests = self.settings.numbered(TEST_CLASS_PATH);
        let mut of_provider = self.settings.numbered(PROVIDER_CLASS_PATH);
        of_provider.retain(|entry| !of_tests.contains(entry));
        let entries = of_tests.iter().chain(&of_provider);
        launch.classpath = entries.map(PathBuf::from).collect();

        let property = ["surefire.test.class.path", &of_tests.join(":")];
        launch.settings.push(Record::new("property", property));
    }

    fn framework(&self, launch: &JvmLaunch) -> Result<Framework> {
        let provider = self.settings.value("providerConfiguration");
        let has_junit = launch.has_junit_3() || launch.has_junit_4();
        let leaves_junit_alone = self.settings.value("junit").eq_ignore_ascii_case("false")
            || !self.suite_files().is_empty();
        match provider.rsplit('.').next().unwrap_or_default() {
            "JUnitPlatformProvider" => Ok(Framework::Platform),
            "JUnit4Provider" | "JUnitCoreProvider" => Ok(Framework::JUnit),
            "JUnit3Provider" if launch.has_junit_3() => Ok(Framework::JUnit),
            "TestNGProvider" if has_junit && !leaves_junit_alone => Ok(Framework::TestNgAndJUnit),
            "TestNGProvider" => Ok(Framework::TestNg),
            _ => Err(Error::input(format!(
                "the tests of {} are run by {provider}; firmcov needs JUnit or TestNG, and for \
                 JUnit 5 Surefire 2.22 or later",
                launch.module
            ))),
        }
    }

    /// `-Dtest` overrides them.
    fn suite_files(&self) -> Vec<&str> {
        if self.settings.value("requestedTest").is_empty() {
            self.settings.numbered("testSuiteXmlFiles")
        } else {
            Vec::new()
        }
    }

    fn add_tests(&self, launch: &mut JvmLaunch) {
        let settings = &self.settings;
        let classes = settings.numbered(TEST_CLASSES).into_iter();
        launch.classes = classes.map(String::from).collect();
        match settings.value("runOrder") {
            "alphabetical" => launch.classes.sort(),
            "reversealphabetical" => launch.classes.sort_by(|a, b| b.cmp(a)),
            _ => {}
        }
        launch.has_filter = FILTERS.iter().any(|key| !settings.value(key).is_empty())
            || settings.value("requestedTest").contains('#')
            || !self.suite_files().is_empty();

        // From these the runner makes Surefire's own filters.
        let long_lists = [TEST_CLASSES, TEST_CLASS_PATH, PROVIDER_CLASS_PATH];
        for (key, value) in settings.entries() {
            if !long_lists.iter().any(|prefix| key.starts_with(prefix)) {
                launch.settings.push(Record::new("surefire", [key, value]));
            }
        }
        let listeners = Record::new("listener", settings.items("listener"));
        launch.settings.push(listeners);

        // TestNG takes these from Surefire's `properties` too.
        let mode = settings.value("parallel");
        if !mode.is_empty() {
            let values = [mode, settings.value("threadcount"), "false"];
            launch.settings.push(Record::new("parallel", values));
        }

        // The TestNG provider has suite files, and the others have retries.
        let retries = settings.value("rerunFailingTestsCount");
        if matches!(launch.framework, Framework::Platform | Framework::JUnit) {
            if !retries.is_empty() {
                launch.settings.push(Record::new("retries", [retries]));
            }
        } else if !self.suite_files().is_empty() {
            let suites = Record::new("suite", self.suite_files());
            launch.settings.push(suites);
        }
    }
}

/// Reads the copy in `folder` of a file that Surefire has deleted since.
fn read_copy(folder: &Path, original: &str) -> Result<String> {
    let copy = folder.join(Path::new(original).file_name().unwrap_or_default());
    let bytes = fs::read(&copy).on("read", &copy)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
