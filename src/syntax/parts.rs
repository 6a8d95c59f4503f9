//! The parts of a node and its surroundings, in the terms of a programming language.

use std::iter::successors;

use super::kinds::{Kind, Role};
use super::span::Span;
use super::tokens::{one_line, tokens};
use super::tree::Node;
use super::words::{is_among, mentions};

impl<'t> Node<'t> {
    /// Its text on one line, without comments.
    pub fn one_line(self) -> String {
        one_line(self.text(), self.tree.language)
    }

    pub fn tokens(self) -> impl Iterator<Item = &'t str> {
        tokens(self.text(), self.tree.language)
    }

    /// Whether its text names `name` in any way, even inside a format string.
    pub fn mentions(self, name: &str) -> bool {
        mentions(self.text(), name)
    }

    pub fn name(self) -> Option<&'t str> {
        self.child(Role::Name).map(Self::text)
    }

    /// Whether it has a name, and that is one of the space-separated `names`.
    pub fn has_name_among(self, names: &str) -> bool {
        self.name().is_some_and(|name| is_among(name, names))
    }

    /// The last part of the path of the function or macro that it calls.
    pub fn called_name(self) -> &'t str {
        let path = self.name().unwrap_or_default();
        path.rsplit("::").next().unwrap_or_default().trim()
    }

    /// Of a call or a `new`.
    pub fn arguments(self) -> impl Iterator<Item = Self> {
        let list = self.child(Role::Arguments);
        list.into_iter().flat_map(Self::children)
    }

    /// For a Rust range: whether its upper end belongs to it.
    pub fn holds_its_end(self) -> bool {
        self.child(Role::Right).is_some_and(|end| {
            let before = self.tree.text[..end.span().start].trim_end();
            before.ends_with("..=") || before.ends_with("...")
        })
    }

    /// For a Rust method: the last word of the trait that its `impl` is of.
    pub fn implemented_trait(self) -> Option<&'t str> {
        let block = self.parent().filter(|parent| parent.is(Kind::Class))?;
        let head = Span::new(block.span().start, block.child(Role::Name)?.span().start);
        let words: Vec<&str> = tokens(head.of(&self.tree.text), self.tree.language).collect();
        match words[..] {
            [.., name, "for"] => Some(name),
            _ => None,
        }
    }

    pub fn has_modifier(self, modifier: &str) -> bool {
        self.child_of_kind(Kind::Modifiers)
            .is_some_and(|modifiers| modifiers.tokens().any(|word| word == modifier))
    }

    /// The attributes that it begins with. The parser hangs them on the leftmost operand.
    pub fn attributes(self) -> impl Iterator<Item = Self> {
        let start = self.span().start;
        let leftmost = self
            .subtree()
            .take_while(|node| node.span().start == start)
            .last();
        successors(leftmost, |node| node.next_sibling()).take_while(|node| node.is(Kind::Attribute))
    }

    /// Code that goes round an expression must leave a statement's attributes before it.
    pub fn span_without_attributes(self) -> Span {
        let span = self.span();
        let start = self
            .attributes()
            .last()
            .map_or(span.start, |it| it.span().end);
        Span::new(start, span.end)
    }

    pub fn has_attributes(self) -> bool {
        self.attributes().next().is_some()
    }

    pub fn without_parens(self) -> Self {
        let mut node = self;
        while node.is(Kind::Paren)
            && let Some(inner) = node.child(Role::Value)
        {
            node = inner;
        }
        node
    }

    /// The expression of an expression statement; else itself.
    pub fn without_semicolon(self) -> Self {
        if self.is(Kind::Statement) {
            self.first_child().unwrap_or(self)
        } else {
            self
        }
    }

    /// The left side, the operator and the right side of a binary operation or an assignment.
    pub fn operation(self) -> Option<(Self, String, Self)> {
        let left = self.child(Role::Left)?;
        let right = self.child(Role::Right)?;
        let between = &self.tree.text[left.span().end..right.span().start];
        let operator = tokens(between, self.tree.language).collect();
        Some((left, operator, right))
    }

    /// The operator of a binary operation or an assignment.
    pub fn operator(self) -> Option<String> {
        let (_, operator, _) = self.operation()?;
        Some(operator)
    }

    pub fn is_comparison(self) -> bool {
        self.is(Kind::Binary)
            && self
                .operator()
                .is_some_and(|operator| is_among(&operator, "== != < > <= >="))
    }

    pub fn is_loop(self) -> bool {
        matches!(
            self.kind(),
            Kind::While | Kind::Do | Kind::For | Kind::ForEach | Kind::Loop
        )
    }

    pub fn is_pattern(self) -> bool {
        match self.kind() {
            Kind::Pattern | Kind::Alternatives => true,
            Kind::Range => {
                self.role() == Role::Pattern || self.parent().is_some_and(Self::is_pattern)
            }
            _ => false,
        }
    }

    /// Whether it lies among the arguments of a macro call, or in a macro's definition.
    pub fn is_in_macro(self) -> bool {
        self.ancestors()
            .any(|outer| matches!(outer.kind(), Kind::Macro | Kind::MacroRules))
    }

    /// Whether it only holds other nodes together in a macro. It begins where the first of them
    /// does, but that one's attributes aren't its own.
    pub fn is_bare_list(self) -> bool {
        matches!(self.kind(), Kind::Statements | Kind::Deferred)
    }

    /// What a block or a group of cases holds.
    pub fn statements(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.can_be_statement())
    }

    /// Whether it stands in a list of statements, where more can be put beside it.
    pub fn is_listed(self) -> bool {
        let holder = self.parent().map(Self::kind);
        matches!(holder, Some(Kind::Block | Kind::Group | Kind::Statements))
            && self.can_be_statement()
    }

    /// For a Java `switch`: whether it is a statement, and so has no value.
    pub fn is_switch_statement(self) -> bool {
        let Some(parent) = self.parent() else {
            return false;
        };
        let is_branch = matches!(self.role(), Role::Then | Role::Else | Role::Body);
        match parent.kind() {
            Kind::Statement => !parent.is_in(Kind::Arm),
            Kind::Labelled => true,
            _ if parent.is(Kind::If) || parent.is_loop() => is_branch,
            _ => self.is_listed(),
        }
    }

    /// As in `case 1 -> value;`, in a `switch` that is an expression.
    pub fn is_value_of_arm(self) -> bool {
        let switch = self.parent().and_then(Self::parent);
        self.is(Kind::Statement)
            && self.is_in(Kind::Arm)
            && switch.is_some_and(|switch| !switch.is_switch_statement())
    }

    fn can_be_statement(self) -> bool {
        !matches!(self.kind(), Kind::Attribute | Kind::CaseLabel)
    }

    /// The innermost function, closure, initialiser or type round it: what owns its locals.
    pub fn frame(self) -> Self {
        use Kind::{Closure, Const, Function, Initialiser, Members};

        self.ancestors()
            .find(|outer| {
                matches!(
                    outer.kind(),
                    Function | Closure | Initialiser | Members | Const
                )
            })
            .unwrap_or(self.tree.root())
    }

    /// The function, initialiser, field or other item that it belongs to.
    pub fn member(self) -> Self {
        self.lineage()
            .find(|node| node.is_member())
            .unwrap_or(self.tree.root())
    }

    fn is_member(self) -> bool {
        use Kind::{Class, File, Members, Module};

        let parent = self.parent().map(Self::kind);
        self.is(Kind::Function) || matches!(parent, Some(Members | Class | Module | File))
    }
}
