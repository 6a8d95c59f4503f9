//! Lowers syn's Rust tree.
//!
//! A node's range is put together from its children and its outermost tokens, since asking syn for the span of
//! each expression would take time quadratic in the nesting.

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Expr, ImplItem, Item, Pat, Stmt, TraitItem, UnOp};

use super::cfg::Cfg;
use super::tree::Builder;
use super::{Kind, ParseError, Role, Span, Tree};
use crate::language::Language;

pub(super) fn parse(text: String, edition: u16) -> Result<Tree, ParseError> {
    let lowered = lower(&text, edition);
    // proc-macro2 keeps a copy of every text that this thread has parsed.
    proc_macro2::extra::invalidate_current_thread_spans();
    let Lowering {
        mut builder, cfgs, ..
    } = lowered?;
    (builder.entries[0].start, builder.entries[0].end) = (0, text.len() as u32);
    let mut tree = Tree::new(Language::Rust, edition, text, builder.entries);
    tree.cfgs = cfgs
        .into_iter()
        .map(|(attribute, cfg)| (switched_by(&tree, attribute), cfg))
        .collect();
    Ok(tree)
}

fn lower(text: &str, edition: u16) -> Result<Lowering, ParseError> {
    let parsed = syn::parse_file(text);
    // In 2015 some of today's keywords are names. Another letter keeps every offset.
    let parsed = parsed.or_else(|error| match edition {
        2015 => syn::parse_file(&text.replace("async", "Async").replace("await", "Await"))
            .map_err(|_| error),
        _ => Err(error),
    });
    let file = parsed.map_err(|error| ParseError {
        line: error.span().start().line as u32,
        message: error.to_string(),
    })?;
    let mark = if text.starts_with('\u{feff}') {
        '\u{feff}'.len_utf8()
    } else {
        0
    };
    let skipped = mark + file.shebang.as_ref().map_or(0, String::len);
    let mut lowering = Lowering {
        builder: Builder::default(),
        cfgs: Vec::new(),
        skipped,
    };
    lowering.node(Kind::File, Role::None, |this| this.visit_file(&file));
    Ok(lowering)
}

/// The whole statement, arm or item that an attribute applies to.
fn switched_by(tree: &Tree, attribute: usize) -> usize {
    let Some(holder) = tree.node(attribute).parent() else {
        return 0;
    };
    let begins_alike =
        |node: &super::Node<'_>| node.span().start == holder.span().start && !node.is(Kind::File);
    holder
        .lineage()
        .take_while(begins_alike)
        .last()
        .unwrap_or(holder)
        .id
}

struct Lowering {
    builder: Builder,
    /// By the attribute's node.
    cfgs: Vec<(usize, Cfg)>,
    /// The bytes before what syn reads.
    skipped: usize,
}

impl Lowering {
    fn node(&mut self, kind: Kind, role: Role, fill: impl FnOnce(&mut Self)) {
        self.builder.open(kind, role);
        fill(self);
        self.builder.close();
    }

    fn include(&mut self, span: proc_macro2::Span) {
        let range = span.byte_range();
        if !range.is_empty() {
            self.builder.include(Span::new(
                range.start + self.skipped,
                range.end + self.skipped,
            ));
        }
    }

    fn leaf(&mut self, kind: Kind, role: Role, span: proc_macro2::Span) {
        self.node(kind, role, |this| this.include(span));
    }

    fn attributes(&mut self, attributes: &[Attribute], outer: bool) {
        let chosen = attributes
            .iter()
            .filter(|attribute| matches!(attribute.style, syn::AttrStyle::Outer) == outer);
        chosen.for_each(|attribute| self.visit_attribute(attribute));
    }

    /// `attributes` are those of the block's owner, among which syn puts the block's inner ones.
    fn block(&mut self, block: &syn::Block, role: Role, attributes: &[Attribute]) {
        self.node(Kind::Block, role, |this| {
            this.include(block.brace_token.span.join());
            this.attributes(attributes, false);
            block
                .stmts
                .iter()
                .for_each(|statement| this.visit_stmt(statement));
        });
    }

    fn function(
        &mut self,
        attributes: &[Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
    ) {
        self.node(Kind::Function, Role::None, |this| {
            this.attributes(attributes, true);
            this.include(signature.fn_token.span);
            if let Some(token) = signature.constness {
                this.leaf(Kind::Modifiers, Role::None, token.span);
            }
            this.leaf(Kind::Word, Role::Name, signature.ident.span());
            for input in &signature.inputs {
                match input {
                    syn::FnArg::Receiver(_) => {}
                    syn::FnArg::Typed(typed) => {
                        this.node(Kind::Parameter, Role::None, |this| this.typed(typed))
                    }
                }
            }
            if let syn::ReturnType::Type(_, returned) = &signature.output {
                this.visit_type(returned);
            }
            this.block(body, Role::Body, attributes);
        });
    }

    fn typed(&mut self, typed: &syn::PatType) {
        self.pattern(&typed.pat, Role::Pattern);
        self.visit_type(&typed.ty);
    }

    fn constant(
        &mut self,
        attributes: &[Attribute],
        name: &syn::Ident,
        ty: &syn::Type,
        value: &Expr,
    ) {
        self.attributes(attributes, true);
        self.leaf(Kind::Word, Role::Name, name.span());
        self.visit_type(ty);
        self.node(Kind::Const, Role::Value, |this| this.visit_expr(value));
    }

    fn invocation(&mut self, attributes: &[Attribute], invocation: &syn::Macro) {
        self.attributes(attributes, true);
        self.leaf(Kind::Word, Role::Name, invocation.path.span());
        self.include(invocation.delimiter.span().join());
    }

    fn pattern(&mut self, pattern: &Pat, role: Role) {
        match pattern {
            Pat::Type(typed) => self.typed(typed),
            Pat::Guard(guarded) => {
                self.pattern(&guarded.pat, role);
                self.expression(&guarded.guard, Role::Guard);
            }
            _ => self.node(Kind::Pattern, role, |this| {
                this.include(pattern.span());
                match pattern {
                    Pat::Ident(named) => {
                        this.leaf(Kind::Binding, Role::Name, named.ident.span());
                        named
                            .subpat
                            .iter()
                            .for_each(|(_, inner)| this.visit_pat(inner));
                    }
                    Pat::Or(either) => either
                        .cases
                        .iter()
                        .for_each(|case| this.pattern(case, Role::Value)),
                    Pat::Const(_) | Pat::Range(_) | Pat::Macro(_) => {}
                    _ => visit::visit_pat(this, pattern),
                }
            }),
        }
    }

    fn expression(&mut self, expression: &Expr, role: Role) {
        match expression {
            Expr::Block(plain) if plain.label.is_none() && plain.attrs.is_empty() => {
                self.block(&plain.block, role, &[])
            }
            _ => self.node(kind_of(expression), role, |this| this.parts(expression)),
        }
    }

    /// What comes before the other parts of an expression with a block.
    fn head(
        &mut self,
        attributes: &[Attribute],
        label: Option<&syn::Label>,
        keyword: Option<proc_macro2::Span>,
    ) {
        self.attributes(attributes, true);
        if let Some(label) = label {
            self.leaf(Kind::Word, Role::Name, label.name.span());
        }
        keyword
            .into_iter()
            .for_each(|keyword| self.include(keyword));
    }

    fn sides(&mut self, attributes: &[Attribute], left: &Expr, right: &Expr) {
        self.attributes(attributes, true);
        self.expression(left, Role::Left);
        self.expression(right, Role::Right);
    }

    /// An expression that is one operand and tokens, of which `edge` lies outermost.
    fn around(
        &mut self,
        attributes: &[Attribute],
        edge: proc_macro2::Span,
        operand: &Expr,
        role: Role,
    ) {
        self.attributes(attributes, true);
        self.include(edge);
        self.expression(operand, role);
    }

    fn arguments<'e>(
        &mut self,
        brackets: syn::token::Paren,
        arguments: impl IntoIterator<Item = &'e Expr>,
    ) {
        self.node(Kind::Other, Role::Arguments, |this| {
            this.include(brackets.span.join());
            arguments
                .into_iter()
                .for_each(|argument| this.visit_expr(argument));
        });
    }

    fn parts(&mut self, expression: &Expr) {
        match expression {
            Expr::Assign(e) => self.sides(&e.attrs, &e.left, &e.right),
            Expr::Binary(e) => self.sides(&e.attrs, &e.left, &e.right),
            Expr::Await(e) => self.around(&e.attrs, e.await_token.span, &e.base, Role::Receiver),
            Expr::Try(e) => self.around(&e.attrs, e.question_token.span(), &e.expr, Role::Value),
            Expr::Paren(e) => {
                self.around(&e.attrs, e.paren_token.span.join(), &e.expr, Role::Value)
            }
            Expr::Unary(e) => self.around(&e.attrs, e.op.span(), &e.expr, Role::Value),
            Expr::Reference(e) => self.around(&e.attrs, e.and_token.span(), &e.expr, Role::Value),
            Expr::RawAddr(e) => self.around(&e.attrs, e.and_token.span(), &e.expr, Role::Value),
            Expr::Cast(e) => {
                self.around(&e.attrs, e.as_token.span, &e.expr, Role::Value);
                self.visit_type(&e.ty);
            }
            Expr::Field(e) => {
                self.around(&e.attrs, e.dot_token.span(), &e.base, Role::Receiver);
                self.leaf(Kind::Word, Role::Name, e.member.span());
            }
            Expr::Index(e) => {
                self.around(
                    &e.attrs,
                    e.bracket_token.span.join(),
                    &e.expr,
                    Role::Receiver,
                );
                self.visit_expr(&e.index);
            }
            Expr::Repeat(e) => {
                self.around(&e.attrs, e.bracket_token.span.join(), &e.expr, Role::None);
                self.node(Kind::Const, Role::None, |this| this.visit_expr(&e.len));
            }
            Expr::Call(e) => {
                self.around(&e.attrs, e.paren_token.span.join(), &e.func, Role::Name);
                self.arguments(e.paren_token, &e.args);
            }
            Expr::MethodCall(e) => {
                self.around(&e.attrs, e.dot_token.span(), &e.receiver, Role::Receiver);
                self.leaf(Kind::Word, Role::Name, e.method.span());
                self.arguments(e.paren_token, &e.args);
            }
            Expr::Let(e) => {
                self.include(e.let_token.span);
                self.pattern(&e.pat, Role::Pattern);
                self.expression(&e.expr, Role::Value);
            }
            Expr::Return(e) => {
                self.head(&e.attrs, None, Some(e.return_token.span));
                e.expr
                    .iter()
                    .for_each(|value| self.expression(value, Role::Value));
            }
            Expr::Macro(e) => self.invocation(&e.attrs, &e.mac),
            Expr::Closure(e) => self.closure(e),
            Expr::Struct(e) => {
                self.head(
                    &e.attrs,
                    None,
                    e.qself.as_ref().map(|qself| qself.lt_token.span()),
                );
                self.leaf(Kind::Word, Role::Name, e.path.span());
                self.include(e.brace_token.span.join());
                for field in &e.fields {
                    self.node(Kind::Other, Role::None, |this| {
                        this.around(&field.attrs, field.member.span(), &field.expr, Role::Value);
                    });
                }
                e.rest.iter().for_each(|rest| self.visit_expr(rest));
            }
            _ => self.parts_with_blocks(expression),
        }
    }

    fn closure(&mut self, closure: &syn::ExprClosure) {
        self.head(&closure.attrs, None, Some(closure.inputs_begin.span()));
        let words = [
            closure.lifetimes.span(),
            closure.constness.span(),
            closure.asyncness.span(),
            closure.capture.span(),
        ];
        words.into_iter().for_each(|word| self.include(word));
        for input in &closure.inputs {
            self.node(Kind::Parameter, Role::None, |this| {
                this.pattern(input, Role::Pattern)
            });
        }
        self.expression(&closure.body, Role::Body);
    }

    fn parts_with_blocks(&mut self, expression: &Expr) {
        let (attributes, label, keyword, body) = match expression {
            Expr::If(e) => {
                self.around(&e.attrs, e.if_token.span, &e.cond, Role::Guard);
                self.block(&e.then_branch, Role::Then, &[]);
                return e
                    .else_branch
                    .iter()
                    .for_each(|(_, branch)| self.expression(branch, Role::Else));
            }
            Expr::Match(e) => {
                self.around(&e.attrs, e.match_token.span, &e.expr, Role::Value);
                self.include(e.brace_token.span.join());
                return e.arms.iter().for_each(|arm| self.visit_arm(arm));
            }
            Expr::Async(e) => (&e.attrs, None, Some(e.async_token.span), &e.block),
            Expr::Block(e) => (&e.attrs, e.label.as_ref(), None, &e.block),
            Expr::Const(e) => (&e.attrs, None, Some(e.const_token.span), &e.block),
            Expr::Unsafe(e) => (&e.attrs, None, Some(e.unsafe_token.span), &e.block),
            Expr::TryBlock(e) => (&e.attrs, None, Some(e.try_token.span), &e.block),
            Expr::Loop(e) => (&e.attrs, e.label.as_ref(), Some(e.loop_token.span), &e.body),
            Expr::While(e) => (
                &e.attrs,
                e.label.as_ref(),
                Some(e.while_token.span),
                &e.body,
            ),
            Expr::ForLoop(e) => (&e.attrs, e.label.as_ref(), Some(e.for_token.span), &e.body),
            _ => return self.plain_parts(expression),
        };
        self.head(attributes, label, keyword);
        match expression {
            Expr::While(e) => self.expression(&e.cond, Role::Guard),
            Expr::ForLoop(e) => {
                self.pattern(&e.pat, Role::Pattern);
                self.expression(&e.expr, Role::Value);
            }
            _ => {}
        }
        self.block(body, Role::Body, attributes);
    }

    fn plain_parts(&mut self, expression: &Expr) {
        match expression {
            Expr::Path(e) => return self.head(&e.attrs, None, Some(e.span())),
            Expr::Lit(e) => self.include(e.lit.span()),
            Expr::Array(e) => self.include(e.bracket_token.span.join()),
            Expr::Tuple(e) => self.include(e.paren_token.span.join()),
            Expr::Range(e) => self.include(e.limits.span()),
            other => self.include(other.span()),
        }
        visit::visit_expr(self, expression);
    }

    fn container(
        &mut self,
        attributes: &[Attribute],
        edges: [proc_macro2::Span; 2],
        name: proc_macro2::Span,
    ) {
        self.head(attributes, None, Some(edges[0]));
        self.include(edges[1]);
        self.leaf(Kind::Word, Role::Name, name);
        self.attributes(attributes, false);
    }
}

fn kind_of(expression: &Expr) -> Kind {
    match expression {
        Expr::Assign(_) => Kind::Assign,
        Expr::Async(_) | Expr::Closure(_) => Kind::Closure,
        Expr::Binary(binary) => match binary.op {
            BinOp::And(_) => Kind::And,
            BinOp::Or(_) => Kind::Or,
            BinOp::AddAssign(_)
            | BinOp::SubAssign(_)
            | BinOp::MulAssign(_)
            | BinOp::DivAssign(_) => Kind::Assign,
            BinOp::RemAssign(_) | BinOp::ShlAssign(_) | BinOp::ShrAssign(_) => Kind::Assign,
            BinOp::BitXorAssign(_) | BinOp::BitAndAssign(_) | BinOp::BitOrAssign(_) => Kind::Assign,
            _ => Kind::Binary,
        },
        Expr::Block(_) | Expr::Unsafe(_) | Expr::TryBlock(_) => Kind::MarkedBlock,
        Expr::Break(_) => Kind::Break,
        Expr::Call(_) | Expr::MethodCall(_) => Kind::Call,
        Expr::Cast(_) => Kind::Cast,
        Expr::Const(_) => Kind::Const,
        Expr::Continue(_) => Kind::Continue,
        Expr::Field(_) => Kind::Member,
        Expr::ForLoop(_) => Kind::ForEach,
        Expr::If(_) => Kind::If,
        Expr::Index(_) => Kind::Index,
        Expr::Let(_) => Kind::LetTest,
        Expr::Lit(_) => Kind::Literal,
        Expr::Loop(_) => Kind::Loop,
        Expr::Macro(_) => Kind::Macro,
        Expr::Match(_) => Kind::Switch,
        Expr::Paren(_) => Kind::Paren,
        Expr::Path(_) => Kind::Name,
        Expr::RawAddr(_) | Expr::Reference(_) => Kind::Borrow,
        Expr::Return(_) => Kind::Return,
        Expr::Struct(_) => Kind::New,
        Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => Kind::Not,
        Expr::Unary(_) => Kind::Unary,
        Expr::While(_) => Kind::While,
        _ => Kind::Other,
    }
}

impl Visit<'_> for Lowering {
    fn visit_attribute(&mut self, attribute: &Attribute) {
        self.cfgs
            .extend(Cfg::of_attribute(attribute).map(|cfg| (self.builder.entries.len(), cfg)));
        self.node(Kind::Attribute, Role::None, |this| {
            this.include(attribute.pound_token.span());
            this.include(attribute.bracket_token.span.join());
        });
    }

    fn visit_expr(&mut self, expression: &Expr) {
        self.expression(expression, Role::None);
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        self.pattern(pattern, Role::None);
    }

    fn visit_type(&mut self, ty: &syn::Type) {
        self.leaf(Kind::Type, Role::Type, ty.span());
    }

    fn visit_path(&mut self, _: &syn::Path) {}

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.node(Kind::Arm, Role::None, |this| {
            this.head(&arm.attrs, None, arm.comma.map(|comma| comma.span()));
            this.pattern(&arm.pat, Role::Pattern);
            this.expression(&arm.body, Role::Body);
        });
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Local(local) => self.node(Kind::Let, Role::None, |this| {
                this.head(&local.attrs, None, Some(local.let_token.span));
                this.include(local.semi_token.span());
                this.pattern(&local.pat, Role::Pattern);
                if let Some(init) = &local.init {
                    this.expression(&init.expr, Role::Value);
                    init.diverge
                        .iter()
                        .for_each(|(_, branch)| this.expression(branch, Role::Else));
                }
            }),
            Stmt::Item(item) => self.visit_item(item),
            Stmt::Expr(Expr::Verbatim(tokens), Some(semicolon)) if tokens.is_empty() => {
                self.leaf(Kind::Empty, Role::None, semicolon.span());
            }
            Stmt::Expr(expression, None) => self.visit_expr(expression),
            Stmt::Expr(expression, Some(semicolon)) => {
                self.node(Kind::Statement, Role::None, |this| {
                    this.around(&[], semicolon.span(), expression, Role::None)
                });
            }
            Stmt::Macro(call) if call.semi_token.is_none() => {
                self.node(Kind::Macro, Role::None, |this| {
                    this.invocation(&call.attrs, &call.mac)
                });
            }
            Stmt::Macro(call) => self.node(Kind::Statement, Role::None, |this| {
                this.include(call.semi_token.span());
                this.node(Kind::Macro, Role::None, |this| {
                    this.invocation(&call.attrs, &call.mac)
                });
            }),
        }
    }

    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Fn(i) => self.function(&i.attrs, &i.sig, &i.block),
            Item::Const(i) => self.node(Kind::Item, Role::None, |this| {
                [i.const_token.span, i.semi_token.span()]
                    .into_iter()
                    .for_each(|edge| this.include(edge));
                this.constant(&i.attrs, &i.ident, &i.ty, &i.expr);
            }),
            Item::Static(i) => self.node(Kind::Item, Role::None, |this| {
                [i.static_token.span, i.semi_token.span()]
                    .into_iter()
                    .for_each(|edge| this.include(edge));
                this.constant(&i.attrs, &i.ident, &i.ty, &i.expr);
            }),
            Item::Impl(i) => self.node(Kind::Class, Role::None, |this| {
                this.container(
                    &i.attrs,
                    [i.impl_token.span, i.brace_token.span.join()],
                    i.self_ty.span(),
                );
                i.items.iter().for_each(|item| this.visit_impl_item(item));
            }),
            Item::Trait(i) => self.node(Kind::Class, Role::None, |this| {
                this.container(
                    &i.attrs,
                    [i.trait_token.span, i.brace_token.span.join()],
                    i.ident.span(),
                );
                i.items.iter().for_each(|item| this.visit_trait_item(item));
            }),
            Item::Mod(i) => self.node(Kind::Module, Role::None, |this| {
                let end = i
                    .content
                    .as_ref()
                    .map_or(i.semi.span(), |(braces, _)| braces.span.join());
                this.container(&i.attrs, [i.mod_token.span, end], i.ident.span());
                i.content
                    .iter()
                    .flat_map(|(_, items)| items)
                    .for_each(|item| this.visit_item(item));
            }),
            Item::Macro(i) => match &i.ident {
                Some(name) => self.node(Kind::MacroRules, Role::None, |this| {
                    this.container(
                        &i.attrs,
                        [i.mac.path.span(), i.mac.delimiter.span().join()],
                        name.span(),
                    );
                    this.include(i.semi_token.span());
                }),
                None => self.node(Kind::Macro, Role::None, |this| {
                    this.invocation(&i.attrs, &i.mac)
                }),
            },
            other => self.leaf(Kind::Item, Role::None, other.span()),
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        match item {
            ImplItem::Fn(i) => self.function(&i.attrs, &i.sig, &i.block),
            ImplItem::Const(i) => self.node(Kind::Item, Role::None, |this| {
                this.constant(&i.attrs, &i.ident, &i.ty, &i.expr)
            }),
            ImplItem::Macro(i) => self.node(Kind::Macro, Role::None, |this| {
                this.invocation(&i.attrs, &i.mac)
            }),
            _ => {}
        }
    }

    fn visit_trait_item(&mut self, item: &TraitItem) {
        match item {
            TraitItem::Fn(i) => i
                .default
                .iter()
                .for_each(|body| self.function(&i.attrs, &i.sig, body)),
            TraitItem::Macro(i) => self.node(Kind::Macro, Role::None, |this| {
                this.invocation(&i.attrs, &i.mac)
            }),
            _ => {}
        }
    }
}
