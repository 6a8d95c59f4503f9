//! Chooses the tests whose stored results still hold, and says why each other must run.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::code::{Code, CodeFile, DeclarationId, ProbedFunction};
use super::edits::Edits;
use super::files::{is_other_jvm_code, is_plain_code};
use super::impact::Impact;
use super::kept_state::{KeptState, Tests, Witnesses};
use super::results::{Inputs, Results, TestResult, slots_of};
use super::test_sources::{TestSources, is_doc_test};
use super::unspelled::is_in_scanned_class;
use crate::coverage::{Cause, Hits, Reason, SlotOwner};
use crate::language::Language;
use crate::project::{Reused, shard_unit};

/// Among more users than this, a cache has been both filled and read already.
const FEW_USERS: usize = 20;

/// The run that is about to test.
pub(crate) struct Present<'p> {
    pub language: Language,
    pub inputs: &'p Inputs,
    pub owners: &'p [SlotOwner],
    /// By the path of each probed file.
    pub probed: &'p BTreeMap<String, Vec<ProbedFunction>>,
    /// The texts of the files for which [`super::is_configuration`] holds.
    pub configuration: &'p [String],
    /// The texts of the files for which [`super::is_template`] holds.
    pub templates: &'p [String],
    /// The folders whose code the build itself may run.
    pub code_of_build: &'p [String],
    pub flaky: &'p BTreeSet<String>,
    pub rounds: u32,
    pub timeout_seconds: u64,
}

/// How the tests that had to run have behaved otherwise than before, by the keys of functions.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Disturbance {
    /// These have lost a hit, which another test might take over.
    pub left: BTreeSet<String>,
    /// These have a new user, which might meet the old ones in a cache.
    pub entered: BTreeSet<String>,
}

pub(crate) struct Choice {
    pub reused: Reused,
    reasons: BTreeMap<String, Reason>,
    /// For a test without a reason of its own.
    otherwise: Reason,
    /// Something has changed beside the bodies of probed functions.
    pub(super) is_beyond_bodies: bool,
}

impl Choice {
    /// No result is reused.
    pub fn none(reason: Reason) -> Self {
        Self {
            reused: Reused::default(),
            reasons: BTreeMap::new(),
            otherwise: reason,
            is_beyond_bodies: true,
        }
    }

    pub fn reason_to_run(&self, test: &str) -> &Reason {
        self.reasons.get(test).unwrap_or(&self.otherwise)
    }
}

pub(crate) fn choose(earlier: &Results, present: &Present<'_>, since: &Disturbance) -> Choice {
    if let Some(name) = differences(&earlier.inputs.setup, &present.inputs.setup).first() {
        return Choice::none(Reason::new(Cause::ChangedSetup, *name));
    }
    let code = Code::read(present.language, &present.inputs.texts, present.probed);
    let kept_state = (present.language == Language::Java).then(|| KeptState::new(&code));
    let mut chooser = Chooser {
        earlier,
        present,
        code: &code,
        sources: TestSources::new(&code),
        kept_state: kept_state.as_ref(),
        impact: Impact::new(&code, present.configuration, present.templates),
        reasons: BTreeMap::new(),
        changed_docs: None,
    };
    match chooser.find_reasons(since) {
        Ok(()) => chooser.into_choice(),
        Err(reason) => Choice::none(reason),
    }
}

/// The names that only one of the two has, or whose values differ.
fn differences<'m>(
    one: &'m BTreeMap<String, String>,
    other: &'m BTreeMap<String, String>,
) -> BTreeSet<&'m str> {
    let names = one.keys().chain(other.keys());
    let different = names.filter(|name| one.get(*name) != other.get(*name));
    different.map(String::as_str).collect()
}

/// A step that may find a reason to run all tests.
type Step = Result<(), Reason>;

struct Chooser<'c, 't> {
    earlier: &'t Results,
    present: &'c Present<'t>,
    code: &'c Code<'t>,
    sources: TestSources<'c, 't>,
    /// Each Rust test has a process of its own, so nothing is kept.
    kept_state: Option<&'c KeptState<'c, 't>>,
    impact: Impact<'c, 't>,
    /// By test.
    reasons: BTreeMap<&'t str, Reason>,
    changed_docs: Option<Reason>,
}

impl<'t> Chooser<'_, 't> {
    fn find_reasons(&mut self, since: &Disturbance) -> Step {
        self.compare_functions();
        let changed_files = differences(&self.earlier.inputs.files, &self.present.inputs.files);
        for &path in &changed_files {
            self.compare_file(path)?;
        }
        self.add_affected_tests()?;
        self.follow_kept_state(since)?;

        for (id, result) in &self.earlier.tests {
            let is_unheard = result.hits.is_empty() && !changed_files.is_empty();
            let cause = self.doubt_about(id, result);
            if let Some(cause) = cause.or(is_unheard.then_some(Cause::NoHits)) {
                self.reasons.entry(id).or_insert(Reason::new(cause, ""));
            }
        }
        self.add_classmates();
        Ok(())
    }

    fn doubt_about(&self, id: &str, result: &TestResult) -> Option<Cause> {
        let mut seconds = result.invocations.iter().filter_map(|it| it.seconds);
        let is_too_slow = seconds.any(|it| it > self.present.timeout_seconds as f64);
        if self.present.flaky.contains(id) {
            Some(Cause::Flaky)
        } else if result.has_failed {
            Some(Cause::Failed)
        } else if result.is_unstable {
            Some(Cause::Unstable)
        } else if result.rounds < self.present.rounds || is_too_slow {
            Some(Cause::WeakerResult)
        } else {
            None
        }
    }

    fn compare_functions(&mut self) {
        let digests = |owners: &'t [SlotOwner]| -> HashMap<&'t str, &'t str> {
            owners.iter().map(|it| (&*it.key, &*it.digest)).collect()
        };
        let (before, now) = (digests(&self.earlier.owners), digests(self.present.owners));
        for (&key, digest) in &before {
            if now.get(key) != Some(digest) {
                let reason = Reason::new(Cause::ChangedFunction, key);
                self.impact.functions.insert(key, reason);
            }
        }
        // It may be old code that had no probes.
        for id in self.code.ids() {
            let mut keys = self.code.functions_of(id);
            if keys.any(|key| !before.contains_key(key)) {
                self.impact.add_change(id);
            }
        }
    }

    fn compare_file(&mut self, path: &'t str) -> Step {
        let before = self.earlier.inputs.texts.get(path);
        let now = self.present.inputs.texts.get(path);
        // An edit may lie in bytes that aren't text.
        let is_garbled = |text: &String| text.contains(char::REPLACEMENT_CHARACTER);
        let is_unprobed = !self.present.probed.contains_key(path);
        if before == now
            || (is_unprobed && now.is_some_and(is_garbled))
            || !is_plain_code(path, self.code, self.present.code_of_build)
        {
            return Err(Reason::new(Cause::ChangedFile, path));
        }

        let language = self.code.language;
        let earlier = CodeFile::read(path, before.map_or("", String::as_str), language);
        let file = self.code.file_at(path);
        let nothing = CodeFile::read(path, "", language);
        let present = file.map_or(&nothing, |file| &self.code.files[file]);
        let edits = Edits::between(&earlier.outline, &present.outline);
        self.impact.add_edits(&earlier, file, &edits);
        if edits.has_other_docs {
            self.changed_docs = Some(Reason::new(Cause::ChangedFile, path));
        }

        // What the old code left in a static field, the new may not.
        let mut fields = Vec::new();
        if let Some(kept_state) = &self.kept_state {
            let rewritten = edits.bodies.iter().map(|body| &body.earlier);
            for &index in edits.removed.iter().chain(rewritten) {
                let writes = kept_state.statics_written(&earlier, index);
                fields.extend(writes.iter().map(|write| write.field));
            }
        }
        for field in fields {
            self.add_users_of(field);
        }
        Ok(())
    }

    fn add_users_of(&mut self, field: DeclarationId) {
        let file = &self.code.files[field.file];
        let reason = self.sharing_of(field);
        // An enum's constants are also handed out by `values()`.
        if file
            .outline
            .has(self.code.declaration(field).tokens(), "static")
        {
            self.impact.spread_names(file, field.index, &reason);
        } else {
            self.impact.spread(file, field.index, &reason);
        }
    }

    fn sharing_of(&self, id: DeclarationId) -> Reason {
        let path = self.code.files[id.file].path;
        let name = self.code.declaration(id).name();
        Reason::new(Cause::SharedState, format!("{path} {name}"))
    }

    fn earlier_slots(&self, is_wanted: impl Fn(&str) -> bool) -> Hits {
        slots_of(self.earlier.owners.iter().filter(|it| is_wanted(&it.key)))
    }

    fn add_affected_tests(&mut self) -> Step {
        self.impact.settle();
        let impact = &self.impact;
        if let Some(reason) = &impact.everything {
            return Err(reason.clone());
        }
        let mut paths = self.present.inputs.files.keys();
        if let Some(reason) = &impact.beyond_bodies
            && paths.any(|path| is_other_jvm_code(path))
        {
            return Err(reason.clone());
        }
        let slots = self.earlier_slots(|key| impact.functions.contains_key(key));
        let reason_at = |slot| impact.functions.get(self.earlier.owner_of(slot));
        if let Some(reason) = (&slots & &self.earlier.outside_tests)
            .min()
            .and_then(reason_at)
        {
            return Err(Reason::new(Cause::RunsOnce, &reason.subject));
        }

        let affected_names = self.sources.affected_names(impact);
        for (id, result) in &self.earlier.tests {
            let through_hits = || {
                let hits = (&result.hits & &slots) | (&result.skipped_hits & &slots);
                hits.min().and_then(reason_at)
            };
            let through_source = || match self.sources.source_name(id) {
                // A macro may make `sum::empty` of `fn sum`, while another test is `fn empty`.
                Some(name) => affected_names.get(name).or_else(|| {
                    let mut modules = id.split("::").skip(1);
                    modules.find_map(|module| affected_names.get(module))
                }),
                None if is_doc_test(id) => impact
                    .beyond_plain_tests
                    .as_ref()
                    .or(self.changed_docs.as_ref()),
                None => impact.beyond_plain_tests.as_ref(),
            };
            if !self.reasons.contains_key(id.as_str())
                && let Some(reason) = through_hits().or_else(through_source)
            {
                self.reasons.insert(id, reason.clone());
            }
        }
        Ok(())
    }

    /// Each test that is added may have filled further caches, so this goes on until none is.
    fn follow_kept_state(&mut self, since: &Disturbance) -> Step {
        // A container finds classes by scanning for them.
        let declarations = self.impact.declarations.iter();
        let mut found_by_scan = declarations.filter(|&(&id, _)| {
            if self.code.files[id.file].is_probed {
                !self.code.is_recorded(id)
            } else {
                is_in_scanned_class(self.code, id)
            }
        });
        if let Some((_, reason)) = found_by_scan.next() {
            self.add_container(&reason.clone());
        } else if let Some((_, reason)) = self.impact.diminished_types.first_key_value() {
            self.add_container(&reason.clone());
        }
        self.add_few_users(&since.entered);

        let Some(kept_state) = self.kept_state else {
            return Ok(());
        };
        let witnesses = kept_state.witnesses(self.earlier, self.present.owners);
        let mut sources: BTreeSet<DeclarationId> = self.declarations_of(&since.left).collect();
        loop {
            let known = (self.reasons.len(), sources.len());
            sources.extend(self.impact.declarations.keys());
            let chosen = witnesses.those(|test| self.reasons.contains_key(test));
            let keepers = kept_state.keepers_of(&sources, &chosen, &witnesses);
            for &field in &keepers.fields {
                if !self.code.files[field.file].is_test {
                    self.add_users_of(field);
                    continue;
                }
                for user in kept_state.users_of(field) {
                    self.add_tests(&witnesses.of(user), &witnesses, field);
                    sources.insert(user);
                }
            }
            for &memoiser in &keepers.memoisers {
                let borrowers = kept_state.borrowers_of(memoiser, &witnesses);
                self.add_tests(&borrowers, &witnesses, memoiser);
            }
            if let Some(id) = keepers.in_container {
                self.add_container(&self.sharing_of(id));
            }
            self.add_affected_tests()?;
            sources.extend(self.impact.declarations.keys());
            if known == (self.reasons.len(), sources.len()) {
                return Ok(());
            }
        }
    }

    fn add_tests(&mut self, tests: &Tests, witnesses: &Witnesses<'_, 't>, keeper: DeclarationId) {
        let reason = self.sharing_of(keeper);
        for test in tests {
            let id = witnesses.ids[test as usize];
            self.reasons.entry(id).or_insert_with(|| reason.clone());
        }
    }

    fn declarations_of(&self, keys: &BTreeSet<String>) -> impl Iterator<Item = DeclarationId> {
        let ids = self.code.ids();
        ids.filter(|&id| self.code.functions_of(id).any(|key| keys.contains(key)))
    }

    fn slots_of_declarations(&self, ids: impl IntoIterator<Item = DeclarationId>) -> Hits {
        let keys = ids.into_iter().flat_map(|id| self.code.functions_of(id));
        let keys: HashSet<&str> = keys.collect();
        self.earlier_slots(|key| keys.contains(key))
    }

    fn add_few_users(&mut self, entered: &BTreeSet<String>) {
        let Some(kept_state) = &self.kept_state else {
            return;
        };
        let keepers = self.declarations_of(entered);
        for keeper in Vec::from_iter(keepers.filter(|&id| kept_state.keeps_anything(id))) {
            let slots = self.slots_of_declarations([keeper]);
            let tests = self.earlier.tests.iter();
            let users: Vec<_> = tests.filter(|(_, it)| it.ran_any_of(&slots)).collect();
            if users.len() <= FEW_USERS {
                let reason = self.sharing_of(keeper);
                for (id, _) in users {
                    self.reasons.entry(id).or_insert_with(|| reason.clone());
                }
            }
        }
    }

    fn add_container(&mut self, reason: &Reason) {
        self.add_by_class(|sources, test| sources.is_in_container(test).then(|| reason.clone()));
    }

    fn add_classmates(&mut self) {
        let units: HashSet<&str> = self.reasons.keys().map(|test| shard_unit(test)).collect();
        self.add_by_class(|sources, test| {
            let unit = shard_unit(test);
            let is_due = units.contains(unit) && sources.shares_with_its_class(test);
            is_due.then(|| Reason::new(Cause::SharedState, unit))
        });
    }

    /// `reason_of` is asked of one test of each Java class.
    fn add_by_class(&mut self, reason_of: impl Fn(&TestSources<'_, '_>, &str) -> Option<Reason>) {
        if self.code.language != Language::Java {
            return;
        }
        let mut by_class: HashMap<&str, Option<Reason>> = HashMap::new();
        for id in self.earlier.tests.keys() {
            let of_class = by_class.entry(shard_unit(id));
            if let Some(reason) = of_class.or_insert_with(|| reason_of(&self.sources, id)) {
                self.reasons.entry(id).or_insert_with(|| reason.clone());
            }
        }
    }

    fn into_choice(self) -> Choice {
        let mut reused = Reused::default();
        for id in self.earlier.tests.keys() {
            if !self.reasons.contains_key(id.as_str()) {
                reused.tests.insert(id.clone());
                reused.units.insert(shard_unit(id).to_owned());
            }
        }
        for id in self.reasons.keys() {
            reused.units.remove(shard_unit(id));
        }
        let reasons = self.reasons.into_iter();
        Choice {
            reused,
            reasons: reasons
                .map(|(id, reason)| (id.to_owned(), reason))
                .collect(),
            otherwise: Reason::new(Cause::NoResult, ""),
            is_beyond_bodies: self.impact.beyond_bodies.is_some(),
        }
    }
}
