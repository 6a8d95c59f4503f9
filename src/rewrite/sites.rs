//! One rule over one tree: its sites, what becomes of each, and the edits.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::edit::{Edit, Piece};
use super::guards::{Proof, Trial, copyable};
use super::pattern::variable;
use super::rule::{Form, Rule};
use super::template::TEMPORARY;
use super::values::{Value, spelled};
use crate::coverage::Fate;
use crate::syntax::{Facts, Kind, Node, Role, Span, Tree, is_word_part};

/// No code is copied more often than this.
const MOST_COPIES: usize = 32;
/// No function grows past this many bytes, which keeps a Java method within the JVM's 64 KiB.
const MOST_BYTES: usize = 40_000;
/// The room left to a function that is about that large already.
const LEAST_ROOM: usize = 2_000;
const MOST_NESTED_SITES: usize = 64;
const MOST_SHOWN_BYTES: usize = 1_500;

pub(crate) struct Site {
    pub rule: Arc<Rule>,
    /// Its first node, in the tree that the rule was applied to.
    pub node: usize,
    /// In the user's file.
    pub origin: Span,
    pub fate: Fate,
    pub rewrite: String,
    /// What to say when a guard of the rewrite is never false, or never true; `None` for the default.
    pub never: Option<[Vec<String>; 2]>,
    /// What the compiler must confirm, in the user's file.
    pub proofs: Vec<(Span, Proof)>,
    /// The statements that it copies, and how many copies there are.
    pub copied: Option<(Span, usize)>,
    /// The node of the flag's value that it inlines.
    pub flag_value: Option<usize>,
}

/// What the tree alone doesn't tell. Spans are those of the tree.
pub(super) trait Surroundings {
    fn facts(&self) -> &Facts;
    /// Where a site that begins with `first` lies in the user's file; `None` if no site can be there.
    fn origin(&self, first: Node<'_>, span: Span) -> Option<Span>;
    /// The fate of a site that is set aside or was reverted.
    fn ruling(&self, rule: &str, origin: Span) -> Option<Fate>;
    /// Whether the site is among those asked for. `lines` are further spans that it reads.
    fn is_wanted(&self, spans: &[Span]) -> bool;
    /// The span in the user's file at which the compiler will be asked for `proof`, or why it won't confirm it.
    fn prove(&self, span: Span, proof: Proof) -> Result<Span, String>;
}

/// Adds the rule's sites to `sites`, and gives their edits.
pub(super) fn find(rule: &Arc<Rule>, tree: &Tree, surroundings: &dyn Surroundings, sites: &mut Vec<Site>) -> Vec<Edit> {
    let forms: Vec<&Form> = rule.forms.iter().filter(|form| form.language == tree.language).collect();
    let generation = tree.text.matches(TEMPORARY).count();
    let mut layout = Layout::default();
    for node in tree.root().subtree() {
        let Some((form, trial, verdict)) = try_forms(&forms, node, surroundings, generation) else { continue };
        let Some(origin) = surroundings.origin(node, trial.span()) else { continue };
        let read = trial.flag_value.map(|value| tree.node(value).span());
        if !surroundings.is_wanted(&[trial.span()].into_iter().chain(read).collect::<Vec<_>>()) {
            continue;
        }
        let (rewrite, never, proofs, copied, flag_value) = Default::default();
        let mut site = Site {
            rule: rule.clone(),
            node: node.id,
            origin,
            fate: Fate::Rewritten,
            rewrite,
            never,
            proofs,
            copied,
            flag_value,
        };
        site.fate = surroundings.ruling(&rule.name, origin).unwrap_or_else(|| {
            let placed = verdict.and_then(|()| layout.place(form, trial, &mut site, sites));
            placed.map_or_else(Fate::Skipped, |()| Fate::Rewritten)
        });
        sites.push(site);
    }
    layout.side_edits.into_iter().chain(layout.edits).collect()
}

/// The first form that fits at `node`; else the last whose shape matches, with the reason why it doesn't fit.
fn try_forms<'f, 't>(
    forms: &[&'f Form],
    node: Node<'t>,
    surroundings: &'t dyn Surroundings,
    generation: usize,
) -> Option<(&'f Form, Trial<'t>, Result<(), String>)> {
    let mut refused = None;
    for &form in forms {
        let Some((nodes, bindings)) = form.pattern.matches(node, form.chains) else { continue };
        let mut trial = Trial::new(nodes, bindings, surroundings, generation);
        if form.shape.iter().any(|call| call.run(&mut trial).is_err()) {
            continue;
        }
        let verdict = is_plain(&trial).and_then(|()| form.guards.iter().try_for_each(|call| call.run(&mut trial)));
        if verdict.is_ok() {
            return Some((form, trial, verdict));
        }
        refused = Some((form, trial, verdict));
    }
    refused
}

/// What holds for the sites of every rule.
fn is_plain(trial: &Trial<'_>) -> Result<(), String> {
    let first = trial.first();
    if trial.nodes.iter().any(|node| node.attributes().next().is_some()) {
        return Err("it has attributes".into());
    }
    if first.tree.has_escape_in(first.member().span()) {
        return Err("its method has a Unicode escape outside a literal".into());
    }
    match first.without_semicolon().child(Role::Guard) {
        Some(guard) if trial.facts().is_constant(guard) => Err("its guard is constant".into()),
        _ => Ok(()),
    }
}

/// The edits so far, which later sites must fit into.
#[derive(Default)]
struct Layout {
    edits: Vec<Edit>,
    side_edits: Vec<Edit>,
    has_side_edit: HashSet<(Span, String)>,
    /// The edits round the current node, from the outermost.
    open: Vec<usize>,
    /// By function.
    growth: HashMap<usize, usize>,
}

impl Layout {
    fn place(&mut self, form: &Form, trial: Trial<'_>, site: &mut Site, sites: &mut [Site]) -> Result<(), String> {
        let (first, span) = (trial.first(), trial.span());
        let pieces = form.template.fill(first, &trial.bindings, &trial.suffix(first))?;
        let copies_of = |pieces: &[Piece], span: Span| {
            pieces.iter().filter_map(Piece::copied).filter(|copied| copied.covers(span)).count()
        };
        let mut own_copies = 1;
        for value in trial.bindings.all() {
            let Some((inner, count)) = value.span().map(|inner| (inner, copies_of(&pieces, inner))) else { continue };
            let is_code = !matches!(value, Value::Node(node) if !node.is_listed() && node.role() != Role::Then && node.role() != Role::Else);
            if count > 1 && is_code {
                copyable(value.nodes(), trial.facts())?;
                own_copies = count;
                site.copied = pieces
                    .iter()
                    .filter_map(Piece::copied)
                    .find(|copied| copied.covers(inner))
                    .map(|copied| (copied, count));
            }
        }
        self.open.retain(|&outer| self.edits[outer].span.holds(span.start));
        let outer_copies: usize =
            self.open.iter().map(|&outer| copies_of(&self.edits[outer].pieces, first.span())).product();
        // A site that begins with the statement that another one moves is moved along whole.
        let outgrown: Vec<usize> =
            self.open.iter().copied().filter(|&outer| self.edits[outer].span.end < span.end).collect();
        if outer_copies == 0 || !outgrown.is_empty() && trial.declares {
            return Err("it overlaps another site".into());
        }
        if !outgrown.is_empty() && outer_copies > 1 {
            copyable(&trial.nodes[1..], trial.facts())?;
        }
        if outer_copies * own_copies > MOST_COPIES || self.open.len() >= MOST_NESTED_SITES {
            return Err(format!("the cap on growth: no code is copied more than {MOST_COPIES} times"));
        }
        let member = first.member();
        let growth = self.growth.entry(member.id).or_default();
        let before = if outgrown.is_empty() {
            outer_copies * span.len()
        } else {
            (outer_copies - 1) * first.span().len() + span.len()
        };
        let added = (outer_copies * pieces.iter().map(Piece::len).sum::<usize>()).saturating_sub(before);
        if *growth + added > MOST_BYTES.saturating_sub(member.span().len()).max(LEAST_ROOM) {
            return Err(format!("the cap on growth: no function grows past {MOST_BYTES} bytes"));
        }
        *growth += added;
        for outer in outgrown {
            let edit = &mut self.edits[outer];
            let copied = sites[edit.site].copied.iter_mut().map(|(copied, _)| copied);
            let spans = edit
                .pieces
                .iter_mut()
                .filter_map(|piece| if let Piece::Copy(copied) = piece { Some(copied) } else { None });
            spans
                .chain(copied)
                .chain([&mut edit.span])
                .filter(|moved| moved.end == first.span().end)
                .for_each(|moved| moved.end = span.end);
        }
        describe(site, form, &trial, &pieces);
        for edit in trial.side_edits {
            if self.has_side_edit.insert((edit.span, spelled(&edit.pieces[..1], first.tree))) {
                self.side_edits.push(Edit { site: sites.len(), ..edit });
            }
        }
        self.open.push(self.edits.len());
        self.edits.push(Edit { span, pieces, site: sites.len() });
        Ok(())
    }
}

fn describe(site: &mut Site, form: &Form, trial: &Trial<'_>, pieces: &[Piece]) {
    let first = trial.first();
    site.rewrite = spelled(pieces, first.tree);
    if site.rewrite.len() > MOST_SHOWN_BYTES {
        site.rewrite.truncate(site.rewrite.floor_char_boundary(MOST_SHOWN_BYTES));
        site.rewrite.push('…');
    }
    let filled = |message: &String| -> String {
        let fill = |word: &str| {
            let name = word.trim_end_matches(|c| !is_word_part(c));
            let shown = match variable(name) {
                Some(("SITE", _)) => subject(first).one_line(),
                Some((name, _)) if name != "CASE" => trial.bindings.get(name).shown(first.tree),
                _ => return word.to_owned(),
            };
            shown + &word[name.len()..]
        };
        message.split_inclusive(|c| !is_word_part(c)).map(fill).collect()
    };
    site.never =
        form.never.as_ref().map(|never| never.each_ref().map(|messages| messages.iter().map(filled).collect()));
    site.proofs.clone_from(&trial.proofs);
    site.flag_value = trial.flag_value;
}

/// What a message about the site at `node` quotes.
pub(crate) fn subject(node: Node<'_>) -> Node<'_> {
    let node = node.without_semicolon();
    let part = if node.is(Kind::Arm) { node.children().next() } else { node.child(Role::Guard) };
    part.unwrap_or(node).without_parens()
}
