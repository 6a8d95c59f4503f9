//! What a build did and read, as far as it takes to do without the build tool next time.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::records::Record;

/// With these javac runs other code, or takes options that aren't recorded.
const OPAQUE_ARGUMENTS: [&str; 4] = ["-processor", "--processor", "-Xplugin", "@"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Steps {
    /// In the order in which they ran.
    pub compilations: Vec<Compilation>,
    /// Files and folders that the tool has read, or would have read if they existed.
    pub inputs: BTreeSet<PathBuf>,
    /// Folders whose sources or classes are copied or packed.
    pub copied_folders: BTreeSet<PathBuf>,
    /// Folders of classes from which bnd derives an OSGi manifest.
    pub bundle_folders: BTreeSet<PathBuf>,
    /// Something other than `compilations` may depend on sources or classes.
    pub edits_need_tool: bool,
    /// The tool may do something else next time, though no file has changed.
    pub always_needs_tool: bool,
}

/// One call of javac.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Compilation {
    pub javac: PathBuf,
    pub working_folder: PathBuf,
    /// Where the classes go. It is on the class path too.
    pub output: PathBuf,
    /// All but the sources.
    pub arguments: Vec<String>,
    pub sources: Vec<PathBuf>,
}

impl Steps {
    /// False if the record is about something else.
    pub(super) fn take_in(&mut self, record: &Record) -> bool {
        match (&record.fields()[..], self.compilations.last_mut()) {
            (["compiler-argument", argument], Some(compilation)) => {
                compilation.arguments.push(argument.to_string());
                self.edits_need_tool |= OPAQUE_ARGUMENTS.iter().any(|it| argument.starts_with(it));
            }
            (["compiler-source", path], Some(compilation)) => compilation.sources.push(path.into()),
            (["compilation", javac, working_folder, output], _) => {
                self.compilations.push(Compilation {
                    javac: javac.into(),
                    working_folder: working_folder.into(),
                    output: output.into(),
                    ..Compilation::default()
                });
            }
            (["input", path], _) => {
                self.inputs.insert(path.into());
            }
            (["copied-folder", path], _) => {
                self.copied_folders.insert(path.into());
            }
            (["bundle-folder", path], _) => {
                self.bundle_folders.insert(path.into());
            }
            (["edits-need-tool"], _) => self.edits_need_tool = true,
            (["always-needs-tool"], _) => self.always_needs_tool = true,
            _ => return false,
        }
        true
    }
}

impl Compilation {
    /// Whether it may read classes from `folder`, on whichever of its paths.
    pub(super) fn may_read(&self, folder: &Path) -> bool {
        let name = folder.to_string_lossy();
        self.output == folder || self.arguments.iter().any(|word| word.contains(&*name))
    }
}
