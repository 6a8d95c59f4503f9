//! Finds what Java code keeps from one test for the next.
//!
//! Tests share a JVM. The first to need a cache fills it, and the others use the result without a
//! hit on the code that made it. So a change to that code must reach all users of the cache.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::code::{Code, CodeFile, DeclarationId};
use crate::syntax::is_among;
use crate::syntax::outline::{DeclarationKind, Outline};

/// How the names of methods begin that change their receiver.
const MUTATORS: [&str; 20] = [
    "put",
    "add",
    "set",
    "compute",
    "merge",
    "remove",
    "clear",
    "push",
    "offer",
    "insert",
    "append",
    "replace",
    "register",
    "load",
    "init",
    "start",
    "getAnd",
    "update",
    "compareAndSet",
    "lazySet",
];
const MEMOISERS: &str = "computeIfAbsent putIfAbsent";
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
    /// By the name that they call.
    callers: HashMap<&'t str, Vec<DeclarationId>>,
}

impl<'c, 't> KeptState<'c, 't> {
    pub fn new(code: &'c Code<'t>) -> Self {
        let mut state = Self {
            code,
            fields: HashMap::new(),
            callers: HashMap::new(),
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
            for name in called_names(&code.files[id.file], id.index) {
                state.callers.entry(name).or_default().push(id);
            }
        }
        state
    }

    /// What keeps the results of `sources`, directly or through callers for which `has_run` holds.
    pub fn keepers_of(
        &self,
        sources: impl IntoIterator<Item = DeclarationId>,
        has_run: impl Fn(DeclarationId) -> bool,
    ) -> Keepers {
        let mut waiting: Vec<DeclarationId> =
            sources.into_iter().filter(|&it| has_run(it)).collect();
        let mut reached: BTreeSet<DeclarationId> = waiting.iter().copied().collect();
        while let Some(callee) = waiting.pop() {
            for &caller in self.callers_of(callee) {
                if self.can_call(caller, callee) && has_run(caller) && reached.insert(caller) {
                    waiting.push(caller);
                }
            }
        }

        let mut keepers = Keepers::default();
        for &id in &reached {
            self.add_if_it_keeps(id, &mut keepers);
        }
        // As in `register(compute())`.
        for id in self.code.ids().filter(|&id| self.takes_arguments(id)) {
            let mut callers = self.callers_of(id).iter();
            if callers.any(|it| reached.contains(it) && self.can_call(*it, id)) && has_run(id) {
                let file = &self.code.files[id.file];
                keepers.fields.extend(self.statics_written(file, id.index));
            }
        }
        keepers
    }

    pub fn keeps_anything(&self, id: DeclarationId) -> bool {
        let mut keepers = Keepers::default();
        self.add_if_it_keeps(id, &mut keepers);
        !keepers.fields.is_empty() || !keepers.memoisers.is_empty()
    }

    fn callers_of(&self, id: DeclarationId) -> &[DeclarationId] {
        let file = &self.code.files[id.file];
        let declaration = self.code.declaration(id);
        let name = match (declaration.kind, file.enclosing_type(id.index)) {
            (DeclarationKind::Function | DeclarationKind::Type, _) => declaration.name(),
            // A field's value is made by each constructor.
            (DeclarationKind::Field, Some(class)) => file.outline.declarations[class].name(),
            _ => "",
        };
        self.callers.get(name).map_or(&[], Vec::as_slice)
    }

    fn can_call(&self, caller: DeclarationId, callee: DeclarationId) -> bool {
        let is_test = |id: DeclarationId| {
            let file = &self.code.files[id.file];
            self.code.is_only_for_tests(file, id.index)
        };
        let declaration = self.code.declaration(callee);
        let is_hidden = declaration.is_private && declaration.kind != DeclarationKind::Field;
        (!is_hidden || caller.file == callee.file) && (is_test(caller) || !is_test(callee))
    }

    fn takes_arguments(&self, id: DeclarationId) -> bool {
        let outline = &self.code.files[id.file].outline;
        let declaration = self.code.declaration(id);
        let opens_parameters = |&at: &usize| {
            outline.text_at(at) == "(" && outline.text_before(at) == declaration.name()
        };
        let parameters = declaration.head.clone().find(opens_parameters);
        declaration.kind == DeclarationKind::Function
            && parameters.is_some_and(|at| outline.text_at(at + 1) != ")")
    }

    fn add_if_it_keeps(&self, id: DeclarationId, keepers: &mut Keepers) {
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
                keepers.fields.extend(self.statics_written(file, id.index));
                if self.memoises(id) {
                    keepers.memoisers.insert(id);
                }
            }
            _ => {}
        }
        if is_started_by_container(file, id.index) {
            keepers.in_container.get_or_insert(id);
        }
    }

    /// The static fields that a method may change. `file` may be an earlier version.
    pub fn statics_written(&self, file: &CodeFile<'_>, index: usize) -> Vec<DeclarationId> {
        let outline = &file.outline;
        let mut written = Vec::new();
        for at in outline.declarations[index].body.clone() {
            let Some(fields) = self.fields.get(outline.text_at(at)) else {
                continue;
            };
            let Some(write) = write_at(outline, at) else {
                continue;
            };
            for &field in fields {
                let home = &self.code.files[field.file];
                let declaration = self.code.declaration(field);
                let is_visible = home.path == file.path || !declaration.is_private;
                let is_final = home.outline.has(declaration.tokens(), "final");
                let is_possible = write == Write::Within || !is_final;
                if declaration.kind == DeclarationKind::Value && is_visible && is_possible {
                    written.push(field);
                }
            }
        }
        written
    }

    /// Whether a method looks at a field of its object, and may then fill it.
    fn memoises(&self, id: DeclarationId) -> bool {
        let outline = &self.code.files[id.file].outline;
        let mut has_branched = false;
        let mut read = HashSet::new();
        for at in self.code.declaration(id).body.clone() {
            let text = outline.text_at(at);
            has_branched |= is_among(text, "if ? while");
            if is_among(text, MEMOISERS) {
                return true;
            }
            let fields = self.fields.get(text).map_or(&[][..], Vec::as_slice);
            let is_field = fields.iter().any(|&field| {
                let declaration = self.code.declaration(field);
                let is_visible = field.file == id.file || !declaration.is_private;
                declaration.kind == DeclarationKind::Field && is_visible
            });
            if !is_field {
                continue;
            }
            match write_at(outline, at) {
                Some(Write::Loader) => return true,
                Some(_) if has_branched && read.contains(text) => return true,
                Some(_) => {}
                None => {
                    read.insert(text);
                }
            }
        }
        false
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Write {
    /// `x = …`
    Whole,
    /// `x[i] = …`, `x.y = …` or `x.put(…)`
    Within,
    /// `x.get(key, () -> …)`
    Loader,
}

/// How the code changes the variable whose name stands at `at`, if it does.
fn write_at(outline: &Outline<'_>, at: usize) -> Option<Write> {
    let is_declared_here =
        at > 0 && outline.is_word(at - 1) && !is_among(outline.text_before(at), "return else do");
    if is_declared_here {
        return None;
    }
    let mut next = at + 1;
    loop {
        let name = outline.text_at(next + 1);
        match outline.text_at(next) {
            "[" => next = outline.past(next),
            "." if outline.text_at(next + 2) != "(" => next += 2,
            "." if MUTATORS.iter().any(|start| name.starts_with(start)) => {
                return Some(Write::Within);
            }
            "." => {
                let end = outline.past(next + 2);
                if name.starts_with("get") && (next..end).any(|it| is_lambda_sign(outline, it)) {
                    return Some(Write::Loader);
                }
                next = end;
            }
            "=" if name != "=" => break,
            "+" | "-" | "*" | "/" | "|" | "&" | "^" if name == "=" => break,
            sign @ ("+" | "-") if name == sign => break,
            _ => return None,
        }
    }
    Some(if next == at + 1 {
        Write::Whole
    } else {
        Write::Within
    })
}

/// `->`, `::`, or the body of an anonymous class.
fn is_lambda_sign(outline: &Outline<'_>, at: usize) -> bool {
    let pair = (outline.text_at(at), outline.text_at(at + 1));
    matches!(pair, ("-", ">") | (":", ":") | (")", "{"))
}

/// The methods and constructors that a declaration may call, by name.
fn called_names<'t>(file: &CodeFile<'t>, index: usize) -> HashSet<&'t str> {
    let outline = &file.outline;
    let declaration = &outline.declarations[index];
    // Its constructors call those of its superclass.
    if declaration.kind == DeclarationKind::Type {
        return outline.words(declaration.tokens()).collect();
    }

    let mut names = HashSet::new();
    for at in declaration.tokens().filter(|&at| outline.is_word(at)) {
        let is_own_name =
            declaration.head.contains(&at) && outline.text_at(at) == declaration.name();
        let is_called =
            is_among(outline.text_at(at + 1), "( < :") || outline.text_before(at) == ":";
        if is_called && !is_own_name {
            names.insert(outline.text_at(at));
        }
    }
    let is_enum_constant = declaration.kind == DeclarationKind::Value
        && outline.text_before(declaration.head.end) != ";";
    if is_enum_constant && let Some(class) = file.enclosing_type(index) {
        names.insert(outline.declarations[class].name());
    }
    names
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
