//! Gradle projects, built by the real Gradle, which must be on the `PATH`.

use std::fs;

use super::maven_projects::{SIGNS, statements, test_ids};
use crate::support::{command, finish, firmcov, folder};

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
    @Test void doubles() {
        Assertions.assertEquals("yes", System.getenv("OURS"));
        Assertions.assertNull(System.getenv("JAVA_TOOL_OPTIONS"), "only Gradle's own JVM is tuned");
        signs.Signs.twice(1);
    }
    @Test @Tag("slow") void slow() { signs.Signs.unused(); }
    @Nested class Inner { @Test void negative() { signs.Signs.sign(-1); } }
}"#;

#[test]
fn subprojects_in_both_script_languages_are_measured_and_no_daemon_stays() {
    let project = folder(&[
        (
            "settings.gradle",
            "rootProject.name = 'all'\ninclude 'core', 'checks'",
        ),
        (
            "gradle.properties",
            "org.gradle.configuration-cache=true\norg.gradle.parallel=true\norg.gradle.daemon=true",
        ),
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
        ("checks/build.gradle.kts", CHECKS),
        ("checks/src/test/java/ChecksTest.java", JUPITER_TEST),
    ]);
    let mark = project.path().to_str().unwrap();

    let ran = finish(
        command(project.path())
            .args(["run", "--json"])
            .env("MARK", mark)
            .env_remove("JAVA_TOOL_OPTIONS"),
    );
    let report = ran.exits(0).says("cannot fetch the distribution").json();

    assert_eq!(statements(&report, "Signs.java"), [4, 5]);
    assert_eq!(report["criteria"]["statement"]["total"], 5);
    let tests = [
        "checks:ChecksTest#doubles",
        "checks:ChecksTest$Inner#negative",
        "core:CoreTest#positive",
    ];
    assert_eq!(test_ids(&report), tests);
    assert!(!project.path().join(".gradle").exists());
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let environment = fs::read(process.path().join("environ")).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&environment).contains(mark),
            "{process:?} was left running"
        );
    }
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
