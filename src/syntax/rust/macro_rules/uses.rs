//! Where the body of a rule puts each of its metavariables.

use proc_macro2::{TokenStream, TokenTree};

use super::matcher::{Fragment, Matcher, Repeated, Rule, variable_at_start_of};
use crate::ids::NodeId;
use crate::syntax::kinds::Kind;
use crate::syntax::rust::macro_tokens::{has_message, text_of};
use crate::syntax::tree::Node;

/// One `macro_rules!`, as its file's lowering met it.
#[derive(Clone)]
pub(in crate::syntax) struct Definition {
    pub(in crate::syntax::rust) node: NodeId,
    pub(in crate::syntax::rust) rules: Vec<RuleUses>,
}

#[derive(Clone)]
pub(in crate::syntax::rust) struct RuleUses {
    pub(super) matcher: Matcher,
    pub(super) uses: Vec<Use>,
}

/// One mention of a metavariable that may hold code.
#[derive(Clone)]
pub(super) struct Use {
    pub name: String,
    pub fragment: Fragment,
    pub offset: usize,
    /// The macro calls round it, within the rule.
    pub calls: Vec<Call>,
    /// It is a run of tokens, and the rule takes them one by one.
    pub is_taken_apart: bool,
    /// Known once the file's tree is whole.
    pub position: Position,
}

#[derive(Clone)]
pub(super) struct Call {
    pub name: String,
    /// Whether it surely has a second argument.
    pub has_message: bool,
}

/// What a metavariable's code is where it ends up. Of several, the last one decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::syntax::rust) enum Position {
    /// No production code.
    Nowhere,
    Constant,
    /// Statements or items.
    Listed,
    Value,
    /// A pattern, a type or an attribute.
    Syntax,
}

impl Position {
    /// `node` is the innermost one at a metavariable.
    pub(super) fn of(node: Node<'_>) -> Self {
        use Kind::{Attribute, Class, Closure, Const, Deferred, Function, Item, Members, Module};

        let mut round_it = node.lineage().map(Node::kind);
        let frame = round_it.find(|it| matches!(it, Const | Item | Function | Closure | Deferred));
        if node.is_pattern() || matches!(node.kind(), Kind::Binding | Kind::Type | Attribute) {
            return Self::Syntax;
        }
        if matches!(frame, Some(Const | Item)) {
            return Self::Constant;
        }
        let holder = node.parent().map(Node::kind);
        let is_among_items = matches!(holder, Some(Kind::Rule | Members | Class | Module));
        if node.is(Kind::Metavariable) && !node.is_listed() && !is_among_items {
            Self::Value
        } else {
            Self::Listed
        }
    }
}

impl RuleUses {
    /// `skipped_bytes` is what syn's offsets fall short of the file's.
    pub fn of(rule: &Rule, skipped_bytes: usize) -> Self {
        let mut found = Self {
            matcher: rule.matcher.clone(),
            uses: Vec::new(),
        };
        found.search(rule.body.stream(), &mut Vec::new(), false);
        for it in &mut found.uses {
            it.offset += skipped_bytes;
        }
        found
    }

    fn search(&mut self, tokens: TokenStream, calls: &mut Vec<Call>, is_spliced: bool) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            if let Some(name) = variable_at_start_of(&tokens[index..])
                && let Some(fragment) = self.matcher.fragment_of(&name)
                && fragment.may_hold_code()
            {
                self.uses.push(Use {
                    name,
                    fragment,
                    offset: token.span().byte_range().start,
                    calls: calls.clone(),
                    is_taken_apart: fragment == Fragment::Tokens && !is_spliced,
                    position: Position::Value,
                });
            }

            let TokenTree::Group(group) = token else {
                continue;
            };
            let repeated = Repeated::at_start_of(&tokens[index.saturating_sub(1)..]);
            let is_spliced = repeated.is_some_and(|it| it.spliced_variable().is_some());
            let depth = calls.len();
            calls.extend(called_name(&tokens[..index]).map(|name| Call {
                name,
                has_message: has_message(&group.stream()),
            }));
            self.search(group.stream(), calls, is_spliced);
            calls.truncate(depth);
        }
    }
}

/// The macro whose arguments follow `before`, if they do.
fn called_name(before: &[TokenTree]) -> Option<String> {
    let [earlier @ .., TokenTree::Ident(name), mark] = before else {
        return None;
    };
    // In `if !(a && b)` the `!` is a negation.
    let name = name.to_string();
    let is_keyword = matches!(&*name, "if" | "while" | "return" | "match" | "in" | "break");
    if is_keyword || text_of(mark) != "!" {
        return None;
    }
    match earlier.last().map(text_of).as_deref() {
        Some("$") => Some(format!("${name}")),
        _ => Some(name),
    }
}
