//! Lowers the rules of a `macro_rules!`.

use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::spanned::Spanned;

use super::state::Lowering;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::rust::macro_nodes::Obstacle;
use crate::syntax::rust::macro_rules::{Definition, RuleUses, Seams, rules_of, with_stand_ins};

impl Lowering {
    pub(super) fn macro_definition(&mut self, item: &syn::ItemMacro, name: &syn::Ident) {
        let is_outermost = self.seams.is_empty();
        self.node(Kind::MacroRules, Role::None, |this| {
            this.begin(&item.attrs, item.mac.path.span());
            this.name(name.span());
            this.include(item.mac.delimiter.span().join());
            this.include(item.semi_token.span());
            this.rules(&name.to_string(), item.mac.tokens.clone());
        });
        if is_outermost {
            self.seams = Seams::default();
        }
    }

    fn rules(&mut self, name: &str, tokens: TokenStream) {
        let Some(rules) = rules_of(tokens.clone()) else {
            return self.closed(tokens, Obstacle::Unreadable);
        };
        let uses = rules.iter().map(|it| RuleUses::of(it, self.skipped_bytes));
        self.macros.definitions.push(Definition {
            node: self.builder.open_id(),
            rules: uses.collect(),
        });

        let is_constant = self.macros.project.is_only_in_constants(name);
        for rule in rules {
            let body = with_stand_ins(rule.body.stream(), &rule.matcher, &mut self.seams);
            self.node(Kind::Rule, Role::None, |this| {
                this.include(rule.body.span());
                if is_constant {
                    this.node_round(Kind::Const, &body, |it| it.expansion(body.clone(), false));
                } else if rule.matcher.takes_expression() || !may_be_alternatives(&body) {
                    this.expansion(body, true);
                }
            });
        }
    }
}

/// A macro may expand to a pattern, in which `A | B` is no operation. Such a macro takes
/// patterns or literals rather than expressions.
fn may_be_alternatives(body: &TokenStream) -> bool {
    let text = body.to_string();
    text.contains('|')
        && !text.contains('!')
        && syn::Pat::parse_multi_with_leading_vert
            .parse2(body.clone())
            .is_ok()
}
