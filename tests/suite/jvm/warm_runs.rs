//! After any series of edits, a run in a used folder must give what a run in a fresh one gives.
//!
//! `FIRMCOV_SEED` chooses other series, and `FIRMCOV_WIDE=1` longer ones.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use super::poms::{self, JUNIT_4};
use super::tools::{is_wide, test_ids};
use crate::support::{MANIFEST, firmcov, write};

/// Each part has a function of its own in the core, which is covered only if the part is there.
const PARTS: usize = 8;

/// What a project holds, whatever its language.
#[derive(Clone, Debug)]
struct Design {
    /// Production files, which the core's test calls if they exist.
    sources: BTreeSet<usize>,
    tests: BTreeSet<usize>,
    /// Files that the build copies or embeds. The core's test calls the part that each names.
    resources: BTreeMap<usize, usize>,
    /// The part that a constant names, which the compiler inlines in another file.
    constant: usize,
    /// Whether the build file brings in a further resource.
    has_option: bool,
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    AddSource,
    DeleteSource,
    RenameSource,
    RenameTest,
    DeleteResource,
    ChangeResource,
    ChangeConstant,
    ChangeBuildFile,
    Revert,
}

const EDITS: [Edit; 9] = [
    Edit::AddSource,
    Edit::DeleteSource,
    Edit::RenameSource,
    Edit::RenameTest,
    Edit::DeleteResource,
    Edit::ChangeResource,
    Edit::ChangeConstant,
    Edit::ChangeBuildFile,
    Edit::Revert,
];

impl Design {
    fn first() -> Self {
        Self {
            sources: [0, 1].into(),
            tests: [0].into(),
            resources: [(0, 0), (1, 1)].into(),
            constant: 0,
            has_option: true,
        }
    }

    /// `history` ends with the present design.
    fn edited(history: &[Self], edit: Edit, random: &mut Rng) -> Self {
        let mut design = history.last().unwrap().clone();
        match edit {
            Edit::AddSource => add_part(&mut design.sources, random),
            Edit::DeleteSource => {
                design.sources.pop_first();
            }
            Edit::RenameSource => rename_part(&mut design.sources, random),
            Edit::RenameTest => rename_part(&mut design.tests, random),
            Edit::DeleteResource => {
                design.resources.pop_first();
            }
            Edit::ChangeResource => {
                let part = design.resources.entry(1).or_default();
                *part = other_part(*part, random);
            }
            Edit::ChangeConstant => design.constant = other_part(design.constant, random),
            Edit::ChangeBuildFile => design.has_option = !design.has_option,
            Edit::Revert => design = history[history.len().saturating_sub(2)].clone(),
        }
        design
    }
}

fn other_part(part: usize, random: &mut Rng) -> usize {
    (part + random.usize(1..PARTS)) % PARTS
}

fn add_part(parts: &mut BTreeSet<usize>, random: &mut Rng) {
    let absent: Vec<usize> = (0..PARTS).filter(|part| !parts.contains(part)).collect();
    parts.extend(random.choice(absent));
}

fn rename_part(parts: &mut BTreeSet<usize>, random: &mut Rng) {
    let old = parts.first().copied();
    add_part(parts, random);
    parts.retain(|part| Some(*part) != old);
}

/// By path.
pub type Files = BTreeMap<String, String>;

/// `line` once for each part, with the part's number for each `N`.
fn for_each_part(line: &str) -> String {
    let lines = (0..PARTS).map(|part| line.replace('N', &part.to_string()) + "\n");
    lines.collect()
}

fn resource_files(design: &Design, folder: &str) -> Files {
    let mut files = Files::from([("option/r2.txt".into(), "7".into())]);
    for (number, part) in &design.resources {
        files.insert(format!("{folder}/r{number}.txt"), part.to_string());
    }
    files
}

const JAVA_TEST: &str = r#"public class CoreTest {
    @org.junit.Test public void callsWhatIsThere() throws Exception {
        User.call();
        for (int part = 0; part < 8; part++) {
            if (getClass().getResource("Part" + part + ".class") != null) {
                Class.forName("Part" + part).getMethod("call").invoke(null);
            }
            java.io.InputStream resource = getClass().getResourceAsStream("r" + part + ".txt");
            if (resource != null) {
                Core.class.getMethod("byResource" + (char) resource.read()).invoke(null);
            }
        }
    }
}"#;

fn java_files(design: &Design, module: &str) -> Files {
    let mut files = resource_files(design, "src/test/resources");
    let mut add = |folder: &str, class: &str, body: String| {
        let text = format!("public class {class} {{\n{body}\n}}\n");
        files.insert(format!("src/{folder}/java/{class}.java"), text);
    };

    let mut core = String::new();
    for way in ["Source", "Test", "Resource", "Constant"] {
        core += &for_each_part(&format!("public static int by{way}N() {{ return N; }}"));
    }
    add("main", "Core", core);
    let constant = format!("static final int PART = {};", design.constant);
    add("main", "Constant", constant);
    let cases = for_each_part("case N: Core.byConstantN(); break;");
    let user = format!("static void call() {{ switch (Constant.PART) {{ {cases} }} }}");
    add("main", "User", user);

    for part in &design.sources {
        let body = format!("public static void call() {{ Core.bySource{part}(); }}");
        add("main", &format!("Part{part}"), body);
    }
    for part in &design.tests {
        let body = format!("@org.junit.Test public void calls() {{ Core.byTest{part}(); }}");
        add("test", &format!("Part{part}Test"), body);
    }
    files.insert("src/test/java/CoreTest.java".into(), JAVA_TEST.into());

    let files = files.into_iter();
    files
        .map(|(path, text)| (format!("{module}{path}"), text))
        .collect()
}

/// One module for each generation of the compiler plugin.
fn maven_files(design: &Design) -> Files {
    let versions = ["2.5.1", "3.1", "3.13.0"];
    let mut files = Files::from([("pom.xml".into(), poms::parent(&versions, 17, ""))]);
    for version in versions {
        let compiler = poms::plugin("compiler", version, "");
        let mut pom = poms::module(&format!("m{version}"), &[JUNIT_4], &compiler);
        if design.has_option {
            let resources = "<resources><resource><directory>option</directory></resource>";
            pom = pom.replace("<build>", &format!("<build>{resources}</resources>"));
        }
        files.insert(format!("{version}/pom.xml"), pom);
        files.extend(java_files(design, &format!("{version}/")));
    }
    files
}

/// A `Copy` task never removes what it has copied before.
fn gradle_files(design: &Design) -> Files {
    let option = if design.has_option { "'option', " } else { "" };
    let script = format!(
        "plugins {{ id 'java' }}
         repositories {{ mavenCentral() }}
         dependencies {{ testImplementation '{JUNIT_4}' }}
         def copy = tasks.register('copy', Copy) {{
             from {option}'src/test/resources'
             into layout.buildDirectory.dir('copied')
         }}
         test.classpath += files(copy)"
    );
    let mut files = java_files(design, "");
    files.insert("settings.gradle".into(), "rootProject.name = 'p'".into());
    files.insert("build.gradle".into(), script);
    files
}

const BUILD_SCRIPT: &str = r#"fn main() {
    println!("cargo:rerun-if-changed=resources");
    let mut calls = String::new();
    for entry in std::fs::read_dir("resources").into_iter().flatten() {
        let part = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        calls += &format!("sample::by_resource{part}();");
    }
    let file = std::env::var("OUT_DIR").unwrap() + "/calls.rs";
    std::fs::write(file, format!("{{ {calls} }}")).unwrap();
}"#;

fn cargo_files(design: &Design) -> Files {
    let mut files = resource_files(design, "resources");
    let mut library = String::from("mod constant;\n");
    for way in ["source", "test", "resource", "constant"] {
        library += &for_each_part(&format!("pub fn by_{way}N() -> i32 {{ N }}"));
    }
    let arms = for_each_part("N => by_constantN(),");
    library += &format!("pub fn call() -> i32 {{ match constant::PART {{ {arms} _ => 0 }} }}\n");
    library += "#[cfg(feature = \"option\")] pub fn optional() -> i32 { 1 }\n";

    let mut calls = String::from("include!(concat!(env!(\"OUT_DIR\"), \"/calls.rs\"));");
    for part in &design.sources {
        library += &format!("pub mod part{part};\n");
        calls += &format!("sample::part{part}::call();");
        let source = format!("pub fn call() {{ crate::by_source{part}(); }}");
        files.insert(format!("src/part{part}.rs"), source);
    }
    for part in &design.tests {
        let test = format!("#[test] fn calls() {{ sample::by_test{part}(); }}");
        files.insert(format!("tests/part{part}.rs"), test);
    }

    let default = if design.has_option { "\"option\"" } else { "" };
    let manifest = format!("{MANIFEST}[features]\noption = []\ndefault = [{default}]\n");
    let constant = format!("pub const PART: usize = {};", design.constant);
    let test = format!("#[test] fn calls() {{ sample::call(); {calls} }}");
    files.extend([
        ("Cargo.toml".into(), manifest),
        ("build.rs".into(), BUILD_SCRIPT.into()),
        ("src/lib.rs".into(), library),
        ("src/constant.rs".into(), constant),
        ("tests/core.rs".into(), test),
    ]);
    files
}

/// Touches only the files that differ, as a user would.
pub fn update(root: &Path, before: &Files, after: &Files) {
    for path in before.keys().filter(|path| !after.contains_key(*path)) {
        fs::remove_file(root.join(path)).unwrap();
    }
    for (path, text) in after {
        if before.get(path) != Some(text) {
            write(root, &[(path, text)]);
        }
    }
}

/// The figures, the tests, and which lines are covered.
fn measure(root: &Path) -> Value {
    let out = tempfile::tempdir().unwrap();
    let arguments = ["run", "--json", "--out", out.path().to_str().unwrap()];
    let report = firmcov(root, &arguments).exits(0).json();
    let lcov = fs::read_to_string(out.path().join("lcov.info")).unwrap();
    let lines: Vec<&str> = lcov.lines().filter(|it| it.starts_with("DA:")).collect();
    assert!(!lines.is_empty());
    json!([
        report["criteria"],
        report["files"],
        test_ids(&report),
        lines
    ])
}

fn compare_warm_with_cold(files_of: fn(&Design) -> Files, usual_steps: usize) {
    let seed = env::var("FIRMCOV_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = Rng::with_seed(seed);
    let mut edits = EDITS.to_vec();
    random.shuffle(&mut edits);
    if !is_wide() {
        edits.truncate(usual_steps);
    }

    let warm = tempfile::tempdir().unwrap();
    let mut history = vec![Design::first()];
    let mut files = files_of(&history[0]);
    update(warm.path(), &Files::new(), &files);
    measure(warm.path());

    for (step, edit) in edits.iter().enumerate() {
        let design = Design::edited(&history, *edit, &mut random);
        let edited_files = files_of(&design);
        update(warm.path(), &files, &edited_files);
        files = edited_files;
        history.push(design);

        let cold = tempfile::tempdir().unwrap();
        update(cold.path(), &Files::new(), &files);
        let series = &edits[..=step];
        assert_eq!(
            measure(warm.path()),
            measure(cold.path()),
            "seed {seed}, after {series:?}"
        );
    }
}

#[test]
fn a_warm_cargo_run_equals_a_cold_one() {
    compare_warm_with_cold(cargo_files, 5);
}

#[test]
fn a_warm_maven_run_equals_a_cold_one() {
    compare_warm_with_cold(maven_files, 3);
}

#[test]
fn a_warm_gradle_run_equals_a_cold_one() {
    compare_warm_with_cold(gradle_files, 1);
}
