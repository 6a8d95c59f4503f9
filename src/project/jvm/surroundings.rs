//! The JDK, the build tool and the libraries that a Java project's tests depend on.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::description::Description;
use crate::digest::{digest_of, short_digest};
use crate::error::Result;
use crate::files::entries_of;
use crate::language::Language;
use crate::layout::{is_code_or_manifest, walk_inputs};
use crate::os::is_executable;
use crate::project::surroundings::{Library, Tools};
use crate::sandbox::Sandbox;

/// In the user's home folder.
const MAVEN_SETTINGS: [&str; 2] = [".m2/settings.xml", ".m2/toolchains.xml"];
/// In Gradle's own home folder.
const GRADLE_SETTINGS: [&str; 3] = ["gradle.properties", "init.gradle", "init.gradle.kts"];

/// Maven's `[1.0,2.0)` in a dependency, and Gradle's `1.+` and `latest.release`.
static OPEN_VERSION: LazyLock<Regex> = LazyLock::new(|| {
    let maven = r"</artifactId>\s*<version>(?:[\[(]|LATEST|RELEASE)";
    let gradle = r#"[.:]\+["']|latest\.(?:release|integration)|:[\[(][\d.]*,"#;
    Regex::new(&format!("{maven}|{gradle}")).expect("a valid pattern")
});

pub(in crate::project) fn tools(root: &Path) -> Tools {
    let home = env::home_dir().unwrap_or_default();
    let (program, settings) = if root.join("pom.xml").is_file() {
        ("mvn", MAVEN_SETTINGS.map(|name| home.join(name)).to_vec())
    } else {
        let own = env::var_os("GRADLE_USER_HOME").map_or(home.join(".gradle"), PathBuf::from);
        let mut files = GRADLE_SETTINGS.map(|name| own.join(name)).to_vec();
        files.extend(paths_in(&own.join("init.d")));
        ("gradle", files)
    };
    let contents: Vec<String> = settings.iter().map(|it| digest_of_file(it)).collect();

    // The names of its jars hold their versions.
    let jars = home_of(program).map(|home| paths_in(&home.join("lib")));
    let names = jars.iter().flatten().filter_map(|jar| jar.file_name());
    let names: Vec<_> = names.map(|name| name.to_string_lossy()).collect();

    let jdk = env::var_os("JAVA_HOME").map(PathBuf::from);
    let jdk = jdk.or_else(|| home_of("java")).unwrap_or_default();
    Tools::from([
        ("the JDK".into(), digest_of_jdk(&jdk)),
        (format!("the version of `{program}`"), digest_of(&names)),
        (format!("the settings of `{program}`"), digest_of(&contents)),
    ])
}

pub(super) fn libraries(sandbox: &Sandbox, description: &Description) -> Result<Vec<Library>> {
    let mut libraries = Vec::new();
    for launch in &description.launches {
        // A toolchain may give the tests another JDK than the build has.
        let real = launch.java.canonicalize().unwrap_or_default();
        let jdk = real.ancestors().nth(2).unwrap_or(&real);
        libraries.push(Library {
            digest: digest_of_jdk(jdk),
            ..Library::released("the JDK of the tests")
        });

        for path in launch.libraries() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_ours = path.to_string_lossy().contains("firmcov/java/");
            if is_ours || path.starts_with(&sandbox.top) || path.starts_with(&sandbox.shared) {
                continue;
            }
            libraries.push(if is_release(path) {
                Library::released(&name)
            } else {
                Library::changeable(&name, path)?
            });
        }
    }
    if has_open_version(sandbox.snapshot_top()) {
        libraries.push(Library::unsettled("a range of versions"));
    }
    Ok(libraries)
}

/// A repository keeps a jar in a folder that is named after its version; Gradle's, one above.
fn is_release(jar: &Path) -> bool {
    let name = jar.file_name().unwrap_or_default().to_string_lossy();
    let folders = jar.ancestors().skip(1).take(2);
    let mut versions = folders.filter_map(|folder| folder.file_name()?.to_str());
    let is_in_repository = versions.any(|version| name.contains(&format!("-{version}")));
    // Beside a jar that `mvn install` has put there lies this file, and it may be installed again.
    let is_installed = jar
        .ancestors()
        .nth(2)
        .map(|it| it.join("maven-metadata-local.xml"));
    is_in_repository && !name.contains("SNAPSHOT") && !is_installed.is_some_and(|it| it.exists())
}

fn has_open_version(top: &Path) -> bool {
    walk_inputs(top).flatten().any(|entry| {
        let path = entry.path();
        is_code_or_manifest(path)
            && Language::of_file(path).is_none()
            && fs::read(path).is_ok_and(|bytes| OPEN_VERSION.is_match(&bytes))
    })
}

/// The folder above the `bin` that really holds the program.
fn home_of(program: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let mut places = env::split_paths(&folders).map(|folder| folder.join(program));
    let real = places.find(|it| is_executable(it))?.canonicalize().ok()?;
    Some(real.parent()?.parent()?.to_owned())
}

/// Java 8 has its `java` in a folder `jre` too.
fn digest_of_jdk(home: &Path) -> String {
    digest_of(&["release", "../release"].map(|name| digest_of_file(&home.join(name))))
}

/// A file that can't be read is one that the tools can't read either.
fn digest_of_file(path: &Path) -> String {
    short_digest(&fs::read(path).unwrap_or_default())
}

fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let names = entries_of(folder).unwrap_or_default().into_keys();
    names.map(|name| folder.join(name)).collect()
}
