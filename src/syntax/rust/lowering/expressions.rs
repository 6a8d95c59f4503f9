//! Lowers expressions.

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, BinOp, Expr, Token, UnOp};

use super::state::Lowering;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::rust::macro_rules::StandIn;

impl Lowering {
    pub(super) fn expression(&mut self, expression: &Expr, role: Role) {
        match expression {
            Expr::Block(plain) if plain.label.is_none() && plain.attrs.is_empty() => {
                self.block(&plain.block, role, &[]);
            }
            Expr::Macro(call) => self.macro_call(&call.attrs, &call.mac, role),
            Expr::Binary(_) | Expr::Unary(_) if self.is_loose(expression) => {
                self.node(Kind::Other, role, |this| this.parts(expression));
            }
            _ => self.node(kind_of(expression), role, |this| this.parts(expression)),
        }
    }

    /// Whether, in a macro's rule, what it is made of depends on the call.
    fn is_loose(&self, operation: &Expr) -> bool {
        !self.seams.is_empty() && self.seams.is_loose(&operation.span().byte_range())
    }

    /// Fills the open node. The expressions with operands are here; the rest is handed on.
    fn parts(&mut self, expression: &Expr) {
        match expression {
            Expr::Assign(assign) => self.sides(&assign.attrs, &assign.left, &assign.right),
            Expr::Binary(binary) => self.sides(&binary.attrs, &binary.left, &binary.right),
            Expr::Await(wait) => {
                self.begin(&wait.attrs, wait.await_token.span);
                self.expression(&wait.base, Role::Receiver);
            }
            Expr::Try(attempt) => {
                self.begin(&attempt.attrs, attempt.question_token.span());
                self.expression(&attempt.expr, Role::Value);
            }
            Expr::Paren(paren) => {
                self.begin(&paren.attrs, paren.paren_token.span.join());
                self.expression(&paren.expr, Role::Value);
            }
            Expr::Unary(unary) => {
                self.begin(&unary.attrs, unary.op.span());
                self.expression(&unary.expr, Role::Value);
            }
            Expr::Reference(borrow) => {
                self.begin(&borrow.attrs, borrow.and_token.span());
                self.expression(&borrow.expr, Role::Value);
            }
            Expr::RawAddr(borrow) => {
                self.begin(&borrow.attrs, borrow.and_token.span());
                self.expression(&borrow.expr, Role::Value);
            }
            Expr::Cast(cast) => {
                self.outer_attributes(&cast.attrs);
                self.expression(&cast.expr, Role::Value);
                self.written_type(&cast.ty);
            }
            Expr::Field(field) => {
                self.begin(&field.attrs, field.dot_token.span());
                self.expression(&field.base, Role::Receiver);
                self.name(field.member.span());
            }
            Expr::Index(index) => {
                self.begin(&index.attrs, index.bracket_token.span.join());
                self.expression(&index.expr, Role::Receiver);
                self.expression(&index.index, Role::None);
            }
            Expr::Repeat(array) => {
                self.begin(&array.attrs, array.bracket_token.span.join());
                self.expression(&array.expr, Role::None);
                self.node(Kind::Const, Role::None, |this| {
                    this.expression(&array.len, Role::None)
                });
            }
            Expr::Call(call) => {
                self.outer_attributes(&call.attrs);
                self.expression(&call.func, Role::Name);
                self.arguments(call.paren_token, &call.args);
            }
            Expr::MethodCall(call) => {
                self.outer_attributes(&call.attrs);
                self.expression(&call.receiver, Role::Receiver);
                self.name(call.method.span());
                self.arguments(call.paren_token, &call.args);
            }
            Expr::Let(test) => {
                self.include(test.let_token.span);
                self.pattern(&test.pat, Role::Pattern);
                self.expression(&test.expr, Role::Value);
            }
            Expr::Return(exit) => {
                self.begin(&exit.attrs, exit.return_token.span);
                if let Some(value) = &exit.expr {
                    self.expression(value, Role::Value);
                }
            }
            Expr::Range(range) => self.range_parts(range),
            Expr::Closure(closure) => self.closure_parts(closure),
            Expr::Struct(literal) => self.struct_parts(literal),
            _ => self.parts_with_blocks(expression),
        }
    }

    fn parts_with_blocks(&mut self, expression: &Expr) {
        match expression {
            Expr::If(choice) => {
                self.begin(&choice.attrs, choice.if_token.span);
                self.expression(&choice.cond, Role::Guard);
                self.block(&choice.then_branch, Role::Then, &[]);
                if let Some((_, branch)) = &choice.else_branch {
                    self.expression(branch, Role::Else);
                }
            }
            Expr::Match(choice) => {
                self.begin(&choice.attrs, choice.match_token.span);
                self.expression(&choice.expr, Role::Value);
                self.include(choice.brace_token.span.join());
                for arm in &choice.arms {
                    self.arm(arm);
                }
            }
            Expr::Async(marked) => {
                self.marked(&marked.attrs, marked.async_token.span, &marked.block)
            }
            Expr::Const(marked) => {
                self.marked(&marked.attrs, marked.const_token.span, &marked.block)
            }
            Expr::Unsafe(marked) => {
                self.marked(&marked.attrs, marked.unsafe_token.span, &marked.block)
            }
            Expr::TryBlock(marked) => {
                self.marked(&marked.attrs, marked.try_token.span, &marked.block)
            }
            Expr::Block(labelled) => {
                self.outer_attributes(&labelled.attrs);
                self.label(labelled.label.as_ref());
                self.block(&labelled.block, Role::Body, &labelled.attrs);
            }
            Expr::Loop(the_loop) => {
                self.begin(&the_loop.attrs, the_loop.loop_token.span);
                self.label(the_loop.label.as_ref());
                self.block(&the_loop.body, Role::Body, &the_loop.attrs);
            }
            Expr::While(the_loop) => {
                self.begin(&the_loop.attrs, the_loop.while_token.span);
                self.label(the_loop.label.as_ref());
                self.expression(&the_loop.cond, Role::Guard);
                self.block(&the_loop.body, Role::Body, &the_loop.attrs);
            }
            Expr::ForLoop(the_loop) => {
                self.begin(&the_loop.attrs, the_loop.for_token.span);
                self.label(the_loop.label.as_ref());
                self.pattern(&the_loop.pat, Role::Pattern);
                self.expression(&the_loop.expr, Role::Value);
                self.block(&the_loop.body, Role::Body, &the_loop.attrs);
            }
            Expr::Path(path) => self.begin(&path.attrs, path.span()),
            _ => self.parts_without_roles(expression),
        }
    }

    /// The parts of these play no role, so syn may walk them.
    fn parts_without_roles(&mut self, expression: &Expr) {
        let own_tokens = match expression {
            Expr::Lit(literal) => literal.lit.span(),
            Expr::Array(array) => array.bracket_token.span.join(),
            Expr::Tuple(tuple) => tuple.paren_token.span.join(),
            other => other.span(),
        };
        self.include(own_tokens);
        syn::visit::visit_expr(self, expression);
    }

    fn sides(&mut self, attributes: &[Attribute], left: &Expr, right: &Expr) {
        self.outer_attributes(attributes);
        self.expression(left, Role::Left);
        self.expression(right, Role::Right);
    }

    pub(super) fn range_parts(&mut self, range: &syn::ExprRange) {
        self.begin(&range.attrs, range.limits.span());
        if let Some(start) = &range.start {
            self.expression(start, Role::Left);
        }
        if let Some(end) = &range.end {
            self.expression(end, Role::Right);
        }
    }

    fn arguments(&mut self, brackets: syn::token::Paren, arguments: &Punctuated<Expr, Token![,]>) {
        self.node(Kind::Other, Role::Arguments, |this| {
            this.include(brackets.span.join());
            for argument in arguments {
                this.expression(argument, Role::None);
            }
        });
    }

    fn closure_parts(&mut self, closure: &syn::ExprClosure) {
        self.begin(&closure.attrs, closure.inputs_begin.span());
        self.include(closure.lifetimes.span());
        self.include(closure.constness.span());
        self.include(closure.asyncness.span());
        self.include(closure.capture.span());

        for input in &closure.inputs {
            self.node(Kind::Parameter, Role::None, |this| {
                this.pattern(input, Role::Pattern)
            });
        }
        self.expression(&closure.body, Role::Body);
    }

    fn struct_parts(&mut self, literal: &syn::ExprStruct) {
        self.begin(&literal.attrs, literal.brace_token.span.join());
        if let Some(qualified) = &literal.qself {
            self.include(qualified.lt_token.span());
        }
        self.name(literal.path.span());

        for field in &literal.fields {
            self.node(Kind::Other, Role::None, |this| {
                this.begin(&field.attrs, field.member.span());
                this.expression(&field.expr, Role::Value);
            });
        }
        if let Some(rest) = &literal.rest {
            self.expression(rest, Role::None);
        }
    }

    /// A block behind a keyword, such as `unsafe { .. }`.
    fn marked(&mut self, attributes: &[Attribute], keyword: proc_macro2::Span, block: &syn::Block) {
        self.begin(attributes, keyword);
        self.block(block, Role::Body, attributes);
    }

    fn label(&mut self, label: Option<&syn::Label>) {
        if let Some(label) = label {
            self.name(label.name.span());
        }
    }

    fn arm(&mut self, arm: &syn::Arm) {
        self.node(Kind::Arm, Role::None, |this| {
            this.outer_attributes(&arm.attrs);
            this.pattern(&arm.pat, Role::Pattern);
            this.expression(&arm.body, Role::Body);
            if let Some(comma) = arm.comma {
                this.include(comma.span());
            }
        });
    }
}

fn kind_of(expression: &Expr) -> Kind {
    match expression {
        Expr::Assign(_) => Kind::Assign,
        Expr::Async(_) | Expr::Closure(_) => Kind::Closure,
        Expr::Binary(binary) => kind_of_operator(&binary.op),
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
        Expr::Match(_) => Kind::Switch,
        Expr::Paren(_) => Kind::Paren,
        Expr::Path(name) if StandIn::of(&name.path).is_some() => Kind::Metavariable,
        Expr::Path(_) => Kind::Name,
        Expr::Range(_) => Kind::Range,
        Expr::RawAddr(_) | Expr::Reference(_) => Kind::Borrow,
        Expr::Return(_) => Kind::Return,
        Expr::Struct(_) => Kind::New,
        Expr::Try(_) => Kind::Question,
        Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => Kind::Not,
        Expr::Unary(_) => Kind::Unary,
        Expr::While(_) => Kind::While,
        _ => Kind::Other,
    }
}

fn kind_of_operator(operator: &BinOp) -> Kind {
    match operator {
        BinOp::And(_) => Kind::And,
        BinOp::Or(_) => Kind::Or,
        BinOp::AddAssign(_)
        | BinOp::SubAssign(_)
        | BinOp::MulAssign(_)
        | BinOp::DivAssign(_)
        | BinOp::RemAssign(_)
        | BinOp::ShlAssign(_)
        | BinOp::ShrAssign(_)
        | BinOp::BitXorAssign(_)
        | BinOp::BitAndAssign(_)
        | BinOp::BitOrAssign(_) => Kind::Assign,
        _ => Kind::Binary,
    }
}
