//! What firmcov's Maven extension or Gradle init script says of a build.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::launch::JvmLaunch;
use super::modules::Module;
use super::records::Record;
use super::steps::Steps;
use crate::error::{Error, IoContext, Result};
use crate::files::relative;
use crate::text::some_of;

const MOST_NAMED_CLASSES: usize = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Description {
    /// The tool itself ran, as opposed to just its wrapper.
    pub has_started: bool,
    pub modules: Vec<Module>,
    /// Where the build puts its output, for modules outside the project too.
    pub output_folders: BTreeSet<PathBuf>,
    /// The production sources that the compiler was given.
    pub compiled: BTreeSet<String>,
    /// Java modules of the build that may have no `module-info.java` among those sources.
    pub java_modules: BTreeSet<String>,
    pub launches: Vec<JvmLaunch>,
    pub left_out: Vec<LeftOutTests>,
    pub warnings: Vec<String>,
    pub steps: Steps,
}

/// Tests that the build has, and that only a later phase or another task would run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LeftOutTests {
    pub module: String,
    /// What would run them, such as Failsafe or a Gradle task.
    runner: String,
    /// What to give the build tool to have them run.
    argument: String,
    classes: Vec<String>,
}

impl LeftOutTests {
    pub(super) fn warning(&self) -> String {
        format!(
            "the tests that {} runs in {} are left out ({}); add `-- {}` to measure them",
            self.runner,
            self.module,
            some_of(self.classes.iter().cloned(), MOST_NAMED_CLASSES),
            self.argument
        )
    }
}

impl Description {
    /// A tool that failed to start has written no file. Paths become relative to `root`.
    pub(super) fn read(file: &Path, root: &Path) -> Result<Self> {
        let mut description = Self::default();
        if !file.exists() {
            return Ok(description);
        }
        let bytes = fs::read(file).on("read", file)?;
        for line in String::from_utf8_lossy(&bytes).lines() {
            let record = Record::parse(line);
            if let ["fault", cause] = record.fields()[..] {
                let fault = format!("cannot fit the build to probes: {cause}");
                return Err(Error::internal(fault));
            }
            if description.take_in(&record, root).is_none() {
                let fault = format!("cannot read {line:?} in {}", file.display());
                return Err(Error::internal(fault));
            }
        }
        Ok(description)
    }

    /// `None` if the record is about a module or a launch, and none has been begun.
    fn take_in(&mut self, record: &Record, root: &Path) -> Option<()> {
        if self.steps.take_in(record) {
            return Some(());
        }
        match record.fields()[..] {
            ["started"] => self.has_started = true,
            ["warning", text] => self.warnings.push(text.into()),
            ["compiled", path] => self.compiled.extend(relative(root, path)),
            ["java-module", name] => {
                self.java_modules.insert(name.into());
            }
            ["output-folder", path] => {
                self.output_folders.insert(path.into());
            }
            ["left-out", module, runner, argument, ref classes @ ..] => {
                self.left_out.push(LeftOutTests {
                    module: module.into(),
                    runner: runner.into(),
                    argument: argument.into(),
                    classes: classes.iter().map(|class| class.to_string()).collect(),
                });
            }

            ["module", name] => self.modules.push(Module {
                name: name.into(),
                ..Module::default()
            }),
            ["alias", name] => self.modules.last_mut()?.alias = Some(name.into()),
            ["encoding", name] => self.modules.last_mut()?.encoding = Some(name.into()),
            ["source-folder", path] => {
                let module = self.modules.last_mut()?;
                module.source_folders.extend(relative(root, path));
            }
            ["build-folder", path] => {
                self.modules.last_mut()?.build_folder = relative(root, path);
                self.output_folders.insert(path.into());
            }
            ["classes-folder", path] => {
                self.modules.last_mut()?.classes_folder = relative(root, path);
                self.output_folders.insert(path.into());
            }

            ["launch", module] => self.launches.push(JvmLaunch {
                module: module.into(),
                ..JvmLaunch::default()
            }),
            _ => self.launches.last_mut()?.take_in(record),
        }
        Some(())
    }
}
