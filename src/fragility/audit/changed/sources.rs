//! The functions of one revision, with the trees of their files.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::fragility::audit::functions::Unit;
use crate::fragility::audit::outline::Member;
use crate::fragility::audit::suites::Suite;
use crate::fragility::audit::trials::language_of;
use crate::syntax::{Tree, parse};

/// A measurement doesn't keep a file's edition. Under this one, the syntax of any other parses too.
const LENIENT_EDITION: u16 = 2015;

pub(crate) struct Sources<'a> {
    units: &'a [Unit<'a>],
    /// The functions that the other revision lacks, by the name that calls them.
    unpaired: HashMap<&'a str, Vec<usize>>,
    pub suite: &'a Suite<'a>,
    /// By path. A file is parsed when it is first needed.
    trees: HashMap<&'a str, OnceCell<Option<Tree>>>,
}

impl<'a> Sources<'a> {
    pub fn new(units: &'a [Unit<'a>], unpaired: &[usize], suite: &'a Suite<'a>) -> Self {
        let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
        for &index in unpaired {
            let name = units[index].bare_name();
            by_name.entry(name).or_default().push(index);
        }
        let paths = units.iter().map(|unit| unit.file.path.as_str());
        Self {
            units,
            unpaired: by_name,
            suite,
            trees: paths.map(|path| (path, OnceCell::new())).collect(),
        }
    }

    pub(super) fn member(&self, index: usize) -> Option<Member<'a, '_>> {
        let unit = &self.units[index];
        let read = || {
            parse(
                unit.file.text.clone(),
                language_of(unit.file),
                LENIENT_EDITION,
            )
            .ok()
        };
        let tree = self.trees.get(unit.file.path.as_str())?.get_or_init(read);
        Some(Member {
            index,
            unit,
            tree: tree.as_ref()?,
        })
    }

    /// The unpaired functions that `caller` may mean by `name`: those of its own file, if any.
    pub(super) fn unpaired_named(&self, name: &str, caller: &Unit) -> Vec<usize> {
        let mut named = self.unpaired.get(name).cloned().unwrap_or_default();
        let is_near = |&index: &usize| self.units[index].file.path == caller.file.path;
        if named.iter().any(is_near) {
            named.retain(is_near);
        }
        named
    }
}
