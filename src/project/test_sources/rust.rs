//! Finds a Cargo project's tests, by following the modules from the root of each target.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::collector::{TestCollector, Unread};
use crate::error::{IoContext, Result};
use crate::files::normalized;
use crate::project::cargo;
use crate::syntax;
use crate::syntax::test_bodies::rust_tests;

pub(super) fn collect(collector: &mut TestCollector) -> Result<()> {
    for target in cargo::test_roots(&collector.root)? {
        let mut walk = ModuleWalk {
            collector,
            edition: target.edition,
            ancestors: Vec::new(),
        };
        let folder = target.path.parent().unwrap_or(&target.path);
        walk.visit(&format!("{}::", target.prefix), &target.path, folder);
    }
    Ok(())
}

struct ModuleWalk<'a> {
    collector: &'a mut TestCollector,
    edition: u16,
    /// The files that led to the current one. A `#[path]` back to one of them would never end.
    ancestors: Vec<PathBuf>,
}

impl ModuleWalk<'_> {
    /// `folder` is where the file's own modules lie.
    fn visit(&mut self, id_prefix: &str, file: &Path, folder: &Path) {
        let Some(real_file) = self.locate(file) else {
            return;
        };
        if self.ancestors.contains(&real_file) {
            return;
        }
        let Some(tree) = self.collector.parse(&normalized(file), self.edition) else {
            return;
        };

        self.ancestors.push(real_file);
        for inclusion in syntax::inclusions(&tree, file, folder) {
            let mut inner_prefix = id_prefix.to_owned();
            for module in &inclusion.modules {
                inner_prefix += &format!("{module}::");
            }
            self.visit(&inner_prefix, &inclusion.path, &inclusion.folder);
        }
        self.ancestors.pop();

        let tests = rust_tests(&tree);
        if tests.is_empty() {
            return;
        }
        let path = self.collector.relative(&normalized(file));
        for body in tests {
            self.collector.add(id_prefix, &path, body, false);
        }
        self.collector.texts.insert(path, tree.text);
    }

    /// A module may have no file, as under a `cfg` that is off. Any other failure is noted.
    fn locate(&mut self, file: &Path) -> Option<PathBuf> {
        let found = file.canonicalize();
        if let Err(cause) = &found
            && matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        {
            return None;
        }
        match found.on("read", self.collector.relative(file)) {
            Ok(real_file) => Some(real_file),
            Err(cause) => {
                self.collector.unread.push(Unread::file(&cause));
                None
            }
        }
    }
}
