//! Edits of Rust.

use super::{ALL, Sample};
use crate::language::Language;

const RUST: Sample = Sample {
    language: Language::Rust,
    files: &[
        (
            "src/lib.rs",
            r#"mod shapes;
            const fn base() -> u32 { 4 }
            const MOST: u32 = base() + 5;
            macro_rules! twice { ($x:expr) => { $x * 2 } }
            /// Docs.
            pub fn plain() -> u32 { 1 }
            pub fn label() -> String { format!("{MOST}") }
            pub fn doubled() -> u32 { twice!(3) }
            pub fn idle() {}
            #[cfg(test)] mod tests {
                fn helper() -> u32 { 7 }
                #[test] fn unit() { helper(); }
            }"#,
        ),
        (
            "src/shapes.rs",
            "use std::fmt::Write;
            pub enum Side { Left, Right }
            pub struct Dot;
            pub struct Pair(Dot);
            pub fn paired() -> Pair { todo!() }
            pub fn turn() -> u32 { Left as u32 }",
        ),
        (
            "tests/suite.rs",
            "#[test] fn a() { plain(); }
            #[test] fn b() { label(); }
            #[test] fn c() { doubled(); }
            #[test] fn d() { paired(); }
            #[test] fn e() { turn(); }",
        ),
        ("tests/input.txt", "data"),
        ("build.rs", "fn main() { generate() }"),
    ],
    hits: &[
        ("p::lib::tests::unit", "idle"),
        ("p::suite::a", "plain"),
        ("p::suite::b", "label"),
        ("p::suite::c", "doubled"),
        ("p::suite::d", "paired"),
        ("p::suite::e", "turn"),
        ("p::doc/p::src/lib.rs - plain (1)::doc", "idle"),
    ],
};

#[test]
fn a_rust_edit_reaches_those_who_ran_or_may_use_it() {
    RUST.check(&[
        ("{ 1 }", "{ 2 }", "a"),
        ("mod shapes;", "// Why.\nmod shapes;", ""),
        ("/// Docs.", "/// Other docs.", "doc"),
        ("+ 5", "+ 6", "b doc"),
        ("{ 4 }", "{ 3 }", "b doc"),
        ("* 2", "* 3", "c doc"),
        ("Left, Right", "Right, Left", "doc e"),
        (
            "pub struct Dot;",
            "pub struct Dot; impl Drop for Dot { fn drop(&mut self) {} }",
            "d doc",
        ),
        ("fmt::Write", "io::Write", "d doc e"),
        ("{ 7 }", "{ 8 }", "doc unit"),
        ("{ label(); }", "{ label(); label(); }", "b"),
        ("pub fn idle() {}", "pub fn idle() {} fn unused() {}", "doc"),
    ]);
}

#[test]
fn what_cannot_be_followed_in_rust_reaches_every_test() {
    RUST.check(&[
        ("data", "other data", ALL),
        ("generate()", "generate(2)", ALL),
        ("mod shapes;", "#[path = \"x\"] mod shapes;", ALL),
        ("pub struct Dot;", "pub struct Dot; implement!(Dot);", ALL),
        (
            "pub struct Dot;",
            "pub struct Dot; #[ctor] fn early() {}",
            ALL,
        ),
        (
            "pub struct Dot;",
            "pub struct Dot; impl<T> Foreign for T {}",
            ALL,
        ),
        ("{ 1 }", "{ impl Default for Dot {} 1 }", ALL),
    ]);
}

/// Declarations that reach further than the module they stand in.
const MODULES: Sample = Sample {
    language: Language::Rust,
    files: &[
        (
            "src/lib.rs",
            r#"#![doc = "Docs."]
            mod child;
            use strict::*;
            pub struct Point;
            pub fn origin() -> Point { Point }
            pub fn idle() {}
            #[cfg(test)] mod tests {
                use super::*;
                struct Mock;
                impl Mock { fn idle() -> u32 { 1 } }
                impl PartialEq for Point { fn eq(&self, _: &Self) -> bool { true } }
                #[test] fn compares() { origin() == origin(); }
                #[test] fn mocks() { Mock::idle(); }
                #[test] fn empty() {}
                #[test_case(2; "empty")] fn sums(n: u32) {}
            }"#,
        ),
        (
            "src/child.rs",
            "use super::*; pub fn check() -> bool { limit() > idle() }",
        ),
    ],
    hits: &[
        ("p::lib::tests::compares", "origin"),
        ("p::lib::tests::mocks", "idle"),
        ("p::lib::tests::sums::empty", "idle"),
        ("p::suite::checks", "check"),
        ("p::doc/p::src/lib.rs - (1)::doc", "idle"),
    ],
};

#[test]
fn a_rust_declaration_reaches_its_users_in_other_modules() {
    MODULES.check(&[
        ("use strict::*;", "use lax::*;", ALL),
        ("{ true }", "{ false }", "checks compares doc"),
        ("{ 1 }", "{ 2 }", "checks doc mocks"),
        ("(2; ", "(3; ", "checks doc empty"),
        ("Docs.", "Other docs.", "doc"),
    ]);
}

#[test]
fn a_helper_of_integration_tests_reaches_the_unit_tests_that_borrow_it() {
    let sample = Sample {
        language: Language::Rust,
        files: &[
            (
                "src/lib.rs",
                r#"#[cfg(test)] #[path = "../tests/common/mod.rs"] mod common;
                pub fn f() {}
                #[cfg(test)] #[test] fn borrows() { f(common::input()) }
                #[cfg(test)] #[test] fn other() { f() }"#,
            ),
            ("tests/common/mod.rs", "pub fn input() -> u32 { 1 }"),
        ],
        hits: &[("p::lib::borrows", "f"), ("p::lib::other", "f")],
    };
    sample.check(&[("{ 1 }", "{ 2 }", "borrows")]);
}

const PASTED: Sample = Sample {
    language: Language::Rust,
    files: &[
        (
            "src/lib.rs",
            "const WIDTH_MAX: u32 = 80;
            macro_rules! most { ($name:ident) => { paste::paste! { [<$name _MAX>] } } }
            pub fn width() -> u32 { most!(WIDTH) }
            pub fn plain() -> u32 { 1 }",
        ),
        (
            "tests/suite.rs",
            "#[test] fn a() { width(); }
            #[test] fn b() { plain(); }",
        ),
    ],
    hits: &[("p::suite::a", "width"), ("p::suite::b", "plain")],
};

#[test]
fn a_macro_that_puts_names_together_may_use_any_declaration() {
    PASTED.check(&[("80", "81", "a"), ("{ 1 }", "{ 2 }", "b")]);
}

/// Code that frameworks and generators use.
const UNSPELLED: Sample = Sample {
    language: Language::Rust,
    files: &[
        (
            "src/lib.rs",
            r#"pub struct Request(u8);
            fn create(request: Request) {}
            pub fn route() { serve(create) }
            pub struct Query(u16);
            pub struct Search;
            impl Handler<Query> for Search { fn handle(&self, query: Query) {} }
            pub fn search() { serve(Search) }
            pub struct Form(u32);
            #[post("/")] fn submit(form: Form) {}
            pub struct Point(u64);
            fn shift(point: Point) {}
            pub fn sometimes() { if false { shift(make()) } }
            #[derive(Builder)] pub struct Config { #[builder(default = "3")] most: i8 }
            #[automock] trait Clock { const TICK: i16; }
            #[derive(Clone)] pub struct Map(i32);
            use config::ConfigBuilder;
            pub fn build() { ConfigBuilder::new(); HashMap::new(); }
            pub fn mock() { MockClock::new(); }
            const LIMIT: u32 = 70;"#,
        ),
        ("templates/page.html", "{% if x > crate::LIMIT %}"),
        (
            "tests/suite.rs",
            "#[test] fn served() {} #[test] fn refused() {} #[test] fn searches() {}
            #[test] fn passes_by() {} #[test] fn builds() {} #[test] fn mocks() {}",
        ),
    ],
    hits: &[
        ("p::suite::served", "route create"),
        ("p::suite::refused", "route"),
        ("p::suite::searches", "search"),
        ("p::suite::passes_by", "sometimes"),
        ("p::suite::builds", "build"),
        ("p::suite::mocks", "mock"),
    ],
};

#[test]
fn a_type_in_the_signature_of_a_handler_reaches_those_who_were_refused() {
    UNSPELLED.check(&[
        ("Request(u8)", "Request(i8)", "refused served"),
        ("Query(u16)", "Query(i8)", "searches"),
        ("Form(u32)", "Form(i8)", ALL),
        ("Point(u64)", "Point(i8)", ""),
    ]);
}

#[test]
fn a_declaration_reaches_what_macros_and_templates_make_of_it() {
    UNSPELLED.check(&[
        (r#""3""#, r#""9""#, "builds"),
        ("trait Clock {", "trait Clock: Send {", "mocks"),
        ("Map(i32)", "Map(i8)", ""),
        ("= 70", "= 80", ALL),
    ]);
}

#[test]
fn a_helper_reaches_a_test_module_that_other_code_names() {
    let sample = Sample {
        language: Language::Rust,
        files: &[(
            "src/lib.rs",
            "pub fn f() {}
            #[cfg(test)] use tests::Mock;
            #[cfg(test)] mod fixtures { pub fn big() -> u32 { 7 } }
            #[cfg(test)] mod tests {
                #[test] fn high() { f(fixtures::big()) }
                #[test] fn low() { f(1) }
            }",
        )],
        hits: &[("p::lib::tests::high", "f"), ("p::lib::tests::low", "f")],
    };
    sample.check(&[("{ 7 }", "{ 2 }", "high")]);
}

#[test]
fn an_import_leads_a_change_to_production_code_and_to_handlers() {
    let sample = Sample {
        language: Language::Rust,
        files: &[
            (
                "src/lib.rs",
                "#[cfg(test)] mod fake { pub const HOUR: u32 = 9; }
                #[cfg(test)] use fake as clock;
                pub fn is_open() -> bool { clock::HOUR > 8 }
                pub fn route() { serve(handlers::create) }",
            ),
            ("src/handlers.rs", "use v1::*; pub fn create(_: Body) {}"),
            (
                "tests/suite.rs",
                "#[test] fn opens() {} #[test] fn refused() {}",
            ),
        ],
        hits: &[
            ("p::suite::opens", "is_open"),
            ("p::suite::refused", "route"),
        ],
    };
    sample.check(&[("= 9", "= 2", "opens"), ("v1::*", "v2::*", "refused")]);
}

#[test]
fn a_plain_test_reaches_the_tests_of_macros_only_if_they_name_it() {
    let sample = Sample {
        language: Language::Rust,
        files: &[
            ("src/lib.rs", "pub fn work() {}"),
            (
                "tests/suite.rs",
                "#[test] fn alone() { check(1); }
                #[test] fn called() { check(2); }
                #[twice::test] fn doubled() { check(3); }
                #[test] fn idle() {}
                case!(made, called);",
            ),
        ],
        hits: &[
            ("p::suite::alone", "work"),
            ("p::suite::idle", "work"),
            ("p::suite::doubled_2", "work"),
            ("p::suite::made", "work"),
        ],
    };
    sample.check(&[
        ("check(1)", "check(9)", "alone"),
        ("#[test] fn idle", "#[test] fn new() {} #[test] fn idle", ""),
        ("check(2)", "check(9)", ALL),
        ("check(3)", "check(9)", "doubled_2 made"),
    ]);
}
