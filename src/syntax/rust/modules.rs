//! The files that a Rust file brings into its crate.

use std::path::{Path, PathBuf};

use super::attributes::PathAttribute;
use crate::syntax::cfg::Cfg;
use crate::syntax::kinds::Kind;
use crate::syntax::tree::{Node, Tree};

/// A file that a `mod` or an `include!` may name.
pub(crate) struct Inclusion {
    pub path: PathBuf,
    /// The folder in which that file's own modules lie.
    pub folder: PathBuf,
    /// The names of the modules that lead from the including file into it.
    pub modules: Vec<String>,
    /// All of these must hold.
    pub cfgs: Vec<Cfg>,
}

/// Every file that `tree` may bring in, given its own `path` and the `folder` of its modules.
/// Not all of them exist.
pub(crate) fn inclusions(tree: &Tree, path: &Path, folder: &Path) -> Vec<Inclusion> {
    let file_folder = path.parent().unwrap_or(Path::new(""));
    let mut found = Vec::new();
    for node in tree.root().subtree() {
        if node.is(Kind::Module) && node.text().ends_with(';') {
            found.extend(ModulePlace::of(node, file_folder, folder).declared_by(node));
        } else if node.is(Kind::Macro) && (node.mentions("mod") || node.mentions("rs")) {
            found.extend(ModulePlace::of(node, file_folder, folder).hidden_in(node));
        }
    }
    found
}

/// Where a `mod` or a macro call stands.
struct ModulePlace<'p> {
    /// The folder that holds its file.
    file_folder: &'p Path,
    /// The folder of the modules that are declared here.
    module_folder: PathBuf,
    /// The inline modules round it, from the outermost.
    modules: Vec<String>,
    /// The conditions on it and on all that is round it.
    cfgs: Vec<Cfg>,
}

impl<'p> ModulePlace<'p> {
    fn of(node: Node<'_>, file_folder: &'p Path, top_folder: &Path) -> Self {
        let mut place = Self {
            file_folder,
            module_folder: top_folder.to_owned(),
            modules: Vec::new(),
            cfgs: Vec::new(),
        };

        let around: Vec<Node<'_>> = node
            .ancestors()
            .filter(|outer| outer.is(Kind::Module))
            .collect();
        for module in around.into_iter().rev() {
            let name = module.name().unwrap_or_default();
            match path_attributes(module).pop() {
                Some(attribute) => place.module_folder.push(attribute.path),
                None => place.module_folder.push(file_stem(name)),
            }
            place.modules.push(name.into());
        }

        for conditional in &node.tree.tables.conditionals {
            if node.tree.node(conditional.node).contains(node) {
                place.cfgs.push(conditional.cfg.clone());
            }
        }
        place
    }

    /// The files that `mod name;` may mean.
    fn declared_by(&self, module: Node<'_>) -> Vec<Inclusion> {
        let name = module.name().unwrap_or_default();
        let attributes = path_attributes(module);
        let may_have_no_path = attributes.iter().all(|attribute| attribute.cfg.is_some());
        let base = if self.modules.is_empty() {
            self.file_folder
        } else {
            &self.module_folder
        };

        let mut found = Vec::new();
        for attribute in attributes {
            let mut inclusion = self.file(base.join(attribute.path), Some(name));
            inclusion.cfgs.extend(attribute.cfg);
            found.push(inclusion);
        }
        if may_have_no_path {
            found.extend(self.default_files(name));
        }
        found
    }

    /// Macros such as `cfg_if!` hide their modules from the parser, so their tokens are searched.
    /// The build tells which of the files were compiled.
    fn hidden_in(&self, call: Node<'_>) -> Vec<Inclusion> {
        let words: Vec<&str> = call.tokens().collect();
        let is_include = call.name() == Some("include");

        let mut found = Vec::new();
        let mut names = Vec::new();
        for (index, window) in words.windows(3).enumerate() {
            let is_for_tests = words[..index].ends_with(&["(", "test", ")", "]"]);
            match window {
                ["mod", name, ";"] if !is_for_tests => names.push(*name),
                ["path", "=", literal] => found.extend(self.quoted_file(literal)),
                ["!", "(", literal] if is_include => found.extend(self.quoted_file(literal)),
                _ => {}
            }
        }
        for name in names {
            found.extend(self.default_files(name));
        }
        found
    }

    fn quoted_file(&self, literal: &str) -> Option<Inclusion> {
        if !literal.ends_with(".rs\"") {
            return None;
        }
        Some(self.file(self.file_folder.join(literal.trim_matches('"')), None))
    }

    /// `name.rs` and `name/mod.rs`.
    fn default_files(&self, name: &str) -> [Inclusion; 2] {
        let folder = self.module_folder.join(file_stem(name));
        let inside = self.file(folder.join("mod.rs"), Some(name));
        let mut beside = self.file(folder.with_extension("rs"), Some(name));
        beside.folder = folder;
        [beside, inside]
    }

    /// A file whose own modules lie beside it.
    fn file(&self, path: PathBuf, module: Option<&str>) -> Inclusion {
        let mut modules = self.modules.clone();
        modules.extend(module.map(String::from));
        Inclusion {
            folder: path.parent().map(PathBuf::from).unwrap_or_default(),
            path,
            modules,
            cfgs: self.cfgs.clone(),
        }
    }
}

fn file_stem(module_name: &str) -> &str {
    module_name.trim_start_matches("r#")
}

fn path_attributes(module: Node<'_>) -> Vec<PathAttribute> {
    module
        .attributes()
        .filter(|attribute| attribute.mentions("path"))
        .filter_map(|attribute| PathAttribute::parse(attribute.text()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::rust;

    #[test]
    fn modules_are_found_by_name_by_path_and_inside_macros() {
        let tree = rust(r#"mod a { mod r#b; } #[path = "x.rs"] mod c; include!("y.rs");"#);
        let found = inclusions(&tree, Path::new("src/m.rs"), Path::new("src/m"));

        let paths: Vec<&Path> = found
            .iter()
            .map(|inclusion| inclusion.path.as_path())
            .collect();
        let expected = ["src/m/a/b.rs", "src/m/a/b/mod.rs", "src/x.rs", "src/y.rs"];
        assert_eq!(paths, expected.map(Path::new));
    }
}
