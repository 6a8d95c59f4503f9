//! Puts the probe runtime where each JVM of the tests finds it.
//!
//! A copy among the production classes serves a child JVM that is given only those. But no two
//! named modules may hold one package, so they go without, and read the test JVM's runtime.

use std::collections::BTreeSet;
use std::env;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::compiling::{Runtime, runtime};
use super::description::Description;
use super::launch::{JVM_OPTIONS, JvmLaunch};
use super::modules::Module;
use crate::error::{IoContext, Result};
use crate::files::{remove, write_if_different};
use crate::sandbox::Sandbox;

pub(super) const PACKAGE: &str = "__firmcov";

/// Matches a comment too, so that no name is taken from within one.
static MODULE_DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    let comment = r"//[^\n]*|/\*.*?\*/";
    let pattern = format!(r"(?s){comment}|\bmodule\s+(?<name>[\w.$]+)\s*(?:(?:{comment})\s*)*\{{");
    Regex::new(&pattern).expect("a valid pattern")
});

pub(super) fn place_runtime(sandbox: &Sandbox, description: &mut Description) -> Result<()> {
    let runtime = runtime(sandbox)?;
    place_classes(sandbox, &description.modules, &description.launches)?;

    // These go in the environment, so that child JVMs get them as well.
    let mut options = format!("\"-Xbootclasspath/a:{}\"", runtime.jar.display());
    for name in java_modules(sandbox, description)? {
        options += &format!(" --add-reads={name}=ALL-UNNAMED");
    }
    for launch in &mut description.launches {
        if !launch.module_path.is_empty() {
            add_jvm_options(launch, &options);
        }
    }
    Ok(())
}

/// Puts a copy among the production classes of each module, unless one of `launches` takes them as
/// a named module.
pub(super) fn place_classes(
    sandbox: &Sandbox,
    modules: &[Module],
    launches: &[JvmLaunch],
) -> Result<()> {
    let runtime = runtime(sandbox)?;
    for module in modules {
        let Some(folder) = &module.classes_folder else {
            continue;
        };
        let folder = sandbox.root.join(folder);
        if launches.iter().any(|it| is_in_named_module(&folder, it)) {
            remove(&folder.join(PACKAGE))?;
        } else if folder.is_dir() {
            copy_runtime(&runtime, &folder)?;
        }
    }
    Ok(())
}

/// The folder may be a module itself, or be patched into that of the tests.
fn is_in_named_module(folder: &Path, launch: &JvmLaunch) -> bool {
    if launch.module_path.is_empty() {
        return false;
    }
    let name = folder.to_string_lossy();
    launch.module_path.iter().any(|entry| entry == folder)
        || launch.arguments.iter().any(|word| word.contains(&*name))
}

fn copy_runtime(runtime: &Runtime, classes_folder: &Path) -> Result<()> {
    let original = runtime.classes.join(PACKAGE);
    let copy = classes_folder.join(PACKAGE);
    fs::create_dir_all(&copy).on("create", &copy)?;
    for entry in fs::read_dir(&original).on("read", &original)?.flatten() {
        let content = fs::read(entry.path()).on("read", entry.path())?;
        write_if_different(&copy.join(entry.file_name()), &content)?;
    }
    Ok(())
}

fn java_modules(sandbox: &Sandbox, description: &Description) -> Result<BTreeSet<String>> {
    let mut names = description.java_modules.clone();
    for path in &description.compiled {
        if path.ends_with("module-info.java") {
            let file = sandbox.root.join(path);
            let bytes = fs::read(&file).on("read", &file)?;
            names.extend(declared_module(&String::from_utf8_lossy(&bytes)));
        }
    }
    Ok(names)
}

fn declared_module(descriptor: &str) -> Option<String> {
    let mut matches = MODULE_DECLARATION.captures_iter(descriptor);
    matches.find_map(|found| Some(found.name("name")?.as_str().to_owned()))
}

fn add_jvm_options(launch: &mut JvmLaunch, options: &str) {
    let own = match launch.environment.get(JVM_OPTIONS) {
        Some(set_by_build) => set_by_build.clone(),
        None => env::var(JVM_OPTIONS).ok(),
    };
    let all = format!("{} {options}", own.unwrap_or_default());
    launch.environment.insert(JVM_OPTIONS.into(), Some(all));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_modules_name_is_not_taken_from_a_comment() {
        let descriptor = "/* module old { */ // module older {\nopen module a.b /* c */ {}";
        assert_eq!(declared_module(descriptor).as_deref(), Some("a.b"));
    }
}
