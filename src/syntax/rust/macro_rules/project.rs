//! Which arguments of a call of the project's own macros are code that may carry probes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use proc_macro2::{Group, TokenStream, TokenTree};

use super::matcher::Fragment;
use super::uses::{Call, Position, RuleUses, Use};
use crate::syntax::rust::known_macros::KnownMacro;
use crate::syntax::rust::macro_tokens::{seems_to_hold_code, span_of};

/// Names are simple ones, so a call may mean any definition with its name.
#[derive(Default)]
pub(in crate::syntax) struct ProjectMacros {
    /// The rules of each definition.
    pub(super) by_name: HashMap<String, Vec<Vec<RuleUses>>>,
    /// The macros that are only ever called in constants.
    pub(super) constant_names: HashSet<String>,
}

/// What a metavariable takes of a call, where that becomes code.
pub(in crate::syntax::rust) struct Argument {
    pub fragment: Fragment,
    pub tokens: TokenStream,
    pub position: Position,
    /// A probe in it might be printed, or change what a macro matches.
    pub must_stay: bool,
}

impl Argument {
    fn range(&self) -> Option<Range<usize>> {
        span_of(&self.tokens).map(|span| span.byte_range())
    }
}

impl ProjectMacros {
    pub(in crate::syntax::rust) fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub(in crate::syntax::rust) fn is_only_in_constants(&self, name: &str) -> bool {
        self.constant_names.contains(name)
    }

    /// In source order. `None` if no rule matches, or if two definitions divide the call unlike.
    pub(in crate::syntax::rust) fn arguments(
        &self,
        name: &str,
        tokens: &TokenStream,
    ) -> Option<Vec<Argument>> {
        let definitions = self.by_name.get(name)?.iter();
        let mut readings = definitions.filter_map(|rules| self.arguments_under(rules, tokens));
        let mut agreed = readings.next()?;
        for reading in readings {
            // A definition that drops its arguments takes them with probes as well.
            if agreed.is_empty() {
                agreed = reading;
            } else if !reading.is_empty() {
                agreed = united(agreed, &reading)?;
            }
        }
        Some(agreed)
    }

    fn arguments_under(&self, rules: &[RuleUses], tokens: &TokenStream) -> Option<Vec<Argument>> {
        let (index, captures) = rules.iter().enumerate().find_map(|(index, rule)| {
            let captures = rule.matcher.captures(tokens.clone())?;
            Some((index, captures))
        })?;

        let mut arguments = Vec::new();
        for capture in captures {
            let uses = || {
                rules[index]
                    .uses
                    .iter()
                    .filter(|it| it.name == capture.name)
            };
            let position = uses()
                .map(|it| self.position_of(it))
                .max()
                .unwrap_or(Position::Nowhere);
            if position != Position::Nowhere {
                arguments.push(Argument {
                    fragment: capture.fragment,
                    tokens: capture.tokens,
                    position,
                    must_stay: position == Position::Syntax
                        || uses().any(|it| self.looks_at_tokens(it, &mut Vec::new())),
                });
            }
        }
        if may_match_with_probes(&rules[..index], tokens, &arguments) {
            for argument in &mut arguments {
                argument.must_stay = true;
            }
        }
        Some(arguments)
    }

    fn position_of(&self, it: &Use) -> Position {
        let limits = it.calls.iter().map(|call| self.furthest_position(call));
        limits.fold(it.position, Position::min)
    }

    /// A macro that a rule hands its argument to may drop it, or put it into a constant.
    fn furthest_position(&self, call: &Call) -> Position {
        if KnownMacro::named(&call.name) == Some(KnownMacro::Tokens) {
            return Position::Nowhere;
        }
        let Some(definitions) = self.by_name.get(&call.name) else {
            return Position::Syntax;
        };
        let uses = definitions.iter().flatten().flat_map(|rule| &rule.uses);
        match uses.map(|it| it.position).max() {
            None => Position::Nowhere,
            Some(position) if position <= Position::Constant => position,
            Some(_) => Position::Syntax,
        }
    }

    /// `followed` names the macros whose rules have been searched.
    fn looks_at_tokens<'m>(&'m self, it: &'m Use, followed: &mut Vec<&'m str>) -> bool {
        let mut calls = it.calls.iter();
        it.is_taken_apart || calls.any(|call| self.call_looks_at(call, it.fragment, followed))
    }

    fn call_looks_at<'m>(
        &'m self,
        call: &'m Call,
        fragment: Fragment,
        followed: &mut Vec<&'m str>,
    ) -> bool {
        let known = KnownMacro::named(&call.name);
        if known.is_some_and(|it| it.may_print(call.has_message)) {
            return true;
        }
        let Some(definitions) = self.by_name.get(&call.name) else {
            // An unknown macro may do anything.
            return known.is_none();
        };
        let rules = || definitions.iter().flatten();
        if fragment.is_raw() && !rules().all(|rule| rule.matcher.takes_code_whole()) {
            return true;
        }
        if followed.contains(&call.name.as_str()) {
            return false;
        }
        followed.push(&call.name);
        let mut uses = rules().flat_map(|rule| &rule.uses);
        uses.any(|it| self.looks_at_tokens(it, followed))
    }
}

fn united(mut arguments: Vec<Argument>, others: &[Argument]) -> Option<Vec<Argument>> {
    if arguments.len() != others.len() {
        return None;
    }
    for (one, other) in arguments.iter_mut().zip(others) {
        if one.fragment != other.fragment || one.range() != other.range() {
            return None;
        }
        one.position = one.position.max(other.position);
        one.must_stay |= other.must_stay;
    }
    Some(arguments)
}

/// Whether one of the `earlier` rules would take the call once its arguments had probes.
fn may_match_with_probes(earlier: &[RuleUses], tokens: &TokenStream, all: &[Argument]) -> bool {
    if earlier.is_empty() {
        return false;
    }
    let may_be_wrapped = |it: &&Argument| {
        matches!(it.fragment, Fragment::Expression | Fragment::Tokens)
            && seems_to_hold_code(it.tokens.clone())
    };
    let ranges: Vec<Range<usize>> = all
        .iter()
        .filter(may_be_wrapped)
        .filter_map(Argument::range)
        .collect();
    let probed = with_calls_at(&ranges, tokens.clone());
    earlier
        .iter()
        .any(|rule| rule.matcher.captures(probed.clone()).is_some())
}

/// Puts a call like that of a probe in place of each range.
fn with_calls_at(ranges: &[Range<usize>], tokens: TokenStream) -> TokenStream {
    let mut changed = TokenStream::new();
    for token in tokens {
        let start = token.span().byte_range().start;
        match (ranges.iter().find(|range| range.contains(&start)), token) {
            (Some(range), _) if range.start == start => {
                changed.extend("::runtime::probe(value, 0)".parse::<TokenStream>());
            }
            (Some(_), _) => {}
            (None, TokenTree::Group(group)) => {
                let content = with_calls_at(ranges, group.stream());
                changed.extend([TokenTree::from(Group::new(group.delimiter(), content))]);
            }
            (None, token) => changed.extend([token]),
        }
    }
    changed
}
