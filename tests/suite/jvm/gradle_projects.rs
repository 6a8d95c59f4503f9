//! Gradle projects as people lay them out.

use std::fs;

use super::tools::{MEET, SIGNS, statements, test_ids};
use crate::support::{command, finish, firmcov, folder, write};

const CORE: &str = "
plugins { id 'java-library'; id 'checkstyle' }
repositories { mavenCentral() }
dependencies { testImplementation 'junit:junit:4.13.2' }
sourceSets.main.java.srcDirs = ['code']
sourceSets.main.java.exclude '**/Draft.java'
compileJava.options.compilerArgs += ['-Xlint:all', '-Werror', '-Xplugin:ErrorProne']
test {
    dependsOn checkstyleMain
    filter { excludeTestsMatching '*.slow' }
    doFirst { systemProperty 'late', 'yes' }
}
testing.suites { integrationTest(JvmTestSuite) }
";

const CHECKS: &str = r#"
plugins { java; jacoco }
repositories { mavenCentral() }
dependencies {
    testImplementation(project(":core"))
    testImplementation("org.junit.jupiter:junit-jupiter:5.14.5")
}
tasks.test {
    useJUnitPlatform { excludeTags("slow") }
    maxParallelForks = 2
    environment("OURS", "yes")
    finalizedBy(tasks.jacocoTestReport)
}
"#;

const PROPERTIES: &str = "
org.gradle.caching=true
org.gradle.configuration-cache=true
org.gradle.daemon=true
org.gradle.parallel=true
org.gradle.workers.max=2
org.gradle.unsafe.isolated-projects=true
";

const JUNIT_4_TEST: &str = r#"import org.junit.*;
public class CoreTest {
    @Test public void positive() {
        Assert.assertEquals("yes", System.getProperty("late"));
        signs.Signs.sign(1);
    }
    @Test public void slow() { signs.Signs.unused(); }
}"#;

const JUPITER_TEST: &str = r#"import org.junit.jupiter.api.*;
class ChecksTest {
    @Test void doubles() throws Exception {
        Meet.another("forks");
        Meet.visit("worker" + System.getProperty("org.gradle.test.worker"));
        Assertions.assertEquals("yes", System.getenv("OURS"));
        Assertions.assertNull(System.getenv("JAVA_TOOL_OPTIONS"), "only Gradle is tuned");
        signs.Signs.twice(1);
    }
    @Test @Tag("slow") void slow() { signs.Signs.unused(); }
    @Nested class Inner { @Test void negative() { signs.Signs.sign(-1); } }
}
class OtherTest {
    @Test void meets() throws Exception {
        Meet.another("forks");
        Meet.visit("worker" + System.getProperty("org.gradle.test.worker"));
    }
}"#;

#[test]
fn subprojects_in_both_script_languages_are_measured_and_no_daemon_stays() {
    let project = folder(&[
        (
            "settings.gradle",
            "rootProject.name = 'all'\ninclude 'core', 'checks'",
        ),
        ("gradle.properties", PROPERTIES),
        ("gradlew", "echo 'cannot fetch the distribution'; exit 1"),
        ("core/build.gradle", CORE),
        (
            "core/code/module-info.java",
            "/* module old { */ module signs { exports signs; }",
        ),
        ("core/code/signs/Signs.java", SIGNS),
        (
            "core/code/signs/Draft.java",
            "package signs; class Draft { int f() { return missing; } }",
        ),
        ("core/src/test/java/CoreTest.java", JUNIT_4_TEST),
        ("core/src/integrationTest/java/Whole.java", "class Whole {}"),
        ("checks/build.gradle.kts", CHECKS),
        ("checks/src/test/java/Meet.java", MEET),
        ("checks/src/test/java/ChecksTest.java", JUPITER_TEST),
    ]);
    let mark = project.path().to_str().unwrap();
    let outside = folder(&[]);

    let ran = finish(
        command(project.path())
            .args(["run", "--json"])
            .env("MARK", mark)
            .env("OUTSIDE", outside.path())
            .env_remove("JAVA_TOOL_OPTIONS"),
    );
    let ran = ran.exits(0).says("cannot fetch the distribution");
    let warning = ":core:integrationTest runs in core are left out (Whole)";
    let report = ran.says(warning).json();

    assert_eq!(statements(&report, "Signs.java"), [4, 5]);
    assert_eq!(report["criteria"]["statement"]["total"], 5);
    let tests = [
        "checks:ChecksTest#doubles",
        "checks:ChecksTest$Inner#negative",
        "checks:OtherTest#meets",
        "core:CoreTest#positive",
    ];
    assert_eq!(test_ids(&report), tests);
    for worker in ["worker1", "worker2"] {
        assert!(outside.path().join(worker).is_dir(), "{worker}");
    }
    assert!(!project.path().join(".gradle").exists());
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let environment = fs::read(process.path().join("environ")).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&environment).contains(mark),
            "{process:?} was left running"
        );
    }
}

const FOR_ALL_PROJECTS: &str = "
allprojects {
    apply plugin: 'java'
    repositories { mavenCentral() }
    dependencies { testImplementation 'junit:junit:4.13.2' }
}";

#[test]
fn ids_are_unique_and_do_not_depend_on_the_checkouts_folder() {
    let test = "public class OneTest { @org.junit.Test public void one() {} }";
    let around = folder(&[]);
    let root = around.path().join("checkout");
    write(
        &root,
        &[
            ("settings.gradle", "include 'a:core', 'b:core'"),
            ("build.gradle", FOR_ALL_PROJECTS),
            ("src/main/java/signs/Signs.java", SIGNS),
            ("src/test/java/OneTest.java", test),
            ("a/core/src/test/java/OneTest.java", test),
            ("b/core/src/test/java/OneTest.java", test),
        ],
    );

    let report = firmcov(&root, &["run", "--json"]).exits(0).json();

    let tests = ["a/core", "b/core", "root"].map(|module| format!("{module}:OneTest#one"));
    assert_eq!(test_ids(&report), tests);
}

#[test]
fn a_broken_build_script_is_the_projects_fault() {
    let project = folder(&[
        ("build.gradle", "apply plugin: 'java'\nmisspelt()"),
        ("settings.gradle", "rootProject.name = 'broken'"),
    ]);

    firmcov(project.path(), &["run"])
        .exits(3)
        .says("misspelt")
        .says("line: 2");
}
