//! The files that a Rust file brings into its crate.

use std::path::{Path, PathBuf};

use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Meta, Token};

use super::cfg::Cfg;
use super::{Kind, Node, Tree};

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

/// Every file that `tree`, at `path` and with its modules in `folder`, may bring in. Not all of them exist.
pub(crate) fn inclusions(tree: &Tree, path: &Path, folder: &Path) -> Vec<Inclusion> {
    let beside = path.parent().unwrap_or(Path::new(""));
    let mut found = Vec::new();
    let may_include = |node: &Node<'_>| {
        node.is(Kind::Module)
            || node.is(Kind::Macro) && (node.mentions("mod") || node.mentions("rs"))
    };
    for node in tree.root().subtree().filter(may_include) {
        let mut outer: Vec<Node<'_>> = node
            .lineage()
            .skip(1)
            .filter(|outer| outer.is(Kind::Module))
            .collect();
        outer.reverse();
        let name_of = |module: &Node<'_>| {
            paths(*module)
                .pop()
                .map_or(plain(module.name()), |(_, path)| path)
        };
        let folder = outer.iter().fold(folder.to_owned(), |folder, module| {
            folder.join(name_of(module))
        });
        let around = tree
            .cfgs
            .iter()
            .filter(|(id, _)| tree.node(*id).contains(node));
        let cfgs: Vec<Cfg> = around.map(|(_, cfg)| cfg.clone()).collect();
        let mut add =
            |path: PathBuf, folder: Option<PathBuf>, more: Option<Cfg>, name: Option<&str>| {
                let modules = outer
                    .iter()
                    .filter_map(|module| module.name())
                    .chain(name)
                    .map(Into::into)
                    .collect();
                let folder = folder
                    .or_else(|| path.parent().map(Into::into))
                    .unwrap_or_default();
                found.push(Inclusion {
                    path,
                    folder,
                    modules,
                    cfgs: cfgs.iter().cloned().chain(more).collect(),
                });
            };
        let mut names = Vec::new();
        if node.is(Kind::Macro) {
            // Macros such as `cfg_if!` hide their modules from the parser; the build tells which were compiled.
            let words: Vec<&str> = node.tokens().collect();
            for (at, window) in words.windows(3).enumerate() {
                let is_for_tests = words[..at].ends_with(&["(", "test", ")", "]"]);
                match window {
                    ["mod", name, ";"] if !is_for_tests => names.push(*name),
                    ["path", "=", file] if file.ends_with(".rs\"") => {
                        add(beside.join(file.trim_matches('"')), None, None, None)
                    }
                    ["!", "(", file]
                        if node.name() == Some("include") && file.ends_with(".rs\"") =>
                    {
                        add(beside.join(file.trim_matches('"')), None, None, None);
                    }
                    _ => {}
                }
            }
        } else if node.text().ends_with(';') {
            let given = paths(node);
            if given.iter().all(|(cfg, _)| cfg.is_some()) {
                names.extend(node.name());
            }
            for (cfg, file) in given {
                add(
                    if outer.is_empty() { beside } else { &folder }.join(file),
                    None,
                    cfg,
                    node.name(),
                );
            }
        }
        for name in names {
            let own = folder.join(plain(Some(name)));
            add(
                own.with_extension("rs"),
                Some(own.clone()),
                None,
                Some(name),
            );
            add(own.join("mod.rs"), None, None, Some(name));
        }
    }
    found
}

fn plain(name: Option<&str>) -> String {
    name.unwrap_or_default().trim_start_matches("r#").into()
}

/// A module's `#[path]` attributes, each with the `cfg_attr` condition that it stands under.
fn paths(module: Node<'_>) -> Vec<(Option<Cfg>, String)> {
    let path_of = |meta: &Meta| match &meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit {
            lit: Lit::Str(path),
            ..
        }) if meta.path().is_ident("path") => Some(path.value()),
        _ => None,
    };
    let read = |attribute: Node<'_>| {
        let attribute = syn::Attribute::parse_outer
            .parse_str(attribute.text())
            .ok()?
            .pop()?;
        if !attribute.path().is_ident("cfg_attr") {
            return Some((None, path_of(&attribute.meta)?));
        }
        let parts = attribute
            .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            .ok()?;
        Some((
            Some(Cfg::of_meta(parts.first()?)?),
            parts.iter().skip(1).find_map(path_of)?,
        ))
    };
    module
        .attributes()
        .filter(|attribute| attribute.mentions("path"))
        .filter_map(read)
        .collect()
}
