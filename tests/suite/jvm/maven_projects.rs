//! Maven projects as people lay them out, built by the real Maven.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{POM, firmcov, folder};

/// Five statements. `sign` of 1 and of -1 covers three, and of 0 all but that of `unused`.
pub const SIGNS: &str = "package signs;

public class Signs {
    public static int sign(int n) {
        if (n > 0) {
            return 1;
        }
        return n < 0 ? -1 : 0;
    }

    public static int twice(int n) {
        return 2 * n;
    }

    public static int unused() {
        return 0;
    }
}
";

/// `[covered, total]` statements of the file whose path ends so.
#[track_caller]
pub fn statements(report: &Value, file: &str) -> [u64; 2] {
    let files = report["files"].as_array().unwrap();
    let found = files
        .iter()
        .find(|entry| entry["path"].as_str().unwrap().ends_with(file));
    let counts =
        &found.unwrap_or_else(|| panic!("no {file} in {files:?}"))["criteria"]["statement"];
    ["covered", "total"].map(|key| counts[key].as_u64().unwrap())
}

pub fn test_ids(report: &Value) -> Vec<&str> {
    let mut ids: Vec<&str> = report["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|t| t["id"].as_str().unwrap())
        .collect();
    ids.sort();
    ids
}

fn dependency(coordinates: &str) -> String {
    let [group, artifact, version] = coordinates.split(':').collect::<Vec<_>>()[..] else {
        panic!("{coordinates}")
    };
    format!(
        "<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>
         </dependency>"
    )
}

fn parent(modules: &[&str], plugins: &str) -> String {
    let modules: String = modules
        .iter()
        .map(|module| format!("<module>{module}</module>"))
        .collect();
    let (start, end) = (
        POM.find("<dependencies>").unwrap(),
        POM.find("<build>").unwrap(),
    );
    format!(
        "{}<packaging>pom</packaging><modules>{modules}</modules>{}",
        &POM[..start],
        &POM[end..]
    )
    .replace("</plugins>", &format!("{plugins}</plugins>"))
}

fn module(name: &str, needs: &[&str], build: &str) -> String {
    let needs: String = needs.iter().map(|need| dependency(need)).collect();
    format!(
        "<project><modelVersion>4.0.0</modelVersion><artifactId>{name}</artifactId>
         <parent><groupId>sample</groupId><artifactId>sample</artifactId><version>1</version></parent>
         <dependencies>{needs}</dependencies><build>{build}</build></project>"
    )
}

fn configured(plugin: &str, version: &str, configuration: &str) -> String {
    format!(
        "<plugins><plugin><artifactId>maven-{plugin}-plugin</artifactId><version>{version}</version>
         <configuration>{configuration}</configuration></plugin></plugins>"
    )
}

/// Each of these would fail the build, or spoil the test JVM's arguments if it were simply taken out.
const POLICING: &str = "
    <plugin><artifactId>maven-enforcer-plugin</artifactId><version>3.5.0</version><executions><execution>
      <goals><goal>enforce</goal></goals><configuration><rules><alwaysFail/></rules></configuration>
    </execution></executions></plugin>
    <plugin><artifactId>maven-checkstyle-plugin</artifactId><version>3.6.0</version><executions><execution>
      <phase>validate</phase><goals><goal>check</goal></goals>
    </execution></executions></plugin>
    <plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId><version>0.8.13</version>
      <executions><execution><goals><goal>prepare-agent</goal></goals></execution></executions></plugin>";

const JUPITER_TESTS: &str = r#"package checks;

import static org.junit.jupiter.api.Assertions.*;

import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import signs.Signs;

class SignsTest {
    @ParameterizedTest @ValueSource(ints = {1, -1}) void each(int n) { assertEquals(n, Signs.sign(n)); }

    @TestFactory Stream<DynamicTest> made() {
        return Stream.of(DynamicTest.dynamicTest("one", () -> assertEquals(246, latin.Latin.umlaut())));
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
    let strict = "<encoding>ISO-8859-1</encoding><failOnWarning>true</failOnWarning><excludes><e>**/Draft.java</e>
        </excludes><compilerArgs><arg>-Xlint:all</arg><arg>-Werror</arg><arg>-Xplugin:ErrorProne</arg></compilerArgs>";
    let core = format!(
        "<sourceDirectory>code</sourceDirectory>{}",
        configured("compiler", "3.13.0", strict)
    );
    let surefire = "<argLine>@{argLine} -Dours=a</argLine><forkCount>2</forkCount><excludedGroups>slow</excludedGroups>
        <environmentVariables><OURS>b</OURS></environmentVariables>
        <systemPropertyVariables><theirs>é</theirs></systemPropertyVariables>
        <properties><configurationParameters>
          junit.jupiter.execution.parallel.enabled = true
          junit.jupiter.execution.parallel.mode.default = concurrent
        </configurationParameters></properties>";
    let needs = ["sample:core:1", "org.junit.jupiter:junit-jupiter:6.0.1"];
    let project = folder(&[
        ("mön (1)/pom.xml", &parent(&["core", "checks"], POLICING)),
        (
            "mön (1)/mvnw",
            "echo 'cannot fetch the distribution'; exit 1",
        ),
        ("mön (1)/core/pom.xml", &module("core", &[], &core)),
        (
            "mön (1)/core/code/module-info.java",
            "module signs { exports signs; exports latin; }",
        ),
        ("mön (1)/core/code/signs/Signs.java", SIGNS),
        (
            "mön (1)/core/code/latin/Draft.java",
            "package latin; class Draft { int f() { return missing; } }",
        ),
        (
            "mön (1)/checks/pom.xml",
            &module("checks", &needs, &configured("surefire", "3.5.4", surefire)),
        ),
        (
            "mön (1)/checks/src/main/java/module-info.java",
            "module checks { requires signs; }",
        ),
        (
            "mön (1)/checks/src/test/java/checks/SignsTest.java",
            JUPITER_TESTS,
        ),
    ]);
    let root = project.path().join("mön (1)");
    let latin =
        b"package latin;\npublic class Latin { public static int umlaut() { return '\xf6'; } }\n";
    fs::write(root.join("core/code/latin/Latin.java"), latin).unwrap();

    let report = firmcov(&root, &["run", "--json"])
        .exits(0)
        .says("cannot fetch the distribution")
        .json();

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
        try (java.io.Writer out = processingEnv.getFiler().createSourceFile("Made").openWriter()) {
            out.write("class Made { static int one() { return 1; } }");
        } catch (java.io.IOException cause) {
            throw new IllegalStateException(cause);
        }
        return false;
    }
}
"#;

/// Fails if another class has run in its JVM.
fn lonely_test(class: &str, body: &str) -> String {
    format!(
        r#"import static org.junit.Assert.*;
        public class {class} {{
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
fn junit_4_and_testng_cover_code_in_other_loaders_and_processes() {
    let location = "signs.Signs.class.getProtectionDomain().getCodeSource().getLocation()";
    let in_own_loader = format!(
        r#"ClassLoader loader = new java.net.URLClassLoader(new java.net.URL[] {{{location}}}, null);
        assertEquals(2, loader.loadClass("signs.Signs").getMethod("twice", int.class).invoke(null, Made.one()));"#
    );
    let in_child = format!(
        r#"String java = System.getProperty("java.home") + "/bin/java";
        assertEquals(7, new ProcessBuilder(java, "-cp", {location}.getPath(), "signs.Halt").start().waitFor());"#
    );
    let halt = "package signs; public class Halt { public static void main(String[] a) { Runtime.getRuntime().halt(7); } }";
    let test_ng = r#"import org.testng.annotations.*;
        public class NgTest {
            @BeforeClass public void fixture() { signs.Signs.sign(-1); }
            @DataProvider public Object[][] numbers() { return new Object[][] {{1}, {2}}; }
            @Test(dataProvider = "numbers") public void each(int n) { assert signs.Signs.sign(n) == 1; }
        }"#;
    let old = configured(
        "surefire",
        "2.22.2",
        "<reuseForks>false</reuseForks><excludedGroups>OneTest$Slow</excludedGroups>",
    );
    let processing = "<plugin><artifactId>maven-compiler-plugin</artifactId><executions><execution>
        <id>default-testCompile</id><configuration><annotationProcessors><p>signs.Maker</p></annotationProcessors>
        </configuration></execution></executions></plugin></plugins>";
    let project = folder(&[
        ("pom.xml", &parent(&["core", "old", "ng"], "")),
        ("core/pom.xml", &module("core", &[], "")),
        ("core/src/main/java/signs/Signs.java", SIGNS),
        ("core/src/main/java/signs/Halt.java", halt),
        ("core/src/main/java/signs/Maker.java", PROCESSOR),
        (
            "old/pom.xml",
            &module(
                "old",
                &["sample:core:1", "junit:junit:4.13.2"],
                &old.replace("</plugins>", processing),
            ),
        ),
        (
            "old/src/test/java/OneTest.java",
            &lonely_test("OneTest", &in_own_loader),
        ),
        (
            "old/src/test/java/TwoTest.java",
            &lonely_test("TwoTest", &in_child),
        ),
        (
            "ng/pom.xml",
            &module("ng", &["sample:core:1", "org.testng:testng:7.10.2"], ""),
        ),
        ("ng/src/test/java/NgTest.java", test_ng),
    ]);

    let report = firmcov(project.path(), &["run", "--json"]).exits(0).json();

    assert_eq!(
        test_ids(&report),
        ["ng:NgTest#each", "old:OneTest#alone", "old:TwoTest#alone"]
    );
    assert_eq!(statements(&report, "Signs.java"), [4, 5]);
    assert_eq!(statements(&report, "Halt.java"), [1, 1]);
    assert_eq!(
        statements(&report, "Maker.java")[0],
        0,
        "what runs during the build is no coverage"
    );
}

fn single_module(tests: &str) -> tempfile::TempDir {
    let rerunning = POM.replace(
        "<properties>",
        "<properties><surefire.rerunFailingTestsCount>3</surefire.rerunFailingTestsCount>",
    );
    let tests = format!(
        "import org.junit.jupiter.api.*;\nimport signs.Signs;\n@TestMethodOrder(MethodOrderer.MethodName.class)
         class SuiteTest {{ {tests} }}"
    );
    folder(&[
        ("pom.xml", &rerunning),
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
            Assertions.assertFalse(new java.io.File("target/tried").createNewFile());
        }"#,
    );

    let ran = firmcov(
        project.path(),
        &["run", "--json", "--allow-failures", "--timeout=4"],
    );
    let report = ran
        .exits(0)
        .says("SuiteTest#a_dies")
        .says("SuiteTest#b_sticks")
        .json();

    assert_eq!(statements(&report, "Signs.java"), [2, 5]);
    let flaky = report["tests"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|test| test["flaky"] == true);
    assert_eq!(
        flaky.map(|test| &test["id"]).collect::<Vec<_>>(),
        ["sample:SuiteTest#d_flakes"]
    );
}

#[test]
fn a_source_that_does_not_compile_is_named_by_the_users_own_path() {
    let project = single_module("@Test void passes() {}");
    let source = project
        .path()
        .canonicalize()
        .unwrap()
        .join("src/main/java/signs/Signs.java");
    fs::write(&source, SIGNS.replace("2 * n", "2 * missing")).unwrap();

    firmcov(project.path(), &["run"])
        .exits(3)
        .says(&format!("{}:[12,20]", source.display()));
}

#[test]
fn shards_and_the_builds_own_filter_choose_among_the_methods() {
    let project =
        single_module("@Test void a() {} @Test void b() {} @Test void c() {} @Test void d() {}");
    let shard = |root: &Path, shard: &str| {
        let report = firmcov(
            root,
            &[
                "run",
                "--json",
                "--out=.firmcov/shard",
                "--shard",
                shard,
                "--",
                "-Dtest=SuiteTest#a+b+c",
            ],
        )
        .exits(0)
        .json();
        test_ids(&report)
            .iter()
            .map(|id| &id[id.len() - 1..])
            .collect::<String>()
    };

    let mut shards = [shard(project.path(), "0/2"), shard(project.path(), "1/2")];

    shards.sort();
    assert_eq!(shards, ["ac", "b"]);
}

#[test]
fn a_test_jvm_that_cannot_start_is_the_projects_fault_and_a_failing_invocation_is_named() {
    let test = "class SignsTest { @org.junit.jupiter.params.ParameterizedTest
        @org.junit.jupiter.params.provider.ValueSource(ints = {1, 5})
        void each(int n) { org.junit.jupiter.api.Assertions.assertEquals(n, signs.Signs.sign(n)); } }";
    let project = folder(&[
        ("pom.xml", POM),
        ("src/main/java/signs/Signs.java", SIGNS),
        ("src/test/java/SignsTest.java", test),
    ]);
    firmcov(project.path(), &["run", "--", "-DargLine=-XX:+Unheard"])
        .exits(3)
        .says("even without probes")
        .says("Unheard");
    firmcov(project.path(), &["run", "--allow-failures"])
        .exits(0)
        .says("each (1 of its invocations)")
        .says("expected: <5>");
}
