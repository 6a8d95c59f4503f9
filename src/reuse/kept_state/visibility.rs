//! Which Java files can use which, judged by the names of the types that they declare.

use std::cell::OnceCell;
use std::collections::HashMap;

use roaring::RoaringBitmap;

use crate::reuse::code::{Code, CodeFile};
use crate::syntax::outline::DeclarationKind;

/// Indices of files.
pub(super) type Files = RoaringBitmap;

pub(super) struct Visibility<'c, 't> {
    code: &'c Code<'t>,
    /// By the name of each type, nested ones too.
    homes: HashMap<&'t str, Files>,
    /// By file: those whose types it names, and itself.
    named: Vec<Files>,
    /// By file: those that hold the supertypes of its types, however far up, and itself.
    inherited: Vec<Files>,
    /// By file: those that it names, those that these name, and so on.
    reachable: Vec<OnceCell<Files>>,
}

impl<'c, 't> Visibility<'c, 't> {
    pub fn new(code: &'c Code<'t>) -> Self {
        let mut homes: HashMap<&str, Files> = HashMap::new();
        for id in code.ids() {
            let declaration = code.declaration(id);
            if declaration.kind == DeclarationKind::Type {
                let files = homes.entry(declaration.name()).or_default();
                files.insert(id.file as u32);
            }
        }
        let mut visibility = Self {
            code,
            homes,
            named: Vec::new(),
            inherited: Vec::new(),
            reachable: vec![OnceCell::new(); code.files.len()],
        };

        let mut extended = Vec::new();
        for (index, file) in (0..).zip(&code.files) {
            let outline = &file.outline;
            let mut named = visibility.homes_of(outline.words(0..outline.tokens.len()));
            if file.is_probed {
                named = named.iter().filter(|&it| !visibility.is_test(it)).collect();
            }
            named.insert(index);
            visibility.named.push(named);
            extended.push(visibility.extended_by(file));
        }
        for file in 0..code.files.len() as u32 {
            let inherited = closure_of(&Files::from([file]), &extended);
            visibility.inherited.push(inherited);
        }
        visibility
    }

    fn is_test(&self, file: u32) -> bool {
        self.code.files[file as usize].is_test
    }

    pub fn homes_of<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Files {
        let mut files = Files::new();
        for homes in words.into_iter().filter_map(|word| self.homes.get(word)) {
            files |= homes;
        }
        files
    }

    /// The files of all types that stand after `extends` or `implements`.
    fn extended_by(&self, file: &CodeFile<'_>) -> Files {
        let outline = &file.outline;
        let mut files = Files::new();
        for declaration in &outline.declarations {
            if declaration.kind == DeclarationKind::Type {
                let words = outline.words(declaration.tokens());
                let is_before_supertypes = |word: &&str| !matches!(*word, "extends" | "implements");
                files |= self.homes_of(words.skip_while(is_before_supertypes));
            }
        }
        files
    }

    /// Whether code in `user` can call a static method or a constructor of `home`.
    pub fn can_name(&self, user: usize, home: usize) -> bool {
        let mut named = self.named[user].iter();
        named.any(|file| self.inherited[file as usize].contains(home as u32))
    }

    /// Whether an expression in `user` can have a type of `home`, or one of their supertypes.
    pub fn can_hold(&self, user: usize, home: usize) -> bool {
        let find = || self.reachable_from(&Files::from([user as u32]));
        let reachable = self.reachable[user].get_or_init(find);
        !reachable.is_disjoint(&self.inherited[home])
    }

    /// Whether a static member of `home` needs no qualifier in `user`, which may be an earlier
    /// version.
    pub fn needs_no_qualifier(&self, user: &CodeFile<'_>, home: usize) -> bool {
        let outline = &user.outline;
        let mut sources = self.extended_by(user);
        for import in &outline.declarations {
            if import.kind == DeclarationKind::Import && outline.has(import.tokens(), "static") {
                sources |= self.homes_of(outline.words(import.tokens()));
            }
        }
        let inherits = |file: u32| self.inherited[file as usize].contains(home as u32);
        user.path == self.code.files[home].path || sources.iter().any(inherits)
    }

    pub fn inherited_by(&self, file: usize) -> &Files {
        &self.inherited[file]
    }

    pub fn reachable_from(&self, files: &Files) -> Files {
        closure_of(files, &self.named)
    }
}

/// The `starts`, and all that `related` leads to from them in any number of steps.
fn closure_of(starts: &Files, related: &[Files]) -> Files {
    let mut reached = starts.clone();
    let mut waiting = Vec::from_iter(starts);
    while let Some(file) = waiting.pop() {
        for next in &related[file as usize] {
            if reached.insert(next) {
                waiting.push(next);
            }
        }
    }
    reached
}
