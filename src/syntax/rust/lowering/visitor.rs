//! Lets syn walk the nodes that need no care, and takes over again at their parts.

use syn::visit::Visit;

use super::state::Lowering;
use crate::syntax::kinds::Role;

impl Visit<'_> for Lowering {
    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        self.attribute(attribute);
    }

    fn visit_expr(&mut self, expression: &syn::Expr) {
        self.expression(expression, Role::None);
    }

    fn visit_pat(&mut self, pattern: &syn::Pat) {
        self.pattern(pattern, Role::None);
    }

    fn visit_type(&mut self, written: &syn::Type) {
        self.written_type(written);
    }

    /// The generic arguments of a path get no nodes.
    fn visit_path(&mut self, _: &syn::Path) {}
}
