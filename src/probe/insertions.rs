//! Collects what is put into a file, and writes it in the right order.

use std::collections::BTreeMap;

use super::dialect::dialect_of;
use crate::edit::{Edit, Edited, apply};
use crate::ids::{NodeId, SiteId};
use crate::syntax::{Facts, Kind, Node, Span, Tree};

/// The order of the statements that are put at one place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Order {
    Variables,
    /// Records how the guard before it ended, which a context may read.
    Outcome,
    Context,
    Arm,
    /// Clears what the arm's probes have read.
    AfterArm,
    Statement,
}

/// Statements for one place. Those of one [`Order`] stay as they were added.
#[derive(Default)]
struct Prelude(Vec<(Order, String)>);

impl Prelude {
    fn into_text(mut self) -> String {
        self.0.sort_by_key(|(order, _)| *order);
        self.0.into_iter().map(|(_, text)| text).collect()
    }
}

#[derive(Default)]
pub(super) struct Insertions {
    before_statements: BTreeMap<NodeId, Prelude>,
    in_blocks: BTreeMap<NodeId, Prelude>,
    /// By the node that they go round, so that of two on one span the outer node's is the outer.
    edits: BTreeMap<NodeId, Vec<Edit>>,
    innermost_edits: Vec<Edit>,
    /// The site that the edits belong to which are being added.
    pub site: Option<SiteId>,
}

impl Insertions {
    pub fn put_before(&mut self, statement: Node<'_>, order: Order, text: &str) {
        // Between a label and its loop, it would take the label away.
        let with_labels = statement.lineage().find(|node| !node.is_in(Kind::Labelled));
        let prelude = self
            .before_statements
            .entry(with_labels.unwrap_or(statement).id);
        prelude.or_default().0.push((order, text.into()));
    }

    /// Makes `text` the first thing that a branch or a body does.
    pub fn put_first(&mut self, body: Node<'_>, order: Order, text: &str) {
        if body.is(Kind::Block) {
            self.in_blocks
                .entry(body.id)
                .or_default()
                .0
                .push((order, text.into()));
        } else {
            self.put_before(body, order, text);
        }
    }

    pub fn edit(&mut self, node: Node<'_>, mut edit: Edit) {
        edit.site = self.site;
        self.edits.entry(node.id).or_default().push(edit);
    }

    /// An edit by which the expression round `operand` looks at it. It goes round all edits of
    /// the operand itself.
    pub fn edit_round_operand(&mut self, operand: Node<'_>, edit: Edit) {
        self.edit(operand.parent().unwrap_or(operand), edit);
    }

    /// An edit that lies within all others of its span.
    pub fn edit_innermost(&mut self, edit: Edit) {
        self.innermost_edits.push(edit);
    }

    pub fn apply(mut self, tree: &Tree, facts: &Facts) -> Edited {
        let mut preludes: BTreeMap<NodeId, Vec<Edit>> = BTreeMap::new();
        for (id, mut prelude) in self.before_statements {
            let statement = tree.node(id);
            // A branch that counts as a statement has its probe before it, and so needs its
            // variables there.
            if !statement.is_listed()
                && let Some(inner) = self.in_blocks.remove(&id)
            {
                prelude.0.splice(0..0, inner.0);
            }
            let edit = dialect_of(tree).put_before(statement, &prelude.into_text(), facts);
            preludes.entry(id).or_default().push(edit);
        }
        for (id, prelude) in self.in_blocks {
            let text = format!(" {}", prelude.into_text());
            let edit = Edit::around(opening_of(tree.node(id)), "", text);
            preludes.entry(id).or_default().push(edit);
        }
        for (id, edits) in self.edits {
            preludes.entry(id).or_default().extend(edits);
        }
        let edits = preludes.into_values().flatten().chain(self.innermost_edits);
        apply(&tree.text, edits.collect())
    }
}

/// The last thing that must stay at the start of a block.
fn opening_of(block: Node<'_>) -> Span {
    let must_be_first =
        |node: &Node<'_>| matches!(node.kind(), Kind::Attribute | Kind::ConstructorCall);
    let Some(last) = block.children().take_while(must_be_first).last() else {
        return Span::new(block.span().start, block.span().start + "{".len());
    };

    // A doc comment is an attribute too, and takes the rest of its line.
    let mut span = last.span();
    if last.text().starts_with("//")
        && let Some(line_end) = last.tree.text[span.end..].find('\n')
    {
        span.end += line_end + 1;
    }
    span
}

/// The `cfg` attributes that a statement or an arm begins with.
pub(super) fn cfgs_of(node: Node<'_>) -> String {
    let is_cfg = |attribute: &Node<'_>| attribute.tokens().nth(2) == Some("cfg");
    node.attributes()
        .filter(is_cfg)
        .map(Node::one_line)
        .collect()
}

/// Makes `probe` compile only where `statement` does.
pub(super) fn under_cfgs(statement: Node<'_>, probe: String) -> String {
    let cfgs = cfgs_of(statement);
    if cfgs.is_empty() {
        probe
    } else {
        format!("{cfgs} {{ {probe}}} ")
    }
}
