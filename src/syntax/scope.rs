//! Which declaration a name refers to.

use std::collections::HashMap;
use std::ops::Range;

use super::{Kind, Node, Role, Span, Tree, is_word_part};

/// The nodes that declare one name, in source order.
#[derive(Default)]
pub(super) struct Declarations {
    locals: Vec<usize>,
    fields: Vec<usize>,
    /// Not declarations, but assignments to whatever has the name.
    assignments: Vec<usize>,
}

fn index(tree: &Tree) -> HashMap<String, Declarations> {
    let mut index: HashMap<String, Declarations> = HashMap::new();
    for binding in tree.root().subtree().filter(|node| node.is(Kind::Binding)) {
        let entry = index.entry(binding.text().to_owned()).or_default();
        if binding.is_field() {
            &mut entry.fields
        } else {
            &mut entry.locals
        }
        .push(binding.id);
    }
    for assignment in tree.root().subtree().filter(|node| node.is(Kind::Assign)) {
        let target = assignment.child(Role::Left).map(Node::without_parens);
        if let Some(entry) = target.and_then(|target| index.get_mut(target.text())) {
            entry.assignments.push(assignment.id);
        }
    }
    index
}

impl<'t> Node<'t> {
    /// The binding that this name refers to, where the file shows it beyond doubt.
    pub fn resolve(self) -> Option<Self> {
        self.is(Kind::Name)
            .then(|| self.look_up(self.text()))
            .flatten()
    }

    /// The binding that `name` would refer to here.
    pub fn look_up(self, name: &str) -> Option<Self> {
        let declarations = self
            .tree
            .bindings
            .get_or_init(|| index(self.tree))
            .get(name)?;
        let member = self.member();
        let before =
            &declarations.locals[..declarations.locals.partition_point(|&id| id < self.id)];
        let mut near = before
            .iter()
            .rev()
            .take_while(|&&id| id > member.id)
            .map(|&id| self.tree.node(id));
        if let Some(local) = near.find(|local| local.scope().holds(self.span().start)) {
            return Some(local);
        }
        let members = member
            .parent()
            .filter(|members| members.is(Kind::Members))?;
        let class = members.parent()?;
        let from = declarations.fields.partition_point(|&id| id < class.id);
        let inside = declarations.fields[from..]
            .iter()
            .take_while(|&&id| id < class.past());
        let mut fields = inside.map(|&id| self.tree.node(id));
        let own = fields.find(|field| {
            field
                .lineage()
                .find(|node| node.is(Kind::Class) || node.is(Kind::Members))
                .is_some_and(|owner| owner == members || owner == class)
        });
        // A type that inherits may have a field that hides the outer name.
        own.or_else(|| (!class.inherits()).then(|| class.look_up(name)).flatten())
    }

    /// For a binding: the assignments to it among the nodes with these ids, in source order.
    pub fn assignments_among(self, ids: Range<usize>) -> impl DoubleEndedIterator<Item = Self> {
        let named = self
            .tree
            .bindings
            .get_or_init(|| index(self.tree))
            .get(self.text());
        let all = named.map_or(&[][..], |named| &named.assignments);
        let among = &all[all.partition_point(|&id| id < ids.start)
            ..all.partition_point(|&id| id < ids.end.max(ids.start))];
        let is_target = move |target: Self| target.without_parens().resolve() == Some(self);
        among
            .iter()
            .map(move |&id| self.tree.node(id))
            .filter(move |assignment| assignment.child(Role::Left).is_some_and(is_target))
    }

    fn inherits(self) -> bool {
        let header = self
            .child_of_kind(Kind::Members)
            .map_or(self.span().end, |members| members.span().start);
        let header = super::tokens(
            &self.tree.text[self.span().start..header],
            self.tree.language,
        );
        !self.is(Kind::Class)
            || header
                .into_iter()
                .any(|word| matches!(word, "extends" | "implements"))
    }

    /// For a binding: the `let`, parameter, field, loop, arm or test that declares it.
    pub fn declaration(self) -> Self {
        let passes = |node: &Self| {
            matches!(
                node.kind(),
                Kind::Binding | Kind::Pattern | Kind::Declarator | Kind::Other
            )
        };
        self.lineage().find(|node| !passes(node)).unwrap_or(self)
    }

    /// For a binding: whether it is a field, or a record's component.
    pub fn is_field(self) -> bool {
        let declaration = self.declaration();
        let owner = declaration.lineage().nth(2);
        declaration.is(Kind::Field)
            || declaration.is(Kind::Parameter) && owner.is_some_and(|owner| owner.is(Kind::Class))
    }

    /// Where a local binding can be named. For a Java pattern this errs on the wide side.
    fn scope(self) -> Span {
        let declaration = self.declaration();
        let end_of = |node: Option<Self>| node.map_or(self.span().end, |node| node.span().end);
        let up = |wanted: fn(Kind) -> bool| {
            declaration
                .lineage()
                .skip(1)
                .find(|node| wanted(node.kind()))
        };
        let after = Span::at(if self.is_rust() {
            declaration.span().end
        } else {
            self.span().end
        });
        let end = match declaration.kind() {
            Kind::Let => end_of(up(|kind| kind != Kind::Group)),
            Kind::Parameter => end_of(up(|kind| kind != Kind::Other)),
            Kind::ForEach => return declaration.child(Role::Body).map_or(after, Self::span),
            Kind::Closure | Kind::Arm => return Span::new(self.span().end, declaration.span().end),
            Kind::LetTest => {
                let owner = up(|kind| matches!(kind, Kind::If | Kind::While | Kind::Arm));
                end_of(owner.and_then(|owner| owner.child(Role::Then).or(owner.child(Role::Body))))
            }
            _ => end_of(up(|kind| {
                matches!(kind, Kind::Block | Kind::Switch | Kind::Field)
            })),
        };
        Span::new(after.start, end)
    }

    /// For a binding: the type written for it alone.
    pub fn declared_type(self) -> Option<&'t str> {
        let declaration = self.declaration();
        let holder = self.parent()?;
        let is_whole = match self.is_rust() {
            true => {
                holder.parent() == Some(declaration) && !holder.tokens().any(|word| word == "ref")
            }
            false => {
                !self.tree.text[self.span().end..]
                    .trim_start()
                    .starts_with('[')
                    && !declaration.is_varargs()
            }
        };
        declaration
            .child(Role::Type)
            .filter(|_| is_whole)
            .map(Self::text)
    }

    fn is_varargs(self) -> bool {
        self.is(Kind::Parameter) && self.child_of_kind(Kind::Declarator).is_some()
    }

    /// For a binding: the value that its declaration gives it alone.
    pub fn initial_value(self) -> Option<Self> {
        let holder = self.parent()?;
        match self.is_rust() {
            true => holder
                .parent()
                .filter(|declaration| declaration.is(Kind::Let))?
                .child(Role::Value),
            false => holder
                .child(Role::Value)
                .filter(|_| holder.is(Kind::Declarator)),
        }
    }

    /// Whether its text names `name` in any way, also inside a format string.
    pub fn mentions(self, name: &str) -> bool {
        mentions(self.text(), name)
    }
}

fn mentions(text: &str, name: &str) -> bool {
    let joins = |c: char| is_word_part(c) && c != '$';
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(joins) && !text[at + name.len()..].starts_with(joins))
}
