//! Compiles the Maven extension.

use std::fs;
use std::path::PathBuf;

use crate::error::{IoContext, Result};
use crate::files::remove;
use crate::project::jvm::{EmbeddedFile, RECORDS, cached, compile, digest_of_files};
use crate::sandbox::Sandbox;

macro_rules! files {
    ($($name:literal),+) => {
        &[$(EmbeddedFile { name: $name, text: include_str!(concat!("extension/", $name)) }),+]
    };
}

const SOURCES: &[EmbeddedFile] = files!(
    "Compilations.java",
    "EventSpy.java",
    "Forks.java",
    "JavaModules.java",
    "LaterTests.java",
    "Mojo.java",
    "MojoExecutionEvent.java",
    "MojoExecutionListener.java",
    "Modules.java",
    "Plugins.java",
    "Reflected.java",
    "Spy.java",
    "Steps.java"
);
const RESOURCES: &[EmbeddedFile] = &[
    EmbeddedFile {
        name: "META-INF/plexus/components.xml",
        text: include_str!("extension/components.xml"),
    },
    EmbeddedFile {
        name: "java.sh",
        text: include_str!("extension/java.sh"),
    },
];

/// The folder to put on Maven's `maven.ext.class.path`.
pub(super) fn extension_classes(sandbox: &Sandbox) -> Result<PathBuf> {
    let sources = [SOURCES, RECORDS].concat();
    let key = digest_of_files(&sources) + &digest_of_files(RESOURCES);
    let folder = cached(sandbox, "maven", &key, |folder| {
        compile(folder, &sources, &[], None)?;
        let classes = folder.join("classes");
        // Maven brings its real classes.
        remove(&classes.join("org"))?;

        fs::create_dir_all(classes.join("META-INF/plexus")).on("write to", &classes)?;
        for resource in RESOURCES {
            fs::write(classes.join(resource.name), resource.text).on("write to", &classes)?;
        }
        Ok(())
    })?;
    Ok(folder.join("classes"))
}
