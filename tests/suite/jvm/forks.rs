//! Tests run in several JVMs at once, as far as the project allows.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::poms::{self, JUNIT_4, JUPITER, TEST_NG, configured};
use super::tools::{MEET, SIGNS, ids_of_tests_that, statements, test_ids, warnings};
use crate::support::{command, finish, folder};

const CONCURRENT: &str = "junit.jupiter.execution.parallel.enabled = true
junit.jupiter.execution.parallel.mode.default = concurrent
junit.jupiter.execution.parallel.config.strategy = fixed
junit.jupiter.execution.parallel.config.fixed.parallelism = 4";

const SPRING: [&str; 2] = [
    "org.springframework:spring-context:6.1.14",
    "org.springframework:spring-test:6.1.14",
];

const JUPITER_TESTS: &str = r#"import org.junit.jupiter.api.*;
import org.junit.jupiter.api.parallel.*;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;
class WaitingTest {
    @Test void a() throws Exception { Meet.another("methods"); signs.Signs.twice(1); }
    @Test void b() throws Exception { Meet.another("methods"); signs.Signs.sign(1); }
}
class LockingTest {
    @Test @ResourceLock("db") void a() throws Exception { Meet.visit("lock"); }
    @Test @ResourceLock("db") void b() throws Exception { Meet.visit("lock"); }
}
@Isolated class AloneTest {
    @Test void a() throws Exception { Meet.visit("alone"); assert Meet.haveEnded("methods"); }
}
class Beans { Beans() throws Exception { Meet.visit("context"); } }
@SpringJUnitConfig(Beans.class) class OneSpringTest { @Test void a() {} }
@SpringJUnitConfig(Beans.class) class OtherSpringTest { @Test void a() {} }"#;

const FORKING: &str = "<forkCount>2</forkCount>
    <argLine>-Dargument=${surefire.forkNumber}</argLine>
    <systemPropertyVariables><property>$${surefire.forkNumber}</property></systemPropertyVariables>
    <environmentVariables><VARIABLE>0${surefire.forkNumber}</VARIABLE></environmentVariables>";

const NUMBERED: &str = r#"public class ATest {
    @org.junit.Test public void a() throws Exception {
        Meet.another("forks");
        String numbers = System.getProperty("argument") + System.getProperty("property");
        Meet.visit("fork" + numbers + System.getenv("VARIABLE"));
    }
}"#;

const CRASHING: &str = r#"@org.junit.FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
public class BTest extends ATest {
    @org.junit.Test public void b() { Runtime.getRuntime().halt(7); }
    @org.junit.Test public void c() {}
}"#;

const TEST_NG_TEST: &str = r#"import org.testng.annotations.Test;
public class NgTest {
    boolean isPrepared;
    @Test public void a() throws Exception { Meet.another("ng"); }
    @Test public void b() throws Exception { Meet.another("ng"); isPrepared = true; }
    @Test(dependsOnMethods = "b") public void c() { assert isPrepared; }
}"#;

fn run(project: &Path, outside: &Path, flags: &[&str]) -> Value {
    let mut run = command(project);
    run.args(["run", "--json"]).args(flags);
    finish(run.env("OUTSIDE", outside)).exits(0).json()
}

/// How many JVMs have been at the place.
fn visitors(outside: &Path, place: &str) -> usize {
    fs::read_dir(outside.join(place)).map_or(0, Iterator::count)
}

#[test]
fn forks_and_threads_become_jvms_that_heed_locks_contexts_and_dependencies() {
    let forking = configured("surefire", "3.5.4", FORKING);
    let threads = "<parallel>methods</parallel><threadCount>2</threadCount>";
    let threads = configured("surefire", "3.5.4", threads);
    let five = poms::module("five", &[JUPITER, SPRING[0], SPRING[1]], "");
    let project = folder(&[
        ("pom.xml", &poms::parent(&["five", "four", "ng"], 17, "")),
        ("flaky.txt", "WaitingTest#a"),
        ("five/pom.xml", &five),
        ("five/src/main/java/signs/Signs.java", SIGNS),
        ("five/src/test/java/Meet.java", MEET),
        ("five/src/test/java/WaitingTest.java", JUPITER_TESTS),
        (
            "five/src/test/resources/junit-platform.properties",
            CONCURRENT,
        ),
        ("four/pom.xml", &poms::module("four", &[JUNIT_4], &forking)),
        ("four/src/test/java/Meet.java", MEET),
        ("four/src/test/java/ATest.java", NUMBERED),
        ("four/src/test/java/BTest.java", CRASHING),
        ("ng/pom.xml", &poms::module("ng", &[TEST_NG], &threads)),
        ("ng/src/test/java/Meet.java", MEET),
        ("ng/src/test/java/NgTest.java", TEST_NG_TEST),
    ]);
    let outside = folder(&[]);
    let outside = outside.path();

    let flags = ["--allow-failures", "--flaky=flaky.txt"];
    let report = run(project.path(), outside, &flags);

    let failed = ids_of_tests_that(&report, |test| test["passes"] != 1);
    assert_eq!(failed, ["four:BTest#b"], "{}", report["tests"]);
    assert_eq!(test_ids(&report).len(), 14);
    assert!(!warnings(&report).concat().contains("ran again"));
    for place in ["lock", "alone", "context", "fork1101", "fork2202"] {
        assert_eq!(visitors(outside, place), 1, "{place}");
    }
    // The flaky test alone has covered `twice`, while the other was running.
    assert_eq!(statements(&report, "Signs.java"), [3, 5]);
    assert_eq!(report["criteria"]["statement"]["reliability"]["robust"], 2);
}

/// Two JVMs can't both have the lock, as they couldn't both have a port.
const SHARING: &str = r#"import java.nio.channels.*;
import java.nio.file.*;
public class ATest {
    static FileLock lock;
    @org.junit.Test public void a() throws Exception {
        if (lock == null) {
            Path file = Path.of(System.getenv("OUTSIDE"), "lock");
            lock = new java.io.FileOutputStream(file.toFile()).getChannel().tryLock();
        }
        Meet.another("clash");
        assert lock != null;
        signs.Signs.twice(1);
    }
}"#;

#[test]
fn tests_that_clash_in_the_jvms_asked_for_run_again_in_one_and_are_not_flaky() {
    let project = folder(&[
        ("pom.xml", &poms::parent(&["four"], 17, "")),
        ("firmcov.toml", "forks = 2"),
        ("four/pom.xml", &poms::module("four", &[JUNIT_4], "")),
        ("four/src/main/java/signs/Signs.java", SIGNS),
        ("four/src/test/java/Meet.java", MEET),
        ("four/src/test/java/ATest.java", SHARING),
        (
            "four/src/test/java/BTest.java",
            "public class BTest extends ATest {}",
        ),
    ]);
    let outside = folder(&[]);

    let report = run(project.path(), outside.path(), &[]);
    assert!(warnings(&report).concat().contains("ran again"));
    let sound = ids_of_tests_that(&report, |it| it["failures"] == 0 && it["flaky"] == false);
    assert_eq!(sound, ["four:ATest#a", "four:BTest#a"]);
    assert_eq!(visitors(outside.path(), "clash"), 3);

    // By now the tests are known to be too quick for a second JVM.
    let report = run(project.path(), outside.path(), &[]);
    assert_eq!(warnings(&report), [""; 0]);
    assert_eq!(visitors(outside.path(), "clash"), 4);
}
