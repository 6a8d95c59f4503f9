//! Sorts a project's files: those that no test reads, code whose edits can be followed, and the rest.

use std::collections::HashMap;
use std::path::Path;

use super::code::Code;
use crate::language::Language;
use crate::syntax::is_among;
use crate::syntax::outline::DeclarationKind;

/// All in these may be read by a test, whatever it is called.
const DATA_FOLDERS: &str = "src test tests testdata fixtures resources examples benches";
const FOLDERS_OF_OTHER_TOOLS: &str = ".github .gitlab .circleci .idea .vscode .devcontainer";
const PROSE_EXTENSIONS: &str = "md adoc rst";
const PROSE_NAMES: [&str; 7] = [
    "README",
    "LICENSE",
    "UNLICENSE",
    "COPYING",
    "CHANGE",
    "NOTICE",
    "AUTHORS",
];
/// What firmcov itself reads and writes. The settings that matter are compared by value.
const OUR_NAMES: &str = "firmcov.toml report.json report.html report.md report.sarif lcov.info \
    cobertura.xml jacoco.xml sonar.xml gl-code-quality-report.json shard.firmcov \
    history.sqlite history.sqlite-journal";
const NAMES_OF_OTHER_TOOLS: &str = ".gitignore .gitattributes .gitlab-ci.yml .editorconfig";
const CONFIGURATION_EXTENSIONS: &str = "xml properties yml yaml gradle kts factories imports";
/// Of grammars and templates that are compiled, or that can read a constant.
const TEMPLATE_EXTENSIONS: &str = "lalrpop rustpeg y l rl g4 jj jjt flex jflex cup in tmpl tpl \
    stpl j2 jinja jsp jte ftl vm";
const OTHER_JVM_EXTENSIONS: &str = "kt groovy scala clj";

/// A project's code and build scripts, which may name its other files.
#[derive(Default)]
pub(crate) struct Mentions<'t> {
    texts: &'t [&'t str],
    /// The files of one folder all ask for that folder.
    known: HashMap<String, bool>,
}

impl<'t> Mentions<'t> {
    pub fn new(texts: &'t [&'t str]) -> Self {
        Self {
            texts,
            known: HashMap::new(),
        }
    }

    fn have(&mut self, sign: String) -> bool {
        let search = |sign: &String| self.texts.iter().any(|text| text.contains(sign));
        *self.known.entry(sign).or_insert_with_key(search)
    }
}

/// False for prose and the like, unless `mentions` name the file, a folder round it or its kind.
pub(crate) fn bears_on_tests(path: &str, mentions: &mut Mentions<'_>) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    if name == ".DS_Store" || name.ends_with('~') || is_among(extension_of(path), "swp swx") {
        return false;
    }
    let folders = || folder.split('/');
    let looks_inert = is_among(extension_of(path), PROSE_EXTENSIONS)
        || PROSE_NAMES.iter().any(|start| name.starts_with(start))
        || is_among(name, OUR_NAMES)
        || is_among(name, NAMES_OF_OTHER_TOOLS)
        || folders().any(|it| is_among(it, FOLDERS_OF_OTHER_TOOLS));
    let is_code = Language::of_file(path).is_some();
    if !looks_inert || is_code || folders().any(|it| is_among(it, DATA_FOLDERS)) {
        return true;
    }

    is_mentioned(path, mentions)
}

/// Whether a generator or a template engine may turn the file into code that names declarations.
pub(crate) fn is_template(path: &str, in_build_scripts: &mut Mentions<'_>) -> bool {
    let is_cargos_own = is_among(
        path.rsplit('/').next().unwrap_or(path),
        "Cargo.toml Cargo.lock",
    );
    is_among(extension_of(path), TEMPLATE_EXTENSIONS)
        || path.split('/').any(|folder| folder == "templates")
        || (!is_cargos_own && is_mentioned(path, in_build_scripts))
}

fn is_mentioned(path: &str, mentions: &mut Mentions<'_>) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let mut signs = vec![format!("{name}\""), format!("{name}'"), format!("{name}<")];
    // A member of a workspace names its files from its own folder.
    for outer in folder.split('/').filter(|it| !it.is_empty() && *it != "..") {
        signs.extend([
            format!("\"{outer}\""),
            format!("\"{outer}/"),
            format!("\"/{outer}"),
            format!("}}/{outer}"),
            format!("./{outer}"),
            format!(">{outer}<"),
        ]);
    }
    let extension = extension_of(path);
    if is_among(extension, PROSE_EXTENSIONS) {
        signs.extend([
            format!("*.{extension}"),
            format!("}}.{extension}"),
            format!("\".{extension}\""),
            format!("\"{extension}\""),
        ]);
    }
    signs.into_iter().any(|sign| mentions.have(sign))
}

/// Whether it has no outline, and yet may name classes, files or variables.
pub(crate) fn is_configuration(path: &str) -> bool {
    is_among(extension_of(path), CONFIGURATION_EXTENSIONS)
        || path.contains("META-INF/services/")
        || is_other_jvm_code(path)
}

/// Such code may use any Java declaration, and has no outline.
pub(super) fn is_other_jvm_code(path: &str) -> bool {
    is_among(extension_of(path), OTHER_JVM_EXTENSIONS) && path.contains("src/")
}

fn extension_of(path: &str) -> &str {
    let extension = Path::new(path).extension();
    extension.and_then(|it| it.to_str()).unwrap_or_default()
}

/// Whether production code can't name what the file declares.
pub(super) fn is_test_file(path: &str, language: Language) -> bool {
    let folders: Vec<&str> = path.split('/').collect();
    match language {
        Language::Java => folders
            .windows(2)
            .any(|pair| pair[0] == "src" && (pair[1] == "test" || pair[1].ends_with("Test"))),
        Language::Rust => !folders.contains(&"src") && folders.contains(&"tests"),
    }
}

/// Whether a source only matters as code that runs in tests, and not as data or in the build.
pub(super) fn is_plain_code(path: &str, code: &Code<'_>, code_of_build: &[String]) -> bool {
    let is_within = |folder: &String| folder == "." || Path::new(path).starts_with(folder);
    let name = path.rsplit('/').next().unwrap_or(path);
    if code_of_build.iter().any(is_within) || code.quotes_file(name) {
        return false;
    }
    match code.language {
        Language::Java => is_plain_java(path, code),
        Language::Rust => is_plain_rust(path, code),
    }
}

fn is_plain_java(path: &str, code: &Code<'_>) -> bool {
    let mut folders = path.split('/');
    if path.ends_with("-info.java") || folders.any(|it| is_among(it, "resources buildSrc")) {
        return false;
    }
    // Outside the usual layout, only the build knows whether it is a source.
    let module = match path.split_once("src/") {
        Some((module, _)) if path.contains("/java") => module,
        _ if code
            .file_at(path)
            .is_some_and(|it| code.files[it].is_probed) =>
        {
            ""
        }
        _ => return false,
    };
    let of_build_tools = ["AbstractProcessor", "AbstractMojo", "gradle"];
    !of_build_tools.iter().any(|name| {
        let mut files = code.files.iter().filter(|it| it.path.starts_with(module));
        files.any(|file| file.imports(name))
    })
}

/// A file that no `mod` declares may be a build script, an example or a test's data.
fn is_plain_rust(path: &str, code: &Code<'_>) -> bool {
    let mut parts = path.trim_end_matches(".rs").rsplit('/');
    let stem = parts.next().unwrap_or_default();
    let folder = parts.next().unwrap_or_default();
    let module = if stem == "mod" { folder } else { stem };

    let is_declared = code.ids().any(|id| {
        let declaration = code.declaration(id);
        declaration.kind == DeclarationKind::FileModule && declaration.name() == module
    });
    let is_test_root = folder == "tests" || (stem == "main" && parts.next() == Some("tests"));
    let is_probed = code
        .file_at(path)
        .is_some_and(|it| code.files[it].is_probed);
    is_probed || is_declared || is_test_root
}
