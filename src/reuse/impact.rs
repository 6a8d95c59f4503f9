//! Follows a change from declaration to declaration, by name.
//!
//! It stops at a function whose probes tell which tests run it. Names aren't resolved: whatever
//! uses a word is taken to use every declaration of that name.

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::code::{Code, CodeFile, DeclarationId};
use super::edits::Edits;
use super::test_sources::{is_plain_rust_test, is_run_with_its_class};
use super::unspelled;
use crate::coverage::{Cause, Reason};
use crate::language::Language;
use crate::syntax::outline::DeclarationKind;

/// Which declarations can use a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Audience<'t> {
    File(&'t str),
    TestCode,
    All,
}

pub(super) struct Impact<'c, 't> {
    code: &'c Code<'t>,
    /// The texts in which a framework may find the name of a Java class.
    configuration: &'c [String],
    /// A generator may turn these into code that no outline shows.
    template_words: HashSet<&'c str>,
    /// The probed functions that may behave otherwise, by key.
    pub functions: BTreeMap<&'t str, Reason>,
    /// All declarations that may.
    pub declarations: BTreeMap<DeclarationId, Reason>,
    /// The outermost types of the files that have lost a declaration.
    pub diminished_types: BTreeMap<&'t str, Reason>,
    /// The first change that has reached beyond the bodies of probed functions.
    pub beyond_bodies: Option<Reason>,
    /// The first of those that is more than a new or edited `#[test]` function.
    pub beyond_plain_tests: Option<Reason>,
    /// The first change that can't be followed.
    pub everything: Option<Reason>,
    /// These may use any name without spelling it.
    makers_of_names: Vec<DeclarationId>,
    has_reflection: bool,
    announced: HashSet<(&'t str, Audience<'t>)>,
    /// The types whose made types have been announced.
    with_made_types: HashSet<(&'t str, Audience<'t>)>,
    changed_heads: HashSet<DeclarationId>,
    waiting: VecDeque<(DeclarationId, Reason)>,
}

impl<'c, 't> Impact<'c, 't> {
    pub fn new(code: &'c Code<'t>, configuration: &'c [String], templates: &'c [String]) -> Self {
        Self {
            code,
            configuration,
            template_words: unspelled::words_in(templates),
            functions: BTreeMap::new(),
            declarations: BTreeMap::new(),
            diminished_types: BTreeMap::new(),
            beyond_bodies: None,
            beyond_plain_tests: None,
            everything: None,
            makers_of_names: unspelled::makers_of_names(code),
            has_reflection: unspelled::lists_members_by_reflection(code),
            announced: HashSet::new(),
            with_made_types: HashSet::new(),
            changed_heads: HashSet::new(),
            waiting: VecDeque::new(),
        }
    }

    /// `file` is the present version's index; a deleted file has none.
    pub fn add_edits(&mut self, earlier: &CodeFile<'t>, file: Option<usize>, edits: &Edits) {
        if edits.is_reordered {
            let reason = Reason::new(Cause::ChangedFile, earlier.path);
            self.everything.get_or_insert(reason);
        }
        for &index in &edits.removed {
            let reason = change_of(earlier, index);
            let outermost = earlier.outline.declarations.iter();
            for outer in outermost.filter(|it| it.parent.is_none()) {
                if outer.kind == DeclarationKind::Type {
                    let types = &mut self.diminished_types;
                    types.entry(outer.name()).or_insert_with(|| reason.clone());
                }
            }
            self.beyond_plain_tests
                .get_or_insert_with(|| reason.clone());
            self.spread(earlier, index, &reason);
        }

        let Some(file) = file else { return };
        for &index in &edits.added {
            self.add_change(DeclarationId { file, index });
        }
        for body in &edits.bodies {
            let id = DeclarationId {
                file,
                index: body.present,
            };
            self.affect(id, &change_of(&self.code.files[file], id.index));
        }
    }

    /// For a declaration that is new, or of which no earlier hit can tell.
    pub fn add_change(&mut self, id: DeclarationId) {
        let file = &self.code.files[id.file];
        let reason = change_of(file, id.index);
        self.affect(id, &reason);
        self.spread(file, id.index, &reason);
    }

    /// The declaration may behave otherwise.
    pub fn affect(&mut self, id: DeclarationId, reason: &Reason) {
        if self.declarations.contains_key(&id) {
            return;
        }
        self.declarations.insert(id, reason.clone());
        for key in self.code.functions_of(id) {
            self.functions.entry(key).or_insert_with(|| reason.clone());
        }
        if !self.code.is_recorded(id) {
            self.waiting.push_back((id, reason.clone()));
        }
    }

    /// Follows all that has been added.
    pub fn settle(&mut self) {
        while self.everything.is_none()
            && let Some((id, reason)) = self.waiting.pop_front()
        {
            self.spread(&self.code.files[id.file], id.index, &reason);
        }
    }

    /// Affects all that may use a declaration.
    pub fn spread(&mut self, file: &CodeFile<'t>, index: usize, reason: &Reason) {
        self.beyond_bodies.get_or_insert_with(|| reason.clone());
        if !is_plain_rust_test(file, index) {
            self.beyond_plain_tests
                .get_or_insert_with(|| reason.clone());
        }
        let declaration = &file.outline.declarations[index];
        if self.has_unknown_users(file, index) {
            self.everything.get_or_insert_with(|| reason.clone());
            return;
        }
        if self.code.language == Language::Java && is_run_with_its_class(file, index) {
            self.spread_test(file, index, reason);
            return;
        }

        match declaration.kind {
            DeclarationKind::Group => {}
            // Whoever has a value of the type has named it, or has run code that does.
            DeclarationKind::Field => {}
            DeclarationKind::TraitImpl => {
                let types = self.own_types_among(&declaration.names);
                self.announce(&types, self.audience_of(file, index), reason);
            }
            _ => self.spread_names(file, index, reason),
        }
        if unspelled::has_made_types(file, index, self.code.language) {
            self.announce_made_types(declaration.name(), self.audience_of(file, index), reason);
        }
        // A trait that is imported changes what any call of a method means.
        let is_rust = self.code.language == Language::Rust;
        if declaration.kind == DeclarationKind::Import && (is_rust || declaration.names.is_empty())
        {
            self.affect_file(file, index, reason);
        }
        if (declaration.acts_through_type || self.has_reflection)
            && let Some(outer) = file.enclosing_type(index)
        {
            self.spread(file, outer, reason);
        }
    }

    /// A Java test or fixture changes nothing in the helpers of its class, and its name, which is
    /// often as common as `parse` or `setUp`, means it only where that class is known.
    fn spread_test(&mut self, file: &CodeFile<'t>, index: usize, reason: &Reason) {
        let code = self.code;
        let name_at = |index: usize| file.outline.declarations[index].name();
        let classes: Vec<&str> = file.outline.ancestors(index).map(name_at).collect();

        let mut users = Vec::new();
        for &user in code.users_of(name_at(index)) {
            let home = &code.files[user.file];
            if home.path == file.path || classes.iter().any(|class| home.imports(class)) {
                users.push(user);
            }
        }
        // Subclasses, suites and callers.
        for &user in classes.iter().flat_map(|class| code.users_of(class)) {
            let declaration = code.declaration(user);
            let is_other_class =
                declaration.kind == DeclarationKind::Type && !classes.contains(&declaration.name());
            if code.files[user.file].path != file.path || is_other_class {
                users.push(user);
            }
        }

        for user in users {
            if self.is_among(user, Audience::TestCode) {
                self.affect(user, reason);
            }
        }
    }

    /// Affects all that names a declaration.
    pub fn spread_names(&mut self, file: &CodeFile<'t>, index: usize, reason: &Reason) {
        let names = &file.outline.declarations[index].names;
        self.announce(names, self.audience_of(file, index), reason);
    }

    fn audience_of(&self, file: &CodeFile<'t>, index: usize) -> Audience<'t> {
        if file.outline.declarations[index].is_private {
            Audience::File(file.path)
        } else if self.code.is_only_for_tests(file, index) && !file.leaves_its_module(index) {
            Audience::TestCode
        } else {
            Audience::All
        }
    }

    fn announce(&mut self, names: &[&'t str], audience: Audience<'t>, reason: &Reason) {
        for &name in names {
            if !self.announced.insert((name, audience)) {
                continue;
            }
            // `r#type` and `a$b` are used word by word.
            let word = name.rsplit(['#', '$']).next().unwrap_or(name);
            if audience == Audience::All && self.template_words.contains(word) {
                self.everything.get_or_insert_with(|| reason.clone());
            }
            for user in [self.code.users_of(word), &self.makers_of_names].concat() {
                if !self.is_among(user, audience) {
                    continue;
                }
                self.affect(user, reason);
                if self.has_in_head(user, word) {
                    self.follow_if_handler(user, reason);
                }
            }
        }
    }

    fn announce_made_types(&mut self, name: &'t str, audience: Audience<'t>, reason: &Reason) {
        if self.with_made_types.insert((name, audience)) {
            let mut names = Vec::from_iter(self.code.used_names().filter(|it| it.contains(name)));
            names.sort_unstable();
            self.announce(&names, audience, reason);
        }
    }

    fn has_in_head(&self, id: DeclarationId, word: &str) -> bool {
        let declaration = self.code.declaration(id);
        let outline = &self.code.files[id.file].outline;
        word != declaration.name() && outline.words(declaration.head.clone()).any(|it| it == word)
    }

    /// For a function whose head may mean something else. Its probes don't tell who has read that.
    fn follow_if_handler(&mut self, id: DeclarationId, reason: &Reason) {
        if self.code.is_recorded(id)
            && self.changed_heads.insert(id)
            && unspelled::is_handler(self.code, id)
        {
            self.waiting.push_back((id, reason.clone()));
        }
    }

    fn is_among(&self, id: DeclarationId, audience: Audience<'_>) -> bool {
        let file = &self.code.files[id.file];
        match audience {
            Audience::File(path) => file.path == path,
            Audience::TestCode => file.is_test || self.code.declaration(id).is_test_code,
            Audience::All => true,
        }
    }

    fn affect_file(&mut self, version: &CodeFile<'t>, import: usize, reason: &Reason) {
        let Some(file) = self.code.file_at(version.path) else {
            return;
        };
        let audience = self.audience_of(version, import);
        for id in self.code.ids_in(file) {
            if self.code.files[file].can_be_affected(id.index, self.code.language)
                && self.is_among(id, audience)
            {
                self.affect(id, reason);
                self.follow_if_handler(id, reason);
            }
        }
    }

    fn own_types_among(&self, names: &[&'t str]) -> Vec<&'t str> {
        let is_own_type = |name: &&str| {
            self.code.users_of(name).iter().any(|&id| {
                let declaration = self.code.declaration(id);
                declaration.kind == DeclarationKind::Type && declaration.name() == *name
            })
        };
        names.iter().copied().filter(is_own_type).collect()
    }

    /// Whether something may use the declaration without naming it or its type in code.
    fn has_unknown_users(&self, file: &CodeFile<'t>, index: usize) -> bool {
        let declaration = &file.outline.declarations[index];
        let is_rust = self.code.language == Language::Rust;
        match declaration.kind {
            DeclarationKind::Unknown | DeclarationKind::Initialiser => true,
            DeclarationKind::FileModule => true,
            DeclarationKind::TraitImpl => self.own_types_among(&declaration.names).is_empty(),
            DeclarationKind::Import => {
                let is_public = file.outline.has(declaration.tokens(), "pub");
                // A module sees the private imports of those round it.
                declaration.names.is_empty()
                    && (is_public || file.has_module_file_within(declaration.parent))
            }
            DeclarationKind::Function if is_rust => {
                declaration.name() == "main" || unspelled::has_unknown_attribute(declaration)
            }
            DeclarationKind::Type if !is_rust => self.is_configured(declaration.name()),
            _ => false,
        }
    }

    fn is_configured(&self, class: &str) -> bool {
        self.configuration.iter().any(|text| {
            text.match_indices(class).any(|(start, _)| {
                let after = &text[start + class.len()..];
                text[..start].ends_with(['.', '$']) && !after.starts_with(char::is_alphanumeric)
            })
        })
    }
}

fn change_of(file: &CodeFile<'_>, index: usize) -> Reason {
    let declaration = &file.outline.declarations[index];
    let name = match declaration.kind {
        DeclarationKind::Import => "imports".to_owned(),
        DeclarationKind::TraitImpl => declaration.names.join(" "),
        _ => declaration.name().to_owned(),
    };
    let subject = format!("{} {name}", file.path);
    Reason::new(Cause::ChangedDeclaration, subject.trim_end())
}
