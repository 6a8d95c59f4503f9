//! Finds what Java code keeps from one test for the next.
//!
//! Tests share a JVM. The first to need a cache fills it, and the others use the result without a
//! hit on the code that made it. So a change to that code must reach all users of the cache.

mod calls;
mod memoisers;
mod mutators;
mod set_by_tests;
mod static_writes;
mod test_reach;
mod visibility;
mod witnesses;
mod writes;

use std::collections::{BTreeSet, HashMap};

use calls::Calls;
use static_writes::{Getter, StaticWrite};
pub(super) use test_reach::is_test_method;
use visibility::{Files, Visibility};
pub(super) use witnesses::{Tests, Witnesses};
use writes::is_lambda_sign;

use super::code::{Code, CodeFile, DeclarationId};
use super::results::Results;
use crate::coverage::SlotOwner;
use crate::syntax::is_among;
use crate::syntax::outline::DeclarationKind;

/// A container such as Spring calls these once, or remembers what they return.
const CONTAINER_ANNOTATIONS: &str = "Bean PostConstruct Autowired Inject Value EventListener \
    Produces Provides Cacheable CacheResult CachePut Scheduled ConfigurationProperties";
const CONTAINER_METHODS: &str = "run init start afterPropertiesSet onApplicationEvent";

/// Where the result of changed code may outlive the test that ran it.
#[derive(Default)]
pub(super) struct Keepers {
    /// Static fields.
    pub fields: BTreeSet<DeclarationId>,
    /// Methods that fill a field of their object when it is first needed, and such fields.
    pub memoisers: BTreeSet<DeclarationId>,
    /// A method that a container calls as it starts.
    pub in_container: Option<DeclarationId>,
}

pub(super) struct KeptState<'c, 't> {
    code: &'c Code<'t>,
    /// By name.
    fields: HashMap<&'t str, Vec<DeclarationId>>,
    /// The files of the methods that change their object, by name.
    mutators: HashMap<&'t str, Files>,
    /// By name.
    getters: HashMap<&'t str, Vec<Getter>>,
    calls: Calls<'c, 't>,
    visibility: Visibility<'c, 't>,
}

impl<'c, 't> KeptState<'c, 't> {
    pub fn new(code: &'c Code<'t>) -> Self {
        let mut state = Self {
            code,
            fields: HashMap::new(),
            mutators: HashMap::new(),
            getters: HashMap::new(),
            calls: Calls::new(code),
            visibility: Visibility::new(code),
        };
        for id in code.ids() {
            let declaration = code.declaration(id);
            if matches!(
                declaration.kind,
                DeclarationKind::Value | DeclarationKind::Field
            ) {
                for name in &declaration.names {
                    state.fields.entry(name).or_default().push(id);
                }
            }
        }
        state.find_mutators();
        state.find_getters();
        state
    }

    pub fn witnesses(&self, earlier: &'t Results, present: &[SlotOwner]) -> Witnesses<'c, 't> {
        Witnesses::new(earlier, present, self.code, &self.visibility)
    }

    /// What has kept the results of `sources` in a test among `chosen`.
    pub fn keepers_of(
        &self,
        sources: &BTreeSet<DeclarationId>,
        chosen: &Tests,
        witnesses: &Witnesses<'_, '_>,
    ) -> Keepers {
        let reached = self.callers_in_one_test(sources, chosen, witnesses);
        let mut keepers = Keepers::default();
        for (&id, tests) in &reached {
            self.add_if_it_keeps(id, &|at| witnesses.have_run(tests, id, at), &mut keepers);
            // Unchanged code is trusted to give back to a pool only what is as good as new.
            if sources.contains(&id) {
                let writes = self.statics_written(&self.code.files[id.file], id.index);
                let loans = writes.iter().filter(|write| write.is_loan);
                keepers.fields.extend(loans.map(|write| write.field));
            }
        }

        keepers.fields.extend(self.statics_set_by_tests(sources));

        // As in `register(compute())`.
        for id in self.code.ids().filter(|&id| self.calls.takes_arguments(id)) {
            let mut writes = self.statics_written(&self.code.files[id.file], id.index);
            writes.retain(|write| !write.is_loan);
            if writes.is_empty() {
                continue;
            }
            let mut tests = Tests::new();
            for caller in self.calls.callers_of(id, &self.visibility) {
                tests.extend(reached.get(&caller).into_iter().flatten());
            }
            tests &= witnesses.of(id);
            let have_run = |write: &&StaticWrite| witnesses.have_run(&tests, id, write.at);
            let fields = writes.iter().filter(have_run).map(|write| write.field);
            keepers.fields.extend(fields);
        }
        keepers
    }

    /// The sources and their callers, each with the tests that have run the whole chain of calls.
    fn callers_in_one_test(
        &self,
        sources: &BTreeSet<DeclarationId>,
        chosen: &Tests,
        witnesses: &Witnesses<'_, '_>,
    ) -> HashMap<DeclarationId, Tests> {
        let mut reached: HashMap<DeclarationId, Tests> = HashMap::new();
        let mut known: HashMap<DeclarationId, Tests> = HashMap::new();
        let mut waiting = BTreeSet::new();
        for &id in sources {
            let tests = witnesses.of(id) & chosen;
            if !tests.is_empty() {
                reached.insert(id, tests);
                waiting.insert(id);
            }
        }

        while let Some(callee) = waiting.pop_first() {
            let tests = reached[&callee].clone();
            for caller in self.calls.callers_of(callee, &self.visibility) {
                let own_tests = known.entry(caller).or_insert_with(|| witnesses.of(caller));
                let common = &tests & &*own_tests;
                if common.is_empty() {
                    continue;
                }
                let earlier = reached.entry(caller).or_default();
                if !common.is_subset(earlier) {
                    *earlier |= common;
                    waiting.insert(caller);
                }
            }
        }
        reached
    }

    /// The declarations that may name a field, or a class that stands for its initialiser.
    pub fn users_of(&self, field: DeclarationId) -> Vec<DeclarationId> {
        let declaration = self.code.declaration(field);
        let can_see = |user: &DeclarationId| {
            user.file == field.file
                || (!declaration.is_private && self.visibility.can_hold(user.file, field.file))
        };
        let namers = declaration
            .names
            .iter()
            .flat_map(|it| self.code.users_of(it));
        namers
            .copied()
            .filter(|it| *it != field && can_see(it))
            .collect()
    }

    pub fn keeps_anything(&self, id: DeclarationId) -> bool {
        let mut keepers = Keepers::default();
        self.add_if_it_keeps(id, &|_| true, &mut keepers);
        !keepers.fields.is_empty() || !keepers.memoisers.is_empty()
    }

    /// `has_run` is asked of tokens.
    fn add_if_it_keeps(
        &self,
        id: DeclarationId,
        has_run: &dyn Fn(usize) -> bool,
        keepers: &mut Keepers,
    ) {
        let file = &self.code.files[id.file];
        let outline = &file.outline;
        let declaration = self.code.declaration(id);
        let is_lazy = declaration.tokens().any(|at| is_lambda_sign(outline, at));
        // The probes tell what ran in these, and that counts for all tests.
        let is_marked = file.is_probed && is_marked_initialiser(file, id.index);
        match declaration.kind {
            DeclarationKind::Value if is_lazy || !is_marked => {
                keepers.fields.insert(id);
            }
            DeclarationKind::Initialiser if !is_marked => {
                let class = file.enclosing_type(id.index);
                keepers
                    .fields
                    .extend(class.map(|index| DeclarationId { index, ..id }));
            }
            DeclarationKind::Field if is_lazy => {
                keepers.memoisers.insert(id);
            }
            DeclarationKind::Function => {
                let writes = self.statics_written(file, id.index);
                let made = writes.iter().filter(|it| !it.is_loan && has_run(it.at));
                keepers.fields.extend(made.map(|write| write.field));
                if self.memoises(id, has_run) {
                    keepers.memoisers.insert(id);
                }
            }
            _ => {}
        }
        if is_started_by_container(file, id.index) {
            keepers.in_container = Some(keepers.in_container.map_or(id, |it| it.min(id)));
        }
    }
}

/// Whether probes stand round it, as they can't in an interface or among an enum's constants.
fn is_marked_initialiser(file: &CodeFile<'_>, index: usize) -> bool {
    let outline = &file.outline;
    let class = file.enclosing_type(index);
    let head = class.map(|class| outline.declarations[class].tokens());
    outline.has(outline.declarations[index].tokens(), "static")
        && head.is_some_and(|head| !outline.has(head, "interface"))
}

fn is_started_by_container(file: &CodeFile<'_>, index: usize) -> bool {
    let declaration = &file.outline.declarations[index];
    let mut annotations = declaration.annotations.iter();
    if annotations.any(|name| is_among(name, CONTAINER_ANNOTATIONS)) {
        return true;
    }
    let class = file.enclosing_type(index);
    let Some(class) = class.map(|class| &file.outline.declarations[class]) else {
        return false;
    };
    let mut annotations = class.annotations.iter();
    let is_configuration = annotations
        .any(|name| name.ends_with("Configuration") || is_among(name, CONTAINER_ANNOTATIONS));
    let runs_at_start = declaration.kind == DeclarationKind::Field
        || declaration.name() == class.name()
        || is_among(declaration.name(), CONTAINER_METHODS);
    is_configuration || (!class.annotations.is_empty() && runs_at_start)
}
