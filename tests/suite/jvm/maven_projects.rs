//! Maven projects as people lay them out.

use std::fs;

use super::poms::{self, JUNIT_4, JUPITER, configured};
use super::tools::{SIGNS, Tools, ids_of_tests_that, statements, test_ids, warnings};
use crate::support::{POM, command, finish, firmcov, folder, write};

/// Each of these would fail the build, or spoil the test JVM's arguments if it were taken out.
const POLICING: &str = "
    <plugin><artifactId>maven-enforcer-plugin</artifactId><version>3.5.0</version>
      <executions><execution>
        <goals><goal>enforce</goal></goals>
        <configuration><rules><alwaysFail/></rules></configuration>
      </execution></executions></plugin>
    <plugin><artifactId>maven-checkstyle-plugin</artifactId><version>3.6.0</version>
      <executions><execution>
        <phase>validate</phase><goals><goal>check</goal></goals>
      </execution></executions></plugin>
    <plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId>
      <version>0.8.13</version>
      <executions><execution><goals><goal>prepare-agent</goal></goals></execution></executions>
    </plugin>";

const STRICT_COMPILER: &str = "
    <encoding>ISO-8859-1</encoding><failOnWarning>true</failOnWarning>
    <excludes><exclude>**/Draft.java</exclude></excludes>
    <compilerArgs>
      <arg>-Xlint:all</arg><arg>-Werror</arg><arg>-Xplugin:ErrorProne</arg>
    </compilerArgs>";

const BUSY_SUREFIRE: &str = "
    <argLine>@{argLine} -Dours=a</argLine><forkCount>2</forkCount>
    <excludedGroups>slow</excludedGroups>
    <environmentVariables><OURS>b</OURS></environmentVariables>
    <systemPropertyVariables><theirs>é</theirs></systemPropertyVariables>
    <properties><configurationParameters>
      junit.jupiter.execution.parallel.enabled = true
      junit.jupiter.execution.parallel.mode.default = concurrent
    </configurationParameters></properties>";

const JUPITER_TESTS: &str = r#"package checks;

import static org.junit.jupiter.api.Assertions.*;

import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import signs.Signs;

class SignsTest {
    @ParameterizedTest @ValueSource(ints = {1, -1})
    void each(int n) { assertEquals(n, Signs.sign(n)); }

    @TestFactory Stream<DynamicTest> made() {
        return Stream.of(
            DynamicTest.dynamicTest("one", () -> assertEquals(246, latin.Latin.umlaut())));
    }

    @Test @Tag("slow") void slow() { Signs.unused(); }

    @Test void settings() {
        assertEquals("main", Thread.currentThread().getName());
        assertEquals("a b", System.getProperty("ours") + " " + System.getenv("OURS"));
        assertEquals("é", System.getProperty("theirs"));
        assertEquals("signs", Signs.class.getModule().getName());
    }

    @Nested class Inner {
        @BeforeAll static void fixture() { Signs.twice(1); }

        @Test void empty() {}
    }
}
"#;

#[test]
fn named_modules_under_policing_plugins_are_measured_with_their_own_settings() {
    let compiler = configured("compiler", "3.13.0", STRICT_COMPILER);
    let core = poms::module("core", &[], &compiler)
        .replace("<build>", "<build><sourceDirectory>code</sourceDirectory>");
    let needs = ["sample:core:1", "org.junit.jupiter:junit-jupiter:6.0.1"];
    let surefire = configured("surefire", "3.5.4", BUSY_SUREFIRE);
    let around = folder(&[]);
    let root = around.path().join("mön (1)");
    write(
        &root,
        &[
            ("pom.xml", &poms::parent(&["core", "checks"], 17, POLICING)),
            ("mvnw", "echo 'cannot fetch the distribution'; exit 1"),
            ("core/pom.xml", &core),
            (
                "core/code/module-info.java",
                "module signs { exports signs; exports latin; }",
            ),
            ("core/code/signs/Signs.java", SIGNS),
            (
                "core/code/latin/Draft.java",
                "package latin; class Draft { int f() { return missing; } }",
            ),
            ("checks/pom.xml", &poms::module("checks", &needs, &surefire)),
            (
                "checks/src/main/java/module-info.java",
                "module checks { requires signs; }",
            ),
            ("checks/src/test/java/checks/SignsTest.java", JUPITER_TESTS),
        ],
    );
    let latin =
        b"package latin;\npublic class Latin { public static int umlaut() { return '\xf6'; } }\n";
    fs::write(root.join("core/code/latin/Latin.java"), latin).unwrap();

    let ran = firmcov(&root, &["run", "--json"]).exits(0);
    let report = ran.says("cannot fetch the distribution").json();

    assert_eq!(statements(&report, "Signs.java"), [4, 5]);
    assert_eq!(statements(&report, "Latin.java"), [1, 1]);
    assert_eq!(report["criteria"]["statement"]["total"], 6);
    let tests = ["#each", "#made", "#settings", "$Inner#empty"]
        .map(|test| format!("checks:checks.SignsTest{test}"));
    assert_eq!(test_ids(&report), tests);
    assert!(!root.join("core/target").exists());
}

const PROCESSOR: &str = r#"package signs;

import java.util.Set;
import javax.annotation.processing.*;
import javax.lang.model.element.TypeElement;

@SupportedAnnotationTypes("*")
public class Maker extends AbstractProcessor {
    private boolean done;

    @Override public boolean process(Set<? extends TypeElement> types, RoundEnvironment round) {
        if (done) {
            return false;
        }
        done = true;
        try (java.io.Writer out =
                processingEnv.getFiler().createSourceFile("Made").openWriter()) {
            out.write("class Made { static int one() { return 1; } }");
        } catch (java.io.IOException cause) {
            throw new IllegalStateException(cause);
        }
        return false;
    }
}
"#;

const USING_PROCESSOR: &str = "<executions><execution><id>default-testCompile</id><configuration>
    <annotationProcessors><processor>signs.Maker</processor></annotationProcessors>
    </configuration></execution></executions>";

const HALT: &str = "package signs;
public class Halt { public static void main(String[] a) { Runtime.getRuntime().halt(7); } }";

const HOOK: &str = "package signs;
public class Hook extends Thread {
    @Override public void run() {
        java.util.concurrent.locks.LockSupport.parkNanos(200_000_000);
        System.out.println(\"closed\");
    }
}";

const IN_OWN_LOADER: &str = r#"
    ClassLoader loader = new java.net.URLClassLoader(new java.net.URL[] {location}, null);
    Class<?> signs = loader.loadClass("signs.Signs");
    assertEquals(2, signs.getMethod("twice", int.class).invoke(null, Made.one()));"#;

const IN_CHILD: &str = r#"
    String java = System.getProperty("java.home") + "/bin/java";
    Process child = new ProcessBuilder(java, "-cp", location.getPath(), "signs.Halt").start();
    assertEquals(7, child.waitFor());"#;

const TEST_NG_TEST: &str = r#"import org.testng.annotations.*;
public class NgTest {
    @BeforeClass public void fixture() {
        signs.Signs.sign(-1);
        Runtime.getRuntime().addShutdownHook(new signs.Hook());
    }
    @DataProvider public Object[][] numbers() { return new Object[][] {{1}, {2}}; }
    @Test(dataProvider = "numbers") public void each(int n) { assert signs.Signs.sign(n) == 1; }
}"#;

/// Fails if another class has run in its JVM.
fn lonely_test(class: &str, body: &str) -> String {
    format!(
        r#"import static org.junit.Assert.*;
        public class {class} {{
            java.net.URL location =
                signs.Signs.class.getProtectionDomain().getCodeSource().getLocation();
            @org.junit.Test public void alone() throws Exception {{
                assertNull(System.setProperty("used", "yes"));
                {body}
            }}
            public interface Slow {{}}
            @org.junit.experimental.categories.Category(OneTest.Slow.class) @org.junit.Test
            public void slow() {{ signs.Signs.unused(); }}
        }}"#
    )
}

#[test]
fn code_is_covered_in_other_loaders_in_child_processes_and_in_shutdown_hooks() {
    let forking = "<reuseForks>false</reuseForks><excludedGroups>OneTest$Slow</excludedGroups>";
    let plugins = configured("surefire", "2.22.2", forking)
        + &poms::plugin("compiler", "3.13.0", USING_PROCESSOR);
    let old = poms::module("old", &["sample:core:1", JUNIT_4], &plugins);
    let ng = poms::module("ng", &["sample:core:1", "org.testng:testng:7.10.2"], "");
    let project = folder(&[
        ("pom.xml", &poms::parent(&["core", "old", "ng"], 17, "")),
        ("core/pom.xml", &poms::module("core", &[], "")),
        ("core/src/main/java/signs/Signs.java", SIGNS),
        ("core/src/main/java/signs/Halt.java", HALT),
        ("core/src/main/java/signs/Hook.java", HOOK),
        ("core/src/main/java/signs/Maker.java", PROCESSOR),
        ("old/pom.xml", &old),
        (
            "old/src/test/java/OneTest.java",
            &lonely_test("OneTest", IN_OWN_LOADER),
        ),
        (
            "old/src/test/java/TwoTest.java",
            &lonely_test("TwoTest", IN_CHILD),
        ),
        ("ng/pom.xml", &ng),
        ("ng/src/test/java/NgTest.java", TEST_NG_TEST),
    ]);

    let report = firmcov(project.path(), &["run", "--json"]).exits(0).json();

    let tests = ["ng:NgTest#each", "old:OneTest#alone", "old:TwoTest#alone"];
    assert_eq!(test_ids(&report), tests);
    assert_eq!(statements(&report, "Signs.java"), [4, 5]);
    assert_eq!(statements(&report, "Halt.java"), [1, 1]);
    assert_eq!(statements(&report, "Hook.java"), [2, 2]);
    // What runs during the build is no coverage.
    assert_eq!(statements(&report, "Maker.java")[0], 0);
}

const MODITECT: &str = "<plugin>
    <groupId>org.moditect</groupId><artifactId>moditect-maven-plugin</artifactId>
    <version>1.3.0.Final</version>
    <executions><execution>
      <phase>package</phase><goals><goal>add-module-info</goal></goals>
      <configuration><module>
        <moduleInfoSource>module signs { exports signs; }</moduleInfoSource>
      </module></configuration>
    </execution></executions></plugin>";

const FAILSAFE_GOALS: &str = "<executions><execution>
    <goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions>";

/// Fails if it runs a second time in one copy.
fn modular_test(class: &str, calls: &str) -> String {
    format!(
        "package checks;
         public class {class} {{
             @org.junit.Test public void once() throws Exception {{
                 assert signs.Signs.class.getModule().isNamed();
                 assert new java.io.File(\"target/ran-{class}\").createNewFile();
                 {calls}
             }}
         }}"
    )
}

#[test]
fn jars_that_become_modules_are_measured_and_failsafes_tests_are_named_or_run() {
    let failsafe = poms::plugin("failsafe", "3.5.4", FAILSAFE_GOALS);
    let needs = ["sample:core:1", "sample:plain:1", JUNIT_4];
    let plain = "package plain; public class Plain { public static int one() { return 1; } }";
    let unit_test = modular_test("UnitTest", "signs.Signs.twice(plain.Plain.one());");
    let modules = ["core", "plain", "checks"];
    let project = folder(&[
        ("pom.xml", &poms::parent(&modules, 17, "")),
        ("core/pom.xml", &poms::module("core", &[], MODITECT)),
        ("core/src/main/java/signs/Signs.java", SIGNS),
        ("plain/pom.xml", &poms::module("plain", &[], "")),
        ("plain/src/main/java/plain/Plain.java", plain),
        ("checks/pom.xml", &poms::module("checks", &needs, &failsafe)),
        (
            "checks/src/main/java/module-info.java",
            "module checks { requires signs; requires plain; }",
        ),
        ("checks/src/test/java/checks/UnitTest.java", &unit_test),
        (
            "checks/src/test/java/checks/WholeIT.java",
            &modular_test("WholeIT", "signs.Signs.unused();"),
        ),
    ]);

    // The second run is warm, and moditect refuses a jar that is a module already.
    for _ in 0..2 {
        let ran = firmcov(project.path(), &["run", "--json", "--", "package"]).exits(0);
        let warning = "Failsafe runs in checks are left out (checks.WholeIT); add `-- verify`";
        let report = ran.says(warning).json();
        assert_eq!(statements(&report, "Signs.java"), [1, 5]);
        assert_eq!(statements(&report, "Plain.java"), [1, 1]);
    }

    let ran = firmcov(project.path(), &["run", "--json", "--", "install"]);
    let report = ran.exits(0).json();
    assert_eq!(statements(&report, "Signs.java"), [2, 5]);
    assert_eq!(warnings(&report), [""; 0]);
    let installed = std::env::home_dir()
        .unwrap()
        .join(".m2/repository/sample/plain/1/plain-1.jar");
    assert!(!installed.exists(), "a probed jar was installed");
}

fn single_module(tests: &str) -> tempfile::TempDir {
    let tests = format!(
        "import org.junit.jupiter.api.*;
         import signs.Signs;
         @TestMethodOrder(MethodOrderer.MethodName.class) class SuiteTest {{ {tests} }}"
    );
    folder(&[
        ("pom.xml", POM),
        ("src/main/java/signs/Signs.java", SIGNS),
        ("src/test/java/SuiteTest.java", &tests),
    ])
}

#[test]
fn tests_that_hang_halt_or_flake_are_named_and_the_others_still_count() {
    let project = single_module(
        r#"@Test void a_dies() { Signs.unused(); Runtime.getRuntime().halt(0); }
        @Test void b_sticks() throws Exception { Thread.sleep(600_000); }
        @Test void c_passes() { Signs.sign(1); }
        @Test void d_flakes() throws Exception {
            Assertions.assertFalse(new java.io.File(System.getenv("OUTSIDE")).createNewFile());
        }
        @Test void e_needs_what_it_leaves() throws Exception {
            Assertions.assertFalse(new java.io.File("target/left").createNewFile());
        }"#,
    );
    let outside = tempfile::tempdir().unwrap();

    let mut run = command(project.path());
    run.args(["run", "--json", "--allow-failures", "--timeout=4"]);
    let ran = finish(run.env("OUTSIDE", outside.path().join("tried"))).exits(0);
    let ran = ran.says("SuiteTest#a_dies").says("SuiteTest#b_sticks");
    let report = ran.says("SuiteTest#e_needs_what_it_leaves").json();

    assert_eq!(statements(&report, "Signs.java"), [2, 5]);
    let flaky = ids_of_tests_that(&report, |test| test["flaky"] == true);
    assert_eq!(flaky, ["sample:SuiteTest#d_flakes"]);
}

#[test]
fn a_source_that_does_not_compile_is_named_by_the_users_own_path() {
    let project = single_module("@Test void passes() {}");
    let root = project.path().canonicalize().unwrap();
    let source = root.join("src/main/java/signs/Signs.java");
    fs::write(&source, SIGNS.replace("2 * n", "2 * missing")).unwrap();

    firmcov(&root, &["run"])
        .exits(3)
        .says(&format!("{}:[12,20]", source.display()));
}

#[test]
fn a_test_jvm_that_cannot_start_is_the_projects_fault_and_a_failing_invocation_is_named() {
    let project = single_module(
        "@org.junit.jupiter.params.ParameterizedTest
         @org.junit.jupiter.params.provider.ValueSource(ints = {1, 5})
         void each(int n) { Assertions.assertEquals(n, Signs.sign(n)); }",
    );

    firmcov(project.path(), &["run", "--", "-DargLine=-XX:+Unheard"])
        .exits(3)
        .says("even without probes")
        .says("Unheard");
    firmcov(project.path(), &["run", "--allow-failures"])
        .exits(0)
        .says("each (1 of its invocations)")
        .says("expected: <5>");
}

#[test]
fn a_build_that_does_not_end_is_stopped() {
    let project = single_module("@Test void passes() {}");
    write(project.path(), &[("mvnw", "echo waiting; sleep 600")]);

    firmcov(project.path(), &["run", "--build-timeout=1"])
        .exits(3)
        .says("past the limit of 1 s")
        .says("waiting");
}

const BUILD_CACHE: &str = "<extensions><extension>
    <groupId>org.apache.maven.extensions</groupId>
    <artifactId>maven-build-cache-extension</artifactId><version>1.2.0</version>
    </extension></extensions>";

#[test]
fn the_build_cache_is_not_used_and_a_class_that_surefire_loses_is_named() {
    let Some(tools) = Tools::installed(&["maven-3.9"]) else {
        return;
    };
    let cache = tempfile::tempdir().unwrap();
    let location = format!("-Dmaven.build.cache.location={}", cache.path().display());
    // Without the vintage engine, Surefire passes over JUnit 4's tests.
    let core = poms::module("core", &[JUPITER, JUNIT_4], "");
    let new = "class NewTest { @org.junit.jupiter.api.Test void one() {} }";
    let old = "public class OldTest { @org.junit.Test public void one() {} }";
    let project = folder(&[
        (".mvn/extensions.xml", BUILD_CACHE),
        (".mvn/maven.config", &location),
        ("pom.xml", &poms::parent(&["core"], 17, "")),
        ("core/pom.xml", &core),
        ("core/src/main/java/signs/Signs.java", SIGNS),
        ("core/src/test/java/NewTest.java", new),
        ("core/src/test/java/OldTest.java", old),
    ]);

    for _ in 0..2 {
        let mut run = command(project.path());
        let ran = finish(tools.apply_to(run.args(["run", "--json"]))).exits(0);
        let report = ran.says("these test classes of core: OldTest;").json();
        assert_eq!(test_ids(&report), ["core:NewTest#one"]);
    }
    assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
}

const GUARDS: &str = "public class Guards {
    static int pick(boolean a, boolean b) {
        if (a && b) { return 1; }
        if (a || b) { return 2; }
        return 3;
    }
}";

/// Holds a folder outside the project for a while, as a test might hold a port.
const EXCLUSIVE_TEST: &str = r#"@Test void alone() throws Exception {
    java.io.File held = new java.io.File(System.getenv("OUTSIDE"), "held");
    if (!held.mkdir()) {
        new java.io.File(System.getenv("OUTSIDE"), "collided").mkdir();
    }
    Guards.pick(true, false);
    Thread.sleep(1500);
    held.delete();
}"#;

#[test]
fn variants_that_are_built_side_by_side_run_their_tests_in_turn() {
    let project = single_module(EXCLUSIVE_TEST);
    write(project.path(), &[("src/main/java/Guards.java", GUARDS)]);
    let outside = tempfile::tempdir().unwrap();

    let mut run = command(project.path());
    run.args(["run", "--json", "--engine=rerun", "--jobs=2"]);
    run.args(["--rule=flatten-and", "--rule=flatten-or"]);
    let report = finish(run.env("OUTSIDE", outside.path())).exits(0).json();

    for rule in report["rules"].as_array().unwrap() {
        assert_eq!(rule["sites"]["rewritten"], 1);
    }
    assert!(!outside.path().join("collided").exists());
}
