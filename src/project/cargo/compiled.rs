//! Which files a build took for production code, and under which `cfg` options.

use std::collections::BTreeSet;
use std::fs;

use super::arguments::{value_of, values_of};
use super::builder::CargoBuilder;
use super::targets::is_production;
use super::units::Unit;
use crate::digest::digest_of;
use crate::error::{IoContext, Result};
use crate::files::{path_between, relative, write_whole};
use crate::project::runs::{Compiled, CompiledCrate};
use crate::sandbox::Sandbox;

/// The options of `-C` on which `cfg` depends.
const CONFIGURING: [&str; 6] = [
    "debug-assertions",
    "opt-level",
    "overflow-checks",
    "panic",
    "target-cpu",
    "target-feature",
];

pub(super) fn compiled(
    builder: &CargoBuilder,
    sandbox: &Sandbox,
    units: &[Unit],
) -> Result<Compiled> {
    let mut compiled = Compiled::default();
    let mut files = BTreeSet::new();
    for unit in units.iter().filter(|it| is_production(&it.artifact.target)) {
        let Some(crate_root) = relative(&sandbox.root, &unit.artifact.target.src_path) else {
            continue;
        };
        let cfgs = compiled.cfgs.entry(crate_root.clone()).or_default();
        cfgs.extend(cfgs_of(unit, builder, sandbox)?);
        compiled.variables.extend(unit.variable_names()?);

        let mut built = compiled_crate(unit, builder, sandbox)?;
        files.extend(built.files.iter().cloned());
        if !builder
            .workspace
            .sources
            .iter()
            .any(|it| it.path == crate_root)
        {
            continue;
        }
        // Of two builds of one crate, that without tests has the truer arguments.
        if let Some(mut other) = compiled.crates.remove(&crate_root) {
            if unit.artifact.profile.test {
                std::mem::swap(&mut built, &mut other);
            }
            built.files.extend(other.files);
        }
        compiled.crates.insert(crate_root, built);
    }
    compiled.files = Some(files);
    Ok(compiled)
}

fn compiled_crate(unit: &Unit, builder: &CargoBuilder, sandbox: &Sandbox) -> Result<CompiledCrate> {
    let target_folder = builder.workspace.target_folder(sandbox);
    let mut files = BTreeSet::new();
    for file in unit.files(&builder.workspace.root_in(sandbox))? {
        if file.starts_with(&sandbox.top) && !file.starts_with(&target_folder) {
            let path = path_between(&sandbox.root, &file);
            files.insert(path.to_string_lossy().into_owned());
        }
    }
    let target = &unit.artifact.target;
    Ok(CompiledCrate {
        files,
        skips_doc_tests: target.doctest && !builder.arguments.doctests,
        arguments: unit.arguments_without_tests(),
        environment: unit.environment()?,
    })
}

/// As `rustc --print cfg` writes them, without `test`.
pub(super) fn cfgs_of(
    unit: &Unit,
    builder: &CargoBuilder,
    sandbox: &Sandbox,
) -> Result<Vec<String>> {
    let arguments = unit.arguments();
    let built_in = built_in_cfgs(arguments, builder, sandbox)?;
    let mut cfgs: Vec<String> = built_in.lines().map(str::to_owned).collect();

    for cfg in values_of(arguments, "--cfg") {
        cfgs.push(match cfg.split_once('=') {
            Some((name, value)) => format!("{}={}", name.trim(), value.trim()),
            None => cfg.trim().to_owned(),
        });
    }
    if values_of(arguments, "--extern").contains(&"proc_macro") {
        cfgs.push("proc_macro".to_owned());
    }
    cfgs.retain(|cfg| cfg != "test");
    Ok(cfgs)
}

/// rustc is asked once for each set of options, and its answer is kept with the toolkit.
fn built_in_cfgs(
    arguments: &[String],
    builder: &CargoBuilder,
    sandbox: &Sandbox,
) -> Result<String> {
    let mut question = vec!["--print", "cfg"];
    for option in [
        values_of(arguments, "-C"),
        values_of(arguments, "--codegen"),
    ]
    .concat()
    {
        if CONFIGURING.contains(&option.split('=').next().unwrap_or(option)) {
            question.extend(["-C", option]);
        }
    }
    if let Some(platform) = value_of(arguments, "--target") {
        question.extend(["--target", platform]);
    }

    let name = format!("cfg-{}", digest_of(&question));
    let saved = builder.toolkit.folder.join(name);
    if saved.is_file() {
        return fs::read_to_string(&saved).on("read", &saved);
    }
    let answer = builder.toolchain.ask_rustc(&question, &sandbox.scratch)?;
    write_whole(&saved, &answer)?;
    Ok(answer)
}
