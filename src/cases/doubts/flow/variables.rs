//! Which variables of a function the walk can follow: those that only an assignment changes.

use std::collections::{HashMap, HashSet};

use super::types::sort_of;
use super::values::Sort;
use crate::ids::NodeId;
use crate::language::Language;
use crate::syntax::{Facts, Kind, Node, Role, is_among};

/// Rust macros that evaluate their arguments as expressions, and neither declare nor assign a name.
const READING_MACROS: &str = "anyhow assert assert_eq assert_ne bail debug debug_assert \
    debug_assert_eq debug_assert_ne ensure eprint eprintln error format format_args info matches \
    panic print println todo trace unimplemented unreachable vec warn write writeln";
/// Standard methods that can't replace their receiver.
const READING_METHODS: &str = "checked_add checked_mul checked_sub is_empty len max min \
    saturating_add saturating_mul saturating_sub wrapping_add wrapping_mul wrapping_sub";

/// The binding of a local, a parameter or a Java field.
pub(in crate::cases) fn binding_of(name: Node<'_>) -> Option<Node<'_>> {
    if !name.is(Kind::Name) {
        return None;
    }
    if name.tree.language == Language::Java {
        return name.resolve();
    }
    // In a pattern, `None` and a constant look like bindings.
    if name.text().starts_with(char::is_uppercase) {
        return None;
    }
    name.resolve().or_else(|| {
        let parameters = name.member().children().filter(|it| it.is(Kind::Parameter));
        parameters
            .flat_map(Node::subtree)
            .find(|it| it.is(Kind::Binding) && it.text() == name.text())
    })
}

pub(super) fn is_reading_macro(call: Node<'_>, facts: &Facts) -> bool {
    let name = call.called_name();
    is_among(name, READING_MACROS) && !facts.declares_macro(name)
}

/// Variables go by name here: where two share one, the worse of them decides.
pub(super) struct Variables<'t> {
    facts: &'t Facts,
    assigned: HashSet<&'t str>,
    unfollowed: HashSet<&'t str>,
    /// For the variables without a written type, by binding.
    inferred: HashMap<NodeId, Sort>,
}

impl<'t> Variables<'t> {
    pub fn of(function: Node<'t>, facts: &'t Facts) -> Self {
        let assignments = function.subtree().filter(|it| it.is(Kind::Assign));
        let targets = assignments.filter_map(|it| it.child(Role::Left));
        let mut variables = Self {
            facts,
            assigned: targets.map(|it| it.without_parens().text()).collect(),
            unfollowed: HashSet::new(),
            inferred: HashMap::new(),
        };
        if function.tree.language == Language::Rust {
            variables.find_unseen_changes(function);
        }
        variables
    }

    fn find_unseen_changes(&mut self, function: Node<'t>) {
        let is_mutable = |it: &Node<'_>| {
            it.is(Kind::Binding) && it.parent().is_some_and(|pattern| pattern.mentions("mut"))
        };
        let mut mutable: HashSet<&str> = self.assigned.clone();
        mutable.extend(function.subtree().filter(is_mutable).map(Node::text));
        let borrows_in_patterns = function.mentions("ref");
        let is_lent = |name| is_captured(name) || !is_plain_use(name, borrows_in_patterns);

        for node in function.subtree().skip(1) {
            match node.kind() {
                Kind::Macro if is_reading_macro(node, self.facts) && !assigns_within(node) => {}
                Kind::Macro | Kind::MacroRules | Kind::Item => {
                    self.unfollowed.extend(node.tokens())
                }
                // An attribute may disable it, which leaves its names to earlier declarations.
                Kind::Let if node.has_attributes() => self.unfollow(node.child(Role::Pattern)),
                Kind::Assign => {
                    let target = node.child(Role::Left).map(Node::without_parens);
                    let destructures =
                        |it: &Node<'_>| matches!(it.kind(), Kind::Other | Kind::Call | Kind::New);
                    self.unfollow(target.filter(destructures));
                }
                Kind::Name if mutable.contains(node.text()) && is_lent(node) => {
                    self.unfollowed.insert(node.text());
                }
                _ => {}
            }
        }
    }

    fn unfollow(&mut self, names: Option<Node<'t>>) {
        self.unfollowed
            .extend(names.into_iter().flat_map(Node::tokens));
    }

    pub fn is_followed(&self, binding: Node<'_>) -> bool {
        match binding.tree.language {
            Language::Rust => !self.unfollowed.contains(binding.text()),
            // The scope of a pattern's variable is known only roughly.
            Language::Java => {
                let declaration = binding.declaration().kind();
                !binding.is_field() && !matches!(declaration, Kind::InstanceOf | Kind::CaseLabel)
            }
        }
    }

    /// The binding of the followed variable that `expression` names.
    pub fn followed(&self, expression: Node<'t>) -> Option<Node<'t>> {
        binding_of(expression.without_parens()).filter(|it| self.is_followed(*it))
    }

    pub fn is_assigned(&self, binding: Node<'_>) -> bool {
        self.assigned.contains(binding.text())
    }

    pub fn sort(&self, binding: Node<'_>) -> Sort {
        let language = binding.tree.language;
        match binding
            .declared_type()
            .map(|it| sort_of(it, language, self.facts))
        {
            None | Some(Sort::Unknown) => {
                let inferred = self.inferred.get(&binding.id);
                inferred.copied().unwrap_or(Sort::Unknown)
            }
            Some(written) => written,
        }
    }

    pub fn infer(&mut self, binding: Node<'_>, sort: Sort) {
        self.inferred.insert(binding.id, sort);
    }
}

fn assigns_within(call: Node<'_>) -> bool {
    // Where its arguments didn't parse, it has only its name.
    let is_unread = call.children().count() < 2 && call.text().contains('=');
    is_unread || call.subtree().any(|it| it.is(Kind::Assign))
}

/// Whether a closure names a variable from outside it.
fn is_captured(name: Node<'_>) -> bool {
    let frame = name.frame();
    frame.is(Kind::Closure) && binding_of(name).is_none_or(|binding| !frame.contains(binding))
}

/// Whether this use of a Rust variable reads or assigns it, and lends it to nothing.
fn is_plain_use(name: Node<'_>, borrows_in_patterns: bool) -> bool {
    use Kind::{And, Arm, Assign, Binary, Block, Break, Cast, If, Not, Or, Range, Return, While};

    let Some(user) = name.ancestors().find(|outer| !outer.is(Kind::Paren)) else {
        return false;
    };
    match user.kind() {
        And | Arm | Assign | Binary | Block | Break | Cast | If | Not | Or | Range | Return => true,
        While | Kind::Unary | Kind::Other => true,
        Kind::Let | Kind::LetTest | Kind::Switch | Kind::Macro => !borrows_in_patterns,
        Kind::Index => name.role() == Role::None,
        Kind::Call => name.role() == Role::Receiver && user.has_name_among(READING_METHODS),
        _ => false,
    }
}
