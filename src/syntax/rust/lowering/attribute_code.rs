//! Notes the code among the arguments of an attribute, which a procedural macro compiles.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::{Attribute, Item, Meta};

use super::state::Lowering;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::rust::macro_nodes::Obstacle;
use crate::syntax::rust::macro_tokens::seems_to_hold_code;

/// What `cfg_attr` holds is mostly for a verifier or another build.
const WITHOUT_CODE: [&str; 3] = ["cfg", "cfg_attr", "doc"];

fn code_in(attribute: &Attribute) -> Option<&TokenStream> {
    let Meta::List(list) = &attribute.meta else {
        return None;
    };
    let is_exempt = WITHOUT_CODE.iter().any(|name| list.path.is_ident(name));
    (!is_exempt && seems_to_hold_code(list.tokens.clone())).then_some(&list.tokens)
}

impl Lowering {
    pub(super) fn attribute_code(&mut self, attribute: &Attribute) {
        if let Some(code) = code_in(attribute) {
            self.closed_code(code, Obstacle::Attribute);
        }
    }

    /// An item with no code of its own. The attributes of a struct or an enum may hold some.
    pub(super) fn plain_item(&mut self, item: &Item) {
        let mut inner: Vec<&Attribute> = Vec::new();
        let own: &[Attribute] = match item {
            Item::Struct(item) => {
                inner.extend(item.fields.iter().flat_map(|field| &field.attrs));
                &item.attrs
            }
            Item::Enum(item) => {
                for variant in &item.variants {
                    inner.extend(&variant.attrs);
                    inner.extend(variant.fields.iter().flat_map(|field| &field.attrs));
                }
                &item.attrs
            }
            _ => &[],
        };
        let mut all = own.iter().chain(inner.iter().copied());
        if !all.any(|attribute| code_in(attribute).is_some()) {
            return self.leaf(Kind::Item, Role::None, item.span());
        }
        self.node(Kind::Item, Role::None, |this| {
            this.begin(own, item.span());
            for attribute in inner {
                this.attribute_code(attribute);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::testing::rust;

    #[test]
    fn only_an_attribute_with_code_is_closed() {
        let tree = rust(
            r#"#[derive(Error)] #[serde(bound = "T: A", with = B::<u8>)]
            enum E { #[error("{}", if .0 { 1 } else { 2 })] A(#[arg(parser = |s| s)] bool) }
            #[cfg_attr(kani, requires(n > 1))] #[instrument(fields(big = n > 9))] fn f(n: u8) {}"#,
        );
        let closed = tree.root().subtree().filter(|it| it.why_closed().is_some());
        let closed: Vec<&str> = closed.map(|it| it.text()).collect();
        let expected = [
            r#""{}", if .0 { 1 } else { 2 }"#,
            "parser = |s| s",
            "fields(big = n > 9)",
        ];
        assert_eq!(closed, expected);
    }
}
