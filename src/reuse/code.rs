//! All declarations of a project, production code and tests alike, and who names whom.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::files::is_test_file;
use crate::language::Language;
use crate::syntax::outline::{Declaration, DeclarationKind, Outline};
use crate::syntax::{Span, TokenKind};
use crate::workers::in_parallel;

/// Where a function with slots stands in its file.
pub(crate) struct ProbedFunction {
    pub key: String,
    pub span: Span,
    /// Each before those within it.
    pub statements: Vec<ProbedStatement>,
}

pub(crate) struct ProbedStatement {
    pub span: Span,
    /// Within its function. One of them is hit whenever it begins.
    pub slots: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct DeclarationId {
    pub file: usize,
    pub index: usize,
}

pub(super) struct CodeFile<'t> {
    pub path: &'t str,
    pub outline: Outline<'t>,
    pub is_probed: bool,
    pub is_test: bool,
    functions: &'t [ProbedFunction],
}

impl<'t> CodeFile<'t> {
    pub fn read(path: &'t str, text: &'t str, language: Language) -> Self {
        Self {
            path,
            outline: Outline::read(text, language),
            is_probed: false,
            is_test: is_test_file(path, language),
            functions: &[],
        }
    }

    pub fn imports(&self, word: &str) -> bool {
        let mut declarations = self.outline.declarations.iter();
        declarations
            .any(|it| it.kind == DeclarationKind::Import && self.outline.has(it.tokens(), word))
    }

    /// The innermost probed statement that holds a token, with the key of its function.
    pub fn statement_at(&self, token: usize) -> Option<(&'t str, &'t ProbedStatement)> {
        let span = self.outline.tokens[token].span;
        let functions = self.functions.iter().filter(|it| it.span.covers(span));
        let function = functions.max_by_key(|it| it.span.start)?;
        let statement = function
            .statements
            .iter()
            .rfind(|it| it.span.covers(span))?;
        Some((&function.key, statement))
    }

    /// The `cfg(test)` modules round a declaration.
    fn test_modules(&self, index: usize) -> impl Iterator<Item = &'t str> {
        let outers = self.outline.ancestors(index);
        outers
            .map(|outer| &self.outline.declarations[outer])
            .filter(|outer| outer.is_test_code && self.outline.has(outer.tokens(), "mod"))
            .map(Declaration::name)
    }

    /// Whether code can use a declaration of a test module without naming anything in that
    /// module, as it can `impl PartialEq for Point`.
    pub fn leaves_its_module(&self, index: usize) -> bool {
        let outline = &self.outline;
        let is_type_of_tests = |name: &&str| {
            let mut all = outline.declarations.iter();
            all.any(|it| it.kind == DeclarationKind::Type && it.is_test_code && it.name() == *name)
        };
        let lineage = std::iter::once(index).chain(outline.ancestors(index));
        let mut lineage = lineage.map(|it| &outline.declarations[it]);
        !self.is_test
            && lineage.any(|it| match it.kind {
                DeclarationKind::Group if outline.has(it.tokens(), "mod") => {
                    it.annotations.contains(&"macro_use")
                }
                DeclarationKind::Group | DeclarationKind::TraitImpl => {
                    !it.names.iter().any(is_type_of_tests)
                }
                _ => false,
            })
    }

    /// Whether a `mod name;` stands in this inline module or, for `None`, anywhere in the file.
    pub fn has_module_file_within(&self, module: Option<usize>) -> bool {
        let outline = &self.outline;
        (0..outline.declarations.len()).any(|index| {
            outline.declarations[index].kind == DeclarationKind::FileModule
                && module.is_none_or(|module| outline.ancestors(index).any(|it| it == module))
        })
    }

    /// As with `#[path = "../tests/common/mod.rs"] mod common;`.
    fn borrows_test_file(&self) -> bool {
        let mut declarations = self.outline.declarations.iter();
        !self.is_test
            && declarations.any(|it| {
                it.annotations.contains(&"path")
                    && self.outline.words(it.tokens()).any(|word| word == "tests")
            })
    }

    /// The nearest type or trait `impl` round a declaration.
    pub fn enclosing_type(&self, index: usize) -> Option<usize> {
        self.outline.ancestors(index).find(|&outer| {
            let kind = self.outline.declarations[outer].kind;
            matches!(kind, DeclarationKind::Type | DeclarationKind::TraitImpl)
        })
    }

    /// The names whose change may change what a declaration does.
    fn names_used_by(&self, index: usize, language: Language) -> HashSet<&'t str> {
        let outline = &self.outline;
        let declaration = &outline.declarations[index];
        if !self.can_be_affected(index, language) {
            return HashSet::new();
        }

        let mut names: HashSet<&str> = outline.words(declaration.tokens()).collect();
        // `this` and `Self` name the type round it.
        match language {
            Language::Java if declaration.kind == DeclarationKind::Function => {
                let class = self.enclosing_type(index);
                names.extend(class.map(|class| outline.declarations[class].name()));
            }
            Language::Java => {}
            Language::Rust => {
                let outer = declaration.parent.map(|it| &outline.declarations[it]);
                if let Some(outer) = outer.filter(|it| !outline.has(it.tokens(), "mod")) {
                    names.extend(&outer.names);
                }
            }
        }
        names
    }

    /// Some declarations do nothing but what their members or implementations do.
    pub fn can_be_affected(&self, index: usize, language: Language) -> bool {
        let declaration = &self.outline.declarations[index];
        match declaration.kind {
            DeclarationKind::Group | DeclarationKind::TraitImpl => false,
            DeclarationKind::FileModule => false,
            DeclarationKind::Import => {
                language == Language::Rust && self.outline.has(declaration.tokens(), "as")
            }
            DeclarationKind::Function => {
                !declaration.body.is_empty() || !declaration.annotations.is_empty()
            }
            _ => true,
        }
    }
}

pub(super) struct Code<'t> {
    pub language: Language,
    /// By path.
    pub files: Vec<CodeFile<'t>>,
    users: HashMap<&'t str, Vec<DeclarationId>>,
    /// What Rust outside test modules names paths by, as in `#[cfg(test)] use mocks::Clock`.
    path_names: HashSet<&'t str>,
    /// A file of `tests/` is a module of production code too.
    has_borrowed_test_file: bool,
}

impl<'t> Code<'t> {
    /// `probed` has the functions of each probed file, by its path.
    pub fn read(
        language: Language,
        texts: &'t BTreeMap<String, String>,
        probed: &'t BTreeMap<String, Vec<ProbedFunction>>,
    ) -> Self {
        let texts: Vec<(&'t String, &'t String)> = texts.iter().collect();
        let files = in_parallel(&texts, |&(path, text)| {
            let mut file = CodeFile::read(path, text, language);
            if let Some(functions) = probed.get(path) {
                file.is_probed = true;
                file.is_test = false;
                file.functions = functions;
            }
            file
        });

        let mut code = Self {
            language,
            has_borrowed_test_file: files.iter().any(CodeFile::borrows_test_file),
            files,
            users: HashMap::new(),
            path_names: HashSet::new(),
        };
        let ids: Vec<DeclarationId> = code.ids().collect();
        let used = in_parallel(&ids, |id| {
            code.files[id.file].names_used_by(id.index, language)
        });
        for (&id, names) in ids.iter().zip(used) {
            for name in names {
                code.users.entry(name).or_default().push(id);
            }
        }
        if language == Language::Rust {
            code.path_names = ids.iter().flat_map(|&id| code.path_names_of(id)).collect();
        }
        code
    }

    fn path_names_of(&self, id: DeclarationId) -> Vec<&'t str> {
        let file = &self.files[id.file];
        if file.is_test || file.test_modules(id.index).next().is_some() {
            return Vec::new();
        }
        let outline = &file.outline;
        // As in `use mocks as clock`.
        if self.declaration(id).kind == DeclarationKind::Import {
            return outline.words(self.declaration(id).tokens()).collect();
        }
        let is_in_path = |&at: &usize| {
            outline.is_word(at) && outline.text_at(at + 1) == ":" && outline.text_at(at + 2) == ":"
        };
        let indices = self.declaration(id).tokens().filter(is_in_path);
        indices.map(|at| outline.text_at(at)).collect()
    }

    pub fn ids(&self) -> impl Iterator<Item = DeclarationId> {
        (0..self.files.len()).flat_map(|file| self.ids_in(file))
    }

    pub fn ids_in(&self, file: usize) -> impl Iterator<Item = DeclarationId> + use<> {
        let count = self.files[file].outline.declarations.len();
        (0..count).map(move |index| DeclarationId { file, index })
    }

    pub fn file_at(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.cmp(path)).ok()
    }

    pub fn declaration(&self, id: DeclarationId) -> &Declaration<'t> {
        &self.files[id.file].outline.declarations[id.index]
    }

    pub fn users_of(&self, name: &str) -> &[DeclarationId] {
        self.users.get(name).map_or(&[], Vec::as_slice)
    }

    /// In no particular order.
    pub fn used_names(&self) -> impl Iterator<Item = &'t str> {
        self.users.keys().copied()
    }

    /// Whether only test code can name a declaration. `file` may be an earlier version.
    pub fn is_only_for_tests(&self, file: &CodeFile<'_>, index: usize) -> bool {
        if self.has_borrowed_test_file {
            return false;
        }
        let mut modules = file.test_modules(index);
        file.is_test || modules.any(|module| !self.path_names.contains(module))
    }

    /// The keys of the probed functions that overlap a declaration.
    pub fn functions_of(&self, id: DeclarationId) -> impl Iterator<Item = &'t str> + use<'t> {
        let file = &self.files[id.file];
        let span = file.outline.span(self.declaration(id));
        let overlaps =
            move |it: &&ProbedFunction| it.span.start < span.end && span.start < it.span.end;
        file.functions.iter().filter(overlaps).map(|it| &*it.key)
    }

    /// Whether every test that runs it hits a probe there.
    pub fn is_recorded(&self, id: DeclarationId) -> bool {
        let declaration = self.declaration(id);
        declaration.kind == DeclarationKind::Function
            && !declaration.body.is_empty()
            && self.functions_of(id).next().is_some()
    }

    /// Whether a string ends with the name of this file, as in `include_str!("a.rs")`.
    pub fn quotes_file(&self, name: &str) -> bool {
        let endings = [format!("\"{name}\""), format!("/{name}\"")];
        let stem = name.split('.').next().unwrap_or(name);
        self.users_of(stem).iter().any(|&id| {
            let outline = &self.files[id.file].outline;
            let mut tokens = outline.tokens[self.declaration(id).tokens()].iter();
            tokens.any(|token| {
                token.kind == TokenKind::Quoted && endings.iter().any(|it| token.text.ends_with(it))
            })
        })
    }
}
