use super::find_fault_sites;
use crate::syntax::testing::{java, rust};
use crate::syntax::{Facts, Tree};

/// Each as its operator, its code and its replacement.
fn faults(tree: &Tree) -> Vec<String> {
    let sites = find_fault_sites(tree, &Facts::of([tree]), &|_| false);
    let describe = |site: &super::FaultSite| {
        let code = site.span(tree).of(&tree.text);
        let replacement = site.replacement(tree);
        format!("{}: {code} => {replacement}", site.kind.operator())
    };
    sites.iter().map(describe).collect()
}

#[test]
fn in_java() {
    let tree = java(
        r#"class A {
            static final int B = 1 + 2, C = lower + 1;
            boolean f(int n, String s, Object o) {
                if (n >= 10 & o instanceof String t) log(s + n, -n);
                for (;; n++) n >>>= n | 1 ^ n;
                return false;
            }
            List<A> g() { return switch (k) { default -> all(); }; }
            int[] h() { return null; }
        }"#,
    );
    assert_eq!(
        faults(&tree),
        [
            "negate: n >= 10 => !(n >= 10)",
            "bound: n >= 10 => n > 10",
            "call: log(s + n, -n) => ",
            "arithmetic: -n => n",
            "arithmetic: n++ => n--",
            "arithmetic: n >>>= n | 1 ^ n => n <<= n | 1 ^ n",
            "arithmetic: n | 1 ^ n => n & (1 ^ n)",
            "arithmetic: 1 ^ n => (1 & n)",
            "value: false => true",
            "value: switch (k) { default -> all(); } => java.util.Collections.emptyList()",
        ]
    );
}

#[test]
fn in_rust() {
    let tree = rust(
        r#"fn f(n: u8, s: String) -> io::Result<Option<u8>> {
            if let Some(m) = g(s + "x") && m == n { return Ok(None); }
            #[cfg(unix)] save(&(Self::A + 1)).await?;
            Ok(Some(n % 2))
        }
        fn h(&mut self) { std::process::exit(1); }
        fn i(&mut self) { self.clear() }
        fn j<'a>() -> &'a [u8] { unreachable!() }
        fn k() -> impl Fn() -> bool { || { return a; } }"#,
    );
    assert_eq!(
        faults(&tree),
        [
            "negate: m == n => m != n",
            "call: save(&(Self::A + 1)).await? => ",
            "value: Ok(Some(n % 2)) => Ok(None)",
            "arithmetic: n % 2 => n * 2",
            "call: self.clear() => ",
        ]
    );
}
