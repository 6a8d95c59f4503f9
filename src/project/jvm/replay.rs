//! Brings a build up to date after edits within Java files, by repeating its calls of javac.
//!
//! The edited files are compiled alone. If that changes a declaration, their whole compilation is
//! repeated, and so is each later one that reads its classes.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::class_files::{Class, classes_in};
use super::description::Description;
use super::quick_javac::compile_as;
use super::steps::{Compilation, Steps};
use crate::error::{Error, Result};
use crate::files::remove;
use crate::sandbox::Sandbox;

const MODULE_DESCRIPTOR: &str = "module-info.java";

/// Why a replay ends early.
enum Stop {
    /// Only the build tool can be trusted to get it right.
    NeedsTool,
    Error(Error),
}

type Attempt<T> = std::result::Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

fn require(condition: bool) -> Attempt<()> {
    if condition {
        Ok(())
    } else {
        Err(Stop::NeedsTool)
    }
}

pub(super) struct Replay<'a> {
    sandbox: &'a Sandbox,
    description: &'a Description,
    steps: &'a Steps,
    edited: &'a BTreeSet<PathBuf>,
    /// For one call of javac.
    time_limit: Duration,
}

impl<'a> Replay<'a> {
    /// `None` if it is plain beforehand that the edits need the tool. Changes no file.
    pub fn plan(
        sandbox: &'a Sandbox,
        description: &'a Description,
        edited: &'a BTreeSet<PathBuf>,
        time_limit: Option<Duration>,
    ) -> Option<Self> {
        let replay = Self {
            sandbox,
            description,
            steps: &description.steps,
            edited,
            time_limit: time_limit.unwrap_or(Duration::MAX),
        };
        replay.check_plan().ok()?;
        Some(replay)
    }

    /// False if the tool is needed after all. The output is then of no use.
    pub fn run(&self) -> Result<bool> {
        match self.compile_in_order() {
            Ok(()) => Ok(true),
            Err(Stop::NeedsTool) => Ok(false),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    fn check_plan(&self) -> Attempt<()> {
        let compilations = &self.steps.compilations;
        require(!self.steps.edits_need_tool)?;
        for source in self.edited {
            // The tools read these themselves.
            require(
                !source.ends_with(MODULE_DESCRIPTOR) && !source.ends_with("package-info.java"),
            )?;
            require(compilations.iter().any(|it| it.sources.contains(source)))?;
            require(
                !self
                    .steps
                    .copied_folders
                    .iter()
                    .any(|it| source.starts_with(it)),
            )?;
        }
        for compilation in compilations {
            require(compilation.javac.is_absolute() && compilation.javac.is_file())?;
            require(compilation.output.starts_with(&self.sandbox.top))?;
            require(self.edited_in(compilation).is_empty() || !self.is_copied(compilation))?;
        }

        let outputs: BTreeSet<&PathBuf> = compilations.iter().map(|it| &it.output).collect();
        for output in outputs {
            self.classes_in(output)?;
        }
        Ok(())
    }

    fn compile_in_order(&self) -> Attempt<()> {
        let compilations = &self.steps.compilations;
        // For each folder that is written to, the classes that it had.
        let mut earlier_classes: BTreeMap<&Path, Vec<Class>> = BTreeMap::new();
        // The folders in which declarations may have changed.
        let mut redeclared: BTreeSet<&Path> = BTreeSet::new();

        for (index, compilation) in compilations.iter().enumerate() {
            let output = compilation.output.as_path();
            let is_outdated = redeclared.iter().any(|it| compilation.may_read(it));
            if !is_outdated && self.edited_in(compilation).is_empty() {
                continue;
            }
            require(!self.is_copied(compilation))?;
            if !earlier_classes.contains_key(output) {
                earlier_classes.insert(output, self.classes_in(output)?);
            }

            // It must not see what later compilations have put in its folder.
            let mut from_here: Vec<&Compilation> = compilations[index..].iter().collect();
            from_here.retain(|other| other.output == output);
            if !is_outdated && from_here.len() == 1 && self.compile_edited(compilation)? {
                continue;
            }
            require(!self.is_in_bundle(output))?;
            self.compile_whole(compilation, &from_here)?;
            redeclared.insert(output);
        }

        for (output, before) in earlier_classes {
            self.check_outcome(output, &before)?;
        }
        Ok(())
    }

    /// True if the declarations have stayed the same.
    fn compile_edited(&self, compilation: &Compilation) -> Attempt<bool> {
        let mut sources = self.edited_in(compilation);
        let before = self.classes_of(&sources, &compilation.output)?;
        for class in &before {
            remove(&class.file)?;
        }

        let all = compilation.sources.iter();
        sources.extend(all.filter(|source| source.ends_with(MODULE_DESCRIPTOR)));
        self.compile(compilation, &sources)?;
        let after = self.classes_of(&sources, &compilation.output)?;
        Ok(declarations(&before) == declarations(&after))
    }

    /// First removes the classes of `outdated`, which share its output folder.
    fn compile_whole(&self, compilation: &Compilation, outdated: &[&Compilation]) -> Attempt<()> {
        let sources: Vec<&PathBuf> = outdated.iter().flat_map(|it| &it.sources).collect();
        for class in self.classes_of(&sources, &compilation.output)? {
            remove(&class.file)?;
        }
        if sources.iter().any(|it| it.ends_with(MODULE_DESCRIPTOR)) {
            remove(&compilation.output.join("module-info.class"))?;
        }
        self.compile(compilation, &Vec::from_iter(&compilation.sources))
    }

    /// If javac fails, the tool says why in its own words.
    fn compile(&self, compilation: &Compilation, sources: &[&PathBuf]) -> Attempt<()> {
        require(compile_as(
            compilation,
            sources,
            self.sandbox,
            self.time_limit,
        )?)
    }

    /// Requires that all else which the tool derives from the classes in `output` still holds.
    fn check_outcome(&self, output: &Path, before: &[Class]) -> Attempt<()> {
        let after = self.classes_in(output)?;
        if self.is_in_bundle(output) {
            require(used_packages(before) == used_packages(&after))?;
        }

        // The tool picks test classes by their names.
        let launches = self.description.launches.iter();
        let picked: BTreeSet<&String> = launches.flat_map(|launch| &launch.classes).collect();
        if self.is_production(output) && !before.iter().any(|it| picked.contains(&it.name)) {
            return Ok(());
        }
        let candidates = |classes: &[Class]| -> Vec<String> {
            let may_be_test = |class: &&Class| !class.is_local || picked.contains(&class.name);
            classes
                .iter()
                .filter(may_be_test)
                .map(|it| it.name.clone())
                .collect()
        };
        require(candidates(before) == candidates(&after))
    }

    /// Each must stem from exactly one of the sources that are compiled into `output`. Otherwise
    /// javac has found its source by itself, or it was copied there.
    fn classes_in(&self, output: &Path) -> Attempt<Vec<Class>> {
        let compilations = self.steps.compilations.iter();
        let sharing = compilations.filter(|compilation| compilation.output == output);
        let sources = SourcesByName::new(sharing.flat_map(|compilation| &compilation.sources));
        let classes = classes_in(output).ok_or(Stop::NeedsTool)?;
        require(classes.iter().all(|class| sources.of(class).is_some()))?;
        Ok(classes)
    }

    fn classes_of(&self, sources: &[&PathBuf], output: &Path) -> Attempt<Vec<Class>> {
        let sources = SourcesByName::new(sources.iter().copied());
        let mut classes = self.classes_in(output)?;
        classes.retain(|class| sources.of(class).is_some());
        Ok(classes)
    }

    fn edited_in<'c>(&self, compilation: &'c Compilation) -> Vec<&'c PathBuf> {
        let sources = compilation.sources.iter();
        sources.filter(|it| self.edited.contains(*it)).collect()
    }

    fn is_copied(&self, compilation: &Compilation) -> bool {
        let mut folders = self.steps.copied_folders.iter();
        folders.any(|folder| folder.starts_with(&compilation.output))
    }

    fn is_in_bundle(&self, output: &Path) -> bool {
        let mut folders = self.steps.bundle_folders.iter();
        folders.any(|folder| output.starts_with(folder))
    }

    fn is_production(&self, output: &Path) -> bool {
        let modules = self.description.modules.iter();
        let mut folders = modules.filter_map(|module| module.classes_folder.as_ref());
        folders.any(|folder| output.starts_with(self.sandbox.root.join(folder)))
    }
}

/// Sources, by the names of their files.
struct SourcesByName<'a>(BTreeMap<&'a OsStr, BTreeSet<&'a PathBuf>>);

impl<'a> SourcesByName<'a> {
    fn new(sources: impl Iterator<Item = &'a PathBuf>) -> Self {
        let mut by_name: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for source in sources {
            let name = source.file_name().unwrap_or_default();
            by_name.entry(name).or_default().insert(source);
        }
        Self(by_name)
    }

    /// `None` unless exactly one fits the class's package and source name.
    fn of(&self, class: &Class) -> Option<&'a PathBuf> {
        let namesakes = self.0.get(class.source.file_name()?)?.iter();
        let mut fitting = namesakes.filter(|source| source.ends_with(&class.source));
        let first = fitting.next()?;
        fitting.next().is_none().then_some(*first)
    }
}

fn declarations(classes: &[Class]) -> Vec<String> {
    let visible = classes.iter().filter(|class| !class.is_local);
    visible.flat_map(Class::declarations).collect()
}

fn used_packages(classes: &[Class]) -> BTreeSet<String> {
    classes.iter().flat_map(Class::used_packages).collect()
}
