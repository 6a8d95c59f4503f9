//! The doubts that quiet a finding quiet a fault too.

use super::{Doubter, asserted, boilerplate, inert};
use crate::cases::{CaseSite, FaultKind, FaultSite, Subject, kinds_at};
use crate::coverage::Doubt;
use crate::syntax::Tree;

impl<'t> Doubter<'t> {
    /// Why no test could be expected to notice the fault.
    pub fn doubt_of_fault(&mut self, site: FaultSite, tree: &'t Tree) -> Option<Doubt> {
        let node = tree.node(site.node);
        let facts = self.context.facts;
        let subject = match site.kind {
            FaultKind::Bound => Some(Subject::Comparison),
            FaultKind::Negate(typing) => Some(Subject::Operand {
                expression: site.node,
                typing,
            }),
            _ => None,
        };
        if let Some(subject) = subject {
            let case = CaseSite {
                node: site.node,
                subject,
            };
            // A negation shows in either of its operand's two cases.
            let kinds = kinds_at(case, tree);
            let doubts: Option<Vec<Doubt>> = kinds.iter().map(|it| self.doubt(it, node)).collect();
            return doubts?.into_iter().next();
        }

        let unreached = self.proofs_round(node).against_reaching(node);
        unreached
            .or_else(|| asserted::of_code(node, facts))
            .or_else(|| inert::of_code(node, facts))
            .or_else(|| boilerplate::of_code(node))
    }
}
