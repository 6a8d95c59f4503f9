//! Each fault of a sample meets the fate that the comment on its line names.

use serde_json::{Value, json};

use super::marks::{assert_marks_hold, items};
use crate::support::{MANIFEST, POM, firmcov, folder};

const RUST: &str = include_str!("samples/lib.rs.txt");
const JAVA: &str = include_str!("samples/Sample.java.txt");

fn mutate(files: &[(&str, &str)], flags: &[&str]) -> Value {
    let root = folder(&[files, &[("flaky.txt", "unsteady\n")]].concat());
    let arguments = [&["mutate", "--json", "--flaky=flaky.txt"], flags].concat();
    firmcov(root.path(), &arguments).exits(0).json()
}

#[test]
fn in_rust() {
    let files = [
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", RUST),
        ("tests/suite.rs", include_str!("samples/suite.rs.txt")),
        ("data.txt", "data"),
    ];
    let report = mutate(&files, &[]);
    assert_marks_hold(&report, "src/lib.rs", RUST);
    assert_eq!(report["warnings"], json!([]));
    assert_eq!(report["unmeasured"], json!([]));

    let unchecked = items(&report["unchecked_functions"]).iter();
    let unchecked: Vec<&Value> = unchecked.map(|it| &it["function"]).collect();
    assert_eq!(unchecked, ["unchecked", "after_tidying"]);
}

#[test]
fn in_java() {
    let files = [
        ("pom.xml", POM),
        ("src/main/java/Sample.java", JAVA),
        (
            "src/test/java/SampleTest.java",
            include_str!("samples/SampleTest.java.txt"),
        ),
    ];
    let report = mutate(&files, &["--", "-DargLine=-Xmx64m"]);
    assert_marks_hold(&report, "src/main/java/Sample.java", JAVA);
    assert_eq!(report["warnings"], json!([]));
    assert_eq!(report["unmeasured"], json!([]));
}

const SMALL: &str = "package small;
public class Small {
    public static int next(int n) {
        return n > 3 ? n + 1 : n; //~ bound untried, negate killed, arithmetic killed, value killed
    }
    public static int half(int n) {
        return n / 2; //~ arithmetic survived, value survived
    }
    public static int twice(int n) {
        return n * 2; //~ arithmetic flakily-killed, value flakily-killed
    }
}";

#[test]
fn under_gradle_with_junit_4_and_testng_in_two_jvms() {
    let build = |dependency: &str, framework: &str| {
        format!(
            "plugins {{ id 'java' }}\nrepositories {{ mavenCentral() }}\n\
             dependencies {{ testImplementation project(':core'), '{dependency}' }}\n\
             test {{ {framework}() }}"
        )
    };
    let files = [
        (
            "settings.gradle",
            "rootProject.name = 'all'; include 'core', 'four', 'ng'",
        ),
        ("core/build.gradle", "plugins { id 'java' }"),
        ("core/src/main/java/small/Small.java", SMALL),
        (
            "four/build.gradle",
            &build("junit:junit:4.13.2", "useJUnit"),
        ),
        (
            "four/src/test/java/FourTest.java",
            "public class FourTest {
                @org.junit.Test public void next() { assert small.Small.next(5) == 6; }
                @org.junit.Test public void half() { small.Small.half(8); }
            }",
        ),
        (
            "ng/build.gradle",
            &build("org.testng:testng:7.10.2", "useTestNG"),
        ),
        (
            "ng/src/test/java/NgTest.java",
            "import org.testng.annotations.Test;
            public class NgTest {
                @Test public void half() { small.Small.half(4); }
                @Test public void unsteady() { assert small.Small.twice(4) == 8; }
            }",
        ),
    ];
    let report = mutate(&files, &["--jobs=2"]);
    assert_marks_hold(&report, "core/src/main/java/small/Small.java", SMALL);
    let survivor = items(&report["mutants"]).iter();
    let survivor = survivor
        .rev()
        .find(|it| it["status"] == "survived")
        .unwrap();
    assert_eq!(survivor["test_count"], 2, "{survivor:#}");
}

/// It fails on its third run and every other from then on, whatever the code does.
#[test]
fn a_test_that_fails_by_chance_kills_nothing() {
    let counter = folder(&[("count", "")]);
    let suite = format!(
        "#[test] fn by_chance() {{
            sample::f(2);
            let file = {:?};
            let count = std::fs::read_to_string(file).unwrap() + \"x\";
            std::fs::write(file, &count).unwrap();
            assert!(count.len() < 3 || count.len() % 3 == 2);
        }}
        #[test] fn unsteady() {{}}",
        counter.path().join("count")
    );
    let files = [
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", "pub fn f(n: u8) -> u8 { n + 1 }"),
        ("tests/suite.rs", &suite),
    ];
    let report = mutate(&files, &["--jobs=1"]);
    assert_eq!(report["counts"]["killed"], 0, "{report:#}");
    assert_eq!(items(&report["mutants"]).len(), 2);
    assert!(report["warnings"].to_string().contains("count as flaky"));
}
