//! The files that a Rust file brings into its crate.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::attributes::PathAttribute;
use super::included::FileForm;
use crate::syntax::cfg::Cfg;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::tree::{Node, Tree};

/// A macro call that is longer holds a table, and no list of modules.
const MOST_SUGGESTING_TOKENS: usize = 2_000;

/// A file that a `mod` or an `include!` may name.
pub(crate) struct Inclusion {
    pub path: PathBuf,
    /// The folder in which that file's own modules lie.
    pub folder: PathBuf,
    /// The names of the modules that lead from the including file into it.
    pub modules: Vec<String>,
    /// All of these must hold.
    pub cfgs: Vec<Cfg>,
    /// `None` where a macro's tokens name the file.
    pub form: Option<FileForm>,
    /// It is named within a macro, which may drop it, or keep it for the tests.
    pub is_guess: bool,
}

/// Every file that `tree` may bring in, given its own `path` and the `folder` of its modules.
/// Not all of them exist.
pub(crate) fn inclusions(tree: &Tree, path: &Path, folder: &Path) -> Vec<Inclusion> {
    let file_folder = path.parent().unwrap_or(Path::new(""));
    let mut found = Vec::new();
    for node in tree.root().subtree() {
        if node.is(Kind::Module) && node.text().ends_with(';') {
            found.extend(ModulePlace::of(node, file_folder, folder).declared_by(node));
        } else if let Some(name) = included_name(node) {
            found.push(ModulePlace::of(node, file_folder, folder).included_by(node, name));
        } else if is_unparsed_call(node) && (node.mentions("mod") || node.mentions("include")) {
            found.extend(ModulePlace::of(node, file_folder, folder).hidden_in(node));
        }
    }
    found
}

/// The files that are named after a word in a macro call among items, as `add.rs` is by
/// `commands!(add, remove);`. The macro may declare them. Few of them exist.
pub(crate) fn suggested_modules(tree: &Tree, path: &Path, folder: &Path) -> Vec<Inclusion> {
    let file_folder = path.parent().unwrap_or(Path::new(""));
    let mut declared = BTreeSet::new();
    let mut calls = Vec::new();
    for node in tree.root().subtree() {
        if node.is(Kind::Module) {
            declared.extend(node.name());
        } else if node.is(Kind::Macro) && is_among_items(node) && !node.mentions("fn") {
            calls.push(node);
        }
    }

    let mut found = Vec::new();
    for call in calls {
        let place = ModulePlace::of(call, file_folder, folder);
        let arguments = call.tokens().skip_while(|word| *word != "!");
        let words: BTreeSet<&str> = arguments.take(MOST_SUGGESTING_TOKENS).collect();
        for &word in words.difference(&declared) {
            if word.starts_with(char::is_lowercase) && !matches!(word, "mod" | "lib" | "main") {
                found.extend(place.default_files(word));
            }
        }
    }
    for inclusion in &mut found {
        inclusion.is_guess = true;
    }
    found
}

fn is_among_items(node: Node<'_>) -> bool {
    node.is_in(Kind::File) || node.is_in(Kind::Module)
}

/// The string of `include!("string")`.
fn included_name<'t>(call: Node<'t>) -> Option<&'t str> {
    if !call.is(Kind::Macro) || call.name()?.rsplit("::").next() != Some("include") {
        return None;
    }
    let mut arguments = call.tokens().skip_while(|word| *word != "include").skip(3);
    unquoted(arguments.next()?)
}

fn unquoted(literal: &str) -> Option<&str> {
    literal.strip_prefix('"')?.strip_suffix('"')
}

/// The modules and calls in the arguments of any other have nodes of their own.
fn is_unparsed_call(node: Node<'_>) -> bool {
    let is_head = |child: Node<'_>| {
        child.role() == Role::Name || matches!(child.kind(), Kind::Attribute | Kind::Tokens)
    };
    node.is(Kind::Macro) && node.children().all(is_head)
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
    is_in_macro: bool,
}

impl<'p> ModulePlace<'p> {
    fn of(node: Node<'_>, file_folder: &'p Path, top_folder: &Path) -> Self {
        let mut place = Self {
            file_folder,
            module_folder: top_folder.to_owned(),
            modules: Vec::new(),
            cfgs: Vec::new(),
            is_in_macro: node
                .ancestors()
                .any(|outer| matches!(outer.kind(), Kind::Macro | Kind::MacroRules)),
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

    fn included_by(&self, call: Node<'_>, name: &str) -> Inclusion {
        let mut inclusion = self.file(self.file_folder.join(name), None);
        if self.is_in_macro {
            inclusion.form = None;
        } else if call.is_run_time() {
            inclusion.form = Some(FileForm::Value);
        } else if !is_among_items(call) {
            inclusion.form = Some(FileForm::Constant);
        }
        inclusion
    }

    /// Searches the tokens of a macro's arguments. A good guess saves a second build.
    fn hidden_in(&self, call: Node<'_>) -> Vec<Inclusion> {
        let words: Vec<&str> = call.tokens().collect();

        let mut found = Vec::new();
        let mut names = Vec::new();
        for (index, window) in words.windows(3).enumerate() {
            let is_for_tests = words[..index].ends_with(&["(", "test", ")", "]"]);
            match window {
                ["mod", name, ";"] if !is_for_tests => names.push(*name),
                ["path", "=", literal] => found.extend(self.quoted_file(literal)),
                ["!", "(", literal] if words[..index].ends_with(&["include"]) => {
                    found.extend(self.quoted_file(literal));
                }
                _ => {}
            }
        }
        for name in names {
            found.extend(self.default_files(name));
        }
        for inclusion in &mut found {
            inclusion.form = None;
            inclusion.is_guess = true;
        }
        found
    }

    fn quoted_file(&self, literal: &str) -> Option<Inclusion> {
        let name = unquoted(literal).filter(|name| name.ends_with(".rs"))?;
        Some(self.file(self.file_folder.join(name), None))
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
            form: Some(FileForm::Items),
            is_guess: self.is_in_macro,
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
