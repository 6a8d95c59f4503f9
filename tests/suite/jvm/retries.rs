//! A test that passes on a retry by its framework or by Surefire is flaky.

use super::poms::{self, JUNIT_4, JUPITER, LAUNCHER, TEST_NG};
use super::tools::{SIGNS, ids_of_tests_that, statements, warnings};
use crate::support::{firmcov, folder};

const ANALYZER: &str = "import org.testng.*;
import org.testng.annotations.*;
public class NgTest {
    public static class Again implements IRetryAnalyzer {
        int left = 2;
        public boolean retry(ITestResult result) { return left-- > 0; }
    }
    int tries;
    @DataProvider public Object[][] rows() { return new Object[][] {{1}, {2}}; }
    @Test(retryAnalyzer = Again.class, dataProvider = \"rows\")
    public void shaky(int row) { assert row == 1 || tries++ > 0; }
    @Test(retryAnalyzer = Again.class) public void steady() {}
    @Test(retryAnalyzer = Again.class, dataProvider = \"rows\")
    public void skips(int row) { if (row == 1) throw new SkipException(\"no\"); }
}";

const RULE: &str = "import org.junit.*;
import org.junit.runners.model.Statement;
public class RuleTest {
    @Rule public org.junit.rules.TestRule again = (test, description) -> new Statement() {
        public void evaluate() throws Throwable {
            try { test.evaluate(); } catch (AssertionError first) { test.evaluate(); }
        }
    };
    int tries;
    @Test public void shaky() {
        if (tries++ == 0) { signs.Signs.unused(); Assert.fail(); }
    }
    @Test public void steady() { signs.Signs.twice(1); }
}";

const EXTENSIONS: &str = "import org.junit.jupiter.api.*;
import org.junit.jupiter.api.extension.*;
class ExtensionTest {
    static int tries;
    @org.junitpioneer.jupiter.RetryingTest(3) void shaky() { Assertions.assertTrue(tries++ > 0); }
    @org.junitpioneer.jupiter.RetryingTest(3) void steady() {}
    @RepeatedTest(2) void skips(RepetitionInfo info) {
        Assumptions.assumeTrue(info.getCurrentRepetition() == 2);
    }
    static class QuietRetry implements InvocationInterceptor {}
    @Test @ExtendWith(QuietRetry.class) void unseen() {}
}";

/// Fails the first time in each JVM, so only a retry in the same JVM helps it.
const FOR_SUREFIRE: &str = "class PlainTest {
    static int tries;
    @org.junit.jupiter.params.ParameterizedTest
    @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2})
    void shaky(int row) { assert row == 1 || tries++ > 0; }
    @org.junit.jupiter.api.Test void steady() {}
}";

#[test]
fn a_test_that_passes_on_its_builds_own_retry_is_flaky() {
    let modules = ["ng6", "ng7", "rule", "extension", "surefire"];
    let pioneer = [JUPITER, LAUNCHER, "org.junit-pioneer:junit-pioneer:2.3.0"];
    let retrying = "<rerunFailingTestsCount>2</rerunFailingTestsCount>";
    let retrying = poms::configured("surefire", "3.5.4", retrying);
    let project = folder(&[
        ("pom.xml", &poms::parent(&modules, 17, "")),
        (
            "ng6/pom.xml",
            &poms::module("ng6", &["org.testng:testng:6.10"], ""),
        ),
        ("ng6/src/test/java/NgTest.java", ANALYZER),
        ("ng7/pom.xml", &poms::module("ng7", &[TEST_NG], "")),
        ("ng7/src/test/java/NgTest.java", ANALYZER),
        ("rule/pom.xml", &poms::module("rule", &[JUNIT_4], "")),
        ("rule/src/main/java/signs/Signs.java", SIGNS),
        ("rule/src/test/java/RuleTest.java", RULE),
        (
            "extension/pom.xml",
            &poms::module("extension", &pioneer, ""),
        ),
        ("extension/src/test/java/ExtensionTest.java", EXTENSIONS),
        (
            "surefire/pom.xml",
            &poms::module("surefire", &[JUPITER], &retrying),
        ),
        ("surefire/src/test/java/PlainTest.java", FOR_SUREFIRE),
    ]);

    let report = firmcov(project.path(), &["run", "--json"]).exits(0).json();

    let flaky = [
        "extension:ExtensionTest#shaky",
        "ng6:NgTest#shaky",
        "ng7:NgTest#shaky",
        "rule:RuleTest#shaky",
        "surefire:PlainTest#shaky",
    ];
    assert_eq!(ids_of_tests_that(&report, |it| it["flaky"] == true), flaky);
    assert_eq!(ids_of_tests_that(&report, |it| it["failures"] == 1), flaky);
    // What only the failed attempt ran is not covered.
    assert_eq!(statements(&report, "Signs.java"), [1, 5]);

    let mut about_retries = warnings(&report);
    about_retries.retain(|warning| warning.contains("cannot see"));
    assert_eq!(about_retries.len(), 1, "{about_retries:?}");
    assert!(about_retries[0].starts_with("ExtensionTest uses QuietRetry"));
}
