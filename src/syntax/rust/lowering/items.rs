//! Lowers functions, constants, modules and the other items.

use syn::spanned::Spanned;
use syn::{Attribute, Expr, ImplItem, Item, TraitItem};

use super::state::Lowering;
use crate::syntax::kinds::{Kind, Role};

impl Lowering {
    pub(super) fn item(&mut self, item: &Item) {
        self.note_item(item);
        match item {
            Item::Fn(item) => self.function(&item.attrs, &item.sig, &item.block),
            Item::Const(item) => self.node(Kind::Item, Role::None, |this| {
                this.begin(&item.attrs, item.const_token.span);
                this.constant_parts(&item.ident, &item.ty, &item.expr);
                this.include(item.semi_token.span());
            }),
            Item::Static(item) => self.node(Kind::Item, Role::None, |this| {
                this.begin(&item.attrs, item.static_token.span);
                this.constant_parts(&item.ident, &item.ty, &item.expr);
                this.include(item.semi_token.span());
            }),
            Item::Impl(item) => self.node(Kind::Class, Role::None, |this| this.impl_parts(item)),
            Item::Trait(item) => self.node(Kind::Class, Role::None, |this| this.trait_parts(item)),
            Item::Mod(item) => self.node(Kind::Module, Role::None, |this| this.module_parts(item)),
            Item::Macro(item) => match &item.ident {
                Some(name) => self.macro_definition(item, name),
                None => self.item_macro_call(&item.attrs, &item.mac),
            },
            other => self.plain_item(other),
        }
    }

    fn function(
        &mut self,
        attributes: &[Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
    ) {
        self.node(Kind::Function, Role::None, |this| {
            this.begin(attributes, signature.fn_token.span);
            if let Some(keyword) = signature.constness {
                this.leaf(Kind::Modifiers, Role::None, keyword.span);
            }
            this.name(signature.ident.span());
            this.note_type_parameters(&signature.generics);

            for input in &signature.inputs {
                if let syn::FnArg::Typed(typed) = input {
                    this.node(Kind::Parameter, Role::None, |this| {
                        this.typed_pattern(typed)
                    });
                }
            }
            if let syn::ReturnType::Type(_, returned) = &signature.output {
                this.written_type(returned);
            }
            this.block(body, Role::Body, attributes);
        });
    }

    fn constant_parts(&mut self, name: &syn::Ident, written: &syn::Type, value: &Expr) {
        self.name(name.span());
        self.written_type(written);
        self.node(Kind::Const, Role::Value, |this| {
            this.expression(value, Role::None)
        });
    }

    fn impl_parts(&mut self, block: &syn::ItemImpl) {
        self.begin(&block.attrs, block.impl_token.span);
        self.note_type_parameters(&block.generics);
        self.name(block.self_ty.span());
        self.include(block.brace_token.span.join());
        self.inner_attributes(&block.attrs);

        for item in &block.items {
            match item {
                ImplItem::Fn(item) => self.function(&item.attrs, &item.sig, &item.block),
                ImplItem::Const(item) => self.node(Kind::Item, Role::None, |this| {
                    this.outer_attributes(&item.attrs);
                    this.constant_parts(&item.ident, &item.ty, &item.expr);
                }),
                ImplItem::Macro(item) => self.item_macro_call(&item.attrs, &item.mac),
                _ => {}
            }
        }
    }

    fn trait_parts(&mut self, definition: &syn::ItemTrait) {
        self.begin(&definition.attrs, definition.trait_token.span);
        self.name(definition.ident.span());
        self.note_type_parameters(&definition.generics);
        self.include(definition.brace_token.span.join());
        self.inner_attributes(&definition.attrs);

        for item in &definition.items {
            match item {
                TraitItem::Fn(item) => {
                    if let Some(body) = &item.default {
                        self.function(&item.attrs, &item.sig, body);
                    }
                }
                TraitItem::Const(item) => {
                    if let Some((_, value)) = &item.default {
                        self.node(Kind::Item, Role::None, |this| {
                            this.outer_attributes(&item.attrs);
                            this.constant_parts(&item.ident, &item.ty, value);
                        });
                    }
                }
                TraitItem::Macro(item) => self.item_macro_call(&item.attrs, &item.mac),
                _ => {}
            }
        }
    }

    fn module_parts(&mut self, module: &syn::ItemMod) {
        self.begin(&module.attrs, module.mod_token.span);
        self.name(module.ident.span());
        let Some((braces, items)) = &module.content else {
            self.include(module.semi.span());
            return;
        };

        self.include(braces.span.join());
        self.inner_attributes(&module.attrs);
        for item in items {
            self.item(item);
        }
    }
}
