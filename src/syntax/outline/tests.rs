use fastrand::Rng;

use super::*;

const RUST: &str = r#"
    #![allow(unused)] #![no_std]
    use a::{self, b as c}; use d::*;
    /// Docs.
    pub(crate) const A: P = P { x: 1 };
    enum E { #[default] X, Y(u8) }
    impl<I: Iterator<Item = u8>> W<I> { pub const fn new() -> Self { W } fn f(&self) { g() } }
    impl Drop for W { fn drop(&mut self) {} }
    mod m; things! { a }
    #[cfg(test)] mod tests { #[tokio::test] async fn t() {} }
"#;

const JAVA: &str = r#"
    package p; import a.B; import c.*;
    @Deprecated public class A<T> extends B {
        static final Map<K, V> M = new HashMap<>(), N = null;
        private int[] sizes = {1, 2};
        static { init(); }
        A() { super(1); go(); }
        @Test(a = 1) <U> void t() throws X {}
        private static int helper() { return 1; }
        enum E { X(1) { void f() {} }, Y; void f() {} }
        interface I { int C = 1; void g(); }
        record R(int a) { R {} }
    }
"#;

/// A `~` marks what acts through its type.
fn listed(text: &str, language: Language) -> String {
    let outline = Outline::read(text, language);
    let entry = |it: &Declaration| {
        let mark = if it.acts_through_type { "~" } else { "" };
        format!("{mark}{:?}({})", it.kind, it.names.join(" "))
    };
    Vec::from_iter(outline.declarations.iter().map(entry)).join(" ")
}

#[test]
fn rust_falls_into_its_items() {
    let expected = "Unknown() Import(a c) Import() Value(A) Type(E X Y) \
        Group(I Iterator Item u8 W I) Value(new) Function(f) TraitImpl(Drop for W) ~Function(drop) \
        FileModule(m) Unknown(things) Group(tests) Function(t)";
    assert_eq!(listed(RUST, Language::Rust), expected);

    let outline = Outline::read(RUST, Language::Rust);
    let test = outline.declarations.last().unwrap();
    assert!(test.is_test_code && test.annotations == ["test"]);
}

#[test]
fn java_falls_into_its_members() {
    let expected = "Import() Import(B) Import() Type(A) ~Value(M N) ~Field(sizes) Initialiser() \
        ~Function(A) ~Function(t) Function(helper) Type(E) ~Value(X) ~Function(f) ~Value(Y) \
        ~Function(f) Type(I) Value(C) ~Function(g) Type(R) ~Function(R)";
    assert_eq!(listed(JAVA, Language::Java), expected);
}

#[test]
fn a_spelling_ignores_layout_but_not_operators() {
    let spelling = |text| {
        let outline = Outline::read(text, Language::Java);
        outline.spelling(0..outline.tokens.len())
    };
    assert_eq!(spelling("f((a)) ; // why"), spelling("f( (a\n) );"));
    assert_ne!(spelling("a+ ++b"), spelling("a++ +b"));
}

#[test]
fn any_jumble_of_tokens_has_an_outline() {
    let mut rng = Rng::with_seed(1);
    for (sample, language) in [(RUST, Language::Rust), (JAVA, Language::Java)] {
        let whole = Outline::read(sample, language);
        for _ in 0..1500 {
            let mut tokens: Vec<&str> = whole.texts(0..whole.tokens.len()).collect();
            tokens.truncate(rng.usize(..=tokens.len()));
            tokens.retain(|_| rng.u8(..12) > 0);
            let text = tokens.join("\n");
            let outline = Outline::read(&text, language);
            for declaration in &outline.declarations {
                assert!(outline.span(declaration).end <= text.len(), "{text}");
            }
        }
    }
    let deep = "mod a {".repeat(5000) + &"}".repeat(5000);
    assert!(listed(&deep, Language::Rust).ends_with("Unknown()"));
}
