//! Which sources Maven has given to the compiler.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::files::relative;
use crate::project::jvm::Module;

/// The compiler plugin lists the inputs of each execution. Where it doesn't, as before version 3,
/// all of the sources are taken.
pub(super) fn compiled_sources(module: &Module, root: &Path) -> BTreeSet<String> {
    let mut sources = module.sources(root);
    if let Some(listed) = listed_inputs(module, root)
        && !listed.is_disjoint(&sources)
    {
        sources.retain(|source| listed.contains(source));
    }
    sources
}

fn listed_inputs(module: &Module, root: &Path) -> Option<BTreeSet<String>> {
    let build_folder = root.join(module.build_folder.as_ref()?);
    let executions = build_folder.join("maven-status/maven-compiler-plugin/compile");

    let mut inputs = BTreeSet::new();
    for execution in fs::read_dir(executions).ok()?.flatten() {
        let list = fs::read(execution.path().join("inputFiles.lst")).ok()?;
        for line in String::from_utf8_lossy(&list).lines() {
            inputs.extend(relative(root, line));
        }
    }
    Some(inputs)
}
