//! One production source, and which parts of it a build compiles.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::files::SourceEncoding;
use crate::project::Compiled;
use crate::syntax::{Cfg, Regions, Span, Tree};

/// One way in which the build reaches a file.
#[derive(Clone, PartialEq)]
pub(super) struct Route {
    /// The crate's root file; in Java, the file itself.
    pub root: String,
    /// All of these must hold.
    pub cfgs: Vec<Cfg>,
    /// Where the file's own modules lie.
    pub folder: PathBuf,
    /// It leads through a macro, so only the compiler can tell whether it holds.
    pub is_guess: bool,
}

pub(crate) struct Source {
    /// Relative to the project, with `/`.
    pub path: String,
    pub tree: Tree,
    /// Code that is no part of the production build, or that can't take probes.
    pub left_out: Regions,
    pub(super) encoding: SourceEncoding,
    pub(super) routes: Vec<Route>,
}

impl Source {
    /// Its path, and `text` in its encoding, as a sandbox takes them.
    pub fn file_with(&self, text: &str) -> (String, Vec<u8>) {
        (self.path.clone(), self.encoding.encode(text))
    }

    pub fn leave_out(&mut self, spans: impl IntoIterator<Item = Span>) {
        self.left_out = Regions::new(self.left_out.spans().chain(spans));
    }

    /// The `cfg` options of each build that may have compiled it.
    pub fn cfg_options<'c>(&self, compiled: &'c Compiled) -> Vec<&'c BTreeSet<String>> {
        let roots = self.routes.iter().map(|route| &route.root);
        roots.filter_map(|root| compiled.cfgs.get(root)).collect()
    }

    /// The parts of it that this build didn't compile as production code; `None` if that is all of
    /// it.
    pub fn disabled_in(&self, compiled: &Compiled) -> Option<Regions> {
        if !self.tree.syntax().has_conditional_compilation() {
            return self.was_read(compiled).then(Regions::default);
        }
        let routes = self.routes_in(compiled);
        let builds: Vec<_> = routes.map(|it| compiled.cfgs.get(&it.root)).collect();
        (!builds.is_empty()).then(|| self.tree.disabled(&builds))
    }

    /// The ways in which this build takes it for production code.
    pub(super) fn routes_in(&self, compiled: &Compiled) -> impl Iterator<Item = &Route> {
        let was_read = self.was_read(compiled);
        self.routes.iter().filter(move |route| {
            let Some(options) = compiled.cfgs.get(&route.root) else {
                return false;
            };
            let mut cfgs = route.cfgs.iter();
            let is_on = cfgs.all(|cfg| cfg.holds(Some(options)) == Some(true));
            // A module for `cfg(not(test))` is production code even where only tests were built.
            let is_hidden_from_tests = route.cfgs.iter().any(|cfg| cfg.holds(None) == Some(true));
            if was_read {
                is_on && !route.is_guess
            } else {
                is_on && is_hidden_from_tests
            }
        })
    }

    fn was_read(&self, compiled: &Compiled) -> bool {
        let files = compiled.files.as_ref();
        files.is_none_or(|files| files.contains(&self.path))
    }
}
