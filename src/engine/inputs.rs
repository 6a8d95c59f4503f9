//! Reads all that the tests' results depend on and that is known before a build.

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::session::build_options;
use crate::digest::{digest_of, short_digest};
use crate::error::{IoContext, Result};
use crate::files::{path_between, write_if_different};
use crate::language::Language;
use crate::os::is_executable;
use crate::project::tools;
use crate::reuse::{Inputs, Mentions, bears_on_tests, is_configuration, is_template};
use crate::sandbox::{FileStates, Workshop};
use crate::settings::Settings;
use crate::syntax::MOST_BYTES;

/// How the names of variables begin that tools and test libraries act on.
const COMMON_VARIABLES: [&str; 22] = [
    "RUSTFLAGS",
    "RUSTDOCFLAGS",
    "RUSTC",
    "RUST_",
    "CARGO_BUILD_",
    "CARGO_ENCODED_",
    "CARGO_PROFILE_",
    "PROPTEST_",
    "QUICKCHECK_",
    "INSTA_",
    "_JAVA_OPTIONS",
    "JAVA_OPTS",
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "MAVEN_ARGS",
    "MAVEN_OPTS",
    "GRADLE_OPTS",
    "ORG_GRADLE_PROJECT_",
    "SPRING_",
    "TZ",
    "LANG",
    "LC_",
];

/// `"NAME"` in code, `env.NAME` in a build script, `${NAME}` in configuration, and what a build
/// script tells Cargo to watch.
static VARIABLE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)(?:["']|\$\{)\w+["'}:<]|(?:env\.|env-changed=)\w+"#;
    Regex::new(pattern).expect("a valid pattern")
});

pub(super) struct ReadInputs {
    pub inputs: Inputs,
    /// The texts of the files for which [`is_configuration`] holds.
    pub configuration: Vec<String>,
    /// The texts of the files for which [`is_template`] holds.
    pub templates: Vec<String>,
}

pub(super) fn read_inputs(
    root: &Path,
    workshop: &Workshop,
    settings: &Settings,
) -> Result<ReadInputs> {
    let is_cargo = root.join("Cargo.toml").is_file();
    let language = if is_cargo {
        Language::Rust
    } else {
        Language::Java
    };
    let mut inputs = Inputs::default();
    let mut configuration = Vec::new();
    for (file, digest) in file_states(workshop)?.digests() {
        let path = path_between(workshop.snapshot(), file);
        let path = path.to_string_lossy().into_owned();
        let is_source = Language::of_file(&path) == Some(language);
        let is_wanted = is_source || (!is_cargo && is_configuration(&path));
        if is_wanted && let Some(text) = text_of(file)? {
            if is_source {
                inputs.texts.insert(path.clone(), text);
            } else if bears_on_tests(&path, &mut Mentions::default()) {
                configuration.push(text);
            }
        }
        let mode = if is_executable(file) { " x" } else { "" };
        inputs.files.insert(path, format!("{digest}{mode}"));
    }

    let texts = inputs.texts.values().chain(&configuration);
    let texts: Vec<&str> = texts.map(String::as_str).collect();
    let ours = our_own_files(root, settings);
    let mut mentions = Mentions::new(&texts);
    inputs.files.retain(|path, _| {
        let is_ours = ours.iter().any(|own| Path::new(path) == own);
        !is_ours && bears_on_tests(path, &mut mentions)
    });

    inputs.setup = tools(root, &build_options(settings), &workshop.shared()?)?;
    inputs.setup.extend(variables(&texts));
    inputs.setup.extend(choices(settings));
    Ok(ReadInputs {
        templates: templates_among(&inputs, workshop.snapshot())?,
        inputs,
        configuration,
    })
}

fn templates_among(inputs: &Inputs, snapshot: &Path) -> Result<Vec<String>> {
    let sources = inputs.texts.iter();
    let build_scripts = sources.filter(|(path, text)| is_of_build_script(path, text));
    let build_scripts: Vec<&str> = build_scripts.map(|(_, text)| text.as_str()).collect();
    let mut mentions = Mentions::new(&build_scripts);

    let mut templates = Vec::new();
    for path in inputs.files.keys() {
        if !inputs.texts.contains_key(path) && is_template(path, &mut mentions) {
            templates.extend(text_of(&snapshot.join(path))?);
        }
    }
    Ok(templates)
}

/// Cargo isn't asked, since a run with nothing changed would wait for it.
fn is_of_build_script(path: &str, text: &str) -> bool {
    let mut steps = path.split('/');
    path.ends_with(".rs")
        && (steps.any(|step| step == "build" || step == "build.rs")
            || text.contains(r#"var("OUT_DIR")"#)
            || text.contains(r#"var_os("OUT_DIR")"#))
}

/// Only what has changed since the last run is read. Without that record, all is.
fn file_states(workshop: &Workshop) -> Result<FileStates> {
    let record = workshop.shared()?.join("snapshot-digests");
    let saved = fs::read(&record).unwrap_or_default();
    let earlier = rmp_serde::from_slice(&saved).unwrap_or_default();
    let states = FileStates::read(workshop.snapshot_top(), &earlier)?;
    write_if_different(&record, &rmp_serde::to_vec(&states).unwrap_or_default())?;
    Ok(states)
}

/// `None` for a broken link, and for a file that is too large to be a source.
fn text_of(file: &Path) -> Result<Option<String>> {
    if !fs::metadata(file).is_ok_and(|it| it.is_file() && it.len() <= MOST_BYTES as u64) {
        return Ok(None);
    }
    let bytes = fs::read(file).on("read", file)?;
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

/// By their paths from the project.
fn our_own_files(root: &Path, settings: &Settings) -> Vec<PathBuf> {
    let earlier_report = &settings.policy.gates.no_new_findings;
    let named = [&settings.flaky, &settings.suspects, earlier_report];
    let files = named.into_iter().flatten();
    let real = files.filter_map(|file| file.canonicalize().ok());
    real.map(|file| path_between(root, &file)).collect()
}

/// The names in `texts` that may be those of variables.
fn variable_names<'t>(texts: &[&'t str]) -> HashSet<&'t str> {
    let is_mark = |it: char| !it.is_ascii_alphanumeric() && it != '_';
    let mut names = HashSet::new();
    for text in texts {
        for found in VARIABLE_NAME.find_iter(text) {
            let marked = found.as_str().trim_end_matches(is_mark);
            names.extend(marked.rsplit(is_mark).next());
        }
    }
    // The shell sets these anew for each command and folder.
    for name in ["_", "PWD", "OLDPWD", "SHLVL"] {
        names.remove(name);
    }
    names
}

fn is_common(variable: &str) -> bool {
    // As `CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUSTFLAGS`.
    let is_of_a_target = variable.starts_with("CARGO_TARGET_") && variable != "CARGO_TARGET_DIR";
    is_of_a_target || COMMON_VARIABLES.iter().any(|it| variable.starts_with(it))
}

/// Those that are set, and that are common or that one of `texts` names.
fn variables(texts: &[&str]) -> BTreeMap<String, String> {
    let named = variable_names(texts);
    let mut digests = BTreeMap::new();
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        if is_common(&name) || named.contains(&*name) {
            let digest = short_digest(value.as_encoded_bytes());
            digests.insert(format!("the variable {name}"), digest);
        }
    }
    digests
}

fn choices(settings: &Settings) -> BTreeMap<String, String> {
    // Builds of one version may differ, and to read the whole program would take too long.
    let program = env::current_exe().and_then(fs::metadata);
    let firmcov = (env!("CARGO_PKG_VERSION"), program.map_or(0, |it| it.len()));
    let sources = (&settings.include, &settings.exclude, &settings.packages);
    let arguments = (&settings.arguments, &settings.features, settings.doctests);
    BTreeMap::from([
        ("firmcov itself".into(), digest_of(&firmcov)),
        ("the choice of sources".into(), digest_of(&sources)),
        ("the build's arguments".into(), digest_of(&arguments)),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_found_however_code_or_a_build_script_names_it() {
        let texts = [
            r#"var("A"); var("PWD"); println!("cargo:rerun-if-env-changed=B");"#,
            r#"if (System.env.C) { exclude "$System.env.D/x" }; System.env['E']"#,
            "<name>env.F</name> ${env.G} ${H:default} OTHER",
        ];
        let names = variable_names(&texts);
        for name in ["A", "B", "C", "D", "E", "F", "G", "H"] {
            assert!(names.contains(name), "{name}");
        }
        assert!(!names.contains("PWD") && !names.contains("OTHER"));
    }

    #[test]
    fn a_build_script_is_known_by_its_place_or_by_its_output() {
        assert!(is_of_build_script("core/build.rs", ""));
        assert!(is_of_build_script("build/tables.rs", ""));
        assert!(is_of_build_script("make.rs", r#"env::var_os("OUT_DIR")"#));
        assert!(!is_of_build_script("src/lib.rs", r#"env!("OUT_DIR")"#));
    }

    #[test]
    fn the_flags_of_a_target_count_but_not_the_folder_for_output() {
        assert!(is_common("CARGO_TARGET_AARCH64_APPLE_DARWIN_RUSTFLAGS"));
        assert!(!is_common("CARGO_TARGET_DIR"));
    }
}
