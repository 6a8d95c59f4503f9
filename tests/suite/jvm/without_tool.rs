//! After edits within Java files, javac alone must build what Maven or Gradle would.
//!
//! `FIRMCOV_WIDE=1` compares each step with a run in a fresh folder, and tries older tools and more
//! builds that need the tool.

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::SystemTime;

use serde_json::{Value, json};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::poms::{self, JUNIT_4};
use super::tools::{Tools, is_wide, statements, test_ids};
use super::warm_runs::{Files, update};
use crate::support::{command, finish};

/// Notes each start, and hands over to the real tool.
const STAND_IN: &str = r#"#!/bin/sh
: > "${0%/*}/started"
PATH=${PATH#*:}
exec "${0##*/}" "$@"
"#;

const LIMITS: &str = "package lib;
public class Limits {
    public static final int STEPS = 1;
}";

/// For Java 8, the anonymous class reads the field through a synthetic accessor.
const NEST: &str = "package lib;
public class Nest {
    private static int secret = 1;
    public static int reveal() {
        return new Object() { int read() { return secret; } }.read();
    }
}";

/// With `n` steps, `n + 1` statements are covered.
const STAIRS: &str = "package app;
public class Stairs {
    public static void climb(int steps) {
        switch (steps) {
            case 5: steps--;
            case 4: steps--;
            case 3: steps--;
            case 2: steps--;
            case 1: steps--;
        }
    }
}";

const WALKER: &str = r#"package app;
public class Walker {
    public static void walk() {
        int stale = Walker.class.getResource("/lib/Nest$1.class") == null ? 0 : 1;
        Stairs.climb(lib.Limits.STEPS + lib.Nest.reveal() + stale);
    }
}"#;

const WALKER_TEST: &str = r#"package app;
public class WalkerTest {
    @org.junit.Test public void walks() {
        Walker.walk();
        Stairs.climb(Integer.getInteger("steps", 0));
    }
}"#;

/// `lib` and `app` are the folders of the two packages' modules.
fn sources(lib: &str, app: &str) -> Files {
    let files = [
        (format!("{lib}src/main/java/lib/Limits.java"), LIMITS),
        (format!("{lib}src/main/java/lib/Nest.java"), NEST),
        (format!("{app}src/main/java/app/Stairs.java"), STAIRS),
        (format!("{app}src/main/java/app/Walker.java"), WALKER),
        (
            format!("{app}src/test/java/app/WalkerTest.java"),
            WALKER_TEST,
        ),
    ];
    files.map(|(path, text)| (path, text.to_owned())).into()
}

fn maven_files(plugins_of_lib: &str) -> Files {
    let property = "<systemPropertyVariables><steps>${env.STEPS}</steps></systemPropertyVariables>";
    let surefire = poms::configured("surefire", "3.5.4", property);
    let app = poms::module("app", &["sample:lib:1", JUNIT_4], &surefire);
    let mut files = sources("lib/", "app/");
    files.insert("pom.xml".into(), poms::parent(&["lib", "app"], 8, ""));
    files.insert(
        "lib/pom.xml".into(),
        poms::module("lib", &[], plugins_of_lib),
    );
    files.insert("app/pom.xml".into(), app);
    files
}

fn gradle_files(lib: &str, more_script: &str) -> Files {
    let script = format!(
        "allprojects {{ apply plugin: 'java-library'; java.targetCompatibility = '1.8'
                        java.sourceCompatibility = '1.8' }}
         repositories {{ mavenCentral() }}
         dependencies {{ testImplementation '{JUNIT_4}' }}
         {more_script}"
    );
    let mut files = sources(lib, "");
    files.insert("settings.gradle".into(), "rootProject.name = 'app'".into());
    files.insert("build.gradle".into(), script);
    files
}

struct Project<'a> {
    root: TempDir,
    stand_ins: TempDir,
    tools: &'a Tools,
    files: Files,
    /// The value of the variable `STEPS`.
    steps_variable: &'static str,
}

struct Run {
    report: Value,
    has_started_tool: bool,
}

impl Run {
    fn steps_climbed(&self) -> u64 {
        statements(&self.report, "Stairs.java")[0] - 1
    }

    fn figures(&self) -> Value {
        let report = &self.report;
        json!([
            report["criteria"],
            report["files"],
            report["findings"],
            test_ids(report)
        ])
    }
}

impl<'a> Project<'a> {
    fn new(files: Files, tools: &'a Tools) -> Self {
        let root = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
        update(root.path(), &Files::new(), &files);
        let stand_ins = tempfile::tempdir().unwrap();
        for tool in ["mvn", "gradle"] {
            let script = stand_ins.path().join(tool);
            fs::write(&script, STAND_IN).unwrap();
            fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
        }
        Self {
            root,
            stand_ins,
            tools,
            files,
            steps_variable: "0",
        }
    }

    fn edit(&mut self, name: &str, old: &str, new: &str) {
        let before = self.files.clone();
        let (_, text) = self
            .files
            .iter_mut()
            .find(|(path, _)| path.ends_with(name))
            .unwrap();
        assert!(text.contains(old));
        *text = text.replacen(old, new, 1);
        update(self.root.path(), &before, &self.files);
    }

    fn run(&self) -> Run {
        let mut firmcov = command(self.root.path());
        self.tools.apply_to(&mut firmcov);
        let (_, path) = firmcov
            .get_envs()
            .find(|(name, _)| *name == "PATH")
            .unwrap();
        let mut folders = vec![self.stand_ins.path().to_owned()];
        folders.extend(env::split_paths(path.unwrap()));
        firmcov.env("PATH", env::join_paths(folders).unwrap());
        firmcov.env("STEPS", self.steps_variable);

        let report = finish(firmcov.args(["run", "--json"])).exits(0).json();
        let has_started_tool = fs::remove_file(self.stand_ins.path().join("started")).is_ok();
        Run {
            report,
            has_started_tool,
        }
    }

    #[track_caller]
    fn run_without_tool(&self, steps: u64) -> Run {
        let run = self.run();
        assert_eq!((run.steps_climbed(), run.has_started_tool), (steps, false));
        if is_wide() {
            let cold = Project::new(self.files.clone(), self.tools).run();
            assert_eq!(run.figures(), cold.figures());
        }
        run
    }

    #[track_caller]
    fn run_with_tool(&self, steps: u64) -> Run {
        let run = self.run();
        assert_eq!((run.steps_climbed(), run.has_started_tool), (steps, true));
        run
    }

    /// When each class file of the project's copy was written, by its name.
    fn class_times(&self) -> BTreeMap<String, SystemTime> {
        let mut times = BTreeMap::new();
        let copy = self.root.path().join(".firmcov/sandboxes/original/copy");
        for entry in WalkDir::new(copy).into_iter().flatten() {
            let name = entry.file_name().to_str().unwrap();
            if name.ends_with(".class") {
                times.insert(
                    name.to_owned(),
                    entry.metadata().unwrap().modified().unwrap(),
                );
            }
        }
        times
    }
}

fn edit_without_tool(files: Files, tools: &Tools) -> Project<'_> {
    let mut project = Project::new(files.clone(), tools);
    let cold = project.run_with_tool(3);
    assert_eq!(project.run_without_tool(3).figures(), cold.figures());

    // Only the edited file is compiled, and its anonymous class goes.
    let mut expected = project.class_times();
    project.edit(
        "Nest.java",
        "new Object() { int read() { return secret; } }.read()",
        "secret",
    );
    project.run_without_tool(2);
    let mut times = project.class_times();
    assert_ne!(times.remove("Nest.class"), expected.remove("Nest.class"));
    expected.remove("Nest$1.class").unwrap();
    assert_eq!(times, expected);

    // Another package has the constant inlined.
    project.edit("Limits.java", "= 1", "= 3");
    project.edit(
        "WalkerTest.java",
        "@org",
        "@org.junit.Test public void rests() {} @org",
    );
    assert_eq!(test_ids(&project.run_without_tool(4).report).len(), 2);

    update(project.root.path(), &project.files, &files);
    project.files = files;
    assert_eq!(project.run_without_tool(3).figures(), cold.figures());
    project
}

/// Only the tool knows whether it would pick a new class of tests.
fn add_test_class(project: &mut Project) {
    project.edit(
        "WalkerTest.java",
        "public class",
        "class MoreTest {} public class",
    );
    project.run_with_tool(3);
}

#[test]
fn edits_of_a_maven_project_need_no_maven() {
    let tools = Tools::default();
    let mut project = edit_without_tool(maven_files(""), &tools);
    if is_wide() {
        add_test_class(&mut project);
    }
    project.steps_variable = "5";
    project.run_with_tool(5);
}

#[test]
fn edits_of_a_gradle_project_need_no_gradle() {
    let tools = Tools::default();
    let mut project = edit_without_tool(gradle_files("", ""), &tools);
    if is_wide() {
        add_test_class(&mut project);
    }
}

#[test]
fn the_oldest_tools_are_not_needed_either() {
    if !is_wide() {
        return;
    }
    if let Some(tools) = Tools::installed(&["jdk-8", "maven-3.3", "gradle-7.0"]) {
        let compiler = poms::plugin("compiler", "2.5.1", "");
        edit_without_tool(maven_files(&compiler), &tools);
        edit_without_tool(gradle_files("", ""), &tools);
    }
}

#[test]
fn the_tool_starts_where_more_than_javac_depends_on_an_edit() {
    let early_jar = "<executions><execution><phase>compile</phase><goals><goal>jar</goal></goals>
                     </execution></executions>";
    let mut builds = vec![maven_files(&poms::plugin("jar", "3.4.1", early_jar))];
    if is_wide() {
        let mut with_sources_as_resources = maven_files("");
        let pom = with_sources_as_resources.get_mut("lib/pom.xml").unwrap();
        let resources = "<resources><resource><directory>src/main/java</directory></resource>";
        *pom = pom.replace("<build>", &format!("<build>{resources}</resources>"));

        let mut with_processor = maven_files("");
        let processor = "org.openjdk.jmh:jmh-generator-annprocess:1.37";
        with_processor.insert("lib/pom.xml".into(), poms::module("lib", &[processor], ""));

        let mut with_jar = gradle_files("lib/", "dependencies.add('api', project(':lib'))");
        with_jar.insert("settings.gradle".into(), "include 'lib'".into());

        let with_action = gradle_files("", "compileJava.doLast { println 'weaving' }");
        builds.extend([
            with_sources_as_resources,
            with_processor,
            with_jar,
            with_action,
        ]);
    }

    let tools = Tools::default();
    for files in builds {
        let mut project = Project::new(files, &tools);
        project.run_with_tool(3);
        project.run_without_tool(3);
        project.edit("Nest.java", "return secret", "return 2 * secret");
        project.run_with_tool(4);
    }
}
