//! Shards keep together what the frameworks need together, and add up to all tests.

use super::poms::{self, JUNIT_4, JUPITER, TEST_NG};
use super::tools::{SIGNS, test_ids};
use crate::support::{firmcov, folder};

// Classes are named so that their hash codes alone would part those that need each other.
const ORDERED: &str = "import org.junit.jupiter.api.*;
@TestMethodOrder(MethodOrderer.MethodName.class)
class ATest {
    static int steps;
    @Test void a() { steps++; }
    @Test void b() { assert steps == 1; }
    @Nested class Inner { @Test void c() { assert steps == 1; } }
}
class BTest {
    @TestFactory java.util.List<DynamicTest> none() { return java.util.List.of(); }
}
@Disabled class CTest { @Test void off() {} }";

const SUITE: &str = "@org.junit.runner.RunWith(org.junit.runners.Suite.class)
@org.junit.runners.Suite.SuiteClasses({D.class, E.class})
public class AllTest { static int steps; }";
const FIRST_MEMBER: &str =
    "public class D { @org.junit.Test public void a() { AllTest.steps++; } }";
const SECOND_MEMBER: &str =
    "public class E { @org.junit.Test public void b() { assert AllTest.steps == 1; } }";

const NEEDED: &str =
    "public class FTest { @org.testng.annotations.Test(groups = \"first\") public void a() {} }";
const NEEDING: &str = "public class GTest {
    @org.testng.annotations.Test(dependsOnGroups = \"first\") public void b() {}
}";
const ALONE: &str = "public class ITest { @org.testng.annotations.Test public void c() {} }";

#[test]
fn shards_take_classes_suites_and_dependencies_whole() {
    let project = folder(&[
        ("pom.xml", &poms::parent(&["five", "four", "ng"], 17, "")),
        ("five/pom.xml", &poms::module("five", &[JUPITER], "")),
        ("five/src/main/java/signs/Signs.java", SIGNS),
        ("five/src/test/java/ATest.java", ORDERED),
        ("four/pom.xml", &poms::module("four", &[JUNIT_4], "")),
        ("four/src/test/java/AllTest.java", SUITE),
        ("four/src/test/java/D.java", FIRST_MEMBER),
        ("four/src/test/java/E.java", SECOND_MEMBER),
        ("ng/pom.xml", &poms::module("ng", &[TEST_NG], "")),
        ("ng/src/test/java/FTest.java", NEEDED),
        ("ng/src/test/java/GTest.java", NEEDING),
        ("ng/src/test/java/ITest.java", ALONE),
    ]);

    let mut ran = Vec::new();
    for index in 0..2 {
        let shard = format!("--shard={index}/2");
        let out = format!("--out=.firmcov/shard-{index}");
        let report = firmcov(project.path(), &["run", "--json", &shard, &out]);
        let report = report.exits(0).json();
        assert!(!test_ids(&report).is_empty());
        ran.extend(test_ids(&report).into_iter().map(String::from));
    }
    let merge = ["merge", "--json", ".firmcov/shard-0", ".firmcov/shard-1"];
    let merged = firmcov(project.path(), &merge).exits(0).json();

    let all = [
        "five:ATest#a",
        "five:ATest#b",
        "five:ATest$Inner#c",
        "five:BTest#none",
        "five:CTest#off",
        "four:D#a",
        "four:E#b",
        "ng:FTest#a",
        "ng:GTest#b",
        "ng:ITest#c",
    ];
    ran.sort();
    assert_eq!(ran, all);
    assert_eq!(test_ids(&merged), all);
}
